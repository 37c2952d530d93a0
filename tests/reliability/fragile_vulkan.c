/* Fails the Vulkan calls of a backend, which finds them all through rhi_host.library_symbol. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "fragile.h"
#include "plan.h"

static const rhi_host *real_host;
static PFN_vkGetInstanceProcAddr real_instance_lookup;
static PFN_vkGetDeviceProcAddr real_device_lookup;
static VkDevice last_device;
static atomic_int live_objects;

static VkResult fault_of(const char *call) {
    static const char can_lose[] = "vkQueueSubmit2 vkWaitSemaphores vkGetSemaphoreCounterValue "
                                   "vkAcquireNextImageKHR vkQueuePresentKHR vkCreateSwapchainKHR";
    bool is_loss = plan_kind()->is_loss;
    if ((is_loss && !strstr(can_lose, call)) || !plan_strikes(TARGET_DRIVER, call))
        return VK_SUCCESS;
    /* The real device is sound, so its work must be over before its objects are destroyed. */
    if (strstr(can_lose, call))
        ((PFN_vkDeviceWaitIdle)real_device_lookup(last_device, "vkDeviceWaitIdle"))(last_device);
    return is_loss ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): definitions, not expressions */
#define ALLOCATOR const VkAllocationCallbacks *allocator
#define OBJECT(CALL, END, create, destroy, Info, Type) \
    CALL(create, 1, (VkDevice device, const Info *info, ALLOCATOR, Type *made), \
         (device, info, allocator, made)) \
    END(destroy, (VkDevice device, Type object, ALLOCATOR), (device, object, allocator))
#define USUAL(CALL, END, Name) \
    OBJECT(CALL, END, vkCreate##Name, vkDestroy##Name, Vk##Name##CreateInfo, Vk##Name)
#define PIPELINES(CALL, Kind) \
    CALL(vkCreate##Kind##Pipelines, (int)count, \
         (VkDevice device, VkPipelineCache cache, uint32_t count, \
          const Vk##Kind##PipelineCreateInfo *infos, ALLOCATOR, VkPipeline *made), \
         (device, cache, count, infos, allocator, made))

/* CALL(name, objects made, parameters, arguments) and END(name, parameters, arguments) */
#define WRAPPED(CALL, END) \
    USUAL(CALL, END, Buffer) USUAL(CALL, END, CommandPool) USUAL(CALL, END, DescriptorPool) \
    USUAL(CALL, END, DescriptorSetLayout) USUAL(CALL, END, Fence) USUAL(CALL, END, Image) \
    USUAL(CALL, END, ImageView) USUAL(CALL, END, PipelineCache) USUAL(CALL, END, PipelineLayout) \
    USUAL(CALL, END, QueryPool) USUAL(CALL, END, Sampler) USUAL(CALL, END, Semaphore) \
    USUAL(CALL, END, ShaderModule) USUAL(CALL, END, BufferView) \
    OBJECT(CALL, END, vkAllocateMemory, vkFreeMemory, VkMemoryAllocateInfo, VkDeviceMemory) \
    OBJECT(CALL, END, vkCreateSwapchainKHR, vkDestroySwapchainKHR, VkSwapchainCreateInfoKHR, \
           VkSwapchainKHR) \
    PIPELINES(CALL, Graphics) PIPELINES(CALL, Compute) \
    END(vkDestroyPipeline, (VkDevice device, VkPipeline object, ALLOCATOR), \
        (device, object, allocator)) \
    CALL(vkCreateInstance, 1, (const VkInstanceCreateInfo *info, ALLOCATOR, VkInstance *made), \
         (info, allocator, made)) \
    END(vkDestroyInstance, (VkInstance object, ALLOCATOR), (object, allocator)) \
    CALL(vkCreateDevice, 1, \
         (VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, ALLOCATOR, VkDevice *made), \
         (gpu, info, allocator, made)) \
    END(vkDestroyDevice, (VkDevice object, ALLOCATOR), (object, allocator)) \
    CALL(vkAllocateCommandBuffers, 0, \
         (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made), \
         (device, info, made)) \
    CALL(vkAllocateDescriptorSets, 0, \
         (VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made), \
         (device, info, made)) \
    CALL(vkBindBufferMemory, 0, \
         (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset), \
         (device, buffer, memory, offset)) \
    CALL(vkBindImageMemory, 0, \
         (VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset), \
         (device, image, memory, offset)) \
    CALL(vkMapMemory, 0, \
         (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size, \
          VkMemoryMapFlags flags, void **data), (device, memory, offset, size, flags, data)) \
    CALL(vkResetCommandPool, 0, \
         (VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags), \
         (device, pool, flags)) \
    CALL(vkBeginCommandBuffer, 0, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info), \
         (commands, info)) \
    CALL(vkEndCommandBuffer, 0, (VkCommandBuffer commands), (commands)) \
    CALL(vkQueueSubmit2, 0, \
         (VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence), \
         (queue, count, submits, fence)) \
    CALL(vkWaitSemaphores, 0, (VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout), \
         (device, info, timeout)) \
    CALL(vkGetSemaphoreCounterValue, 0, (VkDevice device, VkSemaphore semaphore, uint64_t *value), \
         (device, semaphore, value)) \
    CALL(vkQueuePresentKHR, 0, (VkQueue queue, const VkPresentInfoKHR *info), (queue, info)) \
    CALL(vkGetSwapchainImagesKHR, 0, \
         (VkDevice device, VkSwapchainKHR swapchain, uint32_t *count, VkImage *images), \
         (device, swapchain, count, images)) \
    CALL(vkAcquireNextImageKHR, 0, \
         (VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore, \
          VkFence fence, uint32_t *image), (device, swapchain, timeout, semaphore, fence, image))

#define DEFINE_CALL(name, objects, parameters, arguments) \
    static PFN_##name real_##name; \
    static VkResult fragile_##name parameters { \
        VkResult fault = fault_of(#name); \
        if (fault != VK_SUCCESS) \
            return fault; \
        VkResult result = real_##name arguments; \
        live_objects += (result == VK_SUCCESS) * (objects); \
        return result; \
    }
#define DEFINE_END(name, parameters, arguments) \
    static PFN_##name real_##name; \
    static void fragile_##name parameters { \
        live_objects -= object != VK_NULL_HANDLE; \
        real_##name arguments; \
    }
#define SUBSTITUTE(function, ...) \
    if (real && strcmp(name, #function) == 0) { \
        real_##function = (PFN_##function)real; \
        return (PFN_vkVoidFunction)fragile_##function; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
WRAPPED(DEFINE_CALL, DEFINE_END)
/* clang-format on */

static PFN_vkVoidFunction substitute(const char *name, PFN_vkVoidFunction real) {
    WRAPPED(SUBSTITUTE, SUBSTITUTE)
    return real;
}

static PFN_vkVoidFunction device_lookup(VkDevice device, const char *name) {
    last_device = device;
    return substitute(name, real_device_lookup(device, name));
}

static PFN_vkVoidFunction instance_lookup(VkInstance instance, const char *name) {
    PFN_vkVoidFunction real = real_instance_lookup(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0)
        return substitute(name, real);
    real_device_lookup = (PFN_vkGetDeviceProcAddr)real;
    return (PFN_vkVoidFunction)device_lookup;
}

/* The RHI's own services find their state from the address of its rhi_host. */

static void *allocate(const rhi_host *host, size_t size) {
    (void)host;
    return real_host->allocate(real_host, size);
}

static void release(const rhi_host *host, void *memory) {
    (void)host;
    real_host->free(real_host, memory);
}

static void report(const rhi_host *host, rhi_severity severity, rhi_message_id id,
                   const char *format, ...) {
    (void)host;
    real_host->report(real_host, severity, id, "%s", format);
}

static void *open_library(const rhi_host *host, const char *name) {
    (void)host;
    return real_host->library_open(real_host, name);
}

static PFN_vkVoidFunction find_symbol(const rhi_host *host, void *library, const char *name) {
    (void)host;
    PFN_vkVoidFunction real = real_host->library_symbol(real_host, library, name);
    if (strcmp(name, "vkGetInstanceProcAddr") != 0)
        return real;
    real_instance_lookup = (PFN_vkGetInstanceProcAddr)real;
    return (PFN_vkVoidFunction)instance_lookup;
}

const rhi_host *fragile_vulkan_host(const rhi_host *host) {
    static const rhi_host wrapper = {allocate, release, report, open_library, find_symbol};
    real_host = host;
    return &wrapper;
}

int fragile_vulkan_live_objects(void) {
    return live_objects;
}
