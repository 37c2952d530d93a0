// Where a cut-out has holes: the shaders' is_cut_out on the CPU, for a surface seen from close by.
#include "base/maths.h"
#include "scene/blocks.h"
#include "scene/pixels.h"
#include "scene/raycast.h"
#include "scene/scene_data.h"

#include <string.h>

// A flipbook's current frame, or NULL if there is nothing to show.
static const ln_image_desc *shown_image(const ln_scene *scene, ln_image image) {
    const ln_image_record *record = ln_pool_get(&scene->images, image.id);
    if (record && record->flipbook.frame_count)
        record = ln_pool_get(&scene->images, record->shown.id);
    return record && !record->flipbook.frame_count ? &record->desc : NULL;
}

static uint32_t wrap(double texel, uint32_t size, ln_wrap mode) {
    if (mode == LN_WRAP_CLAMP)
        return (uint32_t)fmin(fmax(texel, 0), size - 1);
    double period = mode == LN_WRAP_MIRROR ? 2.0 * size : size, within = fmod(texel, period);
    within += within < 0 ? period : 0;
    return (uint32_t)(within < size ? within : period - 1 - within);
}

static float texel_alpha(const ln_image_desc *image, const ln_sampler *sampler, double column,
                         double row) {
    uint32_t x = wrap(column, image->width, sampler->wrap_u);
    uint32_t y = wrap(row, image->height, sampler->wrap_v);
    if (ln_is_block_format(image->format))
        return ln_block_alpha(image, x, y) / 255.0f;
    const uint8_t *bytes = image->pixels;
    size_t channel = 4 * ((size_t)y * image->width + x) + 3;
    if (image->format == LN_IMAGE_RGBA8)
        return bytes[channel] / 255.0f;
    float alpha;
    memcpy(&alpha, bytes + channel * sizeof alpha, sizeof alpha);
    return alpha;
}

static float sample_alpha(const ln_image_desc *image, const ln_sampler *sampler, ln_vec2 uv) {
    if (!ln_all_finite(&uv, sizeof uv))
        uv = (ln_vec2){0};
    double x = (double)uv.x * image->width, y = (double)uv.y * image->height;
    if (sampler->mag_filter == LN_FILTER_NEAREST)
        return texel_alpha(image, sampler, floor(x), floor(y));
    double left = floor(x - 0.5), top = floor(y - 0.5);
    float rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = glm_lerp(texel_alpha(image, sampler, left, top + i),
                           texel_alpha(image, sampler, left + 1, top + i), (float)(x - 0.5 - left));
    return glm_lerp(rows[0], rows[1], (float)(y - 0.5 - top));
}

// The material's motion, and then the texture's own transform.
static ln_vec2 transform_uv(const ln_material_record *material, const ln_texture *texture,
                            ln_vec2 uv) {
    const float(*motion)[3] = material->uv_motion;
    if (texture->uv_set == 0)
        uv = (ln_vec2){motion[0][0] * uv.x + motion[0][1] * uv.y + motion[0][2],
                       motion[1][0] * uv.x + motion[1][1] * uv.y + motion[1][2]};
    float c = cosf(texture->rotation), s = sinf(texture->rotation);
    float u = uv.x * texture->scale.x, v = uv.y * texture->scale.y;
    return (ln_vec2){c * u + s * v + texture->offset.x, c * v - s * u + texture->offset.y};
}

bool ln_is_cut_out(const ln_scene *scene, const ln_instance_record *instance,
                   const uint32_t corners[3], const float weights[3]) {
    const ln_mesh_desc *mesh = ln_mesh_get(scene, instance->desc.mesh);
    const ln_material_record *material = ln_pool_get(&scene->materials, instance->desc.material.id);
    const ln_material_desc *desc = &material->desc;
    const ln_texture *texture = &desc->textures[LN_TEXTURE_OPACITY];
    if (!shown_image(scene, texture->image) && desc->shading != LN_SHADING_AMNESIA_SOLID)
        texture = &desc->textures[LN_TEXTURE_BASE_COLOR];

    const ln_vec2 *uvs = mesh->uvs[texture->uv_set] ? mesh->uvs[texture->uv_set] : mesh->uvs[0];
    ln_vec2 uv = {0};
    for (int i = 0; uvs && i < 3; i++)
        uv =
            (ln_vec2){uv.x + weights[i] * uvs[corners[i]].x, uv.y + weights[i] * uvs[corners[i]].y};

    float alpha = desc->base_color.a * instance->desc.color.a;
    if (mesh->colors) {
        // As differences, so that corners of one alpha give exactly that.
        float first = glm_clamp_zo(mesh->colors[corners[0]].a);
        alpha *= first + weights[1] * (glm_clamp_zo(mesh->colors[corners[1]].a) - first) +
                 weights[2] * (glm_clamp_zo(mesh->colors[corners[2]].a) - first);
    }
    const ln_image_desc *image = shown_image(scene, texture->image);
    if (image)
        alpha *= sample_alpha(image, &texture->sampler, transform_uv(material, texture, uv));
    // Dithering draws most of the pixels above a half.
    return alpha < (desc->amnesia.dithered_cutout ? 0.5f : desc->alpha_cutoff);
}
