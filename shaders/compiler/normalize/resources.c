#include "normalize/normalize.h"
#include "spirv/blocks.h"
#include "spirv/images.h"

#include <string.h>

bool is_resource_variable(const instruction *at) {
    return spirv_is_variable(at, SpvStorageClassUniformConstant) ||
           (is_block_variable(at) && !spirv_is_variable(at, SpvStorageClassPushConstant));
}

void refuse_resource(const resource *refused, const char *reason) {
    const char *name =
        *refused->name ? refused->name : format_text("binding %u", (unsigned)refused->wanted);
    fail_at(place_of_word(refused->stage, refused->name), "`%s` %s", name, reason);
}

/* Each of the describing functions gives why the RHI cannot bind it, or null. */

static const char *describe_block(resource *block, const instruction *type) {
    const spirv_module *module = block->stage->module;
    bool is_storage = is_storage_block(module, block->variable);
    uint64_t size = block_size(module, type),
             limit = is_storage ? RHI_MAX_STORAGE_RANGE : RHI_MAX_UNIFORM_RANGE;
    block->layout.min_size = (uint32_t)size;
    block->layout.type = !is_storage ? RHI_BINDING_UNIFORM_BUFFER
                         : block_has_all(module, block->variable, SpvDecorationNonWritable)
                             ? RHI_BINDING_READONLY_BUFFER
                             : RHI_BINDING_WRITABLE_BUFFER;
    if (size > limit)
        return format_text("has %llu bytes, past %s (%llu); %s", (unsigned long long)size,
                           is_storage ? "RHI_MAX_STORAGE_RANGE" : "RHI_MAX_UNIFORM_RANGE",
                           (unsigned long long)limit,
                           is_storage ? "split it" : "move some to a storage buffer");
    return size || is_storage ? NULL : "is empty";
}

static rhi_format storage_format(SpvImageFormat format) {
#define FORMAT(spirv, rhi) [SpvImageFormat##spirv] = RHI_FORMAT_##rhi
#define NORMALISED(spirv, rhi) FORMAT(spirv, rhi##_UNORM), FORMAT(spirv##Snorm, rhi##_SNORM)
#define INTEGER(spirv, rhi) FORMAT(spirv##i, rhi##_SINT), FORMAT(spirv##ui, rhi##_UINT)
#define WIDE(spirv, rhi) INTEGER(spirv, rhi), FORMAT(spirv##f, rhi##_FLOAT)
#define CHANNELS(spirv, rhi)                                                                 \
    NORMALISED(spirv##8, rhi##8), INTEGER(spirv##8, rhi##8), NORMALISED(spirv##16, rhi##16), \
        WIDE(spirv##16, rhi##16), WIDE(spirv##32, rhi##32)
    static const rhi_format formats[] = {
        CHANNELS(R, R),
        CHANNELS(Rg, RG),
        CHANNELS(Rgba, RGBA),
        FORMAT(Rgb10A2, RGB10A2_UNORM),
        FORMAT(R11fG11fB10f, RG11B10_FLOAT),
    };
    return (size_t)format < COUNT_OF(formats) ? formats[format] : 0;
}

static const char *describe_image(resource *image, const instruction *type, bool has_sampler) {
    const uint32_t *shape = type->operands;
    const instruction *scalar = spirv_get(image->stage->module, shape[IMAGE_SCALAR]);
    bool is_storage = shape[IMAGE_SAMPLING] == SAMPLING_STORAGE,
         is_arrayed = shape[IMAGE_IS_ARRAYED];
    rhi_binding_layout *layout = &image->layout;
    *layout = (rhi_binding_layout){
        .type = is_storage    ? RHI_BINDING_STORAGE_TEXTURE
                : has_sampler ? RHI_BINDING_SAMPLED_TEXTURE
                              : RHI_BINDING_TEXTURE,
        .flags = (has_sampler && shape[IMAGE_IS_DEPTH] == 1 ? RHI_BINDING_FLAG_SHADOW : 0) |
                 (shape[IMAGE_IS_MULTISAMPLED] ? RHI_BINDING_FLAG_MULTISAMPLED : 0),
        .scalar = spirv_scalar(scalar),
        .storage_format = is_storage ? storage_format(shape[IMAGE_FORMAT]) : 0,
    };
    switch (shape[IMAGE_DIM]) {
    case SpvDim2D: layout->texture_type = is_arrayed ? RHI_TEXTURE_2D_ARRAY : RHI_TEXTURE_2D; break;
    case SpvDimCube:
        layout->texture_type = is_arrayed ? RHI_TEXTURE_CUBE_ARRAY : RHI_TEXTURE_CUBE;
        break;
    case SpvDim3D: layout->texture_type = RHI_TEXTURE_3D; break;
    case SpvDimBuffer:
        layout->type =
            is_storage ? RHI_BINDING_WRITABLE_TEXEL_BUFFER : RHI_BINDING_READONLY_TEXEL_BUFFER;
        break;
    default: return "is a rectangle texture, which the RHI lacks; use a 2D texture";
    }
    if (!layout->scalar || scalar->operands[0] != 32)
        return "has texels of other than 32-bit numbers, which the RHI lacks";
    if (shape[IMAGE_IS_MULTISAMPLED] && (is_arrayed || is_storage))
        return "is a multisampled array or storage texture, which the RHI lacks";
    if (is_storage && shape[IMAGE_FORMAT] && !layout->storage_format)
        return "has a format that the RHI lacks";
    return NULL;
}

static const char *describe_type(resource *described, instruction *type) {
    const spirv_module *module = described->stage->module;
    uint64_t length = 1;
    if (type->op == SpvOpTypeRuntimeArray)
        type = spirv_part_type(module, type, 0);
    for (; type->op == SpvOpTypeArray && length <= RHI_MAX_BINDINGS;
         type = spirv_part_type(module, type, 0))
        described->length = (uint32_t)(length *= spirv_part_count(module, type));
    if (length > RHI_MAX_BINDINGS)
        return format_text("has more elements than RHI_MAX_BINDINGS (%d); use an array texture, or "
                           "leave out the length to make it bindless",
                           RHI_MAX_BINDINGS);
    switch (type->op) {
    case SpvOpTypeStruct: return describe_block(described, type);
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
        return describe_image(described, image_type_in(module, type),
                              type->op == SpvOpTypeSampledImage);
    case SpvOpTypeAccelerationStructureKHR:
        described->layout.type = RHI_BINDING_READONLY_BUFFER;
        described->layout.flags = RHI_BINDING_FLAG_RAY_SCENE;
        return described->length ? "is an array of acceleration structures; declare each by itself"
                                 : NULL;
    case SpvOpTypeSampler: described->layout.type = RHI_BINDING_SAMPLER; return NULL;
    default: return "is a kind of resource that the RHI lacks";
    }
}

/* GLSL names a block by its type, which it always has, and the others by their variable. */
static void find_names(resource *named, const instruction *type) {
    const spirv_module *module = named->stage->module;
    const char *own = spirv_name(module, named->variable);
    const char *block = type->op == SpvOpTypeStruct ? spirv_name(module, type->result) : "";
    uint32_t generator = module->generator >> 16;
    bool is_glsl = (generator == GENERATOR_GLSLANG || generator == GENERATOR_SHADERC) && *block;
    named->name = is_glsl || !*own ? block : own;
    named->other_name = is_glsl ? own : "";
    if (starts_with(own, "counter.var."))
        named->name = format_text("%s.counter", own + strlen("counter.var."));
}

resource describe_resource(shader_stage *stage, uint32_t variable) {
    const spirv_module *module = stage->module;
    const uint32_t *number = spirv_decoration(module, variable, WHOLE, SpvDecorationBinding);
    resource described = {
        .stage = stage,
        .variable = variable,
        .group = spirv_decoration_or(module, variable, WHOLE, SpvDecorationDescriptorSet, 0),
        .wanted = number ? *number : 0,
        .precedence = number ? 0 : UNNUMBERED,
        .may_be_register =
            stage->language == LANGUAGE_SPIRV && module->generator >> 16 == GENERATOR_DXC,
        .is_used = spirv_is_used(module, variable),
    };
    instruction *type = spirv_pointee(module, variable);
    find_names(&described, spirv_without_arrays(module, type));
    if (stage->language == LANGUAGE_HLSL && described.wanted / REGISTER_SHIFT < UNNUMBERED) {
        described.precedence = described.wanted / REGISTER_SHIFT;
        described.wanted %= REGISTER_SHIFT;
        if (strstr(described.name, ".counter") && !strstr(stage->preprocessed, "counter_binding"))
            described.precedence = UNNUMBERED;
    }
    const char *problem = describe_type(&described, type);
    bool keeps_number = !described.precedence && stage->language != LANGUAGE_SPIRV;
    if (!problem && type->op != SpvOpTypeRuntimeArray &&
        (described.group >= RHI_MAX_BIND_GROUPS ||
         (keeps_number && described.wanted >= RHI_MAX_BINDINGS)))
        problem = format_text("has set %u and binding %u; keep sets below RHI_MAX_BIND_GROUPS (%d) "
                              "and bindings below RHI_MAX_BINDINGS (%d)",
                              (unsigned)described.group, (unsigned)described.wanted,
                              RHI_MAX_BIND_GROUPS, RHI_MAX_BINDINGS);
    if (!problem && (strlen(described.name) >= RHI_PACKAGE_MAX_NAME ||
                     strlen(described.other_name) >= RHI_PACKAGE_MAX_NAME))
        problem = "has too long a name";
    if (problem && described.is_used)
        refuse_resource(&described, problem);
    if (problem)
        described.layout.type = RHI_BINDING_NONE;
    return described;
}
