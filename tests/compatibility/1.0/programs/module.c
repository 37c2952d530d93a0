/* A backend that executes nothing, and reports what it is given. module.txt has what it must report
 * of the program beside it; the RHI's own work, such as uploads, is free to change. */
#define RHI_BACKEND_MODULE
#include <rhi/backend.h>

#include <stdio.h>
#include <string.h>

/* Every object but a heap is the device itself. */
struct rhi_be_device {
    const rhi_host *host;
};

#define SAY(object, ...)                                                                          \
    ((rhi_be_device *)(object))                                                                   \
        ->host->report(((rhi_be_device *)(object))->host, RHI_SEVERITY_INFO, RHI_MESSAGE_BACKEND, \
                       __VA_ARGS__)
#define MADE(object) (*(object) = (void *)device, RHI_OK)
#define REGION "%u %u, %u %u %u, %u %u %u"
#define OF_REGION(r) \
    (r)->mip, (r)->layer, (r)->x, (r)->y, (r)->z, (r)->width, (r)->height, (r)->depth
#define TEXELS "%d %u %u"
#define OF_TEXELS(t) (int)(t)->offset, (t)->row_pitch, (t)->rows_per_slice
#define RANGE "%u+%u %u+%u"
#define OF_RANGE(r) (r).first_mip, (r).mip_count, (r).first_layer, (r).layer_count
#define FACE "%d %d %d %d"
#define OF_FACE(f) (f).compare, (f).fail, (f).depth_fail, (f).pass

static rhi_result adapter_describe(const rhi_host *host, uint32_t index, rhi_adapter_info *adapter,
                                   uint32_t *count) {
    void *library = host->library_open(host, "libm.so.6");
    *adapter = (rhi_adapter_info){
        .name = "Ledger", .driver = "ink", .type = RHI_ADAPTER_NULL, .vendor_id = 77};
    *count = 1;
    return library && host->library_symbol(host, library, "cos") ? RHI_OK : RHI_ERROR_UNAVAILABLE;
}

static rhi_result device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                                rhi_be_device_info *info, rhi_be_device **device) {
    *device = host->allocate(host, sizeof **device);
    if (!*device)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*device)->host = host;
    *info = (rhi_be_device_info){.features = RHI_FEATURE_PRESENT | RHI_FEATURE_TIMESTAMPS |
                                             RHI_FEATURE_OCCLUSION_QUERIES |
                                             RHI_FEATURE_DEPTH_CLAMP | RHI_FEATURE_PIPELINE_CACHE,
                                 .timestamp_period_ns = 2.5,
                                 .limits = {.max_texture_extent = RHI_MAX_TEXTURE_EXTENT,
                                            .max_texture_extent_3d = RHI_MAX_TEXTURE_EXTENT_3D,
                                            .max_texture_layers = RHI_MAX_TEXTURE_LAYERS,
                                            .max_anisotropy = 13,
                                            .max_storage_range = RHI_MAX_STORAGE_RANGE,
                                            .max_heap_size = 1 << 30}};
    SAY(*device, "device %s %u", desc->label, desc->adapter);
    return RHI_OK;
}

static void device_destroy(rhi_be_device *device) {
    device->host->free(device->host, device);
}

static void format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    if (rhi_format_describe(format)->block_bytes)
        *support =
            (rhi_format_support){.caps = 2 * RHI_FORMAT_CAP_VERTEX - 1, .sample_counts = 1 | 4};
}

static rhi_result graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                           const rhi_graphics_pipeline_desc *desc,
                                           rhi_be_pipeline **pipeline) {
    const rhi_color_state *color = &desc->colors[0];
    const rhi_raster_state *raster = &desc->raster;
    const rhi_depth_state *depth = &desc->depth;
    SAY(device, "%s: code %x %x, inputs %d %d %d %d", desc->label,
        *(const uint32_t *)shader->code[RHI_STAGE_VERTEX].data,
        *(const uint32_t *)shader->code[RHI_STAGE_FRAGMENT].data, shader->info->vertex_inputs[0],
        shader->info->color_outputs[0], shader->info->reads_vertex_index,
        shader->info->reads_instance_index);
    SAY(device, "%s: attribute %s %u %u, stride %u %d, topology %d", desc->label,
        rhi_format_describe(desc->attributes[0].format)->name, desc->attributes[0].offset,
        desc->attributes[0].buffer, desc->vertex_buffers[1].stride,
        desc->vertex_buffers[1].per_instance, desc->topology);
    SAY(device, "%s: raster %d %d %d %d %d, blend %d %d %d, %d %d %d, preserve %u", desc->label,
        raster->cull, raster->clockwise_front, raster->wireframe, raster->depth_clamp,
        raster->alpha_to_coverage, color->color.source, color->color.dest, color->color.op,
        color->alpha.source, color->alpha.dest, color->alpha.op, color->preserve);
    SAY(device, "%s: depth %s %d %d %d %g %g, samples %u", desc->label,
        rhi_format_describe(desc->depth_format)->name, depth->compare, depth->write, depth->bias,
        depth->bias_slope, depth->bias_clamp, desc->sample_count);
    SAY(device, "%s: stencil " FACE ", " FACE ", %d %d", desc->label, OF_FACE(desc->stencil.front),
        OF_FACE(desc->stencil.back), desc->stencil.read_mask, desc->stencil.write_mask);
    return MADE(pipeline);
}

static rhi_result compute_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                          const rhi_compute_pipeline_desc *desc,
                                          rhi_be_pipeline **pipeline) {
    SAY(device, "%s: code %x, threads %u", desc->label,
        *(const uint32_t *)shader->code[RHI_STAGE_COMPUTE].data, shader->info->workgroup_size[0]);
    return MADE(pipeline);
}

static rhi_result queue_poll(rhi_be_device *device, rhi_queue queue, uint64_t *completed) {
    *completed = UINT64_MAX;
    return RHI_OK;
}

static rhi_result queue_wait(rhi_be_device *device, rhi_queue queue, uint64_t value,
                             uint64_t timeout_ns) {
    return RHI_OK;
}

static rhi_result heap_create(rhi_be_device *device, const rhi_heap_desc *desc,
                              rhi_be_heap **heap) {
    SAY(device, "heap %s %d %d %d", desc->label, (int)desc->size, desc->memory, desc->holds);
    *heap =
        device->host->allocate(device->host, desc->memory == RHI_MEMORY_DEVICE ? 1 : desc->size);
    return *heap ? RHI_OK : RHI_ERROR_OUT_OF_MEMORY;
}

static void heap_destroy(rhi_be_device *device, rhi_be_heap *heap) {
    device->host->free(device->host, heap);
}

static rhi_result buffer_requirements(rhi_be_device *device, const rhi_buffer_desc *desc,
                                      rhi_requirements *requirements) {
    *requirements = (rhi_requirements){.size = desc->size, .alignment = 256};
    return RHI_OK;
}

static rhi_result buffer_create(rhi_be_device *device, const rhi_buffer_desc *desc,
                                rhi_be_heap *heap, uint64_t offset, rhi_be_buffer **buffer,
                                void **mapping) {
    SAY(device, "buffer %s %d %u %d", desc->label, (int)desc->size, desc->usage, desc->memory);
    *mapping = desc->memory == RHI_MEMORY_DEVICE ? NULL : (char *)heap + offset;
    return MADE(buffer);
}

static rhi_result texture_requirements(rhi_be_device *device, const rhi_texture_desc *desc,
                                       rhi_requirements *requirements) {
    *requirements = (rhi_requirements){.size = 65536, .alignment = 65536};
    return RHI_OK;
}

static rhi_result texture_create(rhi_be_device *device, const rhi_texture_desc *desc,
                                 rhi_be_heap *heap, uint64_t offset, rhi_be_texture **texture) {
    SAY(device, "texture %s %d %s %ux%ux%u %u %u %u %u", desc->label, desc->type,
        rhi_format_describe(desc->format)->name, desc->width, desc->height, desc->depth,
        desc->layer_count, desc->mip_count, desc->sample_count, desc->usage);
    return MADE(texture);
}

static rhi_result view_create(rhi_be_device *device, const rhi_be_view_desc *desc,
                              rhi_be_view **view) {
    SAY(desc->texture, "view %d %d %s " RANGE, desc->use, desc->type,
        rhi_format_describe(desc->format)->name, OF_RANGE(desc->range));
    return MADE(view);
}

static rhi_result sampler_create(rhi_be_device *device, const rhi_sampler_desc *desc,
                                 rhi_be_sampler **sampler) {
    SAY(device, "sampler %s %d %d %d, %d %d %d, %d %d %u, %g %g %g", desc->label, desc->min_filter,
        desc->mag_filter, desc->mip_filter, desc->address_u, desc->address_v, desc->address_w,
        desc->border, desc->compare, desc->max_anisotropy, desc->lod_bias, desc->min_lod,
        desc->max_lod);
    return MADE(sampler);
}

static rhi_result layout_create(rhi_be_device *device, const rhi_layout *desc,
                                rhi_be_layout **layout) {
    const rhi_binding_layout *first = &desc->groups[0][0], *second = &desc->groups[0][1];
    SAY(device, "layout %d %u %u, %d %d %s, push %u", first->type, first->flags, first->min_size,
        second->type, second->scalar, rhi_format_describe(second->storage_format)->name,
        desc->push_constant_size);
    return MADE(layout);
}

static rhi_result bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                    rhi_be_bind_group **group) {
    const rhi_be_binding *b = desc->bindings;
    SAY(desc->layout, "group %s %u, %d %d, %d %d, %d %d", desc->label, desc->group,
        (int)b[0].offset, (int)b[0].size, (int)b[1].offset, (int)b[1].size, b[2].view != NULL,
        b[2].sampler != NULL);
    return MADE(group);
}

static rhi_result list_create(rhi_be_device *device, rhi_queue queue, rhi_be_list **list) {
    return MADE(list);
}

static rhi_result queue_submit(rhi_be_device *device, const rhi_be_submit_desc *desc) {
    if (desc->list_count)
        SAY(desc->lists[0], "submit %d, after compute %d, signals %d", desc->queue,
            desc->waits[RHI_QUEUE_COMPUTE] > 0, desc->signal > 0);
    return RHI_OK;
}

static rhi_result list_begin(rhi_be_list *list, const char *label) {
    SAY(list, "list %s", label);
    return RHI_OK;
}

static rhi_result list_end(rhi_be_list *list) {
    return RHI_OK;
}

static void cmd_barriers(rhi_be_list *list, const rhi_be_barrier *barriers, uint32_t count) {
    for (const rhi_be_barrier *b = barriers; b < barriers + count; b++)
        if (b->texture)
            SAY(b->texture, "barrier %d: " RANGE " %u %u %d", (int)(b - barriers),
                OF_RANGE(b->range), b->before, b->after, b->discard);
}

static void cmd_begin_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    const rhi_be_color_target *color = &desc->colors[0];
    if (desc->color_count && desc->depth.view)
        SAY(color->resolve, "pass %ux%u, color %d %d %g %g, depth %g %d", desc->width, desc->height,
            color->load, color->store, color->clear[1], color->clear[2], desc->depth.clear_depth,
            desc->depth.clear_stencil);
    else if (desc->depth.view)
        SAY(list, "depth pass %d %d %d", desc->depth.load, desc->depth.store,
            desc->depth.read_only);
}

static void cmd_end_pass(rhi_be_list *list) {
    SAY(list, "end of pass");
}

static void cmd_set_pipeline(rhi_be_list *list, rhi_be_pipeline *pipeline) {
    SAY(pipeline, "set pipeline");
}

static void cmd_set_bind_group(rhi_be_list *list, rhi_be_bind_group *group, const uint32_t *offsets,
                               uint32_t offset_count) {
    SAY(group, "set group %u %u", offset_count, offset_count ? offsets[0] : 0);
}

static void cmd_push_constants(rhi_be_list *list, uint32_t offset, const void *data,
                               uint32_t size) {
    SAY(list, "push %u %u %x", offset, size, *(const uint32_t *)data);
}

static void cmd_set_vertex_buffer(rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer,
                                  uint64_t offset) {
    SAY(buffer, "vertices %u %d", slot, (int)offset);
}

static void cmd_set_index_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                                 rhi_index_type type) {
    SAY(buffer, "indices %d %d", (int)offset, type);
}

static void cmd_set_viewport(rhi_be_list *list, const rhi_viewport *viewport) {
    SAY(list, "viewport %g %g %g %g", viewport->x, viewport->y, viewport->width, viewport->height);
}

static void cmd_set_scissor(rhi_be_list *list, const rhi_rect *scissor) {
    SAY(list, "scissor %u %u %u %u", scissor->x, scissor->y, scissor->width, scissor->height);
}

static void cmd_set_stencil_reference(rhi_be_list *list, uint8_t reference) {
    SAY(list, "reference %d", reference);
}

static void cmd_set_blend_constant(rhi_be_list *list, const float color[4]) {
    SAY(list, "constant %g %g %g %g", color[0], color[1], color[2], color[3]);
}

static void cmd_draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                     uint32_t first_vertex, uint32_t first_instance) {
    SAY(list, "draw %u %u %u %u", vertex_count, instance_count, first_vertex, first_instance);
}

static void cmd_draw_indexed(rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
                             uint32_t first_index, int32_t base_vertex, uint32_t first_instance) {
    SAY(list, "draw indexed %u %u %u %d %u", index_count, instance_count, first_index, base_vertex,
        first_instance);
}

static void cmd_draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
    SAY(desc->buffer, "draw indirect %d %d %u %d", desc->indexed, (int)desc->offset,
        desc->draw_count, desc->count_buffer != NULL);
}

static void cmd_dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    SAY(list, "dispatch %u %u %u", x, y, z);
}

static void cmd_dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    SAY(buffer, "dispatch indirect %d", (int)offset);
}

static void cmd_copy_buffer(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                            rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    SAY(source, "copy %d from %d, %d bytes", (int)dest_offset, (int)source_offset, (int)size);
}

static void cmd_copy_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                             const rhi_be_texture_region *source) {
    SAY(dest->texture, "copy " REGION " from " REGION, OF_REGION(dest), OF_REGION(source));
}

static void cmd_copy_buffer_to_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                                       const rhi_be_buffer_texels *source) {
    SAY(source->buffer, "copy " REGION " from " TEXELS, OF_REGION(dest), OF_TEXELS(source));
}

static void cmd_copy_texture_to_buffer(rhi_be_list *list, const rhi_be_buffer_texels *dest,
                                       const rhi_be_texture_region *source) {
    SAY(dest->buffer, "copy " TEXELS " from " REGION, OF_TEXELS(dest), OF_REGION(source));
}

static rhi_result query_pool_create(rhi_be_device *device, const rhi_query_pool_desc *desc,
                                    rhi_be_query_pool **pool) {
    SAY(device, "pool %s %d %u", desc->label, desc->type, desc->count);
    return MADE(pool);
}

static void cmd_query(rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool,
                      uint32_t index) {
    SAY(pool, "query %d %u", op, index);
}

static void cmd_resolve_queries(rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
                                uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset) {
    SAY(dest, "resolve %u %u %d", first, count, (int)dest_offset);
}

static rhi_result swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *desc,
                                   rhi_format *format, rhi_be_swapchain **swapchain) {
    SAY(device, "swapchain %s %d %d %d %u", desc->label, desc->window.system,
        (int)desc->window.x11_window, desc->srgb, desc->frames_in_flight);
    *format = RHI_FORMAT_BGRA8_SRGB;
    return MADE(swapchain);
}

static rhi_result swapchain_configure(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                      rhi_be_swapchain_config *config) {
    SAY(swapchain, "configure %ux%u %d %u", config->width, config->height, config->present_mode,
        config->image_count);
    config->image_count = 1;
    return MADE(config->images);
}

static rhi_result swapchain_acquire(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                    uint32_t *image) {
    *image = 0;
    return RHI_OK;
}

static rhi_result swapchain_wait_image(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    SAY(swapchain, "wait for the image");
    return RHI_OK;
}

static rhi_result swapchain_present(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    SAY(swapchain, "present");
    return RHI_OK;
}

static void cmd_begin_marker(rhi_be_list *list, const char *name) {
    SAY(list, "marker %s", name);
}

static void cmd_end_marker(rhi_be_list *list) {
    SAY(list, "end of marker");
}

static rhi_result pipeline_cache_save(rhi_be_device *device, void *data, size_t *size) {
    if (data && *size)
        *(char *)data = 1;
    *size = 1;
    return RHI_OK;
}

static uint64_t native_handle(rhi_be_device *device, rhi_be_native kind, const void *object) {
    return kind <= RHI_BE_NATIVE_QUEUE_FAMILY ? 100 + kind : 0;
}

static const void *extension(rhi_be_device *device, const char *name) {
    return strcmp(name, "ledger") == 0 ? "extended" : NULL;
}

static void quick_push(void *target, uint64_t layout, uint32_t stages, uint32_t offset,
                       uint32_t size, const void *data) {
    SAY(target, "quick push %d %u %u %u %x", (int)layout, stages, offset, size,
        *(const uint32_t *)data);
}

static void quick_draw(void *target, uint32_t vertex_count, uint32_t instance_count,
                       uint32_t first_vertex, uint32_t first_instance) {
    SAY(target, "quick draw %u %u %u %u", vertex_count, instance_count, first_vertex,
        first_instance);
}

static void quick_draw_indexed(void *target, uint32_t index_count, uint32_t instance_count,
                               uint32_t first_index, int32_t base_vertex, uint32_t first_instance) {
    SAY(target, "quick draw indexed %u %u %u %d %u", index_count, instance_count, first_index,
        base_vertex, first_instance);
}

static void list_shortcut(rhi_be_list *list, const rhi_backend *table, rhi_draw_route *route) {
    if (table->cmd_draw == cmd_draw)
        *route = (rhi_draw_route){.target = list,
                                  .push_layout = 21,
                                  .push_stages = 22,
                                  .push_constants = quick_push,
                                  .draw = quick_draw,
                                  .draw_indexed = quick_draw_indexed};
}

#define DESTROY(name)                                                          \
    static void name##_destroy(rhi_be_device *device, rhi_be_##name *object) { \
        SAY(object, "destroy " #name);                                         \
    }
/* clang-format off */
DESTROY(pipeline) DESTROY(buffer) DESTROY(texture) DESTROY(view) DESTROY(sampler) DESTROY(layout)
DESTROY(bind_group) DESTROY(list) DESTROY(query_pool) DESTROY(swapchain)

const rhi_backend *rhi_backend_entry(void) {
#define ENTRY(result, name, parameters) .name = (name),
    static const rhi_backend table = {
        .version = RHI_BACKEND_VERSION, .size = sizeof table,
        .name = "ledger", .shader_target = "spirv",
        RHI_BACKEND_REQUIRED_FUNCTIONS(ENTRY)
        RHI_BACKEND_QUERY_FUNCTIONS(ENTRY)
        RHI_BACKEND_SWAPCHAIN_FUNCTIONS(ENTRY)
        RHI_BACKEND_EXTRA_FUNCTIONS(ENTRY)
    };
    return &table;
}
/* clang-format on */
