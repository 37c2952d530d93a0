// Ramps and gobos, resampled into the rows and layers of one texture.
#include "passes/frame.h"

enum {
    MAX_LAYERS = 256
};

// A ramp passes through these at equal steps.
static const float built_in_curve[] = {1, 0.95F, 0.84F, 0.70F, 0.54F, 0.37F, 0.22F, 0.09F, 0};

static rhi_texture create_built_in_ramp(ln_gpu *gpu) {
    const uint32_t steps = LN_COUNT_OF(built_in_curve) - 1;
    uint16_t texels[LN_LIGHT_IMAGE_SIDE];
    for (uint32_t i = 0; i < LN_LIGHT_IMAGE_SIDE; i++) {
        float position = (float)(i * steps) / (LN_LIGHT_IMAGE_SIDE - 1);
        uint32_t step = LN_MIN((uint32_t)position, steps - 1);
        float value =
            glm_lerp(built_in_curve[step], built_in_curve[step + 1], position - (float)step);
        texels[i] = (uint16_t)(value * UINT16_MAX + 0.5F);
    }
    rhi_texture_desc desc = {.label = "built-in ramp",
                             .format = RHI_FORMAT_R16_UNORM,
                             .width = LN_LIGHT_IMAGE_SIDE,
                             .height = 1,
                             .data = RHI_BYTES(texels)};
    return ln_gpu_texture(gpu, &desc);
}

// 0 when there is no room left.
static uint32_t place_of(ln_renderer *r, rhi_texture source, uint32_t layers) {
    ln_light_images *images = &r->light_images;
    for (uint32_t i = 0; i < images->entries.count; i++) {
        const ln_light_image *entry = &images->entries.items[i];
        if (entry->source.id == source.id && entry->layers == layers)
            return entry->place;
    }
    uint32_t *used = layers ? &images->layers_used : &images->rows_used;
    ln_light_image entry = {.source = source, .place = *used, .layers = layers};
    if (*used + LN_MAX(layers, 1) > (layers ? MAX_LAYERS : LN_LIGHT_IMAGE_SIDE) ||
        !ln_gpu_allocated(&r->gpu, ln_array_push(&images->entries, entry)))
        return 0;
    *used += LN_MAX(layers, 1);
    return entry.place;
}

void ln_light_images_begin(ln_renderer *r) {
    ln_light_images *images = &r->light_images;
    if (!images->built_in_ramp.id)
        images->built_in_ramp = create_built_in_ramp(&r->gpu);
    // Entries outlast their use, until an image changes or room gets short.
    if (images->entries.count == 0 || r->textures.dropped || images->layers_used > MAX_LAYERS / 2 ||
        images->rows_used > LN_LIGHT_IMAGE_SIDE / 2) {
        images->entries.count = images->rows_used = 0;
        images->layers_used = 1;
        place_of(r, images->built_in_ramp, 0);
    }
}

uint32_t ln_light_ramp(ln_renderer *r, ln_image image) {
    uint32_t slot = ln_shown_image(r->scene, image);
    return slot ? place_of(r, ln_image_texture(&r->textures, &r->gpu, r->scene, slot, false), 0)
                : 0;
}

uint32_t ln_light_gobo(ln_renderer *r, ln_image image, bool cube) {
    uint32_t slot = ln_shown_image(r->scene, image);
    const ln_image_record *record = ln_pool_at(&r->scene->images, slot);
    if (!record || (cube && !record->desc.cube))
        return 0;
    return place_of(r, ln_image_texture(&r->textures, &r->gpu, r->scene, slot, true), cube ? 6 : 1);
}

static void copy_in(ln_gpu *gpu, rhi_texture target, const ln_light_image *entry,
                    rhi_state before) {
    const rhi_texture_desc *source = rhi_texture_get_desc(gpu->device, entry->source);
    // A ramp also fills the row after it, until the next ramp does. Filtering gives that row no
    // weight, but a NaN left in its memory would still get through.
    uint32_t ramp_rows = LN_MIN(LN_LIGHT_IMAGE_SIDE - entry->place, 2);
    struct {
        uint32_t first_row, rows;
        float mip;
    } constants = {entry->layers ? 0 : entry->place,
                   entry->layers ? LN_LIGHT_IMAGE_SIDE : ramp_rows,
                   fmaxf(log2f((float)source->width / LN_LIGHT_IMAGE_SIDE), 0)};
    ln_gpu_transition(gpu, target, (rhi_texture_range){0}, before, RHI_STATE_SHADER_WRITE);
    ln_gpu_use_compute(gpu, LN_PROGRAM_light_image);
    ln_gpu_push(gpu, &constants, sizeof constants);
    for (uint32_t face = 0; face < LN_MAX(entry->layers, 1); face++) {
        rhi_binding bindings[] = {
            ln_gpu_smooth(gpu, entry->source),
            {.texture = target, .range.first_layer = entry->layers ? entry->place + face : 0}};
        bindings[0].range.first_layer = face;
        ln_gpu_bind(gpu, 0, bindings, LN_COUNT_OF(bindings));
        ln_gpu_dispatch(gpu, LN_LIGHT_IMAGE_SIDE, constants.rows, 1);
    }
}

void ln_light_images_end(ln_renderer *r) {
    ln_light_images *images = &r->light_images;
    ln_gpu *gpu = &r->gpu;
    bool grows = images->layers_used > images->layer_capacity;
    if (grows) {
        images->layer_capacity = images->layers_used + images->layers_used / 2;
        rhi_texture_desc desc = {.label = "ramps and gobos",
                                 .type = RHI_TEXTURE_2D_ARRAY,
                                 .format = LN_HDR_FORMAT,
                                 .width = LN_LIGHT_IMAGE_SIDE,
                                 .height = LN_LIGHT_IMAGE_SIDE,
                                 .layer_count = images->layer_capacity,
                                 .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
        rhi_texture_destroy(gpu->device, images->texture);
        images->texture = ln_gpu_texture(gpu, &desc);
    }
    rhi_state state = grows ? RHI_STATE_UNDEFINED : RHI_STATE_SHADER_READ;
    for (uint32_t i = 0; i < images->entries.count && ln_gpu_ok(gpu); i++) {
        ln_light_image *entry = &images->entries.items[i];
        if (grows || !entry->copied) {
            copy_in(gpu, images->texture, entry, state);
            state = RHI_STATE_SHADER_WRITE;
        }
        entry->copied = true;
    }
    if (state != RHI_STATE_SHADER_READ)
        ln_gpu_transition(gpu, images->texture, (rhi_texture_range){0}, state,
                          RHI_STATE_SHADER_READ);
}

void ln_light_images_free(ln_light_images *images, rhi_device *device) {
    rhi_texture_destroy(device, images->texture);
    rhi_texture_destroy(device, images->built_in_ramp);
    ln_array_free(&images->entries);
}
