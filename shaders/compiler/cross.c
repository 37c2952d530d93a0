#include "program.h"

void cross_check(const cross_stage *cross, spvc_result result) {
    if (result != SPVC_SUCCESS)
        source_error(&cross->program->source, 0, "SPIRV-Cross cannot translate the %s stage: %s",
                     stage_name(cross->stage),
                     spvc_context_get_last_error_string(cross->program->cross));
}

cross_stage cross_open(const shader_program *program, rhi_stage stage, spvc_backend backend,
                       rhi_bytes spirv) {
    cross_stage cross = {.program = program, .stage = stage};
    spvc_parsed_ir parsed;
    cross_check(&cross, spvc_context_parse_spirv(program->cross, spirv.data,
                                                 spirv.size / sizeof(SpvId), &parsed));
    cross_check(&cross,
                spvc_context_create_compiler(program->cross, backend, parsed,
                                             SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &cross.compiler));
    cross_check(&cross, spvc_compiler_create_shader_resources(cross.compiler, &cross.declared));
    return cross;
}

resource_list cross_list(const cross_stage *cross, spvc_resources from, spvc_resource_type type) {
    resource_list list;
    cross_check(cross,
                spvc_resources_get_resource_list_for_type(from, type, &list.items, &list.count));
    return list;
}

spvc_set cross_used_variables(const cross_stage *cross) {
    spvc_set used;
    cross_check(cross, spvc_compiler_get_active_interface_variables(cross->compiler, &used));
    return used;
}

const char *cross_translate(const cross_stage *cross, const cross_option *options, size_t count) {
    spvc_compiler_options set;
    cross_check(cross, spvc_compiler_create_compiler_options(cross->compiler, &set));
    for (size_t i = 0; i < count; i++)
        cross_check(cross,
                    spvc_compiler_options_set_uint(set, options[i].option, options[i].value));
    cross_check(cross, spvc_compiler_install_compiler_options(cross->compiler, set));
    cross_check(cross, spvc_compiler_set_enabled_interface_variables(cross->compiler,
                                                                     cross_used_variables(cross)));
    const char *text;
    cross_check(cross, spvc_compiler_compile(cross->compiler, &text));
    return text;
}

void refuse_resource(const cross_stage *cross, const spvc_reflected_resource *resource,
                     const char *reason) {
    /* A block goes by its type's name, which every block has. */
    const char *name = spvc_compiler_get_name(cross->compiler, resource->base_type_id);
    if (!*name)
        name = resource->name;
    source_error(&cross->program->source, line_of_word(cross->program, cross->stage, name),
                 "`%s` %s", name, reason);
}
