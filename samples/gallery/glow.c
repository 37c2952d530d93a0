/* Emitted light, with and without a halo: each material chooses with its `glow`. */
#include "kit/props.h"

enum {
    RINGS = 3
};

typedef struct state {
    ln_node rings[2][RINGS];
} state;

static status start(sample_host *host) {
    static const ln_vec3 colors[RINGS] = {{2.4F, 0.1F, 0.7F}, {0.1F, 1.2F, 2.4F}, {2.4F, 1, 0.1F}};
    state *self = host->state;
    ln_mesh ring = torus_mesh(host, 0.035F, 48), ball = sphere_mesh(host, 32);
    ln_material chrome = CREATE(host, material, .metallic = 1, .roughness = 0.25F);
    for (int side = 0; side < 2; side++) {
        ln_vec3 centre = {side ? 1.9F : -1.9F, 0, 0};
        place(host, ball, chrome, (ln_transform){centre, .scale = {0.5F, 0.5F, 0.5F}});
        for (int i = 0; i < RINGS; i++) {
            ln_material neon = CREATE(host, material, .base_color = {0, 0, 0, 1},
                                      .emissive = colors[i], .glow = side ? 1.5F : 0);
            self->rings[side][i] = place(host, ring, neon, (ln_transform){.position = centre});
        }
    }
    add_sky(host, (sky_colors){.zenith = {0.004F, 0.005F, 0.015F},
                               .horizon = {0.02F, 0.016F, 0.04F},
                               .ground = {0.004F, 0.004F, 0.008F},
                               .lamps = 1.5F});
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    static const label labels[] = {{"glow = 0", {-0.44F, 0.38F}}, {"glow = 1.5", {0.44F, 0.38F}}};
    const state *self = host->state;
    for (int i = 0; i < 2 * RINGS; i++) {
        ln_node node = self->rings[i / RINGS][i % RINGS];
        float order = (float)(i % RINGS), size = 1.4F - 0.28F * order;
        ln_transform transform = ln_node_get(host->scene, node)->transform;
        transform.scale = (ln_vec3){size, size, size};
        transform.rotation = turned((ln_vec3){cosf(order), sinf(order) * 0.6F, sinf(order) * 0.8F},
                                    0.7F + order + angle_at(frame, 11 - 2 * order));
        ln_node_set_transform(host->scene, node, &transform);
    }
    TRY(draw_scene(host, frame, (ln_vec3){0, -0.1F, 7.6F}, (ln_vec3){0, -0.1F, 0}));
    return draw_labels(host, frame, labels, COUNT_OF(labels));
}

const sample glow_sample = {
    "glow", "emissive materials, without a halo and with one", sizeof(state), start, draw, NULL};
