#include "overlay/texture.h"

#include "base/array.h"
#include "base/file.h"
#include "formats/image.h"
#include "gpu/device_error.h"

bool ln_overlay_check(rhi_result result, const char *doing, ln_error *error) {
    return result == RHI_OK || ln_fail_device(error, result, doing);
}

rhi_texture ln_overlay_texture(rhi_device *device, const ln_image_desc *image, const char *path,
                               ln_error *error) {
    static const rhi_format formats[] = {
        [LN_IMAGE_RGBA8] = RHI_FORMAT_RGBA8_UNORM, [LN_IMAGE_BC1] = RHI_FORMAT_BC1_UNORM,
        [LN_IMAGE_BC2] = RHI_FORMAT_BC2_UNORM,     [LN_IMAGE_BC3] = RHI_FORMAT_BC3_UNORM,
        [LN_IMAGE_BC7] = RHI_FORMAT_BC7_UNORM,
    };
    rhi_texture texture = {0};
    rhi_texture_desc desc = {.label = ln_path_name(path),
                             .width = image->width,
                             .height = image->height,
                             .mip_count = image->mip_count,
                             .data = {image->pixels, image->size}};
    if (image->cube || image->format >= LN_COUNT_OF(formats) || !formats[image->format]) {
        ln_fail_unsupported(error, "%s: a sprite needs a flat 8-bit, BC1, BC2, BC3 or BC7 image",
                            path);
    } else if (image->format != LN_IMAGE_RGBA8 && (image->width | image->height) % 4) {
        ln_fail_unsupported(error, "%s: a compressed sprite's sides must be multiples of 4", path);
    } else {
        desc.format = formats[image->format];
        ln_overlay_check(rhi_texture_create(device, &desc, &texture), path, error);
    }
    return texture;
}

rhi_texture ln_sprite_texture_load(rhi_device *device, const char *path, ln_error *error) {
    ln_bitmap bitmap;
    if (!device || !path)
        ln_fail_argument(error, "loading a texture needs a device and a path");
    if (!device || !path || !ln_read_bitmap(path, &bitmap, error))
        return (rhi_texture){0};
    rhi_texture texture = ln_overlay_texture(device, &bitmap.desc, path, error);
    free(bitmap.pixels);
    return texture;
}
