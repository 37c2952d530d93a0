// The threads that prepare and record a frame.
#ifndef LANTERN_GRAPH_JOBS_H
#define LANTERN_GRAPH_JOBS_H

#include "base/workers.h"
#include "graph/graph.h"

typedef struct ln_jobs {
    ln_workers *workers;
    uint32_t thread_count; // that `workers` was asked for
    bool light;            // the last frame was quicker to record than to share out
} ln_jobs;

uint32_t ln_default_thread_count(rhi_device *device);
// Wakes the workers, a little before they are needed. NULL if this frame does without them.
ln_workers *ln_jobs_begin(ln_jobs *jobs, uint32_t thread_count);
// Records a planned graph.
void ln_jobs_record(ln_jobs *jobs, const ln_graph *graph);
void ln_jobs_end(ln_jobs *jobs);
void ln_jobs_free(ln_jobs *jobs);

#endif
