#include <os/clock.h>

#include "kit/canvas.h"

static const uint64_t *resolve_and_run(kit *t, rhi_list *list, rhi_query_pool pool,
                                       uint32_t count) {
    rhi_buffer results = kit_readback_buffer(t, count * sizeof(uint64_t));
    rhi_cmd_resolve_queries(list, pool, 0, count, results, 0);
    kit_run(t, list);
    return rhi_buffer_get_mapping(t->device, results);
}

/* The work between the stamps cannot take longer than the whole case did. */
static void timestamps(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_TIMESTAMP, 2);
    uint32_t work[2] = {20000, 256};
    rhi_buffer words = kit_device_buffer(t, NULL, 4 * work[1]);
    double began = rhi_now_seconds();
    rhi_list *list = kit_list(t, (rhi_queue)t->variant);
    rhi_cmd_buffer_barrier(list, words, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_write_timestamp(list, pool, 0);
    kit_record_job(t, list, &(kit_job){"churn", {{.buffer = words}}, RHI_BYTES(work), .x = 4});
    rhi_cmd_write_timestamp(list, pool, 1);
    const uint64_t *ticks = resolve_and_run(t, list, pool, 2);
    double most_ns = (rhi_now_seconds() - began) * 1.05e9;
    CHECK(ticks[1] > ticks[0]);
    /* 20,000 dependent steps take over a microsecond at any clock rate. */
    CHECK_RANGE((double)(ticks[1] - ticks[0]) * t->info->timestamp_period_ns, 1000, most_ns);
}

static void timestamps_around_passes(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_TIMESTAMP, 4);
    uint64_t latest = 1;
    for (int round = 0; round < 3; round++) {
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_write_timestamp(list, pool, 0);
        canvas c = canvas_begin(t, (canvas_desc){.list = list});
        rhi_cmd_write_timestamp(list, pool, 1);
        canvas_use(&c, "flat", NULL);
        canvas_rect(&c, c.whole, RED, 0.5);
        rhi_cmd_write_timestamp(list, pool, 2);
        rhi_cmd_end_pass(list);
        rhi_cmd_write_timestamp(list, pool, 3);
        const uint64_t *ticks = resolve_and_run(t, list, pool, 4);
        for (int i = 0; i < 4; i++) {
            kit_step(t, "stamp %d of use %d", i, round);
            CHECK(ticks[i] >= latest);
            latest = ticks[i];
        }
    }
}

static void count_rect(canvas *c, rhi_query_pool pool, uint32_t index, rhi_rect rect,
                       double depth) {
    rhi_cmd_begin_occlusion(c->list, pool, index);
    canvas_rect(c, rect, GREEN, depth);
    rhi_cmd_end_occlusion(c->list, pool, index);
}

static void occlusion(kit *t) {
    uint32_t samples = t->variant;
    if (!kit_needs_format(t, RHI_FORMAT_D32_FLOAT, RHI_FORMAT_CAP_TARGET, samples))
        return;
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 4);
    canvas c = canvas_begin(t, (canvas_desc){.depth_format = RHI_FORMAT_D32_FLOAT,
                                             .sample_count = samples,
                                             .clear_depth = 1});
    canvas_use(&c, "flat",
               &(rhi_graphics_pipeline_desc){.depth = {RHI_COMPARE_LESS, .write = true}});
    count_rect(&c, pool, 0, (rhi_rect){0, 0, 10, 7}, 0.25);
    canvas_rect(&c, (rhi_rect){25, 20, 4, 4}, RED, 0.25);
    count_rect(&c, pool, 2, (rhi_rect){5, 0, 10, 10}, 0.5);
    count_rect(&c, pool, 1, (rhi_rect){1, 1, 3, 3}, 0.75);
    rhi_cmd_begin_occlusion(c.list, pool, 3);
    rhi_cmd_end_occlusion(c.list, pool, 3);
    rhi_cmd_end_pass(c.list);
    const uint64_t *counts = resolve_and_run(t, c.list, pool, 4);
    CHECK_EQUAL(counts[0], 70 * samples);
    CHECK_EQUAL(counts[1], 0);
    CHECK_EQUAL(counts[2], (100 - 35) * samples);
    CHECK_EQUAL(counts[3], 0);
}

static void occlusion_after_discard(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    canvas c = canvas_begin(t, (canvas_desc){0});
    canvas_use(&c, "checkered", NULL);
    count_rect(&c, pool, 0, (rhi_rect){2, 2, 10, 8}, 0.5);
    rhi_cmd_end_pass(c.list);
    CHECK_EQUAL(*resolve_and_run(t, c.list, pool, 1), 40);
}

/* As a test of visibility is drawn: it writes nothing, and stencil and the scissor cut it down. */
static void occlusion_without_color(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    canvas c = canvas_begin(t, (canvas_desc){.depth_format = kit_stencil_format(t)});
    rhi_graphics_pipeline_desc desc = {
        .stencil.front = {RHI_COMPARE_EQUAL, .pass = RHI_STENCIL_INVERT}};
    canvas_use(&c, "flat", &desc);
    canvas_rect(&c, (rhi_rect){0, 0, 4, 4}, RED, 0.5);
    desc.stencil.front.pass = RHI_STENCIL_KEEP;
    desc.colors[0].preserve = RHI_CHANNEL_ALL;
    canvas_use(&c, "flat", &desc);
    rhi_cmd_set_scissor(c.list, &(rhi_rect){0, 0, 10, 8});
    count_rect(&c, pool, 0, c.whole, 0.5);
    rhi_cmd_end_pass(c.list);
    CHECK_EQUAL(*resolve_and_run(t, c.list, pool, 1), 80 - 16);
}

static void occlusion_in_a_dropped_list(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    canvas dropped = canvas_begin(t, (canvas_desc){0});
    rhi_cmd_begin_occlusion(dropped.list, pool, 0);
    rhi_list_discard(dropped.list);

    canvas c = canvas_begin(t, (canvas_desc){0});
    canvas_use(&c, "flat", NULL);
    count_rect(&c, pool, 0, (rhi_rect){2, 2, 10, 8}, 0.5);
    rhi_cmd_end_pass(c.list);
    CHECK_EQUAL(*resolve_and_run(t, c.list, pool, 1), 80);
}

static void occlusion_after_state(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    canvas c = canvas_begin(t, (canvas_desc){0});
    canvas_use(&c, "flat", NULL);
    rect_constants constants = canvas_rect_constants(c.whole, (rhi_rect){2, 2, 10, 8}, GREEN, 0.5);
    rhi_cmd_push_constants(c.list, 0, &constants, sizeof constants);
    rhi_cmd_begin_occlusion(c.list, pool, 0);
    rhi_cmd_draw(c.list, 6, 1, 0, 0);
    rhi_cmd_end_occlusion(c.list, pool, 0);
    rhi_cmd_end_pass(c.list);
    CHECK_EQUAL(*resolve_and_run(t, c.list, pool, 1), 80);
}

static void occlusion_before_state(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    uint32_t amount = 1;
    rhi_buffer words = kit_device_buffer(t, NULL, 256);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_buffer_barrier(list, words, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    kit_record_job(t, list, &(kit_job){"count", {{.buffer = words}}, .push = RHI_BYTES(amount)});
    canvas c = canvas_begin(t, (canvas_desc){.list = list});
    rhi_cmd_begin_occlusion(list, pool, 0);
    canvas_use(&c, "flat", NULL);
    canvas_rect(&c, (rhi_rect){2, 2, 10, 8}, GREEN, 0.5);
    rhi_cmd_end_occlusion(list, pool, 0);
    rhi_cmd_end_pass(list);
    CHECK_EQUAL(*resolve_and_run(t, list, pool, 1), 80);
}

/* Written in one submission and resolved in the next, three times over. */
static void reuse(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 1);
    for (uint32_t round = 1; round <= 3; round++) {
        canvas c = canvas_begin(t, (canvas_desc){0});
        canvas_use(&c, "flat", NULL);
        count_rect(&c, pool, 0, (rhi_rect){0, 0, 9, round}, 0.5);
        rhi_cmd_end_pass(c.list);
        OK(rhi_list_submit(c.list));
        CHECK_EQUAL(*resolve_and_run(t, kit_list(t, RHI_QUEUE_GRAPHICS), pool, 1), 9 * round);
    }
}

static void resolve_a_range(kit *t) {
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, 200);
    uint64_t *expected = kit_noise(t, 80 * sizeof *expected);
    rhi_buffer results = kit_device_buffer(t, expected, 80 * sizeof *expected);
    canvas c = canvas_begin(t, (canvas_desc){0});
    canvas_use(&c, "flat", NULL);
    for (uint32_t i = 0; i < 70; i++) {
        count_rect(&c, pool, 123 + i, (rhi_rect){0, 0, 1 + i % 31, 1 + i % 7}, 0.5);
        expected[3 + i] = (1 + i % 31) * (1 + i % 7);
    }
    rhi_cmd_end_pass(c.list);
    rhi_cmd_buffer_barrier(c.list, results, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_resolve_queries(c.list, pool, 123, 70, results, 3 * sizeof *expected);
    rhi_cmd_buffer_barrier(c.list, results, RHI_STATE_COPY_DEST, RHI_STATE_COMMON);
    kit_run(t, c.list);
    kit_check_buffer(t, results, expected, 80 * sizeof *expected);
}

/* Two stamps lie on either side of a pause, so the CPU's clock bounds their interval both ways,
 * however busy the machine is. */
static void timestamp_period(kit *t) {
    rhi_query_pool pools[2];
    double before[2], after[2];
    for (uint32_t i = 0; i < 2; i++) {
        pools[i] = kit_query_pool(t, RHI_QUERY_TIMESTAMP, 1);
        rhi_sleep(RHI_NS_PER_MS * 60 * i);
        before[i] = rhi_now_seconds();
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_write_timestamp(list, pools[i], 0);
        kit_run(t, list);
        after[i] = rhi_now_seconds();
    }
    uint64_t last = *resolve_and_run(t, kit_list(t, RHI_QUEUE_GRAPHICS), pools[1], 1);
    uint64_t first = *resolve_and_run(t, kit_list(t, RHI_QUEUE_GRAPHICS), pools[0], 1);
    const uint64_t fewest_bits = (1ull << 36) - 1;
    double seconds = (double)((last - first) & fewest_bits) * t->info->timestamp_period_ns * 1e-9;
    CHECK_RANGE(seconds, 0.9 * (before[1] - after[0]), 1.1 * (after[1] - before[0]));
}

/* The pools use the same indices. They are resolved in pieces and out of order, into one buffer
 * that is read after each round, while their other queries wait. */
static void several_pools(kit *t) {
    enum {
        POOLS = 3,
        QUERIES = 4
    };
    static const uint32_t pieces[][2] = {{2, 1}, {0, 2}, {3, 1}};
    rhi_query_pool pools[POOLS];
    for (uint32_t i = 0; i < POOLS; i++)
        pools[i] = kit_query_pool(t, RHI_QUERY_OCCLUSION, QUERIES);
    uint64_t expected[POOLS * QUERIES] = {0}, counts[POOLS * QUERIES];
    rhi_buffer results = kit_readback_buffer(t, sizeof expected);
    for (uint32_t round = 0; round < 2; round++) {
        canvas c = canvas_begin(t, (canvas_desc){0});
        rhi_pipeline pipeline = canvas_use(&c, "flat", NULL);
        for (uint32_t i = 0; i < POOLS * QUERIES; i++) {
            if (i % 5 == 4) {
                canvas_next_pass(&c);
                rhi_cmd_set_pipeline(c.list, pipeline);
            }
            count_rect(&c, pools[i % POOLS], i / POOLS, (rhi_rect){0, 0, 1 + i, 13 + round}, 0.5);
            counts[i % POOLS * QUERIES + i / POOLS] = (1 + i) * (13 + round);
        }
        canvas_finish(&c);
        for (uint32_t piece = 0; piece < COUNT_OF(pieces); piece++) {
            rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
            rhi_cmd_buffer_barrier(list, results, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
            for (uint32_t i = 0; i < POOLS; i++) {
                uint32_t at = i * QUERIES + pieces[piece][0];
                rhi_cmd_resolve_queries(list, pools[i], pieces[piece][0], pieces[piece][1], results,
                                        8 * at);
                memcpy(expected + at, counts + at, 8 * pieces[piece][1]);
            }
            kit_run(t, list);
            kit_step(t, "piece %u of round %u", piece, round);
            kit_check_buffer(t, results, expected, sizeof expected);
        }
    }
}

/* The last query of a large pool is used twice in one list. It counts past 16 bits, over draws of
 * each kind and a change of pipeline. */
static void occlusion_over_many_draws(kit *t) {
    enum {
        LAST = 4999
    };
    static const uint16_t indices[] = {0, 1, 2, 3, 4, 5};
    rhi_query_pool pool = kit_query_pool(t, RHI_QUERY_OCCLUSION, LAST + 1);
    rhi_buffer results = kit_readback_buffer(t, 16);
    rhi_indirect_desc twice = {
        kit_device_buffer(t, (rhi_draw_args[]){{6, 1, 0, 0}, {6, 1, 0, 0}}, 32), .draw_count = 2};
    canvas c = canvas_begin(t, (canvas_desc){128, .height = 128});
    rhi_cmd_begin_occlusion(c.list, pool, LAST);
    canvas_use(&c, "checkered", NULL);
    canvas_rect(&c, c.whole, GREEN, 0.5);
    rhi_pipeline flat = canvas_use(&c, "flat", NULL);
    canvas_rect(&c, c.whole, GREEN, 0.5);
    rhi_cmd_set_index_buffer(c.list, kit_device_buffer(t, indices, sizeof indices), 0,
                             RHI_INDEX_UINT16);
    rhi_cmd_draw_indexed(c.list, 6, 2, 0, 0, 0);
    rhi_cmd_draw_indirect(c.list, &twice);
    rhi_cmd_end_occlusion(c.list, pool, LAST);
    rhi_cmd_end_pass(c.list);
    rhi_cmd_resolve_queries(c.list, pool, LAST, 1, results, 0);

    canvas_resume(&c, false);
    rhi_cmd_set_pipeline(c.list, flat);
    count_rect(&c, pool, LAST, (rhi_rect){0, 0, 3, 3}, 0.5);
    rhi_cmd_end_pass(c.list);
    rhi_cmd_resolve_queries(c.list, pool, LAST, 1, results, 8);
    kit_run(t, c.list);
    const uint64_t *counts = rhi_buffer_get_mapping(t->device, results);
    CHECK_EQUAL(counts[0], 128 * 128 * 11 / 2);
    CHECK_EQUAL(counts[1], 9);
}

#define TIMESTAMPS RHI_FEATURE_TIMESTAMPS
#define OCCLUSION RHI_FEATURE_OCCLUSION_QUERIES

static const kit_case cases[] = {
    {.name = "timestamps-measure-work", timestamps, RHI_QUEUE_GRAPHICS, TIMESTAMPS},
    {.name = "timestamps-on-the-compute-queue", timestamps, RHI_QUEUE_COMPUTE, TIMESTAMPS},
    {.name = "timestamps-rise-through-passes-and-reuse", timestamps_around_passes, 0, TIMESTAMPS},
    {.name = "occlusion-counts-exactly", occlusion, 1, OCCLUSION},
    {.name = "occlusion-counts-samples", occlusion, 4, OCCLUSION},
    {.name = "occlusion-omits-discarded-pixels", occlusion_after_discard, 0, OCCLUSION},
    {.name = "occlusion-without-colour", occlusion_without_color, 0, OCCLUSION},
    {.name = "occlusion-left-open-in-a-discarded-list", occlusion_in_a_dropped_list, 0, OCCLUSION},
    {.name = "resolving-readies-for-reuse", reuse, 0, OCCLUSION},
    {.name = "resolve-a-range-into-device-memory", resolve_a_range, 0, OCCLUSION},
    {.name = "occlusion-begun-after-the-state",
     occlusion_after_state,
     0,
     RHI_FEATURE_OCCLUSION_QUERIES},
    {.name = "occlusion-begun-before-the-state",
     occlusion_before_state,
     0,
     RHI_FEATURE_OCCLUSION_QUERIES},
    {.name = "timestamps-keep-time-with-the-cpu", timestamp_period, 0, TIMESTAMPS},
    {.name = "several-pools-resolved-in-pieces", several_pools, 0, OCCLUSION},
    {.name = "occlusion-over-many-draws", occlusion_over_many_draws, 0, OCCLUSION},
};

KIT_STAGE(query, "timestamp and occlusion queries", cases);
