#include "program.h"

#include <stdlib.h>
#include <string.h>

#define COBJMACROS
#ifdef _WIN32
#include <d3dcompiler.h>
#else
#include <vkd3d_utils.h>
#endif

#define HLSL_NAME "hlsl"

static rhi_bytes take_blob(ID3DBlob *blob) {
    if (!blob)
        return (rhi_bytes){"", 0};
    size_t size = ID3D10Blob_GetBufferSize(blob);
    rhi_bytes bytes = {copy_bytes(ID3D10Blob_GetBufferPointer(blob), size), size};
    ID3D10Blob_Release(blob);
    return bytes;
}

/* Empty if it fails. */
static rhi_bytes compile_hlsl(const char *hlsl, rhi_stage stage, const char **log) {
    static const char *const profiles[RHI_STAGE_COUNT] = {"vs_5_1", "ps_5_1", "cs_5_1"};
    ID3DBlob *code = NULL, *messages = NULL;
    D3DCompile(hlsl, strlen(hlsl), HLSL_NAME, NULL, NULL, "main", profiles[stage], 0, 0, &code,
               &messages);
    *log = take_blob(messages).data;
    return take_blob(code);
}

static uint32_t source_line_of(const char *hlsl, unsigned long hlsl_line) {
    uint32_t source_line = 0;
    for (const char *line; hlsl_line-- && (line = next_line(&hlsl)) != NULL;)
        if (starts_with(skip_spaces(line), HLSL_LINE_MARK))
            source_line = (uint32_t)atoi(skip_spaces(line) + strlen(HLSL_LINE_MARK));
    return source_line;
}

/* Compiles again with line marks, which change the translation a little, to place the error.
 * vkd3d writes "hlsl:12:3: E5017: text" and Microsoft "hlsl(12,3): error X3000: text". */
static _Noreturn void report_failure(const shader_program *program, rhi_stage stage,
                                     const char *first_log) {
    const char *hlsl = translate_to_hlsl(program, true).text[stage], *log;
    compile_hlsl(hlsl, stage, &log);
    for (const char *line; (line = next_line(&log)) != NULL;) {
        const char *place = strstr(line, HLSL_NAME), *text = strstr(line, ": ");
        if (place && text && (starts_with(text, ": E") || starts_with(text, ": error")))
            source_error(&program->source,
                         source_line_of(hlsl, strtoul(place + sizeof HLSL_NAME, NULL, 10)),
                         "the HLSL compiler refuses this in the %s stage (see --print hlsl)%s",
                         stage_name(stage), text);
    }
    source_error(&program->source, 0,
                 "the HLSL compiler refuses the %s stage (see --print hlsl): %s", stage_name(stage),
                 first_log);
}

shader_target compile_dxbc(const shader_program *program) {
#ifndef _WIN32
    /* vkd3d would print its own to-do notes, even for code that it compiles rightly. */
    setenv("VKD3D_DEBUG", "none", 0);
    setenv("VKD3D_SHADER_DEBUG", "none", 0);
#endif
    shader_target target = {.name = "dxbc"};
    stage_texts hlsl = translate_to_hlsl(program, false);
    EACH_STAGE (stage, program) {
        const char *log;
        target.code[stage] = compile_hlsl(hlsl.text[stage], stage, &log);
        if (!target.code[stage].size)
            report_failure(program, stage, log);
    }
    return target;
}
