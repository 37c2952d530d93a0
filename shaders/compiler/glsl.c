#include "program.h"

#include <csim_compiler.h>
#include <stdlib.h>

static rhi_binding_type slot_kind(rhi_binding_type type) {
    return type == RHI_BINDING_WRITABLE_BUFFER ? RHI_BINDING_READONLY_BUFFER : type;
}

uint32_t flat_slot(const rhi_layout *layout, uint32_t group, uint32_t binding) {
    rhi_binding_type kind = slot_kind(layout->groups[group][binding].type);
    uint32_t slot = kind == RHI_BINDING_UNIFORM_BUFFER; /* push constants take the first */
    for (uint32_t i = 0; i < group * RHI_MAX_BINDINGS + binding; i++)
        slot += slot_kind(layout->groups[i / RHI_MAX_BINDINGS][i % RHI_MAX_BINDINGS].type) == kind;
    return slot;
}

static void assign_slots(const cross_stage *cross, spvc_resource_type type) {
    resource_list list = cross_list(cross, cross->declared, type);
    for (size_t i = 0; i < list.count; i++) {
        spvc_compiler compiler = cross->compiler;
        SpvId id = list.items[i].id;
        unsigned group = spvc_compiler_get_decoration(compiler, id, SpvDecorationDescriptorSet);
        unsigned binding = spvc_compiler_get_decoration(compiler, id, SpvDecorationBinding);
        if (group >= RHI_MAX_BIND_GROUPS || binding >= RHI_MAX_BINDINGS)
            refuse_resource(cross, &list.items[i], "lies outside the package's layout");
        uint32_t slot = type == SPVC_RESOURCE_TYPE_PUSH_CONSTANT
                            ? 0
                            : flat_slot(&cross->program->package.layout, group, binding);
        spvc_compiler_unset_decoration(compiler, id, SpvDecorationDescriptorSet);
        spvc_compiler_set_decoration(compiler, id, SpvDecorationBinding, slot);
    }
}

stage_texts translate_to_glsl(const shader_program *program) {
    static const spvc_resource_type types[] = {
        SPVC_RESOURCE_TYPE_PUSH_CONSTANT,  SPVC_RESOURCE_TYPE_UNIFORM_BUFFER,
        SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,
        SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
    };
    static const cross_option options[] = {
        {SPVC_COMPILER_OPTION_GLSL_VERSION, 450},
        {SPVC_COMPILER_OPTION_GLSL_ES, false},
        {SPVC_COMPILER_OPTION_GLSL_SEPARATE_SHADER_OBJECTS, true},
        {SPVC_COMPILER_OPTION_GLSL_EMIT_PUSH_CONSTANT_AS_UNIFORM_BUFFER, true},
    };
    stage_texts glsl = {0};
    EACH_STAGE (stage, program) {
        cross_stage cross =
            cross_open(program, stage, SPVC_BACKEND_GLSL, program->package.code[stage]);
        for (size_t i = 0; i < COUNT_OF(types); i++)
            assign_slots(&cross, types[i]);
        /* A stand-in for drivers without draw parameters; it would be a resource with no slot. */
        glsl.text[stage] = replace_all(cross_translate(&cross, options, COUNT_OF(options)),
                                       "uniform int SPIRV_Cross_BaseInstance;", "");
    }
    return glsl;
}

shader_target compile_console(const shader_program *program) {
    static const csim_compiler_stage stages[RHI_STAGE_COUNT] = {
        CSIM_COMPILER_VERTEX, CSIM_COMPILER_FRAGMENT, CSIM_COMPILER_COMPUTE};
    shader_target target = {.name = "console"};
    stage_texts glsl = translate_to_glsl(program);
    EACH_STAGE (stage, program) {
        csim_compiler_output output;
        if (csim_compile(stages[stage], glsl.text[stage], &output))
            source_error(&program->source, 0, "the console's compiler refuses the %s stage: %s",
                         stage_name(stage), output.error);
        target.code[stage] = (rhi_bytes){copy_bytes(output.container, output.size), output.size};
        free(output.container);
    }
    return target;
}
