/* Shadows from each kind of light. All it takes is `cast_shadows`; the renderer draws a map again
 * only when something in it has moved. */
#include "kit/props.h"

enum {
    PILLARS = 9
};

typedef struct state {
    ln_node lamp;
} state;

static status start(sample_host *host) {
    state *self = host->state;
    ln_material stone = paint(host, (ln_vec3){0.7F, 0.68F, 0.64F}, 0.8F);
    ln_mesh cylinder = cylinder_mesh(host, 20), box = box_mesh(host), ball = sphere_mesh(host, 24);
    add_floor(host, 6.5F, stone);
    for (int i = 0; i < PILLARS; i++) {
        float angle = 2 * PI * ((float)i + 0.5F) / PILLARS;
        place(host, cylinder, stone,
              (ln_transform){on_circle(2.6F, angle, 0.75F), .scale = {0.18F, 0.75F, 0.18F}});
        place(host, box, stone,
              (ln_transform){.position = on_circle(2.6F, angle, 1.56F),
                             .rotation = turned(Y_AXIS, angle),
                             .scale = {0.28F, 0.06F, 0.28F}});
    }
    place(host, ball, paint(host, (ln_vec3){0.1F, 0.45F, 0.5F}, 0.3F),
          (ln_transform){.position.y = 0.5F, .scale = {0.5F, 0.5F, 0.5F}});
    place(host, torus_mesh(host, 0.2F, 32), paint(host, (ln_vec3){0.7F, 0.15F, 0.1F}, 0.4F),
          (ln_transform){.position = {4.2F, 0.72F, 1.6F},
                         .rotation = turned(X_AXIS, PI / 2),
                         .scale = {0.6F, 0.6F, 0.6F}});

    add_sun(host, (ln_vec3){-5, 3, -2}, (ln_vec3){0.35F, 0.5F, 1}, 0.7F);
    ln_transform on_the_ring = aimed((ln_vec3){5.5F, 3.5F, 4.5F}, (ln_vec3){4, 0, 1.2F});
    CREATE(host, light, .node = CREATE(host, node, .transform = on_the_ring), .kind = LN_LIGHT_SPOT,
           .color = {0.7F, 1, 0.8F}, .intensity = 50, .inner_angle = 0.25F, .outer_angle = 0.33F,
           .range = 14, .cast_shadows = true);
    self->lamp = CREATE(host, node, .name = "lamp");
    CREATE(host, light, .node = self->lamp, .color = {1, 0.55F, 0.2F}, .intensity = 22, .range = 12,
           .cast_shadows = true, .shadow_size = 512);
    CREATE(host, instance, .node = self->lamp, .mesh = ball, .no_shadow = true,
           .material = CREATE(host, material, .emissive = {12, 7, 3}));
    ln_scene_set_environment(host->scene,
                             &(ln_environment){.ambient = {0.02F, 0.025F, 0.04F},
                                               .sky_color = {0.012F, 0.016F, 0.03F, 1}},
                             NULL);
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    ln_transform lamp = {on_circle(1.2F, angle_at(frame, 9), 1.3F), .scale = {0.1F, 0.1F, 0.1F}};
    ln_node_set_transform(host->scene, self->lamp, &lamp);
    return draw_scene(host, frame, (ln_vec3){1, 7, 12}, (ln_vec3){0.4F, -0.2F, 0.6F});
}

const sample shadows_sample = {"shadows",     "from a blue sun, a green spot and an orange lamp",
                               sizeof(state), start,
                               draw,          NULL};
