// Shaders and pipelines, compiled on first use.
#include "passes/gpu.h"

#include <string.h>

rhi_shader ln_gpu_shader(ln_gpu *gpu, ln_program program) {
    if (!gpu->shaders[program].id && ln_gpu_ok(gpu)) {
        rhi_shader_desc desc = ln_program_desc(program);
        for (uint32_t i = 0; i < gpu->replacement_count; i++) {
            if (strcmp(gpu->replacements[i].label, desc.label) == 0)
                desc = gpu->replacements[i];
        }
        ln_gpu_check(gpu, rhi_shader_create(gpu->device, &desc, &gpu->shaders[program]),
                     desc.label);
    }
    return gpu->shaders[program];
}

// Alpha is coverage, which only the modes that cover their background change.
static rhi_color_state color_state(rhi_format format, ln_blend blend) {
    const rhi_blend over = {.source = RHI_FACTOR_ONE, .dest = RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA};
    rhi_color_state state = {.format = format};
    switch (blend) {
    case LN_BLEND_OPAQUE:
    case LN_BLEND_CUTOUT: return state;
    case LN_BLEND_ALPHA:
    case LN_BLEND_PREMULTIPLIED:
        state.color = state.alpha = over;
        state.color.source = blend == LN_BLEND_ALPHA ? RHI_FACTOR_SOURCE_ALPHA : RHI_FACTOR_ONE;
        return state;
    case LN_BLEND_ADD: state.color.dest = RHI_FACTOR_ONE; break;
    case LN_BLEND_MULTIPLY: state.color.source = RHI_FACTOR_DEST_COLOR; break;
    case LN_BLEND_MULTIPLY_2X:
        state.color = (rhi_blend){.source = RHI_FACTOR_DEST_COLOR, .dest = RHI_FACTOR_SOURCE_COLOR};
        break;
    }
    state.preserve = RHI_CHANNEL_A;
    return state;
}

static rhi_result create_pipeline(ln_gpu *gpu, const ln_pipeline_key *key, rhi_pipeline *pipeline) {
    const ln_draw_state *state = &key->state;
    const char *label = ln_program_desc(state->program).label;
    const ln_override *own = state->override ? &gpu->overrides.items[state->override - 1] : NULL;
    rhi_shader shader = own && own->shader.id ? own->shader : gpu->shaders[state->program];
    const rhi_shader_info *info = rhi_shader_get_info(gpu->device, shader);
    if (info->has_stage[RHI_STAGE_COMPUTE]) {
        rhi_compute_pipeline_desc desc = {.label = label, .shader = shader};
        return rhi_compute_pipeline_create(gpu->device, &desc, pipeline);
    }
    rhi_graphics_pipeline_desc desc = {
        .label = label,
        .shader = shader,
        .topology = state->topology,
        .raster = {.cull = state->cull, .clockwise_front = state->clockwise},
        .depth_format = key->formats.depth,
        .depth = {.compare = state->compare,
                  .write = state->depth_write,
                  .bias_slope = state->slope_bias ? -1.0F : 0.0F},
        .sample_count = key->formats.samples,
    };
    for (uint32_t i = 0; i < LN_MAX_COLOR_TARGETS && key->formats.colors[i]; i++) {
        desc.colors[i] = color_state(key->formats.colors[i], state->blend);
        if (info->color_outputs[i] == RHI_SCALAR_NONE)
            desc.colors[i] =
                (rhi_color_state){.format = key->formats.colors[i], .preserve = RHI_CHANNEL_ALL};
    }
    if (own)
        ln_apply_override(&own->state, &desc);
    if (state->vertices == LN_VERTICES_QUADS)
        ln_describe_quads(&desc);
    else if (state->vertices == LN_VERTICES_SPRITE_MESH)
        ln_describe_sprite_mesh(&desc);
    else
        ln_describe_vertices(state->vertices, &desc);
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_ATTRIBUTES; i++) {
        if (info->vertex_inputs[i] == RHI_SCALAR_NONE)
            desc.attributes[i] = (rhi_vertex_attribute){0};
    }
    return rhi_graphics_pipeline_create(gpu->device, &desc, pipeline);
}

// Its index, or the count if there is none.
static uint32_t find_pipeline(ln_gpu *gpu, const ln_pipeline_key *key) {
    uint64_t words[(sizeof *key + 7) / 8] = {0}, hash = LN_HASH_START;
    memcpy(words, key, sizeof *key);
    for (size_t i = 0; i < LN_COUNT_OF(words); i++)
        hash = ln_hash_in(hash, words[i]);
    uint16_t *hint = &gpu->pipeline_hints[hash % LN_HINTS];
    const ln_cached_pipeline *cached = gpu->pipelines.items;
    if (*hint < gpu->pipelines.count && memcmp(&cached[*hint].key, key, sizeof *key) == 0)
        return *hint;
    uint32_t at = 0;
    while (at < gpu->pipelines.count && memcmp(&cached[at].key, key, sizeof *key) != 0)
        at++;
    *hint = (uint16_t)at;
    return at;
}

static bool compile(ln_gpu *gpu, ln_cached_pipeline *cached) {
    ln_program program = cached->key.state.program;
    rhi_shader shader = ln_gpu_shader(gpu, program);
    if (!ln_gpu_ok(gpu))
        return false;
    rhi_pipeline_destroy(gpu->device, cached->pipeline);
    cached->pipeline = (rhi_pipeline){0};
    cached->layout = rhi_shader_get_info(gpu->device, shader)->layout;
    return ln_gpu_check(gpu, create_pipeline(gpu, &cached->key, &cached->pipeline),
                        ln_program_desc(program).label);
}

bool ln_gpu_use(ln_gpu *gpu, ln_draw_state state) {
    ln_pipeline_key key = {state, gpu->formats};
    uint32_t at = find_pipeline(gpu, &key);
    if (!ln_gpu_ok(gpu) ||
        (at == gpu->pipelines.count &&
         !ln_gpu_allocated(gpu, ln_array_push(&gpu->pipelines, (ln_cached_pipeline){.key = key}))))
        return false;
    ln_cached_pipeline *cached = &gpu->pipelines.items[at];
    const ln_override *own = state.override ? &gpu->overrides.items[state.override - 1] : NULL;
    uint64_t override_hash = own ? own->hash : 0;
    if (!cached->pipeline.id || cached->override_hash != override_hash) {
        cached->override_hash = override_hash;
        if (!compile(gpu, cached))
            return false;
    }
    rhi_cmd_set_pipeline(gpu->list, cached->pipeline);
    if (own) {
        ln_color constant = own->state.blend_constant;
        rhi_cmd_set_stencil_reference(gpu->list, (uint8_t)own->state.stencil.reference);
        rhi_cmd_set_blend_constant(gpu->list,
                                   (float[]){constant.r, constant.g, constant.b, constant.a});
    }
    gpu->program = state.program;
    gpu->shader = gpu->shaders[state.program];
    gpu->layout = cached->layout;
    if (own && own->reads_light_layers) {
        gpu->shader = own->shader;
        gpu->layout = rhi_shader_get_info(gpu->device, own->shader)->layout;
    }
    return true;
}

bool ln_gpu_use_compute(ln_gpu *gpu, ln_program program) {
    return ln_gpu_use(gpu, (ln_draw_state){.program = (uint8_t)program});
}

void ln_gpu_push(ln_gpu *gpu, const void *constants, uint32_t size) {
    if (ln_gpu_ok(gpu))
        rhi_cmd_push_constants(gpu->list, 0, constants, size);
}

void ln_gpu_dispatch(ln_gpu *gpu, uint32_t x, uint32_t y, uint32_t z) {
    if (!ln_gpu_ok(gpu))
        return;
    const uint32_t *size =
        rhi_shader_get_info(gpu->device, gpu->shaders[gpu->program])->workgroup_size;
    rhi_cmd_dispatch(gpu->list, (x + size[0] - 1) / size[0], (y + size[1] - 1) / size[1],
                     (z + size[2] - 1) / size[2]);
    gpu->stats.dispatches++;
}

void ln_gpu_draw_fullscreen(ln_gpu *gpu) {
    if (ln_gpu_ok(gpu))
        rhi_cmd_draw(gpu->list, 3, 1, 0, 0);
    gpu->stats.draw_calls++;
}
