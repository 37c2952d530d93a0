#include "map.h"

void place_static(map *level, const char *model, vec position, double yaw, bool casts_shadows) {
    put_placed(&level->statics, "StaticObject", NULL, position, VEC(0, yaw, 0));
    put(&level->statics, " Filename=\"models/%s.dae\" CastShadows=\"%s\" />\n", model,
        casts_shadows ? "true" : "false");
}

void place_entity(map *level, const char *entity, vec position, double yaw, const char *variables) {
    char name[64];
    snprintf(name, sizeof name, "%s_%zu", entity, level->entities.size);
    put_placed(&level->entities, "Entity", name, position, VEC(0, yaw, 0));
    put(&level->entities,
        " Filename=\"entities/%s.ent\">\n<UserVariables>\n%s</UserVariables>\n</Entity>\n", entity,
        variables ? variables : "");
}

void place_plane(map *level, const char *material, vec low, vec high, vec tile) {
    double x = high.x - low.x, z = high.z - low.z, u = x / tile.x, v = z / tile.z;
    put_placed(&level->primitives, "Plane", NULL, low, grey(0));
    put(&level->primitives,
        " Material=\"textures/%s.mat\" CastShadows=\"false\" StartCorner=\"0 0 0\" EndCorner=\"%g "
        "0 %g\" Corner1UV=\"0 %g\" Corner2UV=\"0 0\" Corner3UV=\"%g 0\" Corner4UV=\"%g %g\" />\n",
        material, x, z, v, u, u, v);
}

void place_decal(map *level, const char *material, vec center, vec right, vec up) {
    vec normal = unit(cross(right, up));
    buffer *out = &level->decals;
    put_placed(out, "Decal", NULL, center, grey(0));
    put(out,
        " Material=\"textures/%s.mat\">\n<DecalMesh NumVerts=\"4\" NumInds=\"6\">\n<Positions "
        "Array=\"",
        material);
    for (int corner = 0; corner < 4; corner++) {
        vec at = advance(advance(center, right, corner % 2 ? 1 : -1), up, corner < 2 ? 1 : -1);
        put(out, "%.4f %.4f %.4f 1 ", XYZ(advance(at, normal, 0.008)));
    }
    put(out, "\" />\n<Normals Array=\"");
    for (int corner = 0; corner < 4; corner++)
        put(out, "%.4f %.4f %.4f ", XYZ(normal));
    put(out, "\" />\n<Tangents Array=\"");
    for (int corner = 0; corner < 4; corner++)
        put(out, "%.4f %.4f %.4f -1 ", XYZ(unit(right)));
    put(out, "\" />\n<TexCoords Array=\"0 0 0 1 0 0 0 1 0 1 1 0\" />\n<Indices Array=\"0 1 3 3 2 "
             "0\" />\n</DecalMesh>\n</Decal>\n");
}

void place_fog(map *level, vec low, vec high, vec color, double opacity, double depth) {
    put_placed(&level->entities, "FogArea", NULL, mix(low, high, 0.5), grey(0));
    put(&level->entities,
        " Scale=\"%g %g %g\" Color=\"%g %g %g %g\" Start=\"0\" End=\"%g\" FalloffExp=\"1\" />\n",
        XYZ(subtract(high, low)), XYZ(color), opacity, depth);
}

void place_start(map *level, const char *name, vec feet, vec towards) {
    put_placed(&level->entities, "Area", name, feet,
               VEC(0, atan2(towards.x - feet.x, towards.z - feet.z), 0));
    put(&level->entities, " AreaType=\"PlayerStart\" />\n");
}

void save_map(map *level, const char *name, const char *settings) {
    buffer out = {0};
    put(&out, "<Level>\n<MapData %s>\n<MapContents>\n", settings);
    put_element(&out, "StaticObjects", &level->statics);
    put_element(&out, "Primitives", &level->primitives);
    put_element(&out, "Decals", &level->decals);
    put_element(&out, "Entities", &level->entities);
    put(&out, "</MapContents>\n</MapData>\n</Level>\n");
    save(&out, "maps/%s.map", name);
}
