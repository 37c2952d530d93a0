/* Arrays of textures, samplers and buffers. With a binding for each element and a switch for each
 * variable index, they work on every backend and port, with any index in any thread. */
#include "normalize/normalize.h"
#include "spirv/images.h"

enum {
    MAX_STEPS = 32,    /* from the variables to one use */
    MAX_SELECTORS = 2, /* a texture and its sampler */
    MAX_ARGUMENTS = 64,
};

static bool is_handle_type(const spirv_module *module, instruction *type) {
    if (type->op == SpvOpTypePointer)
        type = spirv_get(module, type->operands[1]);
    return spirv_without_arrays(module, type)->op == SpvOpTypeSampler || is_ray_handle_type(type) ||
           image_type_in(module, type);
}

void inline_resource_parameters(spirv_module *module) {
    bool has_parameter = false, must_trace = false;
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        has_parameter |=
            at->op == SpvOpFunctionParameter && is_handle_type(module, spirv_get(module, at->type));
    }
    EACH_INSTRUCTION (at, module, GLOBALS) {
        const instruction *type = spirv_is_variable(at, SpvStorageClassUniformConstant)
                                      ? spirv_pointee(module, at->result)
                                      : NULL;
        must_trace |=
            type && type->op != SpvOpTypeSampledImage &&
            (type->op != SpvOpTypeImage || type->operands[IMAGE_SAMPLING] != SAMPLING_STORAGE ||
             type->operands[IMAGE_DIM] == SpvDimSubpassData);
    }
    if (has_parameter && must_trace)
        spirv_optimize(module,
                       (const char *[]){"--wrap-opkill", "--eliminate-dead-branches",
                                        "--merge-return", "--inline-entry-points-exhaustive",
                                        "--eliminate-dead-functions", NULL});
}

typedef struct splitter {
    shader_stage *stage;
    spirv_module *module;
    uint32_t bound;
    uint32_t **elements; /* by id: the variables of an array's elements, or null */
    bool *is_derived;    /* by id: a handle or pointer that comes from such an array */
} splitter;

/* One use of a resource, with all the steps that lead from the variables to it. */
typedef struct use {
    const instruction *steps[MAX_STEPS]; /* in order; the use itself is last */
    uint32_t step_count;
    struct selector {
        uint32_t array, length;
        uint32_t index, fixed; /* the id of a number, or 0; and what to add to it */
    } selectors[MAX_SELECTORS];
    uint32_t selector_count;
    uint32_t arguments[MAX_ARGUMENTS], argument_count; /* the other local values that it needs */
} use;

static bool only_derives(const spirv_module *module, const instruction *at) {
    return at->type && at->op != SpvOpVariable && at->op != SpvOpFunctionParameter &&
           (spirv_get(module, at->type)->op == SpvOpTypePointer ||
            is_handle_type(module, spirv_get(module, at->type)));
}

static uint32_t element_count(const spirv_module *module, const instruction *type) {
    return type->op == SpvOpTypeArray ? spirv_part_count(module, type) *
                                            element_count(module, spirv_part_type(module, type, 0))
                                      : 1;
}

static uint32_t dimension_count(const spirv_module *module, const instruction *type) {
    return type->op == SpvOpTypeArray
               ? 1 + dimension_count(module, spirv_part_type(module, type, 0))
               : 0;
}

static uint32_t *elements_of(const splitter *with, uint32_t id) {
    return id < with->bound ? with->elements[id] : NULL;
}

static _Noreturn void refuse(const splitter *with, const instruction *at) {
    fail_at(place_of_instruction(with->stage, at),
            "an array of resources is used as a whole here; use one element at a time");
}

static void add_selector(splitter *with, use *to, const instruction *chain) {
    spirv_module *module = with->module;
    const instruction *type = spirv_pointee(module, chain->operands[0]);
    if (!spirv_is_access_chain(chain) || chain->count <= dimension_count(module, type) ||
        to->selector_count == MAX_SELECTORS)
        refuse(with, chain);
    struct selector selector = {chain->operands[0], .length = element_count(module, type)};
    uint32_t uint = spirv_number_type(module, RHI_SCALAR_UINT);
    for (const uint32_t *index = chain->operands + 1; type->op == SpvOpTypeArray; index++) {
        type = spirv_part_type(module, type, 0);
        uint32_t stride = element_count(module, type), term = *index;
        if (spirv_is_constant(module, term)) {
            selector.fixed += spirv_value(module, term) * stride;
            continue;
        }
        term = spirv_get(module, term)->type == uint ? term : EMIT(module, Bitcast, uint, term);
        term = stride == 1 ? term : EMIT(module, IMul, uint, term, spirv_uint(module, stride));
        selector.index = selector.index ? EMIT(module, IAdd, uint, selector.index, term) : term;
    }
    to->selectors[to->selector_count++] = selector;
}

static void gather(splitter *with, use *to, const instruction *at) {
    const spirv_module *module = with->module;
    uint32_t first = 0;
    if (at->count && elements_of(with, at->operands[0])) {
        add_selector(with, to, at);
        first = 1 + dimension_count(module, spirv_pointee(module, at->operands[0]));
    }
    for (uint32_t i = first; i < at->count; i++) {
        const instruction *operand = at->is_id[i] ? spirv_get(module, at->operands[i]) : NULL;
        if (!operand || operand->section != FUNCTIONS || operand->op == SpvOpFunction)
            continue;
        if (only_derives(module, operand) &&
            (is_handle_type(module, spirv_get(module, operand->type)) ||
             with->is_derived[operand->result]))
            gather(with, to, operand);
        else if (to->argument_count < MAX_ARGUMENTS)
            to->arguments[to->argument_count++] = operand->result;
        else
            refuse(with, at);
    }
    if (to->step_count == MAX_STEPS)
        refuse(with, at);
    to->steps[to->step_count++] = at;
}

/* Emits the steps for one element of each array. `arguments` stand for the use's own. */
static uint32_t emit_steps(splitter *with, const use *of, const uint32_t *choices,
                           const uint32_t *arguments) {
    spirv_module *module = with->module;
    uint32_t results[MAX_STEPS], selector = 0;
    for (uint32_t step = 0; step < of->step_count; step++) {
        const instruction *old = of->steps[step];
        uint32_t *words = copy_bytes(old->operands, old->count * sizeof *words), count = old->count;
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t k = 0; old->is_id[i] && k < of->argument_count; k++)
                words[i] = old->operands[i] == of->arguments[k] ? arguments[k] : words[i];
            for (uint32_t k = 0; old->is_id[i] && k < step; k++)
                words[i] = old->operands[i] == of->steps[k]->result ? results[k] : words[i];
        }
        const uint32_t *elements = elements_of(with, old->operands[0]);
        if (elements) {
            uint32_t dimensions = dimension_count(module, spirv_pointee(module, old->operands[0]));
            words += dimensions;
            count -= dimensions;
            words[0] = elements[choices[selector++]];
        }
        results[step] = elements && count == 1
                            ? words[0]
                            : spirv_emit(module, old->op, old->type, (spirv_words){words, count});
    }
    return results[of->step_count - 1];
}

static uint32_t case_count(const struct selector *selector) {
    return selector->index ? selector->length : 1;
}

/* A function that switches on its last parameter. An index out of range takes the last element. */
static uint32_t add_switch(splitter *with, const use *of, uint32_t result_type, uint32_t count) {
    spirv_module *module = with->module;
    uint32_t parameters[MAX_ARGUMENTS + 1];
    for (uint32_t i = 0; i < of->argument_count; i++)
        parameters[i] = spirv_get(module, of->arguments[i])->type;
    parameters[of->argument_count] = spirv_number_type(module, RHI_SCALAR_UINT);
    uint32_t function =
        spirv_begin_function(module, "", result_type, parameters, of->argument_count + 1);
    bool has_result = spirv_get(module, result_type)->op != SpvOpTypeVoid;
    uint32_t result = has_result
                          ? EMIT(module, Variable,
                                 spirv_pointer_type(module, SpvStorageClassFunction, result_type),
                                 SpvStorageClassFunction)
                          : 0;
    uint32_t *targets = allocate(2 * (count + 1) * sizeof *targets), end = spirv_new_id(module);
    for (uint32_t i = 0; i < count; i++) {
        targets[2 * i + 2] = i;
        targets[2 * i + 3] = spirv_new_id(module);
    }
    targets[0] = parameters[of->argument_count];
    targets[1] = targets[2 * count + 1];
    EMIT(module, SelectionMerge, 0, end, SpvSelectionControlMaskNone);
    spirv_emit(module, SpvOpSwitch, 0, (spirv_words){targets, 2 * count});
    for (uint32_t i = 0; i < count; i++) {
        uint32_t choices[MAX_SELECTORS];
        for (uint32_t k = of->selector_count, rest = i; k--; rest /= case_count(&of->selectors[k]))
            choices[k] =
                of->selectors[k].index ? rest % of->selectors[k].length : of->selectors[k].fixed;
        spirv_emit_label(module, targets[2 * i + 3]);
        uint32_t value = emit_steps(with, of, choices, parameters);
        if (result)
            EMIT(module, Store, 0, result, value);
        EMIT(module, Branch, 0, end);
    }
    spirv_emit_label(module, end);
    if (result)
        EMIT(module, ReturnValue, 0, spirv_emit_load(module, result));
    else
        spirv_emit(module, SpvOpReturn, 0, NO_WORDS);
    return function;
}

static void rewrite_use(splitter *with, instruction *at) {
    spirv_module *module = with->module;
    use found = {0};
    module->cursor = at;
    gather(with, &found, at);
    uint32_t uint = spirv_number_type(module, RHI_SCALAR_UINT), choices[MAX_SELECTORS], index = 0,
             count = 1;
    for (uint32_t k = 0; k < found.selector_count; k++) {
        struct selector *selector = &found.selectors[k];
        choices[k] = selector->fixed =
            selector->fixed < selector->length ? selector->fixed : selector->length - 1;
        if (!selector->index)
            continue;
        uint32_t own = selector->fixed ? EMIT(module, IAdd, uint, selector->index,
                                              spirv_uint(module, selector->fixed))
                                       : selector->index;
        index =
            index ? EMIT(module, IAdd, uint,
                         EMIT(module, IMul, uint, index, spirv_uint(module, selector->length)), own)
                  : own;
        count *= selector->length;
    }
    uint32_t value;
    if (index) {
        uint32_t type = at->type ? at->type : spirv_declare(module, SpvOpTypeVoid, 0, NO_WORDS);
        uint32_t call[MAX_ARGUMENTS + 2] = {add_switch(with, &found, type, count)};
        for (uint32_t i = 0; i < found.argument_count; i++)
            call[1 + i] = found.arguments[i];
        call[1 + found.argument_count] = index;
        module->cursor = at;
        value = spirv_emit(module, SpvOpFunctionCall, type,
                           (spirv_words){call, found.argument_count + 2});
    } else {
        value = emit_steps(with, &found, choices, found.arguments);
    }
    if (at->result)
        spirv_change(at, SpvOpCopyObject, WORDS(value));
    else
        spirv_remove(module, at);
}

static void add_elements(splitter *with, const instruction *array, const uint32_t *bindings) {
    spirv_module *module = with->module;
    instruction *type = spirv_pointee(module, array->result);
    uint32_t count = element_count(module, type);
    uint32_t *elements = with->elements[array->result] = allocate(count * sizeof *elements);
    for (uint32_t i = 0; i < count; i++) {
        elements[i] = spirv_add_variable(
            module, (SpvStorageClass)array->operands[0], spirv_without_arrays(module, type)->result,
            format_text("%s_%u", spirv_name(module, array->result), (unsigned)i));
        spirv_copy_decorations(module, array->result, elements[i]);
        spirv_decorate(module, elements[i], WHOLE, WORDS(SpvDecorationBinding, bindings[i]));
    }
    with->is_derived[array->result] = true;
}

void split_resource_arrays(shader_stage *stage, uint32_t *const *bindings) {
    spirv_module *module = stage->module;
    uint32_t bound = module->used_bound;
    splitter with = {stage, module, bound, allocate(bound * sizeof(uint32_t *)),
                     allocate(bound * sizeof(bool))};
    for (uint32_t id = 0; id < bound; id++)
        if (bindings[id])
            add_elements(&with, spirv_get(module, id), bindings[id]);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        bool is_affected = false;
        for (uint32_t i = 0; at->is_id && i < at->count; i++)
            is_affected |= at->is_id[i] && with.is_derived[at->operands[i]];
        if (is_affected && only_derives(module, at))
            with.is_derived[at->result] = true;
        else if (is_affected)
            rewrite_use(&with, at);
    }
    for (uint32_t id = 0; id < bound; id++)
        if (with.is_derived[id])
            spirv_remove(module, spirv_get(module, id));
}
