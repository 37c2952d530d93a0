// Image layouts, views and samplers, as the CPU makes them.
#include "device.h"

enum {
    TILE_SIZE = 512
}; // invented

uint32_t csim_image_seal(const image_descriptor *view) {
    return (uint32_t)(csim_hash_words(view, offsetof(image_descriptor, seal)) >> 32);
}

uint32_t csim_buffer_seal(const buffer_descriptor *view) {
    return (uint32_t)(csim_hash_words(view, offsetof(buffer_descriptor, seal)) >> 32) + 1;
}

uint32_t csim_sampler_seal(const sampler_descriptor *sampler) {
    return ~(uint32_t)(csim_hash_words(sampler, offsetof(sampler_descriptor, seal)) >> 32);
}

format_info csim_linear_format(const image_descriptor *view) {
    format_info format = *csim_format_info(view->format);
    if (view->reads_stencil) {
        format.channels = GL_STENCIL_INDEX;
        format.type = GL_UNSIGNED_BYTE;
        format.bytes = 1;
    } else if (format.features & CSIM_FEATURE_STENCIL) {
        format.channels = GL_DEPTH_COMPONENT;
        format.type = view->format == CSIM_FORMAT_D32_FLOAT_S8 ? GL_FLOAT : GL_UNSIGNED_INT;
        format.bytes = 4;
    }
    return format;
}

uint64_t csim_image_layer_size(const image_descriptor *image, uint32_t mip) {
    const format_info *format = csim_format_info(image->image_format);
    uint64_t row = (uint64_t)format_blocks(format, mip_extent(image->width, mip)) * format->bytes;
    uint64_t rows = format_blocks(format, mip_extent(image->height, mip));
    return align_up(row * rows * image->samples, TILE_SIZE);
}

uint64_t csim_image_mip_offset(const image_descriptor *image, uint32_t mip) {
    uint64_t offset = 0;
    for (uint32_t i = 0; i < mip; i++)
        offset += csim_image_layer_size(image, i) * mip_depth(image, i);
    return offset;
}

static uint32_t or_else(uint32_t value, uint32_t fallback) {
    return value ? value : fallback;
}

// Returns what is wrong with the layout, or NULL.
static const char *pack_layout(const csim_image_layout *layout, image_descriptor *image) {
    const format_info *format = csim_format_info(layout->format);
    uint32_t depth = or_else(layout->depth_or_layers, 1), mips = or_else(layout->mips, 1);
    uint32_t samples = or_else(layout->samples, 1);
    uint32_t largest = layout->width | layout->height | (layout->is_3d ? depth : 1);
    if (!(format->features & CSIM_FEATURE_SAMPLE))
        return "the format is not one for images";
    if (!layout->width || !layout->height || layout->width > CSIM_MAX_IMAGE_SIZE ||
        layout->height > CSIM_MAX_IMAGE_SIZE || depth > CSIM_MAX_IMAGE_DEPTH)
        return "the size is zero or too large";
    if (mips > 15 || !(largest >> (mips - 1)))
        return "there are too many mips";
    if (samples > 8 || samples & (samples - 1) || (samples > 1 && (mips > 1 || layout->is_3d)))
        return "multisampled images are 2D, with one mip and 2, 4 or 8 samples";
    if (layout->is_3d && (format->kind == KIND_COMPRESSED || format->kind == KIND_DEPTH))
        return "compressed and depth images cannot be 3D";
    if ((layout->usage & CSIM_USAGE_TARGET || samples > 1) &&
        !(format->features & (CSIM_FEATURE_COLOR_TARGET | CSIM_FEATURE_DEPTH)))
        return "the format cannot be a target";
    uint32_t features = format->features | csim_format_features(format->twin);
    if (layout->usage & CSIM_USAGE_STORAGE && !(features & CSIM_FEATURE_STORAGE))
        return "the format cannot be a storage image";
    *image = (image_descriptor){
        .width = (uint16_t)layout->width,
        .height = (uint16_t)layout->height,
        .depth_or_layers = (uint16_t)depth,
        .image_format = (uint8_t)layout->format,
        .usage = (uint8_t)layout->usage,
        .mips = (uint8_t)mips,
        .samples = (uint8_t)samples,
        .is_3d = layout->is_3d,
    };
    if (csim_image_mip_offset(image, mips) > UINT32_MAX - CSIM_IMAGE_ALIGNMENT)
        return "the image would not fit in a block";
    return NULL;
}

uint32_t csim_image_size(const csim_image_layout *layout) {
    image_descriptor image;
    if (pack_layout(layout, &image))
        return 0;
    return (uint32_t)align_up(csim_image_mip_offset(&image, image.mips), CSIM_IMAGE_ALIGNMENT);
}

static const char *pack_view(const csim_view_desc *desc, image_descriptor *view) {
    const format_info *format = csim_format_info(view->image_format);
    if (desc->first_mip >= view->mips || desc->mip_count > view->mips - desc->first_mip)
        return "the mips are out of range";
    uint32_t depth = mip_depth(view, desc->first_mip);
    if (desc->first_layer >= depth || desc->layer_count > depth - desc->first_layer)
        return "the layers are out of range";
    uint32_t rest = desc->type == CSIM_IMAGE_2D     ? 1
                    : desc->type == CSIM_IMAGE_CUBE ? 6
                                                    : depth - desc->first_layer;
    uint32_t layers = or_else(desc->layer_count, rest);
    bool is_cube = desc->type == CSIM_IMAGE_CUBE || desc->type == CSIM_IMAGE_CUBE_ARRAY;
    if ((unsigned)desc->type > CSIM_IMAGE_3D || view->is_3d != (desc->type == CSIM_IMAGE_3D))
        return "3D images, and only they, have 3D views";
    if ((desc->type == CSIM_IMAGE_2D || desc->type == CSIM_IMAGE_CUBE) && layers != rest)
        return "a 2D view has one layer, and a cube six";
    if (is_cube && (layers % 6 || layers > depth - desc->first_layer ||
                    view->width != view->height || view->samples > 1))
        return "a cube has six square layers with one sample";
    if (desc->format && desc->format != view->image_format && desc->format != format->twin)
        return "the format is neither the image's nor its sRGB twin";
    if (desc->reads_stencil && !(format->features & CSIM_FEATURE_STENCIL))
        return "the format has no stencil";
    view->address = desc->address;
    view->type = (uint8_t)desc->type;
    view->format = (uint8_t)or_else(desc->format, view->image_format);
    view->first_mip = (uint8_t)desc->first_mip;
    view->mip_count = (uint8_t)or_else(desc->mip_count, view->mips - desc->first_mip);
    view->reads_stencil = desc->reads_stencil;
    view->first_layer = (uint16_t)desc->first_layer;
    view->layer_count = (uint16_t)layers;
    view->seal = csim_image_seal(view);
    return NULL;
}

csim_result csim_view_init(csim_device *device, csim_view *view, const csim_view_desc *desc) {
    image_descriptor packed;
    const char *problem = pack_layout(&desc->layout, &packed);
    if (!problem)
        problem = pack_view(desc, &packed);
    if (problem)
        return csim_device_fault(device, CSIM_FAULT_ARGUMENT, "%s: %s", __func__, problem);
    if (!(device->info.sample_counts & packed.samples))
        return csim_device_fault(device, CSIM_FAULT_HOST, "%s: the host cannot render %u samples",
                                 __func__, packed.samples);
    if (desc->address % CSIM_IMAGE_ALIGNMENT)
        return csim_device_fault(device, CSIM_FAULT_ALIGNMENT, "%s: an image aligns to %d bytes",
                                 __func__, CSIM_IMAGE_ALIGNMENT);
    rhi_mutex_lock(&device->lock);
    csim_block *block = csim_block_at(device, desc->address, csim_image_size(&desc->layout));
    bool holds_images = block && block->desc.holds_images;
    rhi_mutex_unlock(&device->lock);
    if (!holds_images)
        return csim_device_fault(device, block ? CSIM_FAULT_BLOCK_FLAGS : CSIM_FAULT_ADDRESS,
                                 "%s: the image is not inside a block that holds images", __func__);
    memcpy(view, &packed, sizeof packed);
    return CSIM_OK;
}

csim_result csim_buffer_view_init(csim_device *device, csim_view *view, csim_range range,
                                  csim_format format) {
    if (!(csim_format_features(format) & CSIM_FEATURE_BUFFER))
        return csim_device_fault(device, CSIM_FAULT_ARGUMENT,
                                 "%s: the format is not one for buffers", __func__);
    uint32_t texel_size = csim_format_info(format)->bytes;
    if (range.address % CSIM_BUFFER_VIEW_ALIGNMENT || range.size % texel_size)
        return csim_device_fault(device, CSIM_FAULT_ALIGNMENT,
                                 "%s: a buffer view aligns to %d bytes, and holds whole texels",
                                 __func__, CSIM_BUFFER_VIEW_ALIGNMENT);
    if (!range.size || range.size / texel_size > device->info.max_buffer_texels)
        return csim_device_fault(device, CSIM_FAULT_ARGUMENT, "%s: the size is zero or too large",
                                 __func__);
    buffer_descriptor packed = {.address = range.address, .size = range.size, .format = format};
    packed.seal = csim_buffer_seal(&packed);
    memcpy(view, &packed, sizeof packed);
    return CSIM_OK;
}

csim_result csim_sampler_init(csim_device *device, csim_sampler *sampler,
                              const csim_sampler_desc *desc) {
    if ((unsigned)desc->compare > CSIM_COMPARE_ALWAYS || desc->anisotropy > 16 ||
        (unsigned)(desc->wrap[0] | desc->wrap[1] | desc->wrap[2]) > CSIM_WRAP_BORDER)
        return csim_device_fault(device, CSIM_FAULT_ARGUMENT,
                                 "%s: the comparison, a wrap mode or the anisotropy is invalid",
                                 __func__);
    sampler_descriptor packed = {
        .min_lod = desc->min_lod,
        .max_lod = desc->max_lod,
        .lod_bias = desc->lod_bias,
        .linear_min = desc->linear_min,
        .linear_mag = desc->linear_mag,
        .linear_mip = desc->linear_mip,
        .compares = desc->compares,
        .compare = (uint8_t)desc->compare,
        .wrap = {(uint8_t)desc->wrap[0], (uint8_t)desc->wrap[1], (uint8_t)desc->wrap[2]},
        .anisotropy = or_else(desc->anisotropy, 1),
    };
    memcpy(packed.border_color, desc->border_color, sizeof packed.border_color);
    packed.seal = csim_sampler_seal(&packed);
    memcpy(sampler, &packed, sizeof packed);
    return CSIM_OK;
}
