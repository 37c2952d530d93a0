/* Before Mesa 24, lavapipe goes on computing a loop's values for threads that have left it, and
 * spares only its phis. Code after the loop then sees a turn too many, or 0 for a load. Mesa's own
 * optimiser makes such code too, when it reuses a load from the loop for one that comes after.
 *
 * So each loop starts with `if (turns++ == NEVER) break`. Past that exit no value of the loop is
 * sure to exist, so Mesa has to pass each one through a phi. It still unrolls a loop of fixed
 * length. To keep the code valid, all values that outlive their block move into variables. */
#include "spirv_patch.h"

enum {
    NEVER = 1 << 30, /* lavapipe ends any loop after 65,535 turns */
    MAX_REMADE_DEPTH = 16,
};

typedef struct id_info {
    bool is_type;
    bool is_storable;           /* a type that a variable can have */
    bool is_needed;             /* such a type, if a new variable has it */
    uint32_t pointer;           /* the type of those variables */
    const uint32_t *definition; /* of a label or a value */
    uint32_t block;             /* of that value */
    const uint32_t *loop;       /* of a loop's header: its OpLoopMerge */
    uint32_t variable;          /* for a value that outlives its block, or for a header's turns */
    uint32_t ended_turns;       /* of a loop's merge block: that variable of its header */
    uint32_t incoming;          /* the variable that replaces a phi */
} id_info;

typedef struct patcher {
    spirv_patch *patch;
    id_info *ids;
    uint32_t bool_type, uint_type, turns_type, zero, one, never;
    uint32_t block; /* the label of the one that is being written */
    bool has_loop, has_failed;
} patcher;

static id_info *info(const patcher *with, const uint32_t *instruction, uint32_t index) {
    return &with->ids[id_at(with->patch, instruction, index)];
}

static bool has_value(const patcher *with, const uint32_t *at) {
    return word_count(at) > 2 && info(with, at, 1)->is_type;
}

/* False for the words in a function that could be mistaken for the id of a value. */
static bool may_be_value(const patcher *with, const uint32_t *at, uint32_t index) {
    uint32_t op = opcode(at);
    if (index < (has_value(with, at) ? 3 : 1))
        return false;
    switch (op) {
    case OP_LINE:
    case OP_FUNCTION:
    case OP_VARIABLE:
    case OP_LOOP_MERGE:
    case OP_SELECTION_MERGE: return false;
    case OP_BRANCH_CONDITIONAL:
    case OP_SWITCH: return index == 1;
    case OP_STORE:
    case OP_COPY_MEMORY: return index < 3;
    case OP_LOAD:
    case OP_ARRAY_LENGTH:
    case OP_COMPOSITE_EXTRACT: return index < 4;
    case OP_VECTOR_SHUFFLE:
    case OP_COMPOSITE_INSERT: return index < 5;
    case OP_EXT_INST:
    case OP_IMAGE_WRITE:
    case OP_GROUP_BALLOT_BIT_COUNT: return index != 4;
    case OP_IMAGE_SAMPLE_DREF_IMPLICIT_LOD:
    case OP_IMAGE_SAMPLE_DREF_EXPLICIT_LOD:
    case OP_IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD:
    case OP_IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD:
    case OP_IMAGE_GATHER:
    case OP_IMAGE_DREF_GATHER: return index != 6;
    default:
        if (op >= OP_IMAGE_SAMPLE_IMPLICIT_LOD && op <= OP_IMAGE_READ)
            return index != 5;
        return op < OP_GROUP_I_ADD || op > OP_GROUP_LOGICAL_XOR || index != 4;
    }
}

/* The value that a word names, if another block defines it. */
static id_info *foreign_value(const patcher *with, const uint32_t *at, uint32_t index,
                              uint32_t block) {
    id_info *value = info(with, at, index);
    return may_be_value(with, at, index) && value->block && value->block != block ? value : NULL;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static void read_type(patcher *with, const uint32_t *at) {
    id_info *type = info(with, at, 1);
    uint32_t op = opcode(at);
    type->is_type = true;
    type->is_storable = op >= OP_TYPE_BOOL && op <= OP_TYPE_MATRIX;
    if (op == OP_TYPE_ARRAY || op == OP_TYPE_STRUCT) {
        type->is_storable = true;
        for (uint32_t i = 2; i < (op == OP_TYPE_ARRAY ? 3 : word_count(at)); i++)
            type->is_storable &= info(with, at, i)->is_storable;
    }
    if (op == OP_TYPE_BOOL)
        with->bool_type = word(at, 1);
    if (op == OP_TYPE_INT && word(at, 2) == 32 && !word(at, 3))
        with->uint_type = word(at, 1);
}

/* The values of a function's first block reach every other, and are left alone. */
static void read_definitions(patcher *with) {
    uint32_t block = 0, block_count = 0;
    EACH_INSTRUCTION (at, with->patch->start, with->patch->end) {
        uint32_t op = opcode(at);
        if (op >= OP_TYPE_VOID && op <= OP_TYPE_FUNCTION) {
            read_type(with, at);
        } else if (op == OP_FUNCTION_END) {
            block_count = 0;
        } else if (op == OP_LABEL) {
            block = id_at(with->patch, at, 1);
            with->ids[block].definition = at;
            block_count++;
        } else if (op == OP_LOOP_MERGE) {
            with->ids[block].loop = at;
            with->ids[block].variable = info(with, at, 1)->ended_turns = new_id(with->patch);
            with->has_failed |= word_count(at) < 4;
            with->has_loop = true;
        } else if (block_count > 1 && has_value(with, at)) {
            *info(with, at, 2) = (id_info){.definition = at, .block = block};
        }
    }
}

static uint32_t add_variable(patcher *with, const uint32_t *definition) {
    id_info *type = info(with, definition, 1);
    with->has_failed |= !type->is_storable;
    type->is_needed = true;
    return new_id(with->patch);
}

/* No variable can hold a pointer or an image, so those are made again from their operands. */
static void note_use(patcher *with, id_info *value, uint32_t depth) {
    if (!value || value->variable || (with->has_failed |= depth > MAX_REMADE_DEPTH))
        return;
    if (info(with, value->definition, 1)->is_storable) {
        value->variable = add_variable(with, value->definition);
        return;
    }
    for (uint32_t i = 1; i < word_count(value->definition); i++)
        note_use(with, foreign_value(with, value->definition, i, 0), depth + 1);
}

static void read_uses(patcher *with) {
    uint32_t block = 0;
    EACH_INSTRUCTION (at, with->patch->start, with->patch->end) {
        block = opcode(at) == OP_LABEL ? word(at, 1) : block;
        bool is_phi = opcode(at) == OP_PHI;
        if (is_phi && info(with, at, 2)->block)
            info(with, at, 2)->incoming = add_variable(with, at);
        for (uint32_t i = 1; block && i < word_count(at); i++)
            note_use(with, foreign_value(with, at, i, is_phi ? word(at, i + 1) : block), 0);
    }
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void write_declarations(patcher *with) {
    spirv_patch *patch = with->patch;
    declare_bool_and_uint(patch, &with->bool_type, &with->uint_type);
    with->turns_type = new_id(patch);
    with->zero = new_id(patch);
    with->one = new_id(patch);
    with->never = new_id(patch);
    EMIT(patch, OP_TYPE_POINTER, with->turns_type, STORAGE_FUNCTION, with->uint_type);
    EMIT(patch, OP_CONSTANT, with->uint_type, with->zero, 0);
    EMIT(patch, OP_CONSTANT, with->uint_type, with->one, 1);
    EMIT(patch, OP_CONSTANT, with->uint_type, with->never, NEVER);
    for (uint32_t id = 0; id < patch->old_bound; id++) {
        if (with->ids[id].is_needed) {
            with->ids[id].pointer = new_id(patch);
            EMIT(patch, OP_TYPE_POINTER, with->ids[id].pointer, STORAGE_FUNCTION, id);
        }
    }
}

static void write_variables(patcher *with, const uint32_t *first_label) {
    EACH_INSTRUCTION (at, first_label, with->patch->end) {
        if (opcode(at) == OP_FUNCTION_END)
            break;
        if (opcode(at) == OP_LABEL && info(with, at, 1)->loop)
            EMIT(with->patch, OP_VARIABLE, with->turns_type, info(with, at, 1)->variable,
                 STORAGE_FUNCTION, with->zero);
        const uint32_t variables[] = {info(with, at, 2)->variable, info(with, at, 2)->incoming};
        for (size_t i = 0; i < 2 && has_value(with, at); i++)
            if (variables[i])
                EMIT(with->patch, OP_VARIABLE, info(with, at, 1)->pointer, variables[i],
                     STORAGE_FUNCTION);
    }
}

/* Operands take consecutive new ids. */
static uint32_t reserve_operands(patcher *with, const uint32_t *at, uint32_t block) {
    uint32_t first = with->patch->bound;
    for (uint32_t i = 1; i < word_count(at); i++)
        with->patch->bound += foreign_value(with, at, i, block) != NULL;
    return first;
}

static void write_with_operands(patcher *with, const uint32_t *at, uint32_t block, uint32_t result,
                                uint32_t operand) {
    put(with->patch, at, 1);
    for (uint32_t i = 1; i < word_count(at); i++) {
        uint32_t value = foreign_value(with, at, i, block) ? operand++ : at[i];
        put(with->patch, i == 2 && result ? &result : &value, 1);
    }
}

static uint32_t bring_operands(patcher *with, const uint32_t *at, uint32_t block);

static void bring_value(patcher *with, const id_info *value, uint32_t result) {
    const uint32_t *at = value->definition;
    if (value->variable)
        EMIT(with->patch, OP_LOAD, at[1], result, value->variable);
    else
        write_with_operands(with, at, 0, result, bring_operands(with, at, 0));
}

/* Gives the operands from other blocks anew, and returns the first of their ids. */
static uint32_t bring_operands(patcher *with, const uint32_t *at, uint32_t block) {
    uint32_t first = reserve_operands(with, at, block);
    for (uint32_t i = 1, next = first; i < word_count(at); i++)
        if (foreign_value(with, at, i, block))
            bring_value(with, foreign_value(with, at, i, block), next++);
    return first;
}

static void set_phis(patcher *with, const id_info *label) {
    if (!label->definition || label->block)
        return;
    EACH_INSTRUCTION (at, label->definition + word_count(label->definition), with->patch->end) {
        if (opcode(at) != OP_PHI && opcode(at) != OP_LINE && opcode(at) != OP_NO_LINE)
            break;
        for (uint32_t i = 3; opcode(at) == OP_PHI && i + 1 < word_count(at); i += 2) {
            if (at[i + 1] != with->block || !info(with, at, 2)->incoming)
                continue;
            const id_info *foreign = foreign_value(with, at, i, with->block);
            uint32_t value = foreign ? new_id(with->patch) : at[i];
            if (foreign)
                bring_value(with, foreign, value);
            EMIT(with->patch, OP_STORE, info(with, at, 2)->incoming, value);
        }
    }
}

/* `merge` is the OpSelectionMerge before it, or null. */
static void write_branch(patcher *with, const uint32_t *merge, const uint32_t *at) {
    /* A number may be taken for a label here, which at worst sets a phi twice. */
    for (uint32_t i = 1; i < word_count(at); i++)
        set_phis(with, info(with, at, i));
    uint32_t operand = bring_operands(with, at, with->block);
    if (merge)
        put(with->patch, merge, word_count(merge));
    write_with_operands(with, at, with->block, 0, operand);
}

/* The header keeps only the new exit, and its own code moves to a block that follows. */
static void write_exit(patcher *with, const id_info *header) {
    spirv_patch *patch = with->patch;
    const uint32_t *loop = header->loop;
    uint32_t turns = new_id(patch), next = new_id(patch), ends = new_id(patch),
             rest = new_id(patch);
    EMIT(patch, OP_LOAD, with->uint_type, turns, header->variable);
    EMIT(patch, OP_I_ADD, with->uint_type, next, turns, with->one);
    EMIT(patch, OP_STORE, header->variable, next);
    EMIT(patch, OP_I_EQUAL, with->bool_type, ends, turns, with->never);
    put(patch, loop, 2);
    put(patch, loop[2] == with->block ? &rest : &loop[2], 1);
    put(patch, loop + 3, word_count(loop) - 3);
    EMIT(patch, OP_BRANCH_CONDITIONAL, ends, loop[1], rest);
    EMIT(patch, OP_LABEL, rest);
}

static void write_instruction(patcher *with, const uint32_t *at) {
    const id_info *value = has_value(with, at) ? info(with, at, 2) : &(id_info){0};
    if (value->incoming)
        EMIT(with->patch, OP_LOAD, at[1], at[2], value->incoming);
    else
        write_with_operands(with, at, with->block, 0, bring_operands(with, at, with->block));
    if (value->variable)
        EMIT(with->patch, OP_STORE, value->variable, at[2]);
}

static void write_module(patcher *with) {
    const uint32_t *merge = NULL;
    EACH_INSTRUCTION (at, with->patch->start, with->patch->end) {
        uint32_t op = opcode(at);
        if (op == OP_FUNCTION && !with->never)
            write_declarations(with);
        if (op == OP_LABEL) {
            put(with->patch, at, word_count(at));
            if (!with->block)
                write_variables(with, at);
            with->block = id_at(with->patch, at, 1);
            merge = NULL;
            if (with->ids[with->block].ended_turns)
                EMIT(with->patch, OP_STORE, with->ids[with->block].ended_turns, with->zero);
            if (with->ids[with->block].loop)
                write_exit(with, &with->ids[with->block]);
        } else if (!with->block || op == OP_FUNCTION_END) {
            put(with->patch, at, word_count(at));
            with->block = 0;
        } else if (op == OP_SELECTION_MERGE) {
            merge = at;
        } else if (op >= OP_BRANCH && op <= OP_SWITCH) {
            write_branch(with, merge, at);
        } else if (op != OP_LOOP_MERGE) {
            write_instruction(with, at);
        }
    }
}

static bool add_loop_exits(spirv_patch *patch) {
    patcher with = {.patch = patch, .ids = patch->ids};
    read_definitions(&with);
    read_uses(&with);
    if (with.has_loop && !with.has_failed)
        write_module(&with);
    return with.has_loop && !with.has_failed;
}

const spirv_patcher rhi_loop_exits = {sizeof(id_info), add_loop_exits};
