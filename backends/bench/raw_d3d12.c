/* The workload in hand-written Direct3D 12: root constants, a descriptor table a material, each
 * visible only to the stage that reads it, and an allocator a thread. */
#include "bench.h"

#ifdef _WIN32
#define COBJMACROS
#include <initguid.h>

#include <d3d12.h>
#include <d3dcompiler.h>
#else
#define COBJMACROS
#define VKD3D_UTILS_API_VERSION VKD3D_API_VERSION_2_1
#include <vkd3d_utils.h>

#include <vkd3d_d3dcompiler.h>
#endif

#define REQUIRE(call) require(call, #call)
#define RELEASE(object) (object)->lpVtbl->Release(object)

static const char shader_source[] =
    "cbuffer Constants : register(b0) { float4 to_x, to_y, color, bias; };\n"
    "cbuffer Material : register(b1) { float4 tint; };\n"
    "struct Varyings { float4 position : SV_Position; nointerpolation float4 color : COLOR; };\n"
    "Varyings vertex_main(float3 corner : POSITION) {\n"
    "    float4 place = float4(corner.xy, 0, 1);\n"
    "    Varyings result;\n"
    "    result.position = float4(dot(to_x, place), dot(to_y, place), 0, 1);\n"
    "    result.color = color + bias + corner.z;\n"
    "    return result;\n"
    "}\n"
    "float4 pixel_main(Varyings given) : SV_Target { return (given.color + tint) / 255; }\n";

static void require(HRESULT result, const char *call) {
    if (FAILED(result))
        bench_fail(EXIT_UNAVAILABLE, "%s failed with HRESULT 0x%08x", call, (unsigned)result);
}

static ID3D12Resource *native_buffer(rhi_device *device, rhi_buffer buffer) {
    return (ID3D12Resource *)(uintptr_t)rhi_buffer_get_native(device, buffer);
}

/* ---- The direct queue and its command lists ---- */

typedef struct context {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12Fence *fence;
    UINT64 submissions;
    uint32_t lane_count;
    ID3D12CommandAllocator *allocators[MAX_LANES];
    ID3D12GraphicsCommandList *lists[MAX_LANES];
} context;

static void context_create(context *self, rhi_device *device, uint32_t lane_count) {
    const D3D12_COMMAND_LIST_TYPE direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
    rhi_native_device native = rhi_device_get_native(device);
    self->device = (ID3D12Device *)(uintptr_t)native.device;
    self->queue = (ID3D12CommandQueue *)(uintptr_t)native.queues[RHI_QUEUE_GRAPHICS];
    self->lane_count = lane_count;
    REQUIRE(ID3D12Device_CreateFence(self->device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                     (void **)&self->fence));
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        REQUIRE(ID3D12Device_CreateCommandAllocator(
            self->device, direct, &IID_ID3D12CommandAllocator, (void **)&self->allocators[lane]));
        REQUIRE(ID3D12Device_CreateCommandList(self->device, 0, direct, self->allocators[lane],
                                               NULL, &IID_ID3D12GraphicsCommandList,
                                               (void **)&self->lists[lane]));
        REQUIRE(ID3D12GraphicsCommandList_Close(self->lists[lane]));
    }
}

static void context_destroy(context *self) {
    for (uint32_t lane = 0; lane < self->lane_count; lane++) {
        RELEASE(self->lists[lane]);
        RELEASE(self->allocators[lane]);
    }
    RELEASE(self->fence);
}

static ID3D12GraphicsCommandList *context_begin(context *self, uint32_t lane) {
    REQUIRE(ID3D12CommandAllocator_Reset(self->allocators[lane]));
    REQUIRE(ID3D12GraphicsCommandList_Reset(self->lists[lane], self->allocators[lane], NULL));
    return self->lists[lane];
}

static void context_run(context *self) {
    ID3D12CommandQueue_ExecuteCommandLists(self->queue, self->lane_count,
                                           (ID3D12CommandList *const *)self->lists);
    REQUIRE(ID3D12CommandQueue_Signal(self->queue, self->fence, ++self->submissions));
    /* Without an event, this waits. */
    REQUIRE(ID3D12Fence_SetEventOnCompletion(self->fence, self->submissions, NULL));
}

/* ---- Drawing ---- */

typedef struct d3d12_variant {
    stage stage;
    context context;
    ID3D12DescriptorHeap *target_heap, *material_heap;
    ID3D12RootSignature *signature;
    ID3D12PipelineState *pipelines[PIPELINE_COUNT];
    D3D12_CPU_DESCRIPTOR_HANDLE target;
    D3D12_GPU_DESCRIPTOR_HANDLE materials[MATERIAL_COUNT];
    D3D12_VERTEX_BUFFER_VIEW vertices;
    D3D12_INDEX_BUFFER_VIEW indices;
} d3d12_variant;

static void record(recorder *base, uint32_t lane) {
    static const float black[4] = {0};
    static const D3D12_VIEWPORT viewport = {0, 0, TARGET_EXTENT, TARGET_EXTENT, 0, 1};
    static const D3D12_RECT scissor = {0, 0, TARGET_EXTENT, TARGET_EXTENT};
    d3d12_variant *self = (d3d12_variant *)base;
    const workload *work = self->stage.work;
    ID3D12GraphicsCommandList *list = context_begin(&self->context, lane);
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 1, &self->material_heap);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, self->signature);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &self->target, FALSE, NULL);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, self->target, black, 0, NULL);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_IASetVertexBuffers(list, 0, 1, &self->vertices);
    ID3D12GraphicsCommandList_IASetIndexBuffer(list, &self->indices);
    for (uint32_t first = 0; first < work->draw_count; first += DRAWS_PER_MATERIAL) {
        if (first % DRAWS_PER_PIPELINE == 0)
            ID3D12GraphicsCommandList_SetPipelineState(list, self->pipelines[pipeline_of(first)]);
        ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(
            list, 1, self->materials[material_of(first)]);
        for (uint32_t i = first; i < first + DRAWS_PER_MATERIAL; i++) {
            ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstants(
                list, 0, sizeof(draw_constants) / 4, &work->constants[i], 0);
            ID3D12GraphicsCommandList_DrawIndexedInstanced(list, 3, 1, work->draws[i].first_index,
                                                           0, 0);
        }
    }
    REQUIRE(ID3D12GraphicsCommandList_Close(list));
}

static ID3D12DescriptorHeap *create_heap(ID3D12Device *device, D3D12_DESCRIPTOR_HEAP_DESC desc,
                                         D3D12_CPU_DESCRIPTOR_HANDLE *start) {
    ID3D12DescriptorHeap *heap;
    REQUIRE(ID3D12Device_CreateDescriptorHeap(device, &desc, &IID_ID3D12DescriptorHeap,
                                              (void **)&heap));
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, start);
    return heap;
}

static D3D12_GPU_VIRTUAL_ADDRESS address_of(const stage *set, rhi_buffer buffer) {
    ID3D12Resource *resource = native_buffer(set->device, buffer);
    return ID3D12Resource_GetGPUVirtualAddress(resource);
}

static void create_views(d3d12_variant *self) {
    const stage *set = &self->stage;
    ID3D12Device *device = self->context.device;
    self->vertices = (D3D12_VERTEX_BUFFER_VIEW){address_of(set, set->vertices),
                                                sizeof set->work->vertices, sizeof(float[3])};
    self->indices = (D3D12_INDEX_BUFFER_VIEW){address_of(set, set->indices),
                                              sizeof set->work->indices, DXGI_FORMAT_R16_UINT};

    const D3D12_DESCRIPTOR_HEAP_DESC targets = {.Type = D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                                                .NumDescriptors = 1};
    const D3D12_RENDER_TARGET_VIEW_DESC target = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                                  .ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2D};
    self->target_heap = create_heap(device, targets, &self->target);
    ID3D12Resource *texture =
        (ID3D12Resource *)(uintptr_t)rhi_texture_get_native(set->device, set->target);
    ID3D12Device_CreateRenderTargetView(device, texture, &target, self->target);

    const D3D12_DESCRIPTOR_HEAP_DESC materials = {
        .Type = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV,
        .NumDescriptors = MATERIAL_COUNT,
        .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE,
    };
    D3D12_CPU_DESCRIPTOR_HANDLE cpu;
    D3D12_GPU_DESCRIPTOR_HANDLE gpu;
    self->material_heap = create_heap(device, materials, &cpu);
    self->material_heap->lpVtbl->GetGPUDescriptorHandleForHeapStart(self->material_heap, &gpu);
    UINT step = ID3D12Device_GetDescriptorHandleIncrementSize(device, materials.Type);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++, cpu.ptr += step, gpu.ptr += step) {
        const D3D12_CONSTANT_BUFFER_VIEW_DESC view = {
            address_of(set, set->materials) + i * sizeof(material), sizeof(material)};
        ID3D12Device_CreateConstantBufferView(device, &view, cpu);
        self->materials[i] = gpu;
    }
}

static D3D12_SHADER_BYTECODE blob_bytes(ID3DBlob *blob) {
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(blob),
                                   ID3D10Blob_GetBufferSize(blob)};
}

static void create_signature(d3d12_variant *self) {
    const D3D12_DESCRIPTOR_RANGE range = {
        .RangeType = D3D12_DESCRIPTOR_RANGE_TYPE_CBV, .NumDescriptors = 1, .BaseShaderRegister = 1};
    const D3D12_ROOT_PARAMETER parameters[] = {
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
         .Constants.Num32BitValues = sizeof(draw_constants) / 4,
         .ShaderVisibility = D3D12_SHADER_VISIBILITY_VERTEX},
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
         .DescriptorTable = {1, &range},
         .ShaderVisibility = D3D12_SHADER_VISIBILITY_PIXEL},
    };
    const D3D12_ROOT_SIGNATURE_DESC desc = {
        .NumParameters = 2,
        .pParameters = parameters,
        .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT,
    };
    ID3DBlob *blob;
    REQUIRE(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    D3D12_SHADER_BYTECODE bytes = blob_bytes(blob);
    REQUIRE(ID3D12Device_CreateRootSignature(self->context.device, 0, bytes.pShaderBytecode,
                                             bytes.BytecodeLength, &IID_ID3D12RootSignature,
                                             (void **)&self->signature));
    RELEASE(blob);
}

static ID3DBlob *compile(const char *entry, const char *profile) {
    ID3DBlob *code;
    REQUIRE(D3DCompile(shader_source, sizeof shader_source - 1, "draw.hlsl", NULL, NULL, entry,
                       profile, 0, 0, &code, NULL));
    return code;
}

static void create_pipelines(d3d12_variant *self) {
    ID3DBlob *vertex = compile("vertex_main", "vs_5_0"), *pixel = compile("pixel_main", "ps_5_0");
    const D3D12_INPUT_ELEMENT_DESC corner = {.SemanticName = "POSITION",
                                             .Format = DXGI_FORMAT_R32G32B32_FLOAT};
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = self->signature,
        .VS = blob_bytes(vertex),
        .PS = blob_bytes(pixel),
        .SampleMask = UINT32_MAX,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                            .CullMode = D3D12_CULL_MODE_NONE,
                            .DepthClipEnable = TRUE},
        .InputLayout = {&corner, 1},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc.Count = 1,
    };
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++) {
        desc.BlendState.RenderTarget[0].RenderTargetWriteMask = (UINT8)channels_written(i);
        REQUIRE(ID3D12Device_CreateGraphicsPipelineState(
            self->context.device, &desc, &IID_ID3D12PipelineState, (void **)&self->pipelines[i]));
    }
    RELEASE(vertex);
    RELEASE(pixel);
}

static void run(recorder *base) {
    context_run(&((d3d12_variant *)base)->context);
}

static void destroy(recorder *base) {
    d3d12_variant *self = (d3d12_variant *)base;
    context_destroy(&self->context);
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++)
        RELEASE(self->pipelines[i]);
    RELEASE(self->signature);
    RELEASE(self->material_heap);
    RELEASE(self->target_heap);
    stage_destroy(&self->stage);
    free(self);
}

recorder *d3d12_recorder(const options *given, const workload *work, uint32_t lane_count) {
    d3d12_variant *self = bench_allocate(sizeof *self);
    stage_create(&self->stage, &given->device, work, lane_count);
    self->stage.base = (recorder){record, run, self->stage.base.read, destroy};
    context_create(&self->context, self->stage.device, lane_count);
    create_views(self);
    create_signature(self);
    create_pipelines(self);
    return &self->stage.base;
}

/* ---- Uploading ---- */

typedef struct d3d12_copies {
    copier base;
    context context;
    rhi_device *device;
} d3d12_copies;

/* A buffer in COMMON is promoted for the copy, and decays again after it. */
static void copy(copier *base, rhi_buffer dest, rhi_buffer staging, uint64_t size) {
    d3d12_copies *self = (d3d12_copies *)base;
    ID3D12GraphicsCommandList *list = context_begin(&self->context, 0);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, native_buffer(self->device, dest), 0,
                                               native_buffer(self->device, staging), 0, size);
    REQUIRE(ID3D12GraphicsCommandList_Close(list));
    context_run(&self->context);
}

static void destroy_copier(copier *base) {
    context_destroy(&((d3d12_copies *)base)->context);
    free(base);
}

copier *d3d12_copier(rhi_device *device) {
    d3d12_copies *self = bench_allocate(sizeof *self);
    self->base = (copier){copy, destroy_copier};
    self->device = device;
    context_create(&self->context, device, 1);
    return &self->base;
}
