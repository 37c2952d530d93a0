/* Loads an OBJ file, and lights it for each triangle, each vertex and each pixel. */
#include <lantern/load.h>

#include "kit/props.h"

#define SPACING 2.7F
#define EYE_DISTANCE 9.0F

typedef struct state {
    ln_node knots[3];
} state;

/* The build writes it with make_knot.py. */
static status find_model(char path[PATH_CAPACITY]) {
    char folder[PATH_CAPACITY];
    program_folder(folder);
    TRY(format_path(path, "%s/../gallery/knot.obj", folder));
    FILE *in_build_folder = rhi_file_open(path);
    if (!in_build_folder)
        return format_path(path, "%s/%s/knot.obj", folder, INSTALLED_SAMPLES_FOLDER);
    fclose(in_build_folder);
    return STATUS_OK;
}

static status start(sample_host *host) {
    static const ln_shading shadings[] = {LN_SHADING_FLAT, LN_SHADING_GOURAUD, LN_SHADING_PHONG};
    state *self = host->state;
    char path[PATH_CAPACITY];
    TRY(find_model(path));

    /* Loading also places the model. Only its mesh is wanted here. */
    ln_load_desc load = {.path = path, .parent = CREATE(host, node, .hidden = true)};
    ln_load_report *report = ln_load(host->scene, &load, host->error);
    if (!report)
        return STATUS_BAD_INPUT;
    ln_load_report_destroy(report);
    ln_mesh knot = ln_mesh_next(host->scene, (ln_mesh){0});

    for (int i = 0; i < 3; i++) {
        ln_material material =
            CREATE(host, material, .shading = shadings[i], .shininess = 60,
                   .base_color = {0.7F, 0.13F, 0.05F, 1}, .specular_color = {0.3F, 0.3F, 0.3F});
        self->knots[i] = place(host, knot, material, (ln_transform){0});
    }
    ln_node key = CREATE(host, node, .transform = aimed((ln_vec3){2, 3, 4}, (ln_vec3){0}));
    ln_node rim = CREATE(host, node, .transform = aimed((ln_vec3){-4, -1, 1}, (ln_vec3){0}));
    CREATE(host, light, .node = key, .kind = LN_LIGHT_DIRECTIONAL, .intensity = 2);
    CREATE(host, light, .node = rim, .kind = LN_LIGHT_DIRECTIONAL, .color = {0.3F, 0.5F, 1});
    ln_scene_set_environment(host->scene,
                             &(ln_environment){.ambient = {0.07F, 0.07F, 0.09F},
                                               .sky_color = {0.025F, 0.03F, 0.045F, 1}},
                             NULL);
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    static const label labels[] = {
        {"flat", {-0.52F, 0.31F}}, {"Gouraud", {0, 0.31F}}, {"Phong", {0.52F, 0.31F}}};
    const state *self = host->state;
    for (int i = 0; i < 3; i++) {
        float x = SPACING * (float)(i - 1), towards_eye = -atanf(x / EYE_DISTANCE);
        ln_transform transform = {
            .position.x = x,
            .rotation = turned(Y_AXIS, towards_eye + 0.6F * sinf(angle_at(frame, 10)))};
        ln_node_set_transform(host->scene, self->knots[i], &transform);
    }
    TRY(draw_scene(host, frame, (ln_vec3){0, 0, EYE_DISTANCE}, (ln_vec3){0}));
    return draw_labels(host, frame, labels, COUNT_OF(labels));
}

const sample obj_sample = {
    "obj", "an OBJ model with flat, Gouraud and Phong light", sizeof(state), start, draw, NULL};
