// A material's own render state, as a pipeline's.
#include "gpu/gpu.h"

#include "scene/material.h"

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

void ln_apply_render_state(const ln_render_state *state, rhi_graphics_pipeline_desc *desc) {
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
