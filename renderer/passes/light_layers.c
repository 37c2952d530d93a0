// Ramps and gobos as a material's shader from release 1.0 reads them: a texture with a ramp in each
// row of its first layer, and a gobo or a cube's face in each other layer. A light's `bits` say
// which. The texture exists only while some material has such a shader.
#include "passes/frame.h"

enum {
    ROWS = 1 << (LN_GPU_LIGHT_CONE_SHIFT - LN_GPU_LIGHT_FALLOFF_SHIFT),
    MOST_LAYERS = 1 << (32 - LN_GPU_LIGHT_GOBO_SHIFT),
    // Enlarged this much, a small image is filtered as it would be at its own size.
    ENLARGEMENT = 32,
};

static bool is_wanted(const ln_renderer *r) {
    for (uint32_t i = 0; i < r->materials.entries.count && r->gpu.overrides.count; i++) {
        uint32_t override = r->materials.entries.items[i].traits.override;
        if (override && r->gpu.overrides.items[override - 1].reads_light_layers)
            return true;
    }
    return false;
}

// The images of each use in turn, for `index` up to twice their count; NULL where it has none.
static ln_light_image *used_image(const ln_light_images *images, uint32_t index) {
    ln_light_image_use use = images->uses.items[index / 2];
    uint32_t entry = index % 2 ? use.pattern : use.falloff;
    return entry ? &images->entries.items[entry - 1] : NULL;
}

static uint32_t choose_side(const ln_light_images *images) {
    uint32_t side = 1;
    for (uint32_t i = 0; i < 2 * images->uses.count; i++) {
        const ln_light_image *image = used_image(images, i);
        while (image && side < ROWS &&
               (image->kind == LN_RAMP_IMAGE ||
                side < ENLARGEMENT * LN_MAX(image->width, image->height)))
            side *= 2;
    }
    return side;
}

static void forget_places(ln_light_images *images) {
    images->layers.rows_used = images->layers.gobo_layers_used = 0;
    for (uint32_t i = 0; i < images->entries.count; i++)
        images->entries.items[i].layer_place = 0;
}

// False if they don't all fit in a texture of so many layers.
static bool find_places(ln_light_images *images, uint32_t layer_count) {
    ln_light_layers *layers = &images->layers;
    for (uint32_t i = 0; i < 2 * images->uses.count; i++) {
        ln_light_image *image = used_image(images, i);
        if (!image || image->layer_place)
            continue;
        uint32_t *used =
            image->kind == LN_RAMP_IMAGE ? &layers->rows_used : &layers->gobo_layers_used;
        image->layer_place = *used + 1;
        image->is_in_layers = false;
        *used += ln_light_image_faces(image);
    }
    return layers->rows_used <= ROWS && layers->gobo_layers_used < layer_count;
}

// Places are kept from frame to frame, until they run out.
static bool make_room(ln_renderer *r, uint32_t side) {
    ln_light_images *images = &r->light_images;
    ln_light_layers *layers = &images->layers;
    if (side == layers->side && find_places(images, layers->layer_count))
        return true;
    // Growing past what was used before lets a flipbook's frames all stay.
    uint32_t outgrown = side == layers->side ? layers->gobo_layers_used : 0;
    forget_places(images);
    if (!find_places(images, MOST_LAYERS))
        return ln_fail_unsupported(
            &r->gpu.error,
            "the lights in view have %u ramps and %u gobos (a cube counts as 6), but a material's "
            "shader from release 1.0 can read only %d and %d; compile that shader again",
            layers->rows_used, layers->gobo_layers_used, ROWS, MOST_LAYERS - 1);
    uint32_t needed = layers->gobo_layers_used;
    layers->side = side;
    layers->layer_count =
        LN_MIN(1 + LN_MAX(needed, LN_MIN(outgrown + outgrown / 2, 2 * needed + 16)), MOST_LAYERS);
    ln_resize_light_texture(r, &layers->texture, side, side, layers->layer_count);
    return true;
}

static void copy_in(ln_renderer *r, ln_light_image *image) {
    const ln_light_layers *layers = &r->light_images.layers;
    bool ramp = image->kind == LN_RAMP_IMAGE;
    rhi_rect rect = {0, ramp ? image->layer_place - 1 : 0, layers->side, ramp ? 1 : layers->side};
    for (uint32_t face = 0; face < ln_light_image_faces(image); face++)
        ln_copy_light_image(&r->gpu, image, face, layers->texture,
                            ramp ? 0 : image->layer_place + face, rect);
    image->is_in_layers = true;
}

void ln_light_layers_update(ln_renderer *r) {
    ln_light_images *images = &r->light_images;
    if (!is_wanted(r)) {
        rhi_texture_destroy(r->gpu.device, images->layers.texture);
        images->layers = (ln_light_layers){0};
        return;
    }
    if (!ln_gpu_ok(&r->gpu) || !make_room(r, choose_side(images)))
        return;
    for (uint32_t i = 0; i < 2 * images->uses.count; i++) {
        ln_light_image *image = used_image(images, i);
        if (!image)
            continue;
        if (!image->is_in_layers)
            copy_in(r, image);
        uint32_t *bits = &r->lights.packed.items[images->uses.items[i / 2].light].bits;
        if (image->kind == LN_RAMP_IMAGE)
            *bits |= (image->layer_place - 1)
                     << (i % 2 ? LN_GPU_LIGHT_CONE_SHIFT : LN_GPU_LIGHT_FALLOFF_SHIFT);
        else // in place of the 1 that says that it has a gobo
            *bits += (image->layer_place - 1) << LN_GPU_LIGHT_GOBO_SHIFT;
    }
}
