// An emitter has max_particles places. Place i is first filled i / rate seconds in, and keeps one
// life span, so its current particle and that particle's age follow from the time by a division.
#include "scene/effects.h"

#include <string.h>

enum {
    INTEGRATION_STEPS = 8
};

// A streak reaches back to where the particle was one of the game's updates ago.
static const float STREAK_SECONDS = 1.0f / 60;

typedef struct emission {
    vec3 origin;
    mat3 basis, turn; // of its node; the second without scale
    const ln_emitter_desc *desc;
    ln_eye *eye;
    float opacity;
} emission;

typedef struct particle {
    vec3 position, velocity;
    ln_birth *birth;
    float age;
    float life_fraction;
} particle;

static float draw(uint64_t *random, ln_range range) {
    return ln_random_between(random, range.min, range.max);
}

static void draw_from_box(uint64_t *random, const ln_bounds *box, vec3 vector) {
    vector[0] = ln_random_between(random, box->min.x, box->max.x);
    vector[1] = ln_random_between(random, box->min.y, box->max.y);
    vector[2] = ln_random_between(random, box->min.z, box->max.z);
}

static void draw_from_spread(uint64_t *random, const ln_spread *spread, vec3 vector) {
    if (!spread->spherical) {
        draw_from_box(random, &spread->box, vector);
        return;
    }
    float length = draw(random, spread->length);
    float about_x = draw(random, spread->about_x);
    float about_y = draw(random, spread->about_y);
    vector[0] = length * sinf(about_x) * sinf(about_y);
    vector[1] = length * cosf(about_x);
    vector[2] = length * sinf(about_x) * cosf(about_y);
}

static void draw_birth(const ln_emitter_desc *desc, uint64_t random, ln_birth *birth) {
    draw_from_spread(&random, &desc->position, birth->position);
    draw_from_spread(&random, &desc->velocity, birth->velocity);
    draw_from_box(&random, &desc->acceleration, birth->acceleration);
    draw_from_box(&random, &desc->revolution, birth->revolution);
    glm_vec3_add(birth->acceleration, LN_XYZ(desc->gravity), birth->acceleration);
    float drag = draw(&random, desc->drag);
    birth->decay = drag > 0 && drag != 1 ? logf(drag) : 0;
    birth->max_speed = draw(&random, desc->max_speed);

    birth->size.x = ln_random_between(&random, desc->min_size.x, desc->max_size.x);
    birth->size.y = ln_random_between(&random, desc->min_size.y, desc->max_size.y);
    if (desc->min_size.y == 0 && desc->max_size.y == 0)
        birth->size.y = birth->size.x;
    if (desc->facing != LN_PARTICLE_STREAK && desc->spins) {
        birth->spin = draw(&random, desc->spin);
        birth->angle = ln_random_between(&random, 0, 2 * GLM_PIf);
    }
    birth->color[0] = ln_random_between(&random, desc->min_color.r, desc->max_color.r);
    birth->color[1] = ln_random_between(&random, desc->min_color.g, desc->max_color.g);
    birth->color[2] = ln_random_between(&random, desc->min_color.b, desc->max_color.b);
    birth->color[3] = ln_random_between(&random, desc->min_color.a, desc->max_color.a);
    birth->atlas_place = ln_random_unit(&random);
}

// Exact for a constant acceleration and a drag of e^(decay t).
static inline void advance(particle *p, const vec3 acceleration, float decay, float time) {
    float exponent = decay * time;
    float kept = 1, by_velocity = time, by_acceleration = time * time / 2;
    if (fabsf(exponent) > 0.03f) {
        kept = expf(exponent);
        by_velocity = (kept - 1) / decay;
        by_acceleration = (by_velocity - time) / decay;
    } else if (exponent != 0) { // the same as a series, since those differences would cancel
        by_acceleration *= 1 + exponent / 3;
        by_velocity += decay * by_acceleration;
        kept += decay * by_velocity;
    }
    for (int i = 0; i < 3; i++) {
        p->position[i] += p->velocity[i] * by_velocity + acceleration[i] * by_acceleration;
        p->velocity[i] = p->velocity[i] * kept + acceleration[i] * by_velocity;
    }
}

static void limit_length(vec3 vector, float limit) {
    if (limit > 0 && glm_vec3_norm2(vector) > limit * limit)
        glm_vec3_scale_as(vector, limit, vector);
}

// Radial gravity and a speed limit have no closed form. A fixed number of steps over the age keeps
// the path smooth from frame to frame.
static void integrate(particle *p, vec3 acceleration, float decay, float radial, float max_speed) {
    float step = p->age / INTEGRATION_STEPS;
    for (int i = 0; i < INTEGRATION_STEPS; i++) {
        vec3 start, pull, moved;
        glm_vec3_copy(p->position, start);
        glm_vec3_scale_as(p->position, radial, pull);
        glm_vec3_add(pull, acceleration, pull);
        advance(p, pull, decay, step);
        limit_length(p->velocity, max_speed);
        glm_vec3_sub(p->position, start, moved);
        limit_length(moved, max_speed * step);
        glm_vec3_add(start, moved, p->position);
    }
}

static void revolve(particle *p, vec3 rates) {
    if (glm_vec3_norm2(rates) == 0)
        return;
    float rate = glm_vec3_norm(rates);
    float half_angle = rate * p->age / 2;
    float share = sinf(half_angle) / rate;
    versor turn = {rates[0] * share, rates[1] * share, rates[2] * share, cosf(half_angle)};
    mat3 rotation;
    vec3 sweep;
    glm_quat_mat3(turn, rotation);
    glm_mat3_mulv(rotation, p->position, p->position);
    glm_mat3_mulv(rotation, p->velocity, p->velocity);
    glm_vec3_cross(rates, p->position, sweep);
    glm_vec3_add(p->velocity, sweep, p->velocity);
}

static void move(emission *from, particle *p) {
    const ln_emitter_desc *desc = from->desc;
    ln_birth *birth = p->birth;
    glm_vec3_copy(birth->position, p->position);
    glm_vec3_copy(birth->velocity, p->velocity);
    if (!desc->local && desc->position.spherical)
        glm_mat3_mulv(from->turn, p->position, p->position);
    if (!desc->local && desc->velocity_turns_with_node)
        glm_mat3_mulv(from->turn, p->velocity, p->velocity);

    float *acceleration = birth->acceleration;
    float decay = birth->decay, max_speed = birth->max_speed;
    bool may_hit_limit =
        max_speed > 0 &&
        (decay > 0 ||
         glm_vec3_norm(p->velocity) + glm_vec3_norm(acceleration) * p->age > max_speed);
    if (desc->radial_gravity != 0 || may_hit_limit)
        integrate(p, acceleration, decay, desc->radial_gravity, max_speed);
    else
        advance(p, acceleration, decay, p->age);
    revolve(p, birth->revolution);

    if (desc->local) {
        glm_mat3_mulv(from->basis, p->position, p->position);
        glm_mat3_mulv(from->basis, p->velocity, p->velocity);
    }
    glm_vec3_add(p->position, from->origin, p->position);
}

// Where a life fraction lies among three keys: from 0 at the first to 2 at the last.
static float place_on_curve(ln_life_curve curve, float fraction) {
    float release = curve.reach + curve.hold;
    if (fraction < curve.reach)
        return fraction / curve.reach;
    return fraction <= release ? 1 : 1 + (fraction - release) / (1 - release);
}

static ln_color color_of(const emission *from, const particle *p) {
    const ln_emitter_desc *desc = from->desc;
    float place = place_on_curve(desc->color_curve, p->life_fraction);
    int key = place >= 1;
    vec4 keys[2], color;
    memcpy(keys, &desc->color_keys[key], sizeof keys);
    for (int i = 0; i < 4; i++)
        color[i] =
            p->birth->color[i] * (keys[0][i] + (keys[1][i] - keys[0][i]) * (place - (float)key));
    color[3] *= from->opacity;
    float scale = desc->alpha_scales_color ? color[3] : 1;
    return (ln_color){color[0] * scale, color[1] * scale, color[2] * scale, color[3]};
}

static ln_vec2 size_of(const ln_emitter_desc *desc, const particle *p) {
    float place = place_on_curve(desc->size_curve, p->life_fraction);
    int key = place >= 1;
    float factor = glm_lerp(desc->size_keys[key], desc->size_keys[key + 1], place - (float)key);
    return (ln_vec2){p->birth->size.x * factor, p->birth->size.y * factor};
}

static void shape_quad(emission *from, particle *p, ln_quad *quad) {
    const ln_emitter_desc *desc = from->desc;
    ln_vec2 size = size_of(desc, p);
    bool is_flat = desc->facing == LN_PARTICLE_FLAT;
    float *across = is_flat ? from->turn[0] : from->eye->right;
    float *along = is_flat ? from->turn[2] : from->eye->up;
    float sine = 0, cosine = 1; // of the quad's turn within that plane
    if (desc->facing == LN_PARTICLE_STREAK) {
        float x = glm_vec3_dot(p->velocity, across), y = glm_vec3_dot(p->velocity, along);
        float speed = sqrtf(x * x + y * y);
        if (speed > 1e-9f) {
            sine = -x / speed;
            cosine = y / speed;
        }
        size.y += speed * STREAK_SECONDS / 2;
        glm_vec3_muladds(p->velocity, -STREAK_SECONDS / 2, p->position);
    } else if (desc->spins) {
        float rate = p->birth->spin * (desc->spin_by_speed ? glm_vec3_norm(p->velocity) : 1);
        float angle = p->birth->angle + rate * p->age;
        sine = sinf(angle);
        cosine = cosf(angle);
    }
    vec3 right, up;
    for (int i = 0; i < 3; i++) {
        right[i] = (across[i] * cosine + along[i] * sine) * size.x;
        up[i] = (along[i] * cosine - across[i] * sine) * size.y;
    }
    quad->center = ln_effect_vec3(p->position);
    quad->right = ln_effect_vec3(right);
    quad->up = ln_effect_vec3(up);
}

static void pick_atlas_cell(const ln_emitter_desc *desc, const particle *p, ln_quad *quad) {
    if (desc->atlas_columns == 1 && desc->atlas_rows == 1) {
        quad->uv_center = (ln_vec2){0.5f, 0.5f};
        quad->uv_extent = (ln_vec2){0.5f, -0.5f};
        return;
    }
    float columns = (float)desc->atlas_columns, rows = (float)desc->atlas_rows;
    float place = (desc->atlas_animates ? p->life_fraction : p->birth->atlas_place) * rows;
    float row = (float)(int64_t)place;
    float column = (float)(int64_t)((place - row) * columns);
    quad->uv_center = (ln_vec2){(column + 0.5f) / columns, (row + 0.5f) / rows};
    quad->uv_extent = (ln_vec2){0.5f / columns, -0.5f / rows}; // the image's top is up
}

static float ramp(ln_range range, float distance) {
    if (distance >= range.max)
        return 1;
    return distance > range.min ? (distance - range.min) / (range.max - range.min) : 0;
}

static float farthest_corner(const ln_bounds *box) {
    return glm_vec3_norm((vec3){glm_max(fabsf(box->min.x), fabsf(box->max.x)),
                                glm_max(fabsf(box->min.y), fabsf(box->max.y)),
                                glm_max(fabsf(box->min.z), fabsf(box->max.z))});
}

static float longest(const ln_spread *spread) {
    return spread->spherical ? glm_max(fabsf(spread->length.min), fabsf(spread->length.max))
                             : farthest_corner(&spread->box);
}

void ln_measure_emitter(ln_emitter_record *emitter) {
    const ln_emitter_desc *desc = &emitter->desc;
    float life = glm_max(desc->life.min, desc->life.max) + STREAK_SECONDS;
    float pull = farthest_corner(&desc->acceleration) + glm_vec3_norm(LN_XYZ(desc->gravity)) +
                 fabsf(desc->radial_gravity);
    emitter->travel =
        longest(&desc->position) + (longest(&desc->velocity) + pull * life / 2) * life;
    // Revolving keeps a particle's distance, but lengthens its streak.
    emitter->travel *= 1 + farthest_corner(&desc->revolution) * STREAK_SECONDS;
    if (glm_max(desc->drag.min, desc->drag.max) > 1)
        emitter->travel = INFINITY;
    vec3 keys;
    glm_vec3_abs((vec3){desc->size_keys[0], desc->size_keys[1], desc->size_keys[2]}, keys);
    ln_bounds sizes = {{desc->min_size.x, desc->min_size.y, desc->min_size.x},
                       {desc->max_size.x, desc->max_size.y, desc->max_size.x}};
    emitter->radius = farthest_corner(&sizes) * glm_vec3_max(keys);
}

// No part of any particle is farther than this from the emitter.
static float reach_of(const ln_emitter_record *emitter, const ln_mat4 *world) {
    vec3 scale = {1, 1, 1};
    if (emitter->desc.local)
        glm_decompose_scalev(LN_GLM(*world), scale);
    return emitter->travel * glm_vec3_max(scale) + emitter->radius;
}

static bool begin_emission(const ln_scene *scene, const ln_emitter_record *emitter, ln_eye *eye,
                           emission *from) {
    const ln_emitter_desc *desc = &emitter->desc;
    const ln_mat4 *world = ln_effect_placement(scene, desc->node, desc->lamp);
    if (!world || !(desc->rate > 0) || scene->moment.time < desc->start)
        return false;
    float reach = reach_of(emitter, world);
    vec3 offset;
    glm_vec3_sub(LN_GLM(*world)[3], eye->position, offset);
    if (!ln_eye_may_see(eye, ln_column(world, 3), reach))
        return false;
    float distance = glm_vec3_norm(offset);
    from->opacity = ramp(desc->fade_in, distance) *
                    (desc->fade_out.max > 0 ? 1 - ramp(desc->fade_out, distance) : 1);
    if (!(from->opacity > 0))
        return false;
    from->desc = desc;
    from->eye = eye;
    glm_vec3_copy(LN_GLM(*world)[3], from->origin);
    glm_mat4_pick3(LN_GLM(*world), from->basis);
    for (int axis = 0; axis < 3; axis++)
        glm_vec3_normalize_to(from->basis[axis], from->turn[axis]);
    return true;
}

static bool is_paused(const ln_emitter_desc *desc, double elapsed, uint64_t seed) {
    const ln_range activity[] = {desc->pause_interval, desc->pause_length};
    return desc->pause_length.max > 0 && desc->pause_interval.max > 0 &&
           ln_phase_at(activity, 2, elapsed, seed).index != 0;
}

uint32_t ln_emit_particles(const ln_scene *scene, uint32_t slot, ln_eye *eye, ln_birth *births,
                           ln_quad *quads) {
    emission from;
    if (!begin_emission(scene, ln_pool_at(&scene->emitters, slot), eye, &from))
        return 0;
    const ln_emitter_desc *desc = from.desc;
    uint64_t seed = ln_mix_seed(~(uint64_t)scene->moment.seed, slot);
    uint64_t stamp = scene->emitters.stamps[slot];
    double elapsed = scene->moment.time - desc->start + desc->warm_up;
    double interval = 1.0 / desc->rate;
    ln_birth uncached = {.skipped = false};
    uint32_t count = 0;
    for (uint32_t place = 0; place < desc->max_particles && place * interval <= elapsed; place++) {
        uint64_t random = ln_mix_seed(seed, place);
        float life = draw(&random, desc->life);
        double since_first = elapsed - place * interval;
        uint64_t generation = desc->respawn ? ln_periods_in(since_first, life) : 0;
        double lives_before = (double)generation * life, age = since_first - lives_before;
        if (!(life > 0 && age < life))
            continue;
        ln_birth *birth = births ? &births[place] : &uncached;
        if (birth->key.emitter_stamp != stamp || birth->key.generation != generation ||
            birth->key.seed != scene->moment.seed || birth->key.place != place) {
            *birth = (ln_birth){.key = {stamp, generation, scene->moment.seed, place},
                                .skipped = is_paused(desc, place * interval + lives_before, seed)};
            draw_birth(desc, ln_mix_seed(random, generation), birth);
        }
        if (birth->skipped)
            continue;
        particle p = {.birth = birth, .age = glm_max((float)age, 0)};
        p.life_fraction = glm_min(p.age / life, 1 - FLT_EPSILON);
        move(&from, &p);
        shape_quad(&from, &p, &quads[count]);
        quads[count].color = color_of(&from, &p);
        pick_atlas_cell(desc, &p, &quads[count++]);
    }
    return count;
}
