/* Shapes, a sky and shorthands for the samples that build a scene. Failures go to host->error. */
#ifndef GALLERY_PROPS_H
#define GALLERY_PROPS_H

#include "sample.h"

/* CREATE(host, light, .intensity = 2) is ln_light_create with that desc. */
#define CREATE(host, kind, ...) \
    ln_##kind##_create((host)->scene, &(ln_##kind##_desc){__VA_ARGS__}, (host)->error)

#define X_AXIS ((ln_vec3){1, 0, 0})
#define Y_AXIS ((ln_vec3){0, 1, 0})
#define Z_AXIS ((ln_vec3){0, 0, 1})

ln_quat turned(ln_vec3 axis, float angle);

/* At `from`, with -Z towards `to`: the way that lights shine. */
ln_transform aimed(ln_vec3 from, ln_vec3 to);

/* A point of a level circle about the Y axis; angle 0 is on +Z. */
ln_vec3 on_circle(float radius, float angle, float height);

/* Centred on the origin, and reaching 1 along each axis; a torus's tube is centred at 1. */
ln_mesh box_mesh(sample_host *host);
ln_mesh cylinder_mesh(sample_host *host, uint32_t sides);
ln_mesh sphere_mesh(sample_host *host, uint32_t sides);
ln_mesh torus_mesh(sample_host *host, float thickness, uint32_t sides);

/* A box with its corners moved. The bits of an index choose the greater x, y and z. */
ln_mesh hexahedron_mesh(sample_host *host, const ln_vec3 corners[8]);

/* A PBR dielectric. */
ln_material paint(sample_host *host, ln_vec3 color, float roughness);

/* A new node with one instance on it. */
ln_node place(sample_host *host, ln_mesh mesh, ln_material material, ln_transform transform);

/* A round floor whose top is at y = 0. */
void add_floor(sample_host *host, float radius, ln_material material);

/* Casts shadows. */
void add_sun(sample_host *host, ln_vec3 from, ln_vec3 color, float intensity);

typedef struct sky_colors {
    ln_vec3 zenith, horizon, ground;
    float lamps; /* the brightness of three soft lights, for shiny things to reflect */
} sky_colors;

/* Both the background and the light from all around. */
void add_sky(sample_host *host, sky_colors colors);

/* Draws host->scene at the frame's time. */
status draw_scene(sample_host *host, const sample_frame *frame, ln_vec3 eye, ln_vec3 target);

/* The two halves of draw_scene, for a sample that adds to the desc in between. */
ln_draw_desc default_draw(const sample_frame *frame, ln_vec3 eye, ln_vec3 target);
status submit_draw(sample_host *host, const ln_draw_desc *draw);

typedef struct label {
    const char *text;
    ln_vec2 place; /* of its centre, from the frame's centre, in heights of the frame */
} label;

status draw_labels(sample_host *host, const sample_frame *frame, const label *labels, size_t count);

#endif
