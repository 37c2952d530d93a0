/* Pipelines and their cache. */
#include "internal.h"

/* It points into itself. */
typedef struct shader_stages {
    VkPipelineShaderStageCreateInfo infos[RHI_STAGE_COUNT];
    uint32_t count;
    VkSpecializationInfo specialization;
    VkSpecializationMapEntry constants[RHI_MAX_CONSTANTS];
} shader_stages;

/* Drivers refuse code with assorted results, of which only running out of memory is defined. */
static rhi_result check_compilation(const rhi_be_device *device, VkResult code, const char *call) {
    return rhi_vk_check_or(device->host, code, call, RHI_ERROR_BAD_DATA);
}

static void describe_constants(const rhi_be_shader *shader, shader_stages *stages) {
    const uint32_t size = sizeof *shader->constants, count = shader->info->constant_count;
    for (uint32_t i = 0; i < count; i++)
        stages->constants[i] =
            (VkSpecializationMapEntry){shader->info->constants[i].id, i * size, size};
    stages->specialization =
        (VkSpecializationInfo){count, stages->constants, count * size, shader->constants};
}

static rhi_result create_stages(rhi_be_device *device, const rhi_be_shader *shader,
                                shader_stages *stages) {
    static const VkShaderStageFlagBits bits[RHI_STAGE_COUNT] = {
        [RHI_STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
        [RHI_STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
        [RHI_STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
        [RHI_STAGE_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
        [RHI_STAGE_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
    };
    const uint32_t spirv_magic = 0x07230203;
    describe_constants(shader, stages);
    for (rhi_stage stage = 0; stage < RHI_STAGE_COUNT; stage++) {
        VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = shader->code[stage].size,
                                         .pCode = shader->code[stage].data};
        if (info.codeSize == 0)
            continue;
        if (info.codeSize % 4 != 0 || info.pCode[0] != spirv_magic)
            return RHI_VK_FAIL(device->host, RHI_ERROR_BAD_DATA, "the shader's code is not SPIR-V");
        uint32_t *patched = NULL;
        if (device->is_lavapipe) {
            patched =
                rhi_lavapipe_patch(device->host, device->shader_faults, info.pCode, &info.codeSize);
            if (!patched)
                return RHI_ERROR_OUT_OF_MEMORY;
            info.pCode = patched;
        }
        VkShaderModule module;
        VkResult code = device->vk.vkCreateShaderModule(device->handle, &info, NULL, &module);
        device->host->free(device->host, patched);
        if (code != VK_SUCCESS)
            return check_compilation(device, code, "vkCreateShaderModule");
        stages->infos[stages->count++] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = bits[stage],
            .module = module,
            .pName = "main",
            .pSpecializationInfo = shader->info->constant_count ? &stages->specialization : NULL,
        };
    }
    return RHI_OK;
}

static void destroy_stages(rhi_be_device *device, const shader_stages *stages) {
    for (uint32_t i = 0; i < stages->count; i++)
        device->vk.vkDestroyShaderModule(device->handle, stages->infos[i].module, NULL);
}

/* Takes over `handle`. */
static rhi_result wrap_pipeline(rhi_be_device *device, VkPipeline handle,
                                const rhi_vk_bind_target *target, const char *label,
                                rhi_be_pipeline **pipeline) {
    *pipeline = rhi_vk_allocate(device, sizeof **pipeline);
    if (!*pipeline) {
        device->vk.vkDestroyPipeline(device->handle, handle, NULL);
        return RHI_ERROR_OUT_OF_MEMORY;
    }
    **pipeline = (rhi_be_pipeline){handle, *target};
    rhi_vk_set_name(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)handle, label);
    return RHI_OK;
}

/* ---- Fixed-function state. These structs point into themselves. ---- */

typedef struct vertex_input {
    VkPipelineVertexInputStateCreateInfo info;
    VkVertexInputAttributeDescription attributes[RHI_MAX_VERTEX_ATTRIBUTES];
    VkVertexInputBindingDescription buffers[RHI_MAX_VERTEX_BUFFERS];
} vertex_input;

static void describe_vertex_input(const rhi_graphics_pipeline_desc *desc, vertex_input *input) {
    input->info = (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .pVertexBindingDescriptions = input->buffers,
        .pVertexAttributeDescriptions = input->attributes,
    };
    bool described[RHI_MAX_VERTEX_BUFFERS] = {0};
    for (uint32_t location = 0; location < RHI_MAX_VERTEX_ATTRIBUTES; location++) {
        const rhi_vertex_attribute *attribute = &desc->attributes[location];
        if (attribute->format == RHI_FORMAT_NONE)
            continue;
        uint32_t slot = attribute->buffer;
        input->attributes[input->info.vertexAttributeDescriptionCount++] =
            (VkVertexInputAttributeDescription){location, slot, rhi_vk_format(attribute->format),
                                                attribute->offset};
        if (described[slot])
            continue;
        described[slot] = true;
        const rhi_vertex_buffer_layout *buffer = &desc->vertex_buffers[slot];
        input->buffers[input->info.vertexBindingDescriptionCount++] =
            (VkVertexInputBindingDescription){slot, buffer->stride,
                                              buffer->per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE
                                                                   : VK_VERTEX_INPUT_RATE_VERTEX};
    }
}

typedef struct rasterization {
    VkPipelineRasterizationStateCreateInfo info;
    VkPipelineRasterizationDepthClipStateCreateInfoEXT clip;
    VkPipelineRasterizationLineStateCreateInfoEXT lines;
} rasterization;

static void describe_rasterization(const rhi_be_device *device,
                                   const rhi_graphics_pipeline_desc *desc, rasterization *state) {
    static const VkCullModeFlags culls[] = {
        [RHI_CULL_NONE] = VK_CULL_MODE_NONE,
        [RHI_CULL_BACK] = VK_CULL_MODE_BACK_BIT,
        [RHI_CULL_FRONT] = VK_CULL_MODE_FRONT_BIT,
    };
    const rhi_raster_state *raster = &desc->raster;
    bool triangles =
        desc->topology == RHI_TOPOLOGY_TRIANGLES || desc->topology == RHI_TOPOLOGY_TRIANGLE_STRIP;
    state->info = (VkPipelineRasterizationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = raster->depth_clamp,
        .polygonMode = raster->wireframe ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
        .cullMode = culls[raster->cull],
        .frontFace =
            raster->clockwise_front ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .depthBiasEnable = triangles && (desc->depth.bias != 0 || desc->depth.bias_slope != 0),
        .depthBiasConstantFactor = (float)desc->depth.bias,
        .depthBiasClamp = desc->depth.bias_clamp,
        .depthBiasSlopeFactor = desc->depth.bias_slope,
        .lineWidth = 1,
    };
    /* Depth that a shader or a bias puts outside 0..1 is undefined unless it is clamped, and plain
     * Vulkan cannot clamp and clip at once. */
    if (device->has_depth_clip) {
        state->clip = (VkPipelineRasterizationDepthClipStateCreateInfoEXT){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
            .depthClipEnable = !raster->depth_clamp,
        };
        state->info.depthClampEnable = VK_TRUE;
        state->info.pNext = &state->clip;
    }
    /* The default shape of a line differs between drivers; this one is that of the other APIs. */
    if (device->has_bresenham_lines && (!triangles || raster->wireframe) &&
        desc->sample_count == 1 && !raster->alpha_to_coverage) {
        state->lines = (VkPipelineRasterizationLineStateCreateInfoEXT){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
            .pNext = state->info.pNext,
            .lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT,
        };
        state->info.pNext = &state->lines;
    }
}

_Static_assert((int)RHI_STENCIL_DECREMENT_WRAP == (int)VK_STENCIL_OP_DECREMENT_AND_WRAP &&
                   (int)RHI_BLEND_MAX == (int)VK_BLEND_OP_MAX &&
                   (int)RHI_CHANNEL_A == (int)VK_COLOR_COMPONENT_A_BIT,
               "these enums are converted by casting");

static VkStencilOpState stencil_face(const rhi_stencil_state *state, const rhi_stencil_face *face) {
    return (VkStencilOpState){
        .failOp = (VkStencilOp)face->fail,
        .passOp = (VkStencilOp)face->pass,
        .depthFailOp = (VkStencilOp)face->depth_fail,
        .compareOp = rhi_vk_compare(face->compare),
        .compareMask = state->read_mask,
        .writeMask = state->write_mask,
    };
}

static VkPipelineDepthStencilStateCreateInfo depth_stencil(const rhi_graphics_pipeline_desc *desc) {
    VkPipelineDepthStencilStateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = desc->depth.compare != RHI_COMPARE_OFF,
        .depthWriteEnable = desc->depth.write,
        .depthCompareOp = rhi_vk_compare(desc->depth.compare),
        .stencilTestEnable = desc->stencil.front.compare != RHI_COMPARE_OFF,
    };
    if (info.stencilTestEnable) {
        info.front = stencil_face(&desc->stencil, &desc->stencil.front);
        info.back = stencil_face(&desc->stencil, &desc->stencil.back);
    }
    return info;
}

static bool replaces(const rhi_blend *blend) {
    return blend->source == RHI_FACTOR_ONE && blend->dest == RHI_FACTOR_ZERO &&
           blend->op == RHI_BLEND_ADD;
}

static VkPipelineColorBlendAttachmentState blend_state(const rhi_color_state *target) {
    static const VkBlendFactor factors[] = {
        [RHI_FACTOR_ZERO] = VK_BLEND_FACTOR_ZERO,
        [RHI_FACTOR_ONE] = VK_BLEND_FACTOR_ONE,
        [RHI_FACTOR_SOURCE_COLOR] = VK_BLEND_FACTOR_SRC_COLOR,
        [RHI_FACTOR_ONE_MINUS_SOURCE_COLOR] = VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
        [RHI_FACTOR_SOURCE_ALPHA] = VK_BLEND_FACTOR_SRC_ALPHA,
        [RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA] = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        [RHI_FACTOR_DEST_COLOR] = VK_BLEND_FACTOR_DST_COLOR,
        [RHI_FACTOR_ONE_MINUS_DEST_COLOR] = VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
        [RHI_FACTOR_DEST_ALPHA] = VK_BLEND_FACTOR_DST_ALPHA,
        [RHI_FACTOR_ONE_MINUS_DEST_ALPHA] = VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
        [RHI_FACTOR_CONSTANT] = VK_BLEND_FACTOR_CONSTANT_COLOR,
        [RHI_FACTOR_ONE_MINUS_CONSTANT] = VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
        [RHI_FACTOR_SOURCE_ALPHA_SATURATE] = VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
        [RHI_FACTOR_SOURCE1_COLOR] = VK_BLEND_FACTOR_SRC1_COLOR,
        [RHI_FACTOR_ONE_MINUS_SOURCE1_COLOR] = VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
        [RHI_FACTOR_SOURCE1_ALPHA] = VK_BLEND_FACTOR_SRC1_ALPHA,
        [RHI_FACTOR_ONE_MINUS_SOURCE1_ALPHA] = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA,
    };
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = !replaces(&target->color) || !replaces(&target->alpha),
        .srcColorBlendFactor = factors[target->color.source],
        .dstColorBlendFactor = factors[target->color.dest],
        .colorBlendOp = (VkBlendOp)target->color.op,
        .srcAlphaBlendFactor = factors[target->alpha.source],
        .dstAlphaBlendFactor = factors[target->alpha.dest],
        .alphaBlendOp = (VkBlendOp)target->alpha.op,
        .colorWriteMask = RHI_CHANNEL_ALL & ~target->preserve,
    };
}

typedef struct target_state {
    VkPipelineRenderingCreateInfo rendering;
    VkPipelineColorBlendStateCreateInfo blending;
    VkFormat formats[RHI_MAX_COLOR_TARGETS];
    VkPipelineColorBlendAttachmentState blends[RHI_MAX_COLOR_TARGETS];
} target_state;

static void describe_targets(const rhi_graphics_pipeline_desc *desc, target_state *targets) {
    uint32_t count = 0;
    for (; count < RHI_MAX_COLOR_TARGETS && desc->colors[count].format; count++) {
        targets->formats[count] = rhi_vk_format(desc->colors[count].format);
        targets->blends[count] = blend_state(&desc->colors[count]);
    }
    VkFormat depth = rhi_vk_format(desc->depth_format);
    targets->rendering = (VkPipelineRenderingCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = count,
        .pColorAttachmentFormats = targets->formats,
        .depthAttachmentFormat = depth,
        .stencilAttachmentFormat =
            rhi_format_has_stencil(desc->depth_format) ? depth : VK_FORMAT_UNDEFINED,
    };
    targets->blending = (VkPipelineColorBlendStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = count,
        .pAttachments = targets->blends,
    };
}

/* ---- Pipelines ---- */

static rhi_result compile_graphics(rhi_be_device *device, const rhi_graphics_pipeline_desc *desc,
                                   const shader_stages *stages, VkPipelineLayout layout,
                                   VkPipeline *pipeline) {
    static const VkPrimitiveTopology topologies[] = {
        [RHI_TOPOLOGY_TRIANGLES] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        [RHI_TOPOLOGY_TRIANGLE_STRIP] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
        [RHI_TOPOLOGY_LINES] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
        [RHI_TOPOLOGY_LINE_STRIP] = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
        [RHI_TOPOLOGY_POINTS] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    };
    static const VkDynamicState dynamic_states[] = {
        VK_DYNAMIC_STATE_VIEWPORT,
        VK_DYNAMIC_STATE_SCISSOR,
        VK_DYNAMIC_STATE_STENCIL_REFERENCE,
        VK_DYNAMIC_STATE_BLEND_CONSTANTS,
    };
    static const VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = RHI_VK_COUNT_OF(dynamic_states),
        .pDynamicStates = dynamic_states,
    };
    static const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1,
    };
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = topologies[desc->topology],
        .primitiveRestartEnable = desc->primitive_restart != RHI_RESTART_NONE,
    };
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)desc->sample_count,
        .alphaToCoverageEnable = desc->raster.alpha_to_coverage,
    };
    const VkPipelineDepthStencilStateCreateInfo depth = depth_stencil(desc);
    bool has_vertices = stages->infos[0].stage == VK_SHADER_STAGE_VERTEX_BIT;
    vertex_input input;
    rasterization raster;
    target_state targets;
    describe_vertex_input(desc, &input);
    describe_rasterization(device, desc, &raster);
    describe_targets(desc, &targets);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &targets.rendering,
        .stageCount = stages->count,
        .pStages = stages->infos,
        .pVertexInputState = has_vertices ? &input.info : NULL,
        .pInputAssemblyState = has_vertices ? &assembly : NULL,
        .pViewportState = &viewport,
        .pRasterizationState = &raster.info,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &depth,
        .pColorBlendState = &targets.blending,
        .pDynamicState = &dynamic,
        .layout = layout,
    };
    VkResult code = device->vk.vkCreateGraphicsPipelines(device->handle, device->pipeline_cache, 1,
                                                         &info, NULL, pipeline);
    return check_compilation(device, code, "vkCreateGraphicsPipelines");
}

rhi_result rhi_vk_graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                           const rhi_graphics_pipeline_desc *desc,
                                           rhi_be_pipeline **pipeline) {
    const rhi_vk_bind_target *target = &shader->layout->graphics;
    shader_stages stages = {0};
    VkPipeline handle = VK_NULL_HANDLE;
    rhi_result result = create_stages(device, shader, &stages);
    if (result == RHI_OK)
        result = compile_graphics(device, desc, &stages, target->layout, &handle);
    destroy_stages(device, &stages);
    return result == RHI_OK ? wrap_pipeline(device, handle, target, desc->label, pipeline) : result;
}

rhi_result rhi_vk_compute_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                          const rhi_compute_pipeline_desc *desc,
                                          rhi_be_pipeline **pipeline) {
    const rhi_vk_bind_target *target = &shader->layout->compute;
    shader_stages stages = {0};
    VkPipeline handle = VK_NULL_HANDLE;
    rhi_result result = create_stages(device, shader, &stages);
    if (result == RHI_OK) {
        const VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = stages.infos[0],
            .layout = target->layout,
        };
        VkResult code = device->vk.vkCreateComputePipelines(device->handle, device->pipeline_cache,
                                                            1, &info, NULL, &handle);
        result = check_compilation(device, code, "vkCreateComputePipelines");
    }
    destroy_stages(device, &stages);
    return result == RHI_OK ? wrap_pipeline(device, handle, target, desc->label, pipeline) : result;
}

void rhi_vk_pipeline_destroy(rhi_be_device *device, rhi_be_pipeline *pipeline) {
    device->vk.vkDestroyPipeline(device->handle, pipeline->handle, NULL);
    rhi_vk_free(device, pipeline);
}

rhi_result rhi_vk_pipeline_cache_save(rhi_be_device *device, void *data, size_t *size) {
    VkResult code =
        device->vk.vkGetPipelineCacheData(device->handle, device->pipeline_cache, size, data);
    if (code == VK_INCOMPLETE)
        return RHI_VK_FAIL(device->host, RHI_ERROR_INVALID_ARGUMENT,
                           "the pipeline cache does not fit; ask for its size first");
    return rhi_vk_check(device->host, code, "vkGetPipelineCacheData");
}
