/* Passes of your own, in the renderer's pass graph. <lantern/renderer.h> includes this.
 *
 * A hook is called at a named point while a frame is being described, and adds passes. Each pass
 * lists what it reads and writes. From those lists the graph derives barriers, clears and texture
 * usages, drops passes whose results nobody reads, and lets short-lived textures share memory.
 * The renderer's own passes are written the same way. docs/custom-passes.md has an example.
 *
 * Nothing here returns an error: a mistake fails the draw, with a message that names the pass.
 * The RHI reports mistakes in the commands that you record, which fail the draw too.
 */
#ifndef LANTERN_PASSES_H
#define LANTERN_PASSES_H

#include <lantern/base.h>
#include <rhi/rhi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The graph ------------------------------------------------------------------------------- */

typedef struct ln_graph ln_graph;
typedef struct ln_recorder ln_recorder;

/* A texture or buffer of this frame's graph. 0 is none, and is skipped wherever it is listed. */
typedef uint32_t ln_resource;

typedef struct ln_target_desc {
    const char *name;
    rhi_format format; /* one that can be a render target */
    uint32_t width, height;
    uint32_t samples; /* default 1 */
} ln_target_desc;

/* These last for one frame. Their contents are undefined until a pass writes them. */
ln_resource ln_graph_create_texture(ln_graph *graph, const ln_target_desc *desc);
/* RHI_BUFFER_STORAGE is always added to `usage`. */
ln_resource ln_graph_create_buffer(ln_graph *graph, const char *name, uint64_t size,
                                   rhi_buffer_usage usage);
/* A buffer that starts with a copy of `data`: the way to give a pass its uniforms. */
ln_resource ln_graph_upload(ln_graph *graph, const char *name, rhi_bytes data,
                            rhi_buffer_usage usage);

/* These are yours, and outlive the frame, so a pass that writes one is never dropped. Importing one
 * again gives the same resource. The graph uses a texture's first mip and layer, finds them in
 * `before` and leaves them in `after`. A buffer is in RHI_STATE_COMMON before and after. */
ln_resource ln_graph_import_texture(ln_graph *graph, rhi_texture texture, rhi_state before,
                                    rhi_state after);
ln_resource ln_graph_import_buffer(ln_graph *graph, rhi_buffer buffer);

enum {
    LN_MAX_PASS_READS = 20,
    LN_MAX_PASS_WRITES = 4,
    LN_MAX_PASS_COLORS = 4,
};

/* With `colors` or `depth` it is a render pass, which the graph begins and ends. Attachments keep
 * their contents. One that has none yet is cleared: the first colour to `clear`, the rest to 0. */
typedef struct ln_pass {
    const char *name; /* for markers and ln_render_stats; must outlive the renderer */
    /* Called later in the same draw, perhaps on another thread and beside other passes' calls.
     * May be NULL. */
    void (*record)(ln_recorder *recorder, const void *data);
    rhi_bytes data; /* copied, for `record`: write RHI_BYTES(your_struct) */

    ln_resource reads[LN_MAX_PASS_READS];   /* sampled textures; buffers that are read in any way */
    ln_resource writes[LN_MAX_PASS_WRITES]; /* as storage, which it may read too */
    ln_resource copy_source, copy_dest;     /* of rhi_cmd_copy_* */

    ln_resource colors[LN_MAX_PASS_COLORS];
    ln_resource resolve; /* of the first colour */
    ln_resource depth;
    bool depth_read_only; /* so that it can be in `reads` too */
    bool covers_all;      /* it writes every pixel, so no attachment needs a clear */
    ln_color clear;
} ln_pass;

/* Passes run in the order that they are added. */
void ln_graph_add(ln_graph *graph, const ln_pass *pass);

/* ---- Recording a pass ------------------------------------------------------------------------ */

/* For your pipelines, draws and dispatches. */
rhi_list *ln_recorder_list(ln_recorder *recorder);

/* Bindings of the resources that the pass lists. A sampled texture is clamped to its edges. */
rhi_binding ln_sampled(ln_recorder *recorder, ln_resource texture, rhi_filter filter);
/* A storage texture, or a buffer in any role. Its `texture` or `buffer` is the handle. */
rhi_binding ln_binding_of(ln_recorder *recorder, ln_resource resource);

/* Sets a bind group, after the pipeline. `bindings` is indexed by binding number, and those that
 * the shader doesn't declare are ignored. The renderer makes and keeps the group. */
void ln_bind_group(ln_recorder *recorder, rhi_shader shader, uint32_t group,
                   const rhi_binding *bindings, uint32_t count);

/* ---- Hooks ----------------------------------------------------------------------------------- */

#define LN_COLOR_FORMAT RHI_FORMAT_RGBA16_FLOAT
#define LN_NORMAL_FORMAT RHI_FORMAT_RGBA16_FLOAT
#define LN_MOTION_FORMAT RHI_FORMAT_RG16_FLOAT

typedef enum ln_hook_point {
    /* Once a frame, before skinning, shadows and every view. It has no view and no textures. */
    LN_BEFORE_VIEWS = 1,
    /* The opaque surfaces and the sky are drawn. A hook here moves the multisample resolve before
     * it, so the translucents of its view have one sample a pixel. */
    LN_AFTER_OPAQUE,
    /* All the light is there, not yet exposed. Bloom and tone mapping follow. */
    LN_AFTER_TRANSLUCENTS,
    /* The colour is as the target will receive it. */
    LN_AFTER_TONEMAP,
} ln_hook_point;

/* View space is right-handed, looking along -Z. Clip space is the RHI's, with +Y up. */
typedef struct ln_view_info {
    uint32_t index; /* in ln_draw_desc.views */
    uint32_t width, height;
    ln_mat4 view, inverse_view;
    ln_mat4 projection, inverse_projection; /* with the jitter */
    ln_mat4 view_projection;                /* likewise */
    ln_mat4 previous_view_projection;       /* of this index in the last draw, without jitter */
    ln_vec2 jitter;
    rhi_format depth_format; /* D32_FLOAT, or D32_FLOAT_S8 while a material uses the stencil */
} ln_view_info;

/* Each has the view's size and one sample. A pass may read or write any of them. A hook may also
 * put another texture of the same size and format in one's place, for all later passes.
 * `normals` and `motion` are drawn only in a frame in which some pass uses them. */
typedef struct ln_view_textures {
    ln_resource color;   /* LN_COLOR_FORMAT; alpha is coverage */
    ln_resource depth;   /* of opaque surfaces, reversed: 1 at the near plane, 0 in the sky */
    ln_resource normals; /* LN_NORMAL_FORMAT: in the world, with a w of 1; zero in the sky */
    /* LN_MOTION_FORMAT: add it to a pixel's UV to get where that point of an opaque surface, or of
     * the sky, was in the renderer's last draw. It leaves out the jitter. Objects add their own
     * motion to the camera's if the last draw used this texture too. */
    ln_resource motion;
} ln_view_textures;

typedef struct ln_hook {
    ln_hook_point point;
    /* Called during the draw, on its thread. It must not change the scene or call the renderer. */
    void (*add_passes)(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                       void *user);
    void *user;
    uint32_t views; /* a bit for each index in ln_draw_desc.views; default all */
} ln_hook;

#ifdef __cplusplus
}
#endif

#endif
