/* The hall, the chapel off its right aisle and the court outside its door. */
#include "assets.h"
#include "glazing.h"

static const vec PAVING_TILE = {4, 0, 4};

static void place_window(map *level, const window *kind, vec foot, double yaw) {
    char glass[64];
    snprintf(glass, sizeof glass, "%s_glass", kind->name);
    place_static(level, kind->name, foot, yaw, false);
    place_static(level, glass, foot, yaw, false);
    if (kind == &great_window)
        put_billboard(&level->entities,
                      &(billboard){.material = "rivulets",
                                   .position = add(
                                       foot, turn(add(window_middle(kind), VEC(0, 0, 0.02)), yaw)),
                                   .color = grey(1),
                                   .width = 2 * kind->opening.half_width,
                                   .height = 2 * (window_middle(kind).y - kind->opening.sill),
                                   .is_fixed = true,
                                   .yaw = yaw});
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
            bool is_free = row > 0 && row < HALL_BAYS;
            place_static(level, is_free ? "pillar" : "wall_pillar",
                         VEC(side * NAVE / 2, 0, -row * BAY), row ? 0 : PI, is_free);
            place_static(level, "wall_pillar", VEC(side * (HALL_SIDE + 0.05), 0, -row * BAY),
                         -side * PI / 2, false);
        }
        place_static(level, "wall_plain", VEC(side * aisle, 0, HALL_END), 0, false);
        place_window(level, &side_window, VEC(side * aisle, 0, 0), PI);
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
            place_static(level, "wall_pillar",
                         VEC(CHAPEL_START + row * BAY, 0, z + side * (BAY / 2 + 0.05)),
                         side > 0 ? PI : 0, false);
}

/* Open to the sky, between low walls. */
static void place_court(map *level) {
    double end = COURT_START + 2 * BAY, aisle = (NAVE + BAY) / 2;
    place_plane(level, "paving", VEC(-HALL_SIDE, LANDING, 0.05), VEC(HALL_SIDE, LANDING, end),
                PAVING_TILE);
    place_static(level, "wall_entrance", VEC(0, 0, COURT_START), 0, false);
    place_static(level, "wall_of_court", VEC(0, LANDING, end), PI, false);
    for (int side = -1; side <= 1; side += 2) {
        place_window(level, &side_window, VEC(side * aisle, 0, COURT_START), 0);
        place_static(level, "buttress", VEC(side * NAVE / 2, 0, COURT_START), 0, false);
        place_static(level, "buttress", VEC(side * HALL_SIDE, 0, COURT_START), 0, false);
        place_static(level, "wall_of_court",
                     VEC(side * HALL_SIDE, LANDING - 0.02, COURT_START + HALL_SIDE), -side * PI / 2,
                     false);
    }
}

void place_rooms(map *level) {
    place_hall(level);
    place_chapel(level);
    place_court(level);
    place_start(level, "entrance", VEC(0.9, LANDING, -3.1), VEC(-1.2, 0, HALL_END));
    place_start(level, "altar", VEC(-0.5, DAIS, HALL_END + 2.9), VEC(0.8, 0, 0));
    place_start(level, "aisle", VEC(-6.6, 0, -5.6), VEC(1, 0, HALL_END));
    place_start(level, "chapel", VEC(CHAPEL_START - 0.4, 0, bay_z(CHAPEL_BAY) + 0.5),
                VEC(CHAPEL_START + 2 * BAY, 0, bay_z(CHAPEL_BAY) - 0.3));
    place_start(level, "court", VEC(3.6, LANDING, COURT_START + 9.3), VEC(-1.6, 0, 0));
}
