// The states that earlier frames left their targets in. The RHI must be told a texture's true state
// even to discard it, so this is what lets a target's `before` stay UNDEFINED frame after frame.
#ifndef LANTERN_GRAPH_TARGET_STATES_H
#define LANTERN_GRAPH_TARGET_STATES_H

#include "graph/graph.h"

typedef struct ln_target_state {
    rhi_texture texture;
    rhi_state state;
    rhi_state next; // once the frame is submitted
} ln_target_state;

typedef LN_ARRAY(ln_target_state) ln_target_states;

// Imports all of a draw's targets, so that importing one again just finds it.
void ln_import_targets(ln_graph *graph, const ln_draw_desc *draw, ln_target_states *states);
void ln_target_states_end_frame(ln_target_states *states, bool submitted);

#endif
