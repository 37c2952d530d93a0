/* Four threads record a command list each, with a draw for every column of their colour. The lists
 * run in the order in which they are submitted, whichever was finished first. */
#include "kit/matrices.h"

#include "threads.glsl.h"

enum {
    THREAD_COUNT = 4,
    SIDE = 24 /* of one thread's square of columns */
};

typedef struct state {
    rhi_shader shader;
    rhi_pipeline pipeline;
} state;

typedef struct recording {
    const sample_host *host;
    const sample_frame *frame;
    mat4 camera;
    rhi_list *lists[THREAD_COUNT];
} recording;

static status start(sample_host *host) {
    state *self = host->state;
    rhi_shader_desc shader = {.package = RHI_BYTES(threads_package)};
    TRY_RHI(rhi_shader_create(host->device, &shader, &self->shader));
    rhi_graphics_pipeline_desc desc = {.shader = self->shader,
                                       .sample_count = SAMPLE_MSAA,
                                       .colors = {{.format = host->format}},
                                       .depth = {.compare = RHI_COMPARE_LESS, .write = true},
                                       .depth_format = SAMPLE_DEPTH_FORMAT};
    return status_of(rhi_graphics_pipeline_create(host->device, &desc, &self->pipeline));
}

/* A pass cannot span lists, so each has its own: the first clears, and the last resolves. */
static void begin_pass(rhi_list *list, const sample_frame *frame, uint32_t thread) {
    rhi_load load = thread == 0 ? RHI_LOAD_CLEAR : RHI_LOAD_KEEP;
    rhi_pass_desc pass = {.colors = {{.texture = frame->multisampled,
                                      .load = load,
                                      .clear = {0.06F, 0.07F, 0.1F, 1}}},
                          .depth = {.texture = frame->depth, .load = load, .clear_depth = 1}};
    if (thread == THREAD_COUNT - 1)
        pass.colors[0].resolve = frame->target;
    rhi_cmd_texture_barrier(list, frame->multisampled, RHI_STATE_COLOR_TARGET,
                            RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, frame->depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_WRITE);
    rhi_cmd_begin_pass(list, &pass);
}

/* Recording takes no lock. */
static status record(void *context, uint32_t thread) {
    static const ln_vec3 colors[THREAD_COUNT] = {
        {1, 0.42F, 0.38F}, {1, 0.78F, 0.3F}, {0.3F, 0.85F, 0.7F}, {0.42F, 0.58F, 1}};
    recording *shared = context;
    const state *self = shared->host->state;
    TRY_RHI(rhi_list_begin(shared->host->device, NULL, &shared->lists[thread]));
    rhi_list *list = shared->lists[thread];
    begin_pass(list, shared->frame, thread);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_push_constants(list, 0, shared->camera, sizeof(mat4));
    float phase = angle_at(shared->frame, 3);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float x = ((float)column + 0.5F) * (thread & 1 ? 1.0F : -1.0F);
            float z = ((float)row + 0.5F) * (thread & 2 ? 1.0F : -1.0F);
            float wave = cosf(hypotf(x, z) * 0.5F - phase), light = 0.8F + 0.2F * wave;
            ln_vec3 color = colors[thread];
            const ln_vec4 constants[] = {{x, 4 + 1.5F * wave, z, 1},
                                         {color.x * light, color.y * light, color.z * light, 1}};
            rhi_cmd_push_constants(list, sizeof(mat4), constants, sizeof constants);
            rhi_cmd_draw(list, 18, 1, 0, 0);
        }
    }
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_end(list)); /* here, rather than on the submitting thread */
}

static status draw(sample_host *host, const sample_frame *frame) {
    recording shared = {.host = host, .frame = frame};
    camera_matrix(frame, (vec3){52, 45, 61}, shared.camera);
    status result = run_in_parallel(record, &shared, THREAD_COUNT);
    if (result == STATUS_OK)
        return status_of(rhi_submit(
            host->device, &(rhi_submit_desc){.lists = shared.lists, .list_count = THREAD_COUNT}));
    for (int i = 0; i < THREAD_COUNT; i++)
        rhi_list_discard(shared.lists[i]);
    return result;
}

static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_pipeline_destroy(host->device, self->pipeline);
    rhi_shader_destroy(host->device, self->shader);
}

const sample threads_sample = {
    "threads", "2,304 draws, recorded on four threads: one colour each", sizeof(state), start, draw,
    stop};
