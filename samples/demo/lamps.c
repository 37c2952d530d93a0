/* Entities that burn: candles, stands, chandeliers, braziers and lanterns. */
#include "assets.h"
#include "entity.h"
#include "model_files.h"
#include "noise.h"

static const vec UP = {0, 1, 0}, CANDLELIGHT = {1, 0.6, 0.26};

typedef struct lamp {
    model shape; /* its first part is what glows */
    buffer effects;
} lamp;

#define WAX \
    { .material = "wax" }
#define IRON \
    { .material = "iron", .tile = 0.5 }
#define BRASS \
    { .material = "brass", .tile = 0.5 }

static void add_halo(lamp *to, vec at, double size, double strength) {
    put_billboard(&to->effects, &(billboard){.material = "glow",
                                             .position = at,
                                             .color = scale(CANDLELIGHT, strength),
                                             .width = size,
                                             .height = size,
                                             .halo_source = 0.3});
}

static void add_candle(lamp *to, vec foot, double r, double height) {
    add_lathe(to->shape.parts, foot,
              PROFILE({r * 1.1, 0, 0}, {r, height, 0}, {0, height - 0.01, 0}), 6);
    vec flame = advance(foot, UP, height + 0.055);
    put_billboard(&to->effects, &(billboard){.material = "flame",
                                             .position = flame,
                                             .color = grey(1),
                                             .width = 0.065,
                                             .height = 0.14,
                                             .axis = UP});
    put_billboard(&to->effects, &(billboard){.material = "glow",
                                             .position = flame,
                                             .color = scale(CANDLELIGHT, 0.5),
                                             .width = 0.42,
                                             .height = 0.42});
}

static void add_firelight(lamp *to, vec at, double radius, double strength, const char *gobo) {
    vec color = scale(CANDLELIGHT, strength);
    flicker waver = {scale(color, 0.86), {0.02, 0.2}, {0.02, 0.1}, {0.06, 0.3}};
    put_light(&to->effects, &(light){.name = "flame",
                                     .position = at,
                                     .color = color,
                                     .radius = radius,
                                     .specular = 0.8,
                                     .falloff = "flame_falloff.tga",
                                     .gobo = gobo,
                                     .flicker = &waver});
}

static void save_lamp(lamp *made, const char *type) {
    save_entity(&made->shape, type, &made->effects);
    save_collada(&made->shape, COLLADA_Y_UP);
}

static void add_rod(part *to, vec from, vec end, double r) {
    vec along = subtract(end, from);
    add_tube(to, PROFILE(from, end),
             hypot(along.x, along.z) > 1e-6 ? unit(cross(UP, along)) : VEC(1, 0, 0), r, r);
}

static void add_tripod(part *to, double spread, double top, double r) {
    for (int leg = 0; leg < 3; leg++) {
        to->yaw = leg * 2 * PI / 3;
        add_tube(to,
                 PROFILE({0, -0.01, spread}, {0, top * 0.2, spread * 0.85},
                         {0, top * 0.5, spread * 0.3}, {0, top * 0.75, spread * 0.22},
                         {0, top, spread * 0.6}),
                 VEC(1, 0, 0), r, r);
    }
    to->yaw = 0;
}

static void make_candles(void) {
    lamp made = {.shape = {"candles", {WAX}}};
    for (int i = 0; i < 5; i++)
        add_candle(&made, turn(VEC(0, 0, 0.085 * sqrt(i)), 2.4 * i),
                   0.028 + 0.014 * chance(i, 0, 90), 0.36 - 0.06 * i);
    add_firelight(&made, VEC(0, 0.55, 0), 3.2, 1.25, NULL);
    add_halo(&made, VEC(0, 0.36, 0), 1.5, 0.2);
    save_lamp(&made, "Lamp");
}

static void make_candle_stand(void) {
    lamp made = {.shape = {"candle_stand", {WAX, BRASS}}};
    part *metal = &made.shape.parts[1];
    add_lathe(metal, grey(0),
              PROFILE({0.26, 0, 0}, {0.22, 0.05, 0}, {0.07, 0.13, 0}, {0.028, 0.3, 0},
                      {0.028, 0.7, 0}, {0.065, 0.76, 0}, {0.024, 0.84, 0}, {0.022, 1.8, 0},
                      {0.07, 1.84, 0}),
              7);
    add_candle(&made, VEC(0, 1.83, 0), 0.025, 0.28);
    for (int arm = 0; arm < 6; arm++) {
        double reach = arm % 2 ? 0.24 : 0.4, top = arm % 2 ? 1.7 : 1.55;
        metal->yaw = arm * PI / 3;
        add_tube(metal,
                 PROFILE({0, top - 0.2, 0}, {0, top - 0.27, reach * 0.5},
                         {0, top - 0.18, reach * 0.92}, {0, top, reach}),
                 VEC(1, 0, 0), 0.016, 0.016);
        add_lathe(metal, VEC(0, top, reach), PROFILE({0.01, -0.04, 0}, {0.06, 0.01, 0}), 5);
        add_candle(&made, turn(VEC(0, top, reach), metal->yaw), 0.022,
                   0.17 + 0.1 * chance(arm, 0, 91));
    }
    add_firelight(&made, VEC(0, 2.1, 0), 6, 1.3, NULL);
    add_halo(&made, VEC(0, 1.95, 0), 2.6, 0.26);
    save_lamp(&made, "Lamp");
}

static void add_crown(lamp *to, double r, double y, int candles) {
    part *metal = &to->shape.parts[1];
    add_lathe(metal, VEC(0, y, 0),
              PROFILE({r - 0.03, -0.04, 0}, {r + 0.03, -0.05, 0}, {r + 0.04, 0.04, 0},
                      {r - 0.03, 0.05, 0}, {r - 0.03, -0.04, 0}),
              16);
    for (int i = 0; i < candles; i++)
        add_candle(to, turn(VEC(0, y + 0.04, r), 2 * PI * i / candles), 0.024,
                   0.16 + 0.1 * chance(i, candles, 92));
    for (int i = 0; i < 4; i++)
        add_rod(metal, turn(VEC(0, y, r), PI * i / 2 + r), VEC(0, 1.5, 0), 0.013);
}

/* Its origin is in the lower crown, and its rod reaches the vault from CHANDELIER_HEIGHT. */
static void make_chandelier(void) {
    lamp made = {.shape = {"chandelier", {WAX, IRON}}};
    add_crown(&made, 0.9, 0, 12);
    add_crown(&made, 0.48, 0.5, 6);
    add_lathe(&made.shape.parts[1], grey(0),
              PROFILE({0, 1.36, 0}, {0.07, 1.5, 0}, {0.018, 1.62, 0},
                      {0.018, SPRING + RISE - CHANDELIER_HEIGHT, 0}),
              5);
    add_firelight(&made, VEC(0, 0.3, 0), 9, 1.25, NULL);
    add_halo(&made, VEC(0, 0.35, 0), 4.2, 0.24);
    save_lamp(&made, "Prop_Lamp");
}

static void make_brazier(void) {
    lamp made = {.shape = {"brazier", {{.material = "embers", .tile = 0.6}, IRON}}};
    add_lathe(made.shape.parts, VEC(0, 1.1, 0), PROFILE({0.38, 0, 0}, {0.2, 0.09, 0}, {0, 0.11, 0}),
              9);
    add_lathe(&made.shape.parts[1], VEC(0, 0.88, 0),
              PROFILE({0, 0, 0}, {0.26, 0.06, 0}, {0.39, 0.2, 0}, {0.44, 0.27, 0}, {0.36, 0.22, 0}),
              10);
    add_tripod(&made.shape.parts[1], 0.45, 0.98, 0.028);
    put_particles(&made.effects, "fire", VEC(0, 1.25, 0));
    add_firelight(&made, VEC(0, 1.7, 0), 7, 1.35, NULL);
    add_halo(&made, VEC(0, 1.55, 0), 3.4, 0.34);
    save_lamp(&made, "Lamp");
}

static void make_pierced_lantern(void) {
    lamp made = {.shape = {"pierced_lantern", {WAX, BRASS}}};
    part *metal = &made.shape.parts[1];
    add_candle(&made, VEC(0, -0.26, 0), 0.05, 0.2);
    add_lathe(metal, grey(0),
              PROFILE({0, -0.46, 0}, {0.06, -0.34, 0}, {0.2, -0.26, 0}, {0, -0.25, 0}), 8);
    add_lathe(metal, grey(0),
              PROFILE({0, 0.23, 0}, {0.25, 0.24, 0}, {0.08, 0.42, 0}, {0.014, 0.54, 0},
                      {0.014, SPRING + RISE - LANTERN_HEIGHT, 0}),
              8);
    for (int bar = 0; bar < 8; bar++)
        add_rod(metal, turn(VEC(0, -0.27, 0.18), bar * PI / 4),
                turn(VEC(0, 0.25, 0.22), bar * PI / 4), 0.014);
    add_firelight(&made, grey(0), 8.5, 1.7, "piercings.tga");
    add_halo(&made, grey(0), 2.2, 0.4);
    save_lamp(&made, "Lamp");
}

/* Dimmer than the game's, so that it leaves the hall to its own lights. */
static void make_hand_lantern(void) {
    lamp made = {.shape.name = "hand_lantern"};
    add_firelight(&made, VEC(-0.25, -0.25, -0.3), 6.5, 0.55, NULL);
    save_entity(&made.shape, "Object", &made.effects);
}

void make_lamps(void) {
    make_candles();
    make_candle_stand();
    make_chandelier();
    make_brazier();
    make_pierced_lantern();
    make_hand_lantern();
}
