/* The workload in hand-written Vulkan, as fast as it is commonly written: volk's device table, so
 * that no call passes through the loader; a transient pool a thread, reset whole; and every
 * resource and constant visible only to the stage that reads it. */
#define VOLK_IMPLEMENTATION
#include <volk.h>

#include "bench.h"
#include "draw.glsl.h"

#define REQUIRE(call) require(call, #call)

static void require(VkResult result, const char *call) {
    if (result != VK_SUCCESS)
        bench_fail(EXIT_UNAVAILABLE, "%s failed with VkResult %d", call, (int)result);
}

/* ---- The graphics queue and its command buffers ---- */

typedef struct context {
    struct VolkDeviceTable vk;
    VkDevice device;
    VkQueue queue;
    VkFence fence;
    uint32_t lane_count;
    VkCommandPool pools[MAX_LANES];
    VkCommandBuffer buffers[MAX_LANES];
} context;

static uint32_t graphics_family(VkPhysicalDevice adapter) {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, families);
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while (family + 1 < count && (families[family].queueFlags & needed) != needed)
        family++;
    return family;
}

static void context_create(context *self, rhi_device *device, uint32_t lane_count) {
    rhi_native_device native = rhi_device_get_native(device);
    self->device = (VkDevice)(uintptr_t)native.device;
    self->queue = (VkQueue)(uintptr_t)native.queues[RHI_QUEUE_GRAPHICS];
    self->lane_count = lane_count;
    REQUIRE(volkInitialize());
    volkLoadInstanceOnly((VkInstance)(uintptr_t)native.instance);
    volkLoadDeviceTable(&self->vk, self->device);

    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    REQUIRE(self->vk.vkCreateFence(self->device, &fence, NULL, &self->fence));
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
        .queueFamilyIndex = graphics_family((VkPhysicalDevice)(uintptr_t)native.adapter),
    };
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        REQUIRE(self->vk.vkCreateCommandPool(self->device, &pool, NULL, &self->pools[lane]));
        const VkCommandBufferAllocateInfo buffer = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = self->pools[lane],
            .commandBufferCount = 1,
        };
        REQUIRE(self->vk.vkAllocateCommandBuffers(self->device, &buffer, &self->buffers[lane]));
    }
}

static void context_destroy(context *self) {
    for (uint32_t lane = 0; lane < self->lane_count; lane++)
        self->vk.vkDestroyCommandPool(self->device, self->pools[lane], NULL);
    self->vk.vkDestroyFence(self->device, self->fence, NULL);
}

/* Begins with a barrier after earlier writes by `stages`. */
static VkCommandBuffer context_begin(context *self, uint32_t lane, VkPipelineStageFlags stages) {
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT};
    VkCommandBuffer commands = self->buffers[lane];
    REQUIRE(self->vk.vkResetCommandPool(self->device, self->pools[lane], 0));
    REQUIRE(self->vk.vkBeginCommandBuffer(commands, &begin));
    self->vk.vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
    return commands;
}

static void context_run(context *self) {
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = self->lane_count,
                                 .pCommandBuffers = self->buffers};
    REQUIRE(self->vk.vkQueueSubmit(self->queue, 1, &submit, self->fence));
    REQUIRE(self->vk.vkWaitForFences(self->device, 1, &self->fence, VK_TRUE, UINT64_MAX));
    REQUIRE(self->vk.vkResetFences(self->device, 1, &self->fence));
}

/* ---- Drawing ---- */

typedef struct vulkan_variant {
    stage stage;
    context context;
    VkBuffer vertices, indices;
    VkImageView target;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkPipelineLayout layout;
    VkPipeline pipelines[PIPELINE_COUNT];
    VkDescriptorSet materials[MATERIAL_COUNT];
} vulkan_variant;

static void record(recorder *base, uint32_t lane) {
    vulkan_variant *self = (vulkan_variant *)base;
    const workload *work = self->stage.work;
    const struct VolkDeviceTable *vk = &self->context.vk;
    VkCommandBuffer commands =
        context_begin(&self->context, lane, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT);
    const VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = self->target,
        .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
    };
    const VkRenderingInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea.extent = {TARGET_EXTENT, TARGET_EXTENT},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    vk->vkCmdBeginRendering(commands, &pass);
    vk->vkCmdBindVertexBuffers(commands, 0, 1, &self->vertices, &(VkDeviceSize){0});
    vk->vkCmdBindIndexBuffer(commands, self->indices, 0, VK_INDEX_TYPE_UINT16);
    for (uint32_t first = 0; first < work->draw_count; first += DRAWS_PER_MATERIAL) {
        if (first % DRAWS_PER_PIPELINE == 0)
            vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                  self->pipelines[pipeline_of(first)]);
        vk->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->layout, 0, 1,
                                    &self->materials[material_of(first)], 0, NULL);
        for (uint32_t i = first; i < first + DRAWS_PER_MATERIAL; i++) {
            vk->vkCmdPushConstants(commands, self->layout, VK_SHADER_STAGE_VERTEX_BIT, 0,
                                   sizeof(draw_constants), &work->constants[i]);
            vk->vkCmdDrawIndexed(commands, 3, 1, work->draws[i].first_index, 0, 0);
        }
    }
    vk->vkCmdEndRendering(commands);
    REQUIRE(vk->vkEndCommandBuffer(commands));
}

static void create_materials(vulkan_variant *self) {
    const struct VolkDeviceTable *vk = &self->context.vk;
    VkDevice device = self->context.device;
    const VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                                     VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
    };
    REQUIRE(vk->vkCreateDescriptorSetLayout(device, &set_layout, NULL, &self->set_layout));
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = MATERIAL_COUNT,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MATERIAL_COUNT},
    };
    REQUIRE(vk->vkCreateDescriptorPool(device, &pool, NULL, &self->set_pool));
    const VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = self->set_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &self->set_layout,
    };
    VkBuffer buffer = (VkBuffer)rhi_buffer_get_native(self->stage.device, self->stage.materials);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++) {
        REQUIRE(vk->vkAllocateDescriptorSets(device, &set, &self->materials[i]));
        const VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = self->materials[i],
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
            .pBufferInfo =
                &(VkDescriptorBufferInfo){buffer, i * sizeof(material), sizeof(float[4])},
        };
        vk->vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

static VkPipelineShaderStageCreateInfo create_stage(const context *gpu, rhi_stage which,
                                                    VkShaderStageFlagBits bit) {
    rhi_bytes code = package_spirv(RHI_BYTES(draw_package), which);
    const VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = code.size,
                                             .pCode = code.data};
    VkPipelineShaderStageCreateInfo info = {.sType =
                                                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = bit,
                                            .pName = "main"};
    REQUIRE(gpu->vk.vkCreateShaderModule(gpu->device, &module, NULL, &info.module));
    return info;
}

static void create_pipelines(vulkan_variant *self) {
    const context *gpu = &self->context;
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &self->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(draw_constants)},
    };
    REQUIRE(gpu->vk.vkCreatePipelineLayout(gpu->device, &layout, NULL, &self->layout));

    const VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(gpu, RHI_STAGE_VERTEX, VK_SHADER_STAGE_VERTEX_BIT),
        create_stage(gpu, RHI_STAGE_FRAGMENT, VK_SHADER_STAGE_FRAGMENT_BIT),
    };
    const VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM},
    };
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions =
            &(VkVertexInputBindingDescription){.stride = sizeof(float[3])},
        .vertexAttributeDescriptionCount = 1,
        .pVertexAttributeDescriptions =
            &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32_SFLOAT},
    };
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, TARGET_EXTENT, TARGET_EXTENT, -TARGET_EXTENT, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {TARGET_EXTENT, TARGET_EXTENT}},
    };
    const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineColorBlendAttachmentState target = {0};
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &target,
    };
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = self->layout,
    };
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++) {
        target.colorWriteMask = channels_written(i);
        REQUIRE(gpu->vk.vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                  &self->pipelines[i]));
    }
    for (uint32_t i = 0; i < info.stageCount; i++)
        gpu->vk.vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
}

static void run(recorder *base) {
    context_run(&((vulkan_variant *)base)->context);
}

static void destroy(recorder *base) {
    vulkan_variant *self = (vulkan_variant *)base;
    context *gpu = &self->context;
    context_destroy(gpu);
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++)
        gpu->vk.vkDestroyPipeline(gpu->device, self->pipelines[i], NULL);
    gpu->vk.vkDestroyPipelineLayout(gpu->device, self->layout, NULL);
    gpu->vk.vkDestroyDescriptorPool(gpu->device, self->set_pool, NULL);
    gpu->vk.vkDestroyDescriptorSetLayout(gpu->device, self->set_layout, NULL);
    gpu->vk.vkDestroyImageView(gpu->device, self->target, NULL);
    stage_destroy(&self->stage);
    free(self);
}

recorder *vulkan_recorder(const options *given, const workload *work, uint32_t lane_count) {
    vulkan_variant *self = bench_allocate(sizeof *self);
    stage *set = &self->stage;
    stage_create(set, &given->device, work, lane_count);
    set->base = (recorder){record, run, set->base.read, destroy};
    context_create(&self->context, set->device, lane_count);
    self->vertices = (VkBuffer)rhi_buffer_get_native(set->device, set->vertices);
    self->indices = (VkBuffer)rhi_buffer_get_native(set->device, set->indices);
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = (VkImage)rhi_texture_get_native(set->device, set->target),
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    REQUIRE(self->context.vk.vkCreateImageView(self->context.device, &view, NULL, &self->target));
    create_materials(self);
    create_pipelines(self);
    return &set->base;
}

/* ---- Uploading ---- */

typedef struct vulkan_copies {
    copier base;
    context context;
    rhi_device *device;
} vulkan_copies;

static void copy(copier *base, rhi_buffer dest, rhi_buffer staging, uint64_t size) {
    vulkan_copies *self = (vulkan_copies *)base;
    const struct VolkDeviceTable *vk = &self->context.vk;
    VkCommandBuffer commands = context_begin(&self->context, 0, VK_PIPELINE_STAGE_TRANSFER_BIT);
    vk->vkCmdCopyBuffer(commands, (VkBuffer)rhi_buffer_get_native(self->device, staging),
                        (VkBuffer)rhi_buffer_get_native(self->device, dest), 1,
                        &(VkBufferCopy){.size = size});
    REQUIRE(vk->vkEndCommandBuffer(commands));
    context_run(&self->context);
}

static void destroy_copier(copier *base) {
    context_destroy(&((vulkan_copies *)base)->context);
    free(base);
}

copier *vulkan_copier(rhi_device *device) {
    vulkan_copies *self = bench_allocate(sizeof *self);
    self->base = (copier){copy, destroy_copier};
    self->device = device;
    context_create(&self->context, device, 1);
    return &self->base;
}
