/* A pass that is being recorded, beside the picture that it should make. */
#ifndef CONFORM_CANVAS_H
#define CONFORM_CANVAS_H

#include "kit.h"

enum {
    CANVAS_WIDTH = 32,
    CANVAS_HEIGHT = 24
};

typedef struct canvas_desc {
    uint32_t width, height; /* default CANVAS_WIDTH and CANVAS_HEIGHT */
    rhi_format format;      /* default RGBA8_UNORM */
    rhi_format depth_format;
    uint32_t sample_count; /* with more than 1, the resolved picture is checked; not for integers */
    rgba clear;
    float clear_depth;
    uint8_t clear_stencil;
    rhi_list *list; /* to go on with; default a new one */
} canvas_desc;

typedef struct canvas {
    kit *t;
    canvas_desc desc;
    rhi_list *list;
    rhi_texture color, depth, resolved;
    rhi_rect whole;
    image expected;
} canvas;

canvas canvas_begin(kit *t, canvas_desc desc);

/* Ends the pass and begins another on the same targets, with barriers between. */
void canvas_next_pass(canvas *c);

/* Begins a pass that keeps what the targets hold. */
void canvas_resume(canvas *c, bool read_only_depth);

/* Creates and sets a pipeline. The canvas supplies formats and the sample count, and the
 * attributes of programs that take ref_vertex. `desc` may be null. */
rhi_pipeline canvas_use(canvas *c, const char *program, const rhi_graphics_pipeline_desc *desc);

/* Creates and sets a bind group. */
void canvas_bind(canvas *c, const char *program, rhi_bind_group_desc *desc);

/* The push constants of the programs that include rect.inc, which draw six vertices. */
typedef struct rect_constants {
    float box[4]; /* left, bottom, right and top in clip space */
    float color[4];
    float depth[4]; /* at the left and the right edge; two spare */
} rect_constants;

rect_constants canvas_rect_constants(rhi_rect whole, rhi_rect rect, rgba color, double depth);
void canvas_draw_constants(rhi_list *list, const rect_constants *constants);

/* Draws a front-facing rectangle; canvas_paint also expects to see it. */
void canvas_rect(canvas *c, rhi_rect rect, rgba color, double depth);
void canvas_paint(canvas *c, rhi_rect rect, rgba color, double depth);

/* The vertex at a position in pixels. */
ref_vertex canvas_vertex(const canvas *c, double x, double y, rgba color);
void canvas_draw_vertices(canvas *c, const ref_vertex *vertices, uint32_t count);

/* Ends the pass and runs the list. */
void canvas_finish(canvas *c);

/* Both finish, and compare with `expected`: within one step of the format, or as given. */
void canvas_check(canvas *c);
void canvas_check_within(canvas *c, tolerance allowed);

#endif
