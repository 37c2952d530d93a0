#include <os/text.h>

#include "commands.h"
#include "session/stage.h"

static void add_point(cJSON *object, const char *key, ln_vec3 point) {
    cJSON_AddItemToObject(object, key,
                          cJSON_CreateFloatArray((float[]){point.x, point.y, point.z}, 3));
}

static void add_name(cJSON *array, const char *name) {
    cJSON_AddItemToArray(array, cJSON_CreateString(name ? name : ""));
}

static void add_map_counts(cJSON *json, const ln_map_counts *map) {
    cJSON *counts = cJSON_AddObjectToObject(json, "map");
#define ADD(member) cJSON_AddNumberToObject(counts, #member, map->member)
    ADD(static_objects);
    ADD(static_loaded);
    ADD(planes);
    ADD(decals);
    ADD(entities);
    ADD(point_lights);
    ADD(spot_lights);
    ADD(box_lights);
    ADD(billboards);
    ADD(particle_systems);
    ADD(fog_areas);
    ADD(areas);
#undef ADD
}

static void add_problems(cJSON *json, const ln_load_report *report) {
    cJSON *missing = cJSON_AddArrayToObject(json, "missing");
    cJSON *askers = cJSON_AddObjectToObject(json, "missing_asked_by");
    for (uint32_t i = 0; i < report->missing_count; i++) {
        const ln_missing_asset *asset = &report->missing[i];
        add_name(missing, asset->name);
        cJSON *files = cJSON_AddArrayToObject(askers, asset->name);
        for (uint32_t j = 0; j < asset->asked_by_count; j++)
            add_name(files, asset->asked_by[j]);
    }
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (uint32_t i = 0; i < report->warning_count; i++)
        add_name(warnings, report->warnings[i]);
}

static void add_outside_files(cJSON *json, const ln_scene *scene) {
    cJSON *outside = cJSON_AddArrayToObject(json, "outside");
    uint32_t count;
    const ln_source_file *files = ln_scene_source_files(scene, &count);
    for (uint32_t i = 0; i < count; i++)
        if (files[i].outside)
            add_name(outside, files[i].path);
}

static cJSON *describe(const stage *loaded, ln_bounds bounds) {
    const ln_load_report *report = loaded->report;
    const ln_scene *scene = loaded->scene;
    ln_scene_counts counts = ln_scene_count(scene);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "triangles", (double)report->triangles);
    cJSON_AddNumberToObject(json, "materials", report->materials);
    cJSON_AddNumberToObject(json, "animations", report->animations);
    cJSON_AddNumberToObject(json, "meshes", counts.meshes);
    cJSON_AddNumberToObject(json, "instances", counts.instances);
    cJSON_AddNumberToObject(json, "images", counts.images);
    cJSON_AddNumberToObject(json, "lights", counts.lights);
    cJSON *box = cJSON_AddObjectToObject(json, "bounds");
    bool is_empty = bounds.min.x > bounds.max.x;
    add_point(box, "min", is_empty ? (ln_vec3){0} : bounds.min);
    add_point(box, "max", is_empty ? (ln_vec3){0} : bounds.max);
    if (report->map)
        add_map_counts(json, report->map);

    cJSON *cameras = cJSON_AddArrayToObject(json, "cameras");
    for (ln_camera camera = {0}; (camera = ln_camera_next(scene, camera)).id;)
        add_name(cameras, ln_camera_get(scene, camera)->name);
    cJSON *clips = cJSON_AddArrayToObject(json, "clips");
    for (ln_clip clip = {0}; (clip = ln_clip_next(scene, clip)).id;)
        add_name(clips, ln_clip_get(scene, clip)->name);
    add_problems(json, report);
    add_outside_files(json, scene);
    return json;
}

static void print_list(const cJSON *array, const char *separator) {
    for (const cJSON *item = array->child; item; item = item->next) {
        if (cJSON_IsNumber(item))
            printf("%.6g", item->valuedouble);
        else
            rhi_print(stdout, "%s", item->valuestring);
        fputs(item->next ? separator : "\n", stdout);
    }
}

/* Prints the numbers and the lists of an object, one a line. */
static void print_members(const cJSON *object, const cJSON *end) {
    for (const cJSON *item = object->child; item != end; item = item->next) {
        if (cJSON_IsNumber(item)) {
            rhi_print(stdout, "%-18s%.0f\n", item->string, item->valuedouble);
        } else if (cJSON_IsObject(item)) {
            print_members(item, NULL);
        } else if (item->child) {
            rhi_print(stdout, "%-18s", item->string);
            print_list(item, ", ");
        }
    }
}

static void print_text(const cJSON *json) {
    print_members(json, cJSON_GetObjectItem(json, "missing"));
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(json, "missing_asked_by")) {
        rhi_print(stdout, "missing: %s\n    asked for by ", item->string);
        print_list(item, "\n    asked for by ");
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(json, "outside")) {
        rhi_print(stdout, "outside: %s\n", item->valuestring);
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(json, "warnings")) {
        rhi_print(stdout, "warning: %s\n", item->valuestring);
    }
}

status command_info(const options *given) {
    stage loaded;
    TRY(stage_load(&loaded, given));
    ln_draw_desc draw;
    status result = stage_direct(&loaded, given, &draw);
    ln_bounds bounds = ln_scene_exact_bounds(loaded.scene);
    cJSON *json = result == STATUS_OK ? describe(&loaded, bounds) : NULL;
    stage_destroy(&loaded);
    TRY(result);
    if (given->json || !json)
        return print_json(json, stdout);
    print_text(json);
    cJSON_Delete(json);
    return STATUS_OK;
}
