#include "spirv/module.h"

#include "spirv/tools.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

enum {
    MAX_ID_BOUND = 1 << 22 /* SPIR-V's own limit */
};

static void reserve_ids(spirv_module *module) {
    if (module->bound <= module->capacity)
        return;
    instruction **grown = allocate(2 * module->bound * sizeof *grown);
    for (uint32_t id = 0; id < module->capacity; id++)
        grown[id] = module->definitions[id];
    module->definitions = grown;
    module->capacity = 2 * module->bound;
}

uint32_t spirv_new_id(spirv_module *module) {
    module->bound++;
    reserve_ids(module);
    return module->bound - 1;
}

void spirv_change(instruction *changed, SpvOp op, spirv_words operands) {
    changed->op = op;
    changed->operands = copy_bytes(operands.words, operands.count * sizeof *operands.words);
    changed->count = operands.count;
    changed->is_id = NULL;
}

instruction *spirv_insert(spirv_module *module, instruction *before, SpvOp op, uint32_t type,
                          uint32_t result, spirv_words operands) {
    instruction *added = allocate(sizeof *added);
    *added = (instruction){before->previous, before, op, type, result, .section = before->section};
    spirv_change(added, op, operands);
    before->previous = before->previous->next = added;
    if (result)
        module->definitions[result] = added;
    return added;
}

instruction *spirv_append(spirv_module *module, spirv_section section, SpvOp op, uint32_t type,
                          uint32_t result, spirv_words operands) {
    return spirv_insert(module, &module->sections[section], op, type, result, operands);
}

void spirv_remove(spirv_module *module, instruction *removed) {
    removed->previous->next = removed->next;
    removed->next->previous = removed->previous;
    if (module->definitions[removed->result] == removed)
        module->definitions[removed->result] = NULL;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static spirv_section section_of(SpvOp op) {
    switch (op) {
    case SpvOpCapability: return CAPABILITIES;
    case SpvOpExtension: return EXTENSIONS;
    case SpvOpExtInstImport: return IMPORTS;
    case SpvOpMemoryModel: return MEMORY_MODEL;
    case SpvOpEntryPoint: return ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension: return SOURCES;
    case SpvOpName:
    case SpvOpMemberName: return NAMES;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString: return DECORATIONS;
    case SpvOpFunction: return FUNCTIONS;
    default: return GLOBALS;
    }
}

static spv_result_t read_header(void *user, spv_endianness_t endianness, uint32_t magic,
                                uint32_t version, uint32_t generator, uint32_t bound,
                                uint32_t schema) {
    (void)endianness, (void)magic, (void)schema;
    spirv_module *module = user;
    if (!bound || bound > MAX_ID_BOUND)
        return SPV_ERROR_INVALID_BINARY;
    module->version = version;
    module->generator = generator;
    module->bound = module->used_bound = bound;
    module->is_used = allocate(bound * sizeof(bool));
    reserve_ids(module);
    return SPV_SUCCESS;
}

static spv_result_t read_instruction(void *user, const spv_parsed_instruction_t *parsed) {
    spirv_module *module = user;
    SpvOp op = (SpvOp)parsed->opcode;
    if (op == SpvOpModuleProcessed)
        return SPV_SUCCESS;
    if (parsed->result_id >= module->bound || parsed->type_id >= module->bound)
        return SPV_ERROR_INVALID_ID;
    instruction *functions = &module->sections[FUNCTIONS];
    spirv_section section = functions->next != functions ? FUNCTIONS : section_of(op);
    uint32_t first = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    instruction *added =
        spirv_append(module, section, op, parsed->type_id, parsed->result_id,
                     (spirv_words){parsed->words + first, parsed->num_words - first});
    bool *is_id = allocate(added->count * sizeof(bool));
    added->is_id = is_id;
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        const spv_parsed_operand_t *operand = &parsed->operands[i];
        if (operand->type != SPV_OPERAND_TYPE_ID && operand->type != SPV_OPERAND_TYPE_SCOPE_ID &&
            operand->type != SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID)
            continue;
        uint32_t id = parsed->words[operand->offset];
        if (id >= module->bound)
            return SPV_ERROR_INVALID_ID;
        is_id[operand->offset - first] = true;
        module->is_used[id] |= section == FUNCTIONS;
    }
    return SPV_SUCCESS;
}

static const char *parse_into(spirv_module *module, rhi_bytes code) {
    *module = (spirv_module){0};
    for (spirv_section section = 0; section < SECTION_COUNT; section++) {
        instruction *head = &module->sections[section];
        *head = (instruction){head, head, .section = section};
    }
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    const char *problem = NULL;
    if (spvBinaryParse(context, module, code.data, code.size / sizeof(uint32_t), read_header,
                       read_instruction, &diagnostic) != SPV_SUCCESS)
        problem = format_text("%s", diagnostic ? diagnostic->error : "an id is out of range");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return problem;
}

spirv_module *spirv_parse(rhi_bytes code, const char **problem) {
    spirv_module *module = allocate(sizeof *module);
    *problem = parse_into(module, code);
    return *problem ? NULL : module;
}

static void parse_own_code(spirv_module *module, rhi_bytes code) {
    const char *problem = parse_into(module, code);
    if (problem)
        fail("a step of this compiler made malformed SPIR-V: %s", problem);
}

spirv_module *spirv_copy(const spirv_module *module) {
    spirv_module *copy = allocate(sizeof *copy);
    parse_own_code(copy, spirv_write(module, true));
    return copy;
}

void spirv_refresh(spirv_module *module) {
    parse_own_code(module, spirv_write(module, true));
}

void spirv_optimize(spirv_module *module, const char *const *flags) {
    parse_own_code(module, spirv_run_passes(spirv_write(module, true), flags));
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void write_instruction(buffer *code, const instruction *at) {
    uint32_t length = 1 + (at->type != 0) + (at->result != 0) + at->count;
    if (length > UINT16_MAX)
        fail("a value has more parts than SPIR-V allows; copy a large array element by element");
    uint32_t first = length << SpvWordCountShift | at->op;
    append(code, &first, sizeof first);
    append(code, &at->type, at->type ? sizeof at->type : 0);
    append(code, &at->result, at->result ? sizeof at->result : 0);
    append(code, at->operands, at->count * sizeof *at->operands);
}

static void write_entry_point(buffer *code, const spirv_module *module, instruction entry) {
    enum {
        FIRST_TO_LIST_ALL_VARIABLES = 0x10400
    };
    buffer words = {0};
    size_t name_words = strlen((const char *)(entry.operands + 2)) / sizeof(uint32_t) + 1;
    append(&words, entry.operands, (2 + name_words) * sizeof(uint32_t));
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (spirv_is_variable(at, SpvStorageClassInput) ||
            spirv_is_variable(at, SpvStorageClassOutput) ||
            (at->op == SpvOpVariable && module->version >= FIRST_TO_LIST_ALL_VARIABLES))
            append(&words, &at->result, sizeof at->result);
    }
    entry.operands = (uint32_t *)words.data;
    entry.count = (uint32_t)(words.size / sizeof(uint32_t));
    write_instruction(code, &entry);
}

rhi_bytes spirv_write(const spirv_module *module, bool with_lines) {
    const uint32_t header[] = {SpvMagicNumber, module->version, module->generator, module->bound,
                               0};
    buffer code = {0};
    append(&code, header, sizeof header);
    for (spirv_section section = 0; section < SECTION_COUNT; section++) {
        EACH_INSTRUCTION (at, module, section) {
            bool is_line = section == SOURCES || at->op == SpvOpLine || at->op == SpvOpNoLine;
            bool is_orphan =
                (section == NAMES || section == DECORATIONS) && !spirv_get(module, at->operands[0]);
            if (section == ENTRY_POINTS)
                write_entry_point(&code, module, *at);
            else if (!is_orphan && (with_lines || !is_line))
                write_instruction(&code, at);
        }
    }
    return (rhi_bytes){code.data, code.size};
}
