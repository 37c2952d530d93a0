/* Closest hits from a hand-written Vulkan ray pipeline, over structures built for the fastest
 * tracing. The RHI does not enable ray pipelines, so this has a device of its own. */
#include <string.h>
#include <volk.h>

#include "raw_rays.rchit.h"
#include "raw_rays.rgen.h"
#include "raw_rays.rmiss.h"
#include "rays.h"

#define REQUIRE(call) require(call, #call)
#define CALL(name, ...) require(self->vk.name(self->device, __VA_ARGS__), #name)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    MAX_BUFFERS = 12,
    STAGE_COUNT = 3,
    ALIGNMENT = 256, /* covers what a driver may ask of scratch memory and binding tables */
};

static void require(VkResult result, const char *call) {
    if (result != VK_SUCCESS)
        bench_fail(EXIT_UNAVAILABLE, "%s failed with VkResult %d", call, (int)result);
}

typedef struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* aligned, as are copies */
    VkDeviceSize skipped;
} buffer;

typedef struct raw_tracer {
    tracer base;
    const ray_work *work;
    struct VolkDeviceTable vk;
    VkPhysicalDevice adapter;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueryPool clock;
    double tick_ns;
    buffer buffers[MAX_BUFFERS], staging, rays, hits;
    uint32_t buffer_count;
    void *mapping;
    VkAccelerationStructureKHR bottom, top;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDeviceAddress table, scene;
} raw_tracer;

static buffer create_buffer(raw_tracer *self, VkDeviceSize size, VkMemoryPropertyFlags kind) {
    buffer made = {0};
    const VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = size + ALIGNMENT,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR};
    CALL(vkCreateBuffer, &info, NULL, &made.handle);
    VkMemoryRequirements needs;
    self->vk.vkGetBufferMemoryRequirements(self->device, made.handle, &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(self->adapter, &memory);
    const VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), &flags, needs.size, 0};
    while (!(needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) ||
           (memory.memoryTypes[allocation.memoryTypeIndex].propertyFlags & kind) != kind)
        if (++allocation.memoryTypeIndex == memory.memoryTypeCount)
            bench_fail(EXIT_UNAVAILABLE, "no memory type suits the ray pipeline's buffers");
    CALL(vkAllocateMemory, &allocation, NULL, &made.memory);
    CALL(vkBindBufferMemory, made.handle, made.memory, 0);
    made.address = self->vk.vkGetBufferDeviceAddress(
        self->device,
        &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = made.handle});
    made.skipped = (ALIGNMENT - made.address % ALIGNMENT) % ALIGNMENT;
    made.address += made.skipped;
    return self->buffers[self->buffer_count++] = made;
}

static buffer device_buffer(raw_tracer *self, VkDeviceSize size) {
    return create_buffer(self, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

static void begin(const raw_tracer *self) {
    CALL(vkResetCommandPool, self->pool, 0);
    REQUIRE(self->vk.vkBeginCommandBuffer(
        self->commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
}

static void run(const raw_tracer *self) {
    const VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    self->vk.vkCmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                                  0, 1, &barrier, 0, NULL, 0, NULL);
    REQUIRE(self->vk.vkEndCommandBuffer(self->commands));
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &self->commands};
    REQUIRE(self->vk.vkQueueSubmit(self->queue, 1, &submit, VK_NULL_HANDLE));
    REQUIRE(self->vk.vkQueueWaitIdle(self->queue));
}

static void copy(const raw_tracer *self, buffer dest, buffer source, size_t size) {
    begin(self);
    self->vk.vkCmdCopyBuffer(self->commands, source.handle, dest.handle, 1,
                             &(VkBufferCopy){source.skipped, dest.skipped, size});
    run(self);
}

static VkDeviceAddress upload(const raw_tracer *self, buffer dest, const void *data, size_t size) {
    memcpy(self->mapping, data, size);
    copy(self, dest, self->staging, size);
    return dest.address;
}

/* Gives its address. */
static VkDeviceAddress build(raw_tracer *self, VkAccelerationStructureGeometryKHR geometry,
                             uint32_t count, VkAccelerationStructureKHR *structure) {
    geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
    geometry.flags = VK_GEOMETRY_OPAQUE_BIT_KHR;
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
        .type = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                    ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR, .geometryCount = 1,
        .pGeometries = &geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        TYPE(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR)};
    self->vk.vkGetAccelerationStructureBuildSizesKHR(
        self->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes);
    const VkAccelerationStructureCreateInfoKHR creation = {
        TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
        .buffer = device_buffer(self, sizes.accelerationStructureSize).handle,
        .size = sizes.accelerationStructureSize, .type = info.type};
    CALL(vkCreateAccelerationStructureKHR, &creation, NULL, structure);
    info.dstAccelerationStructure = *structure;
    info.scratchData.deviceAddress = device_buffer(self, sizes.buildScratchSize).address;
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = count},
                                                   *ranges = &range;
    begin(self);
    self->vk.vkCmdBuildAccelerationStructuresKHR(self->commands, 1, &info, &ranges);
    run(self);
    const VkAccelerationStructureDeviceAddressInfoKHR query = {
        TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), .accelerationStructure = *structure};
    return self->vk.vkGetAccelerationStructureDeviceAddressKHR(self->device, &query);
}

static void create_scene(raw_tracer *self) {
    uint32_t count = self->work->triangle_count;
    size_t size = count * sizeof(triangle);
    const VkAccelerationStructureGeometryKHR triangles = {
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR),
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = upload(self, device_buffer(self, size),
                                                                  self->work->triangles, size),
                               .vertexStride = sizeof(float[3]), .maxVertex = 3 * count - 1,
                               .indexType = VK_INDEX_TYPE_NONE_KHR}};
    const VkAccelerationStructureInstanceKHR instance = {
        {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 0xff,
        .accelerationStructureReference = build(self, triangles, count, &self->bottom)};
    const VkAccelerationStructureGeometryKHR instances = {
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {
            TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR),
            .data.deviceAddress =
                upload(self, device_buffer(self, sizeof instance), &instance, sizeof instance)}};
    self->scene = build(self, instances, 1, &self->top);
}

static void create_pipeline(raw_tracer *self, uint32_t handle_size) {
    const rhi_bytes code[STAGE_COUNT] = {RHI_BYTES(rgen_code), RHI_BYTES(rmiss_code),
                                         RHI_BYTES(rchit_code)};
    const VkShaderStageFlagBits kinds[STAGE_COUNT] = {VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                                      VK_SHADER_STAGE_MISS_BIT_KHR,
                                                      VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR};
    VkPipelineShaderStageCreateInfo stages[STAGE_COUNT];
    VkRayTracingShaderGroupCreateInfoKHR groups[STAGE_COUNT];
    for (uint32_t i = 0; i < STAGE_COUNT; i++) {
        bool is_hit = kinds[i] == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        stages[i] = (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                      .stage = kinds[i], .pName = "main"};
        const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO),
                                                 .codeSize = code[i].size, .pCode = code[i].data};
        CALL(vkCreateShaderModule, &module, NULL, &stages[i].module);
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
            .type = is_hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                           : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            .generalShader = is_hit ? VK_SHADER_UNUSED_KHR : i,
            .closestHitShader = is_hit ? i : VK_SHADER_UNUSED_KHR,
            .anyHitShader = VK_SHADER_UNUSED_KHR,
            .intersectionShader = VK_SHADER_UNUSED_KHR};
    }
    const VkPushConstantRange constants = {VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0,
                                           sizeof(VkDeviceAddress[3])};
    const VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants};
    CALL(vkCreatePipelineLayout, &layout, NULL, &self->layout);
    const VkRayTracingPipelineCreateInfoKHR info = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                                                    .stageCount = STAGE_COUNT,
                                                    .pStages = stages,
                                                    .groupCount = STAGE_COUNT,
                                                    .pGroups = groups,
                                                    .maxPipelineRayRecursionDepth = 1,
                                                    .layout = self->layout};
    CALL(vkCreateRayTracingPipelinesKHR, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
         &self->pipeline);
    uint8_t table[STAGE_COUNT][ALIGNMENT] = {{0}};
    for (uint32_t i = 0; i < STAGE_COUNT; i++) {
        CALL(vkGetRayTracingShaderGroupHandlesKHR, self->pipeline, i, 1, handle_size, table[i]);
        self->vk.vkDestroyShaderModule(self->device, stages[i].module, NULL);
    }
    self->table = upload(self, device_buffer(self, sizeof table), table, sizeof table);
}

static void set_rays(tracer *base, const ray *rays) {
    const raw_tracer *self = (const raw_tracer *)base;
    upload(self, self->rays, rays, self->work->ray_count * sizeof *rays);
}

static double trace(tracer *base) {
    const raw_tracer *self = (const raw_tracer *)base;
    const VkDeviceAddress addresses[3] = {self->rays.address, self->hits.address, self->scene};
    VkStridedDeviceAddressRegionKHR regions[STAGE_COUNT + 1] = {{0}};
    for (VkDeviceAddress i = 0; i < STAGE_COUNT; i++)
        regions[i] =
            (VkStridedDeviceAddressRegionKHR){self->table + i * ALIGNMENT, ALIGNMENT, ALIGNMENT};
    VkCommandBuffer commands = self->commands;
    begin(self);
    self->vk.vkCmdResetQueryPool(commands, self->clock, 0, 2);
    self->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->clock, 0);
    self->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, self->pipeline);
    self->vk.vkCmdPushConstants(commands, self->layout, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0,
                                sizeof addresses, addresses);
    self->vk.vkCmdTraceRaysKHR(commands, &regions[0], &regions[1], &regions[2], &regions[3],
                               self->work->ray_count, 1, 1);
    self->vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->clock, 1);
    run(self);
    uint64_t ticks[2];
    CALL(vkGetQueryPoolResults, self->clock, 0, 2, sizeof ticks, ticks, sizeof *ticks,
         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    return (double)(ticks[1] - ticks[0]) * self->tick_ns / 1000;
}

static void read_hits(tracer *base, ray_hit *hits) {
    const raw_tracer *self = (const raw_tracer *)base;
    copy(self, self->staging, self->hits, self->work->ray_count * sizeof *hits);
    memcpy(hits, self->mapping, self->work->ray_count * sizeof *hits);
}

static void destroy(tracer *base) {
    raw_tracer *self = (raw_tracer *)base;
    self->vk.vkDestroyPipeline(self->device, self->pipeline, NULL);
    self->vk.vkDestroyPipelineLayout(self->device, self->layout, NULL);
    self->vk.vkDestroyAccelerationStructureKHR(self->device, self->top, NULL);
    self->vk.vkDestroyAccelerationStructureKHR(self->device, self->bottom, NULL);
    for (uint32_t i = 0; i < self->buffer_count; i++) {
        self->vk.vkDestroyBuffer(self->device, self->buffers[i].handle, NULL);
        self->vk.vkFreeMemory(self->device, self->buffers[i].memory, NULL);
    }
    self->vk.vkDestroyQueryPool(self->device, self->clock, NULL);
    self->vk.vkDestroyCommandPool(self->device, self->pool, NULL);
    self->vk.vkDestroyDevice(self->device, NULL);
    free(self);
}

/* Null if the adapter has no ray pipelines. */
static VkDevice create_device(VkPhysicalDevice adapter, uint32_t family) {
    static const char *const extensions[] = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                             VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                             VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR)};
    vkGetPhysicalDeviceFeatures2(
        adapter,
        &(VkPhysicalDeviceFeatures2){TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &pipelines});
    if (!pipelines.rayTracingPipeline)
        return VK_NULL_HANDLE;
    pipelines = (VkPhysicalDeviceRayTracingPipelineFeaturesKHR){pipelines.sType,
                                                                .rayTracingPipeline = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        TYPE(PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR), &pipelines,
        .accelerationStructure = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                  &structures, .bufferDeviceAddress = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = family, .queueCount = 1,
                                           .pQueuePriorities = &(const float){0.5F}};
    const VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),   &v12,
        .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 3, .ppEnabledExtensionNames = extensions};
    VkDevice device;
    REQUIRE(vkCreateDevice(adapter, &info, NULL, &device));
    return device;
}

tracer *vulkan_tracer(rhi_device *device, const ray_work *work) {
    rhi_native_device native = rhi_device_get_native(device);
    uint32_t family = native.queue_families[RHI_QUEUE_GRAPHICS];
    REQUIRE(volkInitialize());
    volkLoadInstanceOnly((VkInstance)(uintptr_t)native.instance);
    VkPhysicalDevice adapter = (VkPhysicalDevice)(uintptr_t)native.adapter;
    VkDevice own = create_device(adapter, family);
    if (!own)
        return NULL;
    raw_tracer *self = bench_allocate(sizeof *self);
    *self = (raw_tracer){
        {set_rays, trace, read_hits, destroy}, work, .adapter = adapter, .device = own};
    volkLoadDeviceTable(&self->vk, own);
    self->vk.vkGetDeviceQueue(own, family, 0, &self->queue);
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
        TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR)};
    VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &limits};
    vkGetPhysicalDeviceProperties2(adapter, &all);
    self->tick_ns = all.properties.limits.timestampPeriod;

    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                          .queueFamilyIndex = family};
    CALL(vkCreateCommandPool, &pool, NULL, &self->pool);
    const VkCommandBufferAllocateInfo commands = {
        TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = self->pool, .commandBufferCount = 1};
    CALL(vkAllocateCommandBuffers, &commands, &self->commands);
    const VkQueryPoolCreateInfo clock = {TYPE(QUERY_POOL_CREATE_INFO),
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    CALL(vkCreateQueryPool, &clock, NULL, &self->clock);

    self->staging =
        create_buffer(self, work->ray_count * sizeof(ray) + work->triangle_count * sizeof(triangle),
                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CALL(vkMapMemory, self->staging.memory, self->staging.skipped, VK_WHOLE_SIZE, 0,
         &self->mapping);
    self->rays = device_buffer(self, work->ray_count * sizeof(ray));
    self->hits = device_buffer(self, work->ray_count * sizeof(ray_hit));
    create_scene(self);
    create_pipeline(self, limits.shaderGroupHandleSize);
    return &self->base;
}
