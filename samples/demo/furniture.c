/* Benches, the altar, a tomb, banners, rubble and ivy. */
#include "assets.h"
#include "entity.h"
#include "model_files.h"
#include "noise.h"

static void make_bench(void) {
    model bench = {
        "bench",
        {{.material = "oak", .tile = 1}, {.material = "oak", .name = "_collider_box", .tile = 1}}};
    add_box(bench.parts, VEC(-1.1, 0.42, -0.22), VEC(1.1, 0.48, 0.24));
    add_box(bench.parts, VEC(-1.1, 0.62, -0.24), VEC(1.1, 0.95, -0.19));
    for (int side = -1; side <= 1; side += 2) {
        double x = side * 1.12;
        add_box(bench.parts, VEC(x - 0.04, -0.01, -0.26), VEC(x + 0.04, 0.68, 0.27));
        add_lathe(
            bench.parts, VEC(x, 0, -0.22),
            PROFILE({0.065, 0, 0}, {0.065, 1, 0}, {0.03, 1.04, 0}, {0.07, 1.1, 0}, {0, 1.22, 0}),
            4);
    }
    add_box(&bench.parts[1], VEC(-1.2, 0, -0.3), VEC(1.2, 1, 0.3));
    save_entity(&bench, "Object", &(buffer){0});
    save_collada(&bench, COLLADA_Z_UP);
}

/* A stone chest with colonnettes, one metre high. */
static void make_altar(void) {
    model altar = {"altar", {DRESSED_STONE}};
    add_box(altar.parts, VEC(-1.3, -0.01, -0.55), VEC(1.3, 0.14, 0.55));
    add_box(altar.parts, VEC(-1.12, 0.1, -0.36), VEC(1.12, 0.9, 0.36));
    add_box(altar.parts, VEC(-1.35, 0.86, -0.58), VEC(1.35, 1, 0.58));
    for (int i = 0; i < 10; i++)
        add_lathe(altar.parts, VEC(0.58 * (i % 5 - 2), 0, i < 5 ? 0.44 : -0.44),
                  PROFILE({0.09, 0.13, 0}, {0.05, 0.24, 0}, {0.05, 0.74, 0}, {0.1, 0.87, 0}), 5);
    save_msh(&altar);
}

static void make_orb(void) {
    enum {
        RINGS = 10
    };
    model orb = {"orb", {{.material = "brass", .tile = 0.5}, {.material = "crystal"}}};
    add_lathe(orb.parts, grey(0),
              PROFILE({0.2, 0, 0}, {0.06, 0.07, 0}, {0.04, 0.2, 0}, {0.16, 0.3, 0}, {0, 0.28, 0}),
              10);
    vec outline[RINGS + 1];
    for (int i = 0; i <= RINGS; i++)
        outline[i] = VEC(0.27 * sin(PI * i / RINGS), -0.27 * cos(PI * i / RINGS), 0);
    add_lathe(&orb.parts[1], VEC(0, 0.53, 0), (profile){outline, RINGS + 1}, 18);
    save_entity(&orb, "StaticProp", &(buffer){0});
    save_collada(&orb, COLLADA_1_3);
}

/* Pleated cloth that hangs from the origin, seen from both sides. */
static void add_hanging(part *to, double width, double drop, int columns, int rows, double pleats) {
    enum {
        MOST_POINTS = 128
    };
    vec points[MOST_POINTS];
    for (int facing = -1; facing <= 1; facing += 2) {
        for (int i = 0; i < columns * rows; i++) {
            int row = i / columns;
            double x = facing * (i % columns / (columns - 1.0) - 0.5),
                   down = 1 - row / (rows - 1.0);
            points[i] = VEC(x * width, -down * drop, pleats * sqrt(down) * sin(13 * x + 2 * down));
        }
        add_grid(to, points, columns, rows);
    }
}

static void make_banner(void) {
    model banner = {"banner", {{.material = "banner"}}};
    add_hanging(banner.parts, BANNER_WIDTH, BANNER_LENGTH, 10, 9, 0.05);
    save_entity(&banner, "Object", &(buffer){0});
    save_skinned_collada(
        &banner,
        &(bone_chain){.count = 4, .spacing = BANNER_LENGTH / 4, .degrees = 5, .seconds = 4});

    model pole = {"banner_pole", {{.material = "iron", .tile = 0.5}}};
    add_tube(pole.parts, PROFILE({-0.68, 0.01, 0}, {1, 0.01, 0}), VEC(0, 0, 1), 0.03, 0.03);
    add_tube(pole.parts, PROFILE({-0.55, 0.02, 0}, {1, 0.5, 0}), VEC(0, 0, 1), 0.012, 0.012);
    save_collada(&pole, COLLADA_Y_UP);
}

/* Stones from the fallen vault. */
static void make_rubble(void) {
    model rubble = {"rubble", {DRESSED_STONE}};
    for (int i = 0; i < 12; i++) {
        double size = 0.26 - 0.017 * i;
        rubble.parts->origin = turn(VEC(0, 0, 0.27 * sqrt(i) + 0.1 * chance(i, 0, 95)), 2.4 * i);
        rubble.parts->yaw = 6 * chance(i, 0, 96);
        add_box(rubble.parts, VEC(-size, -0.01, -0.6 * size), VEC(size, size * 1.1, 0.6 * size));
    }
    save_msh(&rubble);
}

static void make_ivy(void) {
    model ivy = {"ivy", {{.material = "ivy"}}};
    add_hanging(ivy.parts, 1.3, 3, 4, 2, 0.12);
    save_collada(&ivy, COLLADA_Y_UP);
}

void make_furniture(void) {
    make_bench();
    make_altar();
    make_orb();
    make_banner();
    make_rubble();
    make_ivy();
}
