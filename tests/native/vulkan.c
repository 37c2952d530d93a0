/* The test makes its own instance, device and image, as an OpenXR runtime would. */
#include "sharing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <volk.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define VK(name) ((PFN_vk##name)own.get_address(own.instance, "vk" #name))
#define VK_OK(call) assert_int_equal(call, VK_SUCCESS)

static struct {
    PFN_vkGetInstanceProcAddr get_address;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    uint32_t complaints;
    VkPhysicalDevice adapter;
    VkDevice device;
    VkQueue queue;
    VkImage image;
    VkImageLayout layout;
} own;

static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT types,
                                               const VkDebugUtilsMessengerCallbackDataEXT *message,
                                               void *user) {
    (void)severity, (void)types, (void)user;
    fprintf(stderr, "%s\n", message->pMessage);
    own.complaints++;
    return VK_FALSE;
}

static int open_instance(void **state) {
    (void)state;
    void *symbol = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    memset(&own, 0, sizeof own);
    memcpy(&own.get_address, &symbol, sizeof symbol);
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo =
            &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
    VkInstance instance;
    VK_OK(VK(CreateInstance)(&info, NULL, &instance));
    own.instance = instance;
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = complain};
    VK_OK(VK(CreateDebugUtilsMessengerEXT)(instance, &messenger, NULL, &own.messenger));
    assert_true(VK(EnumeratePhysicalDevices)(instance, &(uint32_t){1}, &own.adapter) >= 0);
    return 0;
}

static int close_instance(void **state) {
    (void)state;
    VK(DestroyDebugUtilsMessengerEXT)(own.instance, own.messenger, NULL);
    VK(DestroyInstance)(own.instance, NULL);
    assert_int_equal(own.complaints, 0);
    return 0;
}

static void move_image(VkCommandBuffer commands, VkImageLayout layout) {
    const VkAccessFlags all = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER),
                                    .srcAccessMask = all,
                                    .dstAccessMask = all,
                                    .oldLayout = own.layout,
                                    .newLayout = layout,
                                    .image = own.image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VK(CmdPipelineBarrier)
    (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
     0, NULL, 1, &barrier);
    own.layout = layout;
}

static void clear(const float color[4]) {
    VkCommandBufferAllocateInfo wanted = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandBufferCount = 1};
    VK_OK(VK(CreateCommandPool)(own.device,
                                &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                                &wanted.commandPool));
    VkCommandBuffer commands;
    VK_OK(VK(AllocateCommandBuffers)(own.device, &wanted, &commands));
    VK_OK(VK(BeginCommandBuffer)(commands,
                                 &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    move_image(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    VkClearColorValue value = {{color[0], color[1], color[2], color[3]}};
    VK(CmdClearColorImage)
    (commands, own.image, own.layout, &value, 1,
     &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    move_image(commands, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    VK_OK(VK(EndCommandBuffer)(commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VK_OK(VK(QueueSubmit)(own.queue, 1, &submit, VK_NULL_HANDLE));
    VK_OK(VK(QueueWaitIdle)(own.queue));
    VK(DestroyCommandPool)(own.device, wanted.commandPool, NULL);
}

static VkDeviceMemory create_image(void) {
    VkImageCreateInfo image = {TYPE(IMAGE_CREATE_INFO),
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R8G8B8A8_UNORM,
                               .extent = {SIDE, SIDE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VK_OK(VK(CreateImage)(own.device, &image, NULL, &own.image));
    VkMemoryRequirements needs;
    VK(GetImageMemoryRequirements)(own.device, own.image, &needs);
    VkMemoryAllocateInfo wanted = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> wanted.memoryTypeIndex & 1))
        wanted.memoryTypeIndex++;
    VkDeviceMemory memory;
    VK_OK(VK(AllocateMemory)(own.device, &wanted, NULL, &memory));
    VK_OK(VK(BindImageMemory)(own.device, own.image, memory, 0));
    return memory;
}

static void an_adopted_device_and_image_stay_their_owners(void **state) {
    (void)state;
    VkPhysicalDeviceVulkan13Features v13 = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .shaderDemoteToHelperInvocation = VK_TRUE,
        .synchronization2 = VK_TRUE, .dynamicRendering = VK_TRUE, .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &v13,
                                            .hostQueryReset = VK_TRUE,
                                            .timelineSemaphore = VK_TRUE};
    VkPhysicalDeviceFeatures2 base = {TYPE(PHYSICAL_DEVICE_FEATURES_2),
                                      &v12,
                                      {.depthBiasClamp = VK_TRUE,
                                       .drawIndirectFirstInstance = VK_TRUE,
                                       .fragmentStoresAndAtomics = VK_TRUE,
                                       .fullDrawIndexUint32 = VK_TRUE,
                                       .imageCubeArray = VK_TRUE,
                                       .independentBlend = VK_TRUE,
                                       .sampleRateShading = VK_TRUE,
                                       .fillModeNonSolid = VK_TRUE}};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), &base, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    VK_OK(VK(CreateDevice)(own.adapter, &info, NULL, &own.device));
    VK(GetDeviceQueue)(own.device, 0, 0, &own.queue);
    VkDeviceMemory memory = create_image();

    rhi_native_desc native = {.adopt = {(uintptr_t)own.instance, (uintptr_t)own.adapter,
                                        (uintptr_t)own.device, .queues = {(uintptr_t)own.queue}},
                              .device_features = &base};
    rhi_device *device;
    OK(open_device("vulkan", &native, "vulkan.capture", &device));
    rhi_native_device used = rhi_device_get_native(device);
    assert_int_equal(used.device, native.adopt.device);
    assert_int_equal(used.queues[RHI_QUEUE_COPY], native.adopt.queues[RHI_QUEUE_GRAPHICS]);
    /* The driver has all of these, but only one is on. */
    rhi_features some = RHI_FEATURE_WIREFRAME | RHI_FEATURE_DEPTH_CLAMP | RHI_FEATURE_PRESENT |
                        RHI_FEATURE_NATIVE_MULTI_DRAW | RHI_FEATURE_BINDLESS |
                        RHI_FEATURE_MESH_SHADERS;
    assert_int_equal(rhi_device_get_info(device)->features & some, RHI_FEATURE_WIREFRAME);
    share_texture(device, (uint64_t)own.image, clear);
    rhi_device_destroy(device);
    expect_message(NULL);

    native.adopt.queue_families[RHI_QUEUE_GRAPHICS] = 15;
    expect_refusal("vulkan", &native, RHI_ERROR_INVALID_ARGUMENT,
                   "`adopt.queue_families[0]` is 15");
    v12.timelineSemaphore = VK_FALSE;
    expect_refusal("vulkan", &native, RHI_ERROR_UNSUPPORTED,
                   "needs VkPhysicalDeviceVulkan12Features.timelineSemaphore");
    native.adopt.queues[RHI_QUEUE_GRAPHICS] = 0;
    expect_refusal("vulkan", &native, RHI_ERROR_INVALID_ARGUMENT, "needs a graphics queue");

    clear((float[]){0, 0, 0, 0});
    VK(DestroyImage)(own.device, own.image, NULL);
    VK(FreeMemory)(own.device, memory, NULL);
    VK(DestroyDevice)(own.device, NULL);
}

static bool has_function(rhi_device *device, const char *name) {
    return VK(GetDeviceProcAddr)(HANDLE_OF(VkDevice, rhi_device_get_native(device).device), name);
}

/* The validation layer complains of both objects unless their features are on. */
static void use_features(VkDevice device) {
    VkPrivateDataSlot slot;
    VK_OK(VK(CreatePrivateDataSlot)(
        device, &(VkPrivateDataSlotCreateInfo){TYPE(PRIVATE_DATA_SLOT_CREATE_INFO)}, NULL, &slot));
    VK(DestroyPrivateDataSlot)(device, slot, NULL);
    VkSamplerCustomBorderColorCreateInfoEXT border = {
        TYPE(SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT), .format = VK_FORMAT_R8G8B8A8_UNORM};
    VkSampler sampler;
    VK_OK(VK(CreateSampler)(device,
                            &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), &border,
                                                   .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT},
                            NULL, &sampler));
    VK(DestroySampler)(device, sampler, NULL);
}

static void a_device_on_an_adopted_adapter_gains_extensions_and_features(void **state) {
    (void)state;
    rhi_native_desc native = {.adopt = {(uintptr_t)own.instance, (uintptr_t)own.adapter}};
    rhi_device *device;
    OK(open_device("vulkan", &native, NULL, &device));
    assert_false(has_function(device, "vkCmdPushDescriptorSetKHR"));
    rhi_features features = rhi_device_get_info(device)->features;
    rhi_device_destroy(device);

    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .privateData = VK_TRUE};
    VkPhysicalDeviceCustomBorderColorFeaturesEXT borders = {
        TYPE(PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT), &v13,
        .customBorderColors = VK_TRUE};
    native.device_extensions = (const char *[]){VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
                                                VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME,
                                                VK_EXT_DEPTH_CLIP_ENABLE_EXTENSION_NAME};
    native.device_extension_count = 3;
    native.device_features = &borders;
    OK(open_device("vulkan", &native, NULL, &device));
    assert_int_equal(rhi_device_get_native(device).instance, native.adopt.instance);
    assert_int_equal(rhi_device_get_info(device)->features, features);
    assert_true(has_function(device, "vkCmdPushDescriptorSetKHR"));
    use_features(HANDLE_OF(VkDevice, rhi_device_get_native(device).device));
    assert_true(borders.pNext == &v13 && !v13.pNext && !v13.dynamicRendering);
    rhi_device_destroy(device);
    expect_message(NULL);
}

static void an_instance_gains_extensions(void **state) {
    (void)state;
    const char *names[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_DEBUG_REPORT_EXTENSION_NAME};
    for (uint32_t count = 1; count <= 2; count++) {
        rhi_device *device;
        OK(open_device(
            "vulkan",
            &(rhi_native_desc){.instance_extensions = names, .instance_extension_count = count},
            NULL, &device));
        VkInstance instance = HANDLE_OF(VkInstance, rhi_device_get_native(device).instance);
        assert_int_equal(own.get_address(instance, "vkDebugReportMessageEXT") != NULL, count == 2);
        rhi_device_destroy(device);
    }
    expect_message(NULL);
}

static void wishes_that_cannot_be_met_are_named(void **state) {
    (void)state;
    const char *name = "VK_EXT_none_such";
    expect_refusal("vulkan",
                   &(rhi_native_desc){.instance_extensions = &name, .instance_extension_count = 1},
                   RHI_ERROR_UNSUPPORTED, "no instance extension VK_EXT_none_such");
    expect_refusal("vulkan",
                   &(rhi_native_desc){.device_extensions = &name, .device_extension_count = 1},
                   RHI_ERROR_UNSUPPORTED, "no device extension VK_EXT_none_such");
    VkPhysicalDeviceMultiviewFeatures views = {TYPE(PHYSICAL_DEVICE_MULTIVIEW_FEATURES)};
    expect_refusal("vulkan", &(rhi_native_desc){.device_features = &views},
                   RHI_ERROR_INVALID_ARGUMENT, "MULTIVIEW");
    expect_refusal("vulkan", &(rhi_native_desc){.adopt.adapter = (uintptr_t)own.adapter},
                   RHI_ERROR_INVALID_ARGUMENT, "needs its `adopt.instance`");
    expect_refusal("vulkan",
                   &(rhi_native_desc){.adopt = {(uintptr_t)own.instance, (uintptr_t)&name}},
                   RHI_ERROR_INVALID_ARGUMENT, "not a VkPhysicalDevice");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_instance, close_instance)

int test_vulkan(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_adopted_device_and_image_stay_their_owners),
        TEST(a_device_on_an_adopted_adapter_gains_extensions_and_features),
        TEST(an_instance_gains_extensions),
        TEST(wishes_that_cannot_be_met_are_named),
    };
    return cmocka_run_group_tests_name("vulkan", tests, NULL, NULL);
}
