/* Before Mesa 24, lavapipe goes on computing a loop's values for threads that have left it, and
 * spares only those that the loop carries round. Code after the loop then sees a turn too many.
 * DXC moves every loop's test to its end, so most loops in DXIL would suffer.
 *
 * So each value that is used after its loop becomes `kept = turns == 0 ? kept : value`, which the
 * loop has to carry. `turns` counts the starts of loops, and Mesa cannot tell that it is never 0.
 * This relies on vkd3d's SPIR-V 1.0, where a loop's blocks lie between its header and its merge
 * block, and on lavapipe, which takes a scalar condition for vectors in any version. */
#include <string.h>

#include "host_vulkan.h"
#include "spirv_words.h"

/* More than the counter, a loop or a kept value adds to the code. */
enum {
    MOST_ADDED_WORDS = 40
};

/* A loop goes by the label of its merge block. */
typedef struct id_info {
    bool is_plain_type; /* a scalar or a vector */
    bool has_ended;     /* a loop */
    uint32_t loop;      /* the innermost one around a value or a loop */
    uint32_t type;      /* of a value in a loop */
    uint32_t renamed;   /* of a value that is used after its loop; its variable has the next id */
} id_info;

typedef struct patcher {
    const uint32_t *start, *end;
    id_info *ids;
    uint32_t old_bound, bound, bool_type, uint_type, zero, one, turns;
    uint32_t loop_count, kept_count;
    uint32_t *out;
} patcher;

#define FOR_EACH_INSTRUCTION(at, with) \
    for (const uint32_t *(at) = (with)->start; (at) < (with)->end; (at) += word_count(at))

static bool makes_plain_value(const patcher *with, const uint32_t *at) {
    return word_count(at) > 2 && at[1] < with->old_bound && with->ids[at[1]].is_plain_type;
}

/* A literal may be taken for an id here, which only keeps a value needlessly. */
static void note_uses(patcher *with, const uint32_t *at) {
    for (uint32_t i = 1; i < word_count(at); i++) {
        id_info *used = &with->ids[at[i] < with->old_bound ? at[i] : 0];
        if (used->type && !used->renamed && with->ids[used->loop].has_ended) {
            used->renamed = with->bound;
            with->bound += 2;
            with->kept_count++;
        }
    }
}

static void read_module(patcher *with) {
    uint32_t loop = 0;
    FOR_EACH_INSTRUCTION(at, with) {
        uint32_t op = opcode(at);
        note_uses(with, at);
        if (op >= OP_TYPE_BOOL && op <= OP_TYPE_VECTOR) {
            with->ids[at[1]].is_plain_type = true;
            if (op == OP_TYPE_BOOL)
                with->bool_type = at[1];
            if (op == OP_TYPE_INT && at[2] == 32 && !at[3])
                with->uint_type = at[1];
        } else if (op == OP_LOOP_MERGE) {
            with->ids[at[1]].loop = loop;
            loop = at[1];
            with->loop_count++;
        } else if (op == OP_LABEL && at[1] == loop) {
            with->ids[loop].has_ended = true;
            loop = with->ids[loop].loop;
        } else if (loop && op != OP_PHI && makes_plain_value(with, at)) {
            with->ids[at[2]] = (id_info){.loop = loop, .type = at[1]};
        }
    }
}

static void emit(patcher *with, const uint32_t *words, size_t count) {
    memcpy(with->out, words, count * sizeof *words);
    *with->out |= (uint32_t)count << 16;
    with->out += count;
}

#define EMIT(with, ...) \
    emit(with, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Returns the id of the zero that it starts as. */
static uint32_t declare_variable(patcher *with, uint32_t type, uint32_t variable) {
    uint32_t pointer = with->bound++, zero = with->bound++;
    EMIT(with, OP_TYPE_POINTER, pointer, STORAGE_PRIVATE, type);
    EMIT(with, OP_CONSTANT_NULL, type, zero);
    EMIT(with, OP_VARIABLE, pointer, variable, STORAGE_PRIVATE, zero);
    return zero;
}

static void write_declarations(patcher *with) {
    with->turns = with->bound++;
    with->one = with->bound++;
    with->zero = declare_variable(with, with->uint_type, with->turns);
    EMIT(with, OP_CONSTANT, with->uint_type, with->one, 1);
    for (const id_info *value = with->ids; value < with->ids + with->old_bound; value++)
        if (value->renamed)
            declare_variable(with, value->type, value->renamed + 1);
}

static uint32_t load(patcher *with, uint32_t type, uint32_t variable) {
    uint32_t value = with->bound++;
    EMIT(with, OP_LOAD, type, value, variable);
    return value;
}

static void count_turn(patcher *with) {
    uint32_t turns = load(with, with->uint_type, with->turns), more = with->bound++;
    EMIT(with, OP_I_ADD, with->uint_type, more, turns, with->one);
    EMIT(with, OP_STORE, with->turns, more);
}

static void keep(patcher *with, uint32_t id) {
    const id_info *value = &with->ids[id];
    uint32_t turns = load(with, with->uint_type, with->turns);
    uint32_t kept = load(with, value->type, value->renamed + 1), never = with->bound++;
    EMIT(with, OP_I_EQUAL, with->bool_type, never, turns, with->zero);
    EMIT(with, OP_SELECT, value->type, id, never, kept, value->renamed);
    EMIT(with, OP_STORE, value->renamed + 1, id);
}

static void write_module(patcher *with) {
    FOR_EACH_INSTRUCTION(at, with) {
        uint32_t op = opcode(at);
        if (op == OP_FUNCTION && !with->turns)
            write_declarations(with);
        if (op == OP_LOOP_MERGE)
            count_turn(with);
        uint32_t *copy = with->out;
        emit(with, at, word_count(at));
        if (op == OP_DECORATE && with->ids[at[1]].renamed) {
            copy[1] = with->ids[at[1]].renamed;
        } else if (with->turns && makes_plain_value(with, at) && with->ids[at[2]].renamed) {
            copy[2] = with->ids[at[2]].renamed;
            keep(with, at[2]);
        }
    }
}

bool rhi_d3d12_keep_loop_results(const rhi_host *host, uint32_t **code, size_t *size) {
    uint32_t bound = (*code)[BOUND_WORD];
    patcher with = {.start = *code + HEADER_WORDS,
                    .end = *code + *size / sizeof **code,
                    .ids = host->allocate(host, bound * sizeof *with.ids),
                    .old_bound = bound,
                    .bound = bound};
    if (!with.ids)
        return false;
    read_module(&with);
    bool patches = with.kept_count && with.bool_type && with.uint_type;
    size_t added = (size_t)MOST_ADDED_WORDS * (1 + with.loop_count + with.kept_count);
    uint32_t *patched = patches ? host->allocate(host, *size + added * sizeof *patched) : NULL;
    if (patched) {
        memcpy(patched, *code, HEADER_WORDS * sizeof *patched);
        with.out = patched + HEADER_WORDS;
        write_module(&with);
        patched[BOUND_WORD] = with.bound;
        host->free(host, *code);
        *code = patched;
        *size = (size_t)(with.out - patched) * sizeof *patched;
    }
    host->free(host, with.ids);
    return patched || !patches;
}
