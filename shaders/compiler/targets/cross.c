#include "normalize/normalize.h"
#include "process.h"
#include "targets/targets.h"

#include <string.h>

/* Keeps the source's names clear of each language's keywords and functions, such as `lerp` or
 * `half`. Structs and functions get their id, since SPIRV-Cross takes structs of one name
 * for one type, and HLSL cannot tell all overloads apart. */
static void make_names_safe(spirv_module *module) {
    const instruction *entry = spirv_entry_function(module);
    EACH_INSTRUCTION (at, module, NAMES) {
        uint32_t id = at->operands[0], first = at->op == SpvOpMemberName ? 2 : 1;
        const char *name = (const char *)(at->operands + first);
        if (!*name || id == entry->result || starts_with(name, "gl_"))
            continue;
        char *safe = at->op == SpvOpMemberName ? format_text("m_%s", name)
                     : (spirv_get(module, id)->op == SpvOpTypeStruct ||
                        spirv_get(module, id)->op == SpvOpFunction)
                         ? format_text("u%u_%s", (unsigned)id, name)
                         : format_text("u_%s", name);
        spirv_change(at, at->op, spirv_with_text((spirv_words){at->operands, first}, safe));
    }
}

translation begin_translation(const shader_program *program, const shader_stage *stage,
                              const char *target, bool with_lines) {
    begin_step(stage->path, "SPIRV-Cross");
    translation with = {program, *stage, target, with_lines};
    const char *capability = find_other_capability(stage->module);
    if (capability)
        refuse_target(target, stage->path,
                      format_text("the %s stage needs SPIR-V's capability %s",
                                  stage_name(stage->kind), capability));
    spirv_module *module = with.stage.module = spirv_copy(stage->module);
    make_names_safe(module);
    uint32_t table_space = FIRST_TABLE_SPACE;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!is_resource_variable(at) && !is_block_variable(at))
            continue;
        if (!spirv_is_used(module, at->result)) {
            spirv_remove(module, at);
        } else if (spirv_is_variable(at, SpvStorageClassPushConstant)) {
            spirv_decorate(module, at->result, WHOLE,
                           WORDS(SpvDecorationDescriptorSet, SYSTEM_GROUP));
            spirv_decorate(module, at->result, WHOLE,
                           WORDS(SpvDecorationBinding, SYSTEM_PUSH_CONSTANTS));
        } else if (is_table_variable(module, at)) {
            spirv_decorate(module, at->result, WHOLE,
                           WORDS(SpvDecorationDescriptorSet, table_space));
            spirv_decorate(module, at->result, WHOLE, WORDS(SpvDecorationBinding, 0));
            table_space++;
        } else if (!layout_of_variable(&with, at->result)) {
            fail_at(stage->path, "a resource of the %s stage lies outside the package's layout",
                    stage_name(stage->kind));
        }
    }
    move_constants_to_block(&with);
    simplify_loop_steps(module);
    if (stage->language != LANGUAGE_GLSL)
        keep_values_in_variables(module);
    return with;
}

const rhi_binding_layout *layout_of_variable(const translation *with, uint32_t variable) {
    uint32_t group =
        spirv_decoration_or(with->stage.module, variable, WHOLE, SpvDecorationDescriptorSet, 0);
    uint32_t binding =
        spirv_decoration_or(with->stage.module, variable, WHOLE, SpvDecorationBinding, 0);
    return group < RHI_MAX_BIND_GROUPS && binding < RHI_MAX_BINDINGS
               ? &with->program->package.layout.groups[group][binding]
               : NULL;
}

static bool is_plain(const spirv_module *module, uint32_t variable, packing uniforms) {
    const instruction *block = block_type(module, variable);
    if (has_row_major_matrix(module, block) || block_is_aliased(module, variable))
        return false;
    /* SPIRV-Cross can take std140 for std430, and Mesa refuses an offset on an unsized array. */
    return is_storage_block(module, variable)
               ? block_has_tight_packing(module, block, PACKING_STD430)
               : block_has_packing(module, block, uniforms);
}

void flatten_blocks(translation *with, packing uniforms, bool flattens_writable) {
    spirv_module *module = with->stage.module;
    spirv_refresh(module);
    uint32_t bound = module->bound;
    for (uint32_t id = 1; id < bound; id++) {
        if (!spirv_get(module, id) || !is_block_variable(spirv_get(module, id)))
            continue;
        const rhi_binding_layout *layout = layout_of_variable(with, id);
        bool is_writable = is_table_variable(module, spirv_get(module, id))
                               ? table_is_writable(module, id)
                               : layout && layout->type == RHI_BINDING_WRITABLE_BUFFER;
        /* SPIRV-Cross reads only 32 bits at a time from HLSL's raw buffers. */
        bool may_be_wide =
            is_storage_block(module, id) &&
            with->program->package.info.features & (RHI_FEATURE_INT64 | RHI_FEATURE_FLOAT64);
        if (!((is_writable || may_be_wide) && flattens_writable) && is_plain(module, id, uniforms))
            continue;
        const instruction *failed = flatten_block(
            module, id, is_storage_block(module, id) ? BLOCK_OF_WORDS : BLOCK_OF_ROWS);
        if (failed)
            refuse_target(
                with->target, place_of_instruction(&with->stage, failed),
                "a block's member can only be read, written, or changed by a 32-bit atomic");
    }
    /* The other stage may write what this one declares readonly. */
    EACH_INSTRUCTION (at, module, GLOBALS) {
        const rhi_binding_layout *layout =
            is_block_variable(at) ? layout_of_variable(with, at->result) : NULL;
        if (flattens_writable && layout && layout->type == RHI_BINDING_WRITABLE_BUFFER)
            spirv_undecorate(module, spirv_pointee(module, at->result)->result, 0,
                             SpvDecorationNonWritable);
    }
    spirv_refresh(module);
}

const char *cross_translate(const translation *with, spvc_backend backend,
                            const cross_option *settings, size_t count) {
    mark_tables_non_uniform(with->stage.module);
    rhi_bytes spirv = spirv_write(with->stage.module, with->with_lines);
    spvc_context context;
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    spvc_compiler_options set;
    const char *text = NULL;
    if (spvc_context_create(&context) != SPVC_SUCCESS)
        fail("out of memory");
    bool succeeded =
        spvc_context_parse_spirv(context, spirv.data, spirv.size / sizeof(SpvId), &parsed) ==
            SPVC_SUCCESS &&
        spvc_context_create_compiler(context, backend, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     &compiler) == SPVC_SUCCESS &&
        spvc_compiler_create_compiler_options(compiler, &set) == SPVC_SUCCESS &&
        spvc_compiler_options_set_uint(set, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES,
                                       with->with_lines) == SPVC_SUCCESS;
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded = spvc_compiler_options_set_uint(set, settings[i].option, settings[i].value) ==
                    SPVC_SUCCESS;
    if (succeeded && backend == SPVC_BACKEND_HLSL) {
        const spvc_hlsl_resource_binding push_constants = {
            .stage = spvc_compiler_get_execution_model(compiler),
            .desc_set = SPVC_HLSL_PUSH_CONSTANT_DESC_SET,
            .binding = SPVC_HLSL_PUSH_CONSTANT_BINDING,
            .cbv = {SYSTEM_GROUP, SYSTEM_PUSH_CONSTANTS},
        };
        succeeded =
            spvc_compiler_hlsl_add_resource_binding(compiler, &push_constants) == SPVC_SUCCESS;
    }
    succeeded = succeeded &&
                spvc_compiler_install_compiler_options(compiler, set) == SPVC_SUCCESS &&
                spvc_compiler_compile(compiler, &text) == SPVC_SUCCESS;
    text = format_text("%s", succeeded ? text : spvc_context_get_last_error_string(context));
    spvc_context_destroy(context);
    if (!succeeded)
        refuse_target(with->target, with->stage.path,
                      format_text("SPIRV-Cross cannot write the %s stage as %s: %s",
                                  stage_name(with->stage.kind),
                                  backend == SPVC_BACKEND_HLSL ? "HLSL" : "GLSL", text));
    return text;
}
