// Which shadow maps a frame needs, how large, and from where each is drawn.
#include "passes/frame.h"

enum {
    CASCADES = 4,
    CUBE_FACES = 6,
    MAX_SHADOW_SIDE = LN_USUAL_ATLAS_SIDE / 2
};

#define RAMP_SHADOW_DISTANCE 40.0F
#define CASCADE_RATIO 3.0F
// Room around a map's useful part for the filter, in texels.
#define BORDER 4.0F

// The tangent of the half angle of the widest map.
#define WIDEST_MAP 6.0F

static float spot_tangent(const ln_light_desc *desc) {
    ln_vec2 tangents = ln_spot_tangents(desc);
    return glm_max(tangents.x, tangents.y);
}

// A spot that is too wide for its one map has a cube after it. Shaders from release 1.0 read only
// the first.
static uint32_t most_maps(const ln_light_desc *desc) {
    if (desc->kind == LN_LIGHT_SPOT)
        return spot_tangent(desc) > WIDEST_MAP ? 1 + CUBE_FACES : 1;
    return desc->kind == LN_LIGHT_POINT ? CUBE_FACES : CASCADES;
}

static float shadow_distance(const ln_renderer *r, const ln_light_desc *desc) {
    if (r->settings.shadow_distance > 0)
        return r->settings.shadow_distance;
    return desc->falloff == LN_FALLOFF_RAMP ? RAMP_SHADOW_DISTANCE : FLT_MAX;
}

static uint32_t wanted_side(const ln_renderer *r, const ln_visible_light *light) {
    const ln_light_desc *desc = &light->record->desc;
    if (!light->casts_shadows || desc->kind == LN_LIGHT_BOX || r->settings.no_shadows ||
        light->depth.min > shadow_distance(r, desc))
        return 0;
    uint32_t side = LN_MIN_SHADOW_SIDE;
    while (side < desc->shadow_size && side < MAX_SHADOW_SIDE)
        side *= 2;
    return side;
}

// While the maps don't fit, the largest are halved, the farthest first. The atlas outgrows its
// usual size only if they wouldn't fit at the smallest. Squares of powers of two fit whenever their
// areas do.
static bool choose_sides(ln_renderer *r) {
    uint32_t *sides = r->shadows.sides.items;
    const ln_visible_light *lights = r->lights.visible.items;
    uint32_t count = r->lights.visible.count, maps = 0;
    uint64_t area = 0;
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = wanted_side(r, &lights[i]);
        uint32_t own = sides[i] > 0 ? most_maps(&lights[i].record->desc) : 0;
        maps += own;
        area += (uint64_t)sides[i] * sides[i] * own;
    }
    const uint32_t most =
        (LN_MAX_ATLAS_SIDE / LN_MIN_SHADOW_SIDE) * (LN_MAX_ATLAS_SIDE / LN_MIN_SHADOW_SIDE);
    if (maps > most)
        return ln_fail_unsupported(&r->gpu.error,
                                   "the lights in view need %u shadow maps (a point light has 6), "
                                   "and the limit is %u",
                                   maps, most);
    uint64_t room = (uint64_t)LN_USUAL_ATLAS_SIDE * LN_USUAL_ATLAS_SIDE;
    while (room < (uint64_t)maps * LN_MIN_SHADOW_SIDE * LN_MIN_SHADOW_SIDE)
        room *= 4;
    for (uint32_t side = MAX_SHADOW_SIDE; area > room; side /= 2) {
        for (uint32_t i = count; i-- > 0 && area > room;) {
            if (sides[i] != side)
                continue;
            sides[i] = side / 2;
            area -=
                (uint64_t)(side * side - sides[i] * sides[i]) * most_maps(&lights[i].record->desc);
        }
    }
    return true;
}

// `across`, `down` and `ahead` are the map's axes in the light's space, as lights.glsl has it.
static ln_shadow_request start_request(const ln_visible_light *light, uint32_t side, uint32_t face,
                                       const ln_vec3 map_axes[3]) {
    const ln_light_record *record = light->record;
    ln_vec3 world[3];
    for (int i = 0; i < 3; i++) {
        ln_vec3 a = map_axes[i];
        world[i] = ln_add(ln_add(ln_scale(record->axes[0], a.x), ln_scale(record->axes[1], a.y)),
                          ln_scale(record->axes[2], -a.z));
    }
    return (ln_shadow_request){
        .view = {.viewpoint = {.right = world[0],
                               .up = ln_scale(world[1], -1),
                               .forward = world[2]},
                 .side = side,
                 .casters = (record->desc.no_static_casters ? 0 : LN_STATIC_CASTER) |
                            (record->desc.no_dynamic_casters ? 0 : LN_DYNAMIC_CASTER)},
        .light = light->id,
        .face = face,
        .tile.side = (float)side,
    };
}

static void add_request(ln_renderer *r, const ln_shadow_request *request) {
    ln_gpu_allocated(&r->gpu, ln_array_push(&r->shadows.requests, *request));
}

static const ln_vec3 straight_ahead[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static void request_perspective(ln_renderer *r, const ln_visible_light *light, uint32_t side) {
    // As cube_direction in math.glsl.
    static const ln_vec3 faces[CUBE_FACES][3] = {
        {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
        {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
        {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    const ln_light_record *record = light->record;
    const ln_light_desc *desc = &record->desc;
    bool spot = desc->kind == LN_LIGHT_SPOT;
    // Not the current range, which may flicker, unless that is beyond both.
    float reach = glm_max(glm_max(desc->range, desc->flicker.off_range), record->range);
    float near_plane = glm_min(0.02F, reach * 1e-3F);
    if (spot && desc->falloff == LN_FALLOFF_RAMP)
        near_plane = glm_max(near_plane, desc->near_plane);

    for (uint32_t face = 0; face < most_maps(desc); face++) {
        bool ahead = spot && face == 0;
        float tangent = ahead ? glm_min(spot_tangent(desc), WIDEST_MAP) : 1;
        float half = tangent / (1 - 2 * BORDER / (float)side);
        ln_shadow_request request =
            start_request(light, side, face, ahead ? straight_ahead : faces[face - spot]);
        ln_viewpoint *viewpoint = &request.view.viewpoint;
        viewpoint->origin = record->position;
        viewpoint->perspective = 1;
        viewpoint->half_width = viewpoint->half_height = half;
        viewpoint->near_plane = request.tile.depth_scale = near_plane;
        viewpoint->reach = reach;
        request.tile.scale = 1 / half;
        add_request(r, &request);
    }
}

// The least power of the fourth root of 2 that isn't below it.
static float round_up(float value) {
    return exp2f(ceilf(log2f(value) * 4) / 4);
}

// A cascade's size moves in steps, and its place by whole texels, so shadows don't shimmer. Its
// place moves by many texels at once, so it stays cached while the camera moves a little.
static void request_cascade(ln_renderer *r, const ln_visible_light *light, uint32_t side,
                            uint32_t face, ln_vec3 center, float radius) {
    ln_shadow_request request = start_request(light, side, face, straight_ahead);
    ln_viewpoint *viewpoint = &request.view.viewpoint;
    float half = round_up(radius / (1 - 1.0F / 16 - 3 * BORDER / (float)side));
    float step = half / 8;
    ln_vec3 local = ln_viewpoint_local(viewpoint, center);
    float x = roundf(local.x / step) * step, y = roundf(local.y / step) * step;

    ln_range depths = ln_viewpoint_depths(viewpoint, ln_instances_bounds(&r->instances));
    float depth_step = exp2f(ceilf(log2f(depths.max - depths.min + half))) / 4;
    viewpoint->near_plane = (floorf(depths.min / depth_step) - 1) * depth_step;
    viewpoint->far_plane = viewpoint->reach = (ceilf(depths.max / depth_step) + 1) * depth_step;
    viewpoint->origin = ln_add(ln_scale(viewpoint->right, x), ln_scale(viewpoint->up, y));
    viewpoint->half_width = viewpoint->half_height = half;

    float span = viewpoint->far_plane - viewpoint->near_plane;
    request.tile.scale = 1 / half;
    request.tile.offset = (ln_vec2){-x / half, y / half};
    request.tile.depth_scale = -1 / span;
    request.tile.depth_offset = viewpoint->far_plane / span;
    add_request(r, &request);
}

static void request_cascades(ln_renderer *r, const ln_visible_light *light, uint32_t side) {
    const ln_viewpoint *camera = &r->camera;
    ln_bounds bounds = ln_instances_bounds(&r->instances);
    float scene_radius = ln_box_radius(bounds);
    if (!(scene_radius > 0))
        return;
    // By distance rather than depth, so that turning the camera changes no size.
    ln_vec3 to_scene = ln_subtract(ln_box_center(bounds), camera->origin);
    float distance = sqrtf(ln_dot(to_scene, to_scene));
    float farthest = glm_min(exp2f(ceilf(log2f(distance + scene_radius))),
                             glm_min(camera->reach, shadow_distance(r, &light->record->desc)));
    float spread = hypotf(camera->half_width, camera->half_height);
    uint32_t face = 0;
    for (int i = 0; i < CASCADES; i++) {
        float end = farthest / powf(CASCADE_RATIO, (float)(CASCADES - 1 - i));
        float start = i == 0 ? 0 : end / CASCADE_RATIO;
        float middle = (start + end) / 2, corner = spread;
        if (camera->perspective != 0) {
            middle = glm_min(middle * (1 + spread * spread), end);
            corner *= end;
        }
        float radius = hypotf(end - middle, corner);
        if (radius >= scene_radius) {
            request_cascade(r, light, side, face, ln_box_center(bounds), scene_radius);
            return;
        }
        if (distance - scene_radius < hypotf(end, corner))
            request_cascade(r, light, side, face++,
                            ln_add(camera->origin, ln_scale(camera->forward, middle)), radius);
    }
}

void ln_request_shadows(ln_renderer *r) {
    ln_shadows *shadows = &r->shadows;
    shadows->requests.count = 0;
    if (!ln_gpu_allocated(&r->gpu, ln_array_resize(&shadows->sides, r->lights.visible.count)))
        return;
    if (!choose_sides(r))
        return;
    for (uint32_t i = 0; i < shadows->sides.count; i++) {
        const ln_visible_light *light = &r->lights.visible.items[i];
        uint32_t side = shadows->sides.items[i], first = shadows->requests.count;
        if (side == 0)
            continue;
        if (light->record->desc.kind == LN_LIGHT_DIRECTIONAL)
            request_cascades(r, light, side);
        else
            request_perspective(r, light, side);
        // Tile 0 is the one that lights without shadows read.
        if (shadows->requests.count > first)
            r->lights.packed.items[i].shadow =
                (shadows->requests.count - first) << 24 | (first + 1);
    }
}
