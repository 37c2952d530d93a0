// What scripts and passes need to know about a material's desc.
#ifndef LANTERN_SCENE_MATERIAL_H
#define LANTERN_SCENE_MATERIAL_H

#include <lantern/assets.h>

enum {
    LN_MAX_SHADER_SIZE = 16 << 20
};

// Fills in its defaults, and checks it.
bool ln_material_complete(ln_material_desc *desc, ln_error *error);
// The part of that for the members in material_properties.inc. It sets `filled`.
bool ln_complete_properties(ln_material_desc *desc, ln_error *error);

static inline bool ln_has_equation(ln_blend_equation equation) {
    return equation.source || equation.dest || equation.op;
}

static inline bool ln_face_writes_stencil(ln_stencil_face face) {
    return face.fail || face.depth_fail || face.pass;
}

static inline bool ln_face_uses_stencil(ln_stencil_face face) {
    return face.test || ln_face_writes_stencil(face);
}

static inline bool ln_uses_stencil(const ln_render_state *state) {
    return ln_face_uses_stencil(state->stencil.front) || ln_face_uses_stencil(state->stencil.back);
}

// Whether the state is one that shading over an earlier depth pass couldn't honour.
static inline bool ln_skips_depth_pass(const ln_render_state *state) {
    return state->order || state->depth_test || state->depth_write || state->depth_bias != 0 ||
           state->depth_bias_slope != 0 || ln_uses_stencil(state) ||
           ln_has_equation(state->color_blend) || ln_has_equation(state->alpha_blend) ||
           state->alpha_to_coverage || state->depth_clamp || state->wireframe;
}

#endif
