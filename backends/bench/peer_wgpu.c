/* The workload through wgpu-native 27, on its Vulkan backend, with its push constants. It turns a
 * pass into Vulkan commands when the pass or the encoder ends, which is inside the timed part. */
#include <string.h>
#include <wgpu.h>

#include "bench.h"

#define TEXT(literal) ((WGPUStringView){literal, sizeof(literal) - 1})

static const char shader_source[] =
    "struct Constants { to_x: vec4f, to_y: vec4f, color: vec4f, bias: vec4f }\n"
    "struct Varyings {\n"
    "    @builtin(position) position: vec4f,\n"
    "    @location(0) @interpolate(flat) color: vec4f,\n"
    "}\n"
    "var<push_constant> constants: Constants;\n"
    "@group(0) @binding(0) var<uniform> tint: vec4f;\n"
    "@vertex fn vertex_main(@location(0) corner: vec3f) -> Varyings {\n"
    "    let place = vec4f(corner.xy, 0, 1);\n"
    "    return Varyings(vec4f(dot(constants.to_x, place), dot(constants.to_y, place), 0, 1),\n"
    "                    constants.color + constants.bias + corner.z);\n"
    "}\n"
    "@fragment fn fragment_main(given: Varyings) -> @location(0) vec4f {\n"
    "    return (given.color + tint) / 255;\n"
    "}\n";

typedef struct wgpu_variant {
    recorder base;
    const workload *work;
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
    WGPUTexture target;
    WGPUTextureView view;
    WGPUBuffer vertices, indices;
    WGPUBindGroup materials[MATERIAL_COUNT];
    WGPURenderPipeline pipelines[PIPELINE_COUNT];
    WGPUCommandBuffer commands;
} wgpu_variant;

/* wgpu-native calls these before the request returns, or from wgpuDevicePoll. Any other failure
 * ends the program with wgpu's own message. */
static void require(bool succeeded, WGPUStringView message) {
    if (!succeeded)
        bench_fail(EXIT_UNAVAILABLE, "wgpu: %.*s", (int)message.length, message.data);
}

static void take_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                         WGPUStringView message, void *self, void *unused) {
    (void)unused;
    require(status == WGPURequestAdapterStatus_Success, message);
    ((wgpu_variant *)self)->adapter = adapter;
}

static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                        void *self, void *unused) {
    (void)unused;
    require(status == WGPURequestDeviceStatus_Success, message);
    ((wgpu_variant *)self)->device = device;
}

static void check_mapping(WGPUMapAsyncStatus status, WGPUStringView message, void *first,
                          void *second) {
    (void)first, (void)second;
    require(status == WGPUMapAsyncStatus_Success, message);
}

static void finish(wgpu_variant *self, WGPUCommandEncoder encoder) {
    self->commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
}

static void record(recorder *base, uint32_t lane) {
    (void)lane;
    wgpu_variant *self = (wgpu_variant *)base;
    const workload *work = self->work;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->device, NULL);
    const WGPURenderPassColorAttachment color = {.view = self->view,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color});
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, self->vertices, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, self->indices, WGPUIndexFormat_Uint16, 0,
                                        WGPU_WHOLE_SIZE);
    for (uint32_t first = 0; first < work->draw_count; first += DRAWS_PER_MATERIAL) {
        if (first % DRAWS_PER_PIPELINE == 0)
            wgpuRenderPassEncoderSetPipeline(pass, self->pipelines[pipeline_of(first)]);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, self->materials[material_of(first)], 0, NULL);
        for (uint32_t i = first; i < first + DRAWS_PER_MATERIAL; i++) {
            wgpuRenderPassEncoderSetPushConstants(pass, WGPUShaderStage_Vertex, 0,
                                                  sizeof(draw_constants), &work->constants[i]);
            wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, work->draws[i].first_index, 0, 0);
        }
    }
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    finish(self, encoder);
}

static void run(recorder *base) {
    wgpu_variant *self = (wgpu_variant *)base;
    wgpuQueueSubmit(self->queue, 1, &self->commands);
    wgpuCommandBufferRelease(self->commands);
    wgpuDevicePoll(self->device, true, NULL);
}

static WGPUBuffer create_buffer(wgpu_variant *self, WGPUBufferUsage usage, rhi_bytes data) {
    const WGPUBufferDescriptor desc = {.usage = usage | WGPUBufferUsage_CopyDst, .size = data.size};
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(self->device, &desc);
    if (data.data)
        wgpuQueueWriteBuffer(self->queue, buffer, 0, data.data, data.size);
    return buffer;
}

static bool read_target(recorder *base, uint8_t *pixels) {
    wgpu_variant *self = (wgpu_variant *)base;
    WGPUBuffer buffer = create_buffer(self, WGPUBufferUsage_MapRead, (rhi_bytes){0, TARGET_BYTES});
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = self->target},
        &(WGPUTexelCopyBufferInfo){{0, 4 * TARGET_EXTENT, TARGET_EXTENT}, buffer},
        &(WGPUExtent3D){TARGET_EXTENT, TARGET_EXTENT, 1});
    finish(self, encoder);
    run(base);
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, TARGET_BYTES,
                       (WGPUBufferMapCallbackInfo){.callback = check_mapping});
    wgpuDevicePoll(self->device, true, NULL);
    memcpy(pixels, wgpuBufferGetConstMappedRange(buffer, 0, TARGET_BYTES), TARGET_BYTES);
    wgpuBufferRelease(buffer);
    return true;
}

static void create_device(wgpu_variant *self) {
    const WGPUInstanceExtras only_vulkan = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                            .backends = WGPUInstanceBackend_Vulkan};
    self->instance =
        wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &only_vulkan.chain});
    wgpuInstanceRequestAdapter(
        self->instance,
        &(WGPURequestAdapterOptions){.powerPreference = WGPUPowerPreference_HighPerformance},
        (WGPURequestAdapterCallbackInfo){.callback = take_adapter, .userdata1 = self});

    WGPUNativeLimits native = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
    WGPULimits limits = {.nextInChain = &native.chain};
    wgpuAdapterGetLimits(self->adapter, &limits);
    const WGPUFeatureName feature = (WGPUFeatureName)WGPUNativeFeature_PushConstants;
    const WGPUDeviceDescriptor desc = {
        .requiredFeatureCount = 1, .requiredFeatures = &feature, .requiredLimits = &limits};
    wgpuAdapterRequestDevice(
        self->adapter, &desc,
        (WGPURequestDeviceCallbackInfo){.callback = take_device, .userdata1 = self});
    self->queue = wgpuDeviceGetQueue(self->device);
}

static WGPUBindGroupLayout create_materials(wgpu_variant *self) {
    const WGPUBindGroupLayoutEntry tint = {
        .visibility = WGPUShaderStage_Fragment,
        .buffer = {.type = WGPUBufferBindingType_Uniform, .minBindingSize = sizeof(float[4])}};
    WGPUBindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(
        self->device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &tint});
    WGPUBuffer buffer =
        create_buffer(self, WGPUBufferUsage_Uniform, RHI_BYTES(self->work->materials));
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++) {
        const WGPUBindGroupEntry entry = {
            .buffer = buffer, .offset = i * sizeof(material), .size = sizeof(float[4])};
        self->materials[i] = wgpuDeviceCreateBindGroup(
            self->device,
            &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});
    }
    wgpuBufferRelease(buffer);
    return layout;
}

static void create_pipelines(wgpu_variant *self, WGPUBindGroupLayout group) {
    const WGPUPipelineLayoutExtras constants = {
        .chain.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras,
        .pushConstantRangeCount = 1,
        .pushConstantRanges =
            &(WGPUPushConstantRange){WGPUShaderStage_Vertex, 0, sizeof(draw_constants)},
    };
    const WGPUPipelineLayoutDescriptor layout = {
        .nextInChain = &constants.chain, .bindGroupLayoutCount = 1, .bindGroupLayouts = &group};
    const WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                         .code = TEXT(shader_source)};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        self->device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    const WGPUVertexBufferLayout corners = {
        .stepMode = WGPUVertexStepMode_Vertex,
        .arrayStride = sizeof(float[3]),
        .attributeCount = 1,
        .attributes = &(WGPUVertexAttribute){.format = WGPUVertexFormat_Float32x3},
    };
    WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8Unorm};
    const WGPUFragmentState fragment = {.module = module,
                                        .entryPoint = TEXT("fragment_main"),
                                        .targetCount = 1,
                                        .targets = &target};
    const WGPURenderPipelineDescriptor desc = {
        .layout = wgpuDeviceCreatePipelineLayout(self->device, &layout),
        .vertex = {.module = module,
                   .entryPoint = TEXT("vertex_main"),
                   .bufferCount = 1,
                   .buffers = &corners},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment,
    };
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++) {
        target.writeMask = channels_written(i);
        self->pipelines[i] = wgpuDeviceCreateRenderPipeline(self->device, &desc);
    }
    wgpuPipelineLayoutRelease(desc.layout);
    wgpuShaderModuleRelease(module);
    wgpuBindGroupLayoutRelease(group);
}

static void destroy(recorder *base) {
    wgpu_variant *self = (wgpu_variant *)base;
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++)
        wgpuRenderPipelineRelease(self->pipelines[i]);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        wgpuBindGroupRelease(self->materials[i]);
    wgpuBufferRelease(self->vertices);
    wgpuBufferRelease(self->indices);
    wgpuTextureViewRelease(self->view);
    wgpuTextureRelease(self->target);
    wgpuQueueRelease(self->queue);
    wgpuDeviceRelease(self->device);
    wgpuAdapterRelease(self->adapter);
    wgpuInstanceRelease(self->instance);
    free(self);
}

recorder *wgpu_recorder(const options *given, const workload *work, uint32_t lane_count) {
    (void)given, (void)lane_count;
    wgpu_variant *self = bench_allocate(sizeof *self);
    *self = (wgpu_variant){.base = {record, run, read_target, destroy}, .work = work};
    create_device(self);
    const WGPUTextureDescriptor target = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
        .dimension = WGPUTextureDimension_2D,
        .size = {TARGET_EXTENT, TARGET_EXTENT, 1},
        .format = WGPUTextureFormat_RGBA8Unorm,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    self->target = wgpuDeviceCreateTexture(self->device, &target);
    self->view = wgpuTextureCreateView(self->target, NULL);
    self->vertices = create_buffer(self, WGPUBufferUsage_Vertex, RHI_BYTES(work->vertices));
    self->indices = create_buffer(self, WGPUBufferUsage_Index, RHI_BYTES(work->indices));
    create_pipelines(self, create_materials(self));
    return &self->base;
}
