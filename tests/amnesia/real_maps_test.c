// Published maps, and the game's own caches of its meshes, from LANTERN_TEST_DATA.
#include "../formats/loading.h"
#include "formats/hpl2/file_index.h"
#include "formats/hpl2/model.h"

static char folder[LN_MAX_PATH];

static void check_counts(char *row) {
    char path[LN_MAX_PATH];
    assert_true(ln_path_join(folder, strtok(row, "\t"), path));
    unsigned long expected[16];
    for (size_t i = 0; i < LN_COUNT_OF(expected); i++)
        expected[i] = strtoul(strtok(NULL, "\t"), NULL, 10);
    ln_scene *scene = ln_scene_create(NULL);
    ln_load_report *report = load(scene, path);
    const ln_map_counts *map = report->map;
    uint32_t counts[] = {map->static_objects,   map->planes,      map->decals,     map->entities,
                         map->point_lights,     map->spot_lights, map->box_lights, map->billboards,
                         map->particle_systems, map->fog_areas,   map->areas};
    for (size_t i = 0; i < LN_COUNT_OF(counts); i++)
        assert_int_equal(counts[i], expected[i]);
    assert_int_equal(map->static_loaded, expected[15]);
    assert_true(ln_scene_count(scene).lights >
                map->point_lights + map->spot_lights + map->box_lights);
    ln_load_report_destroy(report);
    ln_scene_destroy(scene);
}

static void maps_have_their_published_counts(void **state) {
    (void)state;
    char path[LN_MAX_PATH];
    ln_bytes table;
    assert_true(ln_path_join(folder, "counts.tsv", path) && ln_read_file(path, &table, NULL));
    int maps = 0;
    for (char *row = strchr((char *)table.data, '\n') + 1, *end; (end = strchr(row, '\n'));
         row = end + 1) {
        *end = '\0';
        check_counts(row);
        maps++;
    }
    assert_true(maps >= 10);
    free(table.data);
}

static ln_hpl_model read_model(const char *path, bool is_cache) {
    ln_bytes file;
    ln_error error;
    ln_hpl_model model = {0};
    assert_true(ln_read_file(path, &file, NULL));
    if (!(is_cache ? ln_hpl_read_msh : ln_hpl_read_dae)(file.data, file.size, &model, &error))
        fail_msg("%s: %s", path, error.message);
    free(file.data);
    return model;
}

// The largest difference in a corner's world position, normal or texture coordinate.
static float largest_difference(ln_hpl_model models[2], uint32_t number) {
    float largest = 0;
    for (uint32_t corner = 0; corner < models[0].submeshes.items[number].index_count; corner++) {
        float values[2][8];
        for (int i = 0; i < 2; i++) {
            ln_hpl_submesh *submesh = &models[i].submeshes.items[number];
            uint32_t vertex = submesh->indices[corner];
            glm_mat4_mulv3(models[i].nodes.items[submesh->node].world, submesh->positions[vertex],
                           1, values[i]);
            glm_vec3_normalize_to(submesh->normals[vertex], values[i] + 3);
            glm_vec2_copy(submesh->uvs[vertex], values[i] + 6);
        }
        for (int i = 0; i < 8; i++)
            largest = fmaxf(largest, fabsf(values[0][i] - values[1][i]));
    }
    return largest;
}

static bool compare_with_cache(void *compared, const char *path) {
    char cache[LN_MAX_PATH], materials[2][LN_MAX_PATH];
    ln_hpl_with_extension(path, "msh", cache);
    if (strcmp(ln_path_extension(path), "dae") != 0 ||
        rhi_file_get_status(cache).kind != RHI_FILE_REGULAR)
        return true;
    ln_hpl_model models[2] = {read_model(path, false), read_model(cache, true)};
    assert_int_equal(models[0].submeshes.count, models[1].submeshes.count);
    for (uint32_t i = 0; i < models[0].submeshes.count; i++) {
        const ln_hpl_submesh *ours = &models[0].submeshes.items[i],
                             *games = &models[1].submeshes.items[i];
        ln_hpl_with_extension(ln_path_name(ours->material), "mat", materials[0]);
        ln_hpl_with_extension(ln_path_name(games->material), "mat", materials[1]);
        assert_string_equal(ours->name, games->name);
        assert_string_equal(materials[0], materials[1]);
        assert_int_equal(ours->index_count, games->index_count);
        if (largest_difference(models, i) > 1e-3f)
            fail_msg("%s: %s differs by %g", path, ours->name, largest_difference(models, i));
    }
    ln_hpl_model_free(&models[0]);
    ln_hpl_model_free(&models[1]);
    ++*(int *)compared;
    return true;
}

static void collada_agrees_with_the_games_caches(void **state) {
    (void)state;
    char path[LN_MAX_PATH];
    int compared = 0;
    assert_true(ln_path_join(folder, "Deesice+xEngine", path) &&
                ln_walk_folder(path, compare_with_cache, &compared, NULL));
    print_message("%d meshes compared\n", compared);
    assert_true(compared >= 74);
}

int main(void) {
    const char *data = getenv("LANTERN_TEST_DATA");
    if (!data || !ln_path_join(data, "hpl2", folder))
        return 77;
    const struct CMUnitTest tests[] = {cmocka_unit_test(maps_have_their_published_counts),
                                       cmocka_unit_test(collada_agrees_with_the_games_caches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
