/* The night itself: the moon through the windows, the light that it scatters, and the weather. */
#include "assets.h"
#include "glazing.h"

static const vec MOONLIGHT = {1.3, 1.55, 1.9};

static void place_moonbeam(map *level, const window *through, vec foot, double yaw, double strength,
                           const char *shadows) {
    char gobo[64];
    snprintf(gobo, sizeof gobo, "%s_gobo.tga", through->name);
    vec middle = add(foot, turn(window_middle(through), yaw)),
        back = turn(unit(through->to_moon), yaw);
    put_light(&level->entities, &(light){.position = advance(middle, back, MOON_DISTANCE),
                                         .direction = scale(back, -1),
                                         .color = scale(MOONLIGHT, strength),
                                         .specular = 0.3,
                                         .radius = 80,
                                         .fov = 2 * atan(through->zoom),
                                         .near_plane = MOON_DISTANCE - 3,
                                         .gobo = gobo,
                                         .shadows = shadows});

    /* A shaft from each half of the window. Further ones are fainter, since they are seen through
     * the nearer. */
    double haze = foot.z < bay_z(2) ? 0.5 : foot.z < bay_z(1) ? 1.1 : 0.6;
    for (int half = -1; half <= 1; half += 2) {
        vec start = advance(middle, VEC(0, 1, 0), 1.2 * half);
        double reach = start.y / back.y + 0.6;
        put_billboard(&level->entities,
                      &(billboard){.material = "shaft",
                                   .position = advance(start, back, 0.4 - reach / 2),
                                   .axis = back,
                                   .color = scale(VEC(0.17, 0.25, 0.38), haze),
                                   .width = 2.3 * through->opening.half_width,
                                   .height = reach});
    }
    put_particles(&level->entities, "dust", advance(middle, back, -3.5));
}

static void place_fill(map *level, vec at, vec color, double radius) {
    put_light(&level->entities,
              &(light){.position = at, .color = color, .radius = radius, .specular = 0.6});
}

static void place_moonlight(map *level) {
    for (int bay = 1; bay < HALL_BAYS; bay++)
        place_moonbeam(level, &side_window, VEC(-HALL_SIDE, 0, bay_z(bay)), PI / 2, 1,
                       bay < 4 ? "Medium" : NULL);
    place_moonbeam(level, &great_window, VEC(0, 0, HALL_END), 0, 0.6, NULL);
    put_billboard(&level->entities, &(billboard){.material = "glow",
                                                 .position = {0, 6.6, HALL_END + 0.6},
                                                 .color = {0.04, 0.07, 0.15},
                                                 .width = 12,
                                                 .height = 12,
                                                 .halo_source = 1});
    place_fill(level, VEC(-6, 4.2, -8.5), VEC(0.17, 0.26, 0.42), 8);
    place_fill(level, VEC(-6, 4.2, -17.5), VEC(0.17, 0.26, 0.42), 8);
    place_fill(level, VEC(0, 6.4, bay_z(OPEN_BAY)), VEC(0.2, 0.29, 0.45), 8.5);
    place_fill(level, VEC(0, 6.2, HALL_END + 3), VEC(0.15, 0.22, 0.4), 7);
    place_fill(level, VEC(-3, 9, COURT_START + 8), VEC(0.22, 0.3, 0.46), 14);
}

/* It rests dark and flashes now and then, through the fallen vault and over the court. */
static void place_lightning(map *level) {
    static const flicker storm = {{1.3, 1.5, 1.9}, {2.5, 9}, {0.05, 0.2}, {0.03, 0.12}};
    vec sky = {0, 13, bay_z(OPEN_BAY)};
    put_light(&level->entities, &(light){.name = "lightning",
                                         .position = sky,
                                         .direction = {0, -1, 0.01},
                                         .fov = 1.5,
                                         .radius = 22,
                                         .specular = 1,
                                         .flicker = &storm});
    put_light(&level->entities, &(light){.position = {4, 14, COURT_START + 12},
                                         .radius = 20,
                                         .specular = 1,
                                         .flicker = &storm});
    put_billboard(&level->entities, &(billboard){.material = "glow",
                                                 .position = sky,
                                                 .color = grey(0.6),
                                                 .width = 20,
                                                 .height = 20,
                                                 .light = "lightning"});
}

static void place_weather(map *level) {
    double z = bay_z(OPEN_BAY), court = COURT_START + BAY;
    put_particles(&level->entities, "rain_indoors", VEC(-0.2, 10.4, z));
    put_particles(&level->entities, "ripples", VEC(0, WATER_LEVEL + 0.015, z - 0.3));
    put_particles(&level->entities, "rain", VEC(0, 11.4, court));
    put_particles(&level->entities, "splashes", VEC(0, LANDING + 0.03, court));
    put_particles(&level->entities, "mist", VEC(0, 0.8, POOL_FAR));
    put_particles(&level->entities, "mist", VEC(-6, 0.7, -16));
    place_fog(level, VEC(CHAPEL_START - 0.1, -0.5, z - 3),
              VEC(CHAPEL_START + 2 * BAY + 1, 0.6, z + 3), VEC(0.22, 0.27, 0.37), 0.75, 2.5);
}

void place_lighting(map *level) {
    put_box_light(&level->entities, VEC(-10, -1, HALL_END - 1), VEC(21, 13, 13),
                  VEC(0.1, 0.125, 0.185), false);
    put_box_light(&level->entities, VEC(-10, -1, WALL_DEPTH + 0.1), VEC(10, 13, 13),
                  VEC(0.03, 0.04, 0.06), true);
    /* Black, until the chandeliers connected to it add their colour. */
    put_light(&level->entities,
              &(light){.name = "candle_bounce", .position = {3, 2.5, -12}, .radius = 12});
    place_moonlight(level);
    place_lightning(level);
    place_weather(level);
}
