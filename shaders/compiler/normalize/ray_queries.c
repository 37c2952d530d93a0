/* Ray queries, for devices that have none. Each acceleration structure becomes a storage buffer,
 * and each query variable a copy of ray_query.glsl, whose globals hold the query's state. */
#include "glslang.h"
#include "normalize/normalize.h"
#include "ray_query.glsl.h"
#include "spirv/tools.h"

#include <string.h>

/* clang-format off */
#define OPERATION(name, arguments) {SpvOpRayQuery##name##KHR, "query_" #name "(", arguments}
static const struct {
    SpvOp op;
    const char *function;  /* as glslang starts its name */
    const char *arguments; /* any that suit it */
} operations[] = {
    OPERATION(Initialize, "0u, 0u, 0u, vec3(0.0), 0.0, vec3(0.0), 0.0"),
    OPERATION(Proceed, ""),
    OPERATION(Terminate, ""),
    OPERATION(ConfirmIntersection, ""),
    OPERATION(GenerateIntersection, "0.0"),
    OPERATION(GetRayTMin, ""),
    OPERATION(GetRayFlags, ""),
    OPERATION(GetWorldRayOrigin, ""),
    OPERATION(GetWorldRayDirection, ""),
    OPERATION(GetIntersectionCandidateAABBOpaque, ""),
    OPERATION(GetIntersectionType, "0u"),
    OPERATION(GetIntersectionT, "0u"),
    OPERATION(GetIntersectionPrimitiveIndex, "0u"),
    OPERATION(GetIntersectionGeometryIndex, "0u"),
    OPERATION(GetIntersectionInstanceId, "0u"),
    OPERATION(GetIntersectionInstanceCustomIndex, "0u"),
    OPERATION(GetIntersectionInstanceShaderBindingTableRecordOffset, "0u"),
    OPERATION(GetIntersectionBarycentrics, "0u"),
    OPERATION(GetIntersectionFrontFace, "0u"),
    OPERATION(GetIntersectionObjectToWorld, "0u"),
    OPERATION(GetIntersectionWorldToObject, "0u"),
    OPERATION(GetIntersectionObjectRayOrigin, "0u"),
    OPERATION(GetIntersectionObjectRayDirection, "0u"),
};
/* clang-format on */

typedef struct lowering {
    shader_stage *stage;
    spirv_module *module;
    const spirv_module *library;
    uint32_t *ids; /* the module's, by the library's; of the latest copy */
    uint32_t scenes[RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS], scene_count; /* their variables */
    uint32_t buffers[RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS];             /* which replace them */
} lowering;

bool is_ray_handle_type(const instruction *type) {
    return type->op == SpvOpTypeRayQueryKHR || type->op == SpvOpTypeAccelerationStructureKHR;
}

static bool is_variable_of(const spirv_module *module, const instruction *at, SpvOp type) {
    return at->op == SpvOpVariable && spirv_pointee(module, at->result)->op == type;
}

/* Each buffer's binding is its place among the scenes. */
static const spirv_module *compile_library(uint32_t scene_count) {
    buffer text = {0};
    append_text(&text, "#version 460\nuint scene;\n");
    for (unsigned i = 0; i < scene_count; i++)
        append_format(
            &text, "layout(binding = %u) readonly buffer RayScene%u { uvec4 rows[]; } scene%u;\n",
            i, i, i);
    append_text(&text, "uvec4 row_at(const uint row) { return ");
    for (unsigned i = 1; i < scene_count; i++)
        append_format(&text, "scene == %uu ? scene%u.rows[row] : ", i, i);
    append_text(&text, "scene0.rows[row]; }\n");
    append(&text, ray_query_source, sizeof ray_query_source);
    /* glslang drops the functions that nothing calls. */
    append_text(&text, "void main() {\n");
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        append_format(&text, "%s%s);\n", operations[i].function, operations[i].arguments);
    append_text(&text, "}\n");
    const char *log;
    rhi_bytes code = glsl_to_spirv(
        &(glsl_input){RHI_STAGE_COMPUTE, {"ray_query.glsl", text.data}, .preamble = ""}, &log);
    spirv_module *library = code.data ? spirv_parse(code, &log) : NULL;
    if (library)
        library = spirv_parse(spirv_write(library, false), &log);
    if (!library)
        fail("the code for ray queries does not compile: %s", log);
    return library;
}

static spirv_words mapped_operands(const lowering *self, const instruction *at) {
    uint32_t *words = copy_bytes(at->operands, at->count * sizeof *words);
    for (uint32_t i = 0; i < at->count; i++)
        words[i] = at->is_id[i] ? self->ids[words[i]] : words[i];
    return (spirv_words){words, at->count};
}

static void copy_instruction(lowering *self, const instruction *at) {
    spirv_append(self->module, at->section, at->op, self->ids[at->type], self->ids[at->result],
                 mapped_operands(self, at));
}

/* Types, constants and buffers are linked once, and the query's state for each copy. */
static void link_global(lowering *self, const instruction *at, bool *is_new) {
    uint32_t *id = &self->ids[at->result];
    if (*id && !spirv_is_variable(at, SpvStorageClassPrivate))
        return;
    /* The module's own aggregates may have other decorations. */
    is_new[at->result] = at->op == SpvOpVariable || at->op == SpvOpTypeStruct ||
                         at->op == SpvOpTypeArray || at->op == SpvOpTypeRuntimeArray;
    if (is_new[at->result]) {
        *id = spirv_new_id(self->module);
        copy_instruction(self, at);
    } else {
        *id = spirv_declare(self->module, at->op, self->ids[at->type], mapped_operands(self, at));
    }
    if (spirv_is_variable(at, SpvStorageClassStorageBuffer))
        self->buffers[spirv_decoration_or(self->library, at->result, WHOLE, SpvDecorationBinding,
                                          0)] = *id;
}

static void link_copy(lowering *self) {
    const spirv_module *library = self->library;
    bool *is_new = allocate(library->bound * sizeof *is_new);
    self->ids[library->sections[IMPORTS].next->result] = spirv_glsl_import(self->module);
    EACH_INSTRUCTION (at, library, GLOBALS) {
        link_global(self, at, is_new);
    }
    EACH_INSTRUCTION (at, library, FUNCTIONS) {
        is_new[at->result] = at->result != 0;
        if (at->result)
            self->ids[at->result] = spirv_new_id(self->module);
    }
    EACH_INSTRUCTION (at, library, FUNCTIONS) {
        copy_instruction(self, at);
    }
    EACH_INSTRUCTION (at, library, DECORATIONS) {
        if (is_new[at->operands[0]])
            copy_instruction(self, at);
    }
}

static const instruction *function_for(const lowering *self, SpvOp op) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].op != op)
            continue;
        EACH_INSTRUCTION (name, self->library, NAMES) {
            if (name->op == SpvOpName &&
                starts_with((const char *)(name->operands + 1), operations[i].function))
                return spirv_get(self->library, name->operands[0]);
        }
    }
    return NULL;
}

static uint32_t scene_number(const lowering *self, const instruction *at, uint32_t value) {
    const instruction *from = spirv_get(self->module, value);
    while (from->op == SpvOpLoad || from->op == SpvOpCopyObject)
        from = spirv_get(self->module, from->operands[0]);
    for (uint32_t i = 0; i < self->scene_count; i++)
        if (self->scenes[i] == from->result)
            return spirv_uint(self->module, i);
    fail_at(place_of_instruction(self->stage, at),
            "this query's acceleration structure is chosen at run time; start the query from a "
            "declared one in each branch");
}

/* Compilers differ in which integers are signed. */
static void call_function(lowering *self, instruction *at, const instruction *function) {
    spirv_module *module = self->module;
    module->cursor = at;
    uint32_t *words = copy_bytes(at->operands, at->count * sizeof *words);
    words[0] = self->ids[function->result];
    const instruction *parameter = function->next;
    for (uint32_t i = 1; i < at->count; i++, parameter = parameter->next) {
        if (at->op == SpvOpRayQueryInitializeKHR && i == 1)
            words[i] = scene_number(self, at, words[i]);
        else if (spirv_type_of(module, words[i])->result != self->ids[parameter->type])
            words[i] = EMIT(module, Bitcast, self->ids[parameter->type], words[i]);
    }
    uint32_t type = self->ids[function->type];
    uint32_t value = spirv_emit(module, SpvOpFunctionCall, type, (spirv_words){words, at->count});
    if (at->result)
        spirv_change(at, at->type == type ? SpvOpCopyObject : SpvOpBitcast, WORDS(value));
    else
        spirv_remove(module, at);
}

static void lower_query(lowering *self, uint32_t variable) {
    link_copy(self);
    EACH_INSTRUCTION (at, self->module, FUNCTIONS) {
        const instruction *function = function_for(self, at->op);
        if (function && at->operands[0] == variable)
            call_function(self, at, function);
    }
}

static void bind_buffers(const lowering *self) {
    spirv_module *module = self->module;
    for (uint32_t i = 0; i < self->scene_count && self->buffers[i]; i++) {
        spirv_copy_decorations(module, self->scenes[i], self->buffers[i]);
        spirv_set_name(module, self->buffers[i], spirv_name(module, self->scenes[i]));
    }
}

/* A type, or a value of one, that has to go. What it refers to comes before it. */
static void remove_ray_handles(spirv_module *module) {
    bool *is_gone = allocate(module->bound * sizeof *is_gone);
    for (spirv_section section = GLOBALS; section <= FUNCTIONS; section++) {
        EACH_INSTRUCTION (at, module, section) {
            bool goes = is_ray_handle_type(at) || is_gone[at->type] ||
                        (at->op == SpvOpStore && is_gone[at->operands[0]]);
            for (uint32_t i = 0; section == GLOBALS && at->is_id && i < at->count; i++)
                goes |= at->is_id[i] && is_gone[at->operands[i]];
            if (goes)
                spirv_remove(module, at);
            is_gone[at->result] = goes && at->result;
        }
    }
    spirv_remove_capability(module, SpvCapabilityRayQueryKHR);
    spirv_remove_capability(module, SpvCapabilityRayTraversalPrimitiveCullingKHR);
    spirv_remove_extension(module, "SPV_KHR_ray_query");
    spirv_remove_extension(module, "SPV_KHR_ray_tracing");
}

static void lower_stage(shader_program *program, shader_stage *stage) {
    spirv_module *module = stage->module;
    lowering self = {.stage = stage, .module = module};
    buffer queries = {0};
    for (spirv_section section = GLOBALS; section <= FUNCTIONS; section++) {
        EACH_INSTRUCTION (at, module, section) {
            if (is_variable_of(module, at, SpvOpTypeRayQueryKHR) &&
                spirv_is_used(module, at->result))
                append(&queries, &at->result, sizeof at->result);
            else if (is_variable_of(module, at, SpvOpTypeAccelerationStructureKHR) &&
                     is_resource_variable(at) && self.scene_count < COUNT_OF(self.scenes))
                self.scenes[self.scene_count++] = at->result;
        }
    }
    if (queries.size && !self.scene_count)
        fail_at(stage->path, "the %s stage has a ray query, but no acceleration structure",
                stage_name(stage->kind));
    if (queries.size) {
        self.library = compile_library(self.scene_count);
        if (module->version < self.library->version)
            module->version = self.library->version;
        self.ids = allocate(self.library->bound * sizeof *self.ids);
    }
    for (size_t i = 0; i < queries.size / sizeof(uint32_t); i++)
        lower_query(&self, ((const uint32_t *)queries.data)[i]);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            if (at->op == operations[i].op)
                fail_at(place_of_instruction(stage, at),
                        "this ray query is in an array or a struct; give it a variable of its own");
    }
    bind_buffers(&self);
    remove_ray_handles(module);
    spirv_optimize(module, (const char *[]){"--eliminate-dead-functions", NULL});
    rhi_bytes code = program->package.code[stage->kind] = spirv_write(module, false);
    const char *fault = spirv_find_fault(code, SPIRV_RULES_VULKAN_WITH_SCALAR_LAYOUT);
    if (fault)
        fail_at(stage->path, "the ray queries of the %s stage do not become valid SPIR-V: %s",
                stage_name(stage->kind), fault);
}

static bool has_ray_capability(const spirv_module *module) {
    EACH_INSTRUCTION (at, module, CAPABILITIES) {
        if (at->operands[0] == SpvCapabilityRayQueryKHR)
            return true;
    }
    return false;
}

void lower_ray_queries(shader_program *program) {
    shader_target native = {.name = "spirv" RHI_PACKAGE_NATIVE_RAYS_SUFFIX};
    bool has_rays = false;
    EACH_STAGE (stage, program) {
        native.code[stage->kind] = program->package.code[stage->kind];
        if (has_ray_capability(stage->module)) {
            has_rays = true;
            lower_stage(program, stage);
        }
    }
    if (has_rays && !list_has(program->given->left_out, "spirv"))
        add_target(program, native);
}
