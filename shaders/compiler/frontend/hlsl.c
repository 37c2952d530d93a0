/* HLSL, which DXC compiles to SPIR-V with Direct3D's meanings. */
#include "dxc.h"
#include "frontend/frontend.h"
#include "normalize/normalize.h"
#include "process.h"
#include "spirv/tools.h"

#include <stdlib.h>
#include <string.h>

#include <os/file.h>

enum {
    SOURCE_SHADER_MODEL = 66
};

static void add_words(string_list *arguments, const char *words) {
    const char *cursor = replace_all(words, " ", "\n");
    for (const char *word; (word = next_line(&cursor)) != NULL;)
        list_add(arguments, word);
}

static void add_each(string_list *arguments, const char *option, string_list values) {
    for (size_t i = 0; i < values.count; i++) {
        if (option)
            list_add(arguments, option);
        list_add(arguments, values.items[i]);
    }
}

static string_list common_arguments(const shader_program *program, const shader_stage *stage) {
    const options *given = program->given;
    string_list arguments = {0};
    add_words(&arguments, format_text("-spirv -fspv-target-env=%s -T %s",
                                      has_mesh_stage(program) ? "vulkan1.1spirv1.4" : "vulkan1.1",
                                      dxc_profile(stage->kind, SOURCE_SHADER_MODEL)));
    add_each(&arguments, "-I", given->include_folders);
    add_each(&arguments, "-D", given->defines);
    add_each(&arguments, NULL, given->dxc_options);
    return arguments;
}

static _Noreturn void fail_with_log(const shader_stage *stage, const char *log) {
    say("%s", log);
    fail_at(stage->path, "DXC cannot compile the %s stage, whose entry point is `%s`",
            stage_name(stage->kind), stage->entry ? stage->entry : "main");
}

static void preprocess(shader_program *program, shader_stage *stage, const char *dxc) {
    string_list arguments = common_arguments(program, stage);
    list_add(&arguments, "-P");
    const char *log, *text = run_dxc(dxc, arguments, "-Fi", stage->path, &log).data;
    if (!text)
        fail_with_log(stage, log);
    stage->preprocessed = text;
    for (const char *line; (line = next_line(&text)) != NULL;) {
        const char *file = file_of_line_directive(line);
        if (file && rhi_file_get_status(file).kind == RHI_FILE_REGULAR)
            note_file(program, file);
    }
}

/* DXC refuses some of its own SPIR-V that can be put right: what repair.c knows of, and a constant
 * buffer with members in another's padding, which is rewritten later. */
static rhi_bytes compile_with(const options *given, const char *dxc, string_list arguments,
                              const shader_stage *stage, const char **log) {
    rhi_bytes spirv = run_dxc(dxc, arguments, "-Fo", stage->path, log);
    if (spirv.data || !strstr(*log, "generated SPIR-V is invalid"))
        return spirv;
    const char *unchecked_log, *problem;
    list_add(&arguments, "-Vd");
    spirv = run_dxc(dxc, arguments, "-Fo", stage->path, &unchecked_log);
    spirv_module *module = spirv.data ? parse_compiled_code(given, stage, spirv, &problem) : NULL;
    if (!module || spirv_find_fault(spirv_write(module, true), SPIRV_RULES_CORE))
        return (rhi_bytes){0};
    *log = unchecked_log;
    return spirv;
}

rhi_bytes compile_hlsl(shader_program *program, shader_stage *stage) {
    const char *dxc = find_dxc(program->given);
    if (!dxc)
        fail_at(stage->path, "HLSL needs Microsoft's compiler; " HOW_TO_GET_DXC);
    begin_step(stage->path, "DXC");
    preprocess(program, stage, dxc);

    string_list arguments = common_arguments(program, stage);
    list_add(&arguments, "-E");
    list_add(&arguments, stage->entry ? stage->entry : "main");
    add_words(&arguments, "-Wno-ignored-attributes -fspv-preserve-bindings -fvk-use-dx-position-w "
                          "-fvk-auto-shift-bindings");
    for (unsigned i = 0; REGISTER_CLASSES[i]; i++)
        add_words(&arguments, format_text("-fvk-%c-shift %u all", REGISTER_CLASSES[i],
                                          (i + 1) * REGISTER_SHIFT));
    /* Direct3D's `discard` leaves derivatives working. Naming one extension turns the others off.
     */
    add_words(&arguments, "-fspv-extension=SPV_EXT_demote_to_helper_invocation -fspv-extension=KHR "
                          "-fspv-extension=SPV_EXT_descriptor_indexing "
                          "-fspv-extension=SPV_EXT_shader_viewport_index_layer");
    if (has_mesh_stage(program))
        list_add(&arguments, "-fspv-extension=SPV_EXT_mesh_shader");
    string_list given = program->given->dxc_options;
    if (!list_has(given, "-fvk-use-gl-layout") && !list_has(given, "-fvk-use-scalar-layout"))
        list_add(&arguments, "-fvk-use-dx-layout");
    if (strstr(stage->preprocessed, "float16_t") || strstr(stage->preprocessed, "int16_t"))
        list_add(&arguments, "-enable-16bit-types");

    const char *log, *older_log;
    rhi_bytes spirv = compile_with(program->given, dxc, arguments, stage, &log);
    if (!spirv.data && !list_has(given, "-HV")) {
        /* HLSL 2021 refuses `?:`, `&&` and `||` on vectors, which much older code has. */
        add_words(&arguments, "-HV 2018");
        spirv = compile_with(program->given, dxc, arguments, stage, &older_log);
        log = spirv.data ? older_log : log;
    }
    if (!spirv.data)
        fail_with_log(stage, log);
    say("%s", log);
    return spirv;
}
