// Amnesia's bloom adds the square of a blurred picture, as tonemap.glsl does with this one.
#include "passes/amnesia/amnesia.h"

// So that the blur is as wide a share of any picture.
enum {
    SMALLEST_HEIGHT = 48
};

ln_resource ln_add_glare(ln_graph *graph, const ln_render_view *view, ln_blur_pyramid *blurs) {
    if (ln_is_linear(view->resident) || view->settings.no_bloom)
        return 0;
    uint32_t count = 2;
    while (count < LN_MAX_BLUR_LEVELS && view->height >> count > SMALLEST_HEIGHT)
        count++;
    return ln_add_upsampled_blur(graph, view, blurs, count - 1);
}
