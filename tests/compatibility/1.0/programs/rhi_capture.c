#include <rhi/capture.h>

#include "rhi_program.h"

static const char **label_of(rhi_call *call) {
    switch (call->type) {
    case RHI_CALL_BUFFER_CREATE: return &call->as.buffer.label;
    case RHI_CALL_ACQUIRE:
    case RHI_CALL_TEXTURE_CREATE: return &call->as.texture.label;
    case RHI_CALL_SAMPLER_CREATE: return &call->as.sampler.label;
    case RHI_CALL_SHADER_CREATE: return &call->as.shader.label;
    case RHI_CALL_BIND_GROUP_CREATE: return &call->as.bind_group.label;
    case RHI_CALL_GRAPHICS_PIPELINE_CREATE: return &call->as.graphics_pipeline.label;
    case RHI_CALL_COMPUTE_PIPELINE_CREATE: return &call->as.compute_pipeline.label;
    case RHI_CALL_QUERY_POOL_CREATE: return &call->as.query_pool.label;
    case RHI_CALL_LIST_BEGIN: return &call->as.list.label;
    case RHI_CALL_BEGIN_PASS: return &call->as.pass.label;
    case RHI_CALL_BEGIN_MARKER: return &call->as.marker;
    default: return NULL;
    }
}

static rhi_bytes *data_of(rhi_call *call) {
    switch (call->type) {
    case RHI_CALL_BUFFER_CREATE: return &call->as.buffer.data;
    case RHI_CALL_TEXTURE_CREATE: return &call->as.texture.data;
    case RHI_CALL_SHADER_CREATE: return &call->as.shader.package;
    case RHI_CALL_BUFFER_UPLOAD:
    case RHI_CALL_BUFFER_WRITE: return &call->as.buffer_data.data;
    case RHI_CALL_TEXTURE_UPLOAD: return &call->as.texture_upload.data;
    case RHI_CALL_PUSH_CONSTANTS: return &call->as.push.data;
    default: return NULL;
    }
}

/* Where the two point to equal things, they come to point to the same. */
static void share_pointers(rhi_call *a, rhi_call *b) {
    const char **label = label_of(a);
    rhi_bytes *data = data_of(a);
    if (label && *label && *label_of(b) && strcmp(*label, *label_of(b)) == 0)
        *label = *label_of(b);
    if (data && data->size && data->size == data_of(b)->size &&
        memcmp(data->data, data_of(b)->data, data->size) == 0)
        *data = *data_of(b);
}

void compare_captures(const char *released_path, const char *other_path) {
    uint32_t handles[64];
    for (uint32_t i = 0; i < COUNT_OF(handles); i++)
        handles[i] = i;
    rhi_capture_reader released = {
        .file = read_file(released_path), .handles = handles, .handle_count = COUNT_OF(handles)};
    rhi_capture_reader other = released;
    other.file = read_file(other_path);
    uint64_t types = 0;
    rhi_call a, b;
    do {
        OK(rhi_capture_read(&released, &a));
        OK(rhi_capture_read(&other, &b));
        CHECK(a.type == b.type);
        share_pointers(&a, &b);
        CHECK(memcmp((const char *)&a, (const char *)&b, sizeof a) == 0);
        types |= (uint64_t)1 << a.type;
    } while (a.type != RHI_CALL_END);
    CHECK(types == ((uint64_t)2 << RHI_CALL_END_MARKER) - 1);
    free((void *)released.file.data);
    free((void *)other.file.data);
}
