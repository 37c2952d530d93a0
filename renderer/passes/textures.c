// Images as textures, with mips made in compute.
#include "passes/content.h"

#include "base/file.h"
#include "scene/pixels.h"

static void drop_textures(ln_image_textures *image, rhi_device *device) {
    rhi_texture_destroy(device, image->stored);
    rhi_texture_destroy(device, image->decoded);
    *image = (ln_image_textures){0};
}

void ln_textures_update(ln_textures *textures, ln_gpu *gpu, const ln_scene *scene) {
    if (!textures->white.id) {
        const uint32_t white[6] = {~0U, ~0U, ~0U, ~0U, ~0U, ~0U};
        rhi_texture_desc desc = {
            .label = "white", .width = 1, .height = 1, .data = RHI_BYTES(white[0])};
        textures->white = ln_gpu_texture(gpu, &desc);
        desc.type = RHI_TEXTURE_CUBE;
        desc.data = RHI_BYTES(white);
        textures->white_cube = ln_gpu_texture(gpu, &desc);
    }
    if (!ln_gpu_allocated(gpu, ln_array_resize(&textures->images, LN_MAX(scene->images.end, 1))))
        return;
    textures->dropped = false;
    ln_changes changes = {.pool = &scene->images, .seen = textures->seen};
    for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
        ln_image_textures *image = &textures->images.items[slot];
        textures->dropped |= image->stored.id || image->decoded.id;
        drop_textures(image, gpu->device);
    }
    textures->seen = scene->images.revision;
}

void ln_textures_free(ln_textures *textures, rhi_device *device) {
    for (uint32_t i = 0; i < textures->images.count; i++)
        drop_textures(&textures->images.items[i], device);
    rhi_texture_destroy(device, textures->white);
    rhi_texture_destroy(device, textures->white_cube);
    ln_array_free(&textures->images);
}

uint32_t ln_shown_image(const ln_scene *scene, ln_image image) {
    const ln_image_record *record = ln_pool_get(&scene->images, image.id);
    if (record && record->flipbook.frame_count > 0) {
        image = record->shown;
        record = ln_pool_get(&scene->images, image.id);
    }
    return record && record->flipbook.frame_count == 0 ? ln_slot(image.id) : 0;
}

static rhi_format texture_format(ln_image_format format, bool srgb) {
    static const rhi_format formats[][2] = {
        [LN_IMAGE_RGBA8] = {RHI_FORMAT_RGBA8_UNORM, RHI_FORMAT_RGBA8_SRGB},
        [LN_IMAGE_RGBA32F] = {RHI_FORMAT_RGBA32_FLOAT, RHI_FORMAT_RGBA32_FLOAT},
        [LN_IMAGE_BC1] = {RHI_FORMAT_BC1_UNORM, RHI_FORMAT_BC1_SRGB},
        [LN_IMAGE_BC2] = {RHI_FORMAT_BC2_UNORM, RHI_FORMAT_BC2_SRGB},
        [LN_IMAGE_BC3] = {RHI_FORMAT_BC3_UNORM, RHI_FORMAT_BC3_SRGB},
        [LN_IMAGE_BC4] = {RHI_FORMAT_BC4_UNORM, RHI_FORMAT_BC4_UNORM},
        [LN_IMAGE_BC5] = {RHI_FORMAT_BC5_UNORM, RHI_FORMAT_BC5_UNORM},
        [LN_IMAGE_BC7] = {RHI_FORMAT_BC7_UNORM, RHI_FORMAT_BC7_SRGB},
        [LN_IMAGE_BC6H] = {RHI_FORMAT_BC6H_UFLOAT, RHI_FORMAT_BC6H_UFLOAT},
    };
    return formats[format][srgb];
}

void ln_generate_mips(ln_gpu *gpu, rhi_texture texture) {
    if (!ln_gpu_ok(gpu))
        return;
    const rhi_texture_desc *desc = rhi_texture_get_desc(gpu->device, texture);
    bool floats = desc->format == RHI_FORMAT_RGBA32_FLOAT;
    ln_gpu_use_compute(gpu, floats ? LN_PROGRAM_mipmap_rgba32f : LN_PROGRAM_mipmap_rgba8);
    for (uint32_t mip = 1; mip < desc->mip_count; mip++) {
        rhi_texture_range level = {.first_mip = mip, .mip_count = 1};
        const uint32_t constants[] = {rhi_mip_extent(desc->width, mip - 1),
                                      rhi_mip_extent(desc->height, mip - 1),
                                      desc->format == RHI_FORMAT_RGBA8_SRGB};
        ln_gpu_transition(gpu, texture, level, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
        ln_gpu_push(gpu, constants, sizeof constants);
        for (uint32_t layer = 0; layer < desc->layer_count; layer++) {
            rhi_binding bindings[] = {ln_gpu_exact(gpu, texture),
                                      {.texture = texture, .range = {mip, 1, layer, 1}}};
            bindings[0].range = (rhi_texture_range){mip - 1, 1, layer, 1};
            ln_gpu_bind(gpu, 0, bindings, LN_COUNT_OF(bindings));
            ln_gpu_dispatch(gpu, rhi_mip_extent(desc->width, mip),
                            rhi_mip_extent(desc->height, mip), 1);
        }
        ln_gpu_transition(gpu, texture, level, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
    }
}

static rhi_texture upload_image(ln_gpu *gpu, const ln_image_desc *image, rhi_format format) {
    rhi_texture_desc desc = {.label =
                                 image->name && *image->name ? ln_path_name(image->name) : "image",
                             .type = image->cube ? RHI_TEXTURE_CUBE : RHI_TEXTURE_2D,
                             .format = format,
                             .width = image->width,
                             .height = image->height,
                             .mip_count = image->mip_count};
    if (image->mip_count > 1 || ln_is_block_format(image->format) ||
        (image->width == 1 && image->height == 1)) {
        desc.data = (rhi_bytes){image->pixels, (size_t)ln_image_size(image)};
        return ln_gpu_texture(gpu, &desc);
    }
    desc.mip_count = RHI_ALL_MIPS;
    desc.usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE;
    rhi_texture texture = ln_gpu_texture(gpu, &desc);
    size_t face_size = (size_t)ln_image_level_size(image, 0);
    for (uint32_t face = 0; face < (image->cube ? 6U : 1U) && ln_gpu_ok(gpu); face++) {
        rhi_texture_upload_desc upload = {
            .region = {.texture = texture, .layer = face},
            .data = {(const uint8_t *)image->pixels + face * face_size, face_size}};
        ln_gpu_check(gpu, rhi_texture_upload(gpu->device, &upload), desc.label);
        gpu->stats.uploaded_bytes += face_size;
    }
    ln_generate_mips(gpu, texture);
    return texture;
}

rhi_texture ln_image_texture(ln_textures *textures, ln_gpu *gpu, const ln_scene *scene,
                             uint32_t slot, bool is_color) {
    const ln_image_record *record = ln_pool_at(&scene->images, slot);
    if (!record || !ln_gpu_ok(gpu))
        return textures->white;
    bool linear = scene->environment.color_space == LN_COLOR_LINEAR;
    rhi_format format = texture_format(record->desc.format, is_color && linear);
    ln_image_textures *image = &textures->images.items[slot];
    rhi_texture *texture =
        format == rhi_format_without_srgb(format) ? &image->stored : &image->decoded;
    if (!texture->id)
        *texture = upload_image(gpu, &record->desc, format);
    return *texture;
}
