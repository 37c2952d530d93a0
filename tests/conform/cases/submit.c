#include <os/clock.h>

#include "kit/kit.h"

static void empty_list(kit *t) {
    rhi_fence fence = kit_fence(t);
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
        kit_step(t, "queue %d", queue);
        kit_submit(t, queue, kit_list(t, queue), NO_FENCE, (rhi_fence_point){fence, queue + 1});
        OK(rhi_fence_wait(t->device, fence, queue + 1, KIT_PATIENCE_NS));
        CHECK_EQUAL(rhi_fence_get_value(t->device, fence), queue + 1);
    }
}

static void no_lists(kit *t) {
    const uint64_t beyond_32_bits = (5ull << 32) + 7;
    rhi_fence fence = kit_fence(t);
    kit_submit(t, RHI_QUEUE_GRAPHICS, NULL, NO_FENCE, (rhi_fence_point){fence, beyond_32_bits});
    OK(rhi_fence_wait(t->device, fence, beyond_32_bits, KIT_PATIENCE_NS));
    CHECK_EQUAL(rhi_fence_get_value(t->device, fence), beyond_32_bits);
}

static void polling(kit *t) {
    rhi_fence fence = kit_fence(t);
    kit_submit(t, RHI_QUEUE_GRAPHICS, kit_list(t, RHI_QUEUE_GRAPHICS), NO_FENCE,
               (rhi_fence_point){fence, 1});
    double deadline = rhi_now_seconds() + KIT_PATIENCE_NS * 1e-9;
    while (!rhi_fence_get_value(t->device, fence) && rhi_now_seconds() < deadline)
        rhi_sleep(RHI_NS_PER_MS);
    CHECK_EQUAL(rhi_fence_get_value(t->device, fence), 1);
}

static void held_by_the_cpu(kit *t) {
    rhi_fence gate = kit_fence(t), done = kit_fence(t);
    kit_submit(t, RHI_QUEUE_GRAPHICS, kit_list(t, RHI_QUEUE_GRAPHICS), (rhi_fence_point){gate, 2},
               (rhi_fence_point){done, 1});
    OK(rhi_fence_signal(t->device, gate, 1));
    CHECK_RESULT(rhi_fence_wait(t->device, done, 1, 0), RHI_TIMEOUT);
    CHECK_RESULT(rhi_fence_wait(t->device, done, 1, 5000000), RHI_TIMEOUT);
    OK(rhi_fence_signal(t->device, gate, 3));
    OK(rhi_fence_wait(t->device, done, 1, KIT_PATIENCE_NS));
}

static void several_fences(kit *t) {
    rhi_submit_desc desc = {0};
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++) {
        desc.waits[i] = (rhi_fence_point){kit_fence(t), 10 + i};
        desc.signals[i] = (rhi_fence_point){kit_fence(t), 20 + i};
    }
    OK(rhi_submit(t->device, &desc));
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++) {
        CHECK_EQUAL(rhi_fence_get_value(t->device, desc.signals[0].fence), 0);
        OK(rhi_fence_signal(t->device, desc.waits[i].fence, 10 + i));
    }
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++)
        OK(rhi_fence_wait(t->device, desc.signals[i].fence, 20 + i, KIT_PATIENCE_NS));
}

static void many_submissions(kit *t) {
    rhi_fence fence = kit_fence(t);
    uint64_t seen = 0;
    for (uint64_t value = 1; value <= 300; value++) {
        kit_submit(t, RHI_QUEUE_GRAPHICS, kit_list(t, RHI_QUEUE_GRAPHICS), NO_FENCE,
                   (rhi_fence_point){fence, value});
        uint64_t now = rhi_fence_get_value(t->device, fence);
        CHECK_RANGE(now, (double)seen, (double)value);
        seen = now;
    }
    OK(rhi_fence_wait(t->device, fence, 300, RHI_WAIT_FOREVER));
}

static void markers(kit *t) {
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
        char *long_name = memset(kit_allocate(t, 3001), 'x', 3000);
        rhi_list *list = kit_list(t, queue);
        rhi_cmd_begin_marker(list, "outer %s %n \xc3\xa9");
        rhi_cmd_begin_marker(list, long_name);
        rhi_cmd_end_marker(list);
        rhi_cmd_end_marker(list);
        OK(rhi_list_end(list));
        kit_run(t, list);
    }
}

static const kit_case cases[] = {
    {.name = "empty-list-on-each-queue", empty_list},
    {.name = "no-lists-signal-64-bits", no_lists},
    {.name = "polling-sees-progress", polling},
    {.name = "held-until-the-cpu-signals", held_by_the_cpu},
    {.name = "four-waits-and-signals", several_fences},
    {.name = "counter-only-rises", many_submissions},
    {.name = "markers-nest-on-each-queue", markers},
};

KIT_STAGE(submit, "queues take lists and signal fences", cases);
