/* Task and mesh stages. Their inputs and outputs stay as the source declares them. */
#include "normalize/normalize.h"

/* The operands of an execution mode, or null if the stage lacks it. */
static const uint32_t *find_mode(const spirv_module *module, SpvExecutionMode wanted) {
    EACH_INSTRUCTION (mode, module, EXECUTION_MODES) {
        if (mode->operands[1] == (uint32_t)wanted)
            return mode->operands + 2;
    }
    return NULL;
}

static uint32_t mode_value(const spirv_module *module, SpvExecutionMode wanted) {
    const uint32_t *operands = find_mode(module, wanted);
    return operands ? operands[0] : 0;
}

static void check_limit(const shader_stage *stage, const char *what, double value, const char *name,
                        int limit) {
    if (value > limit)
        fail_at(stage->path, "the %s stage has %.0f %s, past %s (%d)", stage_name(stage->kind),
                value, what, name, limit);
}

#define CHECK_LIMIT(stage, what, value, limit) \
    check_limit(stage, what, (double)(value), #limit, limit)

/* Also drops the variables that the stage does not use. */
static uint64_t bytes_in(const shader_stage *stage, SpvStorageClass storage) {
    uint64_t total = 0;
    EACH_INSTRUCTION (at, stage->module, GLOBALS) {
        if (spirv_is_variable(at, storage) && spirv_is_used(stage->module, at->result))
            total += shared_size(stage->module, spirv_pointee(stage->module, at->result));
        else if (spirv_is_variable(at, storage))
            spirv_remove(stage->module, at);
    }
    return total;
}

/* Returns the size of its payload. */
static uint64_t reflect_workgroup(rhi_shader_info *info, const shader_stage *stage) {
    const uint32_t *size = find_mode(stage->module, SpvExecutionModeLocalSize);
    if (!size || !size[0] || !size[1] || !size[2])
        fail_at(stage->path, "the %s stage's workgroup has no threads", stage_name(stage->kind));
    CHECK_LIMIT(stage, "threads", (double)size[0] * size[1] * size[2], RHI_MAX_MESH_THREADS);
    for (int axis = 0; axis < 3; axis++)
        info->workgroup_size[axis] = size[axis];
    uint64_t payload = bytes_in(stage, SpvStorageClassTaskPayloadWorkgroupEXT);
    uint64_t shared = bytes_in(stage, SpvStorageClassWorkgroup);
    CHECK_LIMIT(stage, "bytes of payload", payload, RHI_MAX_MESH_PAYLOAD_BYTES);
    CHECK_LIMIT(stage, "bytes of payload and shared variables", payload + shared,
                RHI_MAX_MESH_SHARED_BYTES);
    return payload;
}

/* glslang ends gl_MeshPrimitivesEXT with a shading rate, whose capability few devices have. */
static void remove_unused_shading_rate(spirv_module *module) {
    EACH_INSTRUCTION (variable, module, GLOBALS) {
        if (!spirv_is_variable(variable, SpvStorageClassOutput))
            continue;
        instruction *block = spirv_part_type(module, spirv_pointee(module, variable->result), 0);
        uint32_t last = block->count - 1;
        if (block->op != SpvOpTypeStruct ||
            spirv_decoration_or(module, block->result, (int)last, SpvDecorationBuiltIn, 0) !=
                SpvBuiltInPrimitiveShadingRateKHR)
            continue;
        EACH_INSTRUCTION (at, module, FUNCTIONS) {
            if (spirv_is_access_chain(at) && at->operands[0] == variable->result &&
                (at->count < 3 || spirv_value(module, at->operands[2]) == last))
                return;
        }
        block->count = last;
        for (spirv_section section = NAMES; section <= DECORATIONS; section++) {
            EACH_INSTRUCTION (at, module, section) {
                if ((at->op == SpvOpMemberName || at->op == SpvOpMemberDecorate) &&
                    at->operands[0] == block->result && at->operands[1] == last)
                    spirv_remove(module, at);
            }
        }
        spirv_remove_capability(module, SpvCapabilityFragmentShadingRateKHR);
        spirv_remove_extension(module, "SPV_KHR_fragment_shading_rate");
    }
}

void reflect_mesh_stages(shader_program *program) {
    rhi_shader_info *info = &program->package.info;
    const shader_stage *task = &program->stages[RHI_STAGE_TASK],
                       *mesh = &program->stages[RHI_STAGE_MESH];
    uint64_t read = reflect_workgroup(info, mesh);
    uint64_t sent = task->path ? reflect_workgroup(info, task) : 0;
    if (read && !task->path)
        fail_at(mesh->path,
                "the mesh stage reads a payload, and there is no task stage to send it");
    if (read && read != sent)
        fail_at(
            mesh->path,
            "the mesh stage reads a payload of %llu bytes, and the task stage sends %llu; declare "
            "it alike in both",
            (unsigned long long)read, (unsigned long long)sent);
    if (find_mode(mesh->module, SpvExecutionModeOutputPoints))
        fail_at(mesh->path, "a mesh stage outputs triangles or lines, and not points");
    remove_unused_shading_rate(mesh->module);
    info->outputs_lines = find_mode(mesh->module, SpvExecutionModeOutputLinesEXT) != NULL;
    program->package.layout.inputs |= RHI_LAYOUT_MESH_STAGES;
}

uint32_t mesh_distance_count(const spirv_module *module, SpvBuiltIn builtin,
                             SpvCapability capability) {
    /* glslang declares them whether or not they are used, but asks for the capability only then. */
    bool is_used = false;
    EACH_INSTRUCTION (at, module, CAPABILITIES) {
        is_used |= at->operands[0] == (uint32_t)capability;
    }
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!is_used || !spirv_is_variable(at, SpvStorageClassOutput))
            continue;
        const instruction *type = spirv_part_type(module, spirv_pointee(module, at->result), 0);
        if (spirv_decoration_or(module, at->result, WHOLE, SpvDecorationBuiltIn, 0) == builtin)
            return spirv_part_count(module, type);
        for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
            if (spirv_decoration_or(module, type->result, (int)i, SpvDecorationBuiltIn, 0) ==
                builtin)
                return spirv_part_count(module, spirv_part_type(module, type, i));
    }
    return 0;
}

void check_mesh_outputs(const shader_stage *stage, uint32_t per_vertex, uint32_t per_primitive) {
    const spirv_module *module = stage->module;
    uint32_t vertices = mode_value(module, SpvExecutionModeOutputVertices);
    uint32_t primitives = mode_value(module, SpvExecutionModeOutputPrimitivesEXT);
    CHECK_LIMIT(stage, "vertices", vertices, RHI_MAX_MESH_VERTICES);
    CHECK_LIMIT(stage, "primitives", primitives, RHI_MAX_MESH_PRIMITIVES);
    uint32_t distances =
        mesh_distance_count(module, SpvBuiltInClipDistance, SpvCapabilityClipDistance) +
        mesh_distance_count(module, SpvBuiltInCullDistance, SpvCapabilityCullDistance);
    per_vertex += 1 + (distances + 3) / 4; /* with the position */
    uint32_t vectors =
        (vertices + 31) / 32 * 32 * per_vertex + (primitives + 31) / 32 * 32 * per_primitive;
    CHECK_LIMIT(stage, "bytes of outputs", 16 * vectors, RHI_MAX_MESH_OUTPUT_BYTES);
}
