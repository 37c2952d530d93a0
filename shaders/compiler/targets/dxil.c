#include "dxc.h"
#include "process.h"
#include "targets/targets.h"

#include <string.h>

enum {
    LOWEST_DXIL_MODEL = 60,
    HASH_OFFSET = 4,
    HASH_SIZE = 16,
};

static unsigned shader_model(const shader_program *program) {
    unsigned needed = hlsl_shader_model(program);
    return needed > LOWEST_DXIL_MODEL ? needed : LOWEST_DXIL_MODEL;
}

/* Null data if it fails. */
static rhi_bytes compile_hlsl(const shader_program *program, const char *dxc, const char *profile,
                              const char *hlsl, const char **log) {
    const char *path = scratch_path("translated.hlsl");
    write_file(path, hlsl, strlen(hlsl));
    /* SPIRV-Cross uses `?:` on vectors, which HLSL 2021 refuses. It declares a block's matrices
     * row_major, and DXC transposes those in an array that is copied to the other order. */
    const char *words[] = {"-T",
                           profile,
                           "-HV",
                           "2018",
                           "-Zpr",
                           "-no-warnings",
                           "-Qstrip_reflect",
                           "-enable-16bit-types"};
    size_t count = COUNT_OF(words) - !(program->package.info.features & RHI_FEATURE_16_BIT_TYPES);
    begin_step(program->path, "DXC");
    rhi_bytes code = run_dxc(dxc, (string_list){words, count}, "-Fo", path, log);
    *log = replace_all(*log, path, "HLSL");
    if (code.data && (code.size < HASH_OFFSET + HASH_SIZE || !starts_with(code.data, "DXBC")))
        fail("%s wrote something that is not DXIL", dxc);
    /* The validator gives the container its hash, and Windows refuses one without. */
    if (code.data &&
        !memcmp((const char *)code.data + HASH_OFFSET, (char[HASH_SIZE]){0}, HASH_SIZE))
        fail("%s did not validate its code; put dxil.dll or libdxil.so beside it, or use DXC "
             "1.8.2502 or later",
             dxc);
    return code;
}

/* Compiles again with #line directives, which change the translation a little, to place the error.
 */
static _Noreturn void report_failure(const shader_program *program, const char *dxc,
                                     const shader_stage *stage, const char *first_log) {
    const char *hlsl = translate_to_hlsl(program, "dxil", true, avoid_dxc_faults).text[stage->kind],
               *log;
    if (compile_hlsl(program, dxc, dxc_profile(stage->kind, shader_model(program)), hlsl, &log)
            .data)
        log = first_log;
    const char *place = stage->path, *reason = log, *cursor = log;
    for (char *line, *error = NULL; !error && (line = next_line(&cursor)) != NULL;) {
        if ((error = strstr(line, "error: ")) == NULL)
            continue;
        reason = error + strlen("error: ");
        if (starts_with(reason, "validation errors"))
            reason = replace_all(cursor, "\n", " ");
        *error = 0;
        for (int i = 0; i < 2 && strrchr(line, ':'); i++)
            *strrchr(line, ':') = 0; /* before the column, and after it */
        place = strchr(line, ':') && !starts_with(line, "HLSL:") ? line : place;
    }
    refuse_target("dxil", place,
                  format_text("DXC refuses the %s stage (see --print hlsl): %s",
                              stage_name(stage->kind), reason));
}

shader_target compile_dxil(const shader_program *program, const char *dxc) {
    shader_target target = {.name = "dxil"};
    stage_texts hlsl = translate_to_hlsl(program, target.name, false, avoid_dxc_faults);
    const char *log;
    EACH_STAGE (stage, program) {
        target.code[stage->kind] =
            compile_hlsl(program, dxc, dxc_profile(stage->kind, shader_model(program)),
                         hlsl.text[stage->kind], &log);
        if (!target.code[stage->kind].data)
            report_failure(program, dxc, stage, log);
    }
    if (program->package.layout.inputs & RHI_LAYOUT_POINT_SPRITES) {
        /* Its container follows the vertex shader's. */
        rhi_bytes *vertex = &target.code[RHI_STAGE_VERTEX];
        const char *profile = format_text("gs_6_%u", shader_model(program) % 10);
        rhi_bytes geometry = compile_hlsl(program, dxc, profile,
                                          point_sprite_shader(hlsl.text[RHI_STAGE_VERTEX]), &log);
        if (!geometry.data)
            refuse_target(
                target.name, program->path,
                format_text("DXC refuses the geometry shader that sizes its points: %s", log));
        buffer both = {0};
        append(&both, vertex->data, vertex->size);
        append(&both, geometry.data, geometry.size);
        *vertex = (rhi_bytes){both.data, both.size};
    }
    return target;
}
