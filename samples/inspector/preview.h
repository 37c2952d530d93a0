/* A sphere that wears one of another scene's materials, drawn into a texture. */
#ifndef INSPECTOR_PREVIEW_H
#define INSPECTOR_PREVIEW_H

#include <lantern/renderer.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct preview {
    rhi_device *device;
    rhi_texture texture;
    bool is_drawn; /* which leaves the texture in SHADER_READ */
    ln_scene *scene;
    ln_renderer *renderer;
    ln_material material;
    struct {
        ln_image original, copy;
    } images[LN_TEXTURE_SLOT_COUNT];
} preview;

typedef struct preview_desc {
    rhi_device *device;
    uint32_t size; /* in pixels */
    ln_color_space color_space;
    bool (*light)(ln_scene *scene, ln_error *error); /* for a linear scene */
} preview_desc;

/* Close it whatever the result. Closing leaves it zero. */
bool preview_open(preview *self, const preview_desc *desc, ln_error *error);
void preview_close(preview *self);

/* Takes the time and the tone map from `like`. */
bool preview_draw(preview *self, const ln_scene *source, ln_material material,
                  const ln_draw_desc *like, ln_error *error);

#ifdef __cplusplus
}
#endif
#endif
