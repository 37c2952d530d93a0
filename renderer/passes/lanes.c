// Records a frame's lanes at the same time. Each has its own command list, staging memory and
// caches, so they share nothing that changes, and take no lock. A pass is always in the same lane,
// whichever thread runs that, so its pipelines are compiled once.
#include "passes/frame.h"

#include <string.h>

enum {
    COPIES = LN_LANE_COUNT - 1,
    // The last lane is short, and goes to whichever thread finishes first.
    DEFAULT_THREADS = 3,
    FEWEST_PROCESSORS = 4,
};

_Static_assert((int)COPIES <= (int)LN_MAX_HELPERS, "each copy's ln_gpu is a helper");

// Less recording than this isn't worth waking a thread for.
#define LIGHT_FRAME_MS 0.1

// A software driver needs the processors for itself.
uint32_t ln_default_thread_count(ln_renderer *r) {
    if (r->lanes.default_thread_count == 0) {
        rhi_adapter_type type = rhi_device_get_info(r->gpu.device)->adapter.type;
        bool has_gpu = type != RHI_ADAPTER_SOFTWARE && type != RHI_ADAPTER_NULL;
        r->lanes.default_thread_count =
            has_gpu && ln_processor_count() >= FEWEST_PROCESSORS ? DEFAULT_THREADS : 1;
    }
    return r->lanes.default_thread_count;
}

void ln_lanes_prepare(ln_renderer *r) {
    ln_lanes *lanes = &r->lanes;
    uint32_t threads = LN_MIN(r->settings.thread_count, LN_LANE_COUNT);
    if (threads != lanes->thread_count) {
        ln_workers_destroy(lanes->workers);
        lanes->workers = ln_workers_create(threads);
        lanes->thread_count = threads;
    }
    if (threads > 1 && !lanes->copies) {
        lanes->copies = calloc(COPIES, sizeof *lanes->copies);
        ln_gpu_allocated(&r->gpu, lanes->copies != NULL);
    }
    if (!lanes->light)
        ln_workers_rouse(lanes->workers);
}

void ln_lanes_run(ln_renderer *r, uint32_t count, ln_job *job, void *context) {
    ln_workers_run(r->lanes.light ? NULL : r->lanes.workers, count, job, context);
}

typedef struct recording {
    ln_plan plan;
    uint32_t early_marks; // that record_uploads makes
    struct {
        ln_renderer *r;
        ln_lane lane;
        bool replanned;
        double ms;
    } jobs[LN_LANE_COUNT];
} recording;

static void record_uploads(ln_renderer *r) {
    ln_gpu_flush_writes(&r->gpu);
    ln_instances_scatter(&r->instances, &r->gpu);
    ln_gpu_mark(&r->gpu, "uploads");
    if (r->deformer.jobs.count > 0) {
        ln_deformer_run(&r->deformer, &r->geometry, &r->gpu);
        ln_gpu_mark(&r->gpu, "skinning");
    }
}

static void record_lane(void *context, uint32_t index) {
    recording *work = context;
    ln_renderer *r = work->jobs[index].r;
    ln_lane lane = work->jobs[index].lane;
    double start = ln_now_ms();
    if (r->gpu.is_helper && work->jobs[index].replanned)
        ln_gpu_forget_groups(&r->gpu, 0);
    if (r->gpu.is_helper && !ln_gpu_begin_helping(&r->gpu))
        return;
    if (lane == LN_LANE_GEOMETRY)
        record_uploads(r);
    else
        for (uint32_t i = 0; i < work->early_marks; i++)
            ln_gpu_skip_mark(&r->gpu);
    ln_graph_run(&r->graph, &work->plan, lane, &r->gpu, r);
    if (lane != work->plan.last_lane && ln_gpu_ok(&r->gpu))
        ln_gpu_check(&r->gpu, rhi_list_end(r->gpu.list), "recording the frame");
    work->jobs[index].ms = ln_lap_ms(&start);
}

static void copy_renderer(ln_renderer *copy, const ln_renderer *r) {
    const size_t own = offsetof(ln_renderer, scene);
    ln_gpu_join_frame(&copy->gpu, &r->gpu);
    ln_graph_copy(&copy->graph, &r->graph);
    memcpy((char *)copy + own, (const char *)r + own, sizeof *r - own);
    // The first lane swaps its own camera with the mirror's while the others record.
    copy->camera_draws.viewpoint = &copy->camera;
}

void ln_lanes_record(ln_renderer *r) {
    recording work;
    if (!ln_gpu_ok(&r->gpu) || !ln_graph_plan(&r->graph, &r->gpu, &work.plan))
        return;
    work.early_marks = r->deformer.jobs.count > 0 ? 2 : 1;
    uint32_t count = 0;
    for (ln_lane lane = 0; lane < LN_LANE_COUNT; lane++) {
        if (lane > 0 && !(work.plan.live_lanes >> lane & 1))
            continue;
        ln_renderer *own = lane > 0 ? &r->lanes.copies[lane - 1] : r;
        work.jobs[count].r = own;
        work.jobs[count].lane = lane;
        work.jobs[count].replanned = own->graph.plan_hash != r->graph.plan_hash;
        work.jobs[count++].ms = 0;
        if (own != r)
            copy_renderer(own, r);
    }
    ln_lanes_run(r, count, record_lane, &work);
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += work.jobs[i].ms;
    r->lanes.light = total < LIGHT_FRAME_MS;
}

bool ln_lanes_end_frame(ln_renderer *r) {
    ln_workers_rest(r->lanes.workers);
    ln_gpu *helpers[COPIES];
    uint32_t count = r->lanes.copies ? COPIES : 0;
    for (uint32_t i = 0; i < count; i++)
        helpers[i] = &r->lanes.copies[i].gpu;
    return ln_gpu_end_frame(&r->gpu, helpers, count);
}

void ln_lanes_free(ln_lanes *lanes) {
    ln_workers_destroy(lanes->workers);
    for (uint32_t i = 0; i < COPIES && lanes->copies; i++) {
        if (lanes->copies[i].gpu.device)
            ln_gpu_free(&lanes->copies[i].gpu);
        ln_array_free(&lanes->copies[i].translucents);
    }
    free(lanes->copies);
}
