/* What is set lasts until it is set again, whatever comes between; and no longer than its pass. */
#include "kit/canvas.h"
#include "witness.h"

typedef enum setting {
    IN_A_PASS,
    OUTSIDE_PASSES,
    ON_THE_COMPUTE_QUEUE
} setting;

static witness *begin(kit *t, setting where) {
    witness *w =
        witness_begin(t, where == ON_THE_COMPUTE_QUEUE ? RHI_QUEUE_COMPUTE : RHI_QUEUE_GRAPHICS);
    if (where == IN_A_PASS)
        witness_begin_pass(w, false);
    witness_change_all(w);
    witness_observe(w, WORK_DIRECT);
    return w;
}

/* ---- Commands that should disturb nothing, though a backend may build them from others --------
 */

static void marker(witness *w) {
    char name[] = "marker";
    rhi_cmd_begin_marker(w->list, name);
    kit_scribble(name, sizeof name);
    rhi_cmd_end_marker(w->list);
    w->last_event = "a marker";
}

static void timestamp(witness *w) {
    if (!(w->t->info->features & RHI_FEATURE_TIMESTAMPS))
        return;
    rhi_query_pool pool = kit_query_pool(w->t, RHI_QUERY_TIMESTAMP, 1);
    rhi_cmd_write_timestamp(w->list, pool, 0);
    if (!w->in_pass)
        rhi_cmd_resolve_queries(w->list, pool, 0, 1, kit_readback_buffer(w->t, 8), 0);
    w->last_event = w->in_pass ? "a timestamp" : "a timestamp and its resolve";
}

static void occlusion_query(witness *w) {
    if (!(w->t->info->features & RHI_FEATURE_OCCLUSION_QUERIES))
        return;
    rhi_query_pool pool = kit_query_pool(w->t, RHI_QUERY_OCCLUSION, 1);
    rhi_cmd_begin_occlusion(w->list, pool, 0);
    w->last_event = "the start of an occlusion query";
    witness_observe(w, WORK_INDEXED);
    rhi_cmd_end_occlusion(w->list, pool, 0);
    w->last_event = "the end of an occlusion query";
}

static void empty_work(witness *w) {
    for (witness_work work = 0; work < WORK_COUNT; work++)
        witness_observe_nothing(w, work);
}

static void buffer_copies(witness *w) {
    rhi_buffer source = kit_upload_buffer(w->t, NULL, 512),
               dest = kit_device_buffer(w->t, NULL, 512);
    rhi_cmd_buffer_barrier(w->list, dest, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(w->list, dest, 0, source, 0, 256);
    rhi_cmd_copy_buffer(w->list, dest, 301, source, 7, 13);
    w->last_event = "buffer copies";
}

static void texture_copies(witness *w) {
    rhi_texture_desc desc = {.width = 5, .height = 3};
    rhi_texture_region first = {.texture = kit_texture(w->t, desc)};
    desc.format = RHI_FORMAT_RGBA8_SRGB;
    rhi_texture_region second = {.texture = kit_texture(w->t, desc)};
    rhi_cmd_texture_barrier(w->list, first.texture, RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer_to_texture(
        w->list, &first, &(rhi_buffer_texels){.buffer = kit_upload_buffer(w->t, NULL, 1024)});
    rhi_cmd_texture_barrier(w->list, first.texture, RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
    rhi_cmd_texture_barrier(w->list, second.texture, RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_texture(w->list, &second, &first);
    rhi_cmd_copy_texture_to_buffer(
        w->list, &(rhi_buffer_texels){.buffer = kit_readback_buffer(w->t, 1024)}, &first);
    w->last_event = "texture copies";
}

static void texture_barriers(witness *w) {
    rhi_texture texture =
        kit_texture(w->t, (rhi_texture_desc){.width = 4,
                                             .height = 4,
                                             .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_STORAGE |
                                                      RHI_TEXTURE_SAMPLED});
    rhi_cmd_texture_barrier(w->list, texture, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    rhi_cmd_texture_barrier(w->list, texture, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
    w->last_event = "texture barriers";
}

/* Those at the start are for passes, and those at the end for outside them. */
static void (*const disturbances[])(witness *w) = {
    occlusion_query, marker,         timestamp,       empty_work, witness_use_other_pipeline,
    buffer_copies,   texture_copies, texture_barriers};

static uint32_t disturbance_count(const witness *w) {
    return w->in_pass ? 5 : COUNT_OF(disturbances) - 1;
}

static void disturb(witness *w, uint32_t number) {
    disturbances[number + !w->in_pass](w);
}

/* ---- Cases ---------------------------------------------------------------------------------- */

static void outlasts_work(kit *t) {
    witness *w = begin(t, (setting)t->variant);
    for (uint32_t i = 0; i < WORK_COUNT * WORK_COUNT; i++) {
        witness_observe(w, i / WORK_COUNT);
        witness_observe(w, i % WORK_COUNT);
    }
    witness_check(w);
}

/* Both state that work has used, and state that is only just set, which a backend may hold back. */
static void outlasts_commands(kit *t) {
    witness *w = begin(t, (setting)t->variant);
    for (uint32_t i = 0; i < disturbance_count(w) * 2 * WORK_COUNT; i++) {
        if (i % 2)
            witness_change_all(w);
        disturb(w, i / (2 * WORK_COUNT));
        witness_observe(w, i / 2 % WORK_COUNT);
    }
    witness_check(w);
}

static void one_part_at_a_time(kit *t) {
    witness *w = begin(t, (setting)t->variant);
    for (witness_part part = 0; part < witness_part_count(w); part++) {
        for (witness_work work = 0; work < WORK_COUNT; work++) {
            witness_change(w, part);
            witness_observe(w, work);
        }
    }
    witness_check(w);
}

/* Each word alone, and then several updates for one draw, apart and overlapping. */
static void push_in_parts(kit *t) {
    witness *w = begin(t, (setting)t->variant);
    for (uint32_t word = 0; word < RHI_MAX_PUSH_CONSTANT_BYTES / 4; word++) {
        witness_push(w, word, 1);
        witness_observe(w, word % WORK_COUNT);
    }
    for (uint32_t i = 0; i < 12; i++) {
        witness_push(w, 31 - i, 1);
        witness_push(w, i, 6);
        if (i % 2)
            witness_change(w, PART_PIPELINE);
        witness_push(w, i + 3, 2);
        witness_observe(w, i % WORK_COUNT);
    }
    witness_check(w);
}

/* The very same objects are set again each time, which a backend must not take for redundant. */
static void set_again(kit *t) {
    witness *w = begin(t, IN_A_PASS);
    for (uint32_t round = 0; round < 16; round++) {
        witness_end_pass(w);
        if (round & 1)
            witness_observe(w, WORK_DIRECT);
        if (t->variant) {
            if (round & 8)
                witness_discard_a_list(w);
            witness_next_list(w, round & 4);
            if (round & 1)
                witness_observe(w, WORK_INDIRECT);
        }
        witness_begin_pass(w, round & 2);
        witness_observe(w, round % WORK_COUNT);
        witness_change_all(w);
        if (round % 3) /* Otherwise the changes are still unused when the pass ends. */
            witness_observe(w, WORK_INDEXED);
    }
    witness_check(w);
}

static void take_random_step(witness *w) {
    kit *t = w->t;
    uint32_t choice = kit_random(t) % 16;
    if (choice == 0 && w->in_pass) {
        witness_end_pass(w);
    } else if (choice < 3 && !w->in_pass) {
        witness_begin_pass(w, choice % 2);
        witness_observe(w, kit_random(t) % WORK_COUNT);
    } else if (choice < 5) {
        disturb(w, kit_random(t) % disturbance_count(w));
    }
    for (uint32_t i = kit_random(t) % 4; i > 0; i--)
        witness_change(w, kit_random(t) % witness_part_count(w));
    witness_observe(w, kit_random(t) % WORK_COUNT);
}

/* Three lists are recorded in turns on one thread, and submitted last to first. */
static void random_commands(kit *t) {
    if (t->variant)
        kit_turn_off_validation(t);
    witness *witnesses[3];
    for (uint32_t i = 0; i < COUNT_OF(witnesses); i++)
        witnesses[i] = begin(t, i ? IN_A_PASS : OUTSIDE_PASSES);
    for (uint32_t i = 0; i < 90 * COUNT_OF(witnesses); i++)
        take_random_step(witnesses[i % COUNT_OF(witnesses)]);
    for (uint32_t i = COUNT_OF(witnesses); i-- > 0;)
        witness_check(witnesses[i]);
}

/* Each list is in flight while the next is recorded, on two queues. */
static void lists_in_flight(kit *t) {
    witness *witnesses[2] = {begin(t, OUTSIDE_PASSES), begin(t, ON_THE_COMPUTE_QUEUE)};
    rhi_fence_point gate = {kit_fence(t), 1};
    kit_submit(t, RHI_QUEUE_GRAPHICS, NULL, gate, NO_FENCE);
    kit_submit(t, RHI_QUEUE_COMPUTE, NULL, gate, NO_FENCE);
    for (uint32_t i = 0; i < 2 * 70; i++) {
        witness_next_list(witnesses[i % 2], false);
        witness_change_all(witnesses[i % 2]);
        witness_observe(witnesses[i % 2], i / 2 % WORK_COUNT);
    }
    OK(rhi_fence_signal(t->device, gate.fence, 1));
    witness_check(witnesses[0]);
    witness_check(witnesses[1]);
}

/* Each draw adds one step of red, after one field of the viewport or the scissor has changed. */
static void one_side_at_a_time(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){32, 32, .clear = BLACK});
    rhi_blend add = {RHI_FACTOR_ONE, RHI_FACTOR_ONE, RHI_BLEND_ADD};
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.colors[0].color = add});
    for (uint32_t i = 0; i < 10; i++) {
        uint32_t step = i % 5;
        rhi_rect rect = {2 + 3 * (step > 0), 1 + 4 * (step > 1), step > 2 ? 16 : 8,
                         step > 3 ? 16 : 8};
        if (i == 5)
            rhi_cmd_set_viewport(c.list, &(rhi_viewport){0, 0, 32, 32});
        if (i < 5)
            rhi_cmd_set_viewport(c.list, &(rhi_viewport){(float)rect.x, (float)rect.y,
                                                         (float)rect.width, (float)rect.height});
        else
            rhi_cmd_set_scissor(c.list, &rect);
        canvas_rect(&c, c.whole, RGBA(20 / 255.0, 0, 0, 1), 0.5);
        for (uint32_t j = 0; j < rect.width * rect.height; j++)
            image_at(&c.expected, rect.x + j % rect.width, rect.y + j / rect.width)->v[0] +=
                20 / 255.0;
    }
    canvas_check_within(&c, kit_within(9.0 / 255));
}

/* A backend that flips Y must do so again for a target of another height. */
static void same_rectangles_in_another_size(kit *t) {
    canvas canvases[3];
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (uint32_t i = 0; i < COUNT_OF(canvases); i++) {
        canvas *c = &canvases[i];
        *c = canvas_begin(t, (canvas_desc){16, i == 1 ? 32 : 16, .clear = BLACK, .list = list});
        canvas_use(c, "flat", NULL);
        rhi_cmd_set_viewport(list, &(rhi_viewport){0, 0, 16, 16});
        rhi_cmd_set_scissor(list, &(rhi_rect){0, 0, 16, 16});
        canvas_draw_constants(list, &(rect_constants){{-1, 0.5f, 1, 1}, {0, 1, 0, 1}, {0, 0}});
        image_fill(&c->expected, (rhi_rect){0, 0, 16, 4}, GREEN);
        rhi_cmd_end_pass(list);
    }
    kit_run(t, list);
    for (canvas *c = canvases; c < canvases + COUNT_OF(canvases); c++)
        kit_check_texture(t, (rhi_texture_region){.texture = c->color}, RHI_STATE_COLOR_TARGET,
                          &c->expected);
}

/* Leaves a pipeline and a scissor that let next to nothing through. */
static void leave_hostile_state(canvas *c) {
    rhi_blend keep = {RHI_FACTOR_ZERO, RHI_FACTOR_ONE, RHI_BLEND_ADD};
    canvas_use(c, "flat",
               &(rhi_graphics_pipeline_desc){
                   .raster.cull = RHI_CULL_BACK,
                   .colors = {{.color = keep, keep, RHI_CHANNEL_ALL}},
                   .depth.compare = RHI_COMPARE_NEVER,
                   .stencil = {.front.compare = RHI_COMPARE_NEVER, .write_mask = 1}});
    rhi_cmd_set_viewport(c->list, &(rhi_viewport){1, 1, 2, 2});
    rhi_cmd_set_scissor(c->list, &(rhi_rect){1, 1, 1, 1});
    canvas_rect(c, c->whole, RED, 0.5);
}

/* A backend may resolve, copy and clear by drawing. */
static void no_leak_into_transfers(kit *t) {
    canvas_desc desc = {
        .depth_format = kit_stencil_format(t), .sample_count = t->variant, .clear = BLUE};
    if (!kit_needs_format(t, desc.depth_format, RHI_FORMAT_CAP_TARGET, desc.sample_count))
        return;
    canvas first = canvas_begin(t, desc);
    leave_hostile_state(&first);
    rhi_cmd_end_pass(first.list);

    rhi_texture_region shown = {.texture = first.resolved.id ? first.resolved : first.color};
    rhi_texture_region copy = {
        .texture = kit_target(t, first.list,
                              (rhi_texture_desc){.width = CANVAS_WIDTH, .height = CANVAS_HEIGHT})};
    rhi_cmd_texture_barrier(first.list, shown.texture, RHI_STATE_COLOR_TARGET,
                            RHI_STATE_COPY_SOURCE);
    rhi_cmd_texture_barrier(first.list, copy.texture, RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_texture(first.list, &copy, &shown);

    desc.list = first.list;
    desc.clear = RGBA(1, 0, 1, 1), desc.clear_depth = 0.625f, desc.clear_stencil = 0xb6;
    canvas second = canvas_begin(t, desc);
    canvas_use(&second, "flat",
               &(rhi_graphics_pipeline_desc){.depth.compare = RHI_COMPARE_LESS,
                                             .stencil.front.compare = RHI_COMPARE_EQUAL});
    rhi_cmd_set_stencil_reference(second.list, desc.clear_stencil);
    canvas_paint(&second, (rhi_rect){0, 0, 20, 20}, GREEN, 0.5);
    canvas_rect(&second, second.whole, RED, 0.75);
    kit_step(t, "the next pass's clears");
    canvas_check(&second);
    kit_step(t, "the pass's own picture, copied");
    kit_check_texture(t, copy, RHI_STATE_COPY_DEST, &first.expected);
}

static const kit_case cases[] = {
    {.name = "outlasts-draws-of-each-kind", outlasts_work, IN_A_PASS},
    {.name = "outlasts-dispatches-of-each-kind", outlasts_work, OUTSIDE_PASSES},
    {.name = "each-part-changes-alone-between-draws", one_part_at_a_time, IN_A_PASS},
    {.name = "each-part-changes-alone-between-dispatches", one_part_at_a_time, OUTSIDE_PASSES},
    {.name = "each-side-of-a-rectangle-moves-alone", one_side_at_a_time},
    {.name = "partial-pushes-between-draws", push_in_parts, IN_A_PASS},
    {.name = "partial-pushes-between-dispatches", push_in_parts, OUTSIDE_PASSES},
    {.name = "outlasts-queries-markers-and-pipelines", outlasts_commands, IN_A_PASS},
    {.name = "outlasts-copies-barriers-and-resolves", outlasts_commands, OUTSIDE_PASSES},
    {.name = "outlasts-them-on-the-compute-queue", outlasts_commands, ON_THE_COMPUTE_QUEUE},
    {.name = "set-again-in-each-pass", set_again, false},
    {.name = "set-again-in-recycled-lists", set_again, true},
    {.name = "same-rectangles-on-a-taller-target", same_rectangles_in_another_size},
    {.name = "stays-out-of-copies-and-clears", no_leak_into_transfers, 1},
    {.name = "stays-out-of-resolves", no_leak_into_transfers, 4},
    {.name = "many-lists-in-flight", lists_in_flight},
    {.name = "random-commands-in-three-lists", random_commands, false},
    {.name = "random-commands-without-validation", random_commands, true},
};

KIT_STAGE(state, "what is set lasts as long as it should", cases);
