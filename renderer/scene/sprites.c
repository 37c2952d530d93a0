// Billboards and emitters, as objects. Evaluation turns them into quads.
#include "scene/effects.h"
#include "scene/objects.h"

enum {
    MAX_PARTICLES = 100000
};

static uint32_t store_billboard(ln_scene *scene, const uint32_t *id, ln_billboard_desc desc,
                                ln_error *error) {
    LN_FILL(desc, size, (ln_vec2){1, 1});
    LN_FILL(desc, color, LN_WHITE);
    LN_FILL(desc, halo_source_size, LN_ONES);
    LN_DEFAULT(desc.layers, 1);
    desc.filled = LN_FILLED_PLAIN;
    if ((uint32_t)desc.facing > LN_BILLBOARD_FIXED)
        return ln_refuse(error, "billboard", desc.name, "its facing is unknown");
    if (!LN_FINITE_FROM(&desc, size, toward_camera) ||
        !ln_all_finite(&desc.halo_source_size, sizeof(ln_vec3)))
        return ln_refuse(error, "billboard", desc.name, "a number is not finite");
    return ln_object_store(scene, ln_kind_billboard, id, &desc, error);
}

LN_DEFINE_PLAIN_VERBS(billboard, billboards)
LN_DEFINE_FIND(billboard, billboards)

static bool is_finite_emitter(const ln_emitter_desc *desc) {
    return isfinite(desc->rate) && isfinite(desc->start) && LN_FINITE_FROM(desc, life, life) &&
           LN_FINITE_FROM(desc, warm_up, pause_interval) &&
           LN_FINITE_FROM(&desc->position, box, about_y) &&
           LN_FINITE_FROM(&desc->velocity, box, about_y) &&
           LN_FINITE_FROM(desc, acceleration, drag) && LN_FINITE_FROM(desc, spin, revolution) &&
           LN_FINITE_FROM(desc, min_size, color_curve) && LN_FINITE_FROM(desc, fade_in, fade_out);
}

static void fill_emitter(ln_emitter_desc *desc) {
    if (!(desc->filled & LN_FILLED_PLAIN))
        LN_DEFAULT(desc->max_particles, 1);
    LN_FILL(*desc, rate, 1);
    LN_FILL(*desc, life, (ln_range){1, 1});
    LN_FILL(*desc, min_size, desc->max_size);
    LN_FILL(*desc, min_size, (ln_vec2){1, 1});
    LN_FILL(*desc, max_size, desc->min_size);
    LN_FILL(*desc, min_color, desc->max_color);
    LN_FILL(*desc, min_color, LN_WHITE);
    LN_FILL(*desc, max_color, desc->min_color);
    LN_DEFAULT(desc->atlas_columns, 1);
    LN_DEFAULT(desc->atlas_rows, 1);
    LN_DEFAULT(desc->layers, 1);
    LN_KEEP_ZERO(*desc, LN_FILLED_PLAIN, size_keys);
    if (ln_is_unset(desc->size_keys, sizeof desc->size_keys))
        desc->size_keys[0] = desc->size_keys[1] = desc->size_keys[2] = 1;
    LN_KEEP_ZERO(*desc, LN_FILLED_PLAIN, color_keys);
    if (ln_is_unset(desc->color_keys, sizeof desc->color_keys))
        desc->color_keys[0] = desc->color_keys[1] = desc->color_keys[2] = LN_WHITE;
    desc->filled = LN_FILLED_PLAIN;
}

static uint32_t store_emitter(ln_scene *scene, const uint32_t *id, ln_emitter_desc desc,
                              ln_error *error) {
    fill_emitter(&desc);
    if (desc.max_particles > MAX_PARTICLES)
        return ln_fail_argument(error, "emitter '%s': %u particles are more than the limit of %d",
                                ln_name_or_empty(desc.name), desc.max_particles, MAX_PARTICLES);
    if ((uint32_t)desc.facing > LN_PARTICLE_FLAT || desc.atlas_columns > UINT16_MAX ||
        desc.atlas_rows > UINT16_MAX)
        return ln_refuse(error, "emitter", desc.name, "its facing or its atlas is wrong");
    if (!is_finite_emitter(&desc))
        return ln_refuse(error, "emitter", desc.name, "a number is not finite");
    uint32_t stored = ln_object_store(scene, ln_kind_emitter, id, &desc, error);
    if (stored)
        ln_measure_emitter(ln_pool_get(&scene->emitters, stored));
    return stored;
}

LN_DEFINE_PLAIN_VERBS(emitter, emitters)
LN_DEFINE_FIND(emitter, emitters)
