// Gives fixed-function state to OpenGL.
#include "gpu.h"

static void apply_rasterizer(gpu_state *gpu, const csim_rasterizer_state *state) {
    const host_gl *gl = &gpu->gl;
    host_enable(gl, GL_CULL_FACE, state->cull != CSIM_CULL_NONE);
    gl->CullFace(state->cull == CSIM_CULL_FRONT ? GL_FRONT : GL_BACK);
    gl->FrontFace(state->front_is_clockwise != gpu->flips_in_shader ? GL_CW : GL_CCW);
    gl->ProvokingVertex(state->first_vertex_provokes ? GL_FIRST_VERTEX_CONVENTION
                                                     : GL_LAST_VERTEX_CONVENTION);
    gl->PolygonMode(GL_FRONT_AND_BACK, state->wireframe ? GL_LINE : GL_FILL);
    host_enable(gl, GL_DEPTH_CLAMP, state->clamps_depth);
    host_enable(gl, GL_PRIMITIVE_RESTART_FIXED_INDEX, state->primitive_restart);
    host_enable(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, state->alpha_to_coverage);
    host_enable(gl, GL_PROGRAM_POINT_SIZE, state->shader_sizes_points);
    for (uint32_t changed = state->clip_distances ^ gpu->host_clip_distances; changed;) {
        uint32_t distance = take_bit(&changed);
        host_enable(gl, GL_CLIP_DISTANCE0 + distance, state->clip_distances >> distance & 1);
    }
    gpu->host_clip_distances = state->clip_distances;
    bool is_biased = state->depth_bias != 0 || state->depth_bias_slope != 0;
    host_enable(gl, GL_POLYGON_OFFSET_FILL, is_biased);
    host_enable(gl, GL_POLYGON_OFFSET_LINE, is_biased);
    uint32_t format = gpu->engine->targets[DEPTH_TARGET].format;
    bool is_float = format == CSIM_FORMAT_D32_FLOAT || format == CSIM_FORMAT_D32_FLOAT_S8;
    float scale = is_float ? gpu->float_bias_scale : gpu->normalized_bias_scale;
    if (is_biased)
        gl->PolygonOffsetClampEXT(state->depth_bias_slope, state->depth_bias * scale,
                                  state->depth_bias_clamp);
}

static void apply_blend(gpu_state *gpu, const engine *state) {
    // clang-format off
    static const GLenum factors[] = {
        GL_ZERO, GL_ONE,
        GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA,
        GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA,
        GL_SRC_ALPHA_SATURATE, GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_COLOR,
        GL_SRC1_COLOR, GL_ONE_MINUS_SRC1_COLOR, GL_SRC1_ALPHA, GL_ONE_MINUS_SRC1_ALPHA,
    };
    // clang-format on
    static const GLenum ops[] = {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN,
                                 GL_MAX};
    const host_gl *gl = &gpu->gl;
    for (uint32_t i = 0; i < CSIM_MAX_COLOR_TARGETS; i++) {
        const csim_blend_target *target = &state->blend.targets[i];
        if (!memcmp(target, &gpu->host_blend.targets[i], sizeof *target))
            continue;
        uint32_t masked = target->masked_channels;
        gl->ColorMaski(i, !(masked & 1), !(masked & 2), !(masked & 4), !(masked & 8));
        (target->enabled ? gl->Enablei : gl->Disablei)(GL_BLEND, i);
        gl->BlendFuncSeparatei(i, factors[target->src_color], factors[target->dst_color],
                               factors[target->src_alpha], factors[target->dst_alpha]);
        gl->BlendEquationSeparatei(i, ops[target->color_op], ops[target->alpha_op]);
    }
    gpu->host_blend = state->blend;
    const float *constant = state->blend_constant;
    gl->BlendColor(constant[0], constant[1], constant[2], constant[3]);
}

// csim_compare is in OpenGL's order.
static void apply_depth(const host_gl *gl, const engine *state) {
    static const GLenum ops[] = {GL_KEEP, GL_ZERO,   GL_REPLACE,   GL_INCR,
                                 GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP};
    const csim_depth_state *depth = &state->depth;
    host_enable(gl, GL_DEPTH_TEST, depth->depth_test);
    gl->DepthMask(depth->depth_write);
    gl->DepthFunc(GL_NEVER + depth->depth_compare);
    host_enable(gl, GL_STENCIL_TEST, depth->stencil_test);
    if (!depth->stencil_test)
        return;
    gl->StencilMask(state->written_targets >> DEPTH_TARGET ? depth->stencil_write_mask : 0);
    for (GLenum side = GL_FRONT; side <= GL_BACK; side++) {
        const csim_stencil_face *face = side == GL_FRONT ? &depth->front : &depth->back;
        gl->StencilFuncSeparate(side, GL_NEVER + face->compare, state->stencil_reference,
                                depth->stencil_read_mask);
        gl->StencilOpSeparate(side, ops[face->fail], ops[face->depth_fail], ops[face->pass]);
    }
}

static void apply_vertex_state(gpu_state *gpu, const csim_vertex_state *state) {
    const host_gl *gl = &gpu->gl;
    for (uint32_t i = 0; i < gpu->device->info.vertex_attributes; i++) {
        const csim_vertex_attribute *attribute = &state->attributes[i];
        if (!memcmp(attribute, &gpu->host_vertex.attributes[i], sizeof *attribute))
            continue;
        if (!attribute->format) {
            gl->DisableVertexAttribArray(i);
            continue;
        }
        const format_info *format = csim_format_info(attribute->format);
        if (format->kind == KIND_UINT || format->kind == KIND_SINT)
            gl->VertexAttribIFormat(i, format->components, format->type, attribute->offset);
        else
            gl->VertexAttribFormat(i, format->channels == GL_BGRA ? GL_BGRA : format->components,
                                   format->type, format->kind == KIND_NORMALIZED,
                                   attribute->offset);
        gl->VertexAttribBinding(i, attribute->buffer);
        gl->EnableVertexAttribArray(i);
    }
    uint32_t changed = (state->per_instance_buffers ^ gpu->host_vertex.per_instance_buffers) &
                       bit_run(0, CSIM_MAX_VERTEX_BUFFERS);
    while (changed) {
        uint32_t buffer = take_bit(&changed);
        gl->VertexBindingDivisor(buffer, state->per_instance_buffers >> buffer & 1);
    }
    gpu->host_vertex = *state;
}

void csim_gpu_apply_viewports(gpu_state *gpu) {
    engine *state = gpu->engine;
    for (uint32_t i = 0; !(state->ready & READY_VIEWPORTS) && i < state->viewport_count; i++) {
        const csim_viewport *viewport = &state->viewports[i];
        const csim_rect *scissor = &state->scissors[i];
        gpu->gl.ViewportIndexedf(i, viewport->x, viewport->y, viewport->width, viewport->height);
        gpu->gl.DepthRangeIndexed(i, viewport->min_depth, viewport->max_depth);
        gpu->gl.ScissorIndexed(i, scissor->x, scissor->y, scissor->width, scissor->height);
    }
    state->ready |= READY_VIEWPORTS;
}

void csim_gpu_apply_state(gpu_state *gpu) {
    engine *state = gpu->engine;
    if (!(state->ready & READY_RASTERIZER))
        apply_rasterizer(gpu, &state->rasterizer);
    if (!(state->ready & READY_BLEND))
        apply_blend(gpu, state);
    if (!(state->ready & READY_DEPTH))
        apply_depth(&gpu->gl, state);
    if (!(state->ready & READY_VERTEX_STATE))
        apply_vertex_state(gpu, &state->vertex);
    csim_gpu_apply_viewports(gpu);
    state->ready |= READY_RASTERIZER | READY_BLEND | READY_DEPTH | READY_VERTEX_STATE;
}
