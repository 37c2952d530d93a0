#include "graph/jobs.h"

#include "base/clock.h"

enum {
    // The last job is short, and goes to whichever thread finishes first.
    DEFAULT_THREADS = 3,
    FEWEST_PROCESSORS = 4,
};

// Less recording than this isn't worth waking a thread for.
#define LIGHT_FRAME_MS 0.1

// A software driver needs the processors for itself.
uint32_t ln_default_thread_count(rhi_device *device) {
    rhi_adapter_type type = rhi_device_get_info(device)->adapter.type;
    bool has_gpu = type != RHI_ADAPTER_SOFTWARE && type != RHI_ADAPTER_NULL;
    return has_gpu && ln_processor_count() >= FEWEST_PROCESSORS ? DEFAULT_THREADS : 1;
}

ln_workers *ln_jobs_begin(ln_jobs *jobs, uint32_t thread_count) {
    thread_count = LN_MIN(thread_count, LN_JOB_COUNT);
    if (thread_count != jobs->thread_count) {
        ln_workers_destroy(jobs->workers);
        jobs->workers = ln_workers_create(thread_count);
        jobs->thread_count = thread_count;
    }
    if (jobs->light)
        return NULL;
    ln_workers_rouse(jobs->workers);
    return jobs->workers;
}

typedef struct recording {
    const ln_graph *graph;
    ln_record_job jobs[LN_JOB_COUNT];
    double ms[LN_JOB_COUNT];
} recording;

static void record_job(void *context, uint32_t index) {
    recording *work = context;
    double start = ln_now_ms();
    ln_graph_record(work->graph, work->jobs[index]);
    work->ms[index] = ln_lap_ms(&start);
}

void ln_jobs_record(ln_jobs *jobs, const ln_graph *graph) {
    recording work = {.graph = graph};
    uint32_t count = 0;
    for (ln_record_job job = 0; job < LN_JOB_COUNT; job++) {
        if (graph->live_jobs >> job & 1)
            work.jobs[count++] = job;
    }
    ln_workers_run(jobs->light ? NULL : jobs->workers, count, record_job, &work);
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += work.ms[i];
    jobs->light = total < LIGHT_FRAME_MS;
}

void ln_jobs_end(ln_jobs *jobs) {
    ln_workers_rest(jobs->workers);
}

void ln_jobs_free(ln_jobs *jobs) {
    ln_workers_destroy(jobs->workers);
}
