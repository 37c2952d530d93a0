// Flipbooks and moving texture coordinates.
#include "scene/effects.h"

#include "base/error.h"

static ln_image current_frame(const ln_flipbook_desc *flipbook, double time) {
    uint64_t step = ln_periods_in(time, flipbook->frame_seconds);
    uint64_t last = flipbook->frame_count - 1;
    if (!flipbook->oscillate || last == 0)
        return flipbook->frames[step % flipbook->frame_count];
    step %= 2 * last;
    return flipbook->frames[step <= last ? step : 2 * last - step];
}

static void multiply_motions(const ln_uv_motion *motions, double time, mat4 product) {
    glm_mat4_identity(product);
    for (int i = 0; i < LN_MAX_UV_MOTIONS; i++) {
        if (motions[i].kind == LN_UV_STILL)
            continue;
        double travel = motions[i].speed * time;
        vec3 axis = {motions[i].axis == 0, motions[i].axis == 1, motions[i].axis >= 2};
        if (motions[i].kind == LN_UV_ROTATE) {
            glm_rotate(product, (float)fmod(travel, 2 * GLM_PI), axis);
            continue;
        }
        if (motions[i].kind == LN_UV_WAVE)
            travel = motions[i].amplitude * sin(travel);
        glm_vec3_scale(axis, (float)travel, axis);
        glm_translate(product, axis);
    }
}

static bool has_uv_motion(const ln_material_record *material) {
    bool moves = false;
    for (int i = 0; i < LN_MAX_UV_MOTIONS; i++)
        moves |= material->desc.uv_motions[i].kind != LN_UV_STILL;
    return moves;
}

// Returns whether it may change with time.
static bool evaluate_image(ln_scene *scene, uint32_t slot) {
    ln_image_record *image = ln_pool_at(&scene->images, slot);
    if (!image || image->flipbook.frame_count == 0)
        return false;
    ln_image frame = current_frame(&image->flipbook, scene->moment.time);
    if (frame.id != image->shown.id) {
        image->shown = frame;
        ln_pool_touch(&scene->images, slot);
    }
    return true;
}

// Likewise.
static bool evaluate_material(ln_scene *scene, uint32_t slot) {
    ln_material_record *material = ln_pool_at(&scene->materials, slot);
    if (!material)
        return false;
    mat4 product;
    multiply_motions(material->desc.uv_motions, scene->moment.time, product);
    bool changed = false;
    for (int row = 0; row < 2; row++) {
        vec3 values = {product[0][row], product[1][row], product[3][row]};
        changed |= !glm_vec3_eqv(values, material->uv_motion[row]);
        glm_vec3_copy(values, material->uv_motion[row]);
    }
    if (changed)
        ln_pool_touch(&scene->materials, slot);
    return has_uv_motion(material);
}

// Few of a pool's records are animated, so the rest are read only after the pool is edited.
static bool evaluate_pool(ln_scene *scene, const ln_pool *pool, ln_animated *animated,
                          bool (*evaluate)(ln_scene *scene, uint32_t slot)) {
    if (animated->seen == pool->revision) {
        for (uint32_t i = 0; i < animated->slots.count; i++)
            evaluate(scene, animated->slots.items[i]);
    } else {
        if (!ln_array_reserve(&animated->slots, pool->end))
            return false;
        animated->slots.count = 0;
        for (uint32_t slot = 1; slot < pool->end; slot++)
            if (evaluate(scene, slot))
                animated->slots.items[animated->slots.count++] = slot;
    }
    animated->seen = pool->revision;
    return true;
}

bool ln_evaluate_materials(ln_scene *scene, ln_error *error) {
    return (evaluate_pool(scene, &scene->images, &scene->animated_images, evaluate_image) &&
            evaluate_pool(scene, &scene->materials, &scene->animated_materials,
                          evaluate_material)) ||
           ln_fail_memory(error);
}
