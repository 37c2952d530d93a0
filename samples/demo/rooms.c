/* The hall, the chapel off its right aisle and the court outside its door. */
#include "assets.h"
#include "glazing.h"
#include "plan.h"

static const vec PAVING_TILE = {4, 0, 4};

static void place_window(map *level, const window *kind, vec foot, double yaw) {
    char glass[64];
    snprintf(glass, sizeof glass, "%s_glass", kind->name);
    place_static(level, kind->name, foot, yaw, false);
    place_static(level, glass, foot, yaw, false);
}

static void place_hall(map *level) {
    double aisle = (NAVE + BAY) / 2;
    place_plane(level, "paving", VEC(-HALL_SIDE, 0, HALL_END), VEC(HALL_SIDE + WALL_DEPTH, 0, 0),
                PAVING_TILE);
    for (int bay = 0; bay < HALL_BAYS; bay++) {
        double z = bay_z(bay);
        place_static(level, bay == OPEN_BAY ? "fallen_vault" : "nave_vault", VEC(0, 0, z), 0,
                     false);
        place_static(level, "aisle_vault", VEC(-aisle, 0, z), 0, false);
        place_static(level, "aisle_vault", VEC(aisle, 0, z), 0, false);
        place_window(level, &side_window, VEC(-HALL_SIDE, 0, z), PI / 2);
        if (bay == CHAPEL_BAY)
            place_static(level, "wall_door", VEC(HALL_SIDE, 0, z), -PI / 2, false);
        else
            place_window(level, &side_window, VEC(HALL_SIDE, 0, z), -PI / 2);
    }
    for (int side = -1; side <= 1; side += 2) {
        for (int row = 0; row <= HALL_BAYS; row++) {
            place_static(level, "pillar", VEC(side * NAVE / 2, 0, -row * BAY), 0, true);
            place_static(level, "pillar", VEC(side * (HALL_SIDE + 0.1), 0, -row * BAY), 0, false);
        }
        place_static(level, "wall_plain", VEC(side * aisle, 0, HALL_END), 0, false);
        place_static(level, "wall_plain", VEC(side * aisle, 0, 0), PI, false);
    }
    place_window(level, &great_window, VEC(0, 0, HALL_END), 0);
    place_static(level, "wall_entrance", grey(0), PI, false);
    place_static(level, "landing", grey(0), PI, true);
    place_static(level, "dais", VEC(0, 0, HALL_END), 0, true);
    place_static(level, "pool_kerb", grey(0), 0, true);
    place_plane(level, "mosaic", VEC(-POOL_SIDE, 0.02, POOL_FAR), VEC(POOL_SIDE, 0.02, POOL_NEAR),
                grey(1.4));
}

static void place_chapel(map *level) {
    double z = bay_z(CHAPEL_BAY), end = CHAPEL_START + 2 * BAY;
    place_plane(level, "paving", VEC(CHAPEL_START - WALL_DEPTH, 0, z - BAY / 2),
                VEC(end, 0, z + BAY / 2), PAVING_TILE);
    place_static(level, "wall_door", VEC(CHAPEL_START, 0, z), PI / 2, false);
    place_window(level, &side_window, VEC(end, 0, z), -PI / 2);
    for (int bay = 0; bay < 2; bay++) {
        double x = CHAPEL_START + (bay + 0.5) * BAY;
        place_static(level, "aisle_vault", VEC(x, 0, z), 0, false);
        place_static(level, "wall_plain", VEC(x, 0, z - BAY / 2), 0, false);
        place_static(level, "wall_plain", VEC(x, 0, z + BAY / 2), PI, false);
    }
    for (int row = 0; row <= 2; row++)
        for (int side = -1; side <= 1; side += 2)
            place_static(level, "pillar",
                         VEC(CHAPEL_START + row * BAY, 0, z + side * (BAY / 2 + 0.1)), 0, false);
}

static void place_court(map *level) {
    double end = COURT_START + 2 * BAY, side_x = NAVE / 2 + BAY;
    place_plane(level, "paving", VEC(-side_x, LANDING, 0.05), VEC(side_x, LANDING, end),
                PAVING_TILE);
    place_static(level, "wall_entrance", VEC(0, 0, COURT_START), 0, false);
    for (int side = -1; side <= 1; side += 2) {
        place_window(level, &side_window, VEC(side * (NAVE + BAY) / 2, LANDING, COURT_START), 0);
        place_static(level, "pillar", VEC(side * NAVE / 2, LANDING, COURT_START), 0, false);
    }
}

void place_rooms(map *level) {
    place_hall(level);
    place_chapel(level);
    place_court(level);
    place_start(level, "entrance", VEC(1.5, LANDING, -2.9), VEC(-2.6, 0, HALL_END));
    place_start(level, "altar", VEC(-1.6, DAIS, HALL_END + 2.8), VEC(1, 0, 0));
    place_start(level, "aisle", VEC(-5.6, 0, -3.5), VEC(-3, 0, HALL_END));
    place_start(level, "chapel", VEC(CHAPEL_START - 0.4, 0, bay_z(CHAPEL_BAY) + 0.5),
                VEC(CHAPEL_START + 2 * BAY, 0, bay_z(CHAPEL_BAY) - 0.3));
    place_start(level, "court", VEC(3, LANDING, COURT_START + 9), VEC(-0.5, 0, 0));
}
