// What every pass needs of the RHI: a frame's command list, staging memory, and pipelines, bind
// groups and samplers that are made on first use.
//
// The first failure is kept in `error`, and later calls here do nothing. So passes check only what
// they would otherwise dereference, and the frame is dropped at its end.
#ifndef LANTERN_PASSES_GPU_H
#define LANTERN_PASSES_GPU_H

#include "base/array.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/number_map.h"
#include "passes/programs.h"

#include <lantern/renderer.h>

enum {
    LN_FRAMES_IN_FLIGHT = 3,
    LN_MAX_PASSES = 64,
    LN_MAX_HELPERS = 3,
    LN_HINTS = 512,
    LN_MAX_COLOR_TARGETS = 4
};

// How vertices are stored. geometry.c has the details.
typedef enum ln_vertex_layout {
    LN_VERTICES_NONE,
    LN_VERTICES_PLAIN,
    LN_VERTICES_RICH,        // with a second UV set and colours
    LN_VERTICES_QUADS,       // an ln_quad for each instance
    LN_VERTICES_SPRITE_MESH, // see sprite_meshes.c
} ln_vertex_layout;

// A graphics pipeline, but for the formats, which come from the pass. Bytes, so that it compares
// whole.
typedef struct ln_draw_state {
    uint8_t program;  // ln_program
    uint8_t vertices; // ln_vertex_layout
    uint8_t topology; // rhi_topology
    uint8_t cull;     // rhi_cull
    uint8_t blend;    // ln_blend
    uint8_t compare;  // rhi_compare
    bool depth_write, clockwise, slope_bias;
    uint8_t override; // an index into ln_gpu.overrides, plus 1; or 0
} ln_draw_state;

// A material's own shader and render state.
typedef struct ln_override {
    uint64_t hash;
    ln_render_state state;
    rhi_shader shader;       // may be null
    bool reads_light_layers; // see light_layers.c
} ln_override;

typedef struct ln_pass_formats {
    uint8_t colors[LN_MAX_COLOR_TARGETS], depth; // rhi_format
    uint8_t samples;
} ln_pass_formats;

typedef struct ln_pipeline_key {
    ln_draw_state state;
    ln_pass_formats formats;
} ln_pipeline_key;

typedef struct ln_cached_pipeline {
    ln_pipeline_key key;
    rhi_pipeline pipeline;
    const rhi_layout *layout;
    uint64_t override_hash; // since numbers are reused
} ln_cached_pipeline;

typedef struct ln_cached_group {
    uint64_t hash, last_frame;
    rhi_bind_group group;
} ln_cached_group;

typedef struct ln_cached_sampler {
    uint64_t hash;
    rhi_sampler sampler;
} ln_cached_sampler;

// A device buffer that rests in COMMON.
typedef struct ln_buffer {
    rhi_buffer handle;
    uint64_t size;
} ln_buffer;

// Upload memory that lasts for this frame.
typedef struct ln_staged {
    void *data; // NULL after a failure
    rhi_buffer buffer;
    uint64_t offset;
} ln_staged;

typedef struct ln_pending_copy {
    rhi_buffer dest, source;
    uint64_t dest_offset, source_offset, size;
} ln_pending_copy;

typedef struct ln_frame_slot {
    ln_buffer staging;
    uint8_t *mapping;
    rhi_query_pool timestamps;
    rhi_buffer ticks;
    ln_pass_time spans[LN_MAX_PASSES + 1]; // that end at each timestamp; without gpu_ms
    uint32_t timestamp_count;
    uint64_t frame;
} ln_frame_slot;

typedef struct ln_gpu {
    rhi_device *device;
    ln_error error;
    rhi_fence fence;
    uint64_t frame; // counts from 1, and is the fence's value once finished
    rhi_list *list;
    bool is_helper;

    ln_frame_slot slots[LN_FRAMES_IN_FLIGHT], *slot;
    uint64_t staged_bytes;
    LN_ARRAY(rhi_buffer) outgrown; // staging that this frame still names
    LN_ARRAY(ln_pending_copy) copies;

    const rhi_shader_desc *replacements; // the user's, by label
    uint32_t replacement_count;
    rhi_shader shaders[LN_PROGRAM_COUNT];
    LN_ARRAY(ln_cached_pipeline) pipelines;
    LN_ARRAY(ln_override) overrides; // borrowed, in a helper
    LN_ARRAY(ln_cached_group) groups;
    ln_number_map group_of_hash;
    LN_ARRAY(ln_cached_sampler) samplers;
    rhi_sampler clamping[2]; // by rhi_filter
    // By the low bits of a hash: the index that was last found, which is tried before any search.
    uint16_t pipeline_hints[LN_HINTS];

    ln_pass_formats formats; // of the open render pass; zero outside one
    ln_program program;      // of the pipeline that is set
    rhi_shader shader;       // one that has its layout
    const rhi_layout *layout;

    ln_frame_slot *timed; // where timestamps go, or NULL
    uint32_t next_timestamp;
    double step_start, span_start; // by ln_now_ms
    uint64_t timed_frame;
    ln_pass_time pass_times[LN_MAX_PASSES];
    ln_render_stats stats;
} ln_gpu;

static inline bool ln_gpu_ok(const ln_gpu *gpu) {
    return gpu->error.code == LN_OK;
}

// These note a failure, and return whether all is still well.
bool ln_gpu_check(ln_gpu *gpu, rhi_result result, const char *what);

static inline bool ln_gpu_allocated(ln_gpu *gpu, bool success) {
    if (!success && ln_gpu_ok(gpu))
        ln_fail_memory(&gpu->error);
    return ln_gpu_ok(gpu);
}

bool ln_gpu_begin_frame(ln_gpu *gpu, bool timing);
// Submits its list, and then the helpers' in order.
bool ln_gpu_end_frame(ln_gpu *gpu, ln_gpu *const *helpers, uint32_t helper_count);
// Makes an ln_gpu a helper in another's frame, so that it can record on another thread. It has a
// list, staging and caches of its own, and can't write to buffers through ln_gpu_write.
void ln_gpu_join_frame(ln_gpu *helper, const ln_gpu *gpu);
// On that thread.
bool ln_gpu_begin_helping(ln_gpu *helper);
void ln_gpu_free(ln_gpu *gpu);

// Ends the timed span of that name, which must be a literal.
void ln_gpu_mark(ln_gpu *gpu, const char *name);
// Passes over a mark that another list has.
void ln_gpu_skip_mark(ln_gpu *gpu);
// Takes the times of the latest finished frame into `stats`.
void ln_gpu_read_times(ln_gpu *gpu);

// ---- Resources ----

// Null after a failure.
rhi_texture ln_gpu_texture(ln_gpu *gpu, const rhi_texture_desc *desc);
// Grows a buffer to hold `size` bytes. True if it was replaced, which loses its contents.
bool ln_gpu_reserve(ln_gpu *gpu, ln_buffer *buffer, uint64_t size, rhi_buffer_usage usage,
                    const char *label);
ln_staged ln_gpu_stage(ln_gpu *gpu, uint64_t size);
// Returns the unused end of the last ln_gpu_stage.
void ln_gpu_unstage(ln_gpu *gpu, uint64_t size);
// Memory to fill, which ln_gpu_flush_writes copies into the buffer. NULL after a failure.
void *ln_gpu_write(ln_gpu *gpu, ln_buffer buffer, uint64_t offset, uint64_t size);
// Likewise for memory that is already staged.
void ln_gpu_copy(ln_gpu *gpu, ln_buffer buffer, uint64_t offset, ln_staged staged, uint64_t size);
// Replaces all of a storage buffer's contents in that way, growing it if need be.
void ln_gpu_replace(ln_gpu *gpu, ln_buffer *buffer, rhi_bytes data, const char *label);
void ln_gpu_flush_writes(ln_gpu *gpu);
void ln_gpu_transition(ln_gpu *gpu, rhi_texture texture, rhi_texture_range range, rhi_state before,
                       rhi_state after);

// ---- Pipelines (pipelines.c) ----

rhi_shader ln_gpu_shader(ln_gpu *gpu, ln_program program);
// Sets a pipeline, after which groups and constants must be set anew. False after a failure.
bool ln_gpu_use(ln_gpu *gpu, ln_draw_state state);
bool ln_gpu_use_compute(ln_gpu *gpu, ln_program program);

static inline bool ln_gpu_uses_group(const ln_gpu *gpu, uint32_t group) {
    return gpu->layout->groups[group][0].type != RHI_BINDING_NONE;
}

void ln_gpu_push(ln_gpu *gpu, const void *constants, uint32_t size);
// Counts are in threads.
void ln_gpu_dispatch(ln_gpu *gpu, uint32_t x, uint32_t y, uint32_t z);
void ln_gpu_draw_fullscreen(ln_gpu *gpu);
// Changes a pipeline as a material asks (overrides.c).
void ln_apply_override(const ln_render_state *state, rhi_graphics_pipeline_desc *desc);
// Whether a shader can stand in for the built-in one of its label (overrides.c).
bool ln_check_replacement(rhi_device *device, const rhi_shader_desc *desc, ln_error *error);
// Fills in a mesh pipeline's vertex input (geometry.c).
void ln_describe_vertices(ln_vertex_layout layout, rhi_graphics_pipeline_desc *desc);
// A normal and a tangent, as mesh.glsl reads them.
void ln_pack_frame(ln_vec3 normal, ln_vec4 tangent, int16_t frame[4]);
// And a sprite pipeline's (sprites.c).
void ln_describe_quads(rhi_graphics_pipeline_desc *desc);
void ln_describe_sprite_mesh(rhi_graphics_pipeline_desc *desc);

// ---- Bind groups and samplers (bindings.c) ----

#define LN_HASH_START 0x9e3779b97f4a7c15U

static inline uint64_t ln_hash_in(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0xff51afd7ed558ccdU;
    return hash ^ hash >> 32;
}

rhi_sampler ln_gpu_sampler(ln_gpu *gpu, const rhi_sampler_desc *desc);
// A texture, clamped and either filtered or not.
rhi_binding ln_gpu_smooth(ln_gpu *gpu, rhi_texture texture);
rhi_binding ln_gpu_exact(ln_gpu *gpu, rhi_texture texture);
// The caller owns the result.
rhi_bind_group ln_gpu_create_group(ln_gpu *gpu, ln_program program, uint32_t group,
                                   const rhi_binding *bindings, uint32_t count);
// Good for this frame. Groups are kept while they go on being asked for.
rhi_bind_group ln_gpu_group(ln_gpu *gpu, ln_program program, uint32_t group,
                            const rhi_binding *bindings, uint32_t count);
// Sets such a group for the current pipeline.
void ln_gpu_bind(ln_gpu *gpu, uint32_t group, const rhi_binding *bindings, uint32_t count);
// Keeps those that this frame, or one of so many before it, has asked for.
void ln_gpu_forget_groups(ln_gpu *gpu, uint32_t frames_remembered);
void ln_gpu_forget_old_groups(ln_gpu *gpu);

#endif
