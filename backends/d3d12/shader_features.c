/* Which code the device takes, and what its shaders may use. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum {
    SHADER_MODEL_6_0 = 0x60,
    SHADER_MODEL_6_2 = 0x62, /* which mingw-w64 10 does not name */
};

/* An older runtime refuses a question that it does not know, and the answer stays zero. */
#define ASK(device, feature, answer) \
    SUCCEEDED(                       \
        ID3D12Device_CheckFeatureSupport((device)->native, feature, &(answer), sizeof(answer)))

static bool has_shader_model(rhi_be_device *device, int model) {
    D3D12_FEATURE_DATA_SHADER_MODEL answer = {(D3D_SHADER_MODEL)model};
    return ASK(device, D3D12_FEATURE_SHADER_MODEL, answer) &&
           (int)answer.HighestShaderModel >= model;
}

static rhi_features dxil_features(rhi_be_device *device,
                                  const D3D12_FEATURE_DATA_D3D12_OPTIONS *options) {
    D3D12_FEATURE_DATA_D3D12_OPTIONS1 options1 = {0};
    D3D12_FEATURE_DATA_D3D12_OPTIONS4 options4 = {0};
    rhi_features features = RHI_FEATURE_POINT_SPRITES;
    if (options->ResourceBindingTier >= D3D12_RESOURCE_BINDING_TIER_3 &&
        rhi_d3d12_reserve_tables(device))
        features |= RHI_FEATURE_BINDLESS;
    if (options->DoublePrecisionFloatShaderOps)
        features |= RHI_FEATURE_FLOAT64;
    if (ASK(device, D3D12_FEATURE_D3D12_OPTIONS1, options1))
        features |= (options1.WaveOps ? RHI_FEATURE_SUBGROUPS : 0) |
                    (options1.Int64ShaderOps ? RHI_FEATURE_INT64 : 0);
    if (has_shader_model(device, SHADER_MODEL_6_2) &&
        ASK(device, D3D12_FEATURE_D3D12_OPTIONS4, options4) &&
        options4.Native16BitShaderOpsSupported)
        features |= RHI_FEATURE_16_BIT_TYPES;
    return features;
}

/* HLSL has no gl_DrawID. */
void rhi_d3d12_describe_shaders(rhi_be_device *device, rhi_be_device_info *info) {
    info->features |=
        RHI_FEATURE_SEPARATE_SAMPLERS | RHI_FEATURE_TEXEL_BUFFERS | RHI_FEATURE_SPECIALIZATION |
        RHI_FEATURE_CLIP_DISTANCES | RHI_FEATURE_CULL_DISTANCES | RHI_FEATURE_WORKGROUP_COUNT |
        RHI_FEATURE_DRAW_BASES | RHI_FEATURE_PRIMITIVE_INDEX | RHI_FEATURE_FORMATLESS_STORES;
    D3D12_FEATURE_DATA_D3D12_OPTIONS options = {0};
    if (ASK(device, D3D12_FEATURE_D3D12_OPTIONS, options) && options.TypedUAVLoadAdditionalFormats)
        info->features |= RHI_FEATURE_FORMATLESS_LOADS;

    const char *forced = getenv("LANTERN_D3D12_SHADERS");
    if (has_shader_model(device, SHADER_MODEL_6_0) && !(forced && strcmp(forced, "dxbc") == 0))
        info->features |= dxil_features(device, &options);
    else
        info->shader_target = "dxbc";
}
