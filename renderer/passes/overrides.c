// Materials with a shader or a render state of their own. Those that ask for the same share an
// override, and so its pipelines.
#include "passes/frame.h"

#include "base/error.h"
#include "formats/script/script.h"
#include "passes/device_error.h"
#include "scene/material.h"

#include <string.h>

_Static_assert((int)LN_FACTOR_SOURCE_ALPHA_SATURATE == (int)RHI_FACTOR_SOURCE_ALPHA_SATURATE &&
                   (int)LN_BLEND_OP_MAX == (int)RHI_BLEND_MAX &&
                   (int)LN_STENCIL_TEST_ALWAYS == (int)RHI_COMPARE_ALWAYS &&
                   (int)LN_STENCIL_OP_DECREMENT_WRAP == (int)RHI_STENCIL_DECREMENT_WRAP,
               "these are passed to the RHI as they are");

static rhi_stencil_face face_of(ln_stencil_face face) {
    return (rhi_stencil_face){face.test ? (rhi_compare)face.test : RHI_COMPARE_ALWAYS,
                              (rhi_stencil_op)face.fail, (rhi_stencil_op)face.depth_fail,
                              (rhi_stencil_op)face.pass};
}

static rhi_stencil_state stencil_of(const ln_stencil_state *stencil) {
    return (rhi_stencil_state){
        .front = face_of(stencil->front),
        .back = face_of(ln_face_uses_stencil(stencil->back) ? stencil->back : stencil->front),
        .read_mask = (uint8_t)stencil->read_mask,
        .write_mask = (uint8_t)stencil->write_mask,
    };
}

static rhi_blend blend_of(ln_blend_equation equation) {
    return (rhi_blend){(rhi_blend_factor)equation.source, (rhi_blend_factor)equation.dest,
                       (rhi_blend_op)equation.op};
}

void ln_apply_override(const ln_render_state *state, rhi_graphics_pipeline_desc *desc) {
    // Depth is reversed: what is nearer is greater.
    static const rhi_compare comparisons[] = {
        [LN_DEPTH_NEVER] = RHI_COMPARE_NEVER,
        [LN_DEPTH_NEARER] = RHI_COMPARE_GREATER,
        [LN_DEPTH_NEARER_OR_EQUAL] = RHI_COMPARE_GREATER_EQUAL,
        [LN_DEPTH_EQUAL] = RHI_COMPARE_EQUAL,
        [LN_DEPTH_NOT_EQUAL] = RHI_COMPARE_NOT_EQUAL,
        [LN_DEPTH_FARTHER_OR_EQUAL] = RHI_COMPARE_LESS_EQUAL,
        [LN_DEPTH_FARTHER] = RHI_COMPARE_LESS,
        [LN_DEPTH_ALWAYS] = RHI_COMPARE_ALWAYS,
    };
    if (state->depth_test != LN_DEPTH_DEFAULT)
        desc->depth.compare = comparisons[state->depth_test];
    if (desc->depth.write && desc->depth.compare == RHI_COMPARE_OFF)
        desc->depth.compare = RHI_COMPARE_ALWAYS;
    if (desc->topology == RHI_TOPOLOGY_TRIANGLES || desc->topology == RHI_TOPOLOGY_TRIANGLE_STRIP) {
        desc->depth.bias = (int32_t)state->depth_bias;
        desc->depth.bias_slope = state->depth_bias_slope;
        desc->depth.bias_clamp = state->depth_bias_clamp;
        desc->raster.wireframe = state->wireframe;
    }
    desc->raster.depth_clamp = state->depth_clamp;
    if (ln_uses_stencil(state))
        desc->stencil = stencil_of(&state->stencil);
    rhi_color_state *color = &desc->colors[0];
    if (ln_has_equation(state->color_blend))
        color->color = blend_of(state->color_blend);
    if (ln_has_equation(state->alpha_blend)) {
        color->alpha = blend_of(state->alpha_blend);
        color->preserve = 0;
    }
    color->preserve |= state->preserve;
    desc->raster.alpha_to_coverage = state->alpha_to_coverage && desc->sample_count > 1;
}

rhi_format ln_scene_depth_format(const ln_renderer *r) {
    for (uint32_t i = 0; i < r->materials.entries.count && r->gpu.overrides.count; i++) {
        if (r->materials.entries.items[i].traits.uses_stencil)
            return RHI_FORMAT_D32_FLOAT_S8;
    }
    return LN_DEPTH_FORMAT;
}

// Bindings of group 2, as lights.glsl has them.
enum {
    LIGHT_LAYERS_BINDING = 4,
    LIGHT_ATLAS_BINDING = 12,
    LIGHT_RECTS_BINDING = 13,
};

// Release 1.0 declared the light layers where later ones declare the atlas.
static bool is_layout_of_1_0(const rhi_layout *own, const rhi_layout *ours) {
    rhi_layout old = *ours;
    rhi_binding_layout *lighting = old.groups[2];
    lighting[LIGHT_LAYERS_BINDING] = lighting[LIGHT_ATLAS_BINDING];
    lighting[LIGHT_ATLAS_BINDING] = lighting[LIGHT_RECTS_BINDING] = (rhi_binding_layout){0};
    return memcmp(own->groups, old.groups, sizeof old.groups) == 0 &&
           own->push_constant_size == old.push_constant_size;
}

static bool same_interface(const rhi_shader_info *own, const rhi_shader_info *ours,
                           bool is_material) {
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_ATTRIBUTES; i++) {
        if (own->vertex_inputs[i] && own->vertex_inputs[i] != ours->vertex_inputs[i])
            return false;
    }
    return (own->layout == ours->layout ||
            (is_material && is_layout_of_1_0(own->layout, ours->layout))) &&
           memcmp(own->has_stage, ours->has_stage, sizeof own->has_stage) == 0 &&
           memcmp(own->color_outputs, ours->color_outputs, sizeof own->color_outputs) == 0;
}

// It stands in for a program, whose bindings it must declare.
static bool create_shader(rhi_device *device, ln_program program, rhi_bytes package,
                          bool is_material, rhi_shader *shader, ln_error *error) {
    rhi_shader_desc built_in = ln_program_desc(program);
    rhi_shader model = {0};
    rhi_result result = rhi_shader_create(device, &built_in, &model);
    if (result == RHI_OK)
        result = rhi_shader_create(device, &(rhi_shader_desc){"material shader", package}, shader);
    bool fits = result == RHI_OK && same_interface(rhi_shader_get_info(device, *shader),
                                                   rhi_shader_get_info(device, model), is_material);
    rhi_shader_destroy(device, model);
    if (fits)
        return true;
    if (result == RHI_OK) {
        rhi_shader_destroy(device, *shader);
        *shader = (rhi_shader){0};
        return ln_fail_format(
            error, "%s",
            is_material ? "the shader must include lantern_material.glsl, "
                          "and declare no resources, inputs or outputs of its own"
                        : "its resources, inputs or outputs differ from the built-in one's");
    }
    if (result == RHI_ERROR_BAD_DATA)
        return ln_fail_format(error, "the shader package is damaged");
    if (result == RHI_ERROR_UNSUPPORTED)
        return ln_fail_unsupported(error, "the shader package has no code for this backend");
    return ln_fail_device(error, result, "the shader");
}

static bool check_shader(void *device, const void *package, size_t size, ln_error *error) {
    rhi_shader shader = {0};
    bool ok = create_shader(device, LN_PROGRAM_forward_pbr, (rhi_bytes){package, size}, true,
                            &shader, error);
    rhi_shader_destroy(device, shader);
    return ok;
}

bool ln_check_replacement(rhi_device *device, const rhi_shader_desc *desc, ln_error *error) {
    if (!desc || !desc->label)
        return ln_fail_argument(error, "a shader needs the label of the one that it replaces");
    ln_program program = 0;
    while (program < LN_PROGRAM_COUNT && strcmp(ln_program_desc(program).label, desc->label) != 0)
        program++;
    if (program == LN_PROGRAM_COUNT)
        return ln_fail_argument(error, "the renderer has no shader '%s'", desc->label);
    rhi_shader shader = {0};
    bool ok = create_shader(device, program, desc->package, false, &shader, error);
    rhi_shader_destroy(device, shader);
    return ok || ln_fail_within(error, "shader '%s'", desc->label);
}

ln_script_report *ln_renderer_load_materials(ln_renderer *renderer, const char *path,
                                             ln_error *error) {
    ln_script_source source = {
        .path = path, .check_shader = check_shader, .context = renderer->gpu.device};
    return ln_load_script(renderer->scene, &source, error);
}

// Amnesia's blended surfaces read the depth buffer, and so can write neither it nor its stencil.
static bool reads_depth(const ln_material_desc *desc) {
    return desc->shading > LN_SHADING_AMNESIA_SOLID && !desc->shader.size;
}

static uint64_t hash_of(const ln_material_desc *desc, const ln_render_state *state) {
    uint32_t words[offsetof(ln_render_state, alpha_to_coverage) / sizeof(uint32_t)];
    memcpy(words, state, sizeof words);
    const bool switches[] = {state->alpha_to_coverage, state->depth_clamp, state->wireframe};
    uint64_t hash = LN_HASH_START;
    for (size_t i = 0; i < LN_COUNT_OF(switches); i++)
        hash = ln_hash_in(hash, switches[i]);
    for (size_t i = 0; i < LN_COUNT_OF(words); i++)
        hash = ln_hash_in(hash, words[i]);
    for (size_t at = 0; at < desc->shader.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)desc->shader.package + at,
               LN_MIN(sizeof word, desc->shader.size - at));
        hash = ln_hash_in(hash, word);
    }
    return hash;
}

static void forget(ln_gpu *gpu, uint8_t number) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < gpu->pipelines.count; i++) {
        ln_cached_pipeline cached = gpu->pipelines.items[i];
        if (cached.key.state.override == number)
            rhi_pipeline_destroy(gpu->device, cached.pipeline);
        else
            gpu->pipelines.items[kept++] = cached;
    }
    gpu->pipelines.count = kept;
    rhi_shader_destroy(gpu->device, gpu->overrides.items[number - 1].shader);
}

// The first that no material has, so that a shader can be edited for hours.
static uint32_t unused_number(const ln_materials *materials) {
    bool used[UINT8_MAX + 2] = {false};
    for (uint32_t i = 0; i < materials->entries.count; i++)
        used[materials->entries.items[i].traits.override] = true;
    uint32_t number = 1;
    while (used[number])
        number++;
    return number;
}

uint8_t ln_override_of(const ln_materials *materials, ln_gpu *gpu, const ln_material_desc *desc) {
    if (!ln_gpu_ok(gpu) ||
        (!desc->shader.size && !desc->state.preserve && !ln_skips_depth_pass(&desc->state)))
        return 0;
    ln_override made = {.state = desc->state};
    if (reads_depth(desc)) {
        made.state.stencil.front = (ln_stencil_face){.test = desc->state.stencil.front.test};
        made.state.stencil.back = (ln_stencil_face){.test = desc->state.stencil.back.test};
    }
    made.hash = hash_of(desc, &made.state);
    for (uint32_t i = 0; i < gpu->overrides.count; i++) {
        if (gpu->overrides.items[i].hash == made.hash)
            return (uint8_t)(i + 1);
    }
    uint32_t number = unused_number(materials);
    if (number > UINT8_MAX)
        return ln_fail_unsupported(&gpu->error,
                                   "materials have more than %d different shaders or render states",
                                   UINT8_MAX);
    if (number > gpu->overrides.count &&
        !ln_gpu_allocated(gpu, ln_array_resize(&gpu->overrides, number)))
        return 0;
    rhi_bytes package = {desc->shader.package, desc->shader.size};
    if (package.size && !create_shader(gpu->device, LN_PROGRAM_forward_pbr, package, true,
                                       &made.shader, &gpu->error))
        return ln_fail_within(&gpu->error, "material '%s'", desc->name);
    made.reads_light_layers = package.size && rhi_shader_get_info(gpu->device, made.shader)
                                                      ->layout->groups[2][LIGHT_LAYERS_BINDING]
                                                      .type != RHI_BINDING_NONE;
    forget(gpu, (uint8_t)number);
    gpu->overrides.items[number - 1] = made;
    return (uint8_t)number;
}

// A shader replaces the shading model, with all that is particular to one.
static void take_shader(ln_material_traits *traits) {
    traits->own_shader = true;
    traits->forward_program = LN_PROGRAM_forward_pbr;
    traits->model = LN_MODEL_PBR;
    traits->water = traits->refracts = traits->reflects = traits->mirrors = false;
    if (traits->layer == LN_LAYER_DECAL)
        traits->layer = LN_LAYER_TRANSLUCENT;
}

// Whether it shows as the whole of its mesh, which is what a shadow map would hold.
static bool keeps_its_shape(const ln_material_desc *desc) {
    const ln_render_state *state = &desc->state;
    return !desc->shader.size && !ln_uses_stencil(state) && !state->alpha_to_coverage &&
           !state->wireframe &&
           (state->depth_test == LN_DEPTH_DEFAULT || state->depth_test == LN_DEPTH_NEARER ||
            state->depth_test == LN_DEPTH_NEARER_OR_EQUAL);
}

void ln_override_traits(const ln_material_desc *desc, ln_material_traits *traits) {
    const ln_render_state *state = &desc->state;
    traits->cull = (uint8_t)state->cull;
    traits->clockwise = state->clockwise_front;
    traits->order = (uint8_t)state->order;
    traits->uses_stencil = ln_uses_stencil(state);
    if (desc->shader.size)
        take_shader(traits);
    if (traits->layer == LN_LAYER_OPAQUE && (traits->own_shader || state->preserve))
        traits->layer = LN_LAYER_OPAQUE_FORWARD;
    if (!ln_skips_depth_pass(state) || reads_depth(desc))
        return;
    bool blends = traits->layer == LN_LAYER_TRANSLUCENT || ln_has_equation(state->color_blend);
    traits->writes_depth = state->depth_write ? state->depth_write == LN_DEPTH_WRITE_ON : !blends;
    bool sorted = blends && !traits->writes_depth && !state->order &&
                  !ln_face_writes_stencil(state->stencil.front) &&
                  !ln_face_writes_stencil(state->stencil.back);
    traits->layer = sorted ? LN_LAYER_TRANSLUCENT : LN_LAYER_OWN_STATE;
    traits->casts_in_own_state = !blends && traits->writes_depth && keeps_its_shape(desc);
}

void ln_list_own_state_sprites(ln_renderer *r) {
    ln_translucents *sprites = &r->own_state_sprites;
    sprites->count = 0;
    for (uint32_t b = 0; b < r->scene->batch_count && r->gpu.overrides.count; b++) {
        const ln_quad_batch *batch = &r->scene->batches[b];
        const ln_material_traits *traits = &ln_sprite_material(r, batch)->traits;
        if (traits->layer != LN_LAYER_OWN_STATE)
            continue;
        float depth = ln_viewpoint_local(&r->camera, ln_box_center(batch->bounds)).z;
        ln_translucent item = {.side = traits->order, .depth = depth, .order = b, .batch = b};
        ln_gpu_allocated(&r->gpu, ln_array_push(sprites, item));
    }
    ln_sort_translucents(sprites->items, sprites->count);
}

// Each sweep draws one order, meshes before sprites, and finds the next.
static void record_own_state(ln_renderer *r, const ln_pass *pass) {
    (void)pass;
    const ln_draw_list *list = &r->camera_draws;
    ln_mesh_drawer drawer = {.r = r, .list = list, .pass = LN_DRAW_SHADED};
    // Occlusion is bound with the depth, which this pass writes. Its materials take none.
    ln_target occlusion = r->targets.occlusion;
    r->targets.occlusion = 0;
    const ln_translucents *sprites = &r->own_state_sprites;
    for (uint32_t order = 0, sprite = 0, next; order != UINT32_MAX; order = next) {
        next = UINT32_MAX;
        for (uint32_t i = 0; i < list->draws.count; i++) {
            const ln_batch *batch = &r->instances.batches.items[list->draws.items[i].batch];
            if (batch->layer != LN_LAYER_OWN_STATE)
                continue;
            uint32_t own = r->materials.entries.items[batch->material].traits.order;
            if (own == order)
                ln_draw_mesh(&drawer, list->draws.items[i], NULL);
            else if (own > order)
                next = LN_MIN(next, own);
        }
        ln_sprite_drawer sprite_drawer = {.r = r};
        for (; sprite < sprites->count && sprites->items[sprite].side == order; sprite++) {
            ln_draw_sprites(&sprite_drawer, sprites->items[sprite].batch, 1, LN_DRAW_SHADED, NULL);
            drawer.started = false;
        }
        if (sprite < sprites->count)
            next = LN_MIN(next, sprites->items[sprite].side);
    }
    r->targets.occlusion = occlusion;
}

void ln_add_own_state_pass(ln_renderer *r) {
    const ln_frame_targets *t = &r->targets;
    ln_add_halo_pass(r, true);
    if (r->instances.layers & 1U << LN_LAYER_OWN_STATE || r->own_state_sprites.count > 0)
        ln_graph_add(&r->graph, &(ln_pass){.name = "own state",
                                           .record = record_own_state,
                                           .reads = {t->shadow_atlas, t->decals[0], t->decals[1]},
                                           .colors = {t->color},
                                           .depth = t->depth});
}
