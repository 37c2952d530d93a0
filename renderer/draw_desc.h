// Checks a draw's desc, and fills in its defaults.
#ifndef LANTERN_DRAW_DESC_H
#define LANTERN_DRAW_DESC_H

#include <lantern/renderer.h>

// `desc` points into the rest. It has at least one view, and each view has its own settings, target
// and states.
typedef struct ln_complete_draw {
    ln_draw_desc desc;
    ln_view_desc views[LN_MAX_VIEWS];
    ln_render_settings settings[LN_MAX_VIEWS];
} ln_complete_draw;

// It leaves `thread_count` as it is.
bool ln_complete_draw_desc(rhi_device *device, const ln_scene *scene, const ln_draw_desc *desc,
                           ln_complete_draw *draw, ln_error *error);
// Whether materials show it.
bool ln_is_external_texture(const ln_draw_desc *desc, rhi_texture texture);

#endif
