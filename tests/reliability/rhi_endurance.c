#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include <rhi/backend.h>

#include "endurance.h"
#include "gpu_objects.h"

enum {
    THREADS = 4, /* the first presents, and the others make and destroy */
    PIECES_IN_FLIGHT = 2,
    FRAMES_PER_PIPELINE = 200,
};

typedef struct churn {
    rhi_device *device;
    rhi_swapchain swapchain;
    uint32_t frames;
    pthread_barrier_t frame_end;
} churn;

typedef struct maker {
    gpu_objects_programs programs;
    gpu_objects pieces[PIECES_IN_FLIGHT];
} maker;

static const char *problem_of(rhi_result result) {
    return result == RHI_OK ? NULL : rhi_result_text(result);
}

static rhi_result present_frame(const churn *shared) {
    if (run.is_headless)
        return rhi_submit(shared->device, &(rhi_submit_desc){0});
    rhi_frame frame;
    TRY(rhi_swapchain_acquire(shared->device, shared->swapchain, &frame));
    TRY(clear_frame(shared->device, &frame));
    rhi_device_get_memory_stats(shared->device);
    return rhi_swapchain_present(shared->device, shared->swapchain);
}

static const char *finish_piece(rhi_device *device, gpu_objects *piece) {
    rhi_texture picture = piece->picture;
    if (!picture.id)
        return NULL;
    const char *problem = problem_of(gpu_objects_wait(device, piece));
    if (!problem && !gpu_objects_is_right(device, piece))
        problem = "the GPU's results are wrong";
    gpu_objects_destroy(device, piece);
    /* Other threads are reusing slots meanwhile. */
    if (rhi_texture_get_desc(device, picture) || rhi_texture_get_desc(device, (rhi_texture){0}))
        problem = "a dead or null handle has an object";
    return problem;
}

static rhi_result start_piece(rhi_device *device, maker *self, gpu_objects *piece,
                              uint32_t number) {
    *piece = (gpu_objects){.color = number * 2654435761U, .side = number * 7};
    TRY(gpu_objects_programs_create(device, &self->programs));
    TRY(gpu_objects_create(device, &self->programs, piece));
    return gpu_objects_submit(device, &self->programs, piece);
}

static const char *make_and_destroy(rhi_device *device, maker *self, uint32_t frame,
                                    uint32_t thread) {
    gpu_objects *piece = &self->pieces[frame % PIECES_IN_FLIGHT];
    const char *problem = finish_piece(device, piece);
    if (!problem)
        problem = problem_of(start_piece(device, self, piece, frame * THREADS + thread));
    /* These are destroyed while the GPU still has them. */
    if (frame % 3 == thread % 3)
        gpu_objects_destroy(device, piece);
    if (frame % FRAMES_PER_PIPELINE == thread)
        gpu_objects_programs_destroy(device, &self->programs);
    return problem;
}

static const char *churn_frames(uint32_t thread, void *argument) {
    churn *shared = argument;
    maker self = {0};
    const char *problem = NULL;
    for (uint32_t frame = 0; frame < shared->frames; frame++) {
        if (!problem)
            problem = thread ? make_and_destroy(shared->device, &self, frame, thread)
                             : problem_of(present_frame(shared));
        pthread_barrier_wait(&shared->frame_end);
    }
    for (uint32_t i = 0; i < PIECES_IN_FLIGHT && !problem; i++)
        problem = finish_piece(shared->device, &self.pieces[i]);
    gpu_objects_programs_destroy(shared->device, &self.programs);
    return problem;
}

static void churn_and_measure(rhi_device_desc desc, const char *what, uint32_t frames) {
    desc.upload_ring_size = 1;
    churn shared = {.device = open_device(desc)};
    if (!run.is_headless)
        shared.swapchain = open_swapchain(shared.device, 32, 32);
    pthread_barrier_init(&shared.frame_end, NULL, THREADS);
    footprint footprints[2];
    for (int i = 0; i < 2; i++) {
        shared.frames = i ? frames : frames / 10 + 20;
        run_threads(THREADS, churn_frames, &shared);
        footprints[i] = measure_footprint(shared.device);
    }
    pthread_barrier_destroy(&shared.frame_end);
    rhi_swapchain_destroy(shared.device, shared.swapchain);
    close_device(shared.device);
    expect_flat(what, frames, footprints[0], footprints[1]);
}

void resources_come_and_go_on_several_threads(void **state) {
    (void)state;
    churn_and_measure((rhi_device_desc){0}, "frames", run.frames);
}

/* Apart, since the locks that they take could hide a race in the rest. */
void resources_come_and_go_with_validation_and_capture(void **state) {
    (void)state;
    churn_and_measure((rhi_device_desc){.validate = true, .capture_path = "/dev/null"},
                      "validated frames", run.frames / 10);
}

/* A backend whose first wait for the copy queue lasts until another thread has submitted. */
static struct {
    rhi_backend inner;
    atomic_flag has_waited;
    sem_t upload_is_stuck, submitted;
    bool gave_up;
} gate;

static bool passes_in_time(sem_t *semaphore) {
    return sem_timedwait(semaphore, &(struct timespec){.tv_sec = time(NULL) + 120}) == 0;
}

static rhi_result poll_nothing(rhi_be_device *device, rhi_queue queue, uint64_t *completed) {
    (void)device, (void)queue;
    *completed = 0;
    return RHI_OK;
}

static rhi_result wait_at_gate(rhi_be_device *device, rhi_queue queue, uint64_t value,
                               uint64_t timeout_ns) {
    if (queue == RHI_QUEUE_COPY && !atomic_flag_test_and_set(&gate.has_waited)) {
        sem_post(&gate.upload_is_stuck);
        gate.gave_up = !passes_in_time(&gate.submitted);
    }
    return gate.inner.queue_wait(device, queue, value, timeout_ns);
}

/* The second thread goes on submitting, so that the upload's pieces fall into many batches. */
static const char *upload_or_submit(uint32_t thread, void *device) {
    enum {
        WORDS = 2 << 20
    };
    if (thread == 1) {
        if (!passes_in_time(&gate.upload_is_stuck))
            return "the upload never filled the ring";
        rhi_result result = rhi_submit(device, &(rhi_submit_desc){0});
        sem_post(&gate.submitted);
        for (int i = 0; i < 200 && result == RHI_OK; i++)
            result = rhi_submit(device, &(rhi_submit_desc){0});
        return problem_of(result);
    }
    static uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    rhi_buffer buffer;
    rhi_result result =
        rhi_buffer_create(device, &(rhi_buffer_desc){.data = RHI_BYTES(words)}, &buffer);
    if (result == RHI_OK && rhi_device_get_info(device)->adapter.type != RHI_ADAPTER_NULL)
        result = rhi_buffer_read(device, buffer, 0, words, sizeof words);
    rhi_buffer_destroy(device, buffer);
    for (uint32_t i = 0; i < WORDS; i++)
        if (words[i] != i)
            return "the upload is damaged";
    return problem_of(result);
}

void a_submission_does_not_wait_for_an_upload(void **state) {
    (void)state;
    OK(rhi_backend_get_table(&(rhi_device_desc){.backend = run.backend}, &gate.inner,
                             sizeof gate.inner));
    rhi_backend table = gate.inner;
    table.queue_poll = poll_nothing;
    table.queue_wait = wait_at_gate;
    sem_init(&gate.upload_is_stuck, 0, 0);
    sem_init(&gate.submitted, 0, 0);
    rhi_device *device =
        open_device((rhi_device_desc){.backend_table = &table, .upload_ring_size = 1});
    run_threads(2, upload_or_submit, device);
    close_device(device);
    assert_false(gate.gave_up);
}
