/* The kit that the rooms are built from: pillars, vaults, walls, steps and the pool. */
#include "assets.h"
#include "glazing.h"
#include "model_files.h"

static const vec UP = {0, 1, 0}, OUT_OF_WALL = {0, 0, 1};

static void add_shaft(part *to, vec foot, double r) {
    double top = SPRING - 0.2;
    add_lathe(to, foot,
              PROFILE({r + 0.06, 0.7, 0}, {r + 0.06, 0.78, 0}, {r, 0.88, 0}, {r, 0.88, 0},
                      {r, top - 0.46, 0}, {r + 0.035, top - 0.42, 0}, {r + 0.005, top - 0.34, 0},
                      {r + 0.035, top - 0.14, 0}, {r + 0.12, top + 0.02, 0}),
              6);
}

/* Shafts round a core, on an octagonal plinth. Fewer than eight leave its back bare. */
static void make_pillar(const char *name, int shafts) {
    model pillar = {name,
                    {DRESSED_STONE, {.material = "wall", .name = "_collider_box", .tile = 1}}};
    part *stone = pillar.parts;
    add_lathe(stone, grey(0),
              PROFILE({0.74, -0.1, 0}, {0.74, 0.3, 0}, {0.74, 0.3, 0}, {0.65, 0.4, 0},
                      {0.65, 0.4, 0}, {0.65, 0.66, 0}, {0.65, 0.66, 0}, {0.31, 0.78, 0},
                      {0.31, 0.78, 0}, {0.31, SPRING - 0.2, 0}),
              8);
    add_lathe(stone, VEC(0, SPRING, 0),
              PROFILE({0.3, -0.21, 0}, {0.64, -0.2, 0}, {0.64, -0.2, 0}, {0.64, -0.13, 0},
                      {0.71, -0.07, 0}, {0.71, -0.07, 0}, {0.71, 0.03, 0}, {0.71, 0.03, 0},
                      {0, 0.04, 0}),
              8);
    for (int i = -shafts / 2; i < shafts - shafts / 2; i++)
        add_shaft(stone, turn(VEC(0, 0, i % 2 ? 0.35 : 0.38), i * PI / 4), i % 2 ? 0.08 : 0.13);
    add_box(&pillar.parts[1], VEC(-0.75, 0, -0.75), VEC(0.75, SPRING, 0.75));
    save_msh(&pillar);
}

/* On the cell of a vault that opens towards +Z. `t` climbs its arch on the side of `half_x`;
 * `outwards` is 0 on the diagonal and 1 at the bay's edge. */
static vec vault_point(double half_x, double half_z, double t, double outwards) {
    double half = BAY / 2;
    vec curve = arch_point((arch){half, 0, SPRING, (half * half + RISE * RISE) / BAY}, t);
    double spread = -curve.x / half;
    return VEC(spread * half_x, curve.y, (spread + (1 - spread) * outwards) * half_z);
}

static void add_rib(part *to, double half_x, double half_z, double outwards, double size) {
    vec path[ARCH_STEPS + 1];
    for (int i = 0; i <= ARCH_STEPS; i++)
        path[i] = vault_point(half_x, half_z, (double)i / ARCH_STEPS, outwards);
    vec side = unit(cross(UP, subtract(path[ARCH_STEPS], path[0])));
    profile slender = PROFILE({-size * 1.7, -0.1, 0}, {0, size * 2.4, 0}, {size * 1.7, -0.1, 0});
    add_sweep(to, (profile){path, ARCH_STEPS + 1}, side,
              size < 0.08
                  ? slender
                  : PROFILE({-size * 0.7, -0.12, 0}, {-size, size * 1.3, 0}, {0, size * 2.4, 0},
                            {size, size * 1.3, 0}, {size * 0.7, -0.12, 0}));
}

/* Its courses run level. A fallen web keeps only the lowest of them. */
static void add_web(part *to, double half_x, double half_z, int steps) {
    vec points[2 * (ARCH_STEPS + 1)];
    for (int i = 0; i < 2 * (steps + 1); i++) {
        int row = i / 2;
        points[i] = vault_point(half_x, half_z, (double)row / ARCH_STEPS, i % 2 == (half_x > 0));
    }
    add_grid(to, points, 2, steps + 1);
}

static void add_boss(part *to, vec at, double r) {
    add_lathe(to, at,
              PROFILE({0, -0.2 - r * 0.8, 0}, {r * 0.7, -0.2 - r * 0.5, 0}, {r, -0.2, 0},
                      {r * 0.7, 0.1, 0}),
              7);
}

/* A tierceron vault: wall, diagonal and ridge ribs, and another between each pair. */
static void make_vault(const char *name, double width, bool has_fallen) {
    model vault = {name, {DRESSED_STONE, {.material = "web", .tile = 3.2}}};
    part *ribs = &vault.parts[0], *webs = &vault.parts[1];
    for (int cell = 0; cell < 4; cell++) {
        double half_x = (cell % 2 ? BAY : width) / 2, half_z = (cell % 2 ? width : BAY) / 2;
        ribs->yaw = webs->yaw = cell * PI / 2;
        for (int side = -1; side <= 1; side += 2) {
            add_web(webs, side * half_x, half_z,
                    has_fallen ? 4 + (cell + side + 1) % 3 : ARCH_STEPS);
            add_rib(ribs, side * (half_x - 0.1), half_z - 0.11, 1, 0.125);
            add_rib(ribs, side * (half_x - 0.12), half_z - 0.12, 0.5, 0.065);
        }
        add_rib(ribs, half_x - 0.14, half_z - 0.14, 0, 0.1);
        add_tube(ribs, PROFILE({0, SPRING + RISE - 0.06, 0}, {0, SPRING + RISE - 0.06, half_z}), UP,
                 0.14, 0.09);
        add_boss(ribs, VEC(0, SPRING + RISE, half_z / 2 - 0.06), 0.17);
    }
    add_boss(ribs, VEC(0, SPRING + RISE - 0.04, 0), 0.3);
    save_collada(&vault, COLLADA_Z_UP);
}

/* Level strips from each side of the wall to a line up its middle, which skirts the opening. */
static void add_wall_face(part *to, double width, const arch *opening) {
    vec line[ARCH_STEPS + 5] = {{0, -LANDING, 0}};
    int count = 1;
    if (opening) {
        arch hole = {opening->half_width + 0.3, opening->sill - 0.3, opening->spring,
                     opening->radius + 0.3};
        line[count++] = VEC(0, hole.sill, 0);
        line[count++] = VEC(-hole.half_width, hole.sill, 0);
        for (int i = 0; i <= ARCH_STEPS; i++)
            line[count++] = arch_point(hole, (double)i / ARCH_STEPS);
    }
    line[count++] = VEC(0, WALL_HEIGHT, 0);
    for (int i = 0; i + 1 < count; i++) {
        vec low = line[i], high = line[i + 1];
        add_quad(to, VEC(-width / 2, low.y, 0), low, high, VEC(-width / 2, high.y, 0));
        add_quad(to, VEC(-low.x, low.y, 0), VEC(width / 2, low.y, 0), VEC(width / 2, high.y, 0),
                 VEC(-high.x, high.y, 0));
    }
}

static void add_reveal(part *to, arch opening) {
    vec points[ARCH_POINTS];
    opening.sill -= 0.35;
    add_sweep(to, arch_outline(opening, points), OUT_OF_WALL,
              PROFILE({-0.02, 0.44, 0}, {0.07, 0.41, 0}, {0.08, 0.32, 0}, {-0.03, 0.25, 0},
                      {-0.14, 0.25, 0}, {-0.14, 0.25, 0}, {-0.14, 0.15, 0}, {-0.24, 0.1, 0},
                      {-0.3, 0, 0}, {-WALL_DEPTH, -0.02, 0}));
}

/* A row of small blind arches under a string course, which is also a window's sill. */
static void add_dado(part *to, double width, double top) {
    add_sweep(to, PROFILE({width / 2, top, 0}, {-width / 2, top, 0}), OUT_OF_WALL,
              PROFILE({0, 0.52, 0}, {0.14, 0.42, 0}, {0.14, 0.42, 0}, {0.14, 0.34, 0},
                      {0.14, 0.34, 0}, {-0.45, -0.04, 0}));
    int count = (int)width;
    double half = (width - 1.2) / count / 2;
    for (int i = 0; i < count; i++) {
        vec points[ARCH_POINTS], coarse[ARCH_STEPS + 3];
        arch_outline((arch){half - 0.03, -0.1, top - 0.6 - 1.6 * half, 2 * half}, points);
        for (int j = 0; j < ARCH_STEPS + 3; j++)
            coarse[j] = points[j == 0 ? 0 : j == ARCH_STEPS + 2 ? ARCH_POINTS - 1 : 2 * j - 1];
        to->origin = VEC((2 * i + 1 - count) * half, 0, 0);
        add_sweep(to, (profile){coarse, ARCH_STEPS + 3}, OUT_OF_WALL,
                  PROFILE({-0.01, 0.06, 0}, {0.11, 0, 0}, {-0.01, -0.06, 0}));
    }
    to->origin = grey(0);
}

static void make_wall(const char *name, double width, const window *glazed, const arch *door) {
    model wall = {name, {{.material = "wall", .tile = 4}, DRESSED_STONE}};
    const arch *opening = glazed ? &glazed->opening : door;
    add_wall_face(&wall.parts[0], width, opening);
    if (opening)
        add_reveal(&wall.parts[1], *opening);
    if (glazed)
        add_tracery(&wall.parts[1], glazed);
    if (!door)
        add_dado(&wall.parts[1], width, (glazed ? glazed : &side_window)->opening.sill);
    save_collada(&wall, COLLADA_Y_UP);
}

/* It steps back in three stages, under a pinnacle. */
static void make_buttress(void) {
    model buttress = {"buttress", {{.material = "wall", .tile = 4}, DRESSED_STONE}};
    for (int stage = 0; stage < 3; stage++) {
        double x = 0.55 - 0.05 * stage, z = 1.3 - 0.3 * stage, top = 3.6 + 3 * stage;
        add_box(buttress.parts, VEC(-x, top - 3.6, -0.1), VEC(x, top, z));
        add_box(&buttress.parts[1], VEC(-x - 0.07, top - 0.1, -0.15),
                VEC(x + 0.07, top + 0.08, z + 0.07));
    }
    add_lathe(&buttress.parts[1], VEC(0, 9.6, 0.3),
              PROFILE({0.5, 0, 0}, {0.5, 1, 0}, {0.62, 1.1, 0}, {0.45, 1.2, 0}, {0, 3.2, 0}), 4);
    save_collada(&buttress, COLLADA_Y_UP);
}

static void make_court_wall(void) {
    model wall = {"wall_of_court", {{.material = "wall", .tile = 4}, DRESSED_STONE}};
    add_box(wall.parts, VEC(-HALL_SIDE, -0.1, -WALL_DEPTH), VEC(HALL_SIDE, 2.6, 0));
    for (int merlon = -5; merlon <= 5; merlon++)
        add_box(wall.parts, VEC(1.5 * merlon - 0.45, 2.6, -WALL_DEPTH),
                VEC(1.5 * merlon + 0.45, 3.4, 0));
    add_dado(&wall.parts[1], 2 * HALL_SIDE, 2.4);
    save_collada(&wall, COLLADA_Y_UP);
}

/* A platform that stands against a wall, with steps down its three open sides. */
static void make_platform(const char *name, double half_width, double depth, double height) {
    model platform = {name, {{.material = "paving", .tile = 4}, DRESSED_STONE}};
    for (int step = 0; step * 0.18 < height - 0.01; step++) {
        double x = half_width + 0.34 * step, z = depth + 0.34 * step, top = height - 0.18 * step;
        add_box(&platform.parts[0], VEC(-x, top - 0.2, -0.05), VEC(x, top, z));
        add_tube(&platform.parts[1],
                 PROFILE({-x, top - 0.025, 0}, {-x, top - 0.025, z}, {x, top - 0.025, z},
                         {x, top - 0.025, 0}),
                 UP, 0.035, 0.05);
    }
    save_msh(&platform);
}

static void make_pool_kerb(void) {
    model kerb = {"pool_kerb", {DRESSED_STONE}};
    double x = POOL_SIDE;
    profile rim = PROFILE({0, 0, POOL_NEAR}, {x, 0, POOL_NEAR}, {x, 0, POOL_FAR}, {-x, 0, POOL_FAR},
                          {-x, 0, POOL_NEAR}, {0, 0, POOL_NEAR});
    add_sweep(kerb.parts, rim, UP,
              PROFILE({-0.05, 0.14, 0}, {0.2, 0.14, 0}, {0.2, 0.14, 0}, {KERB, 0.1, 0},
                      {KERB, 0.1, 0}, {KERB, -0.24, 0}, {KERB, -0.24, 0}, {0.18, -0.29, 0},
                      {0.12, -0.25, 0}, {0.12, -0.25, 0}, {-0.05, -0.32, 0}));
    save_collada(&kerb, COLLADA_Y_UP);
}

void make_architecture(void) {
    static const arch door = {1.25, 0, 2.7, 2.3}, raised_door = {1.25, LANDING, LANDING + 2.7, 2.3};
    make_pillar("pillar", 8);
    make_pillar("wall_pillar", 3);
    make_vault("aisle_vault", BAY, false);
    make_vault("nave_vault", NAVE, false);
    make_vault("fallen_vault", NAVE, true);
    make_wall("wall_plain", BAY, NULL, NULL);
    make_wall("wall_door", BAY, NULL, &door);
    make_wall("wall_entrance", NAVE, NULL, &raised_door);
    make_wall(side_window.name, BAY, &side_window, NULL);
    make_wall(great_window.name, NAVE, &great_window, NULL);
    make_platform("landing", 2.2, 3.2, LANDING);
    make_platform("dais", 2.4, 3.0, DAIS);
    make_buttress();
    make_court_wall();
    make_pool_kerb();
}
