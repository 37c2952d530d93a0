#include "player.h"

#include <stdlib.h>
#include <string.h>

static void print_message(void *user, const rhi_message *message) {
    player *self = user;
    /* A capture ends with its program's leaks, and those of an unfinished replay. */
    if (message->severity == RHI_SEVERITY_INFO || message->id == RHI_MESSAGE_LEAK)
        return;
    self->complaints += message->severity == RHI_SEVERITY_ERROR;
    fail(STATUS_FAILED, "%s", message->text);
}

status player_open(player *self, const capture_file *file, const char *backend, uint32_t adapter) {
    *self = (player){.file = file, .reader = {.file = file->bytes, .handle_count = 1}};
    return status_of(rhi_device_create(&(rhi_device_desc){.label = "replay",
                                                          .backend = backend,
                                                          .adapter = adapter,
                                                          .validate = true,
                                                          .messages = {print_message, self}},
                                       &self->device));
}

void player_close(player *self) {
    rhi_device_destroy(self->device);
    surface_destroy(&self->picture);
    free(self->handles);
    free(self->origins);
    *self = (player){0};
}

status player_read(const player *self, size_t *position, rhi_call *call) {
    rhi_capture_reader reader = self->reader;
    reader.position = *position;
    reader.handle_count = reader.handles ? reader.handle_count : 0;
    if (rhi_capture_read(&reader, call) < 0)
        return capture_fail_at(self->file, reader.position, reader.problem);
    *position = reader.position;
    return STATUS_OK;
}

static bool read_creation(const player *self, uint32_t object, rhi_call *call) {
    if (!object || object >= self->reader.handle_count || !self->handles[object])
        return false;
    size_t position = self->origins[object].position;
    return player_read(self, &position, call) == STATUS_OK;
}

bool player_find_creation(const player *self, rhi_call_type type, uint32_t id, rhi_call *call) {
    for (uint32_t object = self->reader.handle_count; object-- > 1;)
        if (self->handles[object] == id && read_creation(self, object, call) && call->type == type)
            return true;
    return false;
}

const rhi_layout *player_layout_of(const player *self, rhi_pipeline pipeline) {
    for (uint32_t object = self->reader.handle_count; object-- > 1;)
        if (self->handles[object] == pipeline.id && self->origins[object].layout)
            return self->origins[object].layout;
    return NULL;
}

static rhi_result create_buffer(rhi_device *device, const rhi_buffer_desc *desc,
                                rhi_buffer *buffer) {
    rhi_result result = rhi_buffer_create(device, desc, buffer);
    if (result == RHI_OK && desc->memory == RHI_MEMORY_UPLOAD)
        memset(rhi_buffer_get_mapping(device, *buffer), 0, (size_t)desc->size);
    return result;
}

typedef union any_handle {
    uint32_t id;
    rhi_buffer buffer;
    rhi_texture texture;
    rhi_sampler sampler;
    rhi_shader shader;
    rhi_bind_group group;
    rhi_pipeline pipeline;
    rhi_query_pool pool;
} any_handle;

static rhi_result create_object(rhi_device *device, const rhi_call *call, any_handle *made) {
    switch (call->type) {
    case RHI_CALL_BUFFER_CREATE: return create_buffer(device, &call->as.buffer, &made->buffer);
    case RHI_CALL_SAMPLER_CREATE:
        return rhi_sampler_create(device, &call->as.sampler, &made->sampler);
    case RHI_CALL_SHADER_CREATE: return rhi_shader_create(device, &call->as.shader, &made->shader);
    case RHI_CALL_BIND_GROUP_CREATE:
        return rhi_bind_group_create(device, &call->as.bind_group, &made->group);
    case RHI_CALL_GRAPHICS_PIPELINE_CREATE:
        return rhi_graphics_pipeline_create(device, &call->as.graphics_pipeline, &made->pipeline);
    case RHI_CALL_COMPUTE_PIPELINE_CREATE:
        return rhi_compute_pipeline_create(device, &call->as.compute_pipeline, &made->pipeline);
    case RHI_CALL_QUERY_POOL_CREATE:
        return rhi_query_pool_create(device, &call->as.query_pool, &made->pool);
    default: return rhi_texture_create(device, &call->as.texture, &made->texture);
    }
}

static status create(player *self, const rhi_call *call, size_t position) {

    if (call->object >= self->capacity) {
        self->capacity = 2 * call->object + 64;
        uint32_t *handles = realloc(self->handles, self->capacity * sizeof *handles);
        self->reader.handles = self->handles = handles ? handles : self->handles;
        origin *origins = realloc(self->origins, self->capacity * sizeof *origins);
        self->origins = origins ? origins : self->origins;
        if (!handles || !origins)
            return fail(STATUS_BAD_INPUT, "out of memory");
        handles[0] = 0;
    }
    any_handle made = {0};
    TRY(status_of(create_object(self->device, call, &made)));
    self->handles[call->object] = made.id;
    self->origins[call->object] = (origin){.position = position};
    if (call->type == RHI_CALL_COMPUTE_PIPELINE_CREATE)
        self->origins[call->object].layout =
            rhi_shader_get_info(self->device, call->as.compute_pipeline.shader)->layout;
    self->reader.handle_count++;
    return STATUS_OK;
}

static status destroy(player *self, uint32_t object, size_t position) {
    rhi_call creation;
    if (!read_creation(self, object, &creation))
        return capture_fail_at(self->file, position, "an object ends that is not alive");
    any_handle dead = {self->handles[object]};
    self->handles[object] = 0;
    switch (creation.type) {
    case RHI_CALL_BUFFER_CREATE: rhi_buffer_destroy(self->device, dead.buffer); break;
    case RHI_CALL_TEXTURE_CREATE:
    case RHI_CALL_ACQUIRE: rhi_texture_destroy(self->device, dead.texture); break;
    case RHI_CALL_SAMPLER_CREATE: rhi_sampler_destroy(self->device, dead.sampler); break;
    case RHI_CALL_SHADER_CREATE: rhi_shader_destroy(self->device, dead.shader); break;
    case RHI_CALL_BIND_GROUP_CREATE: rhi_bind_group_destroy(self->device, dead.group); break;
    case RHI_CALL_QUERY_POOL_CREATE: rhi_query_pool_destroy(self->device, dead.pool); break;
    default: rhi_pipeline_destroy(self->device, dead.pipeline);
    }
    return STATUS_OK;
}

static status take_picture(player *self, rhi_texture_region region, rhi_state state) {
    if (!texture_can_be_read(rhi_texture_get_desc(self->device, region.texture)))
        return STATUS_OK;
    surface_destroy(&self->picture);
    return surface_read(&self->picture, self->device,
                        &(output){.region = region, .state = without_present(state)});
}

static status write_mapping(player *self, const rhi_call *call, size_t position) {
    rhi_call creation;
    rhi_bytes data = call->as.buffer_data.data;
    uint64_t offset = call->as.buffer_data.offset;
    if (!read_creation(self, call->object, &creation) || creation.type != RHI_CALL_BUFFER_CREATE ||
        creation.as.buffer.memory != RHI_MEMORY_UPLOAD || !data.size ||
        offset > creation.as.buffer.size || data.size > creation.as.buffer.size - offset)
        return capture_fail_at(self->file, position, "a write is outside any upload buffer");
    char *mapping = rhi_buffer_get_mapping(self->device, call->as.buffer_data.buffer);
    memcpy(mapping + offset, data.data, data.size);
    return STATUS_OK;
}

status player_flush(player *self, bool reopen) {
    rhi_list *list = self->list;
    self->list = NULL;
    if (list)
        TRY(status_of(rhi_list_submit(list)));
    TRY(status_of(rhi_device_wait_idle(self->device)));
    return reopen ? status_of(rhi_list_begin(self->device, NULL, &self->list)) : STATUS_OK;
}

/* The lists of one submission become one list, which keeps their order and the copy queue's rule.
 */
static status begin_list(player *self, rhi_list_desc desc) {
    if (self->all_on_graphics)
        desc.queue = RHI_QUEUE_GRAPHICS;
    return self->list ? STATUS_OK : status_of(rhi_list_begin(self->device, &desc, &self->list));
}

status player_play(player *self, const rhi_call *call, size_t position) {
    switch (call->type) {
    case RHI_CALL_END: return STATUS_OK;
    case RHI_CALL_PRESENT:
        if (call->object && call->object < self->reader.handle_count)
            TRY(take_picture(self, (rhi_texture_region){.texture.id = self->handles[call->object]},
                             RHI_STATE_PRESENT));
        return destroy(self, call->object, position);
    case RHI_CALL_DESTROY: return destroy(self, call->object, position);
    case RHI_CALL_BUFFER_UPLOAD:
        return status_of(rhi_buffer_upload(self->device, call->as.buffer_data.buffer,
                                           call->as.buffer_data.offset, call->as.buffer_data.data));
    case RHI_CALL_BUFFER_WRITE: return write_mapping(self, call, position);
    case RHI_CALL_TEXTURE_UPLOAD:
        return status_of(rhi_texture_upload(self->device, &call->as.texture_upload));
    case RHI_CALL_TEXTURE_READ:
        return take_picture(self, call->as.texture_upload.region, call->as.texture_upload.before);
    case RHI_CALL_LIST_BEGIN: return begin_list(self, call->as.list);
    case RHI_CALL_SUBMIT: return player_flush(self, false);
    default: break;
    }
    if (call->type <= RHI_CALL_ACQUIRE)
        return create(self, call, position);
    if (!self->list)
        return capture_fail_at(self->file, position, "a command is outside any list");
    record_command(self->list, call);
    return STATUS_OK;
}

status player_play_all(player *self) {
    rhi_call call;
    size_t next = 0;
    do {
        size_t position = next;
        TRY(player_read(self, &next, &call));
        TRY(player_play(self, &call, position));
    } while (call.type != RHI_CALL_END);
    return STATUS_OK;
}
