/* interpolateAtOffset, from an input's slopes. Direct3D's own function rounds the offset to a
 * sixteenth of a pixel, vkd3d makes no pipeline that uses it, and Mesa's software drivers get its
 * perspective wrong. */
#include "normalize/normalize.h"

/* Globals for a value that is linear on the screen. */
typedef struct plane {
    uint32_t at_centre, slopes[2];
} plane;

static plane add_plane(spirv_module *module, uint32_t value) {
    uint32_t type = spirv_get(module, value)->type;
    const uint32_t values[] = {value, EMIT(module, DPdxFine, type, value),
                               EMIT(module, DPdyFine, type, value)};
    uint32_t globals[COUNT_OF(values)];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        globals[i] = spirv_add_variable(module, SpvStorageClassPrivate, type, "");
        EMIT(module, Store, 0, globals[i], values[i]);
    }
    return (plane){globals[0], {globals[1], globals[2]}};
}

static uint32_t scale(spirv_module *module, uint32_t value, uint32_t factor) {
    const instruction *type = spirv_type_of(module, value);
    return spirv_emit(module, type->op == SpvOpTypeVector ? SpvOpVectorTimesScalar : SpvOpFMul,
                      type->result, WORDS(value, factor));
}

static uint32_t evaluate(spirv_module *module, plane of, uint32_t offset) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT);
    uint32_t sum = spirv_emit_load(module, of.at_centre);
    for (uint32_t axis = 0; axis < 2; axis++) {
        uint32_t slope = spirv_emit_load(module, of.slopes[axis]);
        uint32_t step = scale(module, slope, EMIT(module, CompositeExtract, real, offset, axis));
        sum = EMIT(module, FAdd, spirv_get(module, sum)->type, sum, step);
    }
    return sum;
}

static void interpolate(spirv_module *module, instruction *at, uint32_t input) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT), one = spirv_float(module, 1);
    spirv_add_capability(module, SpvCapabilityDerivativeControl);
    /* Slopes need the whole quad, which only the start is sure to have. */
    module->cursor = spirv_function_body(spirv_entry_function(module));
    uint32_t weight = one;
    if (!spirv_decoration(module, input, WHOLE, SpvDecorationNoPerspective) &&
        !spirv_decoration(module, input, WHOLE, SpvDecorationFlat)) {
        uint32_t position = spirv_builtin(module, SpvBuiltInFragCoord, SpvStorageClassInput,
                                          spirv_vector_type(module, real, 4));
        weight = EMIT(module, CompositeExtract, real, spirv_emit_load(module, position), 3);
    }
    plane weights = add_plane(module, weight);
    plane values = add_plane(module, scale(module, spirv_emit_load(module, input), weight));

    module->cursor = at;
    uint32_t w = EMIT(module, FDiv, real, one, evaluate(module, weights, at->operands[3]));
    uint32_t value = scale(module, evaluate(module, values, at->operands[3]), w);
    const instruction *pointer = spirv_get(module, at->operands[2]);
    if (pointer->result == input)
        spirv_change(at, SpvOpCopyObject, WORDS(value));
    else
        spirv_change(at, SpvOpVectorExtractDynamic, WORDS(value, pointer->operands[1]));
}

void interpolate_by_slopes(spirv_module *module) {
    /* Slopes are of no use between inputs that are not taken at the pixels' centres. */
    if (spirv_find_builtin(module, SpvBuiltInSampleId) ||
        spirv_find_builtin(module, SpvBuiltInSamplePosition))
        return;
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->op == SpvOpDecorate && at->operands[1] == SpvDecorationSample)
            return;
    }
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if (!spirv_is_glsl(module, at, GLSLstd450InterpolateAtOffset))
            continue;
        const instruction *input = spirv_get(module, at->operands[2]);
        if (spirv_is_access_chain(input) && input->count == 2)
            input = spirv_get(module, input->operands[0]);
        if (input->op == SpvOpVariable &&
            !spirv_decoration(module, input->result, WHOLE, SpvDecorationCentroid))
            interpolate(module, at, input->result);
    }
    spirv_refresh(module);
}
