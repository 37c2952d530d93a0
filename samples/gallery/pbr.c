/* Metallic-roughness materials, lit by an image alone. */
#include "kit/props.h"

enum {
    COLUMNS = 7
};

static status start(sample_host *host) {
    static const ln_material_desc rows[] = {
        {.base_color = {1, 0.77F, 0.34F, 1}, .metallic = 1},    /* gold */
        {.base_color = {0.9F, 0.92F, 0.95F, 1}, .metallic = 1}, /* silver */
        {.base_color = {0.6F, 0.03F, 0.03F, 1}},                /* plastic */
    };
    ln_mesh sphere = sphere_mesh(host, 40);
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        for (int column = 0; column < COLUMNS; column++) {
            ln_material_desc desc = rows[row];
            /* A plain 0 would ask for the default, which is 1. */
            desc.roughness = ln_exact((float)column / (COLUMNS - 1));
            place(host, sphere, ln_material_create(host->scene, &desc, host->error),
                  (ln_transform){
                      .position = {2.3F * (float)(column - 3), 2.3F * (1 - (float)row), 0}});
        }
    }
    /* ln_load_image of an .hdr panorama serves as well as this painted sky. */
    add_sky(host, (sky_colors){.zenith = {0.1F, 0.2F, 0.45F},
                               .horizon = {0.17F, 0.16F, 0.2F},
                               .ground = {0.04F, 0.035F, 0.03F},
                               .lamps = 9});
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    ln_vec3 eye = on_circle(18.5F, 0.3F * sinf(angle_at(frame, 16)), 1);
    sample_frame unoccluded = *frame; /* so that each sphere shows its material and nothing else */
    unoccluded.settings.no_occlusion = true;
    return draw_scene(host, &unoccluded, eye, (ln_vec3){0, -0.3F, 0});
}

const sample pbr_sample = {
    "pbr", "gold, silver and plastic, from smooth to rough, lit by an image", 0, start, draw, NULL};
