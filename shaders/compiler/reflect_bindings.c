#include "program.h"

#include <string.h>

#define DYNAMIC_PRAGMA "#pragma dynamic_offset"

typedef const spvc_reflected_resource *resource;

static spvc_type type_of(const cross_stage *cross, spvc_type_id id) {
    return spvc_compiler_get_type_handle(cross->compiler, id);
}

static uint32_t block_size(const cross_stage *cross, resource block, size_t limit,
                           const char *limit_name) {
    size_t size;
    cross_check(cross, spvc_compiler_get_declared_struct_size(
                           cross->compiler, type_of(cross, block->base_type_id), &size));
    if (size > limit)
        refuse_resource(cross, block,
                        format_text("has %zu bytes, past %s (%zu); move some to a storage buffer",
                                    size, limit_name, limit));
    return (uint32_t)size;
}

static rhi_binding_layout describe_uniform_buffer(const cross_stage *cross, resource block) {
    check_block_layout(cross, block);
    return (rhi_binding_layout){
        .type = RHI_BINDING_UNIFORM_BUFFER,
        .min_size = block_size(cross, block, RHI_MAX_UNIFORM_RANGE, "RHI_MAX_UNIFORM_RANGE"),
    };
}

static rhi_binding_layout describe_storage_buffer(const cross_stage *cross, resource block) {
    rhi_binding_layout layout = {
        .type = RHI_BINDING_WRITABLE_BUFFER,
        .min_size = block_size(cross, block, RHI_MAX_STORAGE_RANGE, "RHI_MAX_STORAGE_RANGE"),
    };
    const SpvDecoration *decorations;
    size_t count;
    cross_check(cross, spvc_compiler_get_buffer_block_decorations(cross->compiler, block->id,
                                                                  &decorations, &count));
    for (size_t i = 0; i < count; i++)
        if (decorations[i] == SpvDecorationNonWritable)
            layout.type = RHI_BINDING_READONLY_BUFFER;
    return layout;
}

rhi_scalar scalar_of(spvc_type type) {
    spvc_basetype base = spvc_type_get_basetype(type);
    return base == SPVC_BASETYPE_INT32    ? RHI_SCALAR_SINT
           : base == SPVC_BASETYPE_UINT32 ? RHI_SCALAR_UINT
                                          : RHI_SCALAR_FLOAT;
}

static rhi_binding_layout describe_sampled_texture(const cross_stage *cross, resource texture) {
    spvc_type type = type_of(cross, texture->base_type_id);
    bool arrayed = spvc_type_get_image_arrayed(type);
    rhi_binding_layout layout = {
        .type = RHI_BINDING_SAMPLED_TEXTURE,
        .flags = (spvc_type_get_image_is_depth(type) ? RHI_BINDING_FLAG_SHADOW : 0) |
                 (spvc_type_get_image_multisampled(type) ? RHI_BINDING_FLAG_MULTISAMPLED : 0),
        .scalar = scalar_of(type_of(cross, spvc_type_get_image_sampled_type(type))),
    };
    switch (spvc_type_get_image_dimension(type)) {
    case SpvDim2D: layout.texture_type = arrayed ? RHI_TEXTURE_2D_ARRAY : RHI_TEXTURE_2D; break;
    case SpvDimCube:
        layout.texture_type = arrayed ? RHI_TEXTURE_CUBE_ARRAY : RHI_TEXTURE_CUBE;
        break;
    case SpvDim3D: layout.texture_type = RHI_TEXTURE_3D; break;
    default:
        refuse_resource(cross, texture,
                        "is a 1D, rectangle or buffer texture, which the RHI lacks; use a 2D "
                        "texture or a storage buffer");
    }
    if (arrayed && layout.flags & RHI_BINDING_FLAG_MULTISAMPLED)
        refuse_resource(cross, texture, "is a multisampled array, which the RHI lacks; use 2DMS");
    return layout;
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

static rhi_binding_layout describe_storage_texture(const cross_stage *cross, resource image) {
    rhi_binding_layout layout = describe_sampled_texture(cross, image);
    layout.type = RHI_BINDING_STORAGE_TEXTURE;
    layout.storage_format =
        storage_format(spvc_type_get_image_storage_format(type_of(cross, image->base_type_id)));
    if (!layout.storage_format)
        refuse_resource(cross, image, "needs a format that the RHI has, such as layout(rgba8)");
    if (layout.flags || layout.texture_type == RHI_TEXTURE_CUBE ||
        layout.texture_type == RHI_TEXTURE_CUBE_ARRAY)
        refuse_resource(cross, image,
                        "is a cube or multisampled image, which Direct3D lacks; use image2DArray");
    return layout;
}

static rhi_binding_layout *layout_of(shader_program *program, const cross_stage *cross,
                                     resource variable, const char ***name) {
    unsigned group =
        spvc_compiler_get_decoration(cross->compiler, variable->id, SpvDecorationDescriptorSet);
    unsigned binding =
        spvc_compiler_get_decoration(cross->compiler, variable->id, SpvDecorationBinding);
    if (group >= RHI_MAX_BIND_GROUPS || binding >= RHI_MAX_BINDINGS)
        refuse_resource(cross, variable,
                        format_text("has set %u and binding %u; keep sets below "
                                    "RHI_MAX_BIND_GROUPS (%d) and bindings below "
                                    "RHI_MAX_BINDINGS (%d)",
                                    group, binding, RHI_MAX_BIND_GROUPS, RHI_MAX_BINDINGS));
    if (name)
        *name = &program->package.binding_names[group][binding];
    return &program->package.layout.groups[group][binding];
}

static void check_limits(const shader_program *program, const cross_stage *cross, resource last) {
    const char *limit = rhi_package_exceeded_limit(&program->package.layout);
    if (limit)
        refuse_resource(cross, last,
                        format_text("is one more than %s allows; merge some, or declare only "
                                    "those in use",
                                    limit));
}

static void add_binding(shader_program *program, const cross_stage *cross, resource variable,
                        rhi_binding_layout layout) {
    if (spvc_type_get_num_array_dimensions(type_of(cross, variable->type_id)))
        refuse_resource(cross, variable,
                        "is an array of descriptors, which is not portable; use an array texture, "
                        "or an array inside one buffer");
    const char **name;
    rhi_binding_layout *merged = layout_of(program, cross, variable, &name);
    if (*name && strcmp(*name, variable->name) != 0)
        refuse_resource(cross, variable,
                        format_text("has the set and binding of `%s`; give it its own", *name));
    if (strlen(variable->name) >= RHI_PACKAGE_MAX_NAME)
        refuse_resource(cross, variable, "has too long a name");
    layout.flags |= merged->flags & RHI_BINDING_FLAG_DYNAMIC;
    if (*name && memcmp(merged, &layout, sizeof layout) != 0)
        refuse_resource(cross, variable,
                        "differs between the stages; declare it once, outside their #ifdefs");
    *name = variable->name;
    *merged = layout;
    check_limits(program, cross, variable);
}

static resource find_block(const cross_stage *cross, const char *name) {
    for (int storage = 0; storage < 2; storage++) {
        resource_list blocks = cross_list(cross, cross->declared,
                                          storage ? SPVC_RESOURCE_TYPE_STORAGE_BUFFER
                                                  : SPVC_RESOURCE_TYPE_UNIFORM_BUFFER);
        for (size_t i = 0; i < blocks.count; i++)
            if (!strcmp(blocks.items[i].name, name))
                return &blocks.items[i];
    }
    return NULL;
}

static void mark_dynamic_buffers(shader_program *program, const cross_stage *stages,
                                 const char *text) {
    for (const char *at = text; (at = strstr(at, DYNAMIC_PRAGMA)) != NULL;) {
        uint32_t line = line_number(text, at);
        const char *name = skip_spaces(next_line(&at) + strlen(DYNAMIC_PRAGMA));
        bool found = false;
        EACH_STAGE (stage, program) {
            resource block = find_block(&stages[stage], name);
            if (!block)
                continue;
            found = true;
            layout_of(program, &stages[stage], block, NULL)->flags |= RHI_BINDING_FLAG_DYNAMIC;
            check_limits(program, &stages[stage], block);
        }
        if (!found)
            source_error(&program->source, line,
                         "no uniform or buffer block is named `%s`; give one block's own name, "
                         "not its instance's",
                         name);
    }
}

static void refuse_any(const cross_stage *cross, spvc_resource_type type, const char *reason) {
    resource_list list = cross_list(cross, cross->declared, type);
    if (list.count)
        refuse_resource(cross, list.items, reason);
}

static void refuse_vertex_writes(shader_program *program, const cross_stage *cross) {
    spvc_resources used;
    cross_check(cross, spvc_compiler_create_shader_resources_for_active_variables(
                           cross->compiler, &used, cross_used_variables(cross)));
    resource_list buffers = cross_list(cross, used, SPVC_RESOURCE_TYPE_STORAGE_BUFFER);
    for (size_t i = 0; i < buffers.count; i++)
        if (layout_of(program, cross, &buffers.items[i], NULL)->type != RHI_BINDING_READONLY_BUFFER)
            refuse_resource(cross, &buffers.items[i],
                            "is writable and used in the vertex stage; make it readonly, and "
                            "write from a compute or fragment stage");
    resource_list images = cross_list(cross, used, SPVC_RESOURCE_TYPE_STORAGE_IMAGE);
    if (images.count)
        refuse_resource(cross, images.items,
                        "is a storage image used in the vertex stage; read it through a sampler, "
                        "and write from a compute or fragment stage");
}

static void reflect_stage(shader_program *program, const cross_stage *cross) {
    static const struct {
        spvc_resource_type type;
        rhi_binding_layout (*describe)(const cross_stage *cross, resource variable);
    } kinds[] = {
        {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, describe_uniform_buffer},
        {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, describe_storage_buffer},
        {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, describe_sampled_texture},
        {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, describe_storage_texture},
    };
    const char *separate = "is a separate texture or sampler; combine them, as in sampler2D";
    refuse_any(cross, SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, separate);
    refuse_any(cross, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, separate);
    refuse_any(cross, SPVC_RESOURCE_TYPE_SUBPASS_INPUT,
               "is a subpass input; use texelFetch in a later pass");
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        resource_list list = cross_list(cross, cross->declared, kinds[kind].type);
        for (resource at = list.items; at != list.items + list.count; at++)
            add_binding(program, cross, at, kinds[kind].describe(cross, at));
    }
    if (cross->stage == RHI_STAGE_VERTEX)
        refuse_vertex_writes(program, cross);

    resource_list push = cross_list(cross, cross->declared, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    if (push.count) {
        check_block_layout(cross, push.items);
        uint32_t size = block_size(cross, push.items, RHI_MAX_PUSH_CONSTANT_BYTES,
                                   "RHI_MAX_PUSH_CONSTANT_BYTES");
        if (size > program->package.layout.push_constant_size)
            program->package.layout.push_constant_size = size;
    }
}

void reflect_bindings(shader_program *program, const cross_stage stages[RHI_STAGE_COUNT]) {
    EACH_STAGE (stage, program) {
        reflect_stage(program, &stages[stage]);
    }
    EACH_STAGE (stage, program) {
        mark_dynamic_buffers(program, stages, program->preprocessed[stage]);
    }
}
