// Small passes, written as a game would write them.
#ifndef TESTS_RENDERER_FEATURES_USER_PASSES_H
#define TESTS_RENDERER_FEATURES_USER_PASSES_H

#include "support.h"

void create_user_pipelines(void);
void destroy_user_pipelines(void);

typedef enum view_texture {
    COLOR,
    DEPTH,
    NORMALS,
    MOTION
} view_texture;

ln_resource *texture_in(ln_view_textures *textures, view_texture which);

enum {
    PROBES = 4
};

// The user data of a hook that copies one of its view's textures, to be read after the draw.
typedef struct probe {
    view_texture texture;
    uint32_t slot; // below PROBES; the view's index is added
    ln_view_info view;
} probe;

ln_hook probe_hook(ln_hook_point point, probe *user);
ln_vec4 probed(uint32_t slot, int column, int row);

// Fills a rectangle of a colour texture, and of `depth` unless that is 0.
typedef struct paint {
    ln_vec4 color;
    float depth;
    rhi_rect area;
} paint;

void add_paint(ln_graph *graph, ln_resource color, rhi_format format, ln_resource depth, paint how);
// Multiplies a texture of LN_COLOR_FORMAT in place, in compute.
void add_tint(ln_graph *graph, ln_resource color, ln_vec3 tint);
// Of `count` ln_vec4.
void add_sum(ln_graph *graph, ln_resource first, ln_resource second, ln_resource sums,
             uint32_t count);
// The same, in a submission of its own.
void submit_sum(rhi_buffer first, rhi_buffer second, rhi_buffer sums, uint32_t count);

rhi_buffer create_storage(rhi_bytes data);

#endif
