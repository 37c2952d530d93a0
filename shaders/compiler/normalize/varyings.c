/* Vertex attributes, varyings and colour outputs. Sources group them into matrices, arrays, structs
 * and components, each stage in its own way, while Direct3D and OpenGL join only equal
 * declarations. So whatever is not one plain vector becomes a global, which the entry point copies
 * to or from such vectors. */
#include "normalize/normalize.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 8,
    MAX_PARTS = 256,
};

static const SpvDecoration qualifiers[] = {SpvDecorationFlat, SpvDecorationNoPerspective,
                                           SpvDecorationCentroid, SpvDecorationSample};

/* A scalar or a vector within an input or output. */
typedef struct part {
    uint32_t variable, type;
    uint32_t path[MAX_DEPTH], depth;
    uint32_t location, component, width;
    uint32_t qualifiers; /* a bit for each */
    bool is_per_primitive;
    bool is_second_source; /* of dual-source blending */
    rhi_scalar scalar;
    const char *name;
    const char *semantic; /* with its index; null unless DXC named the variable */
} part;

typedef struct side {
    shader_stage *stage;
    SpvStorageClass storage;
    part parts[MAX_PARTS];
    uint32_t count;
    bool is_dual_source;
} side;

/* The vector at a location. */
typedef struct slot {
    rhi_scalar scalar;
    uint32_t width, qualifiers;
} slot;

static uint32_t slot_type(spirv_module *module, slot shape) {
    return spirv_vector_type(module, spirv_number_type(module, shape.scalar), shape.width);
}

static _Noreturn void refuse(const side *of, const part *refused, const char *reason) {
    fail_at(place_of_word(of->stage, refused->name), "`%s` %s", refused->name, reason);
}

/* ---- Listing -------------------------------------------------------------------------------- */

static void read_decorations(const spirv_module *module, uint32_t id, int member, part *into,
                             uint32_t *location) {
    *location = spirv_decoration_or(module, id, member, SpvDecorationLocation, *location);
    into->component =
        spirv_decoration_or(module, id, member, SpvDecorationComponent, into->component);
    into->is_per_primitive |=
        spirv_decoration(module, id, member, SpvDecorationPerPrimitiveEXT) != NULL;
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        into->qualifiers |= (uint32_t)(spirv_decoration(module, id, member, qualifiers[i]) != NULL)
                            << i;
}

static void add_parts(side *to, part at, const instruction *type, uint32_t *location) {
    const spirv_module *module = to->stage->module;
    const instruction *scalar = spirv_scalar_type(module, type);
    if (type->op != SpvOpTypeVector && !spirv_scalar(type)) {
        if (at.depth == MAX_DEPTH)
            refuse(to, &at, "nests too deeply for an input or output");
        for (uint32_t i = 0; i < spirv_part_count(module, type); i++) {
            part inner = at;
            inner.path[inner.depth++] = i;
            if (type->op == SpvOpTypeStruct)
                read_decorations(module, type->result, (int)i, &inner, location);
            add_parts(to, inner, spirv_part_type(module, type, i), location);
        }
        return;
    }
    if (scalar->operands[0] > 32)
        refuse(to, &at, "has 64 bits, which no input or output may; pass two 32-bit halves");
    if (scalar->operands[0] == 16) /* it becomes a global, and is converted */
        spirv_add_capability(to->stage->module, scalar->op == SpvOpTypeFloat ? SpvCapabilityFloat16
                                                                             : SpvCapabilityInt16);
    if (to->count == MAX_PARTS)
        refuse(to, &at, "takes more locations than RHI_MAX_VARYINGS");
    at.type = type->result;
    at.scalar = spirv_scalar(scalar);
    at.width = type == scalar ? 1 : spirv_part_count(module, type);
    at.location = (*location)++;
    to->parts[to->count++] = at;
}

static bool has_semantic(const side *of, uint32_t count, const char *semantic) {
    for (uint32_t i = 0; i < count; i++)
        if (of->parts[i].semantic && !strcmp(of->parts[i].semantic, semantic))
            return true;
    return false;
}

/* `first` is the first of a variable's parts, which take consecutive indices. */
static void name_semantics(side *of, uint32_t first, const char *semantic) {
    char *stem = format_text("%s", semantic);
    size_t length = strlen(stem);
    while (length && isdigit((unsigned char)stem[length - 1]))
        length--;
    unsigned long index = strtoul(stem + length, NULL, 10);
    for (size_t i = 0; i < length; i++)
        stem[i] = (char)toupper((unsigned char)stem[i]);
    /* DXC counts one index for each member of a struct, even for a matrix or an array. */
    for (uint32_t i = first; i < of->count; i++) {
        do
            of->parts[i].semantic = format_text("%.*s%lu", (int)length, stem, index++);
        while (has_semantic(of, first, of->parts[i].semantic));
    }
}

static side *list_side(shader_stage *stage, SpvStorageClass storage, bool keeps_unused) {
    spirv_module *module = stage->module;
    side *listed = allocate(sizeof *listed);
    listed->stage = stage;
    listed->storage = storage;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!spirv_is_variable(at, storage) ||
            spirv_decoration(module, at->result, WHOLE, SpvDecorationBuiltIn))
            continue;
        if (!keeps_unused && !spirv_is_used(module, at->result)) {
            spirv_remove(module, at);
            continue;
        }
        const instruction *type = spirv_pointee(module, at->result);
        if (stage->kind == RHI_STAGE_MESH) /* it has an element for each vertex or primitive */
            type = spirv_part_type(module, type, 0);
        if (spirv_decoration(module, type->result, 0, SpvDecorationBuiltIn))
            continue;
        const char *name = spirv_name(module, at->result), *semantic = strstr(name, ".var.");
        semantic = semantic ? semantic + strlen(".var.") : NULL;
        part whole = {at->result, .name = semantic ? semantic
                                          : *name  ? name
                                                   : spirv_name(module, type->result)};
        if (spirv_decoration(module, at->result, WHOLE, SpvDecorationPerVertexKHR))
            refuse(listed, &whole, "reads each vertex's own value, which the RHI lacks");
        uint32_t location = 0, first = listed->count;
        read_decorations(module, at->result, WHOLE, &whole, &location);
        whole.is_second_source =
            spirv_decoration_or(module, at->result, WHOLE, SpvDecorationIndex, 0);
        listed->is_dual_source |= whole.is_second_source;
        add_parts(listed, whole, type, &location);
        if (semantic)
            name_semantics(listed, first, semantic);
    }
    return listed;
}

/* ---- Linking -------------------------------------------------------------------------------- */

/* Direct3D joins stages by semantic, where DXC numbers each stage's in the order declared. */
static bool joins_by_semantic(const side *of) {
    return of->stage->language == LANGUAGE_HLSL && !strstr(of->stage->preprocessed, "vk::location");
}

/* Gives the vertex stage an output of 0 for an input that it has none for. */
static const part *add_zero_output(side *sent, const part *in) {
    spirv_module *module = sent->stage->module;
    if (sent->count == MAX_PARTS)
        refuse(sent, sent->parts, "takes more locations than RHI_MAX_VARYINGS");
    uint32_t type = slot_type(module, (slot){in->scalar, .width = 4});
    part *added = &sent->parts[sent->count];
    *added = (part){spirv_add_variable(module, SpvStorageClassOutput, type, ""),
                    type,
                    .location = UINT32_MAX - sent->count++,
                    .width = 4,
                    .scalar = in->scalar,
                    .name = in->name};
    module->cursor = prologue_end(module);
    EMIT(module, Store, 0, added->variable, spirv_zero(module, type));
    return added;
}

/* A file of its own may serve several vertex stages. Within one file it can only be a mistake. */
static void report_unwritten(const side *sent, const side *received, const part *in,
                             bool by_semantic) {
    const char *problem =
        by_semantic ? "is read, but the vertex stage has no output with that semantic"
                    : format_text("reads location %u, where the vertex stage writes nothing",
                                  (unsigned)in->location);
    if (!strcmp(sent->stage->path, received->stage->path))
        refuse(received, in, format_text("%s; declare it in both", problem));
    warn_at(place_of_word(received->stage, in->name), "`%s` %s, so it is 0", in->name, problem);
}

/* The last output that joins the input, or the one that starts at its component. */
static const part *find_source(const side *sent, const part *in, bool by_semantic) {
    const part *source = NULL;
    for (const part *out = sent->parts; out < sent->parts + sent->count; out++) {
        bool matches = by_semantic && in->semantic && out->semantic
                           ? !strcmp(in->semantic, out->semantic)
                           : in->location == out->location;
        if (matches &&
            !(source && sent->stage->kind == RHI_STAGE_MESH && source->component == in->component))
            source = out;
    }
    return source;
}

static void link_stages(side *sent, side *received) {
    bool by_semantic = joins_by_semantic(sent) && joins_by_semantic(received);
    for (part *in = received->parts; in < received->parts + received->count; in++) {
        const part *source = find_source(sent, in, by_semantic);
        if (!source) {
            report_unwritten(sent, received, in, by_semantic);
            source = add_zero_output(sent, in);
        }
        if ((in->scalar == RHI_SCALAR_FLOAT) != (source->scalar == RHI_SCALAR_FLOAT))
            refuse(received, in,
                   format_text("reads what the vertex stage writes as `%s`, of another type; "
                               "declare it alike in both",
                               source->name));
        uint32_t written = 0;
        for (const part *out = sent->parts; out < sent->parts + sent->count; out++)
            written |=
                out->location == source->location ? ((1u << out->width) - 1) << out->component : 0;
        if ((((1u << in->width) - 1) << in->component) & ~written)
            warn_at(place_of_word(received->stage, in->name),
                    "`%s` has components that the vertex stage's `%s` lacks, which read as 0",
                    in->name, source->name);
        in->location = source->location;
    }
}

/* No one outside the program sees the varyings' locations, so gaps need not count to the limit. */
static void close_gaps(side *sent, side *received) {
    uint32_t locations[MAX_PARTS], count = 0;
    side *const sides[] = {sent, received};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (part *at = sides[i]->parts; at < sides[i]->parts + sides[i]->count; at++) {
            uint32_t place = 0;
            while (place < count && locations[place] != at->location)
                place++;
            if (place == count)
                locations[count++] = at->location;
            at->location = place;
        }
    }
}

static void fill_slots(slot *slots, const side *from, uint32_t limit, const char *limit_name) {
    for (const part *at = from->parts; at < from->parts + from->count; at++) {
        if (at->location >= limit || at->component + at->width > 4)
            refuse(from, at,
                   format_text("takes location %u, past %s (%u); pack values into fewer vectors",
                               (unsigned)at->location, limit_name, (unsigned)limit));
        slot *taken = &slots[at->location];
        taken->scalar = taken->scalar ? taken->scalar : at->scalar;
        taken->width =
            at->component + at->width > taken->width ? at->component + at->width : taken->width;
        taken->qualifiers = at->qualifiers;
    }
}

/* ---- Rewriting ------------------------------------------------------------------------------ */

static uint32_t convert(spirv_module *module, uint32_t value, uint32_t type) {
    const instruction *from = spirv_type_of(module, value), *to = spirv_get(module, type);
    if (from == to)
        return value;
    SpvOp op = from->operands[0] == to->operands[0]  ? SpvOpBitcast
               : to->op == SpvOpTypeFloat            ? SpvOpFConvert
               : spirv_scalar(to) == RHI_SCALAR_SINT ? SpvOpSConvert
                                                     : SpvOpUConvert;
    return spirv_emit(module, op, type, WORDS(value));
}

static uint32_t pointer_to_component(spirv_module *module, const part *at, uint32_t component) {
    uint32_t words[MAX_DEPTH + 2] = {at->variable}, count = 1;
    for (uint32_t i = 0; i < at->depth; i++)
        words[count++] = spirv_uint(module, at->path[i]);
    if (at->width > 1)
        words[count++] = spirv_uint(module, component);
    uint32_t scalar = spirv_scalar_type(module, spirv_get(module, at->type))->result;
    return count == 1 ? at->variable
                      : spirv_emit(module, SpvOpAccessChain,
                                   spirv_pointer_type(module, SpvStorageClassPrivate, scalar),
                                   (spirv_words){words, count});
}

static void copy_part(const side *of, const part *at, uint32_t vector, slot shape) {
    spirv_module *module = of->stage->module;
    bool is_input = of->storage == SpvStorageClassInput;
    module->cursor = is_input ? prologue_end(module) : epilogue_end(module);
    for (uint32_t i = 0; i < at->width && at->component + i < shape.width; i++) {
        uint32_t own = pointer_to_component(module, at, i);
        uint32_t shared =
            shape.width == 1
                ? vector
                : spirv_emit_pointer(module, vector, spirv_number_type(module, shape.scalar),
                                     spirv_uint(module, at->component + i));
        uint32_t from = is_input ? shared : own, to = is_input ? own : shared;
        EMIT(module, Store, 0, to,
             convert(module, spirv_emit_load(module, from), spirv_pointee(module, to)->result));
    }
}

/* Whether it points to the part. `component` gets the index that goes on into it, or 0. */
static bool points_to(const spirv_module *module, uint32_t pointer, const part *at,
                      uint32_t *component) {
    const instruction *chain = spirv_get(module, pointer);
    *component = 0;
    if (!spirv_is_access_chain(chain))
        return pointer == at->variable;
    if (chain->operands[0] != at->variable || chain->count <= at->depth)
        return false;
    for (uint32_t i = 0; i < at->depth; i++)
        if (!spirv_is_constant(module, chain->operands[1 + i]) ||
            spirv_value(module, chain->operands[1 + i]) != at->path[i])
            return false;
    *component = chain->count > 1 + at->depth ? chain->operands[1 + at->depth] : 0;
    return true;
}

/* interpolateAtCentroid and its kin need the input itself, and not the copy. */
static void interpolate_vector(spirv_module *module, const part *at, uint32_t vector, slot shape) {
    EACH_INSTRUCTION (call, module, FUNCTIONS) {
        uint32_t component, parts[4];
        if ((!spirv_is_glsl(module, call, GLSLstd450InterpolateAtCentroid) &&
             !spirv_is_glsl(module, call, GLSLstd450InterpolateAtSample) &&
             !spirv_is_glsl(module, call, GLSLstd450InterpolateAtOffset)) ||
            !points_to(module, call->operands[2], at, &component))
            continue;
        module->cursor = call;
        call->operands[2] = vector;
        uint32_t value = spirv_emit(module, SpvOpExtInst, slot_type(module, shape),
                                    (spirv_words){call->operands, call->count});
        uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT);
        for (uint32_t i = 0; shape.width > 1 && i < at->width; i++)
            parts[i] = EMIT(module, CompositeExtract, real, value, at->component + i);
        if (shape.width > 1)
            value = at->width == 1 ? parts[0]
                                   : spirv_emit(module, SpvOpCompositeConstruct, at->type,
                                                (spirv_words){parts, at->width});
        if (component)
            spirv_change(call, SpvOpVectorExtractDynamic, WORDS(value, component));
        else
            spirv_change(call, SpvOpCopyObject, WORDS(value));
    }
}

static bool is_plain(const side *of, const part *at, slot shape) {
    for (const part *other = of->parts; other < of->parts + of->count; other++)
        if (other != at && other->location == at->location)
            return false;
    return !at->depth && at->type == slot_type(of->stage->module, shape);
}

static void rewrite(const side *of, const slot *slots, bool is_varying) {
    spirv_module *module = of->stage->module;
    uint32_t vectors[RHI_MAX_VARYINGS] = {0};
    for (const part *at = of->parts; at < of->parts + of->count; at++) {
        slot shape = slots[at->location];
        uint32_t *vector = &vectors[at->location], type = slot_type(module, shape);
        bool stays = is_plain(of, at, shape), is_first = !*vector;
        if (is_first)
            *vector = stays ? at->variable : spirv_add_variable(module, of->storage, type, "");
        if (spirv_decoration(module, at->variable, WHOLE, SpvDecorationInvariant))
            spirv_decorate(module, *vector, WHOLE, WORDS(SpvDecorationInvariant));
        module->cursor = prologue_end(module);
        if (is_first && is_varying && of->storage == SpvStorageClassOutput &&
            (!stays || !spirv_is_used(module, at->variable)))
            EMIT(module, Store, 0, *vector, spirv_zero(module, type));
        if (!stays && spirv_is_variable(spirv_get(module, at->variable), of->storage))
            spirv_make_private(module, at->variable);
        if (!stays)
            copy_part(of, at, *vector, shape);
        if (!stays && of->storage == SpvStorageClassInput)
            interpolate_vector(module, at, *vector, shape);
        spirv_decorate(module, *vector, WHOLE,
                       WORDS(SpvDecorationLocation, at->is_second_source ? 0 : at->location));
        spirv_undecorate(module, *vector, WHOLE, SpvDecorationComponent);
        spirv_undecorate(module, *vector, WHOLE, SpvDecorationIndex);
        if (at->is_second_source)
            spirv_decorate(module, *vector, WHOLE, WORDS(SpvDecorationIndex, 1));
        for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
            spirv_undecorate(module, *vector, WHOLE, qualifiers[i]);
            bool is_flat_integer =
                qualifiers[i] == SpvDecorationFlat && shape.scalar != RHI_SCALAR_FLOAT;
            if (is_varying && (shape.qualifiers >> i & 1 || is_flat_integer))
                spirv_decorate(module, *vector, WHOLE, WORDS(qualifiers[i]));
            if (is_varying && shape.qualifiers >> i & 1 && qualifiers[i] == SpvDecorationSample)
                spirv_add_capability(module, SpvCapabilitySampleRateShading);
        }
    }
}

/* vkd3d cannot interpolate an input that Direct3D has packed behind another in one register. */
static void widen_for_interpolation(const spirv_module *module, slot *slots) {
    EACH_INSTRUCTION (at, module, CAPABILITIES) {
        if (at->operands[0] != SpvCapabilityInterpolationFunction)
            continue;
        for (uint32_t i = 0; i < RHI_MAX_VARYINGS; i++)
            slots[i].width = slots[i].scalar == RHI_SCALAR_FLOAT ? 4 : slots[i].width;
    }
}

/* Gives the second source the slot that Direct3D has it in. */
static void place_second_source(side *outputs) {
    bool has_first = false;
    for (part *at = outputs->parts; at < outputs->parts + outputs->count; at++) {
        if (at->location || at->scalar != RHI_SCALAR_FLOAT)
            refuse(outputs, at,
                   "is an output of a dual-source shader, whose two outputs must be floats at "
                   "location 0");
        has_first |= !at->is_second_source;
        at->location = at->is_second_source;
    }
    if (!has_first)
        refuse(outputs, outputs->parts, "is a second source; add an output with index 0");
}

/* The vertex inputs or the colour outputs, whose locations the pipeline names. Returns the
 * features that they need. */
static rhi_features normalize_end(shader_stage *stage, SpvStorageClass storage, rhi_scalar *scalars,
                                  uint32_t limit, const char *limit_name) {
    slot slots[RHI_MAX_VARYINGS] = {0};
    side *listed = list_side(stage, storage, true);
    if (listed->is_dual_source)
        place_second_source(listed);
    fill_slots(slots, listed, limit, limit_name);
    rewrite(listed, slots, false);
    for (uint32_t i = 0; i < (listed->is_dual_source ? 1 : limit); i++)
        scalars[i] = slots[i].scalar;
    return listed->is_dual_source ? RHI_FEATURE_DUAL_SOURCE_BLENDING : 0;
}

/* ---- Mesh stages, whose outputs cannot be copied at their end -------------------------------- */

static void link_to_mesh_output(const side *sent, const side *received, const part *in) {
    bool by_semantic = joins_by_semantic(sent) && joins_by_semantic(received);
    const part *source = find_source(sent, in, by_semantic);
    if (!source)
        refuse(received, in,
               by_semantic ? "is read, but the mesh stage has no output with that semantic"
                           : format_text("reads location %u, where the mesh stage writes nothing",
                                         (unsigned)in->location));
    if (in->scalar != source->scalar || in->component != source->component ||
        in->depth != source->depth || in->width > source->width ||
        (in->depth &&
         (in->width != source->width || memcmp(in->path, source->path, sizeof in->path) != 0)))
        refuse(received, in,
               format_text("reads what the mesh stage writes as `%s`, of another type; declare it "
                           "alike in both",
                           source->name));
    spirv_module *module = received->stage->module;
    if (by_semantic && (in == received->parts || in[-1].variable != in->variable))
        spirv_decorate(module, in->variable, WHOLE, WORDS(SpvDecorationLocation, source->location));
    if (in->is_per_primitive == source->is_per_primitive)
        return;
    if (in->is_per_primitive || received->stage->language != LANGUAGE_HLSL)
        refuse(received, in, "is `perprimitiveEXT` in one stage only; declare it alike in both");
    /* HLSL has no word for it in a pixel shader. */
    spirv_decorate(module, in->variable, WHOLE, WORDS(SpvDecorationPerPrimitiveEXT));
    spirv_add_capability(module, SpvCapabilityMeshShadingEXT);
    spirv_remove_extension(module, "SPV_EXT_mesh_shader");
    spirv_append(module, EXTENSIONS, SpvOpExtension, 0, 0,
                 spirv_with_text(NO_WORDS, "SPV_EXT_mesh_shader"));
}

static void link_mesh_stage(shader_program *program) {
    shader_stage *mesh = &program->stages[RHI_STAGE_MESH],
                 *fragment = &program->stages[RHI_STAGE_FRAGMENT];
    const side *sent = list_side(mesh, SpvStorageClassOutput, true);
    slot slots[RHI_MAX_VARYINGS] = {0};
    fill_slots(slots, sent, RHI_MAX_VARYINGS, "RHI_MAX_VARYINGS");
    uint32_t taken = 0, counts[2] = {0};
    for (const part *out = sent->parts; out < sent->parts + sent->count; out++) {
        if (spirv_scalar_type(mesh->module, spirv_get(mesh->module, out->type))->operands[0] != 32)
            refuse(sent, out, "has fewer than 32 bits, which no output of a mesh stage may");
        counts[out->is_per_primitive] += !(taken >> out->location & 1);
        taken |= 1u << out->location;
    }
    check_mesh_outputs(mesh, counts[false], counts[true]);
    if (!fragment->path)
        return;
    const side *received = list_side(fragment, SpvStorageClassInput, false);
    for (const part *in = received->parts; in < received->parts + received->count; in++)
        link_to_mesh_output(sent, received, in);
    program->package.info.features |=
        normalize_end(fragment, SpvStorageClassOutput, program->package.info.color_outputs,
                      RHI_MAX_COLOR_TARGETS, "RHI_MAX_COLOR_TARGETS");
    spirv_remove_capability(fragment->module, SpvCapabilityStorageInputOutput16);
    spirv_refresh(fragment->module);
}

void normalize_varyings(shader_program *program) {
    rhi_shader_info *info = &program->package.info;
    shader_stage *vertex = &program->stages[RHI_STAGE_VERTEX],
                 *fragment = &program->stages[RHI_STAGE_FRAGMENT];
    if (has_mesh_stage(program))
        link_mesh_stage(program);
    if (!vertex->path)
        return;
    normalize_end(vertex, SpvStorageClassInput, info->vertex_inputs, RHI_MAX_VERTEX_ATTRIBUTES,
                  "RHI_MAX_VERTEX_ATTRIBUTES");
    side *sent = list_side(vertex, SpvStorageClassOutput, true);
    side *received =
        fragment->path ? list_side(fragment, SpvStorageClassInput, false) : allocate(sizeof(side));
    if (fragment->path)
        link_stages(sent, received);
    close_gaps(sent, received);
    slot slots[RHI_MAX_VARYINGS] = {0};
    slot wanted[RHI_MAX_VARYINGS] = {0};
    fill_slots(slots, sent, RHI_MAX_VARYINGS, "RHI_MAX_VARYINGS");
    fill_slots(wanted, received, RHI_MAX_VARYINGS, "RHI_MAX_VARYINGS");
    if (fragment->path)
        widen_for_interpolation(fragment->module, wanted);
    /* The fragment stage's shape and interpolation count. */
    for (uint32_t i = 0; i < RHI_MAX_VARYINGS; i++)
        slots[i] = wanted[i].width ? wanted[i] : slots[i];
    rewrite(sent, slots, true);
    if (fragment->path) {
        rewrite(received, slots, true);
        info->features |= normalize_end(fragment, SpvStorageClassOutput, info->color_outputs,
                                        RHI_MAX_COLOR_TARGETS, "RHI_MAX_COLOR_TARGETS");
    }
    EACH_STAGE (stage, program) {
        spirv_remove_capability(stage->module, SpvCapabilityStorageInputOutput16);
        spirv_refresh(stage->module);
    }
}
