/* Shader model 5.1, for Wine and for builds without DXC. vkd3d's compiler gets ordinary code wrong,
 * so it is meant only for Lantern's own shaders, which the kit and the image diffs check. */
#include "process.h"
#include "spirv/images.h"
#include "targets/targets.h"

#include <stdlib.h>
#include <string.h>

#define COBJMACROS
#ifdef _WIN32
#include <d3dcompiler.h>
#else
#include <vkd3d_utils.h>
#endif

static rhi_bytes take_blob(ID3DBlob *blob) {
    if (!blob)
        return (rhi_bytes){"", 0};
    size_t size = ID3D10Blob_GetBufferSize(blob);
    rhi_bytes bytes = {copy_bytes(ID3D10Blob_GetBufferPointer(blob), size), size};
    ID3D10Blob_Release(blob);
    return bytes;
}

static bool is_of_type(const spirv_module *module, uint32_t value, SpvOp scalar) {
    return spirv_scalar_type(module, spirv_type_of(module, value))->op == scalar;
}

/* The faults that Lantern's own shaders cannot write their way around. */
static void avoid_miscompiles(spirv_module *module) {
    widen_array_gradients(module);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        module->cursor = at;
        if (at->op == SpvOpBitcast && is_of_type(module, at->result, SpvOpTypeInt) &&
            is_of_type(module, at->operands[0], SpvOpTypeInt)) {
            /* It takes two casts of one value for the same, so uint(i) beside float(i) gives the
             * float's bits. */
            uint32_t inverted =
                EMIT(module, Not, spirv_get(module, at->operands[0])->type, at->operands[0]);
            spirv_change(at, SpvOpNot, WORDS(EMIT(module, Bitcast, at->type, inverted)));
        }
    }
}

/* vkd3d gives a shadow lookup four components, where HLSL has one; `.x` suits both. */
static const char *narrow_shadow_lookups(const char *hlsl) {
    for (const char *at = hlsl; (at = strstr(at, ".SampleCmp")) != NULL;) {
        const char *end = strchr(at, '(') + 1;
        for (int depth = 1; depth; end++)
            depth += (*end == '(') - (*end == ')');
        size_t next = (size_t)(at - hlsl) + 1;
        hlsl = format_text("%.*s.x%s", (int)(end - hlsl), hlsl, end);
        at = hlsl + next;
    }
    return hlsl;
}

shader_target compile_dxbc(const shader_program *program) {
    static const char *const profiles[RHI_STAGE_COUNT] = {"vs_5_1", "ps_5_1", "cs_5_1"};
#ifndef _WIN32
    /* vkd3d would print its own to-do notes, even for code that it compiles rightly. */
    setenv("VKD3D_DEBUG", "none", 0);
    setenv("VKD3D_SHADER_DEBUG", "none", 0);
#endif
    shader_target target = {.name = "dxbc"};
    stage_texts hlsl = translate_to_hlsl(program, target.name, false, avoid_miscompiles);
    EACH_STAGE (stage, program) {
        begin_step(stage->path, "the dxbc target's compiler");
        const char *text = narrow_shadow_lookups(hlsl.text[stage->kind]);
        /* SPIRV-Cross drops the hint on a do loop, and vkd3d would try to unroll it for minutes. */
        text = replace_all(text, " do\n", " [loop] do\n");
        ID3DBlob *code = NULL, *messages = NULL;
        D3DCompile(text, strlen(text), "HLSL", NULL, NULL, "main", profiles[stage->kind], 0, 0,
                   &code, &messages);
        const char *log = take_blob(messages).data;
        target.code[stage->kind] = take_blob(code);
        if (!target.code[stage->kind].size)
            refuse_target(target.name, stage->path,
                          format_text("its compiler refuses the %s stage (see --print hlsl):\n%s",
                                      stage_name(stage->kind), log));
    }
    return target;
}
