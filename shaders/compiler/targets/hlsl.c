/* SPIRV-Cross's HLSL, amended so that it means what the SPIR-V does, and binds as the D3D12 backend
 * expects. */
#include "normalize/normalize.h"
#include "spirv/images.h"
#include "targets/targets.h"

#include <stdlib.h>
#include <string.h>

/* Past the user's own. The TEXCOORD semantic of each is its location. */
enum {
    POINT_SIZE_LOCATION = 30,
    POINT_COORD_LOCATION = 31,
    VERTEX_ID_LOCATION = 28,
    INSTANCE_ID_LOCATION = 29,
};

/* ---- Built-ins that Direct3D lacks ---------------------------------------------------------- */

static void make_varying(spirv_module *module, uint32_t variable, uint32_t location,
                         const char *name) {
    spirv_undecorate(module, variable, WHOLE, SpvDecorationBuiltIn);
    spirv_decorate(module, variable, WHOLE, WORDS(SpvDecorationLocation, location));
    spirv_set_name(module, variable, name);
}

/* The size goes to a geometry shader, which writes the coordinates. Without one they are 0.5. */
static void pass_point_values(translation *with) {
    spirv_module *module = with->stage.module;
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT),
             pair = spirv_vector_type(module, real, 2);
    uint32_t coordinates = spirv_find_builtin(module, SpvBuiltInPointCoord);
    if (with->stage.kind == RHI_STAGE_VERTEX) {
        make_varying(module,
                     spirv_builtin(module, SpvBuiltInPointSize, SpvStorageClassOutput, real),
                     POINT_SIZE_LOCATION, "point_size");
        coordinates = spirv_add_variable(module, SpvStorageClassOutput, pair, "");
        uint32_t half = spirv_float(module, 0.5f);
        module->cursor = spirv_function_body(spirv_entry_function(module));
        EMIT(module, Store, 0, coordinates,
             spirv_declare(module, SpvOpConstantComposite, pair, WORDS(half, half)));
    }
    if (coordinates)
        make_varying(module, coordinates, POINT_COORD_LOCATION, "point_coord");
}

/* SV_VertexID and SV_InstanceID leave out a draw's bases, which the indices include. */
static void derive_base(spirv_module *module, SpvBuiltIn base_builtin, SpvBuiltIn index_builtin,
                        uint32_t location) {
    uint32_t base = spirv_find_builtin(module, base_builtin);
    if (!base)
        return;
    uint32_t type = spirv_pointee(module, base)->result;
    spirv_make_private(module, base);
    spirv_set_name(module, base, "");
    uint32_t index = spirv_builtin(module, index_builtin, SpvStorageClassInput, type);
    uint32_t id = spirv_add_variable(module, SpvStorageClassInput,
                                     spirv_number_type(module, RHI_SCALAR_UINT), "");
    make_varying(module, id, location, "");
    module->cursor = spirv_function_body(spirv_entry_function(module));
    index = spirv_emit_load(module, index);
    EMIT(module, Store, 0, base, EMIT(module, ISub, type, index, spirv_emit_load(module, id)));
}

#define WORKGROUP_COUNT "lantern_workgroup_count"

static const char *read_workgroup_count(const char *hlsl) {
    const char *definition =
        format_text("cbuffer lantern_system : register(b%d, space%d) { uint4 lantern_dispatch; };\n"
                    "ByteAddressBuffer lantern_arguments : register(t0, space%d);\n"
                    "uint3 lantern_count_workgroups()\n"
                    "{\n"
                    "    [branch] if (lantern_dispatch.w)\n"
                    "        return lantern_arguments.Load3(lantern_dispatch.x);\n"
                    "    return lantern_dispatch.xyz;\n"
                    "}\n"
                    "static uint3 " WORKGROUP_COUNT " = lantern_count_workgroups();",
                    SYSTEM_VALUES, SYSTEM_GROUP, SYSTEM_GROUP);
    return replace_all(hlsl, "static uint3 " WORKGROUP_COUNT ";", definition);
}

static void replace_builtins(translation *with) {
    spirv_module *module = with->stage.module;
    if (with->program->package.layout.inputs & RHI_LAYOUT_POINT_SPRITES)
        pass_point_values(with);
    derive_base(module, SpvBuiltInBaseVertex, SpvBuiltInVertexIndex, VERTEX_ID_LOCATION);
    derive_base(module, SpvBuiltInBaseInstance, SpvBuiltInInstanceIndex, INSTANCE_ID_LOCATION);
    uint32_t count = spirv_find_builtin(module, SpvBuiltInNumWorkgroups);
    if (count) {
        spirv_make_private(module, count);
        spirv_set_name(module, count, WORKGROUP_COUNT);
    }
    if (spirv_find_builtin(module, SpvBuiltInDrawIndex))
        refuse_target(with->target, place_of_word(&with->stage, "gl_DrawID"),
                      "Direct3D has no gl_DrawID; tell draws apart by gl_InstanceIndex, which "
                      "includes the first instance");
    if (spirv_find_builtin(module, SpvBuiltInSamplePosition))
        refuse_target(with->target, place_of_word(&with->stage, "gl_SamplePosition"),
                      "Direct3D has no gl_SamplePosition; look it up in a table by gl_SampleID");
}

/* ---- The text ------------------------------------------------------------------------------- */

/* A pixel shader's first u registers are its colour targets', so writable resources come after. */
static const char *move_writable_registers(const char *hlsl) {
    static const char opening[] = ": register(u";
    buffer result = {0};
    for (const char *at; (at = strstr(hlsl, opening)) != NULL;) {
        char *end;
        at += strlen(opening);
        append(&result, hlsl, (size_t)(at - hlsl));
        append_format(&result, "%ld", strtol(at, &end, 10) + RHI_MAX_COLOR_TARGETS);
        hlsl = end;
    }
    append_text(&result, hlsl);
    return result.data;
}

unsigned hlsl_shader_model(const shader_program *program) {
    rhi_features features = program->package.info.features;
    return features & RHI_FEATURE_16_BIT_TYPES                                             ? 62
           : features & (RHI_FEATURE_SUBGROUPS | RHI_FEATURE_INT64 | RHI_FEATURE_BINDLESS) ? 60
                                                                                           : 51;
}

static const char *translate_stage(translation *with, module_step *last_step) {
    replace_builtins(with);
    make_images_layered(with->stage.module);
    flatten_blocks(with, PACKING_CBUFFER, true);
    replace_intrinsics(with);
    avoid_fragile_code(with->stage.module);
    last_step(with->stage.module);
    unsigned model = hlsl_shader_model(with->program);
    const cross_option settings[] = {
        {SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, model},
        {SPVC_COMPILER_OPTION_HLSL_ENABLE_16BIT_TYPES, model >= 62},
        {SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, true},
        {SPVC_COMPILER_OPTION_HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS, true},
    };
    const char *hlsl = cross_translate(with, SPVC_BACKEND_HLSL, settings, COUNT_OF(settings));
    /* The system values leave out a draw's bases, so the backend supplies vertex streams. */
    hlsl = replace_all(hlsl, ": SV_VertexID;", ": VERTEXINDEX;");
    hlsl = replace_all(hlsl, ": SV_InstanceID;", ": INSTANCEINDEX;");
    if (with->stage.kind == RHI_STAGE_VERTEX) {
        hlsl =
            replace_all(hlsl, format_text(": TEXCOORD%d;", VERTEX_ID_LOCATION), ": SV_VertexID;");
        hlsl = replace_all(hlsl, format_text(": TEXCOORD%d;", INSTANCE_ID_LOCATION),
                           ": SV_InstanceID;");
    }
    hlsl = read_workgroup_count(move_writable_registers(declare_assigned_lists(hlsl)));
    return finish_intrinsics(with, structure_writable_buffers(hlsl));
}

stage_texts translate_to_hlsl(const shader_program *program, const char *target, bool with_lines,
                              module_step *last_step) {
    stage_texts hlsl = {0};
    EACH_STAGE (stage, program) {
        translation with = begin_translation(program, stage, target, with_lines);
        hlsl.text[stage->kind] = translate_stage(&with, last_step);
    }
    if (hlsl.text[RHI_STAGE_FRAGMENT])
        link_signatures(program, target, &hlsl);
    return hlsl;
}
