/* Root signatures. Group N is register space N, and a binding's number gives its register's.
 *
 * The largest takes 58 of the 64 words allowed: 32 constants, two tables for each of four groups,
 * two words for each of four dynamic buffers, eight for shader_inputs.c, and the bindless tables.
 */
#include "internal.h"

typedef struct signature_builder {
    D3D12_ROOT_PARAMETER parameters[6 + 2 * RHI_MAX_BIND_GROUPS + RHI_MAX_DYNAMIC_BUFFERS];
    D3D12_DESCRIPTOR_RANGE ranges[2 * RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS + TABLE_RANGES];
    uint8_t parameter_count;
    uint32_t range_count;
} signature_builder;

/* HLSL compilers keep the first u registers of a pixel shader for its colour targets. */
static UINT register_of(const rhi_binding_layout *bindings, uint32_t number) {
    rhi_binding_type type = bindings[number].type;
    bool writable = type == RHI_BINDING_WRITABLE_BUFFER || type == RHI_BINDING_STORAGE_TEXTURE ||
                    type == RHI_BINDING_WRITABLE_TEXEL_BUFFER;
    return number + (writable ? RHI_MAX_COLOR_TARGETS : 0);
}

static void add_dynamic_buffers(signature_builder *builder, const rhi_binding_layout *bindings,
                                uint32_t space) {
    static const D3D12_ROOT_PARAMETER_TYPE types[] = {
        [RHI_BINDING_UNIFORM_BUFFER] = D3D12_ROOT_PARAMETER_TYPE_CBV,
        [RHI_BINDING_READONLY_BUFFER] = D3D12_ROOT_PARAMETER_TYPE_SRV,
        [RHI_BINDING_WRITABLE_BUFFER] = D3D12_ROOT_PARAMETER_TYPE_UAV,
    };
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        if (bindings[i].flags & RHI_BINDING_FLAG_DYNAMIC)
            builder->parameters[builder->parameter_count++] =
                (D3D12_ROOT_PARAMETER){.ParameterType = types[bindings[i].type],
                                       .Descriptor = {register_of(bindings, i), space}};
    }
}

/* Adds the group's table of views or of samplers, unless that would be empty. */
static void add_table(signature_builder *builder, const rhi_binding_layout *bindings,
                      uint32_t space, table_kind kind) {
    static const D3D12_DESCRIPTOR_RANGE_TYPE types[] = {
        [RHI_BINDING_UNIFORM_BUFFER] = D3D12_DESCRIPTOR_RANGE_TYPE_CBV,
        [RHI_BINDING_READONLY_BUFFER] = D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
        [RHI_BINDING_WRITABLE_BUFFER] = D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
        [RHI_BINDING_SAMPLED_TEXTURE] = D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
        [RHI_BINDING_STORAGE_TEXTURE] = D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
        [RHI_BINDING_TEXTURE] = D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
        [RHI_BINDING_READONLY_TEXEL_BUFFER] = D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
        [RHI_BINDING_WRITABLE_TEXEL_BUFFER] = D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
    };
    D3D12_DESCRIPTOR_RANGE *ranges = &builder->ranges[builder->range_count];
    uint32_t count = 0;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        rhi_binding_type type = bindings[i].type;
        if (!lies_in_table(type, kind) || bindings[i].flags & RHI_BINDING_FLAG_DYNAMIC)
            continue;
        ranges[count] = (D3D12_DESCRIPTOR_RANGE){
            .RangeType = kind == TABLE_SAMPLERS ? D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER : types[type],
            .NumDescriptors = 1,
            .BaseShaderRegister = register_of(bindings, i),
            .RegisterSpace = space,
            .OffsetInDescriptorsFromTableStart = count};
        count++;
    }
    if (!count)
        return;
    builder->range_count += count;
    builder->parameters[builder->parameter_count++] =
        (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                               .DescriptorTable = {count, ranges}};
}

static uint8_t add_parameter(signature_builder *builder, D3D12_ROOT_PARAMETER parameter) {
    builder->parameters[builder->parameter_count] = parameter;
    return builder->parameter_count++;
}

static void add_inputs(signature_builder *builder, rhi_be_layout *layout) {
    rhi_layout_inputs inputs = layout->desc->inputs;
    if (inputs & RHI_LAYOUT_CONSTANTS)
        layout->constants_parameter = add_parameter(
            builder, (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV,
                                            .Descriptor = {CONSTANTS_REGISTER, INPUT_SPACE}});
    if (inputs & (RHI_LAYOUT_WORKGROUP_COUNT | RHI_LAYOUT_POINT_SPRITES))
        layout->sizes_parameter = add_parameter(
            builder,
            (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                   .Constants = {SIZES_REGISTER, INPUT_SPACE, 4}});
    if (inputs & RHI_LAYOUT_WORKGROUP_COUNT)
        layout->arguments_parameter = add_parameter(
            builder, (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV,
                                            .Descriptor = {ARGUMENTS_REGISTER, INPUT_SPACE}});
}

static void add_parameters(signature_builder *builder, rhi_be_layout *layout) {
    /* Shaders see constants as whole 16-byte registers. */
    UINT constants = (UINT)round_up(layout->desc->push_constant_size, 16) / 4;
    if (constants)
        builder->parameters[builder->parameter_count++] =
            (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                   .Constants = {PUSH_CONSTANT_REGISTER, INPUT_SPACE, constants}};
    add_inputs(builder, layout);
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++) {
        const rhi_binding_layout *bindings = layout->desc->groups[group];
        layout->groups[group].first_dynamic = builder->parameter_count;
        add_dynamic_buffers(builder, bindings, group);
        for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
            layout->groups[group].tables[kind] = builder->parameter_count;
            add_table(builder, bindings, group, kind);
        }
    }
}

HRESULT rhi_d3d12_create_signature(rhi_be_device *device, const D3D12_ROOT_SIGNATURE_DESC *desc,
                                   ID3D12RootSignature **signature, uint64_t *hash) {
    ID3DBlob *blob = NULL;
    HRESULT status = rhi_d3d12_platform_serialize(device, desc, &blob);
    if (FAILED(status))
        return status;
    const void *data = ID3D10Blob_GetBufferPointer(blob);
    size_t size = ID3D10Blob_GetBufferSize(blob);
    *hash = hash_bytes(HASH_SEED, data, size);
    status = ID3D12Device_CreateRootSignature(device->native, 0, data, size,
                                              &IID_ID3D12RootSignature, (void **)signature);
    RELEASE(blob);
    return status;
}

rhi_result rhi_d3d12_layout_create(rhi_be_device *device, const rhi_layout *desc,
                                   rhi_be_layout **created) {
    rhi_be_layout *layout = device->host->allocate(device->host, sizeof *layout);
    if (!layout)
        return RHI_ERROR_OUT_OF_MEMORY;
    layout->desc = desc;

    signature_builder builder = {0};
    add_parameters(&builder, layout);
    if (desc->inputs & RHI_LAYOUT_BINDLESS) {
        layout->first_table_parameter = builder.parameter_count;
        rhi_d3d12_describe_tables(device, builder.ranges + builder.range_count,
                                  builder.parameters + builder.parameter_count);
        builder.parameter_count += TABLE_KIND_COUNT;
    }
    D3D12_ROOT_SIGNATURE_DESC native = {
        .NumParameters = builder.parameter_count,
        .pParameters = builder.parameters,
        .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    HRESULT status = rhi_d3d12_create_signature(device, &native, &layout->native, &layout->hash);
    if (FAILED(status)) {
        device->host->free(device->host, layout);
        return rhi_d3d12_check(device, status, "create a root signature");
    }
    *created = layout;
    return RHI_OK;
}

void rhi_d3d12_layout_destroy(rhi_be_device *device, rhi_be_layout *layout) {
    RELEASE(layout->native);
    device->host->free(device->host, layout);
}
