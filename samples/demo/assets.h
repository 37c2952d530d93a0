/* The steps that make the level. Each is in the file of its name. */
#ifndef DEMO_ASSETS_H
#define DEMO_ASSETS_H

#include "map.h"

void make_stone(void);
void make_glazing(void);
void make_architecture(void);

void place_rooms(map *level);
void place_lighting(map *level);

#endif
