#include "grid.h"
#include "relay.h"

/* A variant names the two kinds of step that take turns. */
#define PAIR(first, second) (RELAY_##first * RELAY_STEP_COUNT + RELAY_##second)

static void check_relay(kit *t, bool textures, bool separate_submissions) {
    relay r = relay_begin(t, textures);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (uint32_t i = 0; i < (t->heavy ? 33u : 3u); i++) {
        relay_record(&r, list,
                     i % 2 ? t->variant % RELAY_STEP_COUNT : t->variant / RELAY_STEP_COUNT);
        if (separate_submissions) {
            OK(rhi_list_submit(list));
            list = kit_list(t, RHI_QUEUE_GRAPHICS);
        }
    }
    relay_rest(&r, list);
    OK(rhi_list_submit(list));
    relay_check(&r);
}

static void buffers(kit *t) {
    check_relay(t, false, false);
}

static void textures(kit *t) {
    check_relay(t, true, false);
}

static void across_submissions(kit *t) {
    check_relay(t, false, true);
}

static void dispatch_chain(kit *t) {
    enum {
        WORDS = 1024
    };
    uint32_t *words = kit_noise(t, 4 * WORDS), work[2] = {relay_rounds(t), WORDS};
    rhi_buffer buffer = kit_device_buffer(t, words, 4 * WORDS);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    kit_job job = {"churn", {{.buffer = buffer}}, .push = RHI_BYTES(work)};
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    kit_bind_job(t, list, &job);
    for (uint32_t i = 0; i < 63; i++) {
        rhi_cmd_dispatch(list, WORDS / 64, 1, 1);
        rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_WRITE);
    }
    rhi_dispatch_args args = {WORDS / 64, 1, 1};
    rhi_buffer arguments = relay_write_slowly(t, list, &args, sizeof args);
    rhi_cmd_buffer_barrier(list, arguments, RHI_STATE_SHADER_WRITE, RHI_STATE_INDIRECT);
    kit_bind_job(t, list, &job);
    rhi_cmd_dispatch_indirect(list, arguments, 0);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    kit_run(t, list);
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = ref_churn(words[i], 64 * work[0]);
    kit_check_buffer(t, buffer, words, 4 * WORDS);
}

/* One buffer holds indices, then arguments, then a count; the variant says how it is read. */
static void computed_draw(kit *t) {
    struct {
        uint32_t indices[6];
        rhi_draw_indexed_args args;
        uint32_t count;
    } computed = {{30, 31, 32, 9, 10, 11}, {6, 3, 0, -3, 2}, 1};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_buffer buffer = relay_write_slowly(t, list, &computed, sizeof computed);
    rhi_state state = t->variant ? t->variant : RHI_STATE_INDIRECT;
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_SHADER_WRITE, state);
    grid *g = grid_begin(t, true, list);
    if (state & RHI_STATE_INDEX) {
        memcpy(g->indices, computed.indices, sizeof computed.indices);
        rhi_cmd_set_index_buffer(list, buffer, 0, RHI_INDEX_UINT32);
    }
    rhi_indirect_desc desc = {buffer, sizeof computed.indices, .draw_count = 1};
    if (!t->variant) {
        desc.count_buffer = buffer;
        desc.count_offset = sizeof computed - 4;
    }
    if (state & RHI_STATE_INDIRECT) {
        rhi_cmd_draw_indexed_indirect(list, &desc);
        grid_expect_indexed(g, computed.args);
    } else {
        grid_draw_indexed(g, computed.args);
    }
    canvas_check(&g->canvas);
}

static void many_at_once(kit *t) {
    rhi_barrier barriers[77];
    uint8_t *data = kit_noise(t, 256);
    rhi_buffer source = kit_upload_buffer(t, data, 256);
    for (uint32_t i = 0; i < COUNT_OF(barriers); i++)
        barriers[i] = (rhi_barrier){.buffer = kit_buffer(t, (rhi_buffer_desc){.size = 256}),
                                    .before = RHI_STATE_COMMON,
                                    .after = RHI_STATE_COPY_DEST};
    rhi_buffer results = kit_readback_buffer(t, COUNT_OF(barriers));
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_barriers(list, barriers, COUNT_OF(barriers));
    for (uint32_t i = 0; i < COUNT_OF(barriers); i++) {
        rhi_cmd_copy_buffer(list, barriers[i].buffer, 0, source, 0, 256);
        barriers[i].before = RHI_STATE_COPY_DEST;
        barriers[i].after = RHI_STATE_COPY_SOURCE;
    }
    rhi_cmd_barriers(list, barriers, COUNT_OF(barriers));
    for (uint32_t i = 0; i < COUNT_OF(barriers); i++) {
        rhi_cmd_buffer_barrier(list, results, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer(list, results, i, barriers[i].buffer, i, 1);
    }
    kit_run(t, list);
    kit_check_buffer(t, results, data, COUNT_OF(barriers));
}

/* Each mip is drawn from the one above, which is in another state. */
static void mip_chain(kit *t) {
    mirror pair =
        kit_mirror(t, (rhi_texture_desc){.width = 16,
                                         .height = 16,
                                         .mip_count = 5,
                                         .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_TARGET});
    rhi_sampler sampler = kit_sampler(t, (rhi_sampler_desc){0});
    canvas c = {t, .desc.format = RHI_FORMAT_RGBA8_UNORM, .list = kit_list(t, RHI_QUEUE_GRAPHICS),
                .whole = {0, 0, 1, 1}};
    for (uint32_t mip = 1; mip < 5; mip++) {
        rhi_barrier barrier = {.texture = pair.texture,
                               {mip, 1, 0, 1},
                               RHI_STATE_SHADER_READ,
                               RHI_STATE_COLOR_TARGET,
                               .discard = true};
        rhi_cmd_barriers(c.list, &barrier, 1);
        rhi_cmd_begin_pass(
            c.list, &(rhi_pass_desc){.colors = {{pair.texture, mip, .load = RHI_LOAD_DISCARD}}});
        canvas_use(&c, "textured", NULL);
        rhi_binding above = {
            .texture = pair.texture, .range = {mip - 1, 1, 0, 1}, .sampler = sampler};
        canvas_bind(&c, "textured", &(rhi_bind_group_desc){.bindings = {above}});
        canvas_rect(&c, c.whole, WHITE, 0.5);
        rhi_cmd_end_pass(c.list);
        barrier = (rhi_barrier){
            .texture = pair.texture, barrier.range, barrier.after, .after = barrier.before};
        rhi_cmd_barriers(c.list, &barrier, 1);
    }
    kit_run(t, c.list);
    for (uint32_t mip = 1; mip < 5; mip++) {
        kit_step(t, "mip %u", mip);
        image expected = kit_image(t, 16 >> mip, 16 >> mip, TRANSPARENT_BLACK);
        for (uint32_t i = 0; i < 16 * 16 * 4; i++) {
            uint32_t x = i / 4 % 16, y = i / 64;
            image_at(&expected, x >> mip, y >> mip)->v[i % 4] +=
                pair.texels.bytes[i] / 255.0 / (1 << 2 * mip);
        }
        image actual = kit_read_image(t, (rhi_texture_region){pair.texture, .mip = mip},
                                      RHI_STATE_SHADER_READ);
        kit_check_image(t, &actual, &expected, kit_within(2.0 * mip / 255));
    }
}

static const kit_case cases[] = {
    {.name = "buffer-compute-and-compute", buffers, PAIR(COMPUTE, COMPUTE)},
    {.name = "buffer-compute-and-copy", buffers, PAIR(COMPUTE, COPY)},
    {.name = "buffer-compute-and-uniform", buffers, PAIR(COMPUTE, UNIFORM)},
    {.name = "buffer-compute-and-vertex", buffers, PAIR(COMPUTE, VERTEX)},
    {.name = "buffer-compute-and-fragment", buffers, PAIR(COMPUTE, FRAGMENT)},
    {.name = "buffer-fragment-and-copy", buffers, PAIR(FRAGMENT, COPY)},
    {.name = "buffer-copy-and-uniform", buffers, PAIR(COPY, UNIFORM)},
    {.name = "buffer-copy-and-vertex", buffers, PAIR(COPY, VERTEX)},
    {.name = "buffer-across-submissions", across_submissions, PAIR(COMPUTE, COMPUTE)},
    {.name = "texture-target-and-target", textures, PAIR(FRAGMENT, FRAGMENT)},
    {.name = "texture-target-and-storage", textures, PAIR(FRAGMENT, COMPUTE)},
    {.name = "texture-target-and-copy", textures, PAIR(FRAGMENT, COPY)},
    {.name = "texture-storage-and-storage", textures, PAIR(COMPUTE, COMPUTE)},
    {.name = "texture-storage-and-copy", textures, PAIR(COMPUTE, COPY)},
    {.name = "64-dependent-dispatches-the-last-indirect", dispatch_chain},
    {.name = "computed-indices", computed_draw, RHI_STATE_INDEX},
    {.name = "computed-arguments", computed_draw, RHI_STATE_INDIRECT},
    {.name = "computed-count", computed_draw, 0, RHI_FEATURE_INDIRECT_COUNT},
    {.name = "two-read-states-at-once", computed_draw, RHI_STATE_INDEX | RHI_STATE_INDIRECT},
    {.name = "77-in-one-call", many_at_once},
    {.name = "mips-in-different-states", mip_chain},
};

KIT_STAGE(barrier, "barriers order work within a queue", cases);
