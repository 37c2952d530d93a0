/* Arrays of resources without a length. Wherever the source put them, they are all views of the
 * device's bindless tables, which lie in a set of their own. */
#include "normalize/normalize.h"
#include "spirv/blocks.h"
#include "spirv/images.h"

#include <rhi/backend.h>

bool is_table_variable(const spirv_module *module, const instruction *at) {
    return is_resource_variable(at) &&
           spirv_pointee(module, at->result)->op == SpvOpTypeRuntimeArray;
}

static instruction *element_type(const spirv_module *module, uint32_t table) {
    return spirv_get(module, spirv_pointee(module, table)->operands[0]);
}

static rhi_be_table_binding binding_of(const spirv_module *module, uint32_t table) {
    instruction *type = element_type(module, table);
    const instruction *image = image_type_in(module, type);
    if (image)
        return image->operands[IMAGE_SAMPLING] == SAMPLING_STORAGE ? RHI_BE_TABLE_STORAGE_TEXTURES
                                                                   : RHI_BE_TABLE_TEXTURES;
    return type->op == SpvOpTypeSampler ? RHI_BE_TABLE_SAMPLERS : RHI_BE_TABLE_BUFFERS;
}

bool table_is_writable(const spirv_module *module, uint32_t table) {
    rhi_be_table_binding binding = binding_of(module, table);
    return binding == RHI_BE_TABLE_STORAGE_TEXTURES ||
           (binding == RHI_BE_TABLE_BUFFERS &&
            !block_has_all(module, table, SpvDecorationNonWritable));
}

static void place(spirv_module *module, uint32_t table) {
    spirv_decorate(module, table, WHOLE, WORDS(SpvDecorationDescriptorSet, RHI_BE_TABLE_SET));
    spirv_decorate(module, table, WHOLE, WORDS(SpvDecorationBinding, binding_of(module, table)));
}

/* ---- Textures and samplers ------------------------------------------------------------------ */

typedef struct rebuilder {
    shader_stage *stage;
    spirv_module *module;
    const instruction *use;
    bool *is_derived;     /* by id: a table of textures or samplers, or what comes from one */
    uint32_t *textures;   /* by the id of a table of textures with samplers: that of the textures */
    uint32_t samplers[2]; /* HLSL has one type of sampler that compares, and one that does not */
} rebuilder;

static _Noreturn void refuse(const rebuilder *with) {
    fail_at(place_of_instruction(with->stage, with->use),
            "a bindless resource is stored or passed on here; keep its index instead");
}

static uint32_t add_table(spirv_module *module, uint32_t element, const char *name) {
    uint32_t array = spirv_new_id(module);
    spirv_append(module, GLOBALS, SpvOpTypeRuntimeArray, 0, array, WORDS(element));
    uint32_t table = spirv_add_variable(module, SpvStorageClassUniformConstant, array, name);
    place(module, table);
    return table;
}

static uint32_t point_into(spirv_module *module, uint32_t table, uint32_t index) {
    return spirv_emit_pointer(module, table, element_type(module, table)->result, index);
}

static uint32_t point_to_sampler(rebuilder *with, uint32_t index) {
    spirv_module *module = with->module;
    bool compares = compares_depth(with->use);
    if (!with->samplers[compares])
        with->samplers[compares] =
            add_table(module, spirv_declare(module, SpvOpTypeSampler, 0, NO_WORDS),
                      compares ? "comparison_samplers" : "samplers");
    return point_into(module, with->samplers[compares], index);
}

static const instruction *without_copies(const spirv_module *module, uint32_t id) {
    const instruction *at = spirv_get(module, id);
    return at->op == SpvOpCopyObject ? without_copies(module, at->operands[0]) : at;
}

/* Its index is one of rhi_slot_pair. */
static uint32_t load_pair(rebuilder *with, const instruction *chain) {
    spirv_module *module = with->module;
    uint32_t table = chain->operands[0], index = chain->operands[1];
    uint32_t uint = spirv_number_type(module, RHI_SCALAR_UINT);
    const instruction *pair = element_type(module, table);
    if (!with->textures[table])
        with->textures[table] = add_table(module, pair->operands[0], spirv_name(module, table));
    if (spirv_get(module, index)->type != uint)
        index = EMIT(module, Bitcast, uint, index);
    uint32_t low =
        EMIT(module, BitwiseAnd, uint, index, spirv_uint(module, (1u << RHI_SLOT_INDEX_BITS) - 1));
    uint32_t high =
        EMIT(module, ShiftRightLogical, uint, index, spirv_uint(module, RHI_SLOT_INDEX_BITS));
    uint32_t texture = spirv_emit_load(module, point_into(module, with->textures[table], low));
    uint32_t sampler = spirv_emit_load(module, point_to_sampler(with, high));
    return EMIT(module, SampledImage, pair->result, texture, sampler);
}

/* Repeats, just before a use, the steps from the tables to its handle. */
static uint32_t rebuild(rebuilder *with, uint32_t id) {
    spirv_module *module = with->module;
    const instruction *at = without_copies(module, id);
    if (!with->is_derived[id])
        return id;
    if (at->op == SpvOpSampledImage) {
        uint32_t texture = rebuild(with, at->operands[0]);
        return EMIT(module, SampledImage, at->type, texture, rebuild(with, at->operands[1]));
    }
    if (at->op == SpvOpImage)
        return spirv_get(module, rebuild(with, at->operands[0]))->operands[0];
    const instruction *chain = at->op == SpvOpLoad ? without_copies(module, at->operands[0]) : at;
    if (!spirv_is_access_chain(chain) || chain->count != 2 ||
        !is_table_variable(module, spirv_get(module, chain->operands[0])))
        refuse(with);
    SpvOp kind = element_type(module, chain->operands[0])->op;
    if (kind == SpvOpTypeSampledImage)
        return load_pair(with, chain);
    uint32_t pointer = kind == SpvOpTypeSampler
                           ? point_to_sampler(with, chain->operands[1])
                           : point_into(module, chain->operands[0], chain->operands[1]);
    return at == chain ? pointer : spirv_emit_load(module, pointer);
}

static bool passes_handle(const instruction *at) {
    return spirv_is_access_chain(at) || at->op == SpvOpLoad || at->op == SpvOpCopyObject ||
           at->op == SpvOpSampledImage || at->op == SpvOpImage;
}

/* Leaves no table of textures with samplers, and every handle in the block that uses it. */
static void rebuild_handles(rebuilder *with) {
    spirv_module *module = with->module;
    uint32_t bound = module->bound;
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        bool is_affected = false;
        for (uint32_t i = 0; at->is_id && i < at->count; i++)
            is_affected |= at->is_id[i] && with->is_derived[at->operands[i]];
        if (!is_affected)
            continue;
        with->use = module->cursor = at;
        if (passes_handle(at))
            with->is_derived[at->result] = true;
        else if (is_image_operation(at))
            at->operands[0] = rebuild(with, at->operands[0]);
        else
            refuse(with);
    }
    for (uint32_t id = 0; id < bound; id++) {
        instruction *at = with->is_derived[id] ? spirv_get(module, id) : NULL;
        if (at && (at->op != SpvOpVariable || element_type(module, id)->op != SpvOpTypeImage))
            spirv_remove(module, at);
    }
}

void normalize_tables(shader_program *program, shader_stage *stage) {
    spirv_module *module = stage->module;
    rebuilder with = {stage, module, .is_derived = allocate(module->bound * sizeof(bool)),
                      .textures = allocate(module->bound * sizeof(uint32_t))};
    uint32_t count = 0;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!is_table_variable(module, at))
            continue;
        if (!spirv_is_used(module, at->result)) {
            spirv_remove(module, at);
            continue;
        }
        resource table = describe_resource(stage, at->result);
        rhi_binding_type type = table.layout.type;
        if (type == RHI_BINDING_UNIFORM_BUFFER || type == RHI_BINDING_READONLY_TEXEL_BUFFER ||
            type == RHI_BINDING_WRITABLE_TEXEL_BUFFER || table.length ||
            starts_with(spirv_name(module, at->result), "counter.var."))
            refuse_resource(&table, "has no length, and the bindless tables hold only textures, "
                                    "samplers and storage buffers without counters");
        if (++count > RHI_BE_MAX_TABLE_ARRAYS)
            refuse_resource(&table,
                            format_text("is one more than the %d arrays without a length that a "
                                        "stage may use; share one between resources of one type",
                                        RHI_BE_MAX_TABLE_ARRAYS));
        place(module, at->result);
        with.is_derived[at->result] = !is_block_variable(at);
    }
    if (!count)
        return;
    program->package.layout.inputs |= RHI_LAYOUT_BINDLESS;
    rebuild_handles(&with);
    spirv_refresh(module);
}

/* ---- Divergence ----------------------------------------------------------------------------- */

void mark_tables_non_uniform(spirv_module *module) {
    static const SpvCapability capabilities[][2] = {
        [RHI_BE_TABLE_TEXTURES] = {SpvCapabilitySampledImageArrayDynamicIndexing,
                                   SpvCapabilitySampledImageArrayNonUniformIndexing},
        [RHI_BE_TABLE_STORAGE_TEXTURES] = {SpvCapabilityStorageImageArrayDynamicIndexing,
                                           SpvCapabilityStorageImageArrayNonUniformIndexing},
        [RHI_BE_TABLE_BUFFERS] = {SpvCapabilityStorageBufferArrayDynamicIndexing,
                                  SpvCapabilityStorageBufferArrayNonUniformIndexing},
        [RHI_BE_TABLE_SAMPLERS] = {SpvCapabilitySampledImageArrayDynamicIndexing,
                                   SpvCapabilitySampledImageArrayNonUniformIndexing},
    };
    static const char extension[] = "SPV_EXT_descriptor_indexing";
    bool *is_derived = allocate(module->bound * sizeof *is_derived), has_table = false;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!is_table_variable(module, at))
            continue;
        has_table = is_derived[at->result] = true;
        for (size_t i = 0; i < COUNT_OF(*capabilities); i++)
            spirv_add_capability(module, capabilities[binding_of(module, at->result)][i]);
    }
    if (!has_table)
        return;
    spirv_add_capability(module, SpvCapabilityRuntimeDescriptorArray);
    spirv_add_capability(module, SpvCapabilityShaderNonUniform);
    spirv_remove_extension(module, extension);
    spirv_append(module, EXTENSIONS, SpvOpExtension, 0, 0, spirv_with_text(NO_WORDS, extension));
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        bool passes = passes_handle(at) || at->op == SpvOpImageTexelPointer;
        if (!passes || !(is_derived[at->operands[0]] ||
                         (at->op == SpvOpSampledImage && is_derived[at->operands[1]])))
            continue;
        instruction *type = spirv_get(module, at->type);
        if (type->op != SpvOpTypePointer && type->op != SpvOpTypeSampler &&
            !image_type_in(module, type))
            continue;
        is_derived[at->result] = true;
        spirv_decorate(module, at->result, WHOLE, WORDS(SpvDecorationNonUniform));
    }
}
