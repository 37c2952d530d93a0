/* Thick, smooth wires, drawn in one pass with no geometry shader. They are a render setting, and
 * need nothing of the scene. */
#include "kit/props.h"

#define SECONDS_A_MODE 4

typedef struct state {
    ln_node shapes[3];
} state;

static status start(sample_host *host) {
    state *self = host->state;
    self->shapes[0] = place(host, sphere_mesh(host, 14),
                            paint(host, (ln_vec3){0.03F, 0.2F, 0.55F}, 0.5F), (ln_transform){0});
    self->shapes[1] = place(host, torus_mesh(host, 0.45F, 18),
                            paint(host, (ln_vec3){0.6F, 0.1F, 0.05F}, 0.5F), (ln_transform){0});
    self->shapes[2] = place(host, cylinder_mesh(host, 12),
                            paint(host, (ln_vec3){0.03F, 0.35F, 0.2F}, 0.5F), (ln_transform){0});
    add_sun(host, (ln_vec3){1, 3, 4}, (ln_vec3){1, 1, 1}, 1.8F);
    ln_scene_set_environment(
        host->scene,
        &(ln_environment){.ambient = {0.2F, 0.2F, 0.2F}, .sky_color = {0.025F, 0.03F, 0.045F, 1}},
        NULL);
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    static const struct {
        ln_wireframe_mode mode;
        const char *name;
    } modes[] = {{LN_WIREFRAME_OVER, "over the shading"},
                 {LN_WIREFRAME_ALONE, "alone"},
                 {LN_WIREFRAME_XRAY, "x-ray"}};
    static const float sizes[] = {1.1F, 0.95F, 0.75F};
    const state *self = host->state;
    for (int i = 0; i < 3; i++) {
        ln_transform transform = {.position = {2.8F * (float)(i - 1), 0, 0},
                                  .rotation =
                                      turned((ln_vec3){0.8F, 0, 0.6F}, 0.8F + angle_at(frame, 30)),
                                  .scale = {sizes[i], sizes[i], sizes[i]}};
        ln_node_set_transform(host->scene, self->shapes[i], &transform);
    }
    size_t shown = (size_t)fmod(frame->time / SECONDS_A_MODE, 3);
    sample_frame wired = *frame;
    wired.settings.wireframe = (ln_wireframe){.mode = modes[shown].mode,
                                              .width = fmaxf(frame->height / 220, 1),
                                              .color = {1, 0.93F, 0.75F, 1},
                                              .background = {0.07F, 0.08F, 0.13F, 1}};
    TRY(draw_scene(host, &wired, (ln_vec3){0, 0, 9.4F}, (ln_vec3){0}));
    return draw_labels(host, frame, &(label){modes[shown].name, {0, 0.35F}}, 1);
}

const sample wireframe_sample = {
    "wireframe", "thick anti-aliased wires in a single pass", sizeof(state), start, draw, NULL};
