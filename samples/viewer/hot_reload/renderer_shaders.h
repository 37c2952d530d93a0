/* The sources of the renderer's own shaders. An edit compiles the shaders that read that file. */
#ifndef VIEWER_RENDERER_SHADERS_H
#define VIEWER_RENDERER_SHADERS_H

#include "program.h"

typedef struct renderer_shaders renderer_shaders;

/* Packages that stand in for built-in ones, as ln_renderer_desc takes them. */
typedef struct shader_edits {
    const rhi_shader_desc *shaders;
    uint32_t count;
} shader_edits;

/* `folder` is a copy of shaders/, taken to be as built. If it is null, the source tree's is watched
 * by a program in its build folder, and by any other the result is null. */
status renderer_shaders_watch(const char *folder, renderer_shaders **made);
void renderer_shaders_destroy(renderer_shaders *self);

/* Since the last compilation, whether or not that worked. */
bool renderer_shaders_have_changed(const renderer_shaders *self);

/* Gives all the edits so far. Those last kept stay good until the next are. */
status renderer_shaders_compile(renderer_shaders *self, shader_edits *edits);
void renderer_shaders_keep(renderer_shaders *self);

#endif
