// The pass graph. A frame lists its passes in order, each with the textures that it reads and
// writes. From that the graph drops passes whose results nobody reads, derives barriers, usages and
// load and store actions, and lets textures that never live at once share memory.
#ifndef LANTERN_PASSES_GRAPH_H
#define LANTERN_PASSES_GRAPH_H

#include "passes/gpu.h"

enum {
    LN_WRITE_STATES = RHI_STATE_SHADER_WRITE | RHI_STATE_COLOR_TARGET | RHI_STATE_DEPTH_WRITE,
    LN_MAX_GRAPH_TEXTURES = 64,
    LN_MAX_PASS_READS = 10,
    LN_MAX_PASS_WRITES = 4,
    LN_MAX_PASS_USES = 2 * LN_MAX_PASS_READS + LN_MAX_PASS_WRITES + LN_MAX_COLOR_TARGETS + 2,
};

// A texture of this frame's graph. 0 is none, and is skipped wherever it is listed.
typedef uint32_t ln_target;

typedef struct ln_target_desc {
    const char *name;
    rhi_format format;
    uint32_t width, height;
    uint32_t samples; // default 1
} ln_target_desc;

// With attachments it is a render pass, which the graph begins and ends. An attachment is cleared
// by its first pass: depth to 0, the first colour to `clear`, and other colours to zero.
typedef struct ln_pass {
    const char *name;                                                  // a literal
    void (*record)(ln_renderer *renderer, const struct ln_pass *pass); // may be NULL
    ln_target reads[LN_MAX_PASS_READS];                                // sampled
    ln_target writes[LN_MAX_PASS_WRITES];                              // as storage
    ln_target colors[LN_MAX_COLOR_TARGETS];
    ln_target resolve; // of the first colour
    ln_target depth;
    bool depth_read_only;
    bool covers_all;     // so there is no need to clear
    bool writes_buffers; // which the graph doesn't follow, so it always runs
    bool suspends;       // it may call ln_graph_suspend
    ln_color clear;
    // For `record`.
    ln_program program;
    uint32_t layers;
    float arguments[2];
} ln_pass;

typedef struct ln_graph_texture {
    ln_target_desc desc;
    rhi_texture texture;
    ln_target companion; // which whoever reads this reads too
    bool imported, needed, has_contents;
    rhi_state state, final_state;
    rhi_texture_usage usage;
    uint32_t first_step, last_step; // among the passes that use transient textures, from 1
} ln_graph_texture;

typedef struct ln_graph {
    ln_pass passes[LN_MAX_PASSES];
    uint8_t lanes[LN_MAX_PASSES];
    uint32_t pass_count;
    uint32_t lane; // of the passes that are added next; it only rises
    ln_graph_texture textures[LN_MAX_GRAPH_TEXTURES];
    uint32_t texture_end;
    bool overflowed;

    // The render pass that is recording.
    rhi_pass_desc attachments;
    ln_pass_formats formats;

    // The transient textures, kept while each frame asks for the same.
    uint64_t plan_hash;
    rhi_heap heap;
    rhi_texture placed[LN_MAX_GRAPH_TEXTURES];
    rhi_state placed_states[LN_MAX_GRAPH_TEXTURES];
    uint64_t heap_bytes, unaliased_bytes;
} ln_graph;

// The textures of one pass, each once, with the states that it needs them in.
typedef struct ln_pass_uses {
    uint32_t count;
    uint32_t step;
    bool live;
    ln_target targets[LN_MAX_PASS_USES];
    rhi_state states[LN_MAX_PASS_USES];
} ln_pass_uses;

typedef struct ln_plan {
    const ln_pass *passes;
    ln_pass_uses uses[LN_MAX_PASSES];
    uint32_t live_lanes; // a bit for each with a pass to run
    uint32_t last_lane;  // of those
} ln_plan;

void ln_graph_begin(ln_graph *graph);
ln_target ln_graph_create(ln_graph *graph, ln_target_desc desc);
// A texture that outlives the frame. Passes that write it always run.
ln_target ln_graph_import(ln_graph *graph, rhi_device *device, rhi_texture texture,
                          rhi_state before, rhi_state after);
void ln_graph_add(ln_graph *graph, const ln_pass *pass);
// Finds the passes to run, and gives them textures. False after a failure.
bool ln_graph_plan(ln_graph *graph, ln_gpu *gpu, ln_plan *plan);
// Each lane records from a copy of the planned graph, which owns nothing.
void ln_graph_copy(ln_graph *copy, const ln_graph *graph);
// Records one lane's passes, and follows what the others do to the textures.
void ln_graph_run(ln_graph *graph, const ln_plan *plan, uint32_t lane, ln_gpu *gpu,
                  ln_renderer *renderer);
void ln_graph_free(ln_graph *graph, rhi_device *device);

// Leaves the render pass, so that one dispatch can write its first colour as a storage texture.
// Call it before each such dispatch, and ln_graph_resume before drawing again.
void ln_graph_suspend(ln_graph *graph, ln_gpu *gpu);
// True if the pass was suspended, which has lost all that was set.
bool ln_graph_resume(ln_graph *graph, ln_gpu *gpu);

// While passes record.
static inline rhi_texture ln_graph_texture_of(const ln_graph *graph, ln_target target) {
    return graph->textures[target].texture;
}

static inline const ln_target_desc *ln_graph_desc(const ln_graph *graph, ln_target target) {
    return &graph->textures[target].desc;
}

#endif
