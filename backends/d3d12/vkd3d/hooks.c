/* Things that Vulkan can do and that vkd3d offers no way to ask for. vkd3d loads Vulkan through
 * a function of ours, so the backend can adjust the call that one of its own requests leads to.
 * Those calls carry no pointer of ours, so the request waits in a variable of its thread. All
 * other calls pass through unchanged. */
#include <stdatomic.h>
#include <string.h>

#include "host_vulkan.h"
#include "spirv_words.h"

#include <vkd3d_shader.h>

static const struct {
    const char *semantic;
    uint32_t built_in;
} indices[] = {{"VERTEXINDEX", BUILT_IN_VERTEX_INDEX}, {"INSTANCEINDEX", BUILT_IN_INSTANCE_INDEX}};

typedef struct index_request {
    uint32_t locations[COUNT_OF(indices)]; /* UINT32_MAX for one that is not read */
} index_request;

static _Thread_local const rhi_be_device *compiling_device;
static _Thread_local const index_request *requested_indices;
static _Thread_local bool has_mended_dxil;
static _Thread_local uint64_t requested_offset;
static _Thread_local bool has_bresenham_lines; /* the device that is being created */

/* The loader's own entry points, which serve every instance and device of the process. */
static _Atomic(PFN_vkGetInstanceProcAddr) next_get_instance_address;
static _Atomic(PFN_vkGetDeviceProcAddr) next_get_device_address;
static _Atomic(PFN_vkCreateShaderModule) next_create_shader_module;
static _Atomic(PFN_vkBindBufferMemory) next_bind_buffer_memory;
static _Atomic(PFN_vkGetPhysicalDeviceFeatures2KHR) next_get_features;
static _Atomic(PFN_vkGetPhysicalDeviceProperties) next_get_properties;
static _Atomic(PFN_vkCreateDevice) next_create_device;
static _Atomic(PFN_vkCreateGraphicsPipelines) next_create_pipelines;

/* ---- Shaders: the SPIR-V that vkd3d makes of them ---- */

/* The first instruction from `at` on with this opcode, or `end`. */
static uint32_t *find_instruction(uint32_t *at, uint32_t *end, uint32_t op) {
    while (at < end && opcode(at) != op)
        at += word_count(at);
    return at < end ? at : end;
}

#define FOR_EACH_INSTRUCTION(at, start, end, op)                           \
    for (uint32_t * (at) = find_instruction(start, end, op); (at) < (end); \
         (at) = find_instruction((at) + word_count(at), end, op))

static bool has_storage(uint32_t *start, uint32_t *end, uint32_t id, uint32_t storage) {
    FOR_EACH_INSTRUCTION(variable, start, end, OP_VARIABLE) {
        if (variable[2] == id)
            return variable[3] == storage;
    }
    return false;
}

/* Turns the two vertex inputs into Vulkan's built-ins, which include a draw's bases. */
static void use_built_in_indices(uint32_t *start, uint32_t *end, const index_request *request) {
    const uint32_t *entry_point = find_instruction(start, end, OP_ENTRY_POINT);
    if (entry_point == end || entry_point[1] != MODEL_VERTEX)
        return;
    FOR_EACH_INSTRUCTION(decoration, start, end, OP_DECORATE) {
        for (size_t i = 0; i < COUNT_OF(indices); i++) {
            if (decoration[2] == DECORATION_LOCATION && decoration[3] == request->locations[i] &&
                has_storage(start, end, decoration[1], STORAGE_INPUT)) {
                decoration[2] = DECORATION_BUILT_IN;
                decoration[3] = indices[i].built_in;
            }
        }
    }
}

static bool is_shared(uint32_t *start, uint32_t *end, uint32_t pointer) {
    FOR_EACH_INSTRUCTION(chain, start, end, OP_ACCESS_CHAIN) {
        if (chain[2] == pointer)
            return has_storage(start, end, chain[3], STORAGE_WORKGROUP);
    }
    return false;
}

/* Each compare-exchange in shared memory takes the pointer of the OR before it; see dxil.c. */
static void restore_shared_pointers(uint32_t *start, uint32_t *end) {
    const uint32_t *marker = NULL;
    for (uint32_t *at = start; at < end; at += word_count(at)) {
        marker = opcode(at) == OP_ATOMIC_OR ? at : marker;
        if (opcode(at) == OP_ATOMIC_COMPARE_EXCHANGE && marker && is_shared(start, end, at[3]))
            at[3] = marker[3];
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shader_module(VkDevice device,
                                                           const VkShaderModuleCreateInfo *info,
                                                           const VkAllocationCallbacks *allocator,
                                                           VkShaderModule *module) {
    PFN_vkCreateShaderModule create = next_create_shader_module;
    if (!compiling_device)
        return create(device, info, allocator, module);
    const rhi_host *host = compiling_device->host;
    VkShaderModuleCreateInfo changed = *info;
    uint32_t *words =
        rhi_lavapipe_patch(host, compiling_device->shader_faults, info->pCode, &changed.codeSize);
    if (!words)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t *start = words + HEADER_WORDS, *end = words + changed.codeSize / sizeof *words;
    if (requested_indices)
        use_built_in_indices(start, end, requested_indices);
    if (has_mended_dxil)
        restore_shared_pointers(start, end);
    changed.pCode = words;
    VkResult result = create(device, &changed, allocator, module);
    host->free(host, words);
    return result;
}

HRESULT rhi_d3d12_platform_create_compute_pipeline(rhi_be_device *device,
                                                   const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc,
                                                   ID3D12PipelineState **pipeline) {
    D3D12_COMPUTE_PIPELINE_STATE_DESC changed = *desc;
    struct vkd3d_shader_code mended = {0};
    HRESULT status = rhi_d3d12_mend_dxil(device->host, &changed.CS, &mended);
    compiling_device = device;
    has_mended_dxil = mended.code != NULL;
    if (SUCCEEDED(status))
        status = ID3D12Device_CreateComputePipelineState(
            device->native, &changed, &IID_ID3D12PipelineState, (void **)pipeline);
    has_mended_dxil = false;
    compiling_device = NULL;
    vkd3d_shader_free_shader_code(&mended);
    return status;
}

HRESULT rhi_d3d12_platform_create_pipeline(rhi_be_device *device,
                                           const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc,
                                           ID3D12PipelineState **pipeline) {
    struct vkd3d_shader_code code = {desc->VS.pShaderBytecode, desc->VS.BytecodeLength};
    struct vkd3d_shader_signature inputs;
    int parsed = vkd3d_shader_parse_input_signature(&code, &inputs, NULL);
    if (parsed < 0)
        return parsed == VKD3D_ERROR_OUT_OF_MEMORY ? E_OUTOFMEMORY : E_INVALIDARG;
    index_request request;
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        const struct vkd3d_shader_signature_element *input =
            vkd3d_shader_find_signature_element(&inputs, indices[i].semantic, 0, 0);
        request.locations[i] = input ? input->register_index : UINT32_MAX;
    }
    vkd3d_shader_free_shader_signature(&inputs);

    D3D12_GRAPHICS_PIPELINE_STATE_DESC changed = *desc;
    D3D12_SHADER_BYTECODE *stages[] = {&changed.VS, &changed.GS, &changed.PS};
    struct vkd3d_shader_code mended[COUNT_OF(stages)] = {0};
    HRESULT status = S_OK;
    for (size_t i = 0; i < COUNT_OF(stages) && SUCCEEDED(status); i++)
        status = rhi_d3d12_mend_dxil(device->host, stages[i], &mended[i]);
    compiling_device = device;
    requested_indices = &request;
    if (SUCCEEDED(status))
        status = ID3D12Device_CreateGraphicsPipelineState(
            device->native, &changed, &IID_ID3D12PipelineState, (void **)pipeline);
    requested_indices = NULL;
    compiling_device = NULL;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        vkd3d_shader_free_shader_code(&mended[i]);
    return status;
}

/* ---- Buffers at any offset ---- */

static VKAPI_ATTR VkResult VKAPI_CALL bind_buffer_memory(VkDevice device, VkBuffer buffer,
                                                         VkDeviceMemory memory,
                                                         VkDeviceSize offset) {
    PFN_vkBindBufferMemory bind = next_bind_buffer_memory;
    return bind(device, buffer, memory, offset + requested_offset);
}

HRESULT rhi_d3d12_platform_alias_buffer(rhi_be_device *device, const rhi_be_buffer *buffer,
                                        uint64_t offset, ID3D12Resource **alias) {
    /* Lavapipe wants no alignment, but vkd3d would give a misaligned buffer memory of its own. */
    D3D12_RESOURCE_DESC desc = rhi_d3d12_describe_buffer(buffer->size - offset);
    requested_offset = offset;
    HRESULT status = ID3D12Device_CreatePlacedResource(
        device->native, buffer->heap, buffer->heap_offset, &desc, D3D12_RESOURCE_STATE_GENERIC_READ,
        NULL, &IID_ID3D12Resource, (void **)alias);
    requested_offset = 0;
    return status;
}

/* ---- Loads from storage without a format, which DXIL's typed loads become ---- */

/* Lavapipe loads in the view's format whatever a shader declares, but only later ones say so. */
static VKAPI_ATTR void VKAPI_CALL get_features_for_vkd3d(VkPhysicalDevice physical,
                                                         VkPhysicalDeviceFeatures2 *offer) {
    PFN_vkGetPhysicalDeviceFeatures2KHR get_features = next_get_features;
    PFN_vkGetPhysicalDeviceProperties get_properties = next_get_properties;
    VkPhysicalDeviceProperties properties;
    get_features(physical, offer);
    get_properties(physical, &properties);
    if (properties.vendorID == VK_VENDOR_ID_MESA &&
        properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        offer->features.shaderStorageImageReadWithoutFormat = VK_TRUE;
}

/* Takes back from vkd3d's request what only the function above has offered. */
static void keep_to_the_offer(VkPhysicalDevice physical, VkDeviceCreateInfo *info,
                              VkPhysicalDeviceFeatures2 *kept) {
    PFN_vkGetPhysicalDeviceFeatures2KHR get_features = next_get_features;
    if (!get_features || !info->pEnabledFeatures)
        return;
    *kept = (VkPhysicalDeviceFeatures2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    get_features(physical, kept);
    VkBool32 is_offered = kept->features.shaderStorageImageReadWithoutFormat;
    kept->features = *info->pEnabledFeatures;
    kept->features.shaderStorageImageReadWithoutFormat &= is_offered;
    info->pEnabledFeatures = &kept->features;
}

/* ---- Direct3D's aliased lines, where vkd3d would leave the driver's default shape ---- */

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *device) {
    PFN_vkGetPhysicalDeviceFeatures2KHR get_features = next_get_features;
    VkPhysicalDeviceLineRasterizationFeaturesEXT lines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 offer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .pNext = &lines};
    for (uint32_t i = 0; get_features && i < info->enabledExtensionCount; i++) {
        if (!strcmp(info->ppEnabledExtensionNames[i], VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME))
            get_features(physical, &offer);
    }
    has_bresenham_lines = lines.bresenhamLines;
    VkDeviceCreateInfo changed = *info;
    if (has_bresenham_lines) {
        lines = (VkPhysicalDeviceLineRasterizationFeaturesEXT){
            .sType = lines.sType, .pNext = (void *)info->pNext, .bresenhamLines = VK_TRUE};
        changed.pNext = &lines;
    }
    VkPhysicalDeviceFeatures2 kept;
    keep_to_the_offer(physical, &changed, &kept);
    PFN_vkCreateDevice create = next_create_device;
    return create(physical, &changed, allocator, device);
}

static bool draws_aliased_lines(const VkGraphicsPipelineCreateInfo *info) {
    VkPrimitiveTopology topology = info->pInputAssemblyState->topology;
    const VkPipelineMultisampleStateCreateInfo *samples = info->pMultisampleState;
    return (topology == VK_PRIMITIVE_TOPOLOGY_LINE_LIST ||
            topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP ||
            info->pRasterizationState->polygonMode == VK_POLYGON_MODE_LINE) &&
           samples && samples->rasterizationSamples == VK_SAMPLE_COUNT_1_BIT &&
           !samples->alphaToCoverageEnable && !samples->sampleShadingEnable;
}

/* vkd3d creates one at a time. */
static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice device, VkPipelineCache cache,
                                                       uint32_t count,
                                                       const VkGraphicsPipelineCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *pipelines) {
    PFN_vkCreateGraphicsPipelines create = next_create_pipelines;
    if (count != 1 || !draws_aliased_lines(info))
        return create(device, cache, count, info, allocator, pipelines);
    VkPipelineRasterizationStateCreateInfo raster = *info->pRasterizationState;
    VkPipelineRasterizationLineStateCreateInfoEXT lines = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
        .pNext = raster.pNext,
        .lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
    raster.pNext = &lines;
    VkGraphicsPipelineCreateInfo changed = *info;
    changed.pRasterizationState = &raster;
    return create(device, cache, 1, &changed, allocator, pipelines);
}

/* ---- Loading ---- */

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_address(VkDevice device,
                                                                   const char *name) {
    if (strcmp(name, "vkCreateShaderModule") == 0)
        return (PFN_vkVoidFunction)create_shader_module;
    if (strcmp(name, "vkBindBufferMemory") == 0)
        return (PFN_vkVoidFunction)bind_buffer_memory;
    if (has_bresenham_lines && strcmp(name, "vkCreateGraphicsPipelines") == 0)
        return (PFN_vkVoidFunction)create_pipelines;
    PFN_vkGetDeviceProcAddr get = next_get_device_address;
    return get(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_address(VkInstance instance,
                                                                     const char *name) {
    PFN_vkGetInstanceProcAddr get = next_get_instance_address;
    if (strcmp(name, "vkCreateDevice") == 0) {
        next_create_device = (PFN_vkCreateDevice)get(instance, name);
        return (PFN_vkVoidFunction)create_device;
    }
    if (strcmp(name, "vkGetPhysicalDeviceFeatures2KHR") == 0 && get(instance, name)) {
        next_get_features = (PFN_vkGetPhysicalDeviceFeatures2KHR)get(instance, name);
        next_get_properties =
            (PFN_vkGetPhysicalDeviceProperties)get(instance, "vkGetPhysicalDeviceProperties");
        return (PFN_vkVoidFunction)get_features_for_vkd3d;
    }
    if (strcmp(name, "vkGetDeviceProcAddr") != 0)
        return get(instance, name);
    next_get_device_address = (PFN_vkGetDeviceProcAddr)get(instance, name);
    next_create_shader_module = (PFN_vkCreateShaderModule)get(instance, "vkCreateShaderModule");
    next_bind_buffer_memory = (PFN_vkBindBufferMemory)get(instance, "vkBindBufferMemory");
    next_create_pipelines =
        (PFN_vkCreateGraphicsPipelines)get(instance, "vkCreateGraphicsPipelines");
    return (PFN_vkVoidFunction)get_device_address;
}

PFN_vkGetInstanceProcAddr rhi_d3d12_hook_vulkan(PFN_vkGetInstanceProcAddr get_address) {
    next_get_instance_address = get_address;
    return get_instance_address;
}
