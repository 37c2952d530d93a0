// Outside files through the C API, and the search. tests/limits/test_downloads.py tries each
// format.
#include "loading.h"

#include <lantern/renderer.h>
#include <lantern/save.h>

#define ELSEWHERE "../../amnesia/files/game/assets"
#define PHOTO ELSEWHERE "/frame01.tga"

static ln_error error;

static bool load_model(ln_scene *scene, const char *image, const char *assets) {
    char text[512];
    int size = snprintf(text, sizeof text,
                        "{\"asset\":{\"version\":\"2.0\"},\"images\":[{\"uri\":\"%s\"}],"
                        "\"textures\":[{\"source\":0}],"
                        "\"materials\":[{\"emissiveTexture\":{\"index\":0}}]}",
                        image);
    ln_load_desc desc = {
        .path = "a.gltf", .asset_folders = &assets, .asset_folder_count = !!assets};
    ln_load_report *report =
        ln_load_bytes(scene, &desc, (ln_bytes){(uint8_t *)text, (size_t)size}, &error);
    ln_load_report_destroy(report);
    return report != NULL;
}

static bool saves(const ln_scene *scene) {
    ln_save_desc desc = {.path = SCRATCH_FOLDER "/sources.lscene", .overwrite = true};
    bool saved = ln_save(scene, &desc, &error);
    assert_true(saved || error.code == LN_ERROR_OUTSIDE);
    return saved;
}

static void every_file_is_listed_once(void **state) {
    ln_load_report_destroy(load(*state, "house.obj"));
    ln_load_report_destroy(load(*state, "./house.obj"));
    assert_true(ln_load_image(*state, PHOTO, NULL).id);
    static const char *const names[] = {"house.obj", "house paint.mtl", "four colors.png",
                                        "ramp.png", "frame01.tga"};
    uint32_t count;
    const ln_source_file *files = ln_scene_source_files(*state, &count);
    assert_int_equal(count, LN_COUNT_OF(names));
    for (uint32_t i = 0; i < count; i++) {
        assert_string_equal(ln_path_name(files[i].path), names[i]);
        assert_false(files[i].outside);
    }
}

static void a_cached_image_stays_outside(void **state) {
    ln_scene *scene = *state;
    assert_true(load_model(scene, PHOTO, NULL) && load_model(scene, PHOTO, NULL));
    assert_int_equal(ln_scene_count(scene).images, 1);
    assert_false(saves(scene));
    ln_image_destroy(scene, ln_image_next(scene, (ln_image){0}));
    assert_true(saves(scene));

    assert_true(load_model(scene, PHOTO, NULL) && load_model(scene, "ramp.png", "."));
    assert_false(saves(scene));
    assert_true(ln_scene_add_asset_folder(scene, ELSEWHERE, NULL) && saves(scene));
}

static void only_a_new_name_makes_an_image_the_programs_own(void **state) {
    assert_true(load_model(*state, PHOTO, NULL));
    ln_image image = ln_image_next(*state, (ln_image){0});
    ln_image_desc desc = *ln_image_get(*state, image);
    assert_true(ln_image_set(*state, image, &desc, NULL) && !saves(*state));
    desc = *ln_image_get(*state, image);
    desc.name = "mine";
    assert_true(ln_image_set(*state, image, &desc, NULL) && saves(*state));
}

static void asset_folders_serve_one_load(void **state) {
    assert_true(load_model(*state, PHOTO, ELSEWHERE) && saves(*state));
    assert_true(load_model(*state, ELSEWHERE "/frame02.tga", NULL));
    assert_false(saves(*state));
}

static rhi_device *null_device(const char *capture_path) {
    rhi_device *device;
    rhi_device_desc desc = {.backend = "null", .capture_path = capture_path};
    assert_int_equal(rhi_device_create(&desc, &device), RHI_OK);
    assert_int_equal(rhi_device_get_info(device)->capturing, capture_path != NULL);
    return device;
}

static ln_renderer *renderer_of(rhi_device *device, ln_scene *scene) {
    return ln_renderer_create(&(ln_renderer_desc){.device = device, .scene = scene}, &error);
}

static void a_device_that_captures_draws_no_outside_file(void **state) {
    rhi_device *plain = null_device(NULL);
    rhi_device *capturing = null_device(SCRATCH_FOLDER "/sources.capture");
    assert_int_equal(rhi_device_get_info(plain)->features,
                     rhi_device_get_info(capturing)->features);
    ln_renderer *shown = renderer_of(plain, *state);
    assert_true(shown && load_model(*state, PHOTO, NULL));
    assert_null(renderer_of(capturing, *state));
    assert_int_equal(error.code, LN_ERROR_OUTSIDE);
    assert_mentions(error.message, "game/assets allows it");
    assert_true(ln_scene_add_asset_folder(*state, ELSEWHERE, NULL));
    ln_renderer *captured = renderer_of(capturing, *state);
    assert_non_null(captured);
    ln_renderer_destroy(captured);
    ln_renderer_destroy(shown);
    rhi_device_destroy(capturing);
    rhi_device_destroy(plain);
}

static void a_scene_that_is_captured_takes_nothing_from_outside(void **state) {
    ln_scene *scene = *state;
    rhi_device *device = null_device(SCRATCH_FOLDER "/sources.capture");
    ln_renderer *first = renderer_of(device, scene), *second = renderer_of(device, scene);
    assert_true(first && second);
    ln_renderer_destroy(first);
    assert_false(load_model(scene, PHOTO, NULL));
    assert_true(error.code == LN_ERROR_OUTSIDE && ln_scene_count(scene).images == 0);

    // As if its file had been replaced by a link.
    assert_true(load_model(scene, "ramp.png", NULL));
    ln_image image = ln_image_next(scene, (ln_image){0});
    assert_true(ln_reload_image(scene, image, NULL));
    ln_image_desc renamed = *ln_image_get(scene, image);
    renamed.name = PHOTO;
    assert_true(ln_image_set(scene, image, &renamed, NULL));
    assert_false(ln_reload_image(scene, image, &error));
    assert_true(error.code == LN_ERROR_OUTSIDE && saves(scene));
    ln_renderer_destroy(second);
    rhi_device_destroy(device);
    assert_true(ln_reload_image(scene, image, NULL));
    assert_false(saves(scene));
}

static void a_folder_is_listed_once(void **state) {
    (void)state;
    static const char *const references[] = {"RAMP.png", "../FILES/Ramp.PNG",
                                             "..\\files\\.\\RAMP.PNG", "C:/art/rAmp.png"};
    ln_search search = {0};
    char found[LN_MAX_PATH];
    for (size_t i = 0; i < LN_COUNT_OF(references); i++)
        assert_true(ln_find_file(&search, ".", references[i], found) &&
                    rhi_file_get_status(found).kind == RHI_FILE_REGULAR);
    assert_false(ln_find_file(&search, ".", "gone.png", found));
    assert_in_range(search.listed.count, 1, 2);
    ln_search_free(&search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(every_file_is_listed_once),
        SCENE_TEST(a_cached_image_stays_outside),
        SCENE_TEST(only_a_new_name_makes_an_image_the_programs_own),
        SCENE_TEST(asset_folders_serve_one_load),
        SCENE_TEST(a_device_that_captures_draws_no_outside_file),
        SCENE_TEST(a_scene_that_is_captured_takes_nothing_from_outside),
        SCENE_TEST(a_folder_is_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
