// Decals change the albedo before any light falls on it. They go into two targets of their own,
// which shading reads in both pipelines: see decals.glsl. Decal meshes are drawn first, and then
// the projected decals.
#include "passes/drawer.h"

#include "scene/effects.h"

typedef struct decal_pass {
    const ln_render_view *view;
    ln_resource depth, targets[2];
} decal_pass;

// See decal_projected.glsl.
typedef struct projector {
    ln_vec4 rows[3];
    ln_color color;
    ln_vec3 facing;
} projector;

static void record_clear(ln_recorder *recorder, const void *data) {
    const decal_pass *pass = data;
    const rhi_binding bindings[] = {ln_binding_of(recorder, pass->targets[0]),
                                    ln_binding_of(recorder, pass->targets[1])};
    ln_set_compute(recorder, LN_PROGRAM_decal_clear);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, &pass->view->uniforms.size, sizeof(ln_vec2));
    ln_dispatch(recorder, pass->view->width, pass->view->height, 1);
}

// From the unit cube to the world. False if it doesn't show.
static bool find_box(const ln_render_view *view, const ln_decal_desc *decal, ln_mat4 *box) {
    const ln_mat4 *world = ln_effect_placement(view->resident->scene, decal->node, (ln_lamp){0});
    if (!world || !(decal->layers & view->layers))
        return false;
    ln_vec3 size = decal->size;
    *box = ln_multiply(world, &(ln_mat4){{size.x, [5] = size.y, [10] = size.z, [15] = 1}});
    return true;
}

static uint32_t pixel_at(float position, uint32_t pixels) {
    return (uint32_t)glm_clamp((position + 1) / 2 * (float)pixels, 0, (float)pixels);
}

// With two pixels to spare, for rounding and jitter.
static rhi_rect outline_of(const ln_render_view *view, const ln_mat4 *box) {
    ln_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = ln_transform_point(
            box, (ln_vec3){i & 1 ? 0.5F : -0.5F, i & 2 ? 0.5F : -0.5F, i & 4 ? 0.5F : -0.5F});
    ln_cover cover = ln_viewpoint_cover(&view->viewpoint, corners, 8);
    ln_vec2 spare = {4 / (float)view->width, 4 / (float)view->height};
    uint32_t left = pixel_at(cover.x.min - spare.x, view->width);
    uint32_t top = pixel_at(cover.y.min - spare.y, view->height);
    uint32_t right = LN_MAX(pixel_at(cover.x.max + spare.x, view->width), left);
    uint32_t bottom = LN_MAX(pixel_at(cover.y.max + spare.y, view->height), top);
    return (rhi_rect){left, top, right - left, bottom - top};
}

static void draw_projected(ln_recorder *recorder, const decal_pass *pass,
                           const ln_decal_desc *decal, ln_mat4 box) {
    const ln_render_view *view = pass->view;
    rhi_rect outline = outline_of(view, &box);
    ln_vec3 offset = ln_subtract(ln_column(&box, 3), view->viewpoint.origin);
    box.m[12] = offset.x;
    box.m[13] = offset.y;
    box.m[14] = offset.z;
    projector constants = {.color = decal->color, .facing = ln_column(&box, 2)};
    if (outline.width == 0 || outline.height == 0 || !ln_inverse_rows(&box, constants.rows) ||
        !ln_normalize(&constants.facing))
        return;
    const ln_material_entry *material = ln_material_entry_of(view->resident, decal->material);
    ln_draw_state state = {.program = LN_PROGRAM_decal_projected,
                           .blend = LN_MAX(material->traits.blend, LN_BLEND_ALPHA)};
    rhi_binding depth = ln_sampled(recorder, pass->depth, RHI_FILTER_NEAREST);
    if (!ln_set_pipeline(recorder, state))
        return;
    rhi_cmd_set_scissor(recorder->list, &outline);
    ln_bind_view(recorder, view, 0, (rhi_buffer){0});
    rhi_cmd_set_bind_group(recorder->list, material->group, NULL, 0);
    ln_bind(recorder, 2, &depth, 1);
    ln_push(recorder, &constants, sizeof constants);
    ln_draw_fullscreen(recorder);
}

static void draw_projectors(ln_recorder *recorder, const decal_pass *pass) {
    const ln_pool *pool = &pass->view->resident->scene->decals;
    ln_sorted_draw *items = ln_frame_new(recorder, ln_sorted_draw, 2 * (size_t)pool->live_count);
    ln_frustum frustum = ln_viewpoint_frustum(&pass->view->viewpoint);
    ln_mat4 box;
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < pool->end && items; slot++) {
        const ln_decal_record *decal = ln_pool_at(pool, slot);
        if (decal && find_box(pass->view, &decal->desc, &box) &&
            ln_frustum_touches(&frustum, ln_bounds_transform(LN_UNIT_CUBE, &box)))
            items[count++] = (ln_sorted_draw){.key = (uint32_t)decal->desc.order ^ 1U << 31,
                                              .order = (uint32_t)pool->births[slot],
                                              .slot = slot};
    }
    ln_sort_draws(items, items + count, count);
    for (uint32_t i = 0; i < count; i++) {
        const ln_decal_record *decal = ln_pool_at(pool, items[i].slot);
        find_box(pass->view, &decal->desc, &box);
        draw_projected(recorder, pass, &decal->desc, box);
    }
}

static void record_decals(ln_recorder *recorder, const void *data) {
    const decal_pass *pass = data;
    ln_drawer drawer = ln_drawer_of(recorder, pass->view);
    ln_draw_queues(&drawer, ln_choose_shaded, 1U << LN_QUEUE_DECAL);
    draw_projectors(recorder, pass);
}

void ln_add_decals(ln_graph *graph, const ln_render_view *view, ln_resource depth,
                   ln_resource decals[2]) {
    bool projects = view->resident->scene->decals.live_count > 0;
    if (!ln_has_decals(view->resident))
        return;
    decals[0] = ln_view_texture(graph, view, "decals over white", LN_COLOR_FORMAT);
    decals[1] = ln_view_texture(graph, view, "decals over black", LN_COLOR_FORMAT);
    decal_pass pass = {view, depth, {decals[0], decals[1]}};
    ln_graph_add(graph, &(ln_pass){.name = "decals",
                                   .record = record_clear,
                                   .data = RHI_BYTES(pass),
                                   .writes = {decals[0], decals[1]}});
    ln_graph_add(graph, &(ln_pass){.name = "decals",
                                   .record = record_decals,
                                   .data = RHI_BYTES(pass),
                                   .reads = {projects ? depth : 0},
                                   .colors = {decals[0], decals[1]},
                                   .depth = depth,
                                   .depth_read_only = true});
}
