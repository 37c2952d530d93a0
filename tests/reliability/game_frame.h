/* A frame with what a game adds: two views, a hook, a pick, a mirror and a decal. */
#ifndef RELIABILITY_GAME_FRAME_H
#define RELIABILITY_GAME_FRAME_H

#include <lantern/renderer.h>

typedef struct game_frame {
    ln_view_desc views[2];
    ln_pick pick;
} game_frame;

/* Puts the mirror and the decal in front of that view. */
bool add_mirror_and_decal(ln_scene *scene, ln_view view, ln_error *error);
/* Splits a picture of that size between two views from `draw->moment.view`. */
void describe_game_frame(game_frame *frame, uint32_t width, uint32_t height, ln_draw_desc *draw);

#endif
