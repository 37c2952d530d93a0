/* A .map file in the making. */
#ifndef DEMO_MAP_H
#define DEMO_MAP_H

#include "effects.h"

typedef struct map {
    buffer statics, primitives, decals, entities;
} map;

void place_static(map *level, const char *model, vec position, double yaw, bool casts_shadows);

/* `variables` are <Var> elements, or null. */
void place_entity(map *level, const char *entity, vec position, double yaw, const char *variables);

/* A level rectangle from `low`, whose texture repeats every `tile.x` and `tile.z` metres. */
void place_plane(map *level, const char *material, vec low, vec high, vec tile);

/* A rectangle lifted off the surface. From its front, the half extents point right and up. */
void place_decal(map *level, const char *material, vec center, vec right, vec up);

void place_fog(map *level, vec low, vec high, vec color, double opacity, double depth);
void place_start(map *level, const char *name, vec feet, vec towards);

/* `settings` are the attributes of <MapData>. */
void save_map(map *level, const char *name, const char *settings);

#endif
