// How vertices are stored, and how pipelines read them.
#ifndef LANTERN_GPU_VERTEX_LAYOUTS_H
#define LANTERN_GPU_VERTEX_LAYOUTS_H

#include <lantern/base.h>
#include <rhi/rhi.h>

typedef enum ln_vertex_layout {
    LN_VERTICES_NONE,
    // A mesh's three buffers hold instances' slots, positions, and ln_vertex_attributes.
    LN_VERTICES_PLAIN,       // whose attributes stop after uv0
    LN_VERTICES_RICH,        // with a second UV set and colours
    LN_VERTICES_MOTION,      // with the last frame's positions in place of the attributes
    LN_VERTICES_QUADS,       // an ln_quad for each instance
    LN_VERTICES_SPRITE_MESH, // ln_sprite_vertex
} ln_vertex_layout;

typedef struct ln_vertex_attributes {
    int16_t frame[4];
    ln_vec2 uv0, uv1;
    uint16_t color[4];
} ln_vertex_attributes;

typedef struct ln_sprite_vertex {
    uint32_t instance;
    ln_vec3 position;
    int16_t frame[4];
    ln_vec2 uv;
    ln_color color;
} ln_sprite_vertex;

// A normal and a tangent, as mesh.glsl reads them.
void ln_pack_tangent_frame(ln_vec3 normal, ln_vec4 tangent, int16_t frame[4]);
void ln_describe_vertices(ln_vertex_layout layout, rhi_graphics_pipeline_desc *desc);

#endif
