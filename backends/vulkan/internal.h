/* The Vulkan backend's objects, and what its files share. */
#ifndef RHI_VK_INTERNAL_H
#define RHI_VK_INTERNAL_H

#include <rhi/backend.h>

#include "../common/lavapipe.h"
#include <string.h>
#include <volk.h>

#include "functions.h"

#define RHI_VK_COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

enum {
    RHI_VK_MAX_FAMILIES = 16
};

typedef struct rhi_vk_instance {
    const rhi_host *host;
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger; /* set when the validation layer is on */
    bool is_adopted;
    bool has_debug_utils;
    bool has_color_spaces;
    bool loads_without_format; /* although the driver does not offer that; see shader_features.c */
    bool has_surface[RHI_WINDOW_OTHER]; /* by rhi_window_system; NONE stands for VK_KHR_surface */
    PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr;
#define RHI_VK_MEMBER(name) PFN_##name name;
    RHI_VK_INSTANCE_FUNCTIONS(RHI_VK_MEMBER)
#undef RHI_VK_MEMBER
} rhi_vk_instance;

typedef struct rhi_vk_queue {
    VkQueue handle; /* several may be the same */
    uint32_t family, index;
    VkSemaphore counter;
} rhi_vk_queue;

typedef struct rhi_vk_tables {
    uint32_t resource_slots; /* 0 without the feature */
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
} rhi_vk_tables;

struct rhi_be_device {
    const rhi_host *host;
    VkDevice handle;
    struct VolkDeviceTable vk;
    rhi_vk_instance instance;
    VkPhysicalDevice adapter;

    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceFeatures features; /* those enabled */
    rhi_features shader_features;
    VkDeviceSize max_heap_size, max_buffer_size;
    bool has_swapchain, has_indirect_count, has_depth_clip, has_bresenham_lines, has_timestamps;
    bool has_mesh_shaders;
    bool is_adopted;
    bool has_memory_budget;
    bool has_ray_queries;
    bool is_lavapipe;
    bool ignores_index_offset; /* in indirect draws; see index_alias.c */
    lavapipe_faults shader_faults;

    rhi_vk_queue queues[RHI_QUEUE_COUNT];
    uint32_t families[RHI_QUEUE_COUNT]; /* the distinct ones, which share every resource */
    uint32_t family_count;
    VkSemaphore unawaited_image; /* an acquired image's; the next graphics batch waits for it */
    /* Room for every list, so that submitting cannot run short. */
    VkCommandBufferSubmitInfo *submit_scratch;
    uint32_t submit_capacity, list_count;

    VkPhysicalDeviceMemoryProperties memory;
    uint32_t allowed_memory_types[RHI_HEAP_CLASS_COUNT];
    uint32_t heap_count, sampler_count; /* Vulkan leaves it undefined to pass their limits */

    VkPipelineCache pipeline_cache;
    rhi_vk_tables tables;
};

struct rhi_be_heap {
    VkDeviceMemory handle;
    uint8_t *mapping;
};

struct rhi_be_buffer {
    VkBuffer handle;
    bool readback;
    VkDeviceMemory memory;
    VkDeviceSize memory_offset, size;
};

struct rhi_be_texture {
    VkImage handle;
    rhi_format format;
    VkImageAspectFlags aspects;
    VkImageLayout read_layout; /* for SHADER_READ and DEPTH_READ */
    bool presentable, is_imported;
};

struct rhi_be_view {
    VkImageView handle;
    rhi_format format;
    rhi_be_texture *texture;
    rhi_texture_range range;
};

struct rhi_be_sampler {
    VkSampler handle;
};

/* All that binding a group or pushing constants needs to know of the pipeline. */
typedef struct rhi_vk_bind_target {
    VkPipelineLayout layout;
    VkShaderStageFlags stages;
    VkPipelineBindPoint point;
    VkDescriptorSet tables; /* or null */
} rhi_vk_bind_target;

/* The descriptor sets of one group of one layout. They are all of one size, so its pools cannot
 * fragment, and a destroyed group's set simply waits for the next group. */
typedef struct rhi_vk_set_store {
    VkDescriptorSetLayout layout;
    struct rhi_vk_set_pool *pools;
    rhi_be_bind_group *unused;
} rhi_vk_set_store;

struct rhi_be_layout {
    const rhi_layout *desc;
    rhi_vk_bind_target graphics, compute;
    rhi_vk_set_store stores[RHI_MAX_BIND_GROUPS];
};

struct rhi_be_bind_group {
    VkDescriptorSet set;
    uint32_t number;
    VkBufferView *texel_views; /* by binding number; null without texel buffers */
    rhi_vk_set_store *store;
    rhi_be_bind_group *next_unused;
};

struct rhi_be_pipeline {
    VkPipeline handle;
    rhi_vk_bind_target target;
};

struct rhi_be_query_pool {
    VkQueryPool handle;
};

struct rhi_be_list {
    /* What a run of draws needs, copied here so that each command is a load and a jump. */
    VkCommandBuffer handle;
    rhi_vk_bind_target target;
    PFN_vkCmdDraw draw;
    PFN_vkCmdDrawIndexed draw_indexed;
    PFN_vkCmdPushConstants push_constants;
    PFN_vkCmdBindDescriptorSets bind_sets;
    rhi_draw_route *route; /* or null; kept in step with `target` */

    const struct VolkDeviceTable *vk;
    rhi_be_device *device;
    VkCommandPool pool;
    rhi_result failure;
    VkPipelineStageFlags2 shader_stages; /* those that its queue has */
    bool wrote_readback;

    /* See index_alias.c. */
    const rhi_be_buffer *index_buffer;
    VkDeviceSize index_offset;
    VkIndexType index_type;
    struct rhi_vk_index_alias *index_aliases;

    /* The open pass's resolves that rhi_vk_resolves_late keeps out of it. */
    struct {
        const rhi_be_view *source, *dest;
    } late_resolves[RHI_MAX_COLOR_TARGETS];
    uint32_t late_resolve_count;
    VkExtent2D pass_extent;
};

#define RHI_VK_DECLARE(result, name, parameters) result rhi_vk_##name parameters;
RHI_BACKEND_REQUIRED_FUNCTIONS(RHI_VK_DECLARE)
RHI_BACKEND_OPTIONAL_FUNCTIONS(RHI_VK_DECLARE)
#undef RHI_VK_DECLARE

const rhi_backend *rhi_vulkan_backend(void);

/* ---- backend.c ---- */

/* Reports a failed `call` and gives the matching result. Success codes give RHI_OK. */
rhi_result rhi_vk_check(const rhi_host *host, VkResult code, const char *call);

/* Likewise, for a caller that may not give RHI_ERROR_UNSUPPORTED. Any call can fail with
 * VK_ERROR_UNKNOWN, and newer drivers with codes of their own. */
static inline rhi_result rhi_vk_check_or(const rhi_host *host, VkResult code, const char *call,
                                         rhi_result otherwise) {
    rhi_result result = rhi_vk_check(host, code, call);
    return result == RHI_ERROR_UNSUPPORTED ? otherwise : result;
}

/* For what makes an instance or a device. */
static inline rhi_result rhi_vk_check_start(const rhi_host *host, VkResult code, const char *call) {
    rhi_result result = rhi_vk_check(host, code, call);
    return result == RHI_OK || result == RHI_ERROR_OUT_OF_MEMORY ? result : RHI_ERROR_UNAVAILABLE;
}

/* Calls a device function that returns a VkResult. */
#define RHI_VK_CALL(device, name, ...) \
    rhi_vk_check((device)->host, (device)->vk.name((device)->handle, __VA_ARGS__), #name)

/* Calls a vkCreate function. Vulkan leaves the handle undefined on failure; this makes it null, so
 * that a half-made object can be destroyed. */
#define RHI_VK_CREATE(device, name, info, created)                                                 \
    rhi_vk_check(                                                                                  \
        (device)->host,                                                                            \
        rhi_vk_null_on_failure((device)->vk.name((device)->handle, info, NULL, created), created), \
        #name)

/* Every handle that a device creates has 64 bits, as have surfaces and messengers. */
static inline VkResult rhi_vk_null_on_failure(VkResult code, void *handle) {
    if (code < 0)
        memset(handle, 0, sizeof(uint64_t));
    return code;
}

/* Reports an error, as printf formats it, and gives `result`. */
#define RHI_VK_FAIL(host, result, ...) \
    ((host)->report(host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND, __VA_ARGS__), (result))

static inline void *rhi_vk_allocate(const rhi_be_device *device, size_t size) {
    return device->host->allocate(device->host, size);
}

static inline void rhi_vk_free(const rhi_be_device *device, void *memory) {
    device->host->free(device->host, memory);
}

/* Names an object for debuggers and the validation layer. */
void rhi_vk_set_name(const rhi_be_device *device, VkObjectType type, uint64_t handle,
                     const char *name);

bool rhi_vk_lists_extension(const VkExtensionProperties *extensions, uint32_t count,
                            const char *name);

/* ---- instance.c and adapter.c ---- */

/* `instance` arrives zeroed, and is destroyed whether or not this succeeds. */
rhi_result rhi_vk_instance_create(const rhi_host *host, bool validate,
                                  const rhi_native_desc *native, rhi_vk_instance *instance);
void rhi_vk_instance_destroy(rhi_vk_instance *instance);

/* Finds usable adapter `index`, which is null if there are not that many. Fails with none. */
rhi_result rhi_vk_find_adapter(const rhi_vk_instance *instance, uint32_t index,
                               VkPhysicalDevice *adapter, uint32_t *count);

/* Fails unless the adapter is one of the instance's, and is usable. */
rhi_result rhi_vk_check_adapter(const rhi_vk_instance *instance, VkPhysicalDevice adapter);
void rhi_vk_describe_adapter(const rhi_vk_instance *instance, VkPhysicalDevice adapter,
                             rhi_adapter_info *info);

/* ---- shader_features.c ---- */

/* The chain of structs for vkCreateDevice. It points into itself. */
typedef struct rhi_vk_device_request {
    VkPhysicalDeviceFeatures2 base;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceDepthClipEnableFeaturesEXT depth_clip;
    VkPhysicalDeviceLineRasterizationFeaturesEXT lines;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures;
    VkPhysicalDeviceRayQueryFeaturesKHR ray_queries;
    const char *extensions[16];
    uint32_t extension_count;
} rhi_vk_device_request;

/* Asks for what shaders may use of the offer, and returns the RHI's features that this gives. */
rhi_features rhi_vk_request_shader_features(rhi_be_device *device,
                                            const rhi_vk_device_request *offer,
                                            rhi_vk_device_request *request);

/* ---- tables.c ---- */

rhi_features rhi_vk_request_tables(rhi_be_device *device, const rhi_vk_device_request *offer,
                                   rhi_vk_device_request *request);

/* Makes device->tables' set, unless it is there. */
rhi_result rhi_vk_tables_prepare(rhi_be_device *device);
void rhi_vk_tables_destroy(rhi_be_device *device);

/* ---- native.c: the caller's extensions, features and objects ---- */

#define RHI_VK_HANDLE(type, value) \
    ((type)(uintptr_t)(value)) /* NOLINT(performance-no-int-to-ptr) */

typedef struct rhi_vk_names {
    const char *const *items;
    uint32_t count;
} rhi_vk_names;

/* Fails unless each of `wanted` is present. For an adopted object, it also takes all others out. */
rhi_result rhi_vk_match_extensions(const rhi_host *host, const char *kind, rhi_vk_names wanted,
                                   bool is_adopted, VkExtensionProperties *present,
                                   uint32_t *count);

/* Both lists without repeats, for the caller to free; null without memory. */
const char **rhi_vk_join_names(const rhi_host *host, rhi_vk_names own, rhi_vk_names wanted,
                               uint32_t *count);

/* vkCreateDevice, with the caller's extensions and features added to those of `info`. */
rhi_result rhi_vk_create_device(rhi_be_device *device, VkDeviceCreateInfo info,
                                const rhi_native_desc *native);

/* Copies what an adopted device has on into the zeroed structs of `offer`. */
void rhi_vk_offer_adopted_features(const rhi_native_desc *native, rhi_vk_device_request *offer);

/* Takes the device and its queues, if it has the features that the backend needs. */
rhi_result rhi_vk_adopt_device(rhi_be_device *device, const rhi_native_desc *native);

/* ---- mesh.c ---- */

#define RHI_VK_MESH_STAGES (VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT)

/* Whether the offer gives all that RHI_FEATURE_MESH_SHADERS promises. */
bool rhi_vk_can_use_mesh_shaders(const rhi_be_device *device, const rhi_vk_device_request *offer);

/* The stages that see every descriptor, so that any pipeline can share a set. */
static inline VkShaderStageFlags rhi_vk_all_stages(const rhi_be_device *device) {
    return VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT |
           (device->has_mesh_shaders ? RHI_VK_MESH_STAGES : 0);
}

/* ---- queue.c ---- */

/* Sets each queue's family and index, and the list of families. */
void rhi_vk_choose_queues(rhi_be_device *device);

/* The initial value is 0. */
rhi_result rhi_vk_timeline_create(rhi_be_device *device, VkSemaphore *semaphore);
rhi_result rhi_vk_timeline_wait(rhi_be_device *device, VkSemaphore semaphore, uint64_t value,
                                uint64_t timeout_ns);

static inline VkSemaphoreSubmitInfo rhi_vk_semaphore_point(VkSemaphore semaphore, uint64_t value) {
    return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = semaphore,
                                   .value = value,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

/* A graphics batch without commands. It waits for the unawaited image, if there is one. */
rhi_result rhi_vk_submit_signals(rhi_be_device *device, const VkSemaphoreSubmitInfo *signals,
                                 uint32_t count);

/* ---- memory.c, resource.c and format.c ---- */

/* Finds the memory types that suit every resource of each heap class. */
void rhi_vk_probe_memory(rhi_be_device *device);

/* VK_MAX_MEMORY_TYPES if none suits. */
uint32_t rhi_vk_choose_memory_type(const rhi_be_device *device, const rhi_heap_desc *desc);

VkMemoryRequirements rhi_vk_buffer_memory(const rhi_be_device *device, const rhi_buffer_desc *desc);
VkMemoryRequirements rhi_vk_texture_memory(const rhi_be_device *device,
                                           const rhi_texture_desc *desc);

/* VK_FORMAT_UNDEFINED for a format that the backend does not know. */
VkFormat rhi_vk_format(rhi_format format);
VkImageAspectFlags rhi_vk_format_aspects(rhi_format format);
VkImageUsageFlags rhi_vk_image_usage(rhi_format format, rhi_texture_usage usage);

static inline VkImageSubresourceRange rhi_vk_range(VkImageAspectFlags aspects,
                                                   const rhi_texture_range *range) {
    return (VkImageSubresourceRange){aspects, range->first_mip, range->mip_count,
                                     range->first_layer, range->layer_count};
}

/* The two enums are in the same order, after RHI_COMPARE_OFF. */
static inline VkCompareOp rhi_vk_compare(rhi_compare compare) {
    return compare == RHI_COMPARE_OFF ? VK_COMPARE_OP_ALWAYS
                                      : (VkCompareOp)(compare - RHI_COMPARE_NEVER);
}

/* ---- rays.c ---- */

/* It points into the structure. */
VkWriteDescriptorSetAccelerationStructureKHR
rhi_vk_ray_descriptor(const rhi_be_ray_structure *structure);

/* ---- index_alias.c ---- */

#define RHI_VK_INDEX_ALIAS_NAME "RHI index alias"

/* Binds the list's indices again, as the start of a buffer. */
rhi_result rhi_vk_alias_indices(rhi_be_list *list);
void rhi_vk_index_aliases_destroy(rhi_be_list *list);

/* ---- barrier.c, copy.c and surface.c ---- */

/* Lavapipe 22.3 resolves a pass between the images' first mips and layers, whatever the views. */
static inline bool rhi_vk_resolves_late(const rhi_be_list *list,
                                        const rhi_be_color_target *target) {
    return list->device->is_lavapipe && target->resolve &&
           (target->view->range.first_layer || target->resolve->range.first_mip ||
            target->resolve->range.first_layer);
}

/* Resolves outside a pass, between targets that are in COLOR_TARGET before and after. */
void rhi_vk_resolve(rhi_be_list *list, const rhi_be_view *source, const rhi_be_view *dest,
                    VkExtent2D extent);

/* Makes the list's copies visible to the CPU, which waiting for a semaphore alone does not. */
void rhi_vk_barrier_to_host(rhi_be_list *list);

/* The instance extension for a window system; for RHI_WINDOW_NONE, the one that all need. */
const char *rhi_vk_surface_extension(rhi_window_system system);
rhi_result rhi_vk_surface_create(const rhi_vk_instance *instance, const rhi_window *window,
                                 VkSurfaceKHR *surface);

#endif
