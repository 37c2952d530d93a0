/* A canvas that shows exactly which vertices and instances were drawn. Triangle N of the vertex
 * buffer covers one pixel in column N, instance N moves it to row N, and the pixel records the
 * tags of its first vertex and its instance and, with `ids`, their indices. */
#ifndef CONFORM_GRID_H
#define CONFORM_GRID_H

#include "kit/canvas.h"

enum {
    GRID_VERTICES = 3 * CANVAS_WIDTH
};

typedef struct grid_vertex {
    float x, drop;
    uint32_t tag;
} grid_vertex;

typedef struct grid_instance {
    float row;
    uint32_t tag;
} grid_instance;

typedef struct grid {
    canvas canvas;
    bool ids;
    grid_vertex vertices[GRID_VERTICES];
    grid_instance instances[CANVAS_HEIGHT];
    uint32_t indices[GRID_VERTICES]; /* the triangles from last to first */
} grid;

/* Leaves the pipeline and both vertex buffers set, and `indices` as the index buffer. */
grid *grid_begin(kit *t, bool ids, rhi_list *list);

/* The pipeline's vertex layout, with vertices in slot 0 and instances in slot 1. */
rhi_graphics_pipeline_desc grid_layout(void);

void grid_expect(grid *g, rhi_draw_args args);
void grid_expect_indexed(grid *g, rhi_draw_indexed_args args);

/* These draw and expect. */
void grid_draw(grid *g, rhi_draw_args args);
void grid_draw_indexed(grid *g, rhi_draw_indexed_args args);

#endif
