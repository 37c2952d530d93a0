/* SPIRV-Cross's HLSL, amended so that vkd3d and Microsoft's compiler both take it, and so that it
 * means what the SPIR-V does. */
#include "program.h"
#include "spirv_module.h"

#include <stdlib.h>
#include <string.h>

enum {
    PUSH_CONSTANT_SPACE = RHI_MAX_BIND_GROUPS,
    MAX_SIGNATURE = 48,
};

/* HLSL's sign returns int, and its bit searches uint, where SPIRV-Cross expects their argument's
 * type. */
#define TYPED_AS(name, type) type " typed_" name "(" type " x) { return (" type ")" name "(x); }\n"
#define TYPED_FOR(name, scalar) \
    TYPED_AS(name, scalar)      \
    TYPED_AS(name, scalar "2") TYPED_AS(name, scalar "3") TYPED_AS(name, scalar "4")
#define TYPED(name, first, second) \
    name, TYPED_FOR(name, first) TYPED_FOR(name, second) "#define " name " typed_" name "\n"

/* Intrinsics that vkd3d lacks or that mean something else. Each is defined only where it is called.
 */
static const struct {
    const char *name, *definition;
} substitutes[] = {
    {"isnan", "#define isnan(x) ((asuint(x) & 0x7fffffffu) > 0x7f800000u)\n"},
    {"isinf", "#define isinf(x) ((asuint(x) & 0x7fffffffu) == 0x7f800000u)\n"},
    {TYPED("sign", "float", "int")},
    {TYPED("firstbithigh", "uint", "int")},
    {TYPED("firstbitlow", "uint", "int")},
};

static const char *add_substitutes(const char *hlsl) {
    buffer result = {0};
    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        if (find_word(hlsl, substitutes[i].name))
            append_text(&result, substitutes[i].definition);
    append_text(&result, hlsl);
    return result.data;
}

/* Keeps the source's names clear of HLSL's keywords and intrinsics, such as `lerp` or `half`. */
static void prefix_names(spvc_compiler compiler) {
    for (SpvId id = 1; id < spvc_compiler_get_current_id_bound(compiler); id++) {
        const char *name = spvc_compiler_get_name(compiler, id);
        if (!*name || starts_with(name, "gl_") || !strcmp(name, "main"))
            continue;
        spvc_compiler_set_name(compiler, id, format_text("u_%s", name));
        for (unsigned i = 0; *(name = spvc_compiler_get_member_name(compiler, id, i)); i++)
            spvc_compiler_set_member_name(compiler, id, i, format_text("m_%s", name));
    }
}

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

/* SPIRV-Cross drops the hint on a do loop. Loops can't be matched to the text, so one hint marks
 * them all, but for those that SPIRV-Cross itself makes of a switch with only a default. */
static const char *keep_do_loops_rolled(const char *hlsl, rhi_bytes spirv) {
    spirv_module module = spirv_index(spirv);
    bool hinted = false;
    for (const instruction *at = module.instructions; at < module.end; at++)
        hinted |= at->op == SpvOpLoopMerge && at->operands[2] & SpvLoopControlDontUnrollMask;
    buffer result = {0};
    for (const char *at; hinted && (at = strstr(hlsl, " do\n")) != NULL; hlsl = at + 3) {
        const char *body = at + strlen(" do\n");
        const char *closing = format_text("\n%.*s} while (", (int)strspn(body, " "), body);
        const char *end = strstr(body, closing);
        bool repeats = end && strncmp(end + strlen(closing), "false)", strlen("false)")) != 0;
        append(&result, hlsl, (size_t)(at - hlsl));
        append_text(&result, repeats ? " [loop] do" : " do");
    }
    append_text(&result, hlsl);
    return result.data;
}

static const char *translate_stage(const shader_program *program, rhi_stage stage,
                                   bool with_lines) {
    rhi_bytes spirv = with_lines ? program->spirv_with_lines[stage] : program->package.code[stage];
    spirv = spirv_layer_images(spirv_isolate_sign_casts(spirv_multiply_to_negate(spirv)));
    cross_stage cross = cross_open(program, stage, SPVC_BACKEND_HLSL, spirv);
    spvc_hlsl_resource_binding push_constants;
    spvc_hlsl_resource_binding_init(&push_constants);
    push_constants.stage = spvc_compiler_get_execution_model(cross.compiler);
    push_constants.desc_set = SPVC_HLSL_PUSH_CONSTANT_DESC_SET;
    push_constants.binding = SPVC_HLSL_PUSH_CONSTANT_BINDING;
    push_constants.cbv.register_space = PUSH_CONSTANT_SPACE;
    cross_check(&cross, spvc_compiler_hlsl_add_resource_binding(cross.compiler, &push_constants));
    prefix_names(cross.compiler);

    const cross_option options[] = {
        {SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 51},
        {SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT, true},
        {SPVC_COMPILER_OPTION_HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS, true},
        {SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, with_lines},
    };
    const char *hlsl = cross_translate(&cross, options, COUNT_OF(options));
    hlsl = replace_all(hlsl, "#line ", HLSL_LINE_MARK);
    /* The system values leave out a draw's bases, so the backend supplies vertex streams. */
    hlsl = replace_all(hlsl, ": SV_VertexID;", ": VERTEXINDEX;");
    hlsl = replace_all(hlsl, ": SV_InstanceID;", ": INSTANCEINDEX;");
    hlsl = keep_do_loops_rolled(hlsl, spirv);
    hlsl = move_writable_registers(narrow_shadow_lookups(hlsl));
    return add_substitutes(structure_writable_buffers(hlsl));
}

/* ---- Stage signatures ----------------------------------------------------------------------- */

/* "    QUALIFIERS TYPE NAME : SEMANTIC;" */
typedef struct element {
    const char *qualifiers, *type, *name, *semantic;
} element;

typedef struct signature {
    const char *start, *end; /* of the struct's members in the text */
    element elements[MAX_SIGNATURE];
    size_t count;
} signature;

static const char *cut_last_word(char *text) {
    char *space = strrchr(text, ' ');
    *space = 0;
    return space + 1;
}

static signature parse_signature(const char *hlsl, const char *opening) {
    signature parsed = {.start = strstr(hlsl, opening)};
    if (!parsed.start)
        return parsed;
    parsed.end = parsed.start += strlen(opening);
    while (*parsed.end == ' ' && parsed.count < MAX_SIGNATURE) {
        char *line = next_line(&parsed.end);
        element *member = &parsed.elements[parsed.count++];
        member->semantic = cut_last_word(line);
        cut_last_word(line);
        member->name = cut_last_word(line);
        member->type = cut_last_word(line);
        member->qualifiers = line;
    }
    return parsed;
}

static const element *find_semantic(const signature *in, const char *semantic) {
    for (size_t i = 0; i < in->count; i++)
        if (!strcmp(in->elements[i].semantic, semantic))
            return &in->elements[i];
    return NULL;
}

static const char *write_signature(const char *hlsl, const signature *changed) {
    buffer result = {0};
    append(&result, hlsl, (size_t)(changed->start - hlsl));
    for (const element *at = changed->elements; at < changed->elements + changed->count; at++)
        append_format(&result, "%s %s %s : %s\n", at->qualifiers, at->type, at->name, at->semantic);
    append_text(&result, changed->end);
    return result.data;
}

/* Direct3D joins stages by register, and registers follow from the order, types and interpolation
 * of the members. So the fragment stage declares every output of the vertex stage, and the vertex
 * stage takes the fragment stage's interpolation. */
static void link_signatures(const shader_program *program, stage_texts *hlsl) {
    const char **vertex = &hlsl->text[RHI_STAGE_VERTEX], **pixel = &hlsl->text[RHI_STAGE_FRAGMENT];
    signature outputs = parse_signature(*vertex, "struct SPIRV_Cross_Output\n{\n");
    signature inputs = parse_signature(*pixel, "struct SPIRV_Cross_Input\n{\n");
    if (!outputs.start || !inputs.start)
        return;
    signature linked = {.start = inputs.start, .end = inputs.end};
    for (size_t i = 0; i < outputs.count; i++) {
        element *output = &outputs.elements[i], unused = *output;
        const element *input = find_semantic(&inputs, output->semantic);
        unused.name = format_text("unused_%s", output->name);
        linked.elements[linked.count++] = input ? *input : unused;
        if (input && starts_with(output->semantic, "TEXCOORD"))
            output->qualifiers = input->qualifiers;
    }
    for (const element *input = inputs.elements; input < inputs.elements + inputs.count; input++) {
        if (find_semantic(&outputs, input->semantic))
            continue;
        if (starts_with(input->semantic, "TEXCOORD") || linked.count == MAX_SIGNATURE)
            source_error(&program->source, 0,
                         "the stages group their varyings differently; declare them alike in both");
        linked.elements[linked.count++] = *input;
    }
    *vertex = write_signature(*vertex, &outputs);
    *pixel = write_signature(*pixel, &linked);
}

stage_texts translate_to_hlsl(const shader_program *program, bool with_lines) {
    stage_texts hlsl = {0};
    EACH_STAGE (stage, program) {
        hlsl.text[stage] = translate_stage(program, stage, with_lines);
    }
    if (hlsl.text[RHI_STAGE_FRAGMENT])
        link_signatures(program, &hlsl);
    return hlsl;
}
