/* What stands, hangs and lies in the rooms. */
#include "assets.h"
#include "material.h"

#define AISLE ((NAVE + BAY) / 2)

static void place_on_floor(map *level, const char *decal, vec at, double radius, double yaw) {
    place_decal(level, decal, at, turn(VEC(radius, 0, 0), yaw), turn(VEC(0, 0, -radius), yaw));
}

static void place_banner(map *level, int side, double z) {
    vec top = {side * (NAVE / 2 - 1.2), 5, z};
    place_static(level, "banner_pole", top, side > 0 ? 0 : PI, false);
    place_entity(level, "banner", top, side > 0 ? 0 : PI, NULL);
}

static void dress_pool(map *level) {
    double middle = (POOL_NEAR + POOL_FAR) / 2;
    place_plane(level, "water", VEC(-POOL_SIDE, WATER_LEVEL, POOL_FAR),
                VEC(POOL_SIDE, WATER_LEVEL, POOL_NEAR), grey(2));
    place_decal(level, "caustics", VEC(0, 0.02, middle), VEC(POOL_SIDE, 0, 0),
                VEC(0, 0, POOL_FAR - middle));
    place_entity(level, "candles", VEC(-POOL_SIDE, KERB, POOL_NEAR), 0, NULL);
    place_entity(level, "candles", VEC(POOL_SIDE, KERB, POOL_NEAR - 2.6), 2, NULL);
    place_entity(level, "candle_stand", VEC(-2.55, 0, -13.2), 0.3, NULL);
    place_static(level, "rubble", VEC(-3.9, 0, -12.4), 1, true);
    place_on_floor(level, "damp", VEC(2.6, 0, -12.5), 2.4, 0);
    place_on_floor(level, "moss", VEC(-2.9, 0, -10.6), 1.5, 1);
    place_on_floor(level, "fallen_leaves", VEC(2.9, 0.008, -8.4), 1.5, 0.4);
    for (int i = 0; i < 4; i++)
        place_static(level, "ivy",
                     VEC(i % 2 ? 2 - 0.2 * i : 0.3 * i - 2.1, 8.15 + 0.32 * i,
                         bay_z(OPEN_BAY) - 2.2 + 0.3 * i),
                     0.5 * i - 0.6, false);
}

static void dress_hall(map *level) {
    place_plane(level, "carpet", VEC(-1.1, 0.02, POOL_NEAR + 1.6), VEC(1.1, 0.02, -5), grey(2.2));
    place_plane(level, "carpet", VEC(-1.1, 0.02, HALL_END + 3.8), VEC(1.1, 0.02, POOL_FAR - 0.6),
                grey(2.2));
    place_plane(level, "carpet", VEC(AISLE - 1.1, 0.02, HALL_END + 1.5),
                VEC(AISLE + 0.9, 0.02, -1.5), grey(2));
    place_static(level, "altar", VEC(0, DAIS, HALL_END + 1.4), 0, true);
    place_entity(level, "orb", VEC(0, DAIS + 1, HALL_END + 1.5), 0, NULL);
    place_entity(level, "candles", VEC(-0.9, DAIS + 1, HALL_END + 1.6), 1, NULL);
    place_entity(level, "candles", VEC(0.9, DAIS + 1, HALL_END + 1.6), 3, NULL);
    for (int side = -1; side <= 1; side += 2) {
        place_entity(level, "brazier", VEC(side * 2, DAIS, HALL_END + 2.5), side, NULL);
        place_banner(level, side, -3 * BAY);
    }
    for (int bay = 2; bay < HALL_BAYS; bay += 2) {
        place_entity(level, "chandelier", VEC(AISLE, CHANDELIER_HEIGHT, bay_z(bay)), bay,
                     VARIABLE(ConnectedLight, candle_bounce) VARIABLE(ConnectionLightAmount, 0.07));
        place_entity(level, "bench", VEC(HALL_SIDE - 0.6, 0, bay_z(bay - 1)), -PI / 2, NULL);
    }
    place_entity(level, "chandelier", VEC(0, CHANDELIER_HEIGHT, bay_z(0)), 0, NULL);
    place_entity(level, "candle_stand", VEC(4.75, 0, -8.5), 0, NULL);
    place_entity(level, "candle_stand", VEC(-AISLE + 1.2, 0, HALL_END + 2.8), 1, NULL);
    place_entity(level, "candle_stand", VEC(-AISLE, 0, -1.5), 2, VARIABLE(Lit, false));
    place_entity(level, "bench", VEC(0.6 - HALL_SIDE, 0, bay_z(1)), PI / 2, NULL);
    place_decal(level, "moss", VEC(-HALL_SIDE, 0.6, -8.6), VEC(0, 0, -1.4), VEC(0, 1.1, 0));
    place_decal(level, "damp", VEC(-AISLE, 6, HALL_END), VEC(1.6, 0, 0), VEC(0, 3.5, 0));
    put_billboard(&level->entities, &(billboard){.material = "cobweb",
                                                 .position = {-NAVE / 2 + 1, 5.2, -BAY},
                                                 .color = grey(1),
                                                 .width = 1.2,
                                                 .height = 1.2,
                                                 .is_fixed = true});
}

static void dress_chapel(map *level) {
    double z = bay_z(CHAPEL_BAY), tomb = CHAPEL_START + 6.6;
    place_entity(level, "pierced_lantern", VEC(CHAPEL_START + BAY, LANTERN_HEIGHT, z), 0, NULL);
    place_static(level, "altar", VEC(tomb, 0, z), PI / 2, false);
    place_entity(level, "orb", VEC(tomb, 1, z), 0, NULL);
    place_entity(level, "candles", VEC(tomb - 0.2, 1, z - 0.9), 0, NULL);
    place_entity(level, "candles", VEC(tomb - 1.6, 0, z + 1.5), 2, NULL);
    place_entity(level, "bench", VEC(CHAPEL_START + 2.7, 0, z - 1.9), 0, NULL);
    place_plane(level, "carpet", VEC(tomb - 3.2, 0.02, z - 1.1), VEC(tomb - 1, 0.02, z + 1.1),
                grey(2.2));
}

static void dress_court(map *level) {
    for (int side = -1; side <= 1; side += 2) {
        place_entity(level, "brazier", VEC(side * 2.1, LANDING, COURT_START + 2.6), side, NULL);
        place_static(level, "ivy", VEC(side * 2.2, 7.4 + side, COURT_START + 0.2), 0, false);
        place_on_floor(level, "fallen_leaves", VEC(side * 2.5, LANDING, COURT_START + 4 + side),
                       1.8, side);
    }
}

void place_dressing(map *level) {
    dress_pool(level);
    dress_hall(level);
    dress_chapel(level);
    dress_court(level);
}
