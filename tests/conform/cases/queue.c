#include "relay.h"

enum {
    MOST_LEGS = 25,
    /* A variant is a set of queues that take turns, with these flags. */
    GRAPHICS = 1 << RHI_QUEUE_GRAPHICS,
    COMPUTE = 1 << RHI_QUEUE_COMPUTE,
    COPY = 1 << RHI_QUEUE_COPY,
    TEXTURES = 1 << RHI_QUEUE_COUNT,
    WAITS_FIRST = 2 << RHI_QUEUE_COUNT
};

/* Leg N waits for fence value N and signals N + 1. All are recorded before any is submitted, so
 * that the GPU has the chance to run them together. */
static void hand_over(kit *t) {
    static const relay_step step_of[RHI_QUEUE_COUNT] = {RELAY_FRAGMENT, RELAY_COMPUTE, RELAY_COPY};
    relay r = relay_begin(t, t->variant & TEXTURES);
    rhi_fence fence = kit_fence(t);
    rhi_list *lists[MOST_LEGS];
    rhi_queue queues[MOST_LEGS];
    uint32_t legs = t->heavy ? MOST_LEGS : 5;
    for (uint32_t leg = 0, turn = 0; leg < legs; turn++) {
        rhi_queue queue = turn % RHI_QUEUE_COUNT;
        if (!(t->variant >> queue & 1))
            continue;
        queues[leg] = queue;
        lists[leg] = kit_list(t, queue);
        relay_record(&r, lists[leg], step_of[queue]);
        relay_rest(&r, lists[leg++]);
    }
    uint32_t sweeps = t->variant & WAITS_FIRST ? RHI_QUEUE_COUNT : 1;
    for (uint32_t sweep = sweeps; sweep-- > 0;)
        for (uint32_t leg = 0; leg < legs; leg++)
            if (sweeps == 1 || queues[leg] == sweep)
                kit_submit(t, queues[leg], lists[leg], (rhi_fence_point){fence, leg},
                           (rhi_fence_point){fence, leg + 1});
    OK(rhi_fence_wait(t->device, fence, legs, KIT_PATIENCE_NS));
    relay_check(&r);
}

static void plain_target_reaches_compute(kit *t) {
    relay r = relay_begin(t, true);
    rhi_barrier *source = &r.places[r.source];
    rhi_texture_desc desc = *rhi_texture_get_desc(t->device, source->texture);
    desc.usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED;
    desc.data = (rhi_bytes){r.expected, (size_t)4 * desc.width * desc.height};
    source->texture = kit_texture(t, desc);
    rhi_fence fence = kit_fence(t);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, source->texture, RHI_STATE_SHADER_READ, RHI_STATE_COMMON);
    kit_submit(t, RHI_QUEUE_GRAPHICS, list, NO_FENCE, (rhi_fence_point){fence, 1});

    list = kit_list(t, RHI_QUEUE_COMPUTE);
    relay_record(&r, list, RELAY_COMPUTE);
    kit_submit(t, RHI_QUEUE_COMPUTE, list, (rhi_fence_point){fence, 1},
               (rhi_fence_point){fence, 2});

    list = kit_list(t, RHI_QUEUE_GRAPHICS);
    relay_rest(&r, list);
    kit_submit(t, RHI_QUEUE_GRAPHICS, list, (rhi_fence_point){fence, 2}, NO_FENCE);
    relay_check(&r);
}

static void submit_slow_work(kit *t, rhi_queue queue, const void *words, size_t size,
                             rhi_buffer *buffer, rhi_fence_point signal) {
    rhi_list *list = kit_list(t, queue);
    *buffer = relay_write_slowly(t, list, words, size);
    rhi_cmd_buffer_barrier(list, *buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    kit_submit(t, queue, list, NO_FENCE, signal);
}

/* The copy queue gathers what both others made; then only the fence says that it is there. */
static void join(kit *t) {
    uint8_t *data = kit_noise(t, 2048);
    rhi_buffer parts[2], results = kit_readback_buffer(t, 2048);
    rhi_fence_point made[2] = {{kit_fence(t), 1}, {kit_fence(t), 1}}, done = {kit_fence(t), 1};
    submit_slow_work(t, RHI_QUEUE_GRAPHICS, data, 1024, &parts[0], made[0]);
    submit_slow_work(t, RHI_QUEUE_COMPUTE, data + 1024, 1024, &parts[1], made[1]);
    rhi_list *list = kit_list(t, RHI_QUEUE_COPY);
    for (uint32_t i = 0; i < 2; i++) {
        rhi_cmd_buffer_barrier(list, results, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer(list, results, 1024 * i, parts[i], 0, 1024);
    }
    OK(rhi_submit(t->device,
                  &(rhi_submit_desc){RHI_QUEUE_COPY, &list, 1, {made[0], made[1]}, {done}}));
    OK(rhi_fence_wait(t->device, done.fence, 1, KIT_PATIENCE_NS));
    kit_check_buffer(t, results, data, 2048);
}

/* A submission without lists carries the wait, and a later one on its queue relies on it. */
static void wait_covers_later_work(kit *t) {
    uint8_t *data = kit_noise(t, 1024);
    rhi_buffer made, results = kit_readback_buffer(t, 1024);
    rhi_fence_point ready = {kit_fence(t), 1};
    submit_slow_work(t, RHI_QUEUE_COMPUTE, data, 1024, &made, ready);
    kit_submit(t, RHI_QUEUE_GRAPHICS, NULL, ready, NO_FENCE);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_copy_buffer(list, results, 0, made, 0, 1024);
    kit_run(t, list);
    kit_check_buffer(t, results, data, 1024);
}

static void held_queue_holds_no_other(kit *t) {
    rhi_fence_point gate = {kit_fence(t), 1}, held = {kit_fence(t), 1}, passed = {kit_fence(t), 1};
    kit_submit(t, RHI_QUEUE_GRAPHICS, kit_list(t, RHI_QUEUE_GRAPHICS), gate, NO_FENCE);
    kit_submit(t, RHI_QUEUE_GRAPHICS, kit_list(t, RHI_QUEUE_GRAPHICS), NO_FENCE, held);
    kit_submit(t, RHI_QUEUE_COMPUTE, kit_list(t, RHI_QUEUE_COMPUTE), NO_FENCE, passed);
    OK(rhi_fence_wait(t->device, passed.fence, 1, KIT_PATIENCE_NS));
    CHECK_EQUAL(rhi_fence_get_value(t->device, held.fence), 0);
    OK(rhi_fence_signal(t->device, gate.fence, 1));
    OK(rhi_fence_wait(t->device, held.fence, 1, KIT_PATIENCE_NS));
}

/* The instant that a fence reads as passed, by polling or by waits of no time, the work is done. */
static void fence_is_not_early(kit *t) {
    relay r = relay_begin(t, false);
    rhi_buffer results = kit_readback_buffer(t, 1024);
    rhi_fence_point done = {kit_fence(t), 1};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (int i = 0; i < 20; i++)
        relay_record(&r, list, RELAY_COMPUTE);
    relay_rest(&r, list);
    rhi_cmd_copy_buffer(list, results, 0, r.places[r.source].buffer, 0, 1024);
    kit_submit(t, RHI_QUEUE_GRAPHICS, list, NO_FENCE, done);
    while (!rhi_fence_get_value(t->device, done.fence)) {
        rhi_result result = rhi_fence_wait(t->device, done.fence, 1, 200000);
        if (result == RHI_OK)
            break;
        CHECK_RESULT(result, RHI_TIMEOUT);
    }
    kit_check_buffer(t, results, r.expected, 1024);
}

/* One queue's counter runs far ahead, which says nothing of slow work on another. */
static void counters_are_separate(kit *t) {
    for (rhi_queue slow = 0; slow < RHI_QUEUE_COPY; slow++) {
        kit_step(t, "slow work on queue %d", slow);
        uint8_t *data = kit_noise(t, 1024);
        rhi_buffer results = kit_readback_buffer(t, 1024);
        rhi_fence_point done = {kit_fence(t), 1}, ahead = {kit_fence(t), 0};
        rhi_list *list = kit_list(t, slow);
        rhi_buffer made = relay_write_slowly(t, list, data, 1024);
        rhi_cmd_buffer_barrier(list, made, RHI_STATE_SHADER_WRITE, RHI_STATE_COPY_SOURCE);
        rhi_cmd_copy_buffer(list, results, 0, made, 0, 1024);
        for (uint32_t i = 0; i < 2 * 40; i++) {
            ahead.value++;
            kit_submit(t, (slow + 1 + i / 40) % RHI_QUEUE_COUNT, NULL, NO_FENCE, ahead);
            OK(rhi_fence_wait(t->device, ahead.fence, ahead.value, KIT_PATIENCE_NS));
        }
        kit_submit(t, slow, list, NO_FENCE, done);
        OK(rhi_fence_wait(t->device, done.fence, 1, KIT_PATIENCE_NS));
        kit_check_buffer(t, results, data, 1024);
    }
}

static const kit_case cases[] = {
    {.name = "fence-is-not-early", fence_is_not_early},
    {.name = "buffers-between-graphics-and-compute", hand_over, GRAPHICS | COMPUTE},
    {.name = "buffers-between-graphics-and-copy", hand_over, GRAPHICS | COPY},
    {.name = "buffers-between-compute-and-copy", hand_over, COMPUTE | COPY},
    {.name = "textures-between-graphics-and-compute", hand_over, GRAPHICS | COMPUTE | TEXTURES},
    {.name = "plain-target-sampled-on-compute", plain_target_reaches_compute},
    {.name = "textures-round-all-three", hand_over, GRAPHICS | COMPUTE | COPY | TEXTURES},
    {.name = "waits-submitted-before-their-signals",
     hand_over,
     GRAPHICS | COMPUTE | COPY | WAITS_FIRST},
    {.name = "one-waits-for-two", join},
    {.name = "wait-covers-later-submissions", wait_covers_later_work},
    {.name = "held-queue-holds-no-other", held_queue_holds_no_other},
    {.name = "each-queue-has-its-own-counter", counters_are_separate},
};

KIT_STAGE(queue, "fences order work between queues", cases);
