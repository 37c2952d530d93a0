#include "relay.h"

enum {
    SIDE = 128,
    WORDS = SIDE * SIDE,
    SIZE = 4 * WORDS
};

uint32_t relay_rounds(const kit *t) {
    return t->heavy ? 30011 : 3;
}

relay relay_begin(kit *t, bool textures) {
    relay r = {.t = t, .expected = kit_noise(t, SIZE)};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture_desc desc = {.format = RHI_FORMAT_R32_UINT, .width = SIDE, .height = SIDE};
    r.scratch = kit_target(t, list, desc);
    desc.usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE | RHI_TEXTURE_TARGET;
    desc.data = (rhi_bytes){r.expected, SIZE};
    for (rhi_barrier *place = r.places; place < r.places + 2; place++) {
        place->after = textures ? RHI_STATE_SHADER_READ : RHI_STATE_COMMON;
        if (textures)
            place->texture = kit_texture(t, desc);
        else
            place->buffer = kit_device_buffer(t, r.expected, SIZE);
    }
    relay_rest(&r, list);
    kit_run(t, list);
    return r;
}

static void change_states(relay *r, rhi_list *list, rhi_state source, rhi_state dest) {
    for (uint32_t i = 0; i < 2; i++) {
        r->places[i].before = r->places[i].after;
        r->places[i].after = i == r->source ? source : dest;
    }
    rhi_cmd_barriers(list, r->places, 2);
}

void relay_rest(relay *r, rhi_list *list) {
    change_states(r, list, RHI_STATE_COMMON, RHI_STATE_COMMON);
}

static void record_copy(relay *r, rhi_list *list, rhi_binding dest, rhi_binding source) {
    change_states(r, list, RHI_STATE_COPY_SOURCE, RHI_STATE_COPY_DEST);
    if (source.buffer.id)
        rhi_cmd_copy_buffer(list, dest.buffer, 0, source.buffer, 0, SIZE);
    else
        rhi_cmd_copy_texture(list, &(rhi_texture_region){.texture = dest.texture},
                             &(rhi_texture_region){.texture = source.texture});
}

static void record_draw(relay *r, rhi_list *list, relay_step step, rhi_binding dest,
                        rhi_binding source) {
    kit *t = r->t;
    bool from_vertices = step == RELAY_VERTEX, to_target = dest.texture.id;
    rhi_shader shader = kit_shader(t, from_vertices ? "relay_vertex"
                                      : to_target   ? "relay_target"
                                                    : "relay_fragment");
    rhi_graphics_pipeline_desc pipeline = {.shader = shader,
                                           .colors[0].format = RHI_FORMAT_R32_UINT};
    rhi_bind_group_desc group = {.shader = shader};
    if (from_vertices) {
        pipeline.topology = RHI_TOPOLOGY_POINTS;
        pipeline.attributes[0].format = RHI_FORMAT_R32_UINT;
    } else {
        group.bindings[0] = source;
    }
    if (!to_target) {
        group.bindings[1] = dest;
        rhi_cmd_texture_barrier(list, r->scratch, RHI_STATE_COLOR_TARGET, RHI_STATE_COLOR_TARGET);
    }
    if (!r->pipelines[step].id)
        r->pipelines[step] = kit_pipeline(t, &pipeline);

    change_states(r, list, from_vertices ? RHI_STATE_VERTEX : RHI_STATE_SHADER_READ,
                  to_target ? RHI_STATE_COLOR_TARGET : RHI_STATE_SHADER_WRITE);
    rhi_color_target target = {to_target ? dest.texture : r->scratch, .load = RHI_LOAD_DISCARD};
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {target}});
    rhi_cmd_set_pipeline(list, r->pipelines[step]);
    rhi_cmd_set_bind_group(list, kit_group(t, &group), NULL, 0);
    rhi_cmd_push_constants(list, 0, &(uint32_t){relay_rounds(t)}, 4);
    if (from_vertices)
        rhi_cmd_set_vertex_buffer(list, 0, source.buffer, 0);
    rhi_cmd_draw(list, from_vertices ? WORDS : 3, 1, 0, 0);
    rhi_cmd_end_pass(list);
}

void relay_record(relay *r, rhi_list *list, relay_step step) {
    const rhi_barrier *from = &r->places[r->source], *to = &r->places[!r->source];
    rhi_binding source = {.buffer = from->buffer, .texture = from->texture};
    rhi_binding dest = {.buffer = to->buffer, .texture = to->texture};
    uint32_t rounds = relay_rounds(r->t);
    if (source.texture.id)
        source.sampler = kit_point_sampler(r->t);
    if (step == RELAY_COPY) {
        record_copy(r, list, dest, source);
    } else if (step == RELAY_FRAGMENT || step == RELAY_VERTEX) {
        record_draw(r, list, step, dest, source);
    } else {
        change_states(r, list, step == RELAY_UNIFORM ? RHI_STATE_UNIFORM : RHI_STATE_SHADER_READ,
                      RHI_STATE_SHADER_WRITE);
        const char *program = step == RELAY_UNIFORM ? "relay_uniform"
                              : source.texture.id   ? "relay_image"
                                                    : "relay_compute";
        kit_record_job(r->t, list,
                       &(kit_job){program, {source, dest}, RHI_BYTES(rounds), .x = WORDS / 64});
    }
    r->source = !r->source;
    for (uint32_t i = 0; step != RELAY_COPY && i < WORDS / 2; i++) {
        uint32_t first = r->expected[i];
        r->expected[i] = ref_churn(r->expected[WORDS - 1 - i], rounds);
        r->expected[WORDS - 1 - i] = ref_churn(first, rounds);
    }
}

void relay_check(relay *r) {
    const rhi_barrier *place = &r->places[r->source];
    if (place->buffer.id) {
        kit_check_buffer(r->t, place->buffer, r->expected, SIZE);
        return;
    }
    mirror pair = {place->texture,
                   ref_texture_shape(rhi_texture_get_desc(r->t->device, place->texture))};
    pair.texels.bytes = (uint8_t *)r->expected;
    kit_check_mirror(r->t, &pair, RHI_STATE_COMMON);
}

/* The buffer starts as zeros, so that reading it too early as arguments or indices is harmless. */
rhi_buffer relay_write_slowly(kit *t, rhi_list *list, const void *words, size_t size) {
    uint32_t work[2] = {relay_rounds(t), (uint32_t)size / 4};
    uint32_t *seeds = kit_duplicate(t, words, size);
    for (uint32_t i = 0; i < work[1]; i++)
        seeds[i] = ref_unchurn(seeds[i], work[0]);
    rhi_buffer buffer = kit_device_buffer(t, NULL, size);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    kit_record_job(t, list,
                   &(kit_job){"churn_from",
                              {{.buffer = buffer}, {.buffer = kit_device_buffer(t, seeds, size)}},
                              RHI_BYTES(work),
                              .x = (work[1] + 63) / 64});
    return buffer;
}
