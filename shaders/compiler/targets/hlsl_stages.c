/* What joins the stages in Direct3D: their signatures, and a geometry shader for points. */
#include "targets/targets.h"

#include <string.h>

#define OUTPUTS "struct SPIRV_Cross_Output\n{\n"

enum {
    MAX_SIGNATURE = 48
};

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
void link_signatures(const shader_program *program, const char *target, stage_texts *hlsl) {
    const char **vertex = &hlsl->text[RHI_STAGE_VERTEX], **pixel = &hlsl->text[RHI_STAGE_FRAGMENT];
    signature outputs = parse_signature(*vertex, OUTPUTS);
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
            refuse_target(
                target, program->path,
                "the stages group their varyings differently; declare them alike in both");
        linked.elements[linked.count++] = *input;
    }
    *vertex = write_signature(*vertex, &outputs);
    *pixel = write_signature(*pixel, &linked);
}

const char *point_sprite_shader(const char *vertex_hlsl) {
    signature outputs = parse_signature(vertex_hlsl, OUTPUTS);
    return format_text(
        "struct Vertex\n{\n%.*s};\n"
        "cbuffer System : register(b%d, space%d) { float2 inverse_viewport_size; };\n"
        "[maxvertexcount(4)]\n"
        "void main(point Vertex input[1], inout TriangleStream<Vertex> square)\n"
        "{\n"
        "    Vertex corner = input[0];\n"
        "    float4 centre = corner.gl_Position;\n"
        "    float2 reach = max(corner.%s, 1.0) * inverse_viewport_size * centre.w;\n"
        "    for (uint i = 0; i < 4; i++)\n"
        "    {\n"
        "        float2 place = float2(i / 2, i %% 2);\n"
        "        corner.gl_Position.xy = centre.xy + (place * float2(2, -2) + float2(-1, 1)) * "
        "reach;\n"
        "        corner.%s = place;\n"
        "        square.Append(corner);\n"
        "    }\n"
        "}\n",
        (int)(outputs.end - outputs.start), outputs.start, SYSTEM_VALUES, SYSTEM_GROUP,
        find_semantic(&outputs, POINT_SIZE_SEMANTIC ";")->name,
        find_semantic(&outputs, POINT_COORD_SEMANTIC ";")->name);
}
