// What the parts of the effects share. Every effect is a closed form of the time and the seed:
// there is no state to step, so any moment costs the same and always looks the same.
#ifndef LANTERN_SCENE_EFFECTS_H
#define LANTERN_SCENE_EFFECTS_H

#include "base/maths.h"
#include "scene/scene_data.h"

#include <cglm/cglm.h>

// The most quads in a frame; emitters that would pass it are left out.
#define LN_MAX_QUADS (1u << 20)

static inline uint64_t ln_mix_seed(uint64_t seed, uint64_t value) {
    uint64_t bits = seed + (value + 1) * 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

// From 0 up to but not including 1.
static inline float ln_random_unit(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (float)(int32_t)(*state >> 40) * 0x1p-24f;
}

static inline float ln_random_between(uint64_t *state, float low, float high) {
    return low + (high - low) * ln_random_unit(state);
}

// How many whole periods have passed; 0 before the first and for times too large to count.
static inline uint64_t ln_periods_in(double time, double period) {
    double count = time / period;
    return count > 0 && count < 0x1p53 ? (uint64_t)(int64_t)count : 0;
}

typedef struct ln_phase {
    uint32_t index;
    float fraction;
} ln_phase;

// Up to four phases follow each other for ever, each lasting a random time from its range.
ln_phase ln_phase_at(const ln_range *lengths, uint32_t count, double time, uint64_t seed);

// The camera, as quads need it.
typedef struct ln_eye {
    vec3 position, right, up, back;
} ln_eye;

// Whether a billboard or emitter shows and, if so, where.
bool ln_effect_placement(const ln_scene *scene, ln_node node, ln_lamp lamp, mat4 world);
void ln_evaluate_lights(ln_scene *scene);
// Writes at most the emitter's max_particles quads, and returns how many.
uint32_t ln_emit_particles(const ln_scene *scene, uint32_t slot, ln_eye *eye, ln_quad *quads);

static inline ln_vec3 ln_effect_vec3(const float *v) {
    return (ln_vec3){v[0], v[1], v[2]};
}

static inline bool ln_lamp_is_out(const ln_scene *scene, ln_lamp lamp) {
    const ln_lamp_record *record = ln_pool_get(&scene->lamps, lamp.id);
    return record && record->desc.out;
}

#define LN_XYZ(v) ((vec3){(v).x, (v).y, (v).z})

#endif
