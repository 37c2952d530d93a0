// Plans a frame: drops the passes that nothing needs, and gives the rest their barriers, load and
// store actions, command lists and timers.
#include "graph/graph.h"

#include <string.h>

static ln_graph_resource *resource_of(ln_graph *graph, const ln_resource_use *use) {
    return &graph->resources.items[use->resource];
}

static bool is_transient_texture(const ln_graph_resource *resource) {
    return !resource->imported && !resource->buffer.id;
}

// One that writes nothing in the graph must be there for some other effect.
static bool is_needed(ln_graph *graph, const ln_graph_pass *pass) {
    bool writes = false;
    for (const ln_resource_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
        if (use->state & LN_WRITE_STATES && resource_of(graph, use)->needed)
            return true;
        writes |= (use->state & LN_WRITE_STATES) != 0;
    }
    return !writes;
}

// Leaves only those in the graph.
static void keep_needed_passes(ln_graph *graph) {
    ln_graph_pass *passes = graph->passes.items;
    for (uint32_t p = graph->passes.count; p-- > 0;) {
        passes[p].live = is_needed(graph, &passes[p]);
        for (uint32_t i = 0; i < passes[p].use_count && passes[p].live; i++)
            resource_of(graph, &passes[p].uses[i])->needed = true;
    }
    uint32_t kept = 0;
    for (uint32_t p = 0; p < graph->passes.count; p++) {
        if (passes[p].live)
            passes[kept++] = passes[p];
    }
    graph->passes.count = kept;
}

// Steps leave out passes with no transient texture, so that a shadow pass that comes and goes
// doesn't change the layout.
static void find_lifetimes(ln_graph *graph) {
    uint32_t step = 1;
    for (uint32_t p = 0; p < graph->passes.count; p++) {
        ln_graph_pass *pass = &graph->passes.items[p];
        for (const ln_resource_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
            ln_graph_resource *texture = resource_of(graph, use);
            if (!is_transient_texture(texture))
                continue;
            pass->step = texture->last_step = step;
            texture->first_step = texture->first_step ? texture->first_step : step;
            texture->usage |= use->state & RHI_STATE_SHADER_READ ? RHI_TEXTURE_SAMPLED : 0;
            texture->usage |= use->state & RHI_STATE_SHADER_WRITE ? RHI_TEXTURE_STORAGE : 0;
        }
        step += pass->step != 0;
    }
}

static void assign_lists_and_timers(ln_graph *graph) {
    ln_gpu *gpu = graph->recorder->gpu;
    ln_graph_pass *passes = graph->passes.items;
    uint32_t count = graph->passes.count, list = 0, timers = 0;
    graph->live_jobs = 1U << LN_JOB_GEOMETRY;
    for (uint32_t p = 0; p < count; p++) {
        ln_graph_pass *pass = &passes[p];
        bool is_last = p + 1 == count;
        list += pass->job != (p > 0 ? pass[-1].job : LN_JOB_GEOMETRY);
        pass->list = list;
        pass->starts_span = p == 0 || pass[-1].ends_span;
        pass->ends_span =
            is_last || pass[1].job != pass->job || strcmp(pass[1].name, pass->name) != 0;
        if (gpu->timing.current && pass->ends_span && (is_last || timers + 1 < LN_MAX_TIMED_PASSES))
            pass->timer = ++timers;
        graph->live_jobs |= 1U << pass->job;
    }
    if (gpu->timing.current)
        gpu->timing.current->pass_count = timers;
    ln_allocated(graph->recorder, ln_array_resize(&gpu->lists, list + 1));
}

// ---- Barriers ----

static rhi_state *state_of(ln_graph *graph, ln_graph_resource *resource) {
    return is_transient_texture(resource) ? ln_transient_state(graph, resource) : &resource->state;
}

// An imported texture may have other mips and layers, which are left alone.
static rhi_barrier change_state(ln_graph *graph, ln_graph_resource *resource, rhi_state after) {
    rhi_state *state = state_of(graph, resource);
    rhi_barrier barrier = {.buffer = resource->buffer, .before = *state, .after = after};
    if (!resource->buffer.id) {
        barrier.texture = resource->texture;
        barrier.range = (rhi_texture_range){.mip_count = 1, .layer_count = 1};
        barrier.discard = !resource->has_contents;
    }
    *state = after;
    resource->has_contents = true;
    return barrier;
}

static bool uses(const ln_graph_pass *pass, ln_resource resource) {
    for (uint32_t i = 0; i < pass->use_count; i++) {
        if (pass->uses[i].resource == resource)
            return true;
    }
    return false;
}

// Buffers, and imported textures that end up sampled, go back to their last state as soon as a pass
// lets go of them. So meshes and materials can use them with no pass having to list them.
static uint32_t put_to_rest(ln_graph *graph, const ln_graph_pass *before, const ln_graph_pass *pass,
                            rhi_barrier *barriers) {
    uint32_t count = 0;
    for (const ln_resource_use *use = before->uses; use < before->uses + before->use_count; use++) {
        ln_graph_resource *resource = resource_of(graph, use);
        bool rests = resource->buffer.id || resource->final_state == RHI_STATE_SHADER_READ;
        if (rests && use->state != resource->final_state && !uses(pass, use->resource))
            barriers[count++] = change_state(graph, resource, resource->final_state);
    }
    return count;
}

static bool plan_pass(ln_graph *graph, ln_graph_pass *pass, const ln_graph_pass *before) {
    rhi_barrier *barriers = ln_frame_new(graph->recorder, rhi_barrier,
                                         pass->use_count + (before ? before->use_count : 0));
    if (!barriers)
        return false;
    uint32_t count = before ? put_to_rest(graph, before, pass, barriers) : 0;
    for (ln_resource_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
        ln_graph_resource *resource = resource_of(graph, use);
        bool writes = use->state & LN_WRITE_STATES;
        if (!writes && !resource->has_contents)
            return ln_fail_argument(&graph->recorder->error,
                                    "pass '%s' reads '%s', which no pass has written", pass->name,
                                    resource->desc.name);
        use->load = resource->has_contents ? RHI_LOAD_KEEP
                    : pass->covers_all     ? RHI_LOAD_DISCARD
                                           : RHI_LOAD_CLEAR;
        use->store = resource->imported || resource->last_step > pass->step ? RHI_STORE_KEEP
                                                                            : RHI_STORE_DISCARD;
        if (writes || *state_of(graph, resource) != use->state)
            barriers[count++] = change_state(graph, resource, use->state);
    }
    pass->barriers = barriers;
    pass->barrier_count = count;
    return true;
}

// The caller may go on to draw over its target, so a write gets a barrier in any case.
static void plan_final_barriers(ln_graph *graph) {
    rhi_barrier *barriers = ln_frame_new(graph->recorder, rhi_barrier, graph->resources.count);
    uint32_t count = 0;
    for (ln_resource r = 1; r < graph->resources.count && barriers; r++) {
        ln_graph_resource *resource = &graph->resources.items[r];
        if (!is_transient_texture(resource) &&
            (resource->state != resource->final_state || resource->state & LN_WRITE_STATES))
            barriers[count++] = change_state(graph, resource, resource->final_state);
    }
    graph->final_barriers = barriers;
    graph->final_barrier_count = count;
}

bool ln_graph_plan(ln_graph *graph) {
    if (!ln_ok(graph->recorder))
        return false;
    keep_needed_passes(graph);
    find_lifetimes(graph);
    ln_place_transients(graph);
    assign_lists_and_timers(graph);
    ln_graph_pass *passes = graph->passes.items;
    for (uint32_t p = 0; p < graph->passes.count && ln_ok(graph->recorder); p++)
        plan_pass(graph, &passes[p], p > 0 ? &passes[p - 1] : NULL);
    plan_final_barriers(graph);
    return ln_ok(graph->recorder);
}
