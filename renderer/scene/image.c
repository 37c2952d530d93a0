#include "scene/assets.h"
#include "scene/blocks.h"
#include "scene/objects.h"
#include "scene/pixels.h"

#include <math.h>

static bool suits_gpu(const ln_image_desc *desc) {
    return !ln_is_block_format(desc->format) || (desc->width % 4 == 0 && desc->height % 4 == 0);
}

bool ln_image_prepare(ln_image_desc *desc, ln_error *error) {
    if (suits_gpu(desc))
        return true;
    void *blocks = (void *)desc->pixels;
    bool ok = ln_decompress_image(desc, error);
    free(blocks);
    return ok;
}

void ln_shared_bytes_release(ln_shared_bytes *bytes) {
    if (--bytes->holders == 0) {
        free(bytes->data);
        free(bytes);
    }
}

static void release(ln_image_record *image) {
    if (image->lender)
        ln_shared_bytes_release(image->lender);
    else
        free((void *)image->desc.pixels);
    free((void *)image->flipbook.frames);
}

uint32_t ln_image_adopt(ln_scene *scene, const uint32_t *id, const ln_image_desc *desc,
                        ln_error *error) {
    const ln_image_record *existing = id ? ln_pool_get(&scene->images, *id) : NULL;
    ln_image_record old = existing ? *existing : (ln_image_record){0};
    uint32_t stored = ln_object_store(scene, ln_kind_image, id, desc, error);
    ln_image_record *image = ln_pool_get(&scene->images, stored);
    if (!image) {
        free((void *)desc->pixels);
        return 0;
    }
    release(&old);
    image->flipbook = (ln_flipbook_desc){0};
    image->shown = (ln_image){0};
    image->source = 0;
    image->lender = NULL;
    return stored;
}

static bool complete(ln_image_desc *desc, ln_error *error) {
    LN_DEFAULT(desc->mip_count, 1);
    if ((uint32_t)desc->format > LN_IMAGE_BC6H)
        return ln_refuse(error, "image", desc->name, "its format is unknown");
    if (desc->width - 1 >= LN_MAX_IMAGE_SIDE || desc->height - 1 >= LN_MAX_IMAGE_SIDE)
        return ln_refuse(error, "image", desc->name, "each side must be 1 to 16384");
    if (desc->cube && desc->width != desc->height)
        return ln_refuse(error, "image", desc->name, "a cube's faces must be square");
    if (desc->mip_count > ln_full_mip_count(desc->width, desc->height))
        return ln_refuse(error, "image", desc->name, "it has more mips than its size allows");
    if (!desc->pixels || desc->size != ln_image_size(desc))
        return ln_fail_argument(error, "image '%s': it needs %llu bytes of pixels, not %zu",
                                ln_name_or_empty(desc->name),
                                (unsigned long long)ln_image_size(desc),
                                desc->pixels ? desc->size : 0);
    return true;
}

static uint32_t store_image(ln_scene *scene, const uint32_t *id, ln_image_desc desc,
                            ln_error *error) {
    if (!complete(&desc, error))
        return 0;
    void *pixels = malloc(desc.size);
    if (!pixels)
        return ln_fail_memory(error);
    desc.pixels = memcpy(pixels, desc.pixels, desc.size);
    return ln_image_prepare(&desc, error) ? ln_image_adopt(scene, id, &desc, error) : 0;
}

uint32_t ln_image_borrow(ln_scene *scene, const ln_image_desc *desc, ln_shared_bytes *lender,
                         ln_error *error) {
    if (!lender || !suits_gpu(desc))
        return store_image(scene, NULL, *desc, error);
    ln_image_desc whole = *desc;
    uint32_t stored =
        complete(&whole, error) ? ln_object_store(scene, ln_kind_image, NULL, &whole, error) : 0;
    ln_image_record *image = ln_pool_get(&scene->images, stored);
    if (image) {
        image->lender = lender;
        lender->holders++;
    }
    return stored;
}

LN_DEFINE_VERBS(image, images)
LN_DEFINE_FIND(image, images)

static uint32_t store_flipbook(ln_scene *scene, ln_flipbook_desc desc, ln_error *error) {
    LN_DEFAULT(desc.frame_seconds, 1);
    if (!desc.frames || !desc.frame_count || !isfinite(desc.frame_seconds) ||
        desc.frame_seconds <= 0)
        return ln_refuse(error, "flipbook", desc.name, "it needs frames, and time for each");
    for (uint32_t i = 0; i < desc.frame_count; i++) {
        const ln_image_record *frame = ln_pool_get(&scene->images, desc.frames[i].id);
        if (!frame || frame->flipbook.frame_count)
            return ln_refuse(error, "flipbook", desc.name, "a frame is stale or itself a flipbook");
    }
    ln_image *frames = malloc(desc.frame_count * sizeof *frames);
    if (!frames)
        return ln_fail_memory(error);
    desc.frames = memcpy(frames, desc.frames, desc.frame_count * sizeof *frames);
    uint32_t stored = ln_image_adopt(scene, NULL, &(ln_image_desc){.name = desc.name}, error);
    ln_image_record *image = ln_pool_get(&scene->images, stored);
    if (!image) {
        free(frames);
        return 0;
    }
    desc.name = image->desc.name;
    image->flipbook = desc;
    image->shown = frames[0];
    return stored;
}

ln_image ln_image_create_flipbook(ln_scene *scene, const ln_flipbook_desc *desc, ln_error *error) {
    return (ln_image){store_flipbook(scene, *desc, error)};
}

void ln_image_destroy(ln_scene *scene, ln_image image) {
    ln_image_record *record = ln_pool_get(&scene->images, image.id);
    if (record)
        release(record);
    ln_object_remove(scene, ln_kind_image, image.id);
}
