#include <string.h>

#include "../device.h"

#define RECORD(TYPE, ...) \
    rhi_capture_encode(&list->captured, list->device, &(rhi_call){RHI_CALL_##TYPE, __VA_ARGS__})

static void record_barriers(rhi_list *list, const rhi_barrier *barriers, uint32_t count) {
    rhi_call call = {.type = RHI_CALL_BARRIERS};
    for (uint32_t done = 0; done < count; done += call.as.barriers.count) {
        call.as.barriers.count = RHI_MIN(count - done, RHI_CALL_MAX_BARRIERS);
        memcpy(call.as.barriers.items, barriers + done, call.as.barriers.count * sizeof *barriers);
        rhi_capture_encode(&list->captured, list->device, &call);
    }
}

static void record_begin_pass(rhi_list *list, const rhi_pass_desc *desc) {
    RECORD(BEGIN_PASS, .as.pass = *desc);
}

static void record_end_pass(rhi_list *list) {
    RECORD(END_PASS, .object = 0);
}

static void record_set_pipeline(rhi_list *list, rhi_pipeline pipeline) {
    RECORD(SET_PIPELINE, .as.pipeline = pipeline);
}

static void record_set_bind_group(rhi_list *list, rhi_bind_group group, const uint32_t *offsets,
                                  uint32_t offset_count) {
    rhi_call call = {RHI_CALL_SET_BIND_GROUP, .as.group.group = group};
    call.as.group.offset_count = RHI_MIN(offset_count, RHI_MAX_DYNAMIC_BUFFERS);
    for (uint32_t i = 0; i < call.as.group.offset_count; i++)
        call.as.group.offsets[i] = offsets[i];
    rhi_capture_encode(&list->captured, list->device, &call);
}

static void record_push_constants(rhi_list *list, uint32_t offset, const void *data,
                                  uint32_t size) {
    RECORD(PUSH_CONSTANTS, .as.push = {offset, {data, size}});
}

static void record_set_vertex_buffer(rhi_list *list, uint32_t slot, rhi_buffer buffer,
                                     uint64_t offset) {
    RECORD(SET_VERTEX_BUFFER, .as.vertex_buffer = {buffer, offset, slot});
}

static void record_set_index_buffer(rhi_list *list, rhi_buffer buffer, uint64_t offset,
                                    rhi_index_type type) {
    RECORD(SET_INDEX_BUFFER, .as.index_buffer = {buffer, offset, type});
}

static void record_set_viewport(rhi_list *list, const rhi_viewport *viewport) {
    RECORD(SET_VIEWPORT, .as.viewport = *viewport);
}

static void record_set_scissor(rhi_list *list, const rhi_rect *scissor) {
    RECORD(SET_SCISSOR, .as.scissor = *scissor);
}

static void record_set_stencil_reference(rhi_list *list, uint8_t reference) {
    RECORD(SET_STENCIL_REFERENCE, .as.stencil_reference = reference);
}

static void record_set_blend_constant(rhi_list *list, const float color[4]) {
    RECORD(SET_BLEND_CONSTANT, .as.blend_constant = {color[0], color[1], color[2], color[3]});
}

static void record_draw(rhi_list *list, uint32_t vertex_count, uint32_t instance_count,
                        uint32_t first_vertex, uint32_t first_instance) {
    RECORD(DRAW, .as.draw = {vertex_count, instance_count, first_vertex, first_instance});
}

static void record_draw_indexed(rhi_list *list, uint32_t index_count, uint32_t instance_count,
                                uint32_t first_index, int32_t base_vertex,
                                uint32_t first_instance) {
    RECORD(DRAW_INDEXED, .as.draw_indexed = {index_count, instance_count, first_index, base_vertex,
                                             first_instance});
}

static void record_draw_indirect(rhi_list *list, const rhi_indirect_desc *desc) {
    RECORD(DRAW_INDIRECT, .as.indirect = *desc);
}

static void record_draw_indexed_indirect(rhi_list *list, const rhi_indirect_desc *desc) {
    RECORD(DRAW_INDEXED_INDIRECT, .as.indirect = *desc);
}

static void record_draw_mesh_tasks(rhi_list *list, uint32_t x, uint32_t y, uint32_t z) {
    RECORD(DRAW_MESH_TASKS, .as.dispatch = {x, y, z});
}

static void record_draw_mesh_tasks_indirect(rhi_list *list, const rhi_indirect_desc *desc) {
    RECORD(DRAW_MESH_TASKS_INDIRECT, .as.indirect = *desc);
}

static void record_dispatch(rhi_list *list, uint32_t x, uint32_t y, uint32_t z) {
    RECORD(DISPATCH, .as.dispatch = {x, y, z});
}

static void record_dispatch_indirect(rhi_list *list, rhi_buffer buffer, uint64_t offset) {
    RECORD(DISPATCH_INDIRECT, .as.indirect = {.buffer = buffer, .offset = offset});
}

static void record_copy_buffer(rhi_list *list, rhi_buffer dest, uint64_t dest_offset,
                               rhi_buffer source, uint64_t source_offset, uint64_t size) {
    RECORD(COPY_BUFFER, .as.copy = {.dest_buffer = {dest, .offset = dest_offset},
                                    .source_buffer = {source, .offset = source_offset},
                                    .size = size});
}

static void record_fill_buffer(rhi_list *list, rhi_buffer buffer, uint64_t offset, uint64_t size,
                               uint32_t word) {
    RECORD(FILL_BUFFER, .as.fill = {buffer, offset, size, word});
}

static void record_copy_texture(rhi_list *list, const rhi_texture_region *dest,
                                const rhi_texture_region *source) {
    RECORD(COPY_TEXTURE, .as.copy = {.dest_region = *dest, .source_region = *source});
}

static void record_copy_buffer_to_texture(rhi_list *list, const rhi_texture_region *dest,
                                          const rhi_buffer_texels *source) {
    RECORD(COPY_BUFFER_TO_TEXTURE, .as.copy = {.dest_region = *dest, .source_buffer = *source});
}

static void record_copy_texture_to_buffer(rhi_list *list, const rhi_buffer_texels *dest,
                                          const rhi_texture_region *source) {
    RECORD(COPY_TEXTURE_TO_BUFFER, .as.copy = {.dest_buffer = *dest, .source_region = *source});
}

static void record_write_timestamp(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    RECORD(WRITE_TIMESTAMP, .as.query = {pool, .first = index});
}

static void record_begin_occlusion(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    RECORD(BEGIN_OCCLUSION, .as.query = {pool, .first = index});
}

static void record_end_occlusion(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    RECORD(END_OCCLUSION, .as.query = {pool, .first = index});
}

static void record_resolve_queries(rhi_list *list, rhi_query_pool pool, uint32_t first,
                                   uint32_t count, rhi_buffer dest, uint64_t dest_offset) {
    RECORD(RESOLVE_QUERIES, .as.query = {pool, first, count, dest, dest_offset});
}

static void record_begin_marker(rhi_list *list, const char *name) {
    RECORD(BEGIN_MARKER, .as.marker = name);
}

static void record_end_marker(rhi_list *list) {
    RECORD(END_MARKER, .object = 0);
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): definitions, not expressions */
#define DEFINE_CAPTURED(name, parameters, arguments) \
    static void capture_##name parameters { \
        record_##name arguments; \
        rhi_core_commands.name arguments; \
    }
#define ENTRY(name, parameters, arguments) .name = capture_##name,
RHI_COMMAND_CALLS(DEFINE_CAPTURED)
const rhi_commands rhi_capture_commands = {RHI_COMMAND_CALLS(ENTRY)};
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
