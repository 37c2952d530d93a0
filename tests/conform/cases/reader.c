#include "reader.h"

enum {
    ROW_SIZE = 16 * READER_COLUMNS,
    MOST_COUNTED = 5
};

#define VERTEX RHI_BUFFER_VERTEX, RHI_STATE_VERTEX
#define INDEX RHI_BUFFER_INDEX, RHI_STATE_INDEX
#define INDIRECT RHI_BUFFER_INDIRECT, RHI_STATE_INDIRECT
#define UNIFORM RHI_BUFFER_UNIFORM, RHI_STATE_UNIFORM
#define STORAGE RHI_BUFFER_STORAGE, RHI_STATE_SHADER_READ

/* Roles that take a command for each element have few of them. */
static const struct {
    const char *program;
    rhi_buffer_usage usage;
    rhi_state state;
    uint32_t element_size, element_count;
} traits[ROLE_COUNT] = {
    [ROLE_VERTICES] = {"role_attribute", VERTEX, 16, 32},
    [ROLE_INSTANCES] = {"role_attribute", VERTEX, 16, 32},
    [ROLE_INDEXED_VERTICES] = {"role_attribute", VERTEX, 16, 32},
    [ROLE_INDIRECT_VERTICES] = {"role_attribute", VERTEX, 16, 32},
    [ROLE_SHORT_INDICES] = {"role_indices", INDEX, 2, 32},
    [ROLE_LONG_INDICES] = {"role_indices", INDEX, 4, 32},
    [ROLE_INDIRECT_INDICES] = {"role_indices", INDEX, 2, 32},
    [ROLE_DRAW_ARGUMENTS] = {"role_indices", INDIRECT, sizeof(rhi_draw_args), 4},
    [ROLE_INDEXED_ARGUMENTS] = {"role_indices", INDIRECT, sizeof(rhi_draw_indexed_args), 4},
    [ROLE_DRAW_COUNTS] = {"role_indices", INDIRECT, 4, 2},
    [ROLE_DRAW_UNIFORMS] = {"role_draw_uniform", UNIFORM, 16, 32},
    [ROLE_DRAW_DYNAMIC_UNIFORMS] = {"role_draw_dynamic_uniform", UNIFORM, 16, 32},
    [ROLE_DRAW_STORAGE] = {"role_draw_storage", STORAGE, 16, 32},
    [ROLE_DRAW_DYNAMIC_STORAGE] = {"role_draw_dynamic_storage", STORAGE, 16, 32},
    [ROLE_DISPATCH_ARGUMENTS] = {"role_dispatch_size", INDIRECT, sizeof(rhi_dispatch_args), 2},
    [ROLE_DISPATCH_UNIFORMS] = {"role_dispatch_uniform", UNIFORM, 16, 32},
    [ROLE_DISPATCH_DYNAMIC_UNIFORMS] = {"role_dispatch_dynamic_uniform", UNIFORM, 16, 32},
    [ROLE_DISPATCH_STORAGE] = {"role_dispatch_storage", STORAGE, 16, 32},
    [ROLE_DISPATCH_DYNAMIC_STORAGE] = {"role_dispatch_dynamic_storage", STORAGE, 16, 32},
    [ROLE_COPY_TO_BUFFER] = {NULL, 0, RHI_STATE_COPY_SOURCE, 16, 32},
    [ROLE_COPY_TO_TEXTURE] = {NULL, 0, RHI_STATE_COPY_SOURCE, 16, 32},
};

/* ---- Elements ------------------------------------------------------------------------------- */

/* Makes up the element for a column, and what it shows. A point's column is the low five bits of
 * its vertex index; the higher ones are free to carry a value. */
static void invent(reader *r, uint32_t column, uint32_t element[5], uint32_t shown[4]) {
    kit *t = r->t;
    uint32_t base = kit_random(t) % 2048 * 32, instance = kit_random(t) % 2048 * 32;
    switch (r->role) {
    case ROLE_SHORT_INDICES:
    case ROLE_LONG_INDICES:
    case ROLE_INDIRECT_INDICES: shown[0] = element[0] = base + column; break;
    case ROLE_DRAW_ARGUMENTS:
        shown[0] = base + column, shown[1] = instance;
        memcpy(element, &(rhi_draw_args){1, 1, base + column, instance}, r->element_size);
        break;
    case ROLE_INDEXED_ARGUMENTS:
        shown[0] = base + column, shown[1] = instance;
        memcpy(element, &(rhi_draw_indexed_args){1, 1, column, (int32_t)base, instance},
               r->element_size);
        break;
    case ROLE_DRAW_COUNTS: /* The last of so many draws of one pixel shows. */
        element[0] = kit_random(t) % (MOST_COUNTED + 1);
        shown[0] = element[0] ? 32 * element[0] + column : 0;
        break;
    case ROLE_DISPATCH_ARGUMENTS:
        for (uint32_t i = 0; i < 3; i++)
            shown[i] = element[i] = 1 + kit_random(t) % 3;
        break;
    default:
        for (uint32_t i = 0; i < 4; i++)
            shown[i] = element[i] = kit_random(t);
    }
}

void reader_change(reader *r, uint32_t window, uint32_t element) {
    uint32_t words[5] = {0}, shown[4] = {0}, *current = r->current.shown[window][element];
    do
        invent(r, element, words, shown);
    while (memcmp(shown, current, sizeof shown) == 0);
    memcpy(current, shown, sizeof shown);
    memcpy(r->bytes + r->window_offsets[window] + element * r->element_size, words,
           r->element_size);
}

void reader_change_all(reader *r) {
    for (uint32_t i = 0; i < READER_WINDOWS * r->element_count; i++)
        reader_change(r, i / r->element_count, i % r->element_count);
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void create_buffer(reader *r, rhi_memory memory, uint32_t size, rhi_buffer_usage usage) {
    kit *t = r->t;
    uint32_t window_size = r->element_size * r->element_count;
    uint32_t last = size / window_size < 2 ? 2 : size / window_size;
    r->window_offsets[1] = last / 2 * window_size;
    r->window_offsets[2] = last * window_size;
    r->size = (last + 1) * window_size;
    r->bytes = kit_allocate(t, r->size);
    reader_change_all(r);
    r->buffer = kit_buffer(
        t, (rhi_buffer_desc){"read", .usage = usage, memory, .data = {r->bytes, r->size}});
    if (memory == RHI_MEMORY_UPLOAD)
        r->bytes = rhi_buffer_get_mapping(t->device, r->buffer);
}

static void prepare_draws(reader *r) {
    kit *t = r->t;
    uint32_t counting[READER_COLUMNS];
    for (uint32_t i = 0; i < READER_COLUMNS; i++)
        counting[i] = i;
    r->counting = kit_device_buffer(t, counting, sizeof counting);

    /* One draw of a whole window, indexed or not; or the draws that counts choose from. */
    rhi_draw_args arguments[2 * MOST_COUNTED] = {{READER_COLUMNS, 1, 0, 0}};
    for (uint32_t i = 0; r->role == ROLE_DRAW_COUNTS && i < COUNT_OF(arguments); i++)
        arguments[i] = (rhi_draw_args){1, 1, 32 * (i % MOST_COUNTED + 1) + i / MOST_COUNTED, 0};
    r->arguments = kit_device_buffer(t, arguments, sizeof arguments);

    r->pipeline = kit_pipeline(t, &(rhi_graphics_pipeline_desc){
                                      .shader = kit_shader(t, traits[r->role].program),
                                      .attributes[0].format = RHI_FORMAT_RGBA32_UINT,
                                      .vertex_buffers[0].per_instance = r->role == ROLE_INSTANCES,
                                      .topology = RHI_TOPOLOGY_POINTS,
                                      .colors[0].format = RHI_FORMAT_RGBA32_UINT});
}

static void prepare_dispatches(reader *r) {
    kit *t = r->t;
    r->pipeline = kit_compute(t, traits[r->role].program);
    r->zeros = kit_device_buffer(t, NULL, sizeof(reader_results));
    r->results = kit_device_buffer(t, NULL, sizeof(reader_results));
    r->results_group =
        kit_group(t, &(rhi_bind_group_desc){.shader = kit_shader(t, traits[r->role].program),
                                            .group = 1,
                                            .bindings[0].buffer = r->results});
}

static void prepare_texture(reader *r, rhi_texture_usage usage) {
    r->texture = kit_texture(r->t, (rhi_texture_desc){.format = RHI_FORMAT_RGBA32_UINT,
                                                      .width = READER_COLUMNS,
                                                      .height = 4,
                                                      .usage = usage});
    rhi_list *list = kit_list(r->t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, r->texture, RHI_STATE_UNDEFINED, RHI_STATE_COMMON);
    kit_run(r->t, list);
}

static bool is_dynamic(const reader *r) {
    return strstr(traits[r->role].program, "dynamic") != NULL;
}

reader *reader_begin(kit *t, buffer_role role, rhi_memory memory, uint32_t size,
                     rhi_buffer_usage more_usage) {
    reader *r = kit_allocate(t, sizeof *r);
    r->t = t;
    r->role = role;
    r->state = traits[role].state;
    r->element_size = traits[role].element_size;
    r->element_count = traits[role].element_count;
    r->last_queue = role < ROLE_DISPATCH_ARGUMENTS ? RHI_QUEUE_GRAPHICS
                    : role < ROLE_COPY_TO_BUFFER   ? RHI_QUEUE_COMPUTE
                                                   : RHI_QUEUE_COPY;
    create_buffer(r, memory, size, traits[role].usage | more_usage);
    r->readback = kit_readback_buffer(t, sizeof r->expected);
    if (r->last_queue == RHI_QUEUE_GRAPHICS) {
        prepare_draws(r);
        prepare_texture(r, RHI_TEXTURE_TARGET);
    } else if (r->last_queue == RHI_QUEUE_COMPUTE) {
        prepare_dispatches(r);
    } else if (role == ROLE_COPY_TO_TEXTURE) {
        prepare_texture(r, RHI_TEXTURE_SAMPLED);
    }
    if (traits[role].usage & (RHI_BUFFER_UNIFORM | RHI_BUFFER_STORAGE)) {
        rhi_bind_group_desc group = {.shader = kit_shader(t, traits[role].program)};
        for (uint32_t i = 0; i < (is_dynamic(r) ? 1 : READER_WINDOWS); i++) {
            group.bindings[0] = (rhi_binding){r->buffer, r->window_offsets[i], .size = ROW_SIZE};
            r->groups[i] = kit_group(t, &group);
        }
    }
    return r;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static void bind_window(const reader *r, rhi_list *list, uint32_t window) {
    rhi_cmd_push_constants(list, 0, ((uint32_t[2]){window, 0}), 8);
    if (is_dynamic(r))
        rhi_cmd_set_bind_group(list, r->groups[0], &r->window_offsets[window], 1);
    else if (r->groups[window].id)
        rhi_cmd_set_bind_group(list, r->groups[window], NULL, 0);
}

static void draw_window(const reader *r, rhi_list *list, uint32_t offset) {
    rhi_indirect_desc whole = {r->arguments, .draw_count = 1};
    rhi_indirect_desc each = {r->buffer, offset, .draw_count = r->element_count};
    if (r->state == RHI_STATE_VERTEX)
        rhi_cmd_set_vertex_buffer(list, 0, r->buffer, offset);
    if (r->state == RHI_STATE_INDEX) /* Unlike the others, these reach a window by `first_index`. */
        rhi_cmd_set_index_buffer(list, r->buffer, r->role == ROLE_INDIRECT_INDICES ? offset : 0,
                                 r->element_size == 2 ? RHI_INDEX_UINT16 : RHI_INDEX_UINT32);
    else
        rhi_cmd_set_index_buffer(list, r->counting, 0, RHI_INDEX_UINT32);
    switch (r->role) {
    case ROLE_INSTANCES: rhi_cmd_draw(list, 1, READER_COLUMNS, 0, 0); break;
    case ROLE_INDEXED_VERTICES: rhi_cmd_draw_indexed(list, READER_COLUMNS, 1, 0, 0, 0); break;
    case ROLE_INDIRECT_VERTICES: rhi_cmd_draw_indirect(list, &whole); break;
    case ROLE_SHORT_INDICES:
    case ROLE_LONG_INDICES:
        rhi_cmd_draw_indexed(list, READER_COLUMNS, 1, offset / r->element_size, 0, 0);
        break;
    case ROLE_INDIRECT_INDICES: rhi_cmd_draw_indexed_indirect(list, &whole); break;
    case ROLE_DRAW_ARGUMENTS: rhi_cmd_draw_indirect(list, &each); break;
    case ROLE_INDEXED_ARGUMENTS: rhi_cmd_draw_indexed_indirect(list, &each); break;
    case ROLE_DRAW_COUNTS:
        for (uint32_t i = 0; i < r->element_count; i++)
            rhi_cmd_draw_indirect(
                list, &(rhi_indirect_desc){r->arguments, i * MOST_COUNTED * sizeof(rhi_draw_args),
                                           MOST_COUNTED, r->buffer, offset + 4 * i});
        break;
    default: rhi_cmd_draw(list, READER_COLUMNS, 1, 0, 0);
    }
}

static void read_texture_back(const reader *r, rhi_list *list, rhi_state state, uint64_t offset) {
    rhi_cmd_texture_barrier(list, r->texture, state, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(list, &(rhi_buffer_texels){r->readback, .offset = offset},
                                   &(rhi_texture_region){r->texture, .height = READER_WINDOWS});
    rhi_cmd_texture_barrier(list, r->texture, RHI_STATE_COPY_SOURCE, RHI_STATE_COMMON);
}

static void record_draws(const reader *r, rhi_list *list, uint32_t windows, uint64_t offset) {
    rhi_cmd_texture_barrier(list, r->texture, RHI_STATE_COMMON, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = r->texture});
    rhi_cmd_set_pipeline(list, r->pipeline);
    for (uint32_t window = 0; window < READER_WINDOWS; window++) {
        if (windows >> window & 1) {
            bind_window(r, list, window);
            draw_window(r, list, r->window_offsets[window]);
        }
    }
    rhi_cmd_end_pass(list);
    read_texture_back(r, list, RHI_STATE_COLOR_TARGET, offset);
}

static void record_dispatches(const reader *r, rhi_list *list, uint32_t windows, uint64_t offset) {
    bool is_indirect = r->role == ROLE_DISPATCH_ARGUMENTS;
    rhi_cmd_buffer_barrier(list, r->results, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(list, r->results, 0, r->zeros, 0, sizeof(reader_results));
    rhi_cmd_buffer_barrier(list, r->results, RHI_STATE_COPY_DEST, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, r->pipeline);
    rhi_cmd_set_bind_group(list, r->results_group, NULL, 0);
    for (uint32_t window = 0; window < READER_WINDOWS; window++) {
        for (uint32_t i = 0; windows >> window & 1 && i < (is_indirect ? r->element_count : 1);
             i++) {
            bind_window(r, list, window);
            rhi_cmd_push_constants(list, 4, &i, 4);
            if (is_indirect)
                rhi_cmd_dispatch_indirect(list, r->buffer,
                                          r->window_offsets[window] + i * r->element_size);
            else
                rhi_cmd_dispatch(list, READER_COLUMNS, 1, 1);
            rhi_cmd_buffer_barrier(list, r->results, RHI_STATE_SHADER_WRITE,
                                   RHI_STATE_SHADER_WRITE);
        }
    }
    rhi_cmd_buffer_barrier(list, r->results, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    rhi_cmd_copy_buffer(list, r->readback, offset, r->results, 0, sizeof(reader_results));
}

static void record_copies(const reader *r, rhi_list *list, uint32_t windows, uint64_t offset) {
    rhi_state state = RHI_STATE_COMMON;
    for (uint32_t window = 0; window < READER_WINDOWS; window++) {
        uint32_t source = r->window_offsets[window];
        if (!(windows >> window & 1))
            continue;
        if (r->texture.id) {
            rhi_cmd_texture_barrier(list, r->texture, state, RHI_STATE_COPY_DEST);
            rhi_cmd_copy_buffer_to_texture(
                list, &(rhi_texture_region){r->texture, .y = window, .height = 1},
                &(rhi_buffer_texels){r->buffer, .offset = source});
            state = RHI_STATE_COPY_DEST;
        } else {
            rhi_cmd_copy_buffer(list, r->readback, offset + window * ROW_SIZE, r->buffer, source,
                                ROW_SIZE);
        }
    }
    if (r->texture.id)
        read_texture_back(r, list, state, offset);
}

void reader_record(reader *r, rhi_list *list, uint32_t windows) {
    kit *t = r->t;
    CHECK(r->read_count < READER_MOST_READS);
    uint64_t offset = r->read_count * sizeof(reader_results);
    rhi_cmd_buffer_barrier(list, r->readback, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
    if (r->last_queue == RHI_QUEUE_GRAPHICS)
        record_draws(r, list, windows, offset);
    else if (r->last_queue == RHI_QUEUE_COMPUTE)
        record_dispatches(r, list, windows, offset);
    else
        record_copies(r, list, windows, offset);
    r->windows_read[r->read_count++] = windows;
    reader_expect_now(r);
}

void reader_expect_now(reader *r) {
    r->expected[r->read_count - 1] = r->current;
}

void reader_check(reader *r) {
    static const char *const places[READER_WINDOWS] = {"start", "middle", "end"};
    const reader_results *actual = rhi_buffer_get_mapping(r->t->device, r->readback);
    for (uint32_t i = 0; i < r->read_count * READER_WINDOWS * READER_COLUMNS; i++) {
        uint32_t column = i % READER_COLUMNS, window = i / READER_COLUMNS % READER_WINDOWS;
        uint32_t read = i / READER_COLUMNS / READER_WINDOWS;
        const uint32_t *got = actual[read].shown[window][column];
        const uint32_t *wanted = r->expected[read].shown[window][column];
        if (r->windows_read[read] >> window & 1 && memcmp(got, wanted, 16) != 0)
            kit_fail(r->t,
                     "read %u of %u, element %u at the %s of a buffer of %u bytes:\n"
                     "expected %x %x %x %x, got %x %x %x %x",
                     read + 1, r->read_count, column, places[window], r->size, wanted[0], wanted[1],
                     wanted[2], wanted[3], got[0], got[1], got[2], got[3]);
    }
    r->read_count = 0;
}
