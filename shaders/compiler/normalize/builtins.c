#include "normalize/normalize.h"

static bool is_builtin_block(const spirv_module *module, const instruction *variable) {
    const instruction *type = spirv_pointee(module, variable->result);
    return type->op == SpvOpTypeStruct &&
           spirv_decoration(module, type->result, 0, SpvDecorationBuiltIn);
}

/* gl_PerVertex declares members whether or not they are used. */
static void split_builtin_block(const shader_stage *stage, instruction *variable) {
    spirv_module *module = stage->module;
    instruction *block = spirv_pointee(module, variable->result);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if (!at->is_id || !at->count || !at->is_id[0] || at->operands[0] != variable->result)
            continue;
        if (!spirv_is_access_chain(at))
            fail_at(place_of_instruction(stage, at), "use the members of gl_PerVertex one by one");
        int member = (int)spirv_value(module, at->operands[1]);
        uint32_t part = spirv_builtin(
            module, spirv_decoration_or(module, block->result, member, SpvDecorationBuiltIn, 0),
            SpvStorageClassOutput, block->operands[member]);
        if (spirv_decoration(module, block->result, member, SpvDecorationInvariant))
            spirv_decorate(module, part, WHOLE, WORDS(SpvDecorationInvariant));
        at->operands[1] = part;
        spirv_change(at, SpvOpAccessChain, (spirv_words){at->operands + 1, at->count - 1});
        if (at->count == 1) {
            spirv_replace_uses(module, at->result, part);
            spirv_remove(module, at);
        }
    }
    spirv_remove(module, spirv_get(module, variable->type));
    spirv_remove(module, variable);
    spirv_remove(module, block);
}

static void fix_input(spirv_module *module, uint32_t variable, uint32_t value) {
    spirv_make_private(module, variable);
    spirv_set_name(module, variable, "");
    module->cursor = prologue_end(module);
    EMIT(module, Store, 0, variable, value);
}

/* A fragment is one pixel, and is shaded once unless the stage asks for each sample. */
static void fix_fragment_size(spirv_module *module) {
    const uint32_t variables[] = {spirv_find_builtin(module, SpvBuiltInFragInvocationCountEXT),
                                  spirv_find_builtin(module, SpvBuiltInFragSizeEXT)};
    EACH_INSTRUCTION (at, module, CAPABILITIES) {
        if (variables[0] && at->operands[0] == SpvCapabilitySampleRateShading)
            return;
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (!variables[i])
            continue;
        const instruction *type = spirv_pointee(module, variables[i]);
        uint32_t one =
            spirv_declare(module, SpvOpConstant, spirv_scalar_type(module, type)->result, WORDS(1));
        if (type->op == SpvOpTypeVector)
            one = spirv_declare(module, SpvOpConstantComposite, type->result, WORDS(one, one));
        fix_input(module, variables[i], one);
    }
    spirv_remove_capability(module, SpvCapabilityFragmentDensityEXT);
    spirv_remove_extension(module, "SPV_EXT_fragment_invocation_density");
    spirv_remove_extension(module, "SPV_NV_shading_rate");
}

/* An RHI pass has one view, layer and viewport, and shades every pixel, so these inputs are 0. */
static void zero_absent_inputs(spirv_module *module) {
    static const struct {
        SpvBuiltIn builtin;
        SpvCapability capability;
        const char *extension;
    } absent[] = {
        {SpvBuiltInViewIndex, SpvCapabilityMultiView, "SPV_KHR_multiview"},
        {SpvBuiltInDeviceIndex, SpvCapabilityDeviceGroup, "SPV_KHR_device_group"},
        {SpvBuiltInLayer, SpvCapabilityShaderLayer, ""},
        {SpvBuiltInViewportIndex, SpvCapabilityMultiViewport, ""},
        {SpvBuiltInShadingRateKHR, SpvCapabilityFragmentShadingRateKHR,
         "SPV_KHR_fragment_shading_rate"},
    };
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        uint32_t variable = spirv_find_builtin(module, absent[i].builtin);
        if (variable && !spirv_is_variable(spirv_get(module, variable), SpvStorageClassInput))
            continue;
        if (variable)
            fix_input(module, variable,
                      spirv_zero(module, spirv_pointee(module, variable)->result));
        if (!spirv_find_builtin(module, SpvBuiltInPrimitiveShadingRateKHR)) {
            spirv_remove_capability(module, absent[i].capability);
            spirv_remove_extension(module, absent[i].extension);
        }
    }
    if (!spirv_find_builtin(module, SpvBuiltInPrimitiveId))
        spirv_remove_capability(module, SpvCapabilityGeometry);
}

static bool sets_point_size(spirv_module *module) {
    uint32_t size = spirv_find_builtin(module, SpvBuiltInPointSize);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if (size && at->op == SpvOpStore && at->operands[0] == size &&
            at->operands[1] != spirv_float(module, 1))
            return true;
    }
    return false;
}

/* Vulkan needs a size to draw points, and Direct3D a position. */
static void default_vertex_outputs(spirv_module *module) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT),
             vector = spirv_vector_type(module, real, 4);
    module->cursor = prologue_end(module);
    EMIT(module, Store, 0, spirv_builtin(module, SpvBuiltInPointSize, SpvStorageClassOutput, real),
         spirv_float(module, 1));
    if (!spirv_find_builtin(module, SpvBuiltInPosition))
        EMIT(module, Store, 0,
             spirv_builtin(module, SpvBuiltInPosition, SpvStorageClassOutput, vector),
             spirv_zero(module, vector));
}

/* Only Direct3D clamps written depth by itself. */
static void clamp_depth(spirv_module *module, uint32_t depth) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT);
    uint32_t position = spirv_builtin(module, SpvBuiltInFragCoord, SpvStorageClassInput,
                                      spirv_vector_type(module, real, 4));
    module->cursor = prologue_end(module);
    EMIT(module, Store, 0, depth,
         EMIT(module, CompositeExtract, real, spirv_emit_load(module, position), 2));
    module->cursor = epilogue_end(module);
    uint32_t written = spirv_emit_load(module, depth);
    EMIT(module, Store, 0, depth,
         EMIT(module, ExtInst, real, spirv_glsl_import(module), GLSLstd450FClamp, written,
              spirv_float(module, 0), spirv_float(module, 1)));
}

void normalize_builtins(shader_program *program, shader_stage *stage) {
    spirv_module *module = stage->module;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!spirv_is_variable(at, SpvStorageClassInput) &&
            !spirv_is_variable(at, SpvStorageClassOutput))
            continue;
        if (is_builtin_block(module, at))
            split_builtin_block(stage, at);
        else if (!spirv_is_used(module, at->result) &&
                 spirv_decoration(module, at->result, WHOLE, SpvDecorationBuiltIn))
            spirv_remove(module, at);
    }
    zero_absent_inputs(module);
    fix_fragment_size(module);
    if (sets_point_size(module) || spirv_find_builtin(module, SpvBuiltInPointCoord))
        program->package.layout.inputs |= RHI_LAYOUT_POINT_SPRITES;
    if (stage->kind == RHI_STAGE_VERTEX)
        default_vertex_outputs(module);
    uint32_t depth = spirv_find_builtin(module, SpvBuiltInFragDepth);
    if (depth)
        clamp_depth(module, depth);
}
