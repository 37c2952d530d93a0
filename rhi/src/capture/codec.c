#include "codec.h"

#include <string.h>

#include "../bind_group.h"
#include "../device.h"

/* Writes if it has `output`, and otherwise reads. */
typedef struct codec {
    rhi_byte_buffer *output;
    rhi_device *device;
    rhi_capture_reader *reader;
    size_t end;
    uint32_t version;
} codec;

/* A field that a later version added goes under this, as in `if (SINCE(2)) WORD(v->field);`. From
 * an older file it reads as zero. */
#define SINCE(first_version) (c->version >= (first_version))

const char rhi_capture_unfinished_call[] = "a call passes the end of the file";

void rhi_bytes_append(rhi_byte_buffer *buffer, rhi_context *context, const void *data,
                      size_t size) {
    if (buffer->failed || !size)
        return;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = RHI_MAX(2 * buffer->capacity, buffer->size + size + 4096);
        uint8_t *larger = rhi_allocate(context, capacity);
        buffer->failed = !larger;
        if (!larger)
            return;
        if (buffer->data)
            memcpy(larger, buffer->data, buffer->size);
        rhi_free(context, buffer->data);
        buffer->data = larger;
        buffer->capacity = capacity;
    }
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

static void fail(codec *c, const char *problem) {
    if (!c->output && !c->reader->problem)
        c->reader->problem = problem;
}

static const uint8_t *take(codec *c, uint64_t size) {
    rhi_capture_reader *reader = c->reader;
    if (reader->problem || size > c->end - reader->position) {
        fail(c, rhi_capture_unfinished_call);
        return NULL;
    }
    reader->position += (size_t)size;
    return (const uint8_t *)reader->file.data + reader->position - size;
}

/* LEB128. Returns the number written or read. */
static uint64_t number(codec *c, uint64_t value) {
    if (c->output) {
        uint8_t bytes[10];
        size_t count = 0;
        for (uint64_t rest = value; !count || rest; rest >>= 7)
            bytes[count++] = (uint8_t)(rest | (rest > 127 ? 128 : 0));
        rhi_bytes_append(c->output, &c->device->context, bytes, count);
        return value;
    }
    value = 0;
    for (uint32_t shift = 0; shift < 64; shift += 7) {
        const uint8_t *byte = take(c, 1);
        value |= byte ? (uint64_t)(*byte & 127) << shift : 0;
        if (!byte || *byte < 128)
            return value;
    }
    fail(c, "a number is too long");
    return 0;
}

/* Integers, enums and floats of 4 bytes. */
static void words(codec *c, void *first, size_t size) {
    for (char *at = first; at < (char *)first + size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, at, sizeof word);
        word = (uint32_t)number(c, word);
        memcpy(at, &word, sizeof word);
    }
}

/* These name their fields, so that a field added to a struct does not change the format. */
#define WORD(field) words(c, &(field), sizeof(uint32_t))
#define WORDS(first, last) words(c, &(first), (size_t)((char *)(&(last) + 1) - (char *)&(first)))
#define WIDE(field) ((field) = number(c, field))
#define BYTE(field) ((field) = (uint8_t)number(c, field))
#define FLAG(field) ((field) = number(c, field) != 0)
#define HANDLE(KIND, field) handle(c, RHI_KIND_##KIND, &(field).id)

static uint32_t id_of(const rhi_capture_reader *reader, uint64_t object) {
    if (!object || object > UINT32_MAX)
        return 0;
    if (reader->find_handle)
        return reader->find_handle(reader->user, (uint32_t)object);
    return object < reader->handle_count ? reader->handles[object] : 0;
}

static void handle(codec *c, rhi_kind kind, uint32_t *id) {
    if (c->output) {
        const rhi_object *object = rhi_object_find(c->device, kind, *id);
        number(c, object ? object->capture_number : 0);
    } else {
        *id = id_of(c->reader, number(c, 0));
    }
}

static void bytes(codec *c, rhi_bytes *field) {
    uint64_t size = number(c, field->size);
    if (c->output) {
        rhi_bytes_append(c->output, &c->device->context, field->data, field->size);
        return;
    }
    const uint8_t *data = take(c, size);
    *field = data && size ? (rhi_bytes){data, (size_t)size} : (rhi_bytes){0};
}

static void text(codec *c, const char **field) {
    rhi_bytes letters = {*field, *field ? strlen(*field) + 1 : 0};
    bytes(c, &letters);
    if (letters.size && ((const char *)letters.data)[letters.size - 1])
        fail(c, "a label has no end");
    else
        *field = letters.data;
}

static uint32_t count_up_to(codec *c, uint32_t count, uint32_t most) {
    uint64_t value = number(c, count);
    if (value > most)
        fail(c, "a count is too high");
    return value > most ? 0 : (uint32_t)value;
}

static void range(codec *c, rhi_texture_range *v) {
    WORDS(v->first_mip, v->layer_count);
}

static void region(codec *c, rhi_texture_region *v) {
    HANDLE(TEXTURE, v->texture);
    WORDS(v->mip, v->depth);
}

static void texels(codec *c, rhi_buffer_texels *v) {
    HANDLE(BUFFER, v->buffer);
    WIDE(v->offset);
    WORDS(v->row_pitch, v->rows_per_slice);
}

static void bind_group(codec *c, rhi_bind_group_desc *v) {
    text(c, &v->label);
    HANDLE(SHADER, v->shader);
    WORD(v->group);
    uint32_t count = RHI_MAX_BINDINGS;
    while (count && !rhi_binding_is_set(&v->bindings[count - 1]))
        count--;
    count = count_up_to(c, count, RHI_MAX_BINDINGS);
    for (rhi_binding *binding = v->bindings; binding < v->bindings + count; binding++) {
        HANDLE(BUFFER, binding->buffer);
        WIDE(binding->offset);
        WIDE(binding->size);
        HANDLE(TEXTURE, binding->texture);
        range(c, &binding->range);
        HANDLE(SAMPLER, binding->sampler);
        if (SINCE(2))
            WORD(binding->format);
    }
}

static void slot(codec *c, rhi_slot_desc *v) {
    text(c, &v->label);
    HANDLE(BUFFER, v->buffer);
    WIDE(v->offset);
    WIDE(v->size);
    HANDLE(TEXTURE, v->texture);
    range(c, &v->range);
    HANDLE(SAMPLER, v->sampler);
    WORD(v->index);
    v->has_index = true;
}

static void constants(codec *c, rhi_call *call, const rhi_constant **list, uint32_t *count) {
    if (!SINCE(2))
        return;
    rhi_constant *items = call->as.constants.items;
    *count = count_up_to(c, *count, RHI_MAX_CONSTANTS);
    if (c->output && *count)
        memcpy(items, *list, *count * sizeof *items);
    *list = *count ? items : NULL;
    for (rhi_constant *v = items; v < items + *count; v++) {
        text(c, &v->name);
        WORD(v->id);
        uint64_t bits;
        memcpy(&bits, &v->value, sizeof bits);
        WIDE(bits);
        memcpy(&v->value, &bits, sizeof bits);
    }
}

static void graphics_pipeline(codec *c, rhi_graphics_pipeline_desc *v) {
    text(c, &v->label);
    HANDLE(SHADER, v->shader);
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_ATTRIBUTES; i++)
        WORDS(v->attributes[i].format, v->attributes[i].buffer);
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_BUFFERS; i++) {
        WORD(v->vertex_buffers[i].stride);
        FLAG(v->vertex_buffers[i].per_instance);
    }
    WORD(v->topology);
    WORD(v->raster.cull);
    FLAG(v->raster.clockwise_front);
    FLAG(v->raster.wireframe);
    FLAG(v->raster.depth_clamp);
    FLAG(v->raster.alpha_to_coverage);
    for (uint32_t i = 0; i < RHI_MAX_COLOR_TARGETS; i++)
        WORDS(v->colors[i].format, v->colors[i].preserve);
    WORD(v->depth_format);
    WORD(v->depth.compare);
    FLAG(v->depth.write);
    WORDS(v->depth.bias, v->depth.bias_clamp);
    WORDS(v->stencil.front.compare, v->stencil.back.pass);
    BYTE(v->stencil.read_mask);
    BYTE(v->stencil.write_mask);
    WORD(v->sample_count);
    if (SINCE(3))
        WORD(v->primitive_restart);
}

static void pass(codec *c, rhi_pass_desc *v) {
    text(c, &v->label);
    uint32_t count = 0;
    while (count < RHI_MAX_COLOR_TARGETS && v->colors[count].texture.id)
        count++;
    count = count_up_to(c, count, RHI_MAX_COLOR_TARGETS);
    for (rhi_color_target *color = v->colors; color < v->colors + count; color++) {
        HANDLE(TEXTURE, color->texture);
        WORDS(color->mip, color->clear[3]);
        HANDLE(TEXTURE, color->resolve);
        WORDS(color->resolve_mip, color->resolve_layer);
    }
    HANDLE(TEXTURE, v->depth.texture);
    WORDS(v->depth.mip, v->depth.clear_depth);
    BYTE(v->depth.clear_stencil);
    FLAG(v->depth.read_only);
    if (SINCE(3)) {
        FLAG(v->depth.separate_stencil);
        WORDS(v->depth.stencil_load, v->depth.stencil_store);
        WORDS(v->width, v->height);
    }
}

static void barriers(codec *c, uint32_t *count, rhi_barrier *items) {
    *count = count_up_to(c, *count, RHI_CALL_MAX_BARRIERS);
    for (rhi_barrier *v = items; v < items + *count; v++) {
        HANDLE(BUFFER, v->buffer);
        HANDLE(TEXTURE, v->texture);
        range(c, &v->range);
        WORDS(v->before, v->after);
        FLAG(v->discard);
    }
}

static void device_call(codec *c, rhi_call *v) {
    switch (v->type) {
    case RHI_CALL_BUFFER_CREATE:
        text(c, &v->as.buffer.label);
        WIDE(v->as.buffer.size);
        WORDS(v->as.buffer.usage, v->as.buffer.memory);
        bytes(c, &v->as.buffer.data);
        break;
    case RHI_CALL_TEXTURE_CREATE:
    case RHI_CALL_ACQUIRE:
        text(c, &v->as.texture.label);
        WORDS(v->as.texture.type, v->as.texture.usage);
        bytes(c, &v->as.texture.data);
        break;
    case RHI_CALL_SAMPLER_CREATE:
        text(c, &v->as.sampler.label);
        WORDS(v->as.sampler.min_filter, v->as.sampler.max_lod);
        break;
    case RHI_CALL_SLOT_CREATE: slot(c, &v->as.slot); break;
    case RHI_CALL_SHADER_CREATE:
        text(c, &v->as.shader.label);
        bytes(c, &v->as.shader.package);
        break;
    case RHI_CALL_BIND_GROUP_CREATE: bind_group(c, &v->as.bind_group); break;
    case RHI_CALL_GRAPHICS_PIPELINE_CREATE:
        graphics_pipeline(c, &v->as.graphics_pipeline);
        constants(c, v, &v->as.graphics_pipeline.constants,
                  &v->as.graphics_pipeline.constant_count);
        break;
    case RHI_CALL_COMPUTE_PIPELINE_CREATE:
        text(c, &v->as.compute_pipeline.label);
        HANDLE(SHADER, v->as.compute_pipeline.shader);
        constants(c, v, &v->as.compute_pipeline.constants, &v->as.compute_pipeline.constant_count);
        break;
    case RHI_CALL_QUERY_POOL_CREATE:
        text(c, &v->as.query_pool.label);
        WORDS(v->as.query_pool.type, v->as.query_pool.count);
        break;
    case RHI_CALL_BUFFER_UPLOAD:
    case RHI_CALL_BUFFER_WRITE:
        /* By its number, which outlasts its handle. */
        if (!c->output)
            v->as.buffer_data.buffer.id = id_of(c->reader, v->object);
        WIDE(v->as.buffer_data.offset);
        bytes(c, &v->as.buffer_data.data);
        break;
    case RHI_CALL_TEXTURE_UPLOAD:
    case RHI_CALL_TEXTURE_READ:
        region(c, &v->as.texture_upload.region);
        WORDS(v->as.texture_upload.row_pitch, v->as.texture_upload.after);
        bytes(c, &v->as.texture_upload.data);
        break;
    case RHI_CALL_LIST_BEGIN:
        text(c, &v->as.list.label);
        WORD(v->as.list.queue);
        break;
    default: break;
    }
}

static void command(codec *c, rhi_call *v) {
    switch (v->type) {
    case RHI_CALL_BARRIERS: barriers(c, &v->as.barriers.count, v->as.barriers.items); break;
    case RHI_CALL_BEGIN_PASS: pass(c, &v->as.pass); break;
    case RHI_CALL_SET_PIPELINE: HANDLE(PIPELINE, v->as.pipeline); break;
    case RHI_CALL_SET_BIND_GROUP:
        HANDLE(BIND_GROUP, v->as.group.group);
        v->as.group.offset_count =
            count_up_to(c, v->as.group.offset_count, RHI_MAX_DYNAMIC_BUFFERS);
        words(c, v->as.group.offsets, sizeof(uint32_t) * v->as.group.offset_count);
        break;
    case RHI_CALL_PUSH_CONSTANTS:
        WORD(v->as.push.offset);
        bytes(c, &v->as.push.data);
        break;
    case RHI_CALL_SET_VERTEX_BUFFER:
        HANDLE(BUFFER, v->as.vertex_buffer.buffer);
        WIDE(v->as.vertex_buffer.offset);
        WORD(v->as.vertex_buffer.slot);
        break;
    case RHI_CALL_SET_INDEX_BUFFER:
        HANDLE(BUFFER, v->as.index_buffer.buffer);
        WIDE(v->as.index_buffer.offset);
        WORD(v->as.index_buffer.type);
        break;
    case RHI_CALL_SET_VIEWPORT: WORDS(v->as.viewport.x, v->as.viewport.height); break;
    case RHI_CALL_SET_SCISSOR: WORDS(v->as.scissor.x, v->as.scissor.height); break;
    case RHI_CALL_SET_STENCIL_REFERENCE: BYTE(v->as.stencil_reference); break;
    case RHI_CALL_SET_BLEND_CONSTANT:
        WORDS(v->as.blend_constant[0], v->as.blend_constant[3]);
        break;
    case RHI_CALL_DRAW: WORDS(v->as.draw.vertex_count, v->as.draw.first_instance); break;
    case RHI_CALL_DRAW_INDEXED:
        WORDS(v->as.draw_indexed.index_count, v->as.draw_indexed.first_instance);
        break;
    case RHI_CALL_DRAW_INDIRECT:
    case RHI_CALL_DRAW_INDEXED_INDIRECT:
    case RHI_CALL_DRAW_MESH_TASKS_INDIRECT:
    case RHI_CALL_DISPATCH_INDIRECT:
        HANDLE(BUFFER, v->as.indirect.buffer);
        WIDE(v->as.indirect.offset);
        WORD(v->as.indirect.draw_count);
        HANDLE(BUFFER, v->as.indirect.count_buffer);
        WIDE(v->as.indirect.count_offset);
        break;
    case RHI_CALL_DRAW_MESH_TASKS:
    case RHI_CALL_DISPATCH: WORDS(v->as.dispatch.x, v->as.dispatch.z); break;
    case RHI_CALL_COPY_BUFFER:
    case RHI_CALL_COPY_TEXTURE:
    case RHI_CALL_COPY_BUFFER_TO_TEXTURE:
    case RHI_CALL_COPY_TEXTURE_TO_BUFFER:
        texels(c, &v->as.copy.dest_buffer);
        texels(c, &v->as.copy.source_buffer);
        region(c, &v->as.copy.dest_region);
        region(c, &v->as.copy.source_region);
        WIDE(v->as.copy.size);
        break;
    case RHI_CALL_WRITE_TIMESTAMP:
    case RHI_CALL_BEGIN_OCCLUSION:
    case RHI_CALL_END_OCCLUSION:
    case RHI_CALL_RESOLVE_QUERIES:
        HANDLE(QUERY_POOL, v->as.query.pool);
        WORDS(v->as.query.first, v->as.query.count);
        HANDLE(BUFFER, v->as.query.dest);
        WIDE(v->as.query.dest_offset);
        break;
    case RHI_CALL_FILL_BUFFER:
        HANDLE(BUFFER, v->as.fill.buffer);
        WIDE(v->as.fill.offset);
        WIDE(v->as.fill.size);
        WORD(v->as.fill.word);
        break;
    case RHI_CALL_BEGIN_MARKER: text(c, &v->as.marker); break;
    default: break;
    }
}

static void any_call(codec *c, rhi_call *v) {
    const rhi_call_type last = RHI_CALL_FILL_BUFFER;
    uint64_t type = number(c, v->type);
    /* An empty block took the place of RHI_CALL_END. */
    if (type > last || (SINCE(2) && type == RHI_CALL_END))
        fail(c, "a call is of an unknown type");
    v->type = type > last ? RHI_CALL_END : (rhi_call_type)type;
    if (v->type >= RHI_CALL_BARRIERS && !rhi_call_creates(v->type)) {
        command(c, v);
    } else {
        WORD(v->object);
        device_call(c, v);
    }
}

void rhi_capture_encode(rhi_byte_buffer *buffer, rhi_device *device, const rhi_call *call) {
    rhi_call copy = *call;
    any_call(&(codec){.output = buffer, .device = device, .version = RHI_CAPTURE_VERSION}, &copy);
}

void rhi_capture_decode(rhi_capture_reader *reader, uint32_t version, size_t end, rhi_call *call) {
    size_t start = reader->position;
    any_call(&(codec){.reader = reader, .end = end, .version = version}, call);
    if (reader->problem || call->type == RHI_CALL_END)
        reader->position = start;
    if (reader->problem)
        memset(call, 0, sizeof *call);
}
