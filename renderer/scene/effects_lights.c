// Flicker, lamps and the hand lantern.
#include "scene/effects.h"
#include "scene/objects.h"

// Lengths come in pairs that mirror each other within their range. Each is uniform, yet a block of
// cycles always lasts the same time, so the block that holds any moment is found by a division.
enum {
    CYCLES_PER_BLOCK = 8
};

ln_phase ln_phase_at(const ln_range *lengths, uint32_t count, double time, uint64_t seed) {
    double block_length = 0;
    for (uint32_t i = 0; i < count; i++)
        block_length +=
            (glm_max(lengths[i].min, 0) + glm_max(lengths[i].max, 0)) * (CYCLES_PER_BLOCK / 2.0);
    if (!(block_length > 0 && time > 0))
        return (ln_phase){0};
    uint64_t block = ln_periods_in(time, block_length);
    float left = (float)(time - (double)block * block_length);
    for (int half = 0; half < 2; half++) {
        uint64_t random = ln_mix_seed(seed, block);
        for (uint32_t step = 0; step < count * CYCLES_PER_BLOCK / 2; step++) {
            const ln_range *range = &lengths[step % count];
            float low = glm_max(half ? range->max : range->min, 0);
            float length =
                ln_random_between(&random, low, glm_max(half ? range->min : range->max, 0));
            if (left < length)
                return (ln_phase){step % count, left / length};
            left -= length;
        }
    }
    return (ln_phase){0};
}

// From 0 (off) to 1 (on).
static float flicker_level(const ln_flicker *flicker, double time, uint64_t seed) {
    enum {
        ON,
        FADING_OFF,
        OFF,
        FADING_ON,
        PHASE_COUNT
    };
    ln_range lengths[PHASE_COUNT] = {flicker->on_seconds, flicker->fade_off_seconds,
                                     flicker->off_seconds, flicker->fade_on_seconds};
    ln_phase phase = ln_phase_at(lengths, PHASE_COUNT, time, seed);
    switch (phase.index) {
    case FADING_OFF: return 1 - phase.fraction;
    case OFF: return 0;
    case FADING_ON: return phase.fraction;
    default: return 1;
    }
}

typedef struct light_state {
    vec4 color; // and specular
    float range;
} light_state;

static light_state make_state(ln_vec3 color, float specular, float range) {
    return (light_state){{color.x, color.y, color.z, specular}, range};
}

static float range_while_off(float off_range, const ln_light_desc *light) {
    LN_DEFAULT(off_range, light->range);
    return fmaxf(off_range, 0);
}

static inline light_state own_state(const ln_scene *scene, uint32_t slot, bool steady) {
    const ln_light_desc *light = &((const ln_light_record *)ln_pool_at(&scene->lights, slot))->desc;
    const ln_lamp_record *lamp = ln_pool_get(&scene->lamps, light->lamp.id);
    if (lamp && lamp->desc.out)
        return make_state(lamp->desc.off_color, lamp->desc.off_specular,
                          range_while_off(lamp->desc.off_range, light));
    light_state state = make_state(light->color, light->specular, light->range);
    const ln_flicker *flicker = &light->flicker;
    if (flicker->enabled && !steady) {
        float off =
            1 - flicker_level(flicker, scene->moment.time, ln_mix_seed(scene->moment.seed, slot));
        light_state dim = make_state(flicker->off_color, flicker->off_specular,
                                     range_while_off(flicker->off_range, light));
        glm_vec4_lerp(state.color, dim.color, off, state.color);
        state.range = glm_lerp(state.range, dim.range, off);
    }
    return state;
}

// Each lit lamp lends a share of its first light's colour to the light it is connected to.
static void connect_lamps(ln_scene *scene) {
    for (uint32_t slot = 1; slot < scene->lamps.end; slot++) {
        ln_lamp_record *lamp = ln_pool_at(&scene->lamps, slot);
        if (lamp)
            lamp->has_lent = false;
    }
    for (uint32_t slot = 1; slot < scene->lights.end; slot++) {
        const ln_light_record *light = ln_pool_at(&scene->lights, slot);
        ln_lamp_record *lamp = light ? ln_pool_get(&scene->lamps, light->desc.lamp.id) : NULL;
        if (!lamp || lamp->desc.out || lamp->has_lent || !light->visible)
            continue;
        lamp->has_lent = true;
        ln_light_record *target = ln_pool_get(&scene->lights, lamp->desc.connected_light.id);
        if (!target)
            continue;
        light_state state = own_state(scene, slot, lamp->desc.connection_steady);
        for (int i = 0; i < (lamp->desc.connection_specular ? 4 : 3); i++)
            target->borrowed[i] += state.color[i] * lamp->desc.connection_amount;
    }
}

static void darken_instances(ln_scene *scene) {
    ln_pool *instances = &scene->instances;
    if (scene->lamps.revision != scene->lamps_applied) {
        for (uint32_t slot = 1; slot < instances->end; slot++) {
            ln_instance_record *instance = ln_pool_at(instances, slot);
            if (instance && instance->dark != ln_lamp_is_out(scene, instance->desc.lamp)) {
                instance->dark = !instance->dark;
                ln_pool_touch(instances, slot);
            }
        }
    } else if (scene->lamps.live_count > 0) {
        // These have been touched since the last evaluation already.
        ln_changes changes = {.pool = instances, .seen = scene->instances_darkened};
        for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
            ln_instance_record *instance = ln_pool_at(instances, slot);
            if (instance)
                instance->dark = ln_lamp_is_out(scene, instance->desc.lamp);
        }
    }
    scene->lamps_applied = scene->lamps.revision;
    scene->instances_darkened = instances->revision;
}

void ln_evaluate_lights(ln_scene *scene) {
    if (scene->lamps.live_count > 0)
        connect_lamps(scene);
    for (uint32_t slot = 1; slot < scene->lights.end; slot++) {
        ln_light_record *light = ln_pool_at(&scene->lights, slot);
        if (!light)
            continue;
        light_state state = own_state(scene, slot, false);
        glm_vec4_add(state.color, light->borrowed, state.color);
        glm_vec4_zero(light->borrowed);
        light->color = ln_effect_vec3(state.color);
        light->specular = state.color[3];
        light->range = state.range;
    }
    darken_instances(scene);
}

static float share_reaching(const ln_light_record *light, ln_vec3 point) {
    const ln_light_desc *desc = &light->desc;
    vec3 offset;
    glm_vec3_sub(LN_XYZ(point), LN_XYZ(light->position), offset);
    if (desc->kind == LN_LIGHT_DIRECTIONAL)
        return 1;
    if (desc->kind == LN_LIGHT_BOX)
        return fabsf(offset[0]) * 2 <= desc->box_size.x &&
               fabsf(offset[1]) * 2 <= desc->box_size.y && fabsf(offset[2]) * 2 <= desc->box_size.z;
    if (glm_vec3_norm2(offset) >= light->range * light->range)
        return 0;
    if (desc->kind == LN_LIGHT_SPOT) {
        float half_height = -glm_vec3_dot(offset, LN_XYZ(light->axes[2])) * tanf(desc->outer_angle);
        if (fabsf(glm_vec3_dot(offset, LN_XYZ(light->axes[1]))) > half_height ||
            fabsf(glm_vec3_dot(offset, LN_XYZ(light->axes[0]))) > half_height * desc->aspect)
            return 0;
    }
    return 1 - glm_vec3_norm(offset) / light->range;
}

static ln_bounds reach_of(const ln_light_record *light) {
    if (light->desc.kind == LN_LIGHT_DIRECTIONAL)
        return (ln_bounds){LN_EMPTY_BOUNDS.max, LN_EMPTY_BOUNDS.min};
    // A hair larger, so that rounding keeps no point on a box's face from share_reaching.
    ln_vec3 size = light->desc.kind == LN_LIGHT_BOX ? light->desc.box_size
                                                    : ln_scale(LN_ONES, 2 * light->range);
    ln_vec3 half = ln_scale(size, 0.501f);
    return (ln_bounds){ln_subtract(light->position, half), ln_add(light->position, half)};
}

bool ln_index_lights(const ln_scene *scene, uint32_t searches, ln_box_tree *lights) {
    lights->boxes.count = 0;
    if (!ln_array_reserve(&lights->boxes, scene->lights.live_count))
        return false;
    for (uint32_t slot = 1; slot < scene->lights.end; slot++) {
        const ln_light_record *light = ln_pool_at(&scene->lights, slot);
        if (light && light->visible)
            lights->boxes.items[lights->boxes.count++] = (ln_tree_box){reach_of(light), slot};
    }
    return ln_box_tree_build(lights, searches);
}

static bool is_within(const void *point, ln_bounds box) {
    const ln_vec3 *p = point;
    return p->x >= box.min.x && p->x <= box.max.x && p->y >= box.min.y && p->y <= box.max.y &&
           p->z >= box.min.z && p->z <= box.max.z;
}

float ln_light_level_at(const ln_scene *scene, const ln_box_tree *lights, ln_vec3 point) {
    float level = 0;
    ln_box_search search = {.tree = lights, .touches = is_within, .shape = &point};
    for (const ln_tree_box *box; level < 1 && (box = ln_box_search_next(&search));) {
        const ln_light_record *light = ln_pool_at(&scene->lights, box->id);
        level += share_reaching(light, point) * glm_vec3_max(LN_XYZ(light->color)) *
                 light->desc.intensity;
    }
    return glm_clamp_zo(level);
}

bool ln_lamp_toggle(ln_scene *scene, ln_lamp lamp) {
    ln_lamp_record *record = ln_pool_get(&scene->lamps, lamp.id);
    if (!record)
        return false;
    record->desc.out = !record->desc.out;
    ln_pool_touch(&scene->lamps, ln_slot(lamp.id));
    return true;
}

typedef struct lamp_search {
    const ln_scene *scene;
    vec3 origin, direction;
    float distance;
    ln_lamp nearest;
} lamp_search;

static void try_lamp(lamp_search *search, ln_lamp lamp, ln_bounds bounds) {
    const float margin = 0.1f; // a candle is too thin to aim at
    if (!ln_pool_get(&search->scene->lamps, lamp.id))
        return;
    float enter = 0, leave = search->distance;
    for (int axis = 0; axis < 3; axis++) {
        float low =
            (LN_XYZ(bounds.min)[axis] - margin - search->origin[axis]) / search->direction[axis];
        float high =
            (LN_XYZ(bounds.max)[axis] + margin - search->origin[axis]) / search->direction[axis];
        enter = fmaxf(enter, fminf(low, high));
        leave = fminf(leave, fmaxf(low, high));
    }
    if (enter < leave) {
        search->distance = enter;
        search->nearest = lamp;
    }
}

ln_lamp ln_lamp_pick(const ln_scene *scene, ln_vec3 origin, ln_vec3 direction, float reach) {
    lamp_search search = {
        .scene = scene, .origin = {origin.x, origin.y, origin.z}, .distance = reach};
    glm_vec3_normalize_to(LN_XYZ(direction), search.direction);
    for (uint32_t slot = 1; slot < scene->instances.end; slot++) {
        const ln_instance_record *instance = ln_pool_at(&scene->instances, slot);
        if (instance && instance->visible)
            try_lamp(&search, instance->desc.lamp, instance->bounds);
    }
    for (uint32_t slot = 1; slot < scene->lights.end; slot++) {
        const ln_light_record *light = ln_pool_at(&scene->lights, slot);
        if (light && light->visible)
            try_lamp(&search, light->desc.lamp, (ln_bounds){light->position, light->position});
    }
    return search.nearest;
}

void ln_evaluate_hand_lantern(ln_scene *scene) {
    const float stride = 1.5f, full_swing_pace = 2.5f, swing_width = 0.06f, swing_angle = 0.15f;
    const ln_hand_lantern *lantern = &scene->hand_lantern;
    const ln_node_desc *node = ln_node_get(scene, lantern->node);
    if (!node)
        return;
    ln_node_desc moved = *node;
    moved.hidden = lantern->hidden;
    if (moved.hidden != node->hidden)
        ln_node_set(scene, lantern->node, &moved, NULL);
    if (lantern->hidden)
        return;

    // From side to side once a stride, rising at both ends as a pendulum does.
    float swing = glm_clamp_zo(lantern->pace / full_swing_pace) *
                  sinf(lantern->walked * (2 * GLM_PIf / stride));
    vec3 position = {lantern->offset.x + swing * swing_width,
                     lantern->offset.y + swing * swing * swing_width / 2, lantern->offset.z};
    const ln_view *view = &scene->moment.view;
    versor rotation = {view->rotation.x, view->rotation.y, view->rotation.z, view->rotation.w};
    versor tilt;
    glm_quat_normalize(rotation);
    glm_quat_rotatev(rotation, position, position);
    glm_vec3_add(position, LN_XYZ(view->position), position);
    glm_quat(tilt, swing * swing_angle, 0, 0, 1);
    versor turned;
    glm_quat_mul(rotation, tilt, turned);
    const ln_transform *was = &ln_node_get(scene, lantern->node)->transform;
    if (!glm_vec3_eqv(position, LN_XYZ(was->position)) ||
        !glm_vec3_eqv(turned, LN_XYZ(was->rotation)))
        ln_node_set_transform(
            scene, lantern->node,
            &(ln_transform){.position = ln_effect_vec3(position),
                            .rotation = {turned[0], turned[1], turned[2], turned[3]},
                            .scale = was->scale});
}
