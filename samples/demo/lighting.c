/* The night's own light: the moon through the windows, what it scatters, and lightning. */
#include "assets.h"
#include "glazing.h"
#include "plan.h"

static const vec MOONLIGHT = {1.25, 1.5, 1.85};

static void place_moonbeam(map *level, const window *through, vec foot, double yaw,
                           const char *shadows) {
    char gobo[64];
    snprintf(gobo, sizeof gobo, "%s_gobo.tga", through->name);
    vec middle = add(foot, turn(window_middle(through), yaw)),
        back = turn(unit(through->to_moon), yaw);
    put_light(&level->entities, &(light){.position = advance(middle, back, MOON_DISTANCE),
                                         .direction = scale(back, -1),
                                         .color = MOONLIGHT,
                                         .specular = 0.5,
                                         .radius = 80,
                                         .fov = 2 * atan(through->zoom),
                                         .near_plane = MOON_DISTANCE - 3,
                                         .gobo = gobo,
                                         .shadows = shadows});
}

void place_lighting(map *level) {
    put_box_light(&level->entities, VEC(-10, -1, HALL_END - 1), VEC(21, 12, 12),
                  VEC(0.08, 0.1, 0.15), false);
    for (int bay = 1; bay < HALL_BAYS; bay++) {
        place_moonbeam(level, &side_window, VEC(-HALL_SIDE, 0, bay_z(bay)), PI / 2,
                       bay < 4 ? "Medium" : NULL);
        put_light(&level->entities,
                  &(light){.position = {0, 4, bay_z(bay)},
                           .color = bay % 2 ? VEC(0.7, 0.45, 0.2) : VEC(0.2, 0.3, 0.5),
                           .radius = 9,
                           .specular = 0.5});
    }
    place_moonbeam(level, &great_window, VEC(0, 0, HALL_END), 0, NULL);
}
