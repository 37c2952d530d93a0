/* Telling the caller which features a device lacks. */
#include <string.h>

#include "device.h"

#define FEATURE(name, words) \
    { RHI_FEATURE_##name, words " (RHI_FEATURE_" #name ")" }

static const struct {
    rhi_features bit;
    const char *text;
} features[] = {
    FEATURE(PRESENT, "presenting"),
    FEATURE(RAYS, "rays, since Lantern was built without shaders for its target"),
    FEATURE(TIMESTAMPS, "timestamps"),
    FEATURE(OCCLUSION_QUERIES, "occlusion queries"),
    FEATURE(TEXTURE_IMPORT, "importing native textures"),
    FEATURE(WIREFRAME, "wireframe"),
    FEATURE(DEPTH_CLAMP, "depth clamping"),
    FEATURE(PIPELINE_CACHE, "a pipeline cache"),
    FEATURE(MESH_SHADERS, "task and mesh shaders"),
    FEATURE(PASSES_WITHOUT_TARGETS, "passes without targets"),
    FEATURE(PRIMITIVE_RESTART, "primitive restart"),
    FEATURE(DUAL_SOURCE_BLENDING, "dual-source blending"),
    FEATURE(SEPARATE_SAMPLERS, "separate textures and samplers"),
    FEATURE(TEXEL_BUFFERS, "texel buffers"),
    FEATURE(SPECIALIZATION, "specialisation constants"),
    FEATURE(CLIP_DISTANCES, "clip distances"),
    FEATURE(CULL_DISTANCES, "cull distances"),
    FEATURE(WORKGROUP_COUNT, "the number of workgroups in a shader"),
    FEATURE(DRAW_BASES, "a draw's base vertex and instance in a shader"),
    FEATURE(DRAW_INDEX, "a draw's index in a shader"),
    FEATURE(PRIMITIVE_INDEX, "a primitive's index in the fragment stage"),
    FEATURE(VERTEX_STORES, "stores in the vertex stage"),
    FEATURE(FORMATLESS_STORES, "stores to storage that declares no format"),
    FEATURE(FORMATLESS_LOADS, "loads from storage that declares no format"),
    FEATURE(BINDLESS, "bindless tables"),
    FEATURE(SUBGROUPS, "subgroup operations"),
    FEATURE(16_BIT_TYPES, "16-bit types"),
    FEATURE(INT64, "64-bit integers"),
    FEATURE(FLOAT64, "64-bit floats"),
    FEATURE(OTHER_SPIRV, "SPIR-V capabilities that have no feature of their own"),
    FEATURE(POINT_SPRITES, "point sizes and coordinates"),
};

static void append(char *list, size_t size, const char *item) {
    size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length ? ", " : "", item);
}

rhi_result rhi_device_require_feature(rhi_device *device, const char *call, const char *label,
                                      rhi_features needed) {
    rhi_features lacking = needed & ~device->info.features;
    if (!lacking)
        return RHI_OK;
    char list[RHI_MESSAGE_LENGTH] = "";
    for (size_t i = 0; i < RHI_COUNT_OF(features); i++) {
        if (lacking & features[i].bit)
            append(list, sizeof list, features[i].text);
        lacking &= ~features[i].bit;
    }
    if (lacking)
        append(list, sizeof list, "a feature of a later Lantern");
    return rhi_fail(&device->context, RHI_MESSAGE_UNSUPPORTED,
                    "%s \"%s\": the device lacks %s; check rhi_device_info.features", call, label,
                    list);
}
