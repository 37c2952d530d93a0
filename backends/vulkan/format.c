/* Formats, and what the device can do with each. */
#include "internal.h"

VkFormat rhi_vk_format(rhi_format format) {
    static const VkFormat formats[RHI_FORMAT_COUNT] = {
        [RHI_FORMAT_R8_UNORM] = VK_FORMAT_R8_UNORM,
        [RHI_FORMAT_R8_SNORM] = VK_FORMAT_R8_SNORM,
        [RHI_FORMAT_R8_UINT] = VK_FORMAT_R8_UINT,
        [RHI_FORMAT_R8_SINT] = VK_FORMAT_R8_SINT,
        [RHI_FORMAT_RG8_UNORM] = VK_FORMAT_R8G8_UNORM,
        [RHI_FORMAT_RG8_SNORM] = VK_FORMAT_R8G8_SNORM,
        [RHI_FORMAT_RG8_UINT] = VK_FORMAT_R8G8_UINT,
        [RHI_FORMAT_RG8_SINT] = VK_FORMAT_R8G8_SINT,
        [RHI_FORMAT_RGBA8_UNORM] = VK_FORMAT_R8G8B8A8_UNORM,
        [RHI_FORMAT_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
        [RHI_FORMAT_RGBA8_SNORM] = VK_FORMAT_R8G8B8A8_SNORM,
        [RHI_FORMAT_RGBA8_UINT] = VK_FORMAT_R8G8B8A8_UINT,
        [RHI_FORMAT_RGBA8_SINT] = VK_FORMAT_R8G8B8A8_SINT,
        [RHI_FORMAT_BGRA8_UNORM] = VK_FORMAT_B8G8R8A8_UNORM,
        [RHI_FORMAT_BGRA8_SRGB] = VK_FORMAT_B8G8R8A8_SRGB,
        [RHI_FORMAT_R16_UNORM] = VK_FORMAT_R16_UNORM,
        [RHI_FORMAT_R16_SNORM] = VK_FORMAT_R16_SNORM,
        [RHI_FORMAT_R16_UINT] = VK_FORMAT_R16_UINT,
        [RHI_FORMAT_R16_SINT] = VK_FORMAT_R16_SINT,
        [RHI_FORMAT_R16_FLOAT] = VK_FORMAT_R16_SFLOAT,
        [RHI_FORMAT_RG16_UNORM] = VK_FORMAT_R16G16_UNORM,
        [RHI_FORMAT_RG16_SNORM] = VK_FORMAT_R16G16_SNORM,
        [RHI_FORMAT_RG16_UINT] = VK_FORMAT_R16G16_UINT,
        [RHI_FORMAT_RG16_SINT] = VK_FORMAT_R16G16_SINT,
        [RHI_FORMAT_RG16_FLOAT] = VK_FORMAT_R16G16_SFLOAT,
        [RHI_FORMAT_RGBA16_UNORM] = VK_FORMAT_R16G16B16A16_UNORM,
        [RHI_FORMAT_RGBA16_SNORM] = VK_FORMAT_R16G16B16A16_SNORM,
        [RHI_FORMAT_RGBA16_UINT] = VK_FORMAT_R16G16B16A16_UINT,
        [RHI_FORMAT_RGBA16_SINT] = VK_FORMAT_R16G16B16A16_SINT,
        [RHI_FORMAT_RGBA16_FLOAT] = VK_FORMAT_R16G16B16A16_SFLOAT,
        [RHI_FORMAT_R32_UINT] = VK_FORMAT_R32_UINT,
        [RHI_FORMAT_R32_SINT] = VK_FORMAT_R32_SINT,
        [RHI_FORMAT_R32_FLOAT] = VK_FORMAT_R32_SFLOAT,
        [RHI_FORMAT_RG32_UINT] = VK_FORMAT_R32G32_UINT,
        [RHI_FORMAT_RG32_SINT] = VK_FORMAT_R32G32_SINT,
        [RHI_FORMAT_RG32_FLOAT] = VK_FORMAT_R32G32_SFLOAT,
        [RHI_FORMAT_RGB32_UINT] = VK_FORMAT_R32G32B32_UINT,
        [RHI_FORMAT_RGB32_SINT] = VK_FORMAT_R32G32B32_SINT,
        [RHI_FORMAT_RGB32_FLOAT] = VK_FORMAT_R32G32B32_SFLOAT,
        [RHI_FORMAT_RGBA32_UINT] = VK_FORMAT_R32G32B32A32_UINT,
        [RHI_FORMAT_RGBA32_SINT] = VK_FORMAT_R32G32B32A32_SINT,
        [RHI_FORMAT_RGBA32_FLOAT] = VK_FORMAT_R32G32B32A32_SFLOAT,
        [RHI_FORMAT_RGB10A2_UNORM] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
        [RHI_FORMAT_RG11B10_FLOAT] = VK_FORMAT_B10G11R11_UFLOAT_PACK32,
        [RHI_FORMAT_D16_UNORM] = VK_FORMAT_D16_UNORM,
        [RHI_FORMAT_D32_FLOAT] = VK_FORMAT_D32_SFLOAT,
        [RHI_FORMAT_D24_UNORM_S8] = VK_FORMAT_D24_UNORM_S8_UINT,
        [RHI_FORMAT_D32_FLOAT_S8] = VK_FORMAT_D32_SFLOAT_S8_UINT,
        [RHI_FORMAT_BC1_UNORM] = VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
        [RHI_FORMAT_BC1_SRGB] = VK_FORMAT_BC1_RGBA_SRGB_BLOCK,
        [RHI_FORMAT_BC2_UNORM] = VK_FORMAT_BC2_UNORM_BLOCK,
        [RHI_FORMAT_BC2_SRGB] = VK_FORMAT_BC2_SRGB_BLOCK,
        [RHI_FORMAT_BC3_UNORM] = VK_FORMAT_BC3_UNORM_BLOCK,
        [RHI_FORMAT_BC3_SRGB] = VK_FORMAT_BC3_SRGB_BLOCK,
        [RHI_FORMAT_BC4_UNORM] = VK_FORMAT_BC4_UNORM_BLOCK,
        [RHI_FORMAT_BC4_SNORM] = VK_FORMAT_BC4_SNORM_BLOCK,
        [RHI_FORMAT_BC5_UNORM] = VK_FORMAT_BC5_UNORM_BLOCK,
        [RHI_FORMAT_BC5_SNORM] = VK_FORMAT_BC5_SNORM_BLOCK,
        [RHI_FORMAT_BC6H_UFLOAT] = VK_FORMAT_BC6H_UFLOAT_BLOCK,
        [RHI_FORMAT_BC6H_SFLOAT] = VK_FORMAT_BC6H_SFLOAT_BLOCK,
        [RHI_FORMAT_BC7_UNORM] = VK_FORMAT_BC7_UNORM_BLOCK,
        [RHI_FORMAT_BC7_SRGB] = VK_FORMAT_BC7_SRGB_BLOCK,
        [RHI_FORMAT_ETC2_RGB8_UNORM] = VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK,
        [RHI_FORMAT_ETC2_RGB8_SRGB] = VK_FORMAT_ETC2_R8G8B8_SRGB_BLOCK,
        [RHI_FORMAT_ETC2_RGB8A1_UNORM] = VK_FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK,
        [RHI_FORMAT_ETC2_RGB8A1_SRGB] = VK_FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK,
        [RHI_FORMAT_ETC2_RGBA8_UNORM] = VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK,
        [RHI_FORMAT_ETC2_RGBA8_SRGB] = VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK,
        [RHI_FORMAT_EAC_R11_UNORM] = VK_FORMAT_EAC_R11_UNORM_BLOCK,
        [RHI_FORMAT_EAC_R11_SNORM] = VK_FORMAT_EAC_R11_SNORM_BLOCK,
        [RHI_FORMAT_EAC_RG11_UNORM] = VK_FORMAT_EAC_R11G11_UNORM_BLOCK,
        [RHI_FORMAT_EAC_RG11_SNORM] = VK_FORMAT_EAC_R11G11_SNORM_BLOCK,
        [RHI_FORMAT_ASTC_4X4_UNORM] = VK_FORMAT_ASTC_4x4_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_4X4_SRGB] = VK_FORMAT_ASTC_4x4_SRGB_BLOCK,
        [RHI_FORMAT_ASTC_5X5_UNORM] = VK_FORMAT_ASTC_5x5_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_5X5_SRGB] = VK_FORMAT_ASTC_5x5_SRGB_BLOCK,
        [RHI_FORMAT_ASTC_6X6_UNORM] = VK_FORMAT_ASTC_6x6_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_6X6_SRGB] = VK_FORMAT_ASTC_6x6_SRGB_BLOCK,
        [RHI_FORMAT_ASTC_8X8_UNORM] = VK_FORMAT_ASTC_8x8_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_8X8_SRGB] = VK_FORMAT_ASTC_8x8_SRGB_BLOCK,
        [RHI_FORMAT_ASTC_10X10_UNORM] = VK_FORMAT_ASTC_10x10_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_10X10_SRGB] = VK_FORMAT_ASTC_10x10_SRGB_BLOCK,
        [RHI_FORMAT_ASTC_12X12_UNORM] = VK_FORMAT_ASTC_12x12_UNORM_BLOCK,
        [RHI_FORMAT_ASTC_12X12_SRGB] = VK_FORMAT_ASTC_12x12_SRGB_BLOCK,
    };
    return (uint32_t)format < RHI_FORMAT_COUNT ? formats[format] : VK_FORMAT_UNDEFINED;
}

VkImageAspectFlags rhi_vk_format_aspects(rhi_format format) {
    if (rhi_format_has_stencil(format))
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    return rhi_format_has_depth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImageUsageFlags rhi_vk_image_usage(rhi_format format, rhi_texture_usage usage) {
    VkImageUsageFlags target = rhi_format_has_depth(format)
                                   ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                   : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
           (usage & RHI_TEXTURE_SAMPLED ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) |
           (usage & RHI_TEXTURE_STORAGE ? VK_IMAGE_USAGE_STORAGE_BIT : 0) |
           (usage & RHI_TEXTURE_TARGET ? target : 0);
}

static VkFormatProperties format_properties(const rhi_be_device *device, rhi_format format) {
    VkFormatProperties properties;
    device->instance.vkGetPhysicalDeviceFormatProperties(device->adapter, rhi_vk_format(format),
                                                         &properties);
    return properties;
}

static uint32_t target_sample_counts(const rhi_be_device *device, rhi_format format,
                                     rhi_format_caps caps) {
    rhi_texture_usage usage =
        RHI_TEXTURE_TARGET | (caps & RHI_FORMAT_CAP_SAMPLED ? RHI_TEXTURE_SAMPLED : 0);
    VkImageFormatProperties properties;
    VkResult code = device->instance.vkGetPhysicalDeviceImageFormatProperties(
        device->adapter, rhi_vk_format(format), VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
        rhi_vk_image_usage(format, usage), 0, &properties);
    return code == VK_SUCCESS ? properties.sampleCounts : 1;
}

static bool has_compression(const VkPhysicalDeviceFeatures *features, rhi_format format) {
    return rhi_format_is_etc2(format)   ? features->textureCompressionETC2
           : rhi_format_is_astc(format) ? features->textureCompressionASTC_LDR
                                        : features->textureCompressionBC;
}

void rhi_vk_format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    const rhi_format_info *info = rhi_format_describe(format);
    if (rhi_vk_format(format) == VK_FORMAT_UNDEFINED ||
        (info->block_edge > 1 && !has_compression(&device->features, format)))
        return;
    VkFormatProperties properties = format_properties(device, format);
    if (properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)
        support->caps |= RHI_FORMAT_CAP_VERTEX;
    /* Vulkan's copies need pitches of whole texels, which 12 bytes do not make of the RHI's. */
    if (RHI_COPY_PITCH_ALIGNMENT % info->block_bytes != 0)
        return;

    bool is_plain =
        info->block_edge == 1 && info->numeric != RHI_NUMERIC_SRGB && !rhi_format_has_depth(format);
    if (is_plain && properties.bufferFeatures & VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT)
        support->caps |= RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER;
    if (is_plain && properties.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT)
        support->caps |= RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER;

    VkFormatFeatureFlags features = properties.optimalTilingFeatures;
    if (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
        support->caps |= RHI_FORMAT_CAP_SAMPLED;
    if (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)
        support->caps |= RHI_FORMAT_CAP_FILTER;
    if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT)
        support->caps |= RHI_FORMAT_CAP_BLEND;
    if (format_properties(device, rhi_format_without_srgb(format)).optimalTilingFeatures &
        VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        support->caps |= RHI_FORMAT_CAP_STORAGE;
    if (features &
        (VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)) {
        support->caps |= RHI_FORMAT_CAP_TARGET;
        support->sample_counts = target_sample_counts(device, format, support->caps);
    }
}
