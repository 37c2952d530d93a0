/* The Vulkan backend as a module that is right in its first frame only. LANTERN_STALE says how:
 *   uploads  what the CPU writes to upload memory reaches the GPU once, and never again;
 *   copies   after the first picture is read, copies between buffers are dropped. */
#define RHI_BACKEND_MODULE
#include <stdlib.h>
#include <string.h>

#include <rhi/backend.h>

const rhi_backend *rhi_vulkan_backend(void);

typedef struct upload_buffer {
    rhi_be_buffer *buffer;
    uint32_t *for_gpu, *for_cpu;
    size_t word_count;
} upload_buffer;

static rhi_backend sound, table;
static upload_buffer uploads[256];
static bool has_read_picture;

static upload_buffer *find_upload(const rhi_be_buffer *buffer) {
    for (size_t i = 0; i < sizeof uploads / sizeof *uploads; i++)
        if (uploads[i].buffer == buffer)
            return &uploads[i];
    return NULL;
}

static rhi_result buffer_create(rhi_be_device *device, const rhi_buffer_desc *desc,
                                rhi_be_heap *heap, uint64_t offset, rhi_be_buffer **buffer,
                                void **mapping) {
    rhi_result result = sound.buffer_create(device, desc, heap, offset, buffer, mapping);
    if (result < 0 || desc->memory != RHI_MEMORY_UPLOAD)
        return result;
    upload_buffer *place = find_upload(NULL);
    uint32_t *for_cpu = calloc(desc->size, 1);
    if (!place || !for_cpu)
        abort();
    *place = (upload_buffer){*buffer, memset(*mapping, 0, desc->size), for_cpu, desc->size / 4};
    *mapping = for_cpu;
    return result;
}

static void buffer_destroy(rhi_be_device *device, rhi_be_buffer *buffer) {
    upload_buffer *upload = find_upload(buffer);
    if (upload) {
        free(upload->for_cpu);
        *upload = (upload_buffer){0};
    }
    sound.buffer_destroy(device, buffer);
}

static rhi_result queue_submit(rhi_be_device *device, const rhi_be_submit_desc *desc) {
    for (size_t i = 0; i < sizeof uploads / sizeof *uploads; i++)
        for (size_t word = 0; word < uploads[i].word_count; word++)
            if (uploads[i].for_cpu[word] && !uploads[i].for_gpu[word])
                uploads[i].for_gpu[word] = uploads[i].for_cpu[word];
    return sound.queue_submit(device, desc);
}

static void copy_buffer(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                        rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    if (!has_read_picture)
        sound.cmd_copy_buffer(list, dest, dest_offset, source, source_offset, size);
}

static void copy_texture_to_buffer(rhi_be_list *list, const rhi_be_buffer_texels *dest,
                                   const rhi_be_texture_region *source) {
    has_read_picture = true;
    sound.cmd_copy_texture_to_buffer(list, dest, source);
}

const rhi_backend *rhi_backend_entry(void) {
    const char *fault = getenv("LANTERN_STALE");
    table = sound = *rhi_vulkan_backend();
    table.name = "stale";
    if (fault && strcmp(fault, "uploads") == 0) {
        table.buffer_create = buffer_create;
        table.buffer_destroy = buffer_destroy;
        table.queue_submit = queue_submit;
    } else if (fault && strcmp(fault, "copies") == 0) {
        table.cmd_copy_buffer = copy_buffer;
        table.cmd_copy_texture_to_buffer = copy_texture_to_buffer;
    }
    return &table;
}
