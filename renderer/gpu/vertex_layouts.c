#include "gpu/vertex_layouts.h"

#include "scene/scene_data.h"

#include <math.h>
#include <string.h>

static ln_vec2 octahedral(ln_vec3 n) {
    float scale = 1 / (fabsf(n.x) + fabsf(n.y) + fabsf(n.z) + 1e-20F);
    ln_vec2 p = {n.x * scale, n.y * scale};
    if (n.z >= 0)
        return p;
    return (ln_vec2){copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y)};
}

static int16_t snorm(float value) {
    return (int16_t)(value * 32767 + copysignf(0.5F, value));
}

// Both directions are octahedral. The last number is moved to 0.5..1, and signed by the tangent's
// w.
void ln_pack_tangent_frame(ln_vec3 normal, ln_vec4 tangent, int16_t frame[4]) {
    ln_vec2 n = octahedral(normal);
    ln_vec2 t = octahedral((ln_vec3){tangent.x, tangent.y, tangent.z});
    frame[0] = snorm(n.x);
    frame[1] = snorm(n.y);
    frame[2] = snorm(t.x);
    frame[3] = snorm((t.y + 3) * (tangent.w < 0 ? -0.25F : 0.25F));
}

// One shader serves both layouts: in a plain vertex, what is missing aliases what is there.
static void describe_mesh(bool rich, rhi_graphics_pipeline_desc *desc) {
    const uint32_t uv0 = offsetof(ln_vertex_attributes, uv0);
    const uint32_t uv1 = offsetof(ln_vertex_attributes, uv1);
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_R32_UINT, 0, 0},
        {RHI_FORMAT_RGB32_FLOAT, 0, 1},
        {RHI_FORMAT_RGBA16_SNORM, offsetof(ln_vertex_attributes, frame), 2},
        {RHI_FORMAT_RG32_FLOAT, uv0, 2},
        {RHI_FORMAT_RG32_FLOAT, rich ? uv1 : uv0, 2},
        {RHI_FORMAT_RGBA16_UNORM, rich ? offsetof(ln_vertex_attributes, color) : 0, 2},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].per_instance = true;
    desc->vertex_buffers[2].stride = rich ? sizeof(ln_vertex_attributes) : uv1;
}

static void describe_motion(rhi_graphics_pipeline_desc *desc) {
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_R32_UINT, 0, 0},
        {RHI_FORMAT_RGB32_FLOAT, 0, 1},
        {RHI_FORMAT_RGB32_FLOAT, 0, 2},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].per_instance = true;
}

static void describe_quads(rhi_graphics_pipeline_desc *desc) {
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, center), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, right), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, up), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_quad, uv_center), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_quad, color), 0},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].per_instance = true;
    desc->vertex_buffers[0].stride = sizeof(ln_quad);
}

static void describe_sprite_mesh(rhi_graphics_pipeline_desc *desc) {
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_R32_UINT, offsetof(ln_sprite_vertex, instance), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_sprite_vertex, position), 0},
        {RHI_FORMAT_RGBA16_SNORM, offsetof(ln_sprite_vertex, frame), 0},
        {RHI_FORMAT_RG32_FLOAT, offsetof(ln_sprite_vertex, uv), 0},
        {RHI_FORMAT_RG32_FLOAT, offsetof(ln_sprite_vertex, uv), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_sprite_vertex, color), 0},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].stride = sizeof(ln_sprite_vertex);
}

void ln_describe_vertices(ln_vertex_layout layout, rhi_graphics_pipeline_desc *desc) {
    switch (layout) {
    case LN_VERTICES_NONE: break;
    case LN_VERTICES_PLAIN:
    case LN_VERTICES_RICH: describe_mesh(layout == LN_VERTICES_RICH, desc); break;
    case LN_VERTICES_MOTION: describe_motion(desc); break;
    case LN_VERTICES_QUADS: describe_quads(desc); break;
    case LN_VERTICES_SPRITE_MESH: describe_sprite_mesh(desc); break;
    }
}
