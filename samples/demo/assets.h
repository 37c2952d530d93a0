/* The steps that make the level. Each is in the file of its name. */
#ifndef DEMO_ASSETS_H
#define DEMO_ASSETS_H

#include "map.h"
#include "plan.h"

/* A part of a model, in the stone of all mouldings. */
#define DRESSED_STONE \
    { .material = "dressed_stone", .tile = 2.2 }

void make_stone(void);
void make_glazing(void);
void make_finishes(void);
void make_translucents(void);
void make_light_images(void);
void make_architecture(void);
void make_furniture(void);
void make_lamps(void);
void make_particles(void);

void place_rooms(map *level);
void place_dressing(map *level);
void place_lighting(map *level);

#endif
