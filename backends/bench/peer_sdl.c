/* The workload through SDL3's GPU API, on its Vulkan driver, with debugging off. */
#include <SDL3/SDL.h>

#include "bench.h"
#include "draw_sdl.glsl.h"

typedef struct sdl_variant {
    recorder base;
    const workload *work;
    SDL_GPUDevice *device;
    SDL_GPUTexture *target;
    SDL_GPUTransferBuffer *staging;
    SDL_GPUBuffer *vertices, *indices, *materials[MATERIAL_COUNT];
    SDL_GPUGraphicsPipeline *pipelines[PIPELINE_COUNT];
    SDL_GPUCommandBuffer *commands;
} sdl_variant;

static void require(bool succeeded) {
    if (!succeeded)
        bench_fail(EXIT_UNAVAILABLE, "SDL: %s", SDL_GetError());
}

static void begin(sdl_variant *self) {
    self->commands = SDL_AcquireGPUCommandBuffer(self->device);
    require(self->commands);
}

static void record(recorder *base, uint32_t lane) {
    (void)lane;
    sdl_variant *self = (sdl_variant *)base;
    const workload *work = self->work;
    begin(self);
    const SDL_GPUColorTargetInfo color = {.texture = self->target, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(self->commands, &color, 1, NULL);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){.buffer = self->vertices}, 1);
    SDL_BindGPUIndexBuffer(pass, &(SDL_GPUBufferBinding){.buffer = self->indices},
                           SDL_GPU_INDEXELEMENTSIZE_16BIT);
    for (uint32_t first = 0; first < work->draw_count; first += DRAWS_PER_MATERIAL) {
        if (first % DRAWS_PER_PIPELINE == 0)
            SDL_BindGPUGraphicsPipeline(pass, self->pipelines[pipeline_of(first)]);
        SDL_BindGPUFragmentStorageBuffers(pass, 0, &self->materials[material_of(first)], 1);
        for (uint32_t i = first; i < first + DRAWS_PER_MATERIAL; i++) {
            SDL_PushGPUVertexUniformData(self->commands, 0, &work->constants[i],
                                         sizeof(draw_constants));
            SDL_DrawGPUIndexedPrimitives(pass, 3, 1, work->draws[i].first_index, 0, 0);
        }
    }
    SDL_EndGPURenderPass(pass);
}

static void run(recorder *base) {
    sdl_variant *self = (sdl_variant *)base;
    require(SDL_SubmitGPUCommandBuffer(self->commands) && SDL_WaitForGPUIdle(self->device));
}

static void *map_staging(sdl_variant *self) {
    void *mapping = SDL_MapGPUTransferBuffer(self->device, self->staging, false);
    require(mapping);
    return mapping;
}

static void replace_staging(sdl_variant *self, SDL_GPUTransferBufferUsage usage) {
    SDL_ReleaseGPUTransferBuffer(self->device, self->staging);
    self->staging = SDL_CreateGPUTransferBuffer(
        self->device, &(SDL_GPUTransferBufferCreateInfo){.usage = usage, .size = TARGET_BYTES});
    require(self->staging);
}

static bool read_target(recorder *base, uint8_t *pixels) {
    sdl_variant *self = (sdl_variant *)base;
    replace_staging(self, SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD);
    begin(self);
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(self->commands);
    const SDL_GPUTextureRegion whole = {
        .texture = self->target, .w = TARGET_EXTENT, .h = TARGET_EXTENT, .d = 1};
    SDL_DownloadFromGPUTexture(pass, &whole,
                               &(SDL_GPUTextureTransferInfo){.transfer_buffer = self->staging});
    SDL_EndGPUCopyPass(pass);
    run(base);
    SDL_memcpy(pixels, map_staging(self), TARGET_BYTES);
    SDL_UnmapGPUTransferBuffer(self->device, self->staging);
    return true;
}

static SDL_GPUBuffer *create_buffer(sdl_variant *self, SDL_GPUBufferUsageFlags usage,
                                    rhi_bytes data) {
    SDL_GPUBuffer *buffer = SDL_CreateGPUBuffer(
        self->device, &(SDL_GPUBufferCreateInfo){.usage = usage, .size = (Uint32)data.size});
    require(buffer);
    SDL_memcpy(map_staging(self), data.data, data.size);
    SDL_UnmapGPUTransferBuffer(self->device, self->staging);
    begin(self);
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(self->commands);
    SDL_UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){.transfer_buffer = self->staging},
                          &(SDL_GPUBufferRegion){.buffer = buffer, .size = (Uint32)data.size},
                          false);
    SDL_EndGPUCopyPass(pass);
    run(&self->base);
    return buffer;
}

static SDL_GPUShader *create_shader(SDL_GPUDevice *device, rhi_stage which) {
    bool vertex = which == RHI_STAGE_VERTEX;
    rhi_bytes code = package_spirv(RHI_BYTES(draw_sdl_package), which);
    const SDL_GPUShaderCreateInfo info = {
        .code_size = code.size,
        .code = code.data,
        .entrypoint = "main",
        .format = SDL_GPU_SHADERFORMAT_SPIRV,
        .stage = vertex ? SDL_GPU_SHADERSTAGE_VERTEX : SDL_GPU_SHADERSTAGE_FRAGMENT,
        .num_storage_buffers = !vertex,
        .num_uniform_buffers = vertex,
    };
    SDL_GPUShader *shader = SDL_CreateGPUShader(device, &info);
    require(shader);
    return shader;
}

static void create_pipelines(sdl_variant *self) {
    SDL_GPUColorTargetDescription target = {.format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM,
                                            .blend_state.enable_color_write_mask = true};
    const SDL_GPUVertexBufferDescription buffer = {.pitch = sizeof(float[3])};
    const SDL_GPUVertexAttribute corner = {.format = SDL_GPU_VERTEXELEMENTFORMAT_FLOAT3};
    const SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = create_shader(self->device, RHI_STAGE_VERTEX),
        .fragment_shader = create_shader(self->device, RHI_STAGE_FRAGMENT),
        .vertex_input_state = {&buffer, 1, &corner, 1},
        .rasterizer_state.enable_depth_clip = true,
        .target_info = {.color_target_descriptions = &target, .num_color_targets = 1},
    };
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++) {
        target.blend_state.color_write_mask = (SDL_GPUColorComponentFlags)channels_written(i);
        self->pipelines[i] = SDL_CreateGPUGraphicsPipeline(self->device, &info);
        require(self->pipelines[i]);
    }
    SDL_ReleaseGPUShader(self->device, info.vertex_shader);
    SDL_ReleaseGPUShader(self->device, info.fragment_shader);
}

static void destroy(recorder *base) {
    sdl_variant *self = (sdl_variant *)base;
    for (uint32_t i = 0; i < PIPELINE_COUNT; i++)
        SDL_ReleaseGPUGraphicsPipeline(self->device, self->pipelines[i]);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        SDL_ReleaseGPUBuffer(self->device, self->materials[i]);
    SDL_ReleaseGPUBuffer(self->device, self->vertices);
    SDL_ReleaseGPUBuffer(self->device, self->indices);
    SDL_ReleaseGPUTransferBuffer(self->device, self->staging);
    SDL_ReleaseGPUTexture(self->device, self->target);
    SDL_DestroyGPUDevice(self->device);
    SDL_Quit();
    free(self);
}

recorder *sdl_recorder(const options *given, const workload *work, uint32_t lane_count) {
    (void)given, (void)lane_count;
    sdl_variant *self = bench_allocate(sizeof *self);
    *self = (sdl_variant){.base = {record, run, read_target, destroy}, .work = work};
    SDL_SetLogPriorities(SDL_LOG_PRIORITY_CRITICAL);
    SDL_SetHint(SDL_HINT_VIDEO_DRIVER, "offscreen");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    require(SDL_Init(SDL_INIT_VIDEO));
    self->device = SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, false, "vulkan");
    require(self->device);
    const SDL_GPUTextureCreateInfo target = {
        .format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM,
        .usage = SDL_GPU_TEXTUREUSAGE_COLOR_TARGET,
        .width = TARGET_EXTENT,
        .height = TARGET_EXTENT,
        .layer_count_or_depth = 1,
        .num_levels = 1,
    };
    self->target = SDL_CreateGPUTexture(self->device, &target);
    require(self->target);
    replace_staging(self, SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD);
    self->vertices = create_buffer(self, SDL_GPU_BUFFERUSAGE_VERTEX, RHI_BYTES(work->vertices));
    self->indices = create_buffer(self, SDL_GPU_BUFFERUSAGE_INDEX, RHI_BYTES(work->indices));
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        self->materials[i] = create_buffer(self, SDL_GPU_BUFFERUSAGE_GRAPHICS_STORAGE_READ,
                                           RHI_BYTES(work->materials[i]));
    create_pipelines(self);
    return &self->base;
}
