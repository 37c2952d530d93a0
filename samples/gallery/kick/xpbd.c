#include "xpbd.h"

#include "vector.h"

enum {
    SUBSTEPS = 5,
    BLEND_ITERATIONS = 40,
    MOST_CONTACTS = 16 * MOST_PARTICLES,
    BUCKETS = 1024
};

#define SUBSTEP (STEP / SUBSTEPS)
#define SLACK 0.015F /* how far constraints may pull a particle off its course in a step */

/* Pairs that may touch during this step: a particle, and a capsule or another particle. */
typedef struct contacts {
    struct {
        uint16_t particle, other;
    } pairs[MOST_CONTACTS];
    uint32_t count;
} contacts;

static void add_contact(contacts *list, uint32_t particle, uint32_t other) {
    if (list->count == MOST_CONTACTS)
        return;
    list->pairs[list->count].particle = (uint16_t)particle;
    list->pairs[list->count++].other = (uint16_t)other;
}

/* From the nearest point of the capsule's axis to `point`, and the capsule's radius there. */
static inline ln_vec3 from_axis(const capsule *shape, ln_vec3 point, float *radius) {
    ln_vec3 axis = minus(shape->ends[1], shape->ends[0]), offset = minus(point, shape->ends[0]);
    float along = saturate(dot(offset, axis) / (dot(axis, axis) + 1e-12F));
    *radius = shape->radii[0] + (shape->radii[1] - shape->radii[0]) * along;
    return plus(offset, axis, -along);
}

static void find_capsule_contacts(const xpbd_model *model, const xpbd_state *state,
                                  const capsule *before, const capsule *after, uint32_t count,
                                  contacts *found) {
    float reaches[MOST_PARTICLES];
    for (uint32_t i = 0; i < model->particle_count; i++)
        reaches[i] = model->margin + length(state->velocities[i]) * STEP + SLACK;
    found->count = 0;
    for (uint32_t c = 0; c < count; c++) {
        float travel = fmaxf(length(minus(after[c].ends[0], before[c].ends[0])),
                             length(minus(after[c].ends[1], before[c].ends[1])));
        for (uint32_t i = 0; i < model->particle_count; i++) {
            float radius;
            ln_vec3 away = from_axis(&before[c], state->positions[i], &radius);
            float reach = radius + travel + reaches[i];
            if (dot(away, away) < reach * reach && model->inverse_masses[i] > 0)
                add_contact(found, i, c);
        }
    }
}

static uint32_t bucket_of(int x, int y, int z) {
    return (uint32_t)(x + 11 * y + 121 * z) % BUCKETS;
}

static bool are_within(const ln_vec3 *points, uint32_t a, uint32_t b, float distance) {
    ln_vec3 apart = minus(points[a], points[b]);
    return dot(apart, apart) < distance * distance;
}

/* A spatial hash. Each particle looks for earlier ones in the eight cells nearest to it. */
static void find_particle_contacts(const xpbd_model *model, const xpbd_state *state,
                                   contacts *found) {
    const float reach = model->thickness + SLACK, *weights = model->inverse_masses;
    uint16_t heads[BUCKETS] = {0}, nexts[MOST_PARTICLES]; /* lists of indices plus 1 */
    found->count = 0;
    for (uint32_t i = 0; i < model->particle_count; i++) {
        ln_vec3 halves = scaled(state->positions[i], 1 / reach);
        int x = (int)floorf(halves.x), y = (int)floorf(halves.y), z = (int)floorf(halves.z);
        for (int corner = 0; corner < 8 && weights[i] > 0; corner++) {
            uint32_t bucket =
                bucket_of((x + (corner & 1 ? 1 : -1)) >> 1, (y + (corner & 2 ? 1 : -1)) >> 1,
                          (z + (corner & 4 ? 1 : -1)) >> 1);
            for (uint32_t j = heads[bucket]; j--; j = nexts[j])
                if (are_within(state->positions, i, j, reach) &&
                    !are_within(model->rest, i, j, reach))
                    add_contact(found, i, j);
        }
        uint32_t bucket = bucket_of(x >> 1, y >> 1, z >> 1);
        nexts[i] = heads[bucket];
        heads[bucket] = (uint16_t)(i + 1);
    }
}

/* With one iteration a substep, XPBD's multipliers start at zero and need not be kept. */
static inline void solve_distance(const float *weights, ln_vec3 *at, distance_constraint link) {
    ln_vec3 apart = minus(at[link.a], at[link.b]);
    float distance = length(apart) + 1e-12F;
    float softness = link.compliance * (1 / (SUBSTEP * SUBSTEP));
    float push =
        (link.length - distance) / (distance * (weights[link.a] + weights[link.b] + softness));
    at[link.a] = plus(at[link.a], apart, push * weights[link.a]);
    at[link.b] = plus(at[link.b], apart, -push * weights[link.b]);
}

static void solve_bend(const float *weights, ln_vec3 *at, bend_constraint bend) {
    ln_vec3 sag = minus(at[bend.middle], lerp(at[bend.a], at[bend.b], 0.5F));
    float softness = bend.compliance * (1 / (SUBSTEP * SUBSTEP));
    float pull = 1 / (weights[bend.middle] + (weights[bend.a] + weights[bend.b]) / 4 + softness);
    at[bend.middle] = plus(at[bend.middle], sag, -pull * weights[bend.middle]);
    at[bend.a] = plus(at[bend.a], sag, pull * weights[bend.a] / 2);
    at[bend.b] = plus(at[bend.b], sag, pull * weights[bend.b] / 2);
}

static void separate_particles(const xpbd_model *model, ln_vec3 *at, const contacts *near) {
    const float least = model->thickness;
    for (uint32_t i = 0; i < near->count; i++) {
        uint16_t a = near->pairs[i].particle, b = near->pairs[i].other;
        if (are_within(at, a, b, least))
            solve_distance(model->inverse_masses, at, (distance_constraint){a, b, least, 0});
    }
}

static void leave_capsules(const xpbd_model *model, ln_vec3 *at, const capsule *capsules,
                           const contacts *near) {
    for (uint32_t i = 0; i < near->count; i++) {
        uint16_t particle = near->pairs[i].particle;
        float least;
        ln_vec3 away = from_axis(&capsules[near->pairs[i].other], at[particle], &least);
        least += model->margin;
        if (dot(away, away) < least * least)
            at[particle] = plus(at[particle], normalized(away), least - length(away));
    }
}

void xpbd_step(const xpbd_model *model, xpbd_state *state, const capsule *before,
               const capsule *after, uint32_t capsule_count) {
    contacts near_capsules, near_particles;
    find_capsule_contacts(model, state, before, after, capsule_count, &near_capsules);
    find_particle_contacts(model, state, &near_particles);

    /* A substep moves things by micrometres, which floats hold only near the origin. */
    const ln_vec3 origin = state->positions[0];
    const float *weights = model->inverse_masses;
    ln_vec3 *at = state->positions, *velocities = state->velocities, previous[MOST_PARTICLES];
    for (uint32_t i = 0; i < model->particle_count; i++)
        at[i] = minus(at[i], origin);

    for (int substep = 1; substep <= SUBSTEPS; substep++) {
        capsule capsules[MOST_CAPSULES];
        for (uint32_t c = 0; c < capsule_count; c++) {
            capsules[c] = after[c];
            for (int end = 0; end < 2; end++)
                capsules[c].ends[end] =
                    lerp(minus(before[c].ends[end], origin), minus(after[c].ends[end], origin),
                         (float)substep / SUBSTEPS);
        }
        for (uint32_t i = 0; i < model->particle_count; i++) {
            velocities[i].y -= weights[i] > 0 ? GRAVITY * SUBSTEP : 0;
            previous[i] = at[i];
            at[i] = plus(at[i], velocities[i], SUBSTEP);
        }
        /* Whatever is solved last holds best. */
        for (uint32_t i = 0; i < model->bend_count; i++)
            solve_bend(weights, at, model->bends[i]);
        for (uint32_t i = 0; i < model->distance_count; i++)
            solve_distance(weights, at, model->distances[i]);
        separate_particles(model, at, &near_particles);
        leave_capsules(model, at, capsules, &near_capsules);
        for (uint32_t i = 0; i < model->particle_count; i++) {
            float ground = model->margin - origin.y;
            at[i].y = at[i].y < ground ? ground : at[i].y;
            velocities[i] = scaled(minus(at[i], previous[i]), 1 / SUBSTEP);
        }
    }
    for (uint32_t i = 0; i < model->particle_count; i++)
        at[i] = plus(at[i], origin, 1);
}

void xpbd_blend(const xpbd_model *model, ln_vec3 *positions, const ln_vec3 *other, float share) {
    distance_constraint links[sizeof model->distances / sizeof *model->distances];
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->distance_count; i++) {
        distance_constraint link = model->distances[i];
        link.length = (1 - share) * length(minus(positions[link.a], positions[link.b])) +
                      share * length(minus(other[link.a], other[link.b]));
        if (link.compliance == 0)
            links[count++] = link;
    }
    for (uint32_t i = 0; i < model->particle_count; i++)
        positions[i] = lerp(positions[i], other[i], share);
    for (int iteration = 0; iteration < BLEND_ITERATIONS; iteration++)
        for (uint32_t i = 0; i < count; i++)
            solve_distance(model->inverse_masses, positions, links[i]);
}
