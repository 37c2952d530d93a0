// Binding 4 of the lighting group, which material shaders compiled with release 1.0 declare: a
// texture with a ramp in each row of its first layer, and a gobo or a cube's face in each other
// layer. Such a shader gets its own copy of the lights, whose `bits` say which. Both exist only
// while some shader declares the binding.
#include "view/view.h"

// The fields of those `bits`.
enum {
    KIND = 3,
    RAMP = 4,
    REPLACES = 8,
    FALLOFF_SHIFT = 4,
    CONE_SHIFT = 13,
    GOBO_SHIFT = 22,
};

enum {
    ROWS = 1 << (CONE_SHIFT - FALLOFF_SHIFT),
    MOST_LAYERS = 1 << (32 - GOBO_SHIFT),
    // Enlarged this much, a small image is filtered as it would be at its own size.
    ENLARGEMENT = 32,
};

static bool is_wanted(const ln_gpu *gpu, const ln_materials *materials) {
    for (uint32_t i = 0; i < materials->entries.count && gpu->overrides.count; i++) {
        const ln_material_traits *traits = &materials->entries.items[i].traits;
        if (!traits->own_shader)
            continue;
        rhi_shader shader = gpu->overrides.items[traits->override - 1].shader;
        const rhi_layout *layout = rhi_shader_get_info(gpu->device, shader)->layout;
        if (layout->groups[2][LN_BINDING_LIGHT_LAYERS].type != RHI_BINDING_NONE)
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
static bool make_room(ln_light_images *images, ln_recorder *recorder, uint32_t side) {
    ln_light_layers *layers = &images->layers;
    if (side == layers->side && find_places(images, layers->layer_count))
        return true;
    // Growing past what was used before lets a flipbook's frames all stay.
    uint32_t outgrown = side == layers->side ? layers->gobo_layers_used : 0;
    forget_places(images);
    if (!find_places(images, MOST_LAYERS))
        return ln_fail_unsupported(
            &recorder->error,
            "the lights in view have %u ramps and %u gobos (a cube counts as 6), but a material's "
            "shader from release 1.0 can read only %d and %d; compile that shader again",
            layers->rows_used, layers->gobo_layers_used, ROWS, MOST_LAYERS - 1);
    uint32_t needed = layers->gobo_layers_used;
    layers->side = side;
    layers->layer_count =
        LN_MIN(1 + LN_MAX(needed, LN_MIN(outgrown + outgrown / 2, 2 * needed + 16)), MOST_LAYERS);
    ln_resize_light_texture(recorder, &layers->texture, side, side, layers->layer_count);
    return true;
}

static void copy_in(ln_light_images *images, ln_recorder *recorder, ln_light_image *image) {
    const ln_light_layers *layers = &images->layers;
    bool ramp = image->kind == LN_RAMP_IMAGE;
    rhi_rect rect = {0, ramp ? image->layer_place - 1 : 0, layers->side, ramp ? 1 : layers->side};
    for (uint32_t face = 0; face < ln_light_image_faces(image); face++)
        ln_copy_light_image(recorder, image, face, layers->texture,
                            ramp ? 0 : image->layer_place + face, rect);
    image->is_in_layers = true;
}

static void copy_lights(ln_recorder *recorder, ln_view_lights *lights) {
    lights->packed_for_layers = ln_frame_new(recorder, struct ln_gpu_light, lights->count);
    for (uint32_t i = 0; i < lights->count && lights->packed_for_layers; i++) {
        struct ln_gpu_light light = lights->packed[i];
        light.bits = (light.bits & KIND) | (light.bits & LN_GPU_LIGHT_RAMP ? RAMP : 0) |
                     (light.bits & LN_GPU_LIGHT_REPLACES ? REPLACES : 0);
        lights->packed_for_layers[i] = light;
    }
}

void ln_light_layers_update(ln_light_images *images, ln_recorder *recorder, ln_render_view *views,
                            uint32_t view_count) {
    if (!ln_ok(recorder) || !is_wanted(recorder->gpu, &views->resident->materials)) {
        rhi_texture_destroy(recorder->device, images->layers.texture);
        images->layers = (ln_light_layers){0};
        return;
    }
    for (uint32_t i = 0; i < view_count; i++)
        copy_lights(recorder, &views[i].lights);
    if (!ln_ok(recorder) || !make_room(images, recorder, choose_side(images)))
        return;
    for (uint32_t i = 0; i < 2 * images->uses.count; i++) {
        ln_light_image *image = used_image(images, i);
        if (!image)
            continue;
        if (!image->is_in_layers)
            copy_in(images, recorder, image);
        ln_light_image_use use = images->uses.items[i / 2];
        use.lights->packed_for_layers[use.light].bits |=
            image->kind == LN_RAMP_IMAGE
                ? (image->layer_place - 1) << (i % 2 ? CONE_SHIFT : FALLOFF_SHIFT)
                : image->layer_place << GOBO_SHIFT;
    }
}
