#include "check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_BYTES = 8,
    QUERY_BYTES = 64,
    /* What is counted for an object besides its contents, which bounds their number. */
    OBJECT_BYTES = 1024,
};

/* How a pipeline steps through a vertex buffer. Both are 0 unless it does so for each vertex. */
typedef struct vertex_step {
    uint64_t stride, end;
} vertex_step;

typedef struct object {
    double cost; /* 0 once it has ended; in floating point, no product of a desc overflows */
    uint64_t buffer_size;
    uint8_t *indices; /* an index buffer's contents, for as long as the CPU alone writes them */
    vertex_step steps[RHI_MAX_VERTEX_BUFFERS];
} object;

typedef struct stream {
    uint32_t buffer;
    uint64_t offset;
} stream;

typedef struct checker {
    rhi_capture_reader reader; /* its handles are the objects' own numbers */
    object *objects;           /* number 0 is null */
    uint32_t *numbers, capacity;
    double live, limit;
    uint32_t pipeline, index_size;
    stream indices, vertices[RHI_MAX_VERTEX_BUFFERS];
    char problem[160];
} checker;

#define REFUSE(self, ...) (snprintf((self)->problem, sizeof(self)->problem, __VA_ARGS__), false)

status capture_fail_at(const capture_file *file, size_t position, const char *problem) {
    if (!position)
        return fail(STATUS_BAD_INPUT, "%s: %s", file->path, problem);
    return fail(STATUS_BAD_INPUT, "%s: at byte %zu: %s", file->path, position, problem);
}

static double texture_bytes(const rhi_texture_desc *desc) {
    const rhi_format_info *format = rhi_format_describe(desc->format);
    double edge = format->block_edge;
    double layers = fmax(desc->layer_count,
                         desc->type >= RHI_TEXTURE_CUBE && desc->type != RHI_TEXTURE_3D ? 6 : 1);
    return ceil(fmax(desc->width, 1) / edge) * ceil(fmax(desc->height, 1) / edge) *
           format->block_bytes * fmax(desc->depth, 1) * layers * fmax(desc->sample_count, 1) *
           (desc->mip_count > 1 ? 4.0 / 3 : 1);
}

static void note_vertex_steps(object *pipeline, const rhi_graphics_pipeline_desc *desc) {
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_ATTRIBUTES; i++) {
        const rhi_vertex_attribute *attribute = &desc->attributes[i];
        uint32_t slot = attribute->buffer;
        if (!attribute->format || slot >= RHI_MAX_VERTEX_BUFFERS ||
            desc->vertex_buffers[slot].per_instance)
            continue;
        vertex_step *step = &pipeline->steps[slot];
        uint64_t end =
            (uint64_t)attribute->offset + rhi_format_describe(attribute->format)->block_bytes;
        step->end = end > step->end ? end : step->end;
        step->stride = desc->vertex_buffers[slot].stride ? desc->vertex_buffers[slot].stride
                                                         : (step->end + 3) / 4 * 4;
    }
}

static bool make_room(checker *self) {
    if (self->reader.handle_count < self->capacity)
        return true;
    self->capacity = 2 * self->capacity + 64;
    object *objects = realloc(self->objects, self->capacity * sizeof *objects);
    self->objects = objects ? objects : self->objects;
    uint32_t *numbers = realloc(self->numbers, self->capacity * sizeof *numbers);
    self->reader.handles = self->numbers = numbers ? numbers : self->numbers;
    return (objects && numbers) || REFUSE(self, "out of memory");
}

/* A write out of bounds is left for validation to name. */
static void write_indices(object *buffer, uint64_t offset, rhi_bytes data) {
    if (buffer->indices && data.size && offset <= buffer->buffer_size &&
        data.size <= buffer->buffer_size - offset)
        memcpy(buffer->indices + offset, data.data, data.size);
}

static void forget_indices(object *buffer) {
    free(buffer->indices);
    buffer->indices = NULL;
}

static bool create(checker *self, const rhi_call *call) {
    if (call->object != self->reader.handle_count)
        return REFUSE(self, "objects are numbered out of order");
    if (!make_room(self))
        return false;
    object *made = &self->objects[call->object];
    *made = (object){.cost = OBJECT_BYTES};
    self->numbers[self->reader.handle_count++] = call->object;

    const rhi_buffer_desc *buffer = call->type == RHI_CALL_BUFFER_CREATE ? &call->as.buffer : NULL;
    if (buffer)
        made->buffer_size = buffer->size ? buffer->size : buffer->data.size;
    made->cost += (double)made->buffer_size;
    if (call->type == RHI_CALL_TEXTURE_CREATE || call->type == RHI_CALL_ACQUIRE)
        made->cost += texture_bytes(&call->as.texture);
    if (call->type == RHI_CALL_QUERY_POOL_CREATE)
        made->cost += (double)call->as.query_pool.count * QUERY_BYTES;
    if (call->type == RHI_CALL_GRAPHICS_PIPELINE_CREATE)
        note_vertex_steps(made, &call->as.graphics_pipeline);
    self->live += made->cost;
    if (self->live > self->limit)
        return REFUSE(self,
                      "its objects need %.6g MiB at once, and the limit is %.0f (--memory-limit)",
                      self->live / (1 << 20), self->limit / (1 << 20));

    if (!buffer || !(buffer->usage & RHI_BUFFER_INDEX))
        return true;
    made->indices = calloc((size_t)made->buffer_size + 1, 1);
    write_indices(made, 0, buffer->data);
    return made->indices || REFUSE(self, "out of memory");
}

static bool end(checker *self, uint32_t number) {
    if (number >= self->reader.handle_count || self->objects[number].cost == 0)
        return REFUSE(self, "an object ends that is not alive");
    self->live -= self->objects[number].cost;
    forget_indices(&self->objects[number]);
    self->objects[number] = (object){0};
    return true;
}

/* That every vertex buffer has room for. */
static int64_t vertices_bound(const checker *self) {
    uint64_t fewest = INT64_MAX;
    for (uint32_t slot = 0; slot < RHI_MAX_VERTEX_BUFFERS; slot++) {
        vertex_step step = self->objects[self->pipeline].steps[slot];
        uint64_t size = self->objects[self->vertices[slot].buffer].buffer_size;
        uint64_t bytes =
            size > self->vertices[slot].offset ? size - self->vertices[slot].offset : 0;
        if (!step.stride)
            continue;
        uint64_t count = bytes < step.end ? 0 : (bytes - step.end) / step.stride + 1;
        fewest = count < fewest ? count : fewest;
    }
    return (int64_t)fewest;
}

/* Validation checks that the draw stays within the index buffer, but cannot see into it. */
static bool check_indices(checker *self, const rhi_draw_indexed_args *draw) {
    const object *buffer = &self->objects[self->indices.buffer];
    int64_t vertices = vertices_bound(self);
    uint64_t start = (uint64_t)draw->first_index * self->index_size;
    uint64_t size = (uint64_t)draw->index_count * self->index_size;
    if (!buffer->indices || !draw->instance_count || vertices == INT64_MAX ||
        self->indices.offset > buffer->buffer_size ||
        start + size > buffer->buffer_size - self->indices.offset)
        return true;
    const uint8_t *at = buffer->indices + self->indices.offset + start;
    for (uint32_t i = 0; i < draw->index_count; i++, at += self->index_size) {
        uint32_t index = at[0] | (uint32_t)at[1] << 8;
        if (self->index_size == 4)
            index |= (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
        int64_t vertex = (int64_t)index + draw->base_vertex;
        if (vertex < 0 || vertex >= vertices)
            return REFUSE(self, "index %u of a draw reads vertex %lld of %lld", i,
                          (long long)vertex, (long long)vertices);
    }
    return true;
}

static void forget_writable(checker *self, const rhi_bind_group_desc *group) {
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++)
        forget_indices(&self->objects[group->bindings[i].buffer.id]);
}

static bool check_call(checker *self, const rhi_call *call) {

    switch (call->type) {
    case RHI_CALL_END: return true;
    case RHI_CALL_DESTROY:
    case RHI_CALL_PRESENT: return end(self, call->object);
    case RHI_CALL_DRAW_INDEXED: return check_indices(self, &call->as.draw_indexed);
    case RHI_CALL_BUFFER_UPLOAD:
    case RHI_CALL_BUFFER_WRITE:
        write_indices(&self->objects[call->as.buffer_data.buffer.id], call->as.buffer_data.offset,
                      call->as.buffer_data.data);
        break;
    case RHI_CALL_BIND_GROUP_CREATE: forget_writable(self, &call->as.bind_group); break;
    case RHI_CALL_COPY_BUFFER:
    case RHI_CALL_COPY_TEXTURE_TO_BUFFER:
        forget_indices(&self->objects[call->as.copy.dest_buffer.buffer.id]);
        break;
    case RHI_CALL_RESOLVE_QUERIES: forget_indices(&self->objects[call->as.query.dest.id]); break;
    case RHI_CALL_SET_PIPELINE: self->pipeline = call->as.pipeline.id; break;
    case RHI_CALL_SET_VERTEX_BUFFER:
        if (call->as.vertex_buffer.slot < RHI_MAX_VERTEX_BUFFERS)
            self->vertices[call->as.vertex_buffer.slot] =
                (stream){call->as.vertex_buffer.buffer.id, call->as.vertex_buffer.offset};
        break;
    case RHI_CALL_SET_INDEX_BUFFER:
        self->indices = (stream){call->as.index_buffer.buffer.id, call->as.index_buffer.offset};
        self->index_size = call->as.index_buffer.type == RHI_INDEX_UINT16 ? 2 : 4;
        break;
    default: break;
    }
    return call->type > RHI_CALL_ACQUIRE || create(self, call);
}

static status check_calls(checker *self, const capture_file *file) {
    if (!make_room(self))
        return capture_fail_at(file, 0, self->problem);
    self->objects[0] = (object){0};
    self->numbers[self->reader.handle_count++] = 0;
    rhi_call call;
    do {
        size_t position = self->reader.position ? self->reader.position : SIGNATURE_BYTES;
        if (rhi_capture_read(&self->reader, &call) < 0)
            return capture_fail_at(file, self->reader.position, self->reader.problem);
        if (!check_call(self, &call))
            return capture_fail_at(file, position, self->problem);
    } while (call.type != RHI_CALL_END);
    return STATUS_OK;
}

status capture_check(const capture_file *file, uint64_t memory_limit) {
    checker self = {.reader.file = file->bytes, .limit = (double)memory_limit};
    status result = check_calls(&self, file);
    for (uint32_t i = 0; i < self.reader.handle_count; i++)
        free(self.objects[i].indices);
    free(self.objects);
    free(self.numbers);
    return result;
}
