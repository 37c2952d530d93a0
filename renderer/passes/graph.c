// Collects a frame's passes, drops those that nothing needs, and places their targets.
#include "passes/graph.h"

#include "base/error.h"

#include <string.h>

void ln_graph_begin(ln_graph *graph) {
    graph->pass_count = graph->lane = 0;
    graph->texture_end = 1;
    graph->overflowed = false;
}

ln_target ln_graph_create(ln_graph *graph, ln_target_desc desc) {
    if (graph->texture_end == LN_MAX_GRAPH_TEXTURES) {
        graph->overflowed = true;
        return 0;
    }
    desc.samples = LN_MAX(desc.samples, 1);
    graph->textures[graph->texture_end] = (ln_graph_texture){.desc = desc};
    return graph->texture_end++;
}

ln_target ln_graph_import(ln_graph *graph, rhi_device *device, rhi_texture texture,
                          rhi_state before, rhi_state after) {
    const rhi_texture_desc *desc = rhi_texture_get_desc(device, texture);
    ln_target target = ln_graph_create(
        graph, (ln_target_desc){"", desc->format, desc->width, desc->height, desc->sample_count});
    if (target) {
        ln_graph_texture *entry = &graph->textures[target];
        entry->texture = texture;
        entry->imported = entry->needed = true;
        entry->has_contents = before != RHI_STATE_UNDEFINED;
        entry->state = before;
        entry->final_state = after;
    }
    return target;
}

void ln_graph_add(ln_graph *graph, const ln_pass *pass) {
    if (graph->pass_count == LN_MAX_PASSES) {
        graph->overflowed = true;
        return;
    }
    graph->lanes[graph->pass_count] = (uint8_t)graph->lane;
    graph->passes[graph->pass_count++] = *pass;
}

static void add_uses(ln_pass_uses *uses, const ln_target *targets, uint32_t count,
                     rhi_state state) {
    for (uint32_t i = 0; i < count; i++) {
        if (!targets[i])
            continue;
        uint32_t at = 0;
        while (at < uses->count && uses->targets[at] != targets[i])
            at++;
        uses->count = LN_MAX(uses->count, at + 1);
        uses->targets[at] = targets[i];
        uses->states[at] |= state;
    }
}

static ln_pass_uses uses_of(const ln_graph *graph, const ln_pass *pass) {
    ln_pass_uses uses = {0};
    add_uses(&uses, pass->reads, LN_MAX_PASS_READS, RHI_STATE_SHADER_READ);
    for (uint32_t i = 0; i < LN_MAX_PASS_READS; i++)
        add_uses(&uses, &graph->textures[pass->reads[i]].companion, 1, RHI_STATE_SHADER_READ);
    add_uses(&uses, pass->writes, LN_MAX_PASS_WRITES, RHI_STATE_SHADER_WRITE);
    add_uses(&uses, pass->colors, LN_MAX_COLOR_TARGETS, RHI_STATE_COLOR_TARGET);
    add_uses(&uses, &pass->resolve, 1, RHI_STATE_COLOR_TARGET);
    add_uses(&uses, &pass->depth, 1,
             pass->depth_read_only ? RHI_STATE_DEPTH_READ : RHI_STATE_DEPTH_WRITE);
    return uses;
}

static void find_live_passes(ln_graph *graph, ln_pass_uses *all) {
    for (uint32_t p = graph->pass_count; p-- > 0;) {
        ln_pass_uses *uses = &all[p];
        *uses = uses_of(graph, &graph->passes[p]);
        uses->live = graph->passes[p].writes_buffers;
        for (uint32_t i = 0; i < uses->count; i++)
            uses->live |=
                uses->states[i] & LN_WRITE_STATES && graph->textures[uses->targets[i]].needed;
        for (uint32_t i = 0; i < uses->count; i++)
            graph->textures[uses->targets[i]].needed |= uses->live;
    }
}

// Steps leave out passes on imported textures alone, so that a shadow pass that comes and goes
// doesn't change the plan.
static void find_lifetimes(ln_graph *graph, ln_pass_uses *all) {
    uint32_t step = 1;
    for (ln_pass_uses *uses = all; uses < all + graph->pass_count; uses++) {
        for (uint32_t i = 0; i < uses->count && uses->live; i++) {
            ln_graph_texture *texture = &graph->textures[uses->targets[i]];
            if (texture->imported)
                continue;
            uses->step = texture->last_step = step;
            texture->first_step = texture->first_step ? texture->first_step : step;
            texture->usage |= uses->states[i] & RHI_STATE_SHADER_READ ? RHI_TEXTURE_SAMPLED : 0;
            texture->usage |= uses->states[i] & RHI_STATE_SHADER_WRITE ? RHI_TEXTURE_STORAGE : 0;
        }
        const ln_pass *pass = &graph->passes[uses - all];
        if (uses->live && pass->suspends)
            graph->textures[pass->colors[0]].usage |= RHI_TEXTURE_STORAGE;
        step += uses->step != 0;
    }
}

static uint64_t hash_plan(const ln_graph *graph) {
    uint64_t hash = LN_HASH_START;
    for (ln_target t = 1; t < graph->texture_end; t++) {
        const ln_graph_texture *texture = &graph->textures[t];
        const uint32_t fields[] = {t,
                                   texture->desc.format,
                                   texture->desc.width,
                                   texture->desc.height,
                                   texture->desc.samples,
                                   texture->usage,
                                   texture->first_step,
                                   texture->last_step};
        for (uint32_t i = 0; i < LN_COUNT_OF(fields) && texture->first_step; i++)
            hash = ln_hash_in(hash, fields[i]);
    }
    return hash;
}

void ln_graph_free(ln_graph *graph, rhi_device *device) {
    for (uint32_t t = 0; t < LN_MAX_GRAPH_TEXTURES; t++)
        rhi_texture_destroy(device, graph->placed[t]);
    memset(graph->placed, 0, sizeof graph->placed);
    memset(graph->placed_states, 0, sizeof graph->placed_states);
    rhi_heap_destroy(device, graph->heap);
    graph->heap = (rhi_heap){0};
    graph->plan_hash = graph->heap_bytes = graph->unaliased_bytes = 0;
}

// All are targets, so that one heap can hold them.
static rhi_texture_desc texture_desc(const ln_graph_texture *texture) {
    return (rhi_texture_desc){.label = texture->desc.name,
                              .format = texture->desc.format,
                              .width = texture->desc.width,
                              .height = texture->desc.height,
                              .sample_count = texture->desc.samples,
                              .usage = texture->usage | RHI_TEXTURE_TARGET};
}

typedef struct placement {
    rhi_requirements needs;
    uint64_t offset;
    bool placed;
} placement;

// The lowest offset that is clear of every placed texture that lives at the same time.
static uint64_t lowest_offset(const ln_graph *graph, const placement *places, ln_target target) {
    const ln_graph_texture *own = &graph->textures[target];
    rhi_requirements needs = places[target].needs;
    uint64_t offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (ln_target t = 1; t < graph->texture_end; t++) {
            const ln_graph_texture *other = &graph->textures[t];
            uint64_t end = places[t].offset + places[t].needs.size;
            if (places[t].placed && other->first_step <= own->last_step &&
                own->first_step <= other->last_step && offset < end &&
                places[t].offset < offset + needs.size) {
                offset = (end + needs.alignment - 1) / needs.alignment * needs.alignment;
                moved = true;
            }
        }
    }
    return offset;
}

static void place_largest_first(ln_graph *graph, placement *places) {
    for (;;) {
        ln_target next = 0;
        for (ln_target t = 1; t < graph->texture_end; t++) {
            if (!places[t].placed && places[t].needs.size > places[next].needs.size)
                next = t;
        }
        if (!next)
            return;
        places[next].offset = lowest_offset(graph, places, next);
        places[next].placed = true;
        graph->heap_bytes =
            LN_MAX(graph->heap_bytes, places[next].offset + places[next].needs.size);
        graph->unaliased_bytes += places[next].needs.size;
    }
}

static void create_textures(ln_graph *graph, ln_gpu *gpu) {
    placement places[LN_MAX_GRAPH_TEXTURES] = {0};
    for (ln_target t = 1; t < graph->texture_end; t++) {
        rhi_texture_desc desc = texture_desc(&graph->textures[t]);
        if (graph->textures[t].first_step &&
            !ln_gpu_check(gpu, rhi_texture_get_requirements(gpu->device, &desc, &places[t].needs),
                          desc.label))
            return;
    }
    place_largest_first(graph, places);
    if (graph->heap_bytes == 0)
        return;
    rhi_heap_desc heap = {
        .label = "frame targets", .size = graph->heap_bytes, .holds = RHI_HEAP_TARGETS};
    ln_gpu_check(gpu, rhi_heap_create(gpu->device, &heap, &graph->heap), heap.label);
    for (ln_target t = 1; t < graph->texture_end; t++) {
        rhi_texture_desc desc = texture_desc(&graph->textures[t]);
        desc.placement = (rhi_placement){graph->heap, places[t].offset};
        if (places[t].placed)
            graph->placed[t] = ln_gpu_texture(gpu, &desc);
    }
}

bool ln_graph_plan(ln_graph *graph, ln_gpu *gpu, ln_plan *plan) {
    if (graph->overflowed)
        return ln_fail_unsupported(&gpu->error,
                                   "the frame has more passes or targets than the graph holds");
    find_live_passes(graph, plan->uses);
    find_lifetimes(graph, plan->uses);
    plan->passes = graph->passes;
    plan->live_lanes = plan->last_lane = 0;
    for (uint32_t p = 0; p < graph->pass_count; p++) {
        if (plan->uses[p].live) {
            plan->last_lane = graph->lanes[p];
            plan->live_lanes |= 1U << graph->lanes[p];
        }
    }
    uint64_t hash = hash_plan(graph);
    if (hash != graph->plan_hash) {
        ln_graph_free(graph, gpu->device);
        ln_gpu_forget_groups(gpu, 0); // most name the old textures
        create_textures(graph, gpu);
        graph->plan_hash = hash;
    }
    for (ln_target t = 1; t < graph->texture_end; t++) {
        if (!graph->textures[t].imported) {
            graph->textures[t].texture = graph->placed[t];
            graph->textures[t].state = graph->placed_states[t];
        }
    }
    gpu->stats.target_bytes = graph->heap_bytes;
    gpu->stats.target_bytes_unaliased = graph->unaliased_bytes;
    return ln_gpu_ok(gpu);
}
