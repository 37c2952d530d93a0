#include "program.h"
#include "spirv_module.h"

#include <string.h>

typedef struct checker {
    const shader_program *program;
    rhi_stage stage;
    spirv_module module;
} checker;

static _Noreturn void refuse(const checker *check, uint32_t line, const char *reason) {
    source_error(&check->program->source, line, "%s", reason);
}

/* `words` are separated by spaces. */
static uint32_t line_of_any(const checker *check, const char *words) {
    uint32_t first = 0;
    const char *cursor = replace_all(words, " ", "\n");
    for (const char *word; (word = next_line(&cursor)) != NULL;) {
        uint32_t line = line_of_word(check->program, check->stage, word);
        if (line && (!first || line < first))
            first = line;
    }
    return first;
}

static const instruction *definition(const checker *check, uint32_t id) {
    return check->module.definitions[id];
}

static const instruction *pointee(const checker *check, const instruction *pointer) {
    return definition(check, definition(check, pointer->type)->operands[1]);
}

static bool is_constant(const instruction *value) {
    return value->op >= SpvOpConstantTrue && value->op <= SpvOpConstantNull;
}

static bool is_zero(const checker *check, uint32_t id) {
    const instruction *value = definition(check, id);
    if (value->op != SpvOpConstantComposite)
        return value->op == SpvOpConstant && !value->operands[0];
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_zero(check, value->operands[i]))
            return false;
    return true;
}

/* ---- Features that some backend lacks ------------------------------------------------------- */

static void check_capability(const checker *check, SpvCapability capability) {
    static const struct {
        SpvCapability capability;
        const char *words, *reason;
    } refused[] = {
        {SpvCapabilityFloat64, "double dvec2 dvec3 dvec4 dmat2 dmat3 dmat4",
         "doubles are not portable; use float"},
        {SpvCapabilityClipDistance, "gl_ClipDistance",
         "gl_ClipDistance is not portable; discard in the fragment stage"},
        {SpvCapabilityCullDistance, "gl_CullDistance",
         "gl_CullDistance is not portable; move the vertices out of view"},
        {SpvCapabilityGeometry, "gl_PrimitiveID gl_Layer",
         "gl_PrimitiveID and gl_Layer are not portable; pass a flat varying"},
        {SpvCapabilityDrawParameters,
         "gl_DrawID gl_BaseVertex gl_BaseInstance gl_DrawIDARB gl_BaseVertexARB gl_BaseInstanceARB",
         "draw parameters are not portable; tell draws apart by gl_InstanceIndex, which includes "
         "the first instance"},
        {SpvCapabilityInterpolationFunction,
         "interpolateAtCentroid interpolateAtSample interpolateAtOffset",
         "interpolateAt functions are not portable; declare the varying `centroid` or `sample`"},
        {SpvCapabilityImageGatherExtended, "textureGatherOffset textureGatherOffsets",
         "gathering with several or variable offsets is not portable; offset the coordinates"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (refused[i].capability == capability)
            refuse(check, line_of_any(check, refused[i].words), refused[i].reason);
}

static void check_builtins(const checker *check) {
    static const struct {
        SpvBuiltIn builtin;
        const char *name, *instead;
    } refused[] = {
        {SpvBuiltInNumWorkgroups, "gl_NumWorkGroups", "pass the counts in push constants"},
        {SpvBuiltInPointCoord, "gl_PointCoord", "points are one pixel wide, so draw quads"},
        {SpvBuiltInSamplePosition, "gl_SamplePosition", "use a `sample` varying"},
        {SpvBuiltInHelperInvocation, "gl_HelperInvocation", "helpers' writes are dropped anyway"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (spirv_builtin(&check->module, refused[i].builtin))
            refuse(check, line_of_any(check, refused[i].name),
                   format_text("%s is not portable; %s", refused[i].name, refused[i].instead));
}

/* Only extensions that change nothing but the syntax can reach every target. */
static void check_extensions(const checker *check) {
    static const char allowed[] = "GL_GOOGLE_include_directive GL_GOOGLE_cpp_style_line_directive "
                                  "GL_EXT_control_flow_attributes GL_ARB_separate_shader_objects "
                                  "GL_ARB_shading_language_420pack";
    const char *text = check->program->preprocessed[check->stage];
    for (const char *at = text; (at = strstr(at, "#extension")) != NULL; at++) {
        const char *name = skip_spaces(at + strlen("#extension"));
        name = copy_bytes(name, identifier_length(name));
        if (!find_word(allowed, name))
            refuse(check, line_number(text, at),
                   format_text("%s is not portable; use core GLSL 4.50", name));
    }
}

/* ---- Indexing ------------------------------------------------------------------------------- */

/* glslang copies a constant array into a variable in order to index it. */
static bool is_constant_table(const checker *check, const instruction *variable) {
    if (strcmp(spirv_name(&check->module, variable->result), "indexable") != 0)
        return false;
    for (const instruction *at = variable; at < check->module.end; at++)
        if (at->op == SpvOpStore && at->operands[0] == variable->result)
            return is_constant(definition(check, at->operands[1]));
    return true;
}

static void check_access(const checker *check, const instruction *chain, uint32_t line,
                         bool is_store) {
    if (!chain || chain->op != SpvOpAccessChain)
        return;
    const instruction *base = definition(check, chain->operands[0]);
    check_access(check, base, line, is_store);
    SpvStorageClass storage = (SpvStorageClass)definition(check, base->type)->operands[0];
    if (storage == SpvStorageClassStorageBuffer)
        return;
    bool is_local = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
    const instruction *type = pointee(check, base);
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        const instruction *index = definition(check, chain->operands[i]);
        uint32_t member = type->op == SpvOpTypeStruct ? index->operands[0] : 0;
        const instruction *element = definition(check, type->operands[member]);
        bool is_array = type->op == SpvOpTypeArray;
        if (!is_constant(index) && is_store && !is_array)
            refuse(check, line,
                   "Direct3D cannot write to a vector or matrix through a variable index; use an "
                   "array, or mix() with a mask");
        if (!is_constant(index) && is_local && is_array && !is_constant_table(check, base) &&
            (element->op == SpvOpTypeStruct || element->op == SpvOpTypeMatrix))
            refuse(check, line,
                   "vkd3d miscompiles a variable index into a local array of structs or matrices; "
                   "use arrays of scalars or vectors, or a const, uniform or storage array");
        type = element;
    }
}

/* ---- Shared memory -------------------------------------------------------------------------- */

/* An upper bound, since drivers pad vec3. */
static uint64_t shared_size(const checker *check, const instruction *type) {
    uint64_t size = 0;
    switch (type->op) {
    case SpvOpTypeVector: return type->operands[1] == 2 ? 8 : 16;
    case SpvOpTypeMatrix:
        return type->operands[1] * shared_size(check, definition(check, type->operands[0]));
    case SpvOpTypeArray:
        size = definition(check, type->operands[1])->operands[0] *
               shared_size(check, definition(check, type->operands[0]));
        return size < UINT32_MAX ? size : UINT32_MAX;
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->operand_count; i++)
            size += shared_size(check, definition(check, type->operands[i]));
        return size < UINT32_MAX ? size : UINT32_MAX;
    default: return 4;
    }
}

static void check_shared_memory(const checker *check) {
    uint64_t total = 0;
    for (const instruction *at = check->module.instructions; at < check->module.end; at++) {
        if (at->op != SpvOpVariable || at->operands[0] != SpvStorageClassWorkgroup)
            continue;
        const instruction *type = pointee(check, at);
        uint32_t line = line_of_any(check, spirv_name(&check->module, at->result));
        if (type->op == SpvOpTypeArray &&
            definition(check, type->operands[0])->op == SpvOpTypeArray)
            refuse(check, line,
                   "vkd3d miscompiles multi-dimensional shared arrays; flatten it to [y * W + x]");
        total += shared_size(check, type);
        if (total > RHI_MAX_SHARED_BYTES)
            refuse(check, line,
                   format_text("shared variables take %llu bytes, past RHI_MAX_SHARED_BYTES (%d); "
                               "use smaller tiles or pack them",
                               (unsigned long long)total, RHI_MAX_SHARED_BYTES));
    }
}

/* ---- Control flow --------------------------------------------------------------------------- */

/* glslang lays out a construct's blocks between its header and its merge block. */
static void check_switch(const checker *check, const instruction *start) {
    uint32_t merge = start[-1].operands[0];
    for (const instruction *at = start; at < check->module.end && at->result != merge; at++) {
        if (at->op != SpvOpBranch)
            continue;
        for (const instruction *loop = start; loop->op != SpvOpFunction; loop--)
            if (loop->op == SpvOpLoopMerge && loop->operands[1] == at->operands[0])
                refuse(check, at->line,
                       "Direct3D refuses `continue` inside `switch`; set a flag and break, or "
                       "use if and else");
    }
}

/* ---- Textures ------------------------------------------------------------------------------- */

static bool is_storage_image(const checker *check, uint32_t id) {
    enum {
        SAMPLED_OPERAND = 5
    };
    return definition(check, definition(check, id)->type)->operands[SAMPLED_OPERAND] == 2;
}

static void check_shadow_level(const checker *check, const instruction *sample) {
    uint32_t mask = sample->operands[3];
    if (!is_zero(check, sample->operands[4]) ||
        (mask & SpvImageOperandsGradMask && !is_zero(check, sample->operands[5])))
        refuse(check, sample->line,
               "Direct3D takes an explicit level of a shadow sampler as 0; pass a constant 0, and "
               "bind the mip that you want");
}

static void check_instruction(const checker *check, const instruction *at) {
    switch (at->op) {
    case SpvOpCapability: check_capability(check, (SpvCapability)at->operands[0]); break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        refuse(check,
               line_of_any(check, "constant_id local_size_x_id local_size_y_id local_size_z_id"),
               "specialisation constants are not portable; use -D or push constants");
    case SpvOpStore: check_access(check, definition(check, at->operands[0]), at->line, true); break;
    case SpvOpAccessChain: check_access(check, at, at->line, false); break;
    case SpvOpSwitch: check_switch(check, at); break;
    case SpvOpBitReverse:
        refuse(check, at->line,
               "vkd3d refuses bitfieldReverse; swap the bits with shifts and masks");
    case SpvOpArrayLength:
        refuse(check, at->line, "vkd3d refuses a buffer's length(); pass the count in");
    case SpvOpImageQuerySize:
        if (is_storage_image(check, at->operands[0]))
            refuse(check, at->line, "vkd3d refuses imageSize; pass the size in");
        break;
    case SpvOpImageQueryLod:
        refuse(check, at->line, "vkd3d refuses textureQueryLod; work it out with dFdx and dFdy");
    case SpvOpImageDrefGather:
        refuse(check, at->line,
               "textureGather on a shadow sampler is not portable; gather from a sampler2D and "
               "compare with step()");
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod: check_shadow_level(check, at); break;
    default: break;
    }
}

void check_portability(const shader_program *program, rhi_stage stage) {
    checker check = {program, stage, spirv_index(program->spirv_with_lines[stage])};
    for (const instruction *at = check.module.instructions; at < check.module.end; at++)
        check_instruction(&check, at);
    check_builtins(&check);
    check_extensions(&check);
    check_shared_memory(&check);
}
