/* .ps files: rain, dust, mist and fire. */
#include "assets.h"

typedef struct emitter {
    const char *material;
    const char *draw_type; /* Point, Line or Axis */
    int count;
    double life;
    vec spread;          /* half the extent of the box that particles start in */
    vec velocity, gusts; /* gusts are added or taken away at random */
    double half_width, half_height;
    double start_size, end_size; /* as multiples of the size at mid-life */
    vec color;
    double opacity, spin;
} emitter;

static void put_range(buffer *out, const char *name, vec middle, vec spread) {
    put(out, " Min%s=\"%g %g %g\" Max%s=\"%g %g %g\"\n", name, XYZ(subtract(middle, spread)), name,
        XYZ(add(middle, spread)));
}

/* It is in full flow from time 0, and its particles fade in and out. */
static void put_emitter(buffer *out, const emitter *desc) {
    put(out, "<ParticleEmitter Material=\"%s.mat\" DrawType=\"%s\" Respawn=\"true\"\n",
        desc->material, desc->draw_type);
    put(out,
        " MaxParticleNum=\"%d\" ParticlesPerSecond=\"%g\" MinLifeSpan=\"%g\" MaxLifeSpan=\"%g\" "
        "WarmUpTime=\"%g\"\n",
        desc->count, desc->count / desc->life, 0.9 * desc->life, desc->life, 3 * desc->life);
    put_range(out, "StartPos", grey(0), desc->spread);
    put_range(out, "StartVel", desc->velocity, desc->gusts);
    put(out, " MinStartSize=\"%g %g\" MaxStartSize=\"%g %g\"\n", 0.7 * desc->half_width,
        0.7 * desc->half_height, desc->half_width, desc->half_height);
    put(out,
        " StartRelSize=\"%g\" MiddleRelSize=\"1\" MiddleRelSizeTime=\"0.5\" EndRelSize=\"%g\"\n",
        desc->start_size, desc->end_size);
    put(out, " MinStartColor=\"%g %g %g %g\" MaxStartColor=\"%g %g %g %g\"\n", XYZ(desc->color),
        desc->opacity, XYZ(desc->color), desc->opacity);
    put(out,
        " StartRelColor=\"0 0 0 0\" MiddleRelColorTime=\"0.15\" MiddleRelColorLength=\"%g\" "
        "EndRelColor=\"0 0 0 0\"\n",
        desc->velocity.y < -1 ? 0.8 : 0.3);
    put(out, " UsePartSpin=\"%s\" MinSpinRange=\"%g\" MaxSpinRange=\"%g\" />\n",
        desc->spin > 0 ? "true" : "false", -desc->spin, desc->spin);
}

static void save_system(const char *name, const emitter *first, const emitter *second) {
    buffer out = {0}, emitters = {0};
    put_emitter(&emitters, first);
    if (second)
        put_emitter(&emitters, second);
    put_element(&out, "ParticleSystem", &emitters);
    save(&out, "particles/%s.ps", name);
}

void make_particles(void) {
    emitter rain = {.material = "raindrop",
                    .draw_type = "Line",
                    .count = 600,
                    .life = 1.3,
                    .spread = {1.8, 0.2, 2},
                    .velocity = {0.3, -8.4, 0.1},
                    .gusts = {0.1, 0.5, 0.1},
                    .half_width = 0.012,
                    .half_height = 0.24,
                    .start_size = 1,
                    .end_size = 1,
                    .color = {0.2, 0.26, 0.34},
                    .opacity = 1};
    emitter ripples = {.material = "ripple",
                       .draw_type = "Axis",
                       .count = 48,
                       .life = 0.9,
                       .spread = {1.4, 0, 2.6},
                       .half_width = 0.17,
                       .start_size = 0.1,
                       .end_size = 1.7,
                       .color = {0.22, 0.28, 0.36},
                       .opacity = 1};
    save_system("rain_indoors", &rain, NULL);
    save_system("ripples", &ripples, NULL);
    rain.count = 1500;
    rain.spread = VEC(8, 0.2, 4.6);
    rain.half_width = 0.008;
    ripples.count = 160;
    ripples.color = scale(ripples.color, 0.5);
    ripples.spread = VEC(8, 0, 4.6);
    ripples.half_width = 0.08;
    save_system("rain", &rain, NULL);
    save_system("splashes", &ripples, NULL);

    save_system("dust",
                &(emitter){.material = "glow",
                           .draw_type = "Point",
                           .count = 50,
                           .life = 9,
                           .spread = {1.8, 1.6, 1},
                           .gusts = {0.06, 0.04, 0.06},
                           .half_width = 0.03,
                           .start_size = 1,
                           .end_size = 1,
                           .color = {0.5, 0.6, 0.75},
                           .opacity = 1},
                NULL);
    save_system("mist",
                &(emitter){.material = "mist",
                           .draw_type = "Point",
                           .count = 6,
                           .life = 12,
                           .spread = {1.6, 0.1, 1.6},
                           .gusts = {0.08, 0.01, 0.08},
                           .half_width = 2,
                           .half_height = 0.6,
                           .start_size = 0.8,
                           .end_size = 1.1,
                           .color = {0.05, 0.07, 0.1},
                           .opacity = 0.1},
                NULL);
    save_system("fire",
                &(emitter){.material = "fire",
                           .draw_type = "Point",
                           .count = 22,
                           .life = 0.75,
                           .spread = {0.17, 0.02, 0.17},
                           .velocity = {0, 0.75, 0},
                           .gusts = {0.08, 0.25, 0.08},
                           .half_width = 0.17,
                           .half_height = 0.27,
                           .start_size = 1.2,
                           .end_size = 0.4,
                           .color = {0.85, 0.75, 0.7},
                           .opacity = 1},
                &(emitter){.material = "glow",
                           .draw_type = "Point",
                           .count = 12,
                           .life = 1.9,
                           .spread = {0.15, 0.1, 0.15},
                           .velocity = {0, 1.1, 0},
                           .gusts = {0.22, 0.3, 0.22},
                           .half_width = 0.045,
                           .start_size = 1,
                           .end_size = 0.5,
                           .color = {1, 0.6, 0.2},
                           .opacity = 1,
                           .spin = 2});
}
