// MTL has one image for roughness and one for metalness. A material has one for both.
#include "formats/asset_cache.h"
#include "formats/obj/obj.h"
#include "scene/assets.h"
#include "scene/blocks.h"
#include "scene/pixels.h"

static const uint8_t WHITE[4] = {255, 255, 255, 255};

// Its pixels as RGBA8. `*decoded` is for the caller to free.
static bool plain_pixels(const ln_scene *scene, ln_image image, ln_image_desc *plain,
                         void **decoded, ln_error *error) {
    *plain = image.id ? *ln_image_get(scene, image)
                      : (ln_image_desc){.width = 1, .height = 1, .pixels = WHITE};
    if (!ln_is_block_format(plain->format))
        return plain->format == LN_IMAGE_RGBA8 ||
               ln_fail_unsupported(error, "%s: a map of floats cannot be used for metal",
                                   plain->name);
    if (!ln_decompress_image(plain, error))
        return false;
    *decoded = (void *)plain->pixels;
    return true;
}

static uint8_t nearest(const ln_image_desc *image, const ln_image_desc *grid, size_t x, size_t y,
                       size_t channel) {
    size_t texel = y * image->height / grid->height * image->width + x * image->width / grid->width;
    return ((const uint8_t *)image->pixels)[4 * texel + channel];
}

static ln_image pack(ln_loader *loader, const ln_image_desc maps[2]) {
    ln_image_desc packed = {.name = "roughness and metal",
                            .width = LN_MAX(maps[0].width, maps[1].width),
                            .height = LN_MAX(maps[0].height, maps[1].height),
                            .mip_count = 1};
    packed.size = (size_t)ln_image_size(&packed);
    if (!ln_pixels_spend_bytes(&loader->pixels, packed.name, packed.size, loader->error))
        return (ln_image){0};
    uint8_t *texel = malloc(packed.size);
    if (!texel)
        return (ln_image){ln_fail_memory(loader->error)};
    packed.pixels = texel;
    for (size_t y = 0; y < packed.height; y++) {
        for (size_t x = 0; x < packed.width; x++, texel += 4) {
            texel[0] = texel[3] = 255;
            texel[1] = nearest(&maps[0], &packed, x, y, 1);
            texel[2] = nearest(&maps[1], &packed, x, y, 2);
        }
    }
    return (ln_image){ln_image_adopt(loader->scene, NULL, &packed, loader->error)};
}

bool ln_obj_pack_metal(ln_loader *loader, ln_image roughness, ln_image metal, ln_image *packed) {
    ln_scene *scene = loader->scene;
    *packed = roughness;
    if (roughness.id == metal.id)
        return true;
    if (!ln_loader_finish_assets(loader))
        return false;
    const ln_image images[2] = {roughness, metal};
    uint64_t versions[2] = {0};
    for (size_t i = 0; i < 2; i++)
        versions[i] = images[i].id ? scene->images.stamps[ln_slot(images[i].id)] : 0;
    uint64_t source = ln_source_with(0, versions, sizeof versions);
    uint32_t cached = ln_cache_find(scene, ln_kind_image, source);
    if (cached) {
        packed->id = cached;
        return true;
    }

    ln_image_desc maps[2];
    void *decoded[2] = {0};
    ln_error error;
    bool ok;
    if (plain_pixels(scene, roughness, &maps[0], &decoded[0], &error) &&
        plain_pixels(scene, metal, &maps[1], &decoded[1], &error)) {
        *packed = pack(loader, maps);
        ok = packed->id && ln_cache_add(scene, ln_kind_image, source, packed->id, loader->error) &&
             ln_sources_note_copy(scene, roughness, *packed, loader->error) &&
             ln_sources_note_copy(scene, metal, *packed, loader->error);
    } else {
        ok = ln_loader_tolerate(loader, &error);
    }
    free(decoded[0]);
    free(decoded[1]);
    return ok;
}
