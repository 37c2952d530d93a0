/* Accepts all work and executes none: for tests, for measuring the layers above, and for
 * validating a program on a machine with no GPU. */
#include <rhi/backend.h>

#include <stdio.h>

enum {
    BUFFER_ALIGNMENT = 256,
    TEXTURE_ALIGNMENT = 65536,
};

struct rhi_be_device {
    const rhi_host *host;
    /* Every object without state of its own is this, since null would mean failure. */
    uint64_t stateless;
};

struct rhi_be_heap {
    char *bytes; /* only for memory that the CPU sees */
};

struct rhi_be_swapchain {
    uint32_t image_count, next_image;
};

static rhi_result null_adapter_describe(const rhi_host *host, uint32_t index,
                                        rhi_adapter_info *adapter, uint32_t *count) {
    snprintf(adapter->name, sizeof adapter->name, "Null device");
    snprintf(adapter->driver, sizeof adapter->driver, "none");
    adapter->type = RHI_ADAPTER_NULL;
    *count = 1;
    return RHI_OK;
}

static rhi_result null_device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                                     rhi_be_device_info *info, rhi_be_device **device) {
    *device = host->allocate(host, sizeof **device);
    if (!*device)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*device)->host = host;
    info->features = RHI_FEATURE_PRESENT | RHI_FEATURE_TIMESTAMPS | RHI_FEATURE_OCCLUSION_QUERIES |
                     RHI_FEATURE_INDIRECT_COUNT | RHI_FEATURE_WIREFRAME | RHI_FEATURE_DEPTH_CLAMP |
                     RHI_FEATURE_NATIVE_MULTI_DRAW;
    info->features |=
        RHI_FEATURE_SEPARATE_SAMPLERS | RHI_FEATURE_TEXEL_BUFFERS | RHI_FEATURE_SPECIALIZATION |
        RHI_FEATURE_CLIP_DISTANCES | RHI_FEATURE_CULL_DISTANCES | RHI_FEATURE_WORKGROUP_COUNT |
        RHI_FEATURE_DRAW_BASES | RHI_FEATURE_DRAW_INDEX | RHI_FEATURE_PRIMITIVE_INDEX |
        RHI_FEATURE_VERTEX_STORES | RHI_FEATURE_FORMATLESS_STORES | RHI_FEATURE_FORMATLESS_LOADS |
        RHI_FEATURE_SUBGROUPS | RHI_FEATURE_16_BIT_TYPES | RHI_FEATURE_INT64 | RHI_FEATURE_FLOAT64 |
        RHI_FEATURE_POINT_SPRITES | RHI_FEATURE_BINDLESS;
    info->features |= RHI_FEATURE_TEXTURE_IMPORT | RHI_FEATURE_MESH_SHADERS;
    info->features |= RHI_FEATURE_SEPARATE_STENCIL | RHI_FEATURE_PASSES_WITHOUT_TARGETS |
                      RHI_FEATURE_PRIMITIVE_RESTART | RHI_FEATURE_DUAL_SOURCE_BLENDING |
                      RHI_FEATURE_ETC2 | RHI_FEATURE_ASTC | RHI_FEATURE_HDR_SWAPCHAINS;
    /* Above the portable limits, so that validation's checks of those can be reached. */
    info->limits = (rhi_limits){
        .max_texture_extent = 2 * RHI_MAX_TEXTURE_EXTENT,
        .max_texture_extent_3d = 2 * RHI_MAX_TEXTURE_EXTENT_3D,
        .max_texture_layers = 2 * RHI_MAX_TEXTURE_LAYERS,
        .max_anisotropy = 16,
        .max_storage_range = UINT32_MAX,
        .max_heap_size = (uint64_t)1 << 32,
        .max_resource_slots = RHI_MAX_RESOURCE_SLOTS,
    };
    info->timestamp_period_ns = 1;
    return RHI_OK;
}

static void null_device_destroy(rhi_be_device *device) {
    device->host->free(device->host, device);
}

/* What desktop and console GPUs have in common. */
static void null_format_support(rhi_be_device *device, rhi_format format,
                                rhi_format_support *support) {
    const rhi_format_info *info = rhi_format_describe(format);
    bool is_integer = info->numeric == RHI_NUMERIC_UINT || info->numeric == RHI_NUMERIC_SINT;
    if (!info->block_bytes)
        return;
    if (info->block_bytes == 12) {
        support->caps = RHI_FORMAT_CAP_VERTEX;
        return;
    }
    support->caps = RHI_FORMAT_CAP_SAMPLED | (is_integer ? 0 : RHI_FORMAT_CAP_FILTER);
    if (info->block_edge > 1)
        return;
    support->caps |= RHI_FORMAT_CAP_TARGET;
    support->sample_counts = 1 | 4;
    if (rhi_format_has_depth(format))
        return;
    support->caps |= is_integer ? 0 : RHI_FORMAT_CAP_BLEND;
    if (info->numeric != RHI_NUMERIC_SRGB && format != RHI_FORMAT_BGRA8_UNORM)
        support->caps |= RHI_FORMAT_CAP_STORAGE | RHI_FORMAT_CAP_VERTEX;
    bool is_packed = format == RHI_FORMAT_RGB10A2_UNORM || format == RHI_FORMAT_RG11B10_FLOAT;
    if (support->caps & RHI_FORMAT_CAP_STORAGE && info->numeric != RHI_NUMERIC_SNORM && !is_packed)
        support->caps |=
            RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER | RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER;
}

static rhi_result null_heap_create(rhi_be_device *device, const rhi_heap_desc *desc,
                                   rhi_be_heap **heap) {
    size_t size = desc->memory == RHI_MEMORY_DEVICE ? 0 : (size_t)desc->size + BUFFER_ALIGNMENT;
    *heap = device->host->allocate(device->host, sizeof **heap + size);
    if (!*heap)
        return RHI_ERROR_OUT_OF_MEMORY;
    char *start = (char *)(*heap + 1);
    (*heap)->bytes = size ? start + (0 - (uintptr_t)start) % BUFFER_ALIGNMENT : NULL;
    return RHI_OK;
}

static void null_heap_destroy(rhi_be_device *device, rhi_be_heap *heap) {
    device->host->free(device->host, heap);
}

static rhi_result null_buffer_requirements(rhi_be_device *device, const rhi_buffer_desc *desc,
                                           rhi_requirements *requirements) {
    *requirements = (rhi_requirements){desc->size, BUFFER_ALIGNMENT};
    return RHI_OK;
}

static rhi_result null_buffer_create(rhi_be_device *device, const rhi_buffer_desc *desc,
                                     rhi_be_heap *heap, uint64_t offset, rhi_be_buffer **buffer,
                                     void **mapping) {
    *buffer = (rhi_be_buffer *)&device->stateless;
    *mapping = heap->bytes ? heap->bytes + offset : NULL;
    return RHI_OK;
}

static rhi_result null_texture_requirements(rhi_be_device *device, const rhi_texture_desc *desc,
                                            rhi_requirements *requirements) {
    uint64_t size = 0;
    for (uint32_t mip = 0; mip < desc->mip_count; mip++)
        size += (uint64_t)rhi_format_row_bytes(desc->format, rhi_mip_extent(desc->width, mip)) *
                rhi_format_row_count(desc->format, rhi_mip_extent(desc->height, mip)) *
                rhi_mip_extent(desc->depth, mip) * desc->layer_count * desc->sample_count;
    size += (0 - size) % TEXTURE_ALIGNMENT;
    *requirements = (rhi_requirements){size, TEXTURE_ALIGNMENT};
    return RHI_OK;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): definitions, not expressions */
#define STATELESS_CREATE(name, type, ...)                                                       \
    static rhi_result null_##name##_create(rhi_be_device *device, __VA_ARGS__, type **object) { \
        *object = (type *)&device->stateless;                                                   \
        return RHI_OK;                                                                          \
    }
#define STATELESS_DESTROY(name)                                                       \
    static void null_##name##_destroy(rhi_be_device *device, rhi_be_##name *object) { \
    }
#define STATELESS(name, ...) \
    STATELESS_CREATE(name, rhi_be_##name, __VA_ARGS__) STATELESS_DESTROY(name)
#define COMMAND(name, ...)                     \
    static void null_cmd_##name(__VA_ARGS__) { \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
STATELESS_DESTROY(buffer)
STATELESS(texture, const rhi_texture_desc *desc, rhi_be_heap *heap, uint64_t offset)
STATELESS(view, const rhi_be_view_desc *desc)
STATELESS(sampler, const rhi_sampler_desc *desc)
STATELESS(layout, const rhi_layout *desc)
STATELESS(bind_group, const rhi_be_bind_group_desc *desc)
STATELESS(query_pool, const rhi_query_pool_desc *desc)
STATELESS(list, rhi_queue queue)
STATELESS_CREATE(graphics_pipeline, rhi_be_pipeline, const rhi_be_shader *shader,
                 const rhi_graphics_pipeline_desc *desc)
STATELESS_CREATE(compute_pipeline, rhi_be_pipeline, const rhi_be_shader *shader,
                 const rhi_compute_pipeline_desc *desc)
STATELESS_DESTROY(pipeline)

COMMAND(barriers, rhi_be_list *list, const rhi_be_barrier *barriers, uint32_t count)
COMMAND(begin_pass, rhi_be_list *list, const rhi_be_pass_desc *desc)
COMMAND(end_pass, rhi_be_list *list)
COMMAND(set_pipeline, rhi_be_list *list, rhi_be_pipeline *pipeline)
COMMAND(set_bind_group, rhi_be_list *list, rhi_be_bind_group *group, const uint32_t *offsets,
        uint32_t offset_count)
COMMAND(push_constants, rhi_be_list *list, uint32_t offset, const void *data, uint32_t size)
COMMAND(set_vertex_buffer, rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer, uint64_t offset)
COMMAND(set_index_buffer, rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
        rhi_index_type type)
COMMAND(set_viewport, rhi_be_list *list, const rhi_viewport *viewport)
COMMAND(set_scissor, rhi_be_list *list, const rhi_rect *scissor)
COMMAND(set_stencil_reference, rhi_be_list *list, uint8_t reference)
COMMAND(set_blend_constant, rhi_be_list *list, const float color[4])
COMMAND(draw, rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
        uint32_t first_vertex, uint32_t first_instance)
COMMAND(draw_indexed, rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
        uint32_t first_index, int32_t base_vertex, uint32_t first_instance)
COMMAND(draw_indirect, rhi_be_list *list, const rhi_be_indirect_desc *desc)
COMMAND(dispatch, rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z)
COMMAND(dispatch_indirect, rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset)
COMMAND(copy_buffer, rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
        rhi_be_buffer *source, uint64_t source_offset, uint64_t size)
COMMAND(copy_texture, rhi_be_list *list, const rhi_be_texture_region *dest,
        const rhi_be_texture_region *source)
COMMAND(copy_buffer_to_texture, rhi_be_list *list, const rhi_be_texture_region *dest,
        const rhi_be_buffer_texels *source)
COMMAND(copy_texture_to_buffer, rhi_be_list *list, const rhi_be_buffer_texels *dest,
        const rhi_be_texture_region *source)
COMMAND(query, rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool, uint32_t index)
COMMAND(resolve_queries, rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
        uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset)

static rhi_result null_list_begin(rhi_be_list *list, const char *label) {
    return RHI_OK;
}
/* clang-format on */

static rhi_result null_list_end(rhi_be_list *list) {
    return RHI_OK;
}

static rhi_result null_queue_submit(rhi_be_device *device, const rhi_be_submit_desc *desc) {
    return RHI_OK;
}

/* Whatever has been submitted is done. */
static rhi_result null_queue_poll(rhi_be_device *device, rhi_queue queue, uint64_t *completed) {
    *completed = UINT64_MAX;
    return RHI_OK;
}

static rhi_result null_queue_wait(rhi_be_device *device, rhi_queue queue, uint64_t value,
                                  uint64_t timeout_ns) {
    return RHI_OK;
}

/* Any window will do, RHI_WINDOW_NONE too. */
static rhi_result null_swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *desc,
                                        rhi_format *format, rhi_be_swapchain **swapchain) {
    *format = desc->srgb ? RHI_FORMAT_BGRA8_SRGB : RHI_FORMAT_BGRA8_UNORM;
    if (desc->color_space)
        *format = desc->color_space == RHI_COLOR_SPACE_HDR10 ? RHI_FORMAT_RGB10A2_UNORM
                                                             : RHI_FORMAT_RGBA16_FLOAT;
    *swapchain = device->host->allocate(device->host, sizeof **swapchain);
    return *swapchain ? RHI_OK : RHI_ERROR_OUT_OF_MEMORY;
}

static void null_swapchain_destroy(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    device->host->free(device->host, swapchain);
}

static rhi_result null_swapchain_configure(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                           rhi_be_swapchain_config *config) {
    *swapchain = (rhi_be_swapchain){.image_count = config->image_count};
    for (uint32_t i = 0; i < config->image_count; i++)
        config->images[i] = (rhi_be_texture *)&device->stateless;
    return RHI_OK;
}

static rhi_result null_swapchain_acquire(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                         uint32_t *image) {
    *image = swapchain->next_image;
    return RHI_OK;
}

static rhi_result null_swapchain_wait_image(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    return RHI_OK;
}

static rhi_result null_swapchain_present(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    swapchain->next_image = (swapchain->next_image + 1) % swapchain->image_count;
    return RHI_OK;
}

static rhi_result null_slot_write(rhi_be_device *device, const rhi_be_slot *slot) {
    return RHI_OK;
}

static void null_slot_clear(rhi_be_device *device, const rhi_be_slot *slot) {
}

static void null_cmd_draw_mesh_tasks(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
}

static void null_cmd_draw_mesh_tasks_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
}

static rhi_result null_texture_import(rhi_be_device *device, const rhi_texture_desc *desc,
                                      uint64_t native, rhi_be_texture **texture) {
    return null_texture_create(device, desc, NULL, 0, texture);
}

const rhi_backend *rhi_null_backend(void);

const rhi_backend *rhi_null_backend(void) {
#define ENTRY(result, name, parameters) .name = null_##name,
    /* clang-format off */
    static const rhi_backend table = {
        .version = RHI_BACKEND_VERSION,
        .size = sizeof table,
        .name = "null",
        RHI_BACKEND_REQUIRED_FUNCTIONS(ENTRY)
        RHI_BACKEND_QUERY_FUNCTIONS(ENTRY)
        RHI_BACKEND_SWAPCHAIN_FUNCTIONS(ENTRY)
        RHI_BACKEND_BINDLESS_FUNCTIONS(ENTRY)
        RHI_BACKEND_MESH_FUNCTIONS(ENTRY)
        .texture_import = null_texture_import,
    };
    /* clang-format on */
    return &table;
}
