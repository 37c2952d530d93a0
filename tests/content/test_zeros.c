// A zero that a user means stays zero, through edits, scripts, loaders and saving; a desc that is
// written from zero keeps its defaults.
#include <lantern/save.h>

#include <math.h>

#include "scratch.h"

static ln_scene *scene;
static ln_error error;

static int new_scene(void **state) {
    (void)state;
    ln_scene_destroy(scene);
    scene = ln_scene_create(NULL);
    return scene ? 0 : -1;
}

static void must(bool success) {
    if (!success)
        fail_msg("%s", error.message);
}

static void load(const char *path) {
    new_scene(NULL);
    ln_load_report *report = ln_load(scene, &(ln_load_desc){.path = path}, &error);
    must(report != NULL);
    ln_load_report_destroy(report);
}

static void save_and_load(void) {
    ln_save_desc desc = {.path = SCRATCH "zeros.lscene", .overwrite = true};
    must(ln_save(scene, &desc, &error));
    load(desc.path);
}

static bool is_zero(const void *floats, size_t size) {
    for (size_t i = 0; i < size / sizeof(float); i++)
        if (((const float *)floats)[i] != 0)
            return false;
    return true;
}

#define IS_ZERO(member) is_zero(&(member), sizeof(member))
#define NEW(kind, ...) ln_##kind##_create(scene, &(ln_##kind##_desc){__VA_ARGS__}, &error)
#define FIRST_ID(kind) ln_##kind##_next(scene, (ln_##kind){0})
#define FIRST(kind) ln_##kind##_get(scene, FIRST_ID(kind))

static ln_image pixel(void) {
    return NEW(image, .width = 1, .height = 1, .pixels = "rgba", .size = 4);
}

// One of each kind, with every default that there is to fill in.
static void add_everything(void) {
    static const ln_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    new_scene(NULL);
    ln_image image = pixel();
    NEW(material, .textures[LN_TEXTURE_EMISSIVE].image = image,
        .textures[LN_TEXTURE_SUBSURFACE].image = image);
    NEW(node, .name = "node");
    NEW(instance, .mesh = NEW(mesh, .vertex_count = 3, .positions = corners));
    NEW(light, .range = 5, .flicker.off_range = 2);
    NEW(lamp, .off_range = 2);
    NEW(billboard, .name = "billboard");
    NEW(emitter, .name = "emitter");
    NEW(decal, .name = "decal");
    NEW(fog_area, .name = "fog");
    must(ln_scene_set_environment(scene, &(ln_environment){.sky = image}, &error));
}

#define MEMBER(kind, member) \
    { #member, offsetof(ln_##kind##_desc, member), sizeof((ln_##kind##_desc *)0)->member }

typedef struct member {
    const char *name;
    size_t offset, size;
} member;

static void expect_member(const void *desc, const member *which, bool zero) {
    if (is_zero((const char *)desc + which->offset, which->size) != zero)
        fail_msg("%s is %szero", which->name, zero ? "not " : "");
}

// Each member is zeroed alone, and must stay so through another edit and a saved scene.
#define FADE_EACH(kind, ...)                                               \
    do {                                                                   \
        static const member members[] = {__VA_ARGS__};                     \
        for (size_t i = 0; i < sizeof members / sizeof *members; i++) {    \
            add_everything();                                              \
            ln_##kind##_desc desc = *FIRST(kind);                          \
            expect_member(&desc, &members[i], false);                      \
            memset((char *)&desc + members[i].offset, 0, members[i].size); \
            must(ln_##kind##_set(scene, FIRST_ID(kind), &desc, &error));   \
            desc = *FIRST(kind);                                           \
            must(ln_##kind##_set(scene, FIRST_ID(kind), &desc, &error));   \
            expect_member(FIRST(kind), &members[i], true);                 \
            save_and_load();                                               \
            expect_member(FIRST(kind), &members[i], true);                 \
        }                                                                  \
    } while (0)

static void every_member_of_a_light_can_fade_to_zero(void **state) {
    (void)state;
    FADE_EACH(light, MEMBER(light, color), MEMBER(light, intensity), MEMBER(light, specular),
              MEMBER(light, range), MEMBER(light, outer_angle), MEMBER(light, aspect),
              MEMBER(light, near_plane), MEMBER(light, box_size));
    FADE_EACH(fog_area, MEMBER(fog_area, fog.exponent));
}

static void every_member_of_a_surface_can_fade_to_zero(void **state) {
    (void)state;
    FADE_EACH(material, MEMBER(material, base_color), MEMBER(material, roughness),
              MEMBER(material, specular), MEMBER(material, specular_color), MEMBER(material, ior),
              MEMBER(material, shininess), MEMBER(material, emissive),
              MEMBER(material, normal_scale), MEMBER(material, occlusion_strength),
              MEMBER(material, height_scale), MEMBER(material, alpha_cutoff),
              MEMBER(material, subsurface), MEMBER(material, tints[2]),
              MEMBER(material, textures[LN_TEXTURE_EMISSIVE].scale));
    FADE_EACH(instance, MEMBER(instance, color));
}

static void every_member_of_an_effect_can_fade_to_zero(void **state) {
    (void)state;
    FADE_EACH(billboard, MEMBER(billboard, size), MEMBER(billboard, color),
              MEMBER(billboard, halo_source_size));
    FADE_EACH(decal, MEMBER(decal, size), MEMBER(decal, color));
    FADE_EACH(emitter, MEMBER(emitter, rate), MEMBER(emitter, life), MEMBER(emitter, min_size),
              MEMBER(emitter, max_size), MEMBER(emitter, size_keys), MEMBER(emitter, min_color),
              MEMBER(emitter, max_color), MEMBER(emitter, color_keys));
    ln_emitter_desc emitter = *FIRST(emitter);
    emitter.max_particles = 0;
    must(ln_emitter_set(scene, FIRST_ID(emitter), &emitter, &error));
    save_and_load();
    assert_int_equal(FIRST(emitter)->max_particles, 0);
}

// A plain zero there would stand for the light's own range.
static void so_can_the_range_while_off(void **state) {
    (void)state;
    add_everything();
    ln_light_desc light = *FIRST(light);
    ln_lamp_desc lamp = *FIRST(lamp);
    light.flicker.off_range = lamp.off_range = 0;
    must(ln_light_set(scene, FIRST_ID(light), &light, &error) &&
         ln_lamp_set(scene, FIRST_ID(lamp), &lamp, &error));
    save_and_load();
    assert_true(signbit(FIRST(light)->flicker.off_range) && signbit(FIRST(lamp)->off_range));
    lamp = *ln_lamp_get(scene, NEW(lamp, .out = true));
    assert_false(signbit(ln_lamp_get(scene, ln_lamp_create(scene, &lamp, &error))->off_range));
}

static void so_can_the_environment(void **state) {
    (void)state;
    add_everything();
    ln_environment environment = *ln_scene_get_environment(scene);
    environment.light_intensity = environment.fog.exponent = 0;
    environment.sky_color = (ln_color){0};
    must(ln_scene_set_environment(scene, &environment, &error));
    save_and_load();
    environment = *ln_scene_get_environment(scene);
    assert_true(environment.light_intensity == 0 && environment.fog.exponent == 0);
    assert_true(IS_ZERO(environment.sky_color));
}

static void so_can_a_scale_by_either_call(void **state) {
    (void)state;
    for (int quick = 0; quick < 2; quick++) {
        add_everything();
        ln_node node = ln_node_find(scene, "node");
        ln_node_desc desc = *ln_node_get(scene, node);
        desc.transform.scale = (ln_vec3){0};
        must(quick ? ln_node_set_transform(scene, node, &desc.transform)
                   : ln_node_set(scene, node, &desc, &error));
        save_and_load();
        ln_mat4 world = ln_node_world(scene, ln_node_find(scene, "node"));
        assert_true(is_zero(world.m, 15 * sizeof(float)) && world.m[15] == 1);
    }
}

static void what_is_written_from_zero_keeps_its_defaults(void **state) {
    (void)state;
    add_everything();
    must(ln_light_set(scene, FIRST_ID(light), &(ln_light_desc){.specular = LN_ZERO}, &error));
    assert_true(FIRST(light)->intensity == 1 && FIRST(light)->specular == 0);
    assert_float_equal(FIRST(light)->range, sqrtf(1000), 1e-3F);

    // So does a struct that replaces one within a copy.
    ln_node_desc node = *FIRST(node);
    node.transform = (ln_transform){.position.x = 1, .rotation.y = 1};
    must(ln_node_set(scene, FIRST_ID(node), &node, &error));
    assert_true(FIRST(node)->transform.scale.y == 1);
    must(ln_node_set_transform(scene, FIRST_ID(node), &(ln_transform){.position.x = 2}));
    assert_true(FIRST(node)->transform.scale.y == 1);

    // A default that comes with an image still comes when the image is added to a copy.
    ln_material plain = NEW(material, .name = "plain");
    ln_material_desc material = *ln_material_get(scene, plain);
    material.textures[LN_TEXTURE_EMISSIVE] = (ln_texture){.image = pixel()};
    must(ln_material_set(scene, plain, &material, &error));
    material = *ln_material_get(scene, plain);
    assert_true(material.emissive.y == 1 && material.textures[LN_TEXTURE_EMISSIVE].scale.x == 1);
    must(ln_scene_set_environment(scene, NULL, &error));
    ln_environment environment = *ln_scene_get_environment(scene);
    environment.sky = pixel();
    environment.fog = (ln_fog){.end = 9};
    must(ln_scene_set_environment(scene, &environment, &error));
    environment = *ln_scene_get_environment(scene);
    assert_true(environment.sky_color.g == 1 && environment.fog.exponent == 1);
}

// A light of 1,000 cd falls to 0.001 lux at 1,000 m.
static void a_chosen_range_is_chosen_again_until_it_is_changed(void **state) {
    (void)state;
    ln_light light = NEW(light, .intensity = LN_ZERO);
    ln_light_desc desc = *FIRST(light);
    desc.intensity = 1000;
    must(ln_light_set(scene, light, &desc, &error));
    assert_float_equal(FIRST(light)->range, sqrtf(1000), 1e-3F);
    desc = *FIRST(light);
    desc.range = 0;
    must(ln_light_set(scene, light, &desc, &error));
    assert_float_equal(FIRST(light)->range, 1000, 0.1F);

    desc = *FIRST(light);
    for (int step = 4; step >= 0; step--) {
        desc.range = (float)step;
        must(ln_light_set(scene, light, &desc, &error));
        assert_true(FIRST(light)->range == (float)step);
    }
}

static void files_mean_their_zeros(void **state) {
    (void)state;
    static const char gltf[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"n\","
        "\"scale\":[0,0,0],\"extensions\":{\"KHR_lights_punctual\":{\"light\":0}}}],"
        "\"extensions\":{\"KHR_lights_punctual\":{\"lights\":[{\"type\":\"point\","
        "\"intensity\":0,\"color\":[0,0,0]}]}}}";
    write_bytes(SCRATCH "zeros.gltf", gltf, sizeof gltf - 1);
    load(SCRATCH "zeros.gltf");
    ln_material_desc paint = *ln_material_get(scene, NEW(material, .name = "paint"));
    paint.specular = 0;
    must(ln_material_set(scene, ln_material_find(scene, "paint"), &paint, &error));
    static const char script[] = "lantern-materials 1\n"
                                 "material paint { base_color 0 0 0 0; roughness 0 }\n"
                                 "material other { reset; specular_color #000000 }\n";
    write_bytes(SCRATCH "zeros.lmat", script, sizeof script - 1);
    ln_script_report *report = ln_load_materials(scene, SCRATCH "zeros.lmat", &error);
    must(report != NULL);
    ln_script_report_destroy(report);
    save_and_load();
    assert_true(FIRST(light)->intensity == 0 && IS_ZERO(FIRST(light)->color));
    assert_true(IS_ZERO(ln_node_get(scene, ln_node_find(scene, "n"))->transform.scale));
    paint = *ln_material_get(scene, ln_material_find(scene, "paint"));
    assert_true(IS_ZERO(paint.base_color) && paint.roughness == 0 && paint.specular == 0);
    paint = *ln_material_get(scene, ln_material_find(scene, "other"));
    assert_true(IS_ZERO(paint.specular_color) && paint.roughness == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_member_of_a_light_can_fade_to_zero, new_scene),
        cmocka_unit_test_setup(every_member_of_a_surface_can_fade_to_zero, new_scene),
        cmocka_unit_test_setup(every_member_of_an_effect_can_fade_to_zero, new_scene),
        cmocka_unit_test_setup(so_can_the_range_while_off, new_scene),
        cmocka_unit_test_setup(so_can_the_environment, new_scene),
        cmocka_unit_test_setup(so_can_a_scale_by_either_call, new_scene),
        cmocka_unit_test_setup(what_is_written_from_zero_keeps_its_defaults, new_scene),
        cmocka_unit_test_setup(a_chosen_range_is_chosen_again_until_it_is_changed, new_scene),
        cmocka_unit_test_setup(files_mean_their_zeros, new_scene),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ln_scene_destroy(scene);
    return failed;
}
