// Material scripts, and the cache of images.
#include <lantern/material_properties.h>
#include <lantern/save.h>

#include "scratch.h"

#define SCRIPT SCRATCH "scripts.lmat"
#define HEADING "lantern-materials 1\n"

static ln_scene *scene;
static ln_error error;

static int new_scene(void **state) {
    (void)state;
    ln_scene_destroy(scene);
    scene = ln_scene_create(NULL);
    return scene ? 0 : -1;
}

static bool apply(const char *text) {
    write_bytes(SCRIPT, text, strlen(text));
    ln_script_report *report = ln_load_materials(scene, SCRIPT, &error);
    ln_script_report_destroy(report);
    return report != NULL;
}

static const ln_material_desc *named(const char *name) {
    const ln_material_desc *desc = ln_material_get(scene, ln_material_find(scene, name));
    assert_non_null(desc);
    return desc;
}

#define assert_near(value, wanted) assert_float_equal(value, wanted, 1e-4F)

static void version_1_reads_as_written(void **state) {
    (void)state;
    ln_script_report *report = ln_load_materials(scene, FILES "version1.lmat", &error);
    assert_non_null(report);
    assert_true(report->material_count == 3 && report->created_count == 3);
    assert_int_equal(report->file_count, 2);
    expect_in(report->files[1], "pixel.tga");
    ln_script_report_destroy(report);

    const ln_material_desc *m = named("brass");
    assert_near(m->base_color.g, 0.21586F);
    assert_near(m->base_color.a, 128 / 255.0F);
    assert_true(m->shading == LN_SHADING_PHONG && m->metallic == 0.5F && m->roughness == 0 &&
                m->specular == 0.25F && m->shininess == 64 && m->emissive.x == 2 &&
                m->glow == 0.75F && m->normal_scale == 2 && m->normal_green_down &&
                m->occlusion_strength == 0.5F && m->height_scale == 0.125F &&
                m->subsurface.a == 0.5F && m->tints[2].x == 0 && m->tints[1].x == 1);
    assert_near(m->ior, 1.33F);
    assert_near(m->specular_color.z, 0.3F);
    const ln_texture *t = &m->textures[LN_TEXTURE_EMISSIVE];
    assert_memory_equal(ln_image_get(scene, t->image)->pixels, "\x0a\x14\x1e\xff", 4);
    assert_true(t->sampler.wrap_u == LN_WRAP_CLAMP && t->sampler.wrap_v == LN_WRAP_MIRROR &&
                t->sampler.mag_filter == LN_FILTER_LINEAR && t->sampler.no_mips &&
                t->sampler.mip_filter == LN_FILTER_NEAREST && t->uv_set == 1 &&
                t->offset.y == 0.5F && t->scale.y == 4);
    assert_near(t->rotation, 1.5708F);
    assert_true(m->uv_motions[0].kind == LN_UV_WAVE && m->uv_motions[0].axis == 1 &&
                m->uv_motions[0].speed == 3 && m->uv_motions[0].amplitude == 0.5F);

    m = named("tinted glass");
    const ln_render_state *s = &m->state;
    assert_true(m->shininess == 64 && m->blend == LN_BLEND_ALPHA && m->alpha_cutoff == 0.25F &&
                m->double_sided && !m->textures[LN_TEXTURE_EMISSIVE].image.id &&
                m->shader.parameters[3].z == 3);
    assert_true(s->cull == LN_CULL_FRONT && s->depth_test == LN_DEPTH_FARTHER &&
                s->depth_write == LN_DEPTH_WRITE_ON && s->depth_bias == 8 &&
                s->depth_bias_slope == -1.5F && s->preserve == (2 | 8) && s->alpha_to_coverage &&
                s->color_blend.source == LN_FACTOR_SOURCE_ALPHA &&
                s->color_blend.op == LN_BLEND_OP_REVERSE_SUBTRACT &&
                s->alpha_blend.source == LN_FACTOR_ZERO && s->alpha_blend.dest == LN_FACTOR_ONE);
    assert_true(s->blend_constant.g == 0.25F && s->clockwise_front && s->wireframe &&
                s->order == 3 && s->depth_bias_clamp == 0.25F && s->depth_clamp);
    const ln_stencil_state stencil = {
        .front = {LN_STENCIL_TEST_NOT_EQUAL, LN_STENCIL_OP_ZERO, LN_STENCIL_OP_INVERT,
                  LN_STENCIL_OP_INCREMENT_WRAP},
        .back.test = LN_STENCIL_TEST_ALWAYS,
        .reference = 0x12,
        .read_mask = 0x0f,
        .write_mask = 0xf0,
    };
    assert_memory_equal(&s->stencil, &stencil, sizeof stencil);
    assert_true(named("plain")->shininess == 32);
}

// Each is set alone, so a row that led to another's member or tag would show.
static void every_listed_property_is_scripted_and_saved(void **state) {
    for (const ln_material_property *p = ln_material_properties(); p->name; p++) {
        new_scene(state);
        assert_true(apply(HEADING "material m {}"));
        ln_material_desc wanted = *named("m");
        const float numbers[] = {0.375F, 0.25F, 0.125F, 0.75F};
        const char *words = p->type == LN_PROPERTY_NUMBER ? "0.375"
                            : p->type == LN_PROPERTY_RGB  ? "0.375 0.25 0.125"
                                                          : "0.375 0.25 0.125 0.75";
        const uint32_t second = 1;
        const void *value = numbers;
        if (p->type == LN_PROPERTY_SWITCH || p->type == LN_PROPERTY_CHOICE) {
            words = p->choices ? strchr(p->choices, '|') + 1 : "on";
            value = &second;
        }
        memcpy((char *)&wanted + p->offset, value, p->size);

        char text[256];
        snprintf(text, sizeof text, HEADING "material m { %s %.*s }", p->name,
                 (int)strcspn(words, "|"), words);
        ln_save_desc save = {.path = SCRATCH "scripts.lscene", .overwrite = true};
        assert_true(apply(text) && ln_save(scene, &save, &error));
        new_scene(state);
        ln_load_report_destroy(ln_load(scene, &(ln_load_desc){.path = save.path}, &error));
        for (const ln_material_property *q = ln_material_properties(); q->name; q++)
            if (memcmp((const char *)named("m") + q->offset, (char *)&wanted + q->offset,
                       q->size) != 0)
                fail_msg("%s is wrong after setting %s", q->name, p->name);
    }
    assert_true(apply(HEADING "material m { mirror 0.5 }") && named("m")->mirror == 0.5F);
}

static bool uses(ln_material_desc desc, const char *name) {
    const ln_material_property *property = ln_material_properties();
    while (strcmp(property->name, name) != 0)
        property++;
    return ln_material_uses(&desc, property);
}

static void a_property_knows_when_it_has_an_effect(void **state) {
    (void)state;
    ln_material_desc plain = {0}, other = {.shading = LN_SHADING_FLAT, .blend = LN_BLEND_CUTOUT};
    other.textures[LN_TEXTURE_HEIGHT].image.id = 1;
    assert_true(uses(plain, "mirror") && uses(other, "mirror"));
    assert_true(uses(plain, "roughness") && !uses(other, "roughness"));
    assert_true(!uses(plain, "shininess") && uses(other, "shininess"));
    assert_true(!uses(plain, "alpha_cutoff") && uses(other, "alpha_cutoff"));
    assert_true(uses(other, "height_scale") && !uses(other, "normal_scale"));
}

static void a_choice_ends_where_its_enum_does(void **state) {
    (void)state;
    ln_material_desc last = {.shading = LN_SHADING_AMNESIA_WATER, .blend = LN_BLEND_MULTIPLY_2X};
    assert_true(ln_material_create(scene, &last, &error).id);
    last.blend++;
    assert_false(ln_material_create(scene, &last, &error).id);
    expect_in(error.message, "its blend mode is unknown");
    last.shading++;
    assert_false(ln_material_create(scene, &last, &error).id);
    expect_in(error.message, "its shading mode is unknown");
}

static void loading_again_updates_in_place(void **state) {
    (void)state;
    ln_material_desc wood = {.name = "wood", .metallic = 0.25F, .roughness = 0.75F};
    ln_material first = ln_material_create(scene, &wood, NULL);
    ln_material twin = ln_material_create(scene, &wood, NULL);
    assert_true(apply(HEADING "material wood { roughness 0.5; shader toon.lsp }\nmaterial new {}"));
    assert_true(ln_material_get(scene, twin)->roughness == 0.5F);
    assert_true(named("wood")->metallic == 0.25F && named("wood")->shader.size > 0);

    assert_true(apply(HEADING "material wood { glow 2 }\nmaterial * { glow 1 }\nmaterial new {}"));
    assert_int_equal(ln_scene_count(scene).materials, 3);
    const ln_material_desc *now = ln_material_get(scene, first);
    assert_true(now->roughness == 0.75F && now->glow == 2 && !now->shader.package);
    assert_true(named("new")->glow == 1);

    assert_true(apply(HEADING));
    assert_true(named("wood")->glow == 0 && named("wood")->metallic == 0.25F);
}

static void errors_give_their_place_and_change_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"  roughnes 1 }", ":4:3: expected a material's property, not 'roughnes'"},
        {"roughness 0,5 }", ":4:11: expected a number such as 0.5, not '0,5'"},
        {"roughness 1e99 }", ":4:11: expected a number"},
        {"roughness 1 2 }", ":4:13: expected the end of the line"},
        {"base_color 1 1\n}", ":4:15: expected a number such as 0.5 before the end of the line"},
        {"base_color #12345 }", ":4:12: expected #rrggbb"},
        {"/* \xc3\xa9 */ blend x }", ":4:15: expected opaque|cutout|"},
        {"stencil { reference 256 } }", ":4:21: expected a whole number from 0 to 255"},
        {"stencil { read_mask 0 } }", ":4:21: expected a mask"},
        {"stencil { back { reference 1 } } }", ":4:18: expected test, fail"},
        {"order 1.5 }", ":4:7: expected a whole number"},
        {"tint 4 1 1 1 }", ":4:6: expected 0|1|2|3"},
        {"texture normal \"absent.png\" }", ":4:16: there is no file \"absent.png\""},
        {"texture normal toon.lsp }", ":4:16: "},
        {"texture reflection scripts.tga }", ":4:20: the reflection slot"},
        {"shader scripts.tga }", "is not a whole shader package"},
        {"shader \"toon.lsp }", ":4:8: this string isn't closed"},
        {"/* }", ":4:1: this comment is never closed"},
        {"", ":3:15: this '{' is never closed"},
        {"}\nmaterial old {}", ":5:10: there is already a material \"old\""},
        {"}\nmaterial a : b {}", ":5:14: no material \"b\""},
        {"mirror 1.5 }", ":3:10: material 'next': its mirror must be from 0 to 1, not 1.5"},
        {"blend cutout; depth_write off }", ":3:10: material 'next': the depth pass"},
    };
    write_pixel(SCRATCH "scripts.tga", 1, 2, 3);
    assert_true(apply(HEADING "material old { glow 1 }"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 HEADING "material old { glow 2; texture height scripts.tga }\nmaterial next {\n%s",
                 cases[i][0]);
        assert_false(apply(text));
        expect_in(error.message, "scripts.lmat:");
        expect_in(error.message, cases[i][1]);
        ln_scene_counts counts = ln_scene_count(scene);
        assert_true(counts.materials == 1 && counts.images == 0 && named("old")->glow == 1);
    }
    assert_false(apply("material a {}"));
    expect_in(error.message, ":1:1: expected the heading");
    assert_false(apply("lantern-materials 2"));
    assert_int_equal(error.code, LN_ERROR_UNSUPPORTED);
}

static void a_script_from_windows_reads_the_same(void **state) {
    (void)state;
    write_pixel(SCRATCH "windows.tga", 1, 2, 3);
    assert_true(apply("\xef\xbb\xbfLantern-Materials 1\r\nMATERIAL a\r\n{\r\n\tGlow\xc2\xa0+2\r\n"
                      "\ttexture base_color \"C:\\Art\\WINDOWS.TGA\"\r\n{ scale 2 2 }\r\n}"));
    assert_true(named("a")->glow == 2 && named("a")->textures[0].image.id &&
                named("a")->textures[0].scale.x == 2);
    assert_false(apply("lantern-materials 1\r\n\r\nmaterial a { x }"));
    expect_in(error.message, ":3:14:");
}

static void an_image_is_loaded_once(void **state) {
    (void)state;
    write_pixel(SCRATCH "once.tga", 1, 2, 3);
    ln_image image = ln_load_image(scene, SCRATCH "once.tga", NULL);
    assert_int_equal(ln_load_image(scene, SCRATCH "../content/./once.tga", NULL).id, image.id);
    for (int i = 0; i < 2; i++)
        assert_true(
            apply(HEADING "material a { texture height once.tga; texture normal once.tga }"));
    assert_int_equal(named("a")->textures[LN_TEXTURE_HEIGHT].image.id, image.id);
    // A normal map may be derived from its file, so it has a copy of its own.
    assert_int_equal(ln_scene_count(scene).images, 2);
}

static void an_image_reloads_in_place_or_not_at_all(void **state) {
    (void)state;
    write_pixel(SCRATCH "edited.tga", 1, 2, 3);
    ln_image image = ln_load_image(scene, SCRATCH "edited.tga", NULL);
    write_pixel(SCRATCH "edited.tga", 4, 5, 6);
    assert_true(ln_reload_image(scene, image, &error));
    write_bytes(SCRATCH "edited.tga", "cut", 3);
    assert_false(ln_reload_image(scene, image, &error));
    expect_in(error.message, "edited.tga: ");
    assert_memory_equal(ln_image_get(scene, image)->pixels, "\x04\x05\x06\xff", 4);
    assert_int_equal(ln_load_image(scene, SCRATCH "edited.tga", NULL).id, image.id);
    assert_false(ln_reload_image(scene, (ln_image){0}, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(version_1_reads_as_written, new_scene),
        cmocka_unit_test_setup(every_listed_property_is_scripted_and_saved, new_scene),
        cmocka_unit_test_setup(a_property_knows_when_it_has_an_effect, new_scene),
        cmocka_unit_test_setup(a_choice_ends_where_its_enum_does, new_scene),
        cmocka_unit_test_setup(loading_again_updates_in_place, new_scene),
        cmocka_unit_test_setup(errors_give_their_place_and_change_nothing, new_scene),
        cmocka_unit_test_setup(a_script_from_windows_reads_the_same, new_scene),
        cmocka_unit_test_setup(an_image_reloads_in_place_or_not_at_all, new_scene),
        cmocka_unit_test_setup(an_image_is_loaded_once, new_scene),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ln_scene_destroy(scene);
    return failures;
}
