#include "phrases.h"

#include <stdarg.h>

#include "device.h"

const char *rhi_say(rhi_phrase *room, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room->text, sizeof room->text, format, arguments);
    va_end(arguments);
    return room->text;
}

#define NAME_OF(names, value) ((uint32_t)(value) < RHI_COUNT_OF(names) ? (names)[value] : "unknown")

const char *rhi_format_name(rhi_format format) {
    if ((uint32_t)format >= RHI_FORMAT_COUNT)
        return "an unknown format";
    return format ? rhi_format_describe(format)->name : "none";
}

const char *rhi_scalar_name(rhi_scalar scalar) {
    static const char *const names[] = {"nothing", "floats", "signed integers",
                                        "unsigned integers"};
    return NAME_OF(names, scalar);
}

const char *rhi_queue_name(rhi_queue queue) {
    static const char *const names[] = {"graphics", "compute", "copy"};
    return NAME_OF(names, queue);
}

const char *rhi_memory_name(rhi_memory memory) {
    static const char *const names[] = {"device", "upload", "readback"};
    return NAME_OF(names, memory);
}

const char *rhi_texture_type_name(rhi_texture_type type) {
    static const char *const names[] = {"2D", "2D_ARRAY", "CUBE", "CUBE_ARRAY", "3D"};
    return NAME_OF(names, type);
}

const char *rhi_say_texture(rhi_phrase *room, const rhi_texture_desc *desc) {
    return rhi_say(room, "\"%s\" (%s, %s, %ux%u%s%s%s%s)", rhi_label_or_default(desc->label),
                   rhi_texture_type_name(desc->type),
                   rhi_format_name(RHI_OR_DEFAULT(desc->format, RHI_FORMAT_RGBA8_UNORM)),
                   desc->width, desc->height, desc->depth > 1 ? RHI_SAY("x%u", desc->depth) : "",
                   desc->layer_count > 1 ? RHI_SAY(", %u layers", desc->layer_count) : "",
                   desc->mip_count > 1 && desc->mip_count != RHI_ALL_MIPS
                       ? RHI_SAY(", %u mips", desc->mip_count)
                       : "",
                   desc->sample_count > 1 ? RHI_SAY(", %u samples", desc->sample_count) : "");
}

const char *rhi_usage_advice(const rhi_texture_object *texture, rhi_texture_usage usage) {
    const rhi_texture_desc *desc = &texture->desc;
    bool is_compressed = rhi_format_describe(desc->format)->block_edge > 1;
    if (texture->in_swapchain)
        return "a swapchain's image is only drawn to and copied; copy it to or from a texture";
    if (usage == RHI_TEXTURE_SAMPLED)
        return "add RHI_TEXTURE_SAMPLED to its usage";
    if (usage == RHI_TEXTURE_STORAGE)
        return is_compressed || desc->sample_count > 1 || rhi_format_has_depth(desc->format)
                   ? "shaders cannot store to a compressed, multisampled or depth texture"
                   : "add RHI_TEXTURE_STORAGE to its usage";
    return is_compressed || desc->type == RHI_TEXTURE_3D
               ? "a compressed or 3D texture cannot be a target"
               : "add RHI_TEXTURE_TARGET to its usage";
}
