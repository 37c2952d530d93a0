#include "map_fixture.h"

#include <lantern/load.h>

#include <stdio.h>

#include <os/folder.h>

static const char *folder;
static char path[4096];

static FILE *create(const char *name, const char *extension) {
    snprintf(path, sizeof path, "%s/%s%s", folder, name, extension);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    return file;
}

void write_text(const char *name, const char *text) {
    FILE *file = create(name, "");
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void write_image(const char *name, int columns, int rows, const uint32_t *texels) {
    const uint8_t header[18] = {
        [2] = 2, [12] = (uint8_t)(4 * columns), [14] = (uint8_t)(4 * rows), [16] = 32, [17] = 0x28};
    FILE *file = create(name, ".tga");
    fwrite(header, sizeof header, 1, file);
    for (int y = 0; y < 4 * rows; y++) {
        for (int x = 0; x < 4 * columns; x++) {
            uint32_t t = texels[y / 4 * columns + x / 4];
            const uint8_t bgra[] = {(uint8_t)(t >> 8), (uint8_t)(t >> 16), (uint8_t)(t >> 24),
                                    (uint8_t)t};
            fwrite(bgra, sizeof bgra, 1, file);
        }
    }
    assert_int_equal(fclose(file), 0);
}

void write_flat_image(const char *name, uint32_t texel) {
    write_image(name, 1, 1, &texel);
}

void write_cube(const char *name) {
    static const uint32_t axes[] = {0xff0000ff, 0x00ff00ff, 0x0000ffff};
    for (int face = 0; face < 6; face++) {
        char full[64];
        snprintf(full, sizeof full, "%s_%s_%c", name, face % 2 ? "neg" : "pos", 'x' + face / 2);
        write_flat_image(full, axes[face / 2] ^ (face % 2 ? 0xffffff00 : 0));
    }
}

void write_material(const char *name, const char *head, const char *units, const char *variables) {
    FILE *file = create(name, ".mat");
    char key[32], value[32];
    int used = 0;
    fprintf(file, "<Material><Main %s/><TextureUnits>", head);
    for (; sscanf(units, " %31[^=]=%31s%n", key, value, &used) == 2; units += used)
        fprintf(file, "<%s File='%s.tga' Wrap='Clamp'/>", key, value);
    fputs("</TextureUnits><SpecificVariables>", file);
    for (; sscanf(variables, " %31[^=]=%31s%n", key, value, &used) == 2; variables += used)
        fprintf(file, "<Var Name='%s' Value='%s'/>", key, value);
    fputs("</SpecificVariables></Material>", file);
    assert_int_equal(fclose(file), 0);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static void empty_scene(void) {
    ln_draw_desc draw = fixture.draw;
    for (ln_fog_area it; (it = ln_fog_area_next(fixture.scene, (ln_fog_area){0})).id;)
        ln_fog_area_destroy(fixture.scene, it);
    reset_fixture(NULL);
    fixture.draw = draw;
}

void load_map(map_parts parts) {
    FILE *file = create("stage", ".map");
    fprintf(file,
            "<Level><MapData %s><MapContents><StaticObjects>%s</StaticObjects>"
            "<Primitives>%s</Primitives><Decals>%s</Decals><Entities>%s</Entities>"
            "</MapContents></MapData></Level>",
            or_empty(parts.settings), or_empty(parts.objects), or_empty(parts.planes),
            or_empty(parts.decals), or_empty(parts.entities));
    assert_int_equal(fclose(file), 0);
    empty_scene();
    ln_load_report *report = ln_load(fixture.scene, &(ln_load_desc){.path = path}, &fixture.error);
    if (!report)
        fail_msg("%s", fixture.error.message);
    else if (report->missing_count + report->warning_count > 0)
        fail_msg("%s", report->missing_count ? report->missing[0].name : report->warnings[0]);
    ln_load_report_destroy(report);
    ln_hand_lantern lantern = *ln_scene_get_hand_lantern(fixture.scene);
    lantern.hidden = true;
    ln_scene_set_hand_lantern(fixture.scene, &lantern, NULL);
}

ln_vec2 on_screen(ln_vec3 point) {
    const ln_view *view = &fixture.draw.moment.view;
    float half = view->lens.ortho_height > 0
                     ? view->lens.ortho_height / 2
                     : (view->position.z - point.z) * tanf(view->lens.fov / 2);
    return (ln_vec2){(point.x - view->position.x) / half, (point.y - view->position.y) / half};
}

ln_vec3 times(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

ln_vec3 weighted(ln_vec3 a, float x, ln_vec3 b, float y) {
    return (ln_vec3){a.x * x + b.x * y, a.y * x + b.y * y, a.z * x + b.z * y};
}

// The groups share one renderer, so each pipeline is compiled once.
int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: test_atmosphere SCRATCH_FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    folder = arguments[1];
    rhi_folder_make(folder);
    write_flat_image("white", 0xffffffff);
    write_flat_image("clay", 0x669933ff);
    write_flat_image("paint", 0x33669966);
    write_image("quarters", 2, 2, (uint32_t[]){0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff});
    write_cube("cube");
    write_material("white", "Type='SolidDiffuse'", "Diffuse=white", "");
    write_material("clay", "Type='SolidDiffuse'", "Diffuse=clay", "");
    write_material("paint", "Type='SolidDiffuse'", "Diffuse=paint", "");
    write_material("quarters", "Type='SolidDiffuse'", "Diffuse=quarters", "");
    if (open_fixture(NULL) != 0)
        return EXIT_FAILURE;
    int failures = run_surface_tests();
    failures += run_light_tests();
    failures += run_translucent_tests();
    failures += run_air_tests();
    close_fixture(NULL);
    return failures > 0;
}
