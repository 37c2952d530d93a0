// Ramps and gobos, each at about its own size in one atlas, since a shader can't pick among
// textures.
//
// The atlas is a tall strip, cut into the layers of a texture. Images stand side by side on shelves
// whose heights are powers of two. An image keeps its place for as long as it lives, so the frames
// of a flipbook are each copied in once.
#include "lighting/lighting.h"

#include <string.h>

enum {
    BUILT_IN_RAMP_WIDTH = 512,
    SOFTENED_SIDE = 512,
    LARGEST_SIDE = 4096, // of an image or a cube's face; a cube's three columns must fit a texture
    // The atlas is packed again when it has this many times the room that its images need.
    MOST_SLACK = 8,
};

// A ramp passes through these at equal steps.
static const float built_in_curve[] = {1, 0.95F, 0.84F, 0.70F, 0.54F, 0.37F, 0.22F, 0.09F, 0};

static rhi_texture create_built_in_ramp(ln_recorder *recorder) {
    const uint32_t steps = LN_COUNT_OF(built_in_curve) - 1;
    uint16_t texels[BUILT_IN_RAMP_WIDTH];
    for (uint32_t i = 0; i < BUILT_IN_RAMP_WIDTH; i++) {
        float position = (float)(i * steps) / (BUILT_IN_RAMP_WIDTH - 1);
        uint32_t step = LN_MIN((uint32_t)position, steps - 1);
        float value =
            glm_lerp(built_in_curve[step], built_in_curve[step + 1], position - (float)step);
        texels[i] = (uint16_t)(value * UINT16_MAX + 0.5F);
    }
    rhi_texture_desc desc = {.label = "built-in ramp",
                             .format = RHI_FORMAT_R16_UNORM,
                             .width = BUILT_IN_RAMP_WIDTH,
                             .height = 1,
                             .data = RHI_BYTES(texels)};
    return ln_create_texture(recorder, &desc);
}

// ---- Copying ----

void ln_copy_light_image(ln_recorder *recorder, const ln_light_image *image, uint32_t face,
                         rhi_texture target, uint32_t layer, rhi_rect rect) {
    if (!ln_set_compute(recorder, LN_PROGRAM_light_image))
        return;
    const rhi_texture_desc *source = rhi_texture_get_desc(recorder->device, image->source);
    float shrink = (float)source->width / (float)rect.width;
    if (image->kind != LN_RAMP_IMAGE)
        shrink = fmaxf(shrink, (float)source->height / (float)rect.height);
    const struct {
        rhi_rect rect;
        float mip;
    } constants = {rect, fmaxf(log2f(shrink), 0)};
    rhi_texture_range range = {.first_layer = layer, .layer_count = 1};
    rhi_binding bindings[] = {ln_linear(recorder, image->source),
                              {.texture = target, .range = range}};
    // A point light whose gobo isn't a cube shows it on every face.
    bindings[0].range.first_layer = source->type == RHI_TEXTURE_CUBE ? face : 0;
    ln_transition(recorder, target, range, RHI_STATE_SHADER_READ, RHI_STATE_SHADER_WRITE);
    ln_push(recorder, &constants, sizeof constants);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_dispatch(recorder, rect.width, rect.height, 1);
    ln_transition(recorder, target, range, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
}

// It is filled, since a NaN in unused memory would get through a filter that gives it no weight.
void ln_resize_light_texture(ln_recorder *recorder, rhi_texture *texture, uint32_t width,
                             uint32_t height, uint32_t layers) {
    const rhi_texture_desc *old =
        texture->id ? rhi_texture_get_desc(recorder->device, *texture) : NULL;
    if (old && old->width == width && old->height == height && old->layer_count == layers)
        return;
    rhi_texture_desc desc = {.label = "ramps and gobos",
                             .type = RHI_TEXTURE_2D_ARRAY,
                             .format = LN_COLOR_FORMAT,
                             .width = width,
                             .height = height,
                             .layer_count = layers,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
    rhi_texture_destroy(recorder->device, *texture);
    *texture = ln_create_texture(recorder, &desc);
    ln_transition(recorder, *texture, (rhi_texture_range){0}, RHI_STATE_UNDEFINED,
                  RHI_STATE_SHADER_READ);
    const ln_light_image white = {.source = recorder->gpu->white};
    for (uint32_t layer = 0; layer < layers; layer++)
        ln_copy_light_image(recorder, &white, 0, *texture, layer, (rhi_rect){0, 0, width, height});
}

// A cube's faces stand in two rows of three.
static void copy_into_atlas(ln_light_images *images, ln_recorder *recorder,
                            const ln_light_image *image) {
    const ln_light_atlas *atlas = &images->atlas;
    for (uint32_t face = 0; face < ln_light_image_faces(image); face++) {
        rhi_rect rect = {image->x + face % 3 * image->width,
                         image->y % atlas->layer_height + face / 3 * image->height, image->width,
                         image->height};
        ln_copy_light_image(recorder, image, face, atlas->texture, image->y / atlas->layer_height,
                            rect);
    }
}

// ---- Packing ----

static uint32_t log2_above(uint32_t value) {
    uint32_t exponent = 0;
    while (1U << exponent < value)
        exponent++;
    return exponent;
}

static uint32_t width_taken(const ln_light_image *image) {
    return image->kind == LN_CUBE_GOBO ? 3 * image->width : image->width;
}

// Its shelf is 2 to this power high.
static uint32_t shelf_of(const ln_light_image *image) {
    return log2_above(image->kind == LN_CUBE_GOBO ? 2 * image->height : image->height);
}

static uint64_t area_taken(const ln_light_images *images) {
    uint64_t area = 0;
    for (uint32_t i = 0; i < images->entries.count; i++)
        area += (uint64_t)width_taken(&images->entries.items[i])
                << shelf_of(&images->entries.items[i]);
    return area;
}

// A shelf starts at a multiple of its height, so none crosses from one layer into the next.
static bool place(ln_light_atlas *atlas, ln_light_image *image) {
    uint32_t width = width_taken(image), height = 1U << shelf_of(image);
    ln_light_shelf *shelf = &atlas->shelves[shelf_of(image)];
    if (width > shelf->room) {
        uint32_t top = (atlas->rows_used + height - 1) / height * height;
        if (width > atlas->width || height > atlas->layer_height || top + height > atlas->rows)
            return false;
        *shelf = (ln_light_shelf){.y = top, .room = atlas->width};
        atlas->rows_used = top + height;
    }
    image->x = atlas->width - shelf->room;
    image->y = shelf->y;
    shelf->room -= width;
    return true;
}

// Places every image anew, the tallest first, and sizes the texture to hold them.
static void repack(ln_light_images *images, ln_recorder *recorder) {
    ln_light_atlas *atlas = &images->atlas;
    uint32_t widest = (uint32_t)fmin(sqrt((double)area_taken(images)), LARGEST_SIDE), tallest = 1;
    for (uint32_t i = 0; i < images->entries.count; i++) {
        widest = LN_MAX(widest, width_taken(&images->entries.items[i]));
        tallest = LN_MAX(tallest, 1U << shelf_of(&images->entries.items[i]));
    }
    bool grows = atlas->rows_used > 0;
    *atlas = (ln_light_atlas){.texture = atlas->texture,
                              .width = 1U << log2_above(widest),
                              .layer_height = tallest,
                              .rows = RHI_MAX_TEXTURE_LAYERS * LARGEST_SIDE / 2};
    for (uint32_t shelf = LN_COUNT_OF(atlas->shelves); shelf-- > 0;) {
        for (uint32_t i = 0; i < images->entries.count; i++) {
            ln_light_image *image = &images->entries.items[i];
            if (shelf_of(image) == shelf && !ln_allocated(recorder, place(atlas, image)))
                return;
        }
    }
    // The first size is exact, as most scenes never grow.
    uint32_t rows = LN_MAX(atlas->rows_used + (grows ? atlas->rows_used / 2 : 0), 1);
    atlas->layer_height = LN_MAX(tallest, LN_MIN(1U << log2_above(rows / 8), LARGEST_SIDE));
    uint32_t layers = (rows + atlas->layer_height - 1) / atlas->layer_height;
    atlas->rows = layers * atlas->layer_height;
    ln_resize_light_texture(recorder, &atlas->texture, atlas->width, atlas->layer_height, layers);
}

// ---- A frame's images ----

static uint64_t key_of(const ln_light_image *image) {
    return (uint64_t)image->kind << 32 | image->source.id;
}

// Those whose image has changed or gone leave holes, until the atlas is packed again.
static void drop_dead_entries(ln_light_images *images, ln_recorder *recorder) {
    uint32_t kept = 0;
    ln_number_map_clear(&images->entry_of_source);
    for (uint32_t i = 0; i < images->entries.count; i++) {
        ln_light_image image = images->entries.items[i];
        if (rhi_texture_get_desc(recorder->device, image.source)) {
            ln_number_map_put(&images->entry_of_source, key_of(&image), kept);
            images->entries.items[kept++] = image;
        }
    }
    bool shrank = kept < images->entries.count;
    images->entries.count = images->placed_count = kept;
    ln_light_atlas *atlas = &images->atlas;
    if (shrank && area_taken(images) * MOST_SLACK < (uint64_t)atlas->width * atlas->rows)
        *atlas = (ln_light_atlas){.texture = atlas->texture};
}

void ln_light_images_begin(ln_light_images *images, ln_recorder *recorder,
                           const ln_resident *resident) {
    images->uses.count = 0;
    if (resident->textures.dropped)
        drop_dead_entries(images, recorder);
}

// Release 1.0 enlarged every image to SOFTENED_SIDE, which visibly softens only those of at least
// half that size. They still are, so that scenes keep their look.
static uint32_t stored_side(uint32_t side) {
    return side < SOFTENED_SIDE / 2 ? side : LN_MIN(LN_MAX(side, SOFTENED_SIDE), LARGEST_SIDE);
}

// Its index among the entries, plus 1; or 0 after a failure.
static uint32_t entry_of(ln_light_images *images, ln_recorder *recorder, rhi_texture source,
                         ln_light_image_kind kind) {
    ln_light_image image = {.source = source, .kind = kind};
    uint32_t index = images->entries.count;
    if (!ln_ok(recorder))
        return 0;
    if (ln_number_map_get(&images->entry_of_source, key_of(&image), &index))
        return index + 1;
    const rhi_texture_desc *desc = rhi_texture_get_desc(recorder->device, source);
    image.width = stored_side(desc->width);
    image.height = kind == LN_RAMP_IMAGE ? 1 : stored_side(desc->height);
    bool added = ln_array_push(&images->entries, image) &&
                 ln_number_map_put(&images->entry_of_source, key_of(&image), index);
    return ln_allocated(recorder, added) ? index + 1 : 0;
}

static uint32_t ramp_entry(ln_light_images *images, ln_recorder *recorder, ln_resident *resident,
                           ln_image image) {
    uint32_t slot = ln_shown_image(resident->scene, image);
    rhi_texture *built_in = &images->built_in_ramp;
    if (!slot && !built_in->id)
        *built_in = create_built_in_ramp(recorder);
    return entry_of(
        images, recorder,
        slot ? ln_image_texture(&resident->textures, recorder, resident->scene, slot, false)
             : *built_in,
        LN_RAMP_IMAGE);
}

void ln_request_light_images(ln_light_images *images, ln_recorder *recorder, ln_resident *resident,
                             ln_view_lights *lights, uint32_t light) {
    // A view without images, which may have very many lights, uploads nothing for them.
    if (!lights->rects) {
        lights->rects = ln_frame_new(recorder, struct ln_gpu_light_rects, lights->count);
        if (!lights->rects)
            return;
        memset(lights->rects, 0, lights->count * sizeof *lights->rects);
    }
    const ln_light_desc *desc = &lights->visible[light].record->desc;
    bool ramp = desc->falloff == LN_FALLOFF_RAMP, spot = desc->kind == LN_LIGHT_SPOT;
    uint32_t gobo = ln_shown_image(resident->scene, desc->gobo);
    ln_light_image_use use = {.lights = lights, .light = light};
    if (ramp)
        use.falloff = ramp_entry(images, recorder, resident, desc->falloff_ramp);
    if (gobo) {
        rhi_texture source =
            ln_image_texture(&resident->textures, recorder, resident->scene, gobo, true);
        use.pattern = entry_of(images, recorder, source, spot ? LN_FLAT_GOBO : LN_CUBE_GOBO);
        lights->packed[light].bits |= LN_GPU_LIGHT_GOBO;
    } else if (ramp && spot) {
        use.pattern = ramp_entry(images, recorder, resident, desc->cone_ramp);
    }
    ln_allocated(recorder, ln_array_push(&images->uses, use));
}

static ln_vec4 rect_of(const ln_light_images *images, uint32_t entry) {
    if (!entry)
        return (ln_vec4){0, 0, 1, 1};
    const ln_light_image *image = &images->entries.items[entry - 1];
    return (ln_vec4){(float)image->x, (float)image->y, (float)image->width, (float)image->height};
}

static void store_new_entries(ln_light_images *images, ln_recorder *recorder) {
    bool fits = images->atlas.rows > 0;
    for (uint32_t i = images->placed_count; i < images->entries.count && fits; i++)
        fits = place(&images->atlas, &images->entries.items[i]);
    if (!fits)
        repack(images, recorder);
    for (uint32_t i = fits ? images->placed_count : 0; i < images->entries.count; i++)
        copy_into_atlas(images, recorder, &images->entries.items[i]);
    images->placed_count = images->entries.count;
}

void ln_light_images_end(ln_light_images *images, ln_recorder *recorder) {
    store_new_entries(images, recorder);
    for (uint32_t i = 0; i < images->uses.count; i++) {
        ln_light_image_use use = images->uses.items[i];
        use.lights->rects[use.light] =
            (struct ln_gpu_light_rects){rect_of(images, use.falloff), rect_of(images, use.pattern)};
    }
}

void ln_light_images_free(ln_light_images *images, rhi_device *device) {
    rhi_texture_destroy(device, images->atlas.texture);
    rhi_texture_destroy(device, images->layers.texture);
    rhi_texture_destroy(device, images->built_in_ramp);
    ln_array_free(&images->entries);
    ln_array_free(&images->uses);
    ln_number_map_free(&images->entry_of_source);
}
