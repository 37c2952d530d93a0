// .ps files.
#include "formats/hpl2/values.h"

#include <stdio.h>

static const float RADIANS_PER_DEGREE = LN_PI / 180;

// Most values come as a pair of attributes, MinName and MaxName.
typedef struct field_pair {
    char min_name[32], max_name[32];
} field_pair;

static field_pair pair_of(const char *name) {
    field_pair pair;
    snprintf(pair.min_name, sizeof pair.min_name, "Min%s", name);
    snprintf(pair.max_name, sizeof pair.max_name, "Max%s", name);
    return pair;
}

static ln_range read_range(ln_hpl_tag tag, const char *name) {
    field_pair pair = pair_of(name);
    return ln_hpl_range(tag, pair.min_name, pair.max_name);
}

static ln_bounds read_box(ln_hpl_tag tag, const char *name) {
    field_pair pair = pair_of(name);
    return (ln_bounds){ln_hpl_vec3(ln_hpl_attribute(tag, pair.min_name), (ln_vec3){0}),
                       ln_hpl_vec3(ln_hpl_attribute(tag, pair.max_name), (ln_vec3){0})};
}

static ln_spread read_spread(ln_hpl_tag tag, const char *type, const char *box, const char *length,
                             const char *angles) {
    if (LN_HPL_CHOICE(ln_hpl_attribute(tag, type), "Box", "Sphere") == 0)
        return (ln_spread){.box = read_box(tag, box)};
    field_pair pair = pair_of(angles);
    ln_vec2 min = ln_hpl_vec2(ln_hpl_attribute(tag, pair.min_name), (ln_vec2){0});
    ln_vec2 max = ln_hpl_vec2(ln_hpl_attribute(tag, pair.max_name), (ln_vec2){0});
    return (ln_spread){.spherical = true,
                       .length = read_range(tag, length),
                       .about_x = {min.x * RADIANS_PER_DEGREE, max.x * RADIANS_PER_DEGREE},
                       .about_y = {min.y * RADIANS_PER_DEGREE, max.y * RADIANS_PER_DEGREE}};
}

static void read_emission(ln_hpl_tag tag, ln_emitter_desc *desc) {
    float count = ln_hpl_float(ln_hpl_attribute(tag, "MaxParticleNum"), 1);
    if (count > LN_HPL_MAX_PARTICLES)
        ln_hpl_warn(tag.file, tag.element, "MaxParticleNum is cut to %d", LN_HPL_MAX_PARTICLES);
    desc->max_particles = (uint32_t)glm_clamp(count, 0, LN_HPL_MAX_PARTICLES);
    desc->rate = ln_hpl_float(ln_hpl_attribute(tag, "ParticlesPerSecond"), 1);
    desc->respawn = ln_hpl_bool(ln_hpl_attribute(tag, "Respawn"), false);
    desc->life = read_range(tag, "LifeSpan");
    desc->pause_length = read_range(tag, "PauseLength");
    desc->pause_interval = read_range(tag, "PauseInterval");
    // The warm-up runs through the delay too.
    float head_start = ln_hpl_float(ln_hpl_attribute(tag, "WarmUpTime"), 0) -
                       ln_hpl_float(ln_hpl_attribute(tag, "StartTimeOffset"), 0);
    desc->warm_up = fmaxf(head_start, 0);
    desc->start = fmaxf(-head_start, 0);
}

static void read_motion(ln_hpl_tag tag, ln_emitter_desc *desc) {
    desc->local = LN_HPL_CHOICE(ln_hpl_attribute(tag, "CoordSystem"), "World", "Local") == 1;
    desc->position = read_spread(tag, "StartPosType", "StartPos", "StartRadius", "StartAngles");
    desc->velocity =
        read_spread(tag, "StartVelType", "StartVel", "StartVelSpeed", "StartVelAngles");
    desc->velocity_turns_with_node = ln_hpl_bool(ln_hpl_attribute(tag, "UsesDirection"), false);
    desc->acceleration = read_box(tag, "StartAcc");
    ln_vec3 gravity = ln_hpl_vec3(ln_hpl_attribute(tag, "GravityAcc"), (ln_vec3){0});
    uint32_t gravity_type =
        LN_HPL_CHOICE(ln_hpl_attribute(tag, "GravityType"), "None", "Vector", "Center");
    if (gravity_type == 1)
        desc->gravity = gravity;
    if (gravity_type == 2)
        desc->radial_gravity = gravity.y;
    desc->max_speed = read_range(tag, "VelMaximum");
    desc->drag = read_range(tag, "SpeedMultiply");
    desc->spins = ln_hpl_bool(ln_hpl_attribute(tag, "UsePartSpin"), false);
    desc->spin_by_speed =
        LN_HPL_CHOICE(ln_hpl_attribute(tag, "PartSpinType"), "Constant", "Movement") == 1;
    desc->spin = read_range(tag, "SpinRange");
    if (ln_hpl_bool(ln_hpl_attribute(tag, "UseRevolution"), false))
        desc->revolution = read_box(tag, "RevVel");
}

static ln_life_curve read_curve(ln_hpl_tag tag, const char *time, const char *length) {
    ln_range both = ln_hpl_range(tag, time, length);
    return (ln_life_curve){both.min, both.max};
}

static ln_color read_tinted(ln_hpl_tag tag, const char *name, ln_color tint) {
    ln_color color = ln_hpl_color(ln_hpl_attribute(tag, name), LN_HPL_WHITE);
    return (ln_color){color.r * tint.r, color.g * tint.g, color.b * tint.b,
                      ln_exact(color.a * tint.a)};
}

static void read_looks(ln_hpl_tag tag, ln_color tint, ln_emitter_desc *desc) {
    static const char *const size_keys[] = {"StartRelSize", "MiddleRelSize", "EndRelSize"};
    static const char *const color_keys[] = {"StartRelColor", "MiddleRelColor", "EndRelColor"};
    static const ln_particle_facing facings[] = {LN_PARTICLE_SCREEN, LN_PARTICLE_STREAK,
                                                 LN_PARTICLE_FLAT};
    desc->facing =
        facings[LN_HPL_CHOICE(ln_hpl_attribute(tag, "DrawType"), "Point", "Line", "Axis")];
    desc->min_size = ln_hpl_vec2(ln_hpl_attribute(tag, "MinStartSize"), (ln_vec2){1, 1});
    desc->max_size = ln_hpl_vec2(ln_hpl_attribute(tag, "MaxStartSize"), (ln_vec2){1, 1});
    desc->size_curve = read_curve(tag, "MiddleRelSizeTime", "MiddleRelSizeLength");
    desc->min_color = read_tinted(tag, "MinStartColor", tint);
    desc->max_color = read_tinted(tag, "MaxStartColor", tint);
    desc->color_curve = read_curve(tag, "MiddleRelColorTime", "MiddleRelColorLength");
    for (int i = 0; i < 3; i++) {
        desc->size_keys[i] = ln_hpl_float(ln_hpl_attribute(tag, size_keys[i]), 0);
        desc->color_keys[i] = ln_hpl_color(ln_hpl_attribute(tag, color_keys[i]), LN_HPL_WHITE);
    }
    desc->alpha_scales_color = ln_hpl_bool(ln_hpl_attribute(tag, "MultiplyRGBWithAlpha"), false);
}

static ln_image diffuse_of(const ln_hpl_level *level, ln_material material) {
    const ln_material_desc *desc = ln_material_get(level->scene, material);
    return desc ? desc->textures[LN_TEXTURE_BASE_COLOR].image : (ln_image){0};
}

typedef LN_ARRAY(ln_image) image_list;

// Returns the first material. If one has no colour map, no frames are left.
static ln_material gather_frames(ln_hpl_tag tag, const char *reference, uint32_t count,
                                 image_list *frames) {
    // Each of those is a stand-in and a line of the report, whatever count the file gives.
    const uint32_t most_missing = 256;
    ln_hpl_level *level = tag.file->level;
    ln_material first = {0};
    char name[LN_MAX_PATH];
    for (uint32_t i = 0, missing = 0; i < count && missing < most_missing; i++) {
        ln_material material = {0};
        if (ln_hpl_numbered(reference, i + 1, name) && ln_hpl_spend(tag.file, LN_HPL_FRAME_BYTES)) {
            missing += !ln_hpl_locate(tag.file, LN_HPL_MATERIAL, name);
            material = ln_hpl_material(tag.file, name, LN_HPL_ON_SPRITE);
        }
        first = i == 0 ? material : first;
        ln_image frame = diffuse_of(level, material);
        if (!frame.id || !ln_hpl_check_memory(level, ln_array_push(frames, frame))) {
            ln_array_free(frames);
            break;
        }
    }
    return first;
}

// Numbered materials that take turns become the first of them, with a flipbook of all their
// colours.
static ln_material cycling_material(ln_hpl_tag tag, const char *reference, uint32_t count) {
    ln_hpl_level *level = tag.file->level;
    image_list frames = {0};
    ln_material first = gather_frames(tag, reference, count, &frames);
    if (frames.count == 0)
        return first;
    float seconds = ln_hpl_float(ln_hpl_attribute(tag, "AnimationLength"), 1);
    ln_flipbook_desc flipbook = {.name = reference,
                                 .frames = frames.items,
                                 .frame_count = frames.count,
                                 .frame_seconds =
                                     (seconds > 0 ? seconds : 1) / (float)frames.count};
    ln_material_desc desc = *ln_material_get(level->scene, first);
    ln_image *image = &desc.textures[LN_TEXTURE_BASE_COLOR].image;
    *image = ln_image_create_flipbook(level->scene, &flipbook, &level->refusal);
    ln_array_free(&frames);
    ln_material cycling =
        image->id ? ln_material_create(level->scene, &desc, &level->refusal) : (ln_material){0};
    return ln_hpl_made(tag.file, cycling.id) ? cycling : first;
}

static void read_material(ln_hpl_tag tag, ln_emitter_desc *desc) {
    ln_hpl_level *level = tag.file->level;
    const char *reference = ln_xml_string(tag.element, "Material");
    float count = ln_hpl_float(ln_hpl_attribute(tag, "MaterialNum"), 1);
    if (count < 2 || !*reference) {
        desc->material = ln_hpl_material(tag.file, reference, LN_HPL_ON_SPRITE);
    } else {
        char key[32];
        snprintf(key, sizeof key, "%p", (const void *)tag.element);
        if (!ln_string_map_get(&level->composites, key, &desc->material.id)) {
            desc->material = cycling_material(tag, reference, (uint32_t)fminf(count, 1e9f));
            ln_hpl_check_memory(level,
                                ln_string_map_put(&level->composites, key, desc->material.id));
        }
    }
    uint32_t diffuse = diffuse_of(level, desc->material).id;
    if (diffuse == level->glows[0].id || diffuse == level->glows[1].id)
        return; // a stand-in is no atlas
    ln_vec2 cells = ln_hpl_vec2(ln_hpl_attribute(tag, "SubDiv"), (ln_vec2){1, 1});
    desc->atlas_columns = (uint32_t)glm_clamp(cells.x, 1, 1024);
    desc->atlas_rows = (uint32_t)glm_clamp(cells.y, 1, 1024);
    desc->atlas_animates =
        LN_HPL_CHOICE(ln_hpl_attribute(tag, "SubDivType"), "Random", "Animation") == 1;
}

void ln_hpl_place_particles(ln_hpl_asset *file, const ln_xml_element *element, ln_node node,
                            ln_lamp lamp) {
    ln_hpl_level *level = file->level;
    ln_hpl_asset *system = ln_hpl_need(file, LN_HPL_PARTICLES, ln_xml_string(element, "File"));
    if (!system || !ln_hpl_spend(system, 0))
        return;
    ln_hpl_tag instance = {file, element};
    ln_color tint = ln_hpl_color(ln_hpl_attribute(instance, "Color"), LN_HPL_WHITE);
    ln_emitter_desc shared = {.lamp = lamp};
    if (ln_hpl_bool(ln_hpl_attribute(instance, "FadeAtDistance"), false)) {
        shared.fade_in = ln_hpl_range(instance, "MinFadeDistanceEnd", "MinFadeDistanceStart");
        shared.fade_out = ln_hpl_range(instance, "MaxFadeDistanceStart", "MaxFadeDistanceEnd");
    }
    for (ln_hpl_tag tag = {system, ln_xml_child(system->root, "ParticleEmitter")};
         tag.element && !level->failed; tag.element = ln_xml_next(tag.element, "ParticleEmitter")) {
        ln_emitter_desc desc = shared;
        desc.name = ln_xml_string(tag.element, "Name");
        read_emission(tag, &desc);
        read_motion(tag, &desc);
        read_looks(tag, tint, &desc);
        read_material(tag, &desc);
        ln_vec3 degrees = ln_hpl_vec3(ln_hpl_attribute(tag, "AngleOffset"), (ln_vec3){0});
        ln_transform offset = {.position =
                                   ln_hpl_vec3(ln_hpl_attribute(tag, "PosOffset"), (ln_vec3){0}),
                               .rotation = ln_hpl_rotation(ln_scale(degrees, RADIANS_PER_DEGREE))};
        desc.node =
            ln_hpl_create_node(system, &(ln_node_desc){.parent = node, .transform = offset});
        if (desc.node.id && desc.material.id && desc.max_particles > 0)
            ln_hpl_made(system, ln_emitter_create(level->scene, &desc, &level->refusal).id);
    }
}
