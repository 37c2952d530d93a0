/* The cape as it is drawn: a fine mesh, whose vertices a compute pass makes from the particles. */
#ifndef KICK_CAPE_H
#define KICK_CAPE_H

#include "costume.h"

typedef struct cape {
    ln_mesh mesh;
    rhi_buffer vertices;
    rhi_shader shader;
    rhi_pipeline refine;
    ln_vec4 grid[CAPE_PARTICLES]; /* this frame's particles, as the shader reads them */
    ln_hook hook;
    ln_external_vertices external;
} cape;

/* Destroy it whatever the result. */
status create_cape(sample_host *host, cape *made);
void destroy_cape(sample_host *host, const cape *self);

/* Gives `draw` the hook that writes the vertices, and tells it to use them. */
void add_cape_to_draw(cape *self, const ln_vec3 particles[CAPE_PARTICLES], ln_draw_desc *draw);

#endif
