// .map files: the level itself.
#include "formats/hpl2/values.h"

// One of the lists through which a map names files by number.
typedef struct file_table {
    ln_string_map rows; // by Id
    LN_ARRAY(const char *) paths;
} file_table;

static file_table read_table(ln_hpl_level *level, const ln_xml_element *contents,
                             const char *name) {
    file_table table = {0};
    LN_XML_EACH (file, ln_xml_child(contents, name), "File")
        ln_hpl_check_memory(level, ln_array_push(&table.paths, ln_xml_string(file, "Path")) &&
                                       ln_string_map_put(&table.rows, ln_xml_string(file, "Id"),
                                                         table.paths.count - 1));
    return table;
}

static void free_table(file_table *table) {
    ln_string_map_free(&table->rows);
    ln_array_free(&table->paths);
}

static const char *file_of(ln_hpl_tag tag, const file_table *table, const char *index_name,
                           const char *path_name) {
    const char *id = ln_xml_string(tag.element, index_name);
    uint32_t row;
    if (!*id || *id == '-')
        return ln_xml_string(tag.element, path_name);
    if (ln_string_map_get(&table->rows, id, &row))
        return table->paths.items[row];
    ln_hpl_warn(tag.file, tag.element, "%s %s isn't in the map's list of files", index_name, id);
    return "";
}

static void place_static_objects(ln_hpl_level *level, const ln_xml_element *contents,
                                 ln_map_counts *counts) {
    file_table files = read_table(level, contents, "FileIndex_StaticObjects");
    LN_XML_EACH (element, ln_xml_child(contents, "StaticObjects"), "StaticObject") {
        if (level->failed)
            break;
        ln_hpl_tag tag = {level->map, element};
        ln_hpl_asset *model =
            ln_hpl_need(level->map, LN_HPL_MODEL, file_of(tag, &files, "FileIndex", "Filename"));
        ln_node_desc node = {.name = ln_xml_string(element, "Name"),
                             .parent = level->loader->report->root,
                             .transform = ln_hpl_placement(tag)};
        if (!model)
            node.transform.scale = LN_HPL_ONES;
        ln_instance_desc instance = {.node = ln_hpl_create_node(level->map, &node),
                                     .no_shadow =
                                         !ln_hpl_bool(ln_hpl_attribute(tag, "CastShadows"), true)};
        if (model)
            ln_hpl_place_rigid(model, instance);
        else
            ln_hpl_place_marker(level, instance.node, (ln_lamp){0});
        counts->static_objects++;
        counts->static_loaded += model != NULL;
    }
    free_table(&files);
}

static void place_primitives(ln_hpl_level *level, const ln_xml_element *contents,
                             ln_map_counts *counts) {
    LN_XML_EACH (element, ln_xml_child(contents, "Primitives"), "Plane") {
        if (!level->failed)
            ln_hpl_place_plane(level, element);
        counts->planes++;
    }
    file_table files = read_table(level, contents, "FileIndex_Decals");
    LN_XML_EACH (element, ln_xml_child(contents, "Decals"), "Decal") {
        if (!level->failed)
            ln_hpl_place_decal(
                level, element,
                file_of((ln_hpl_tag){level->map, element}, &files, "MaterialIndex", "Material"));
        counts->decals++;
    }
    free_table(&files);
}

static void place_entities(ln_hpl_level *level, const ln_xml_element *contents,
                           ln_map_counts *counts) {
    const ln_xml_element *list = ln_xml_child(contents, "Entities");
    ln_string_map lights = {0};
    ln_hpl_place_attachments(
        level->map, list,
        &(ln_hpl_mount){.parent = level->loader->report->root, .spread = LN_HPL_ONES}, &lights);
    file_table files = read_table(level, contents, "FileIndex_Entities");
    LN_XML_EACH (element, list, "Entity")
        if (!level->failed)
            ln_hpl_place_entity(
                level, element,
                file_of((ln_hpl_tag){level->map, element}, &files, "FileIndex", "Filename"),
                &lights);
    free_table(&files);
    ln_string_map_free(&lights);
    ln_hpl_place_player(level, list);

    counts->entities = ln_xml_count(list, "Entity");
    counts->point_lights = ln_xml_count(list, "PointLight");
    counts->spot_lights = ln_xml_count(list, "SpotLight");
    counts->box_lights = ln_xml_count(list, "BoxLight");
    counts->billboards = ln_xml_count(list, "Billboard");
    counts->particle_systems = ln_xml_count(list, "ParticleSystem");
    counts->fog_areas = ln_xml_count(list, "FogArea");
    counts->areas = ln_xml_count(list, "Area");
}

static void set_environment(ln_hpl_tag data) {
    ln_environment environment = {.color_space = LN_COLOR_DISPLAY, .sky_color = {0, 0, 0, 1}};
    if (ln_hpl_bool(ln_hpl_attribute(data, "FogActive"), false)) {
        ln_range depths = ln_hpl_range(data, "FogStart", "FogEnd");
        environment.fog =
            (ln_fog){.color = ln_hpl_color(ln_hpl_attribute(data, "FogColor"), LN_HPL_WHITE),
                     .start = depths.min,
                     .end = depths.max,
                     .exponent = ln_hpl_float(ln_hpl_attribute(data, "FogFalloffExp"), 1)};
        environment.fog_culls = ln_hpl_bool(ln_hpl_attribute(data, "FogCulling"), true);
    }
    if (ln_hpl_bool(ln_hpl_attribute(data, "SkyBoxActive"), false)) {
        ln_hpl_image_request request = {.reference = ln_xml_string(data.element, "SkyBoxTexture"),
                                        .cube = true};
        environment.sky = ln_hpl_image(data.file, &request);
        ln_color color = ln_hpl_color(ln_hpl_attribute(data, "SkyBoxColor"), LN_HPL_WHITE);
        float stand_in = *request.reference && !environment.sky.id ? 0.25f : 1;
        environment.sky_color =
            (ln_color){color.r * stand_in, color.g * stand_in, color.b * stand_in, 1};
    }
    ln_hpl_level *level = data.file->level;
    ln_hpl_made(data.file, ln_scene_set_environment(level->scene, &environment, &level->refusal));
}

static bool read_level(ln_hpl_level *level, ln_bytes file) {
    ln_loader *loader = level->loader;
    level->map = ln_hpl_asset_at(level, LN_HPL_MAP, loader->desc->path);
    if (!level->map || !ln_hpl_parse_xml(level->map, file, loader->error))
        return false;
    const ln_xml_element *data = ln_xml_child(level->map->root, "MapData");
    const ln_xml_element *contents = ln_xml_child(data, "MapContents");
    if (!contents)
        return ln_fail_format(loader->error, "<Level> holds no <MapData> with <MapContents>");
    ln_hpl_find_game(level);
    ln_hpl_read_ahead(level);

    ln_map_counts *counts = &loader->storage->map;
    loader->report->map = counts;
    set_environment((ln_hpl_tag){level->map, data});
    place_static_objects(level, contents, counts);
    place_primitives(level, contents, counts);
    place_entities(level, contents, counts);
    // Meshes are finished from the models' memory, which goes with the level.
    return ln_hpl_check_memory(level, !level->index.out_of_memory) &&
           ln_loader_finish_assets(loader);
}

bool ln_read_map(ln_loader *loader, ln_bytes file) {
    ln_hpl_level level = {.loader = loader, .scene = loader->scene};
    bool succeeded = read_level(&level, file);
    ln_hpl_free_assets(&level);
    ln_hpl_index_free(&level.index);
    return succeeded;
}
