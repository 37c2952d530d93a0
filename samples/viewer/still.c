#include "still.h"

#include "studio.h"

enum {
    LAYOUT_PASSES = 4 /* ImGui sizes a window from the frames before */
};

static status draw_both(gpu *opened, inspector *panel, const controls *shared, picture *taken) {
    rhi_texture target = shared->draw.target;
    ln_error error;
    if (!ln_renderer_draw(opened->renderer, &shared->draw, &error))
        return fail_with(&error);
    TRY(inspector_attach(panel, opened->device, RHI_FORMAT_RGBA8_UNORM));
    for (int i = 0; i < LAYOUT_PASSES; i++)
        TRY(inspector_update(panel, taken->width, taken->height));
    TRY(inspector_draw(panel, target, RHI_STATE_COPY_SOURCE));
    return status_of(rhi_texture_read(opened->device, &(rhi_texture_region){.texture = target},
                                      RHI_STATE_COPY_SOURCE, taken->pixels,
                                      (size_t)taken->width * taken->height * 4));
}

status draw_with_inspector(gpu *opened, stage *shown, const ln_draw_desc *draw, inspector_page page,
                           picture *taken) {
    controls shared = {.renderer = opened->renderer, .draw = *draw, .paused = true};
    stage_share(shown, &shared);
    inspector *panel;
    TRY(inspector_create(&(inspector_desc){&shared, NULL, page, studio_light}, &panel));
    status result = status_of(rhi_texture_create(opened->device,
                                                 &(rhi_texture_desc){.label = "picture",
                                                                     .width = taken->width,
                                                                     .height = taken->height,
                                                                     .usage = RHI_TEXTURE_TARGET},
                                                 &shared.draw.target));
    if (result == STATUS_OK)
        result = draw_both(opened, panel, &shared, taken);
    rhi_texture_destroy(opened->device, shared.draw.target);
    inspector_destroy(panel);
    return result;
}
