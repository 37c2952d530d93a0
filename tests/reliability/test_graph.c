/* A seeded property test of the pass graph. Each resource's contents are one number, which a pass
 * works out from all that it reads. A model runs every pass, on textures that share no memory. The
 * graph runs on a backend that acts out its barriers, loads, stores and aliasing, and must leave
 * the same numbers in the imported textures and buffer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <rhi/backend.h>

#include "../rhi/random.h"
#include "graph/graph.h"

#define OK(call) assert_int_equal(call, RHI_OK)

enum {
    GRAPHS = 1500,
    /* Resources: imported textures, an imported buffer, transient buffers, transient textures. */
    IMPORTS = 3,
    RESTING_IMPORT = 3, /* in SHADER_READ, whenever no pass lists it */
    IMPORTED_BUFFER = 4,
    LAST_BUFFER = 6,
    TARGET_END = 24,
    MOST_PASSES = 24,
    SIDE = 128,
    MOST_TEXTURES = 128,
    /* Contents. */
    GARBAGE = 0,
    CLEARED = 1,
    IMPORTED = 2,
};

/* ---- The backend ---------------------------------------------------------------------------- */

struct rhi_be_texture {
    bool exists;
    const rhi_be_heap *heap;
    uint64_t start, end;
    rhi_texture_usage usage;
    rhi_state state;
    bool awaits_barrier; /* since it was written */
    bool owns_memory;
    uint64_t contents;
};

struct rhi_be_buffer {
    rhi_be_texture tracked; /* as a texture is */
    rhi_be_buffer *inner;
};

static struct {
    rhi_backend null;
    rhi_be_texture textures[MOST_TEXTURES];
    rhi_be_pass_desc pass;
} spy;

static rhi_result create_texture(rhi_be_device *device, const rhi_texture_desc *desc,
                                 rhi_be_heap *heap, uint64_t offset, rhi_be_texture **texture) {
    rhi_requirements needs;
    OK(spy.null.texture_requirements(device, desc, &needs));
    for (*texture = spy.textures; (*texture)->exists; ++*texture)
        assert_true(*texture + 1 < spy.textures + MOST_TEXTURES);
    **texture = (rhi_be_texture){true, heap, offset, offset + needs.size, .usage = desc->usage};
    return RHI_OK;
}

static void destroy_texture(rhi_be_device *device, rhi_be_texture *texture) {
    (void)device;
    texture->exists = false;
}

static rhi_result create_buffer(rhi_be_device *device, const rhi_buffer_desc *desc,
                                rhi_be_heap *heap, uint64_t offset, rhi_be_buffer **buffer,
                                void **mapping) {
    *buffer = test_malloc(sizeof **buffer);
    (*buffer)->tracked = (rhi_be_texture){.state = RHI_STATE_COMMON, .owns_memory = true};
    return spy.null.buffer_create(device, desc, heap, offset, &(*buffer)->inner, mapping);
}

static void destroy_buffer(rhi_be_device *device, rhi_be_buffer *buffer) {
    spy.null.buffer_destroy(device, buffer->inner);
    test_free(buffer);
}

static rhi_result create_view(rhi_be_device *device, const rhi_be_view_desc *desc,
                              rhi_be_view **view) {
    (void)device;
    *view = (rhi_be_view *)desc->texture;
    return RHI_OK;
}

static uint64_t native_handle(rhi_be_device *device, rhi_be_native kind, const void *object) {
    (void)device, (void)kind;
    return (uintptr_t)object;
}

static void take_memory_over(rhi_be_texture *texture) {
    for (rhi_be_texture *other = spy.textures; other < spy.textures + MOST_TEXTURES; other++) {
        if (other->heap == texture->heap && other->start < texture->end &&
            texture->start < other->end) {
            other->contents = GARBAGE;
            other->owns_memory = other == texture;
        }
    }
}

static void act_barriers(rhi_be_list *list, const rhi_be_barrier *barriers, uint32_t count) {
    (void)list;
    for (const rhi_be_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
        rhi_be_texture *texture = barrier->buffer ? &barrier->buffer->tracked : barrier->texture;
        if (!barrier->buffer && !(texture->usage & RHI_TEXTURE_TARGET))
            continue; /* the uploads of the white textures */
        assert_int_equal(barrier->before, texture->state);
        texture->state = barrier->after;
        texture->awaits_barrier = false;
        if (barrier->discard && !barrier->buffer)
            take_memory_over(texture);
    }
}

static void act_load(rhi_be_view *view, rhi_load load) {
    if (view && load != RHI_LOAD_KEEP)
        ((rhi_be_texture *)view)->contents = load == RHI_LOAD_CLEAR ? CLEARED : GARBAGE;
}

static void act_store(rhi_be_view *view, rhi_store store) {
    if (view && store == RHI_STORE_DISCARD)
        ((rhi_be_texture *)view)->contents = GARBAGE;
}

static void begin_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    (void)list;
    spy.pass = *desc;
    for (uint32_t i = 0; i < desc->color_count; i++)
        act_load(desc->colors[i].view, desc->colors[i].load);
    act_load(desc->depth.view, desc->depth.load);
}

static void end_pass(rhi_be_list *list) {
    (void)list;
    for (uint32_t i = 0; i < spy.pass.color_count; i++)
        act_store(spy.pass.colors[i].view, spy.pass.colors[i].store);
    act_store(spy.pass.depth.view, spy.pass.depth.store);
}

static void fail_on_message(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity != RHI_SEVERITY_INFO)
        fail_msg("%s", message->text);
}

static rhi_device *open_spying_device(void) {
    OK(rhi_backend_get_table(&(rhi_device_desc){.backend = "null"}, &spy.null, sizeof spy.null));
    rhi_backend table = spy.null;
    table.texture_create = create_texture;
    table.texture_destroy = destroy_texture;
    table.buffer_create = create_buffer;
    table.buffer_destroy = destroy_buffer;
    table.view_create = create_view;
    table.native_handle = native_handle;
    table.cmd_barriers = act_barriers;
    table.cmd_begin_pass = begin_pass;
    table.cmd_end_pass = end_pass;
    rhi_device *device;
    OK(rhi_device_create(&(rhi_device_desc){.backend_table = &table,
                                            .validate = true,
                                            .messages.receive = fail_on_message},
                         &device));
    return device;
}

/* ---- Random frames, and the model ----------------------------------------------------------- */

typedef struct modelled_pass {
    ln_pass pass;
    uint32_t index;
    rhi_state states[TARGET_END]; /* that it needs each target in, or 0 */
} modelled_pass;

typedef struct frame_model {
    ln_target_desc descs[TARGET_END]; /* zero for buffers */
    modelled_pass passes[MOST_PASSES];
    uint32_t pass_count;
    uint32_t effects; /* a bit for each pass that writes nothing, or that such a pass depends on */
    uint64_t contents[TARGET_END];
    uint32_t sources[TARGET_END]; /* a bit for each pass that its contents depend on */
} frame_model;

static bool is_buffer(ln_resource resource) {
    return resource >= IMPORTED_BUFFER && resource <= LAST_BUFFER;
}

static bool is_written_in(rhi_state state) {
    return state & (RHI_STATE_COLOR_TARGET | RHI_STATE_DEPTH_WRITE | RHI_STATE_SHADER_WRITE);
}

/* What the pass leaves in the target, given what it finds in each. */
static uint64_t shade(const modelled_pass *pass, const uint64_t found[TARGET_END],
                      ln_resource target) {
    uint64_t value = ln_hash_in(ln_hash_in(LN_HASH_START, pass->index), target);
    for (ln_resource t = 1; t < TARGET_END; t++)
        if (pass->states[t] && t != pass->pass.resolve)
            value = ln_hash_in(value, found[t]);
    return value;
}

static void model_pass(frame_model *model, const modelled_pass *pass) {
    uint64_t found[TARGET_END];
    uint32_t sources = 1U << pass->index;
    for (ln_resource t = 1; t < TARGET_END; t++) {
        bool is_attached = pass->states[t] & (RHI_STATE_COLOR_TARGET | RHI_STATE_DEPTH_WRITE);
        bool clears = model->contents[t] == GARBAGE && is_attached && !pass->pass.covers_all;
        found[t] = clears ? CLEARED : model->contents[t];
        sources |= pass->states[t] ? model->sources[t] : 0;
    }
    bool writes = false;
    for (ln_resource t = 1; t < TARGET_END; t++) {
        if (is_written_in(pass->states[t])) {
            model->contents[t] = shade(pass, found, t);
            model->sources[t] = sources;
            writes = true;
        }
    }
    model->effects |= writes ? 0 : sources;
}

/* A target like that, which the pass does not use yet, put into `state`; or 0. */
static ln_resource pick(uint64_t *seed, const frame_model *model, modelled_pass *pass,
                        ln_target_desc like, rhi_state state) {
    for (int attempt = 0; attempt < 12; attempt++) {
        ln_resource t = 1 + random_below(seed, TARGET_END - 1);
        const ln_target_desc *desc = &model->descs[t];
        if (!pass->states[t] && desc->format == like.format && desc->width == like.width &&
            desc->samples == like.samples) {
            pass->states[t] = state;
            return t;
        }
    }
    return 0;
}

static ln_target_desc random_desc(uint64_t *seed) {
    bool is_large = random_below(seed, 3) == 0;
    return (ln_target_desc){"transient",
                            random_below(seed, 4) ? RHI_FORMAT_RGBA8_UNORM : RHI_FORMAT_D32_FLOAT,
                            is_large ? 3 * SIDE : SIDE, SIDE, random_below(seed, 5) ? 1 : 4};
}

static void choose_outputs(uint64_t *seed, const frame_model *model, modelled_pass *made) {
    ln_pass *pass = &made->pass;
    ln_target_desc color = random_desc(seed), depth = color;
    color.format = RHI_FORMAT_RGBA8_UNORM;
    depth.format = RHI_FORMAT_D32_FLOAT;
    ln_target_desc single = color;
    single.samples = 1;
    if (random_below(seed, 3) == 0)
        pass->writes[0] = pick(seed, model, made, (ln_target_desc){0}, RHI_STATE_SHADER_WRITE);
    if (random_below(seed, 4) == 0) {
        for (uint32_t i = 1; i <= random_below(seed, LN_MAX_PASS_WRITES); i++)
            pass->writes[i] = pick(seed, model, made, single, RHI_STATE_SHADER_WRITE);
        return;
    }
    for (uint32_t i = 0; i <= random_below(seed, 3) && (i == 0 || pass->colors[i - 1]); i++)
        pass->colors[i] = pick(seed, model, made, color, RHI_STATE_COLOR_TARGET);
    if (pass->colors[0] && color.samples > 1)
        pass->resolve = pick(seed, model, made, single, RHI_STATE_COLOR_TARGET);
    pass->depth = pick(seed, model, made, depth, RHI_STATE_DEPTH_WRITE);
    pass->depth_read_only = pass->depth && model->contents[pass->depth] && random_below(seed, 2);
    if (pass->depth_read_only)
        made->states[pass->depth] = RHI_STATE_DEPTH_READ;
    pass->covers_all = random_below(seed, 3) == 0;
}

static void choose_reads(uint64_t *seed, const frame_model *model, modelled_pass *made) {
    for (uint32_t i = 0; i < 3; i++) {
        ln_resource t = 1 + random_below(seed, TARGET_END - 1);
        if (!model->contents[t] || is_written_in(made->states[t]))
            continue;
        made->pass.reads[i] = t;
        made->states[t] |= is_buffer(t) ? RHI_STATE_COMMON : RHI_STATE_SHADER_READ;
    }
}

static frame_model random_frame(uint64_t *seed) {
    frame_model model = {.pass_count = 1 + random_below(seed, MOST_PASSES)};
    for (ln_resource t = 1; t < TARGET_END; t++) {
        if (t <= IMPORTS)
            model.descs[t] = (ln_target_desc){"", RHI_FORMAT_RGBA8_UNORM, SIDE, SIDE, 1};
        else if (!is_buffer(t))
            model.descs[t] = random_desc(seed);
    }
    /* Only the second import arrives without contents. */
    model.contents[1] = model.contents[RESTING_IMPORT] = model.contents[IMPORTED_BUFFER] = IMPORTED;
    for (uint32_t p = 0; p < model.pass_count; p++) {
        modelled_pass *made = &model.passes[p];
        made->pass = (ln_pass){.name = p % 3 ? "one" : "another"};
        made->index = p;
        choose_outputs(seed, &model, made);
        choose_reads(seed, &model, made);
        model_pass(&model, made);
    }
    return model;
}

/* ---- The graph against the model ------------------------------------------------------------ */

static struct {
    ln_gpu gpu;
    ln_graph graph;
    uint32_t passes_run;
} under_test;

static rhi_be_texture *spied(ln_resource resource) {
    rhi_device *device = under_test.gpu.device;
    const ln_graph_resource *found = &under_test.graph.resources.items[resource];
    return (rhi_be_texture *)(uintptr_t)(is_buffer(resource)
                                             ? rhi_buffer_get_native(device, found->buffer)
                                             : rhi_texture_get_native(device, found->texture));
}

/* So that a mesh or a material can read it, with no pass listing it. */
static void expect_at_rest(ln_resource resource) {
    assert_int_equal(spied(resource)->state,
                     is_buffer(resource) ? RHI_STATE_COMMON : RHI_STATE_SHADER_READ);
    assert_false(spied(resource)->awaits_barrier);
}

static void act_pass(ln_recorder *recorder, const void *data) {
    (void)recorder;
    const modelled_pass *modelled = data;
    assert_int_equal(under_test.passes_run >> modelled->index, 0);
    under_test.passes_run |= 1U << modelled->index;
    rhi_be_texture *textures[TARGET_END] = {0};
    uint64_t found[TARGET_END] = {0};
    for (ln_resource t = 1; t < TARGET_END; t++) {
        rhi_state state = modelled->states[t];
        if (!state && (t == RESTING_IMPORT || is_buffer(t)))
            expect_at_rest(t);
        if (!state)
            continue;
        textures[t] = spied(t);
        assert_int_equal(textures[t]->state, state);
        assert_true(textures[t]->owns_memory && !textures[t]->awaits_barrier);
        assert_true(!(state & RHI_STATE_SHADER_READ) || textures[t]->usage & RHI_TEXTURE_SAMPLED);
        assert_true(state != RHI_STATE_SHADER_WRITE || is_buffer(t) ||
                    textures[t]->usage & RHI_TEXTURE_STORAGE);
        found[t] = textures[t]->contents;
    }
    for (ln_resource t = 1; t < TARGET_END; t++) {
        if (is_written_in(modelled->states[t])) {
            textures[t]->contents = shade(modelled, found, t);
            textures[t]->awaits_barrier = true;
        }
    }
}

static void describe_frame(const frame_model *model, const rhi_texture imports[IMPORTS],
                           rhi_buffer buffer) {
    ln_recorder *recorder = under_test.gpu.recorders;
    ln_graph *graph = &under_test.graph;
    rhi_cmd_texture_barrier(recorder->list, imports[0], RHI_STATE_UNDEFINED, RHI_STATE_SHADER_READ);
    rhi_cmd_texture_barrier(recorder->list, imports[2], RHI_STATE_UNDEFINED, RHI_STATE_SHADER_READ);
    assert_true(ln_graph_begin(graph, recorder, true));
    ln_graph_import_texture(graph, imports[0], RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    ln_graph_import_texture(graph, imports[1], RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    ln_graph_import_texture(graph, imports[2], RHI_STATE_SHADER_READ, RHI_STATE_SHADER_READ);
    ln_graph_import_buffer(graph, buffer);
    spied(1)->contents = spied(RESTING_IMPORT)->contents = spied(IMPORTED_BUFFER)->contents =
        IMPORTED;
    for (ln_resource t = IMPORTED_BUFFER + 1; t <= LAST_BUFFER; t++)
        spied(ln_graph_create_buffer(graph, "transient", 64, 0))->contents = GARBAGE;
    for (ln_resource t = LAST_BUFFER + 1; t < TARGET_END; t++)
        assert_int_equal(ln_graph_create_texture(graph, &model->descs[t]), t);
    for (uint32_t p = 0; p < model->pass_count; p++) {
        ln_pass pass = model->passes[p].pass;
        pass.record = act_pass;
        pass.data = RHI_BYTES(model->passes[p]);
        ln_graph_set_job(graph, p < MOST_PASSES / 3 ? LN_JOB_GEOMETRY : LN_JOB_POST);
        ln_graph_add(graph, &pass);
    }
}

static void run_frame(const frame_model *model) {
    ln_gpu *gpu = &under_test.gpu;
    rhi_texture imports[IMPORTS];
    rhi_texture_desc desc = {.width = SIDE,
                             .height = SIDE,
                             .usage =
                                 RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
    for (uint32_t i = 0; i < IMPORTS; i++)
        OK(rhi_texture_create(gpu->device, &desc, &imports[i]));
    rhi_buffer buffer;
    OK(rhi_buffer_create(gpu->device, &(rhi_buffer_desc){.size = 64, .usage = RHI_BUFFER_STORAGE},
                         &buffer));
    under_test.passes_run = 0;
    assert_true(ln_ok(ln_gpu_begin_frame(gpu, false)));
    describe_frame(model, imports, buffer);
    if (ln_graph_plan(&under_test.graph)) {
        ln_graph_record(&under_test.graph, LN_JOB_GEOMETRY);
        ln_graph_record(&under_test.graph, LN_JOB_POST);
    }
    if (!ln_gpu_end_frame(gpu))
        fail_msg("%s", gpu->recorders[0].error.message);

    uint32_t needed = model->effects;
    for (ln_resource t = 1; t <= IMPORTED_BUFFER; t++) {
        assert_int_equal(spied(t)->contents, model->contents[t]);
        assert_false(spied(t)->awaits_barrier);
        needed |= model->sources[t];
    }
    assert_int_equal(under_test.passes_run, needed);
    assert_int_equal(spied(1)->state, RHI_STATE_COPY_SOURCE);
    assert_int_equal(spied(2)->state, RHI_STATE_COLOR_TARGET);
    for (ln_resource t = RESTING_IMPORT; t <= LAST_BUFFER; t++)
        expect_at_rest(t);
    for (uint32_t i = 0; i < IMPORTS; i++)
        rhi_texture_destroy(gpu->device, imports[i]);
    rhi_buffer_destroy(gpu->device, buffer);
}

static void the_graph_gives_what_running_every_pass_would(void **state) {
    (void)state;
    rhi_device *device = under_test.gpu.device = open_spying_device();
    uint32_t with_aliasing = 0, with_dropped_passes = 0;
    const ln_transients *transients = &under_test.graph.transients;
    uint64_t seed = 5;
    for (int i = 0; i < GRAPHS; i++) {
        frame_model model = random_frame(&seed);
        run_frame(&model);
        /* The same frame again keeps its textures, in the states that they were left in. */
        rhi_heap heap = transients->heap;
        run_frame(&model);
        assert_int_equal(transients->heap.id, heap.id);
        assert_true(transients->used_bytes <= transients->unaliased_bytes);
        with_aliasing += transients->used_bytes < transients->unaliased_bytes;
        with_dropped_passes += under_test.passes_run + 1 != 1U << model.pass_count;
    }
    assert_in_range(with_aliasing, GRAPHS / 4, GRAPHS);
    assert_in_range(with_dropped_passes, GRAPHS / 4, GRAPHS);
    ln_graph_free(&under_test.graph, device);
    ln_gpu_free(&under_test.gpu);
    rhi_device_destroy(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_graph_gives_what_running_every_pass_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
