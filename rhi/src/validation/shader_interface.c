/* Checks bind groups and pipelines against what their shaders declare. */
#include "../bind_group.h"
#include "../pipeline_desc.h"
#include "checks.h"

/* An id and a text with the fix; no text means no problem. */
typedef struct problem {
    rhi_message_id id;
    const char *text;
} problem;

static rhi_scalar scalar_of(rhi_format format) {
    switch (rhi_format_describe(format)->numeric) {
    case RHI_NUMERIC_UINT: return RHI_SCALAR_UINT;
    case RHI_NUMERIC_SINT: return RHI_SCALAR_SINT;
    default: return RHI_SCALAR_FLOAT;
    }
}

static rhi_state state_needed(rhi_binding_type type) {
    switch (type) {
    case RHI_BINDING_UNIFORM_BUFFER: return RHI_STATE_UNIFORM;
    case RHI_BINDING_READONLY_BUFFER:
    case RHI_BINDING_READONLY_TEXEL_BUFFER:
    case RHI_BINDING_SAMPLED_TEXTURE:
    case RHI_BINDING_TEXTURE: return RHI_STATE_SHADER_READ;
    default: return RHI_STATE_SHADER_WRITE;
    }
}

static problem buffer_problem(const rhi_binding_layout *layout, const rhi_buffer_object *buffer,
                              const group_entry *entry, rhi_phrase *room) {
    const char *fix = rhi_state_problem(&buffer->resource, entry->needs);
    if (fix)
        return (problem){RHI_MESSAGE_USAGE, fix};
    if (entry->offset % RHI_BINDING_ALIGNMENT ||
        (entry->size % 4 && !rhi_binding_takes_texels(layout->type)))
        return (problem){RHI_MESSAGE_ALIGNMENT,
                         entry->offset % RHI_BINDING_ALIGNMENT
                             ? rhi_say(room,
                                       "`offset` is %" PRIu64
                                       "; make it a multiple of RHI_BINDING_ALIGNMENT (%d)",
                                       entry->offset, RHI_BINDING_ALIGNMENT)
                             : rhi_say(room,
                                       "the range has %" PRIu64 " bytes; make that a multiple of 4",
                                       entry->size)};
    if (entry->size < layout->min_size)
        return (problem){RHI_MESSAGE_BINDING_MISMATCH,
                         rhi_say(room,
                                 "the range of %" PRIu64
                                 " bytes is smaller than the shader's block of %u; enlarge it",
                                 entry->size, layout->min_size)};
    bool is_uniform = layout->type == RHI_BINDING_UNIFORM_BUFFER;
    if (entry->size > (is_uniform ? RHI_MAX_UNIFORM_RANGE : RHI_MAX_STORAGE_RANGE))
        return (problem){RHI_MESSAGE_PORTABLE_LIMIT,
                         rhi_say(room, "the range has %" PRIu64 " bytes; keep `size` within %s",
                                 entry->size,
                                 is_uniform ? "RHI_MAX_UNIFORM_RANGE" : "RHI_MAX_STORAGE_RANGE")};
    return (problem){0};
}

static const char *format_mismatch(const rhi_binding_layout *layout, rhi_format format,
                                   rhi_phrase *room) {
    if (layout->scalar != scalar_of(format))
        return rhi_say(room,
                       "%s holds %s, and the shader reads %s; match the i or u of the shader's "
                       "type to the format",
                       rhi_format_name(format), rhi_scalar_name(scalar_of(format)),
                       rhi_scalar_name(layout->scalar));
    if (layout->storage_format && layout->storage_format != format)
        return rhi_say(room, "it is %s, and the shader's layout qualifier says %s; match them",
                       rhi_format_name(format), rhi_format_name(layout->storage_format));
    return NULL;
}

static const char *texture_mismatch(const rhi_device *device, const rhi_binding_layout *layout,
                                    const rhi_texture_desc *texture,
                                    const rhi_sampler_object *sampler, rhi_phrase *room) {
    if (!(layout->flags & RHI_BINDING_FLAG_MULTISAMPLED) != (texture->sample_count == 1))
        return rhi_say(
            room,
            "its `sample_count` is %u, and the shader's sampler is %smultisampled; match them",
            texture->sample_count, texture->sample_count == 1 ? "" : "not ");
    const char *mismatch = format_mismatch(layout, rhi_format_without_srgb(texture->format), room);
    if (mismatch || !sampler)
        return mismatch;
    mismatch = rhi_sampling_problem(device, texture, &sampler->desc,
                                    layout->flags & RHI_BINDING_FLAG_SHADOW);
    return mismatch ? rhi_say(room, "it is %s, with sampler \"%s\": %s",
                              rhi_format_name(texture->format), sampler->base.label, mismatch)
                    : NULL;
}

/* What is missing, stale or out of bounds is left for the core to report. */
static problem describe_entry(rhi_device *device, const rhi_binding_layout *layout,
                              const rhi_binding *given, group_entry *entry, const char **label,
                              rhi_phrase *room) {
    entry->needs = state_needed(layout->type);
    entry->is_dynamic = layout->flags & RHI_BINDING_FLAG_DYNAMIC;
    entry->is_buffer = rhi_binding_takes_buffer(layout->type);
    entry->sampler_id = rhi_binding_takes_sampler(layout->type) ? given->sampler.id : 0;
    if (entry->is_buffer) {
        const rhi_buffer_object *buffer =
            rhi_object_find(device, RHI_KIND_BUFFER, given->buffer.id);
        if (!buffer || given->offset >= buffer->desc.size)
            return (problem){0};
        *label = buffer->desc.label;
        entry->id = given->buffer.id;
        entry->offset = given->offset;
        entry->size = rhi_binding_fill_size(layout, given, &buffer->desc);
        rhi_format format = rhi_binding_fill_format(layout, given);
        const char *mismatch = rhi_binding_takes_texels(layout->type) && format
                                   ? format_mismatch(layout, format, room)
                                   : NULL;
        return mismatch ? (problem){RHI_MESSAGE_BINDING_MISMATCH, mismatch}
                        : buffer_problem(layout, buffer, entry, room);
    }
    const rhi_texture_object *texture =
        rhi_object_find(device, RHI_KIND_TEXTURE, given->texture.id);
    if (!texture || !rhi_binding_takes_texture(layout->type))
        return (problem){0};
    *label = texture->desc.label;
    entry->id = given->texture.id;
    entry->range = rhi_binding_fill_range(layout, given, &texture->desc);
    return (problem){RHI_MESSAGE_BINDING_MISMATCH,
                     texture_mismatch(device, layout, &texture->desc,
                                      rhi_object_find(device, RHI_KIND_SAMPLER, entry->sampler_id),
                                      room)};
}

rhi_result rhi_check_bind_group_create(rhi_device *device, const rhi_bind_group_desc *desc,
                                       rhi_bind_group *handle) {
    const rhi_calls *next = device->validation->next;
    const rhi_shader_object *shader = rhi_object_find(device, RHI_KIND_SHADER, desc->shader.id);
    if (!shader || desc->group >= RHI_MAX_BIND_GROUPS)
        return next->bind_group_create(device, desc, handle);

    group_record group = {.layout = &shader->layout->desc, .group = desc->group};
    group_entry entries[RHI_MAX_BINDINGS] = {{0}};
    for (uint32_t number = 0; number < RHI_MAX_BINDINGS; number++) {
        const rhi_binding_layout *layout = &group.layout->groups[desc->group][number];
        const rhi_binding *given = &desc->bindings[number];
        const char *resource = "undeclared";
        problem found = {0};
        rhi_phrase room;
        if (layout->type != RHI_BINDING_NONE) {
            group.entry_of[number] = (uint8_t)group.entry_count;
            group_entry *entry = &entries[group.entry_count++];
            entry->number = number;
            found = describe_entry(device, layout, given, entry, &resource, &room);
            group.dynamic_count += entry->is_dynamic;
        } else if (given->buffer.id || given->texture.id) {
            found = (problem){RHI_MESSAGE_BINDING_MISMATCH,
                              "the shader has no such binding in this set; check its number"};
        }
        char text[RHI_BINDING_TEXT_LENGTH];
        if (found.text)
            return rhi_fail(&device->context, found.id,
                            "rhi_bind_group_create \"%s\": \"%s\" at %s of shader \"%s\": %s",
                            rhi_label_or_default(desc->label), resource,
                            rhi_binding_text(&shader->package, desc->group, number, text),
                            shader->base.label, found.text);
    }
    RHI_TRY(next->bind_group_create(device, desc, handle));
    size_t entries_size = group.entry_count * sizeof *entries;
    group_record *record =
        rhi_check_attach(device, RHI_KIND_BIND_GROUP, &handle->id, sizeof group + entries_size);
    if (!record)
        return RHI_ERROR_OUT_OF_MEMORY;
    *record = group;
    memcpy(record->entries, entries, entries_size);
    return RHI_OK;
}

static problem attribute_problem(const pipeline_record *pipeline, uint32_t location,
                                 rhi_phrase *room) {
    const rhi_vertex_attribute *attribute = &pipeline->graphics.attributes[location];
    uint32_t size = rhi_format_describe(attribute->format)->block_bytes;
    uint32_t stride = pipeline->graphics.vertex_buffers[attribute->buffer].stride;
    if (scalar_of(attribute->format) != pipeline->shader.vertex_inputs[location])
        return (problem){RHI_MESSAGE_PIPELINE_MISMATCH,
                         rhi_say(room,
                                 "is %s, which holds %s, and the shader reads %s; match its format",
                                 rhi_format_name(attribute->format),
                                 rhi_scalar_name(scalar_of(attribute->format)),
                                 rhi_scalar_name(pipeline->shader.vertex_inputs[location]))};
    if (attribute->offset % RHI_MIN(size, 4) || stride % 4)
        return (problem){
            RHI_MESSAGE_ALIGNMENT,
            rhi_say(room, "is misaligned at offset %u of a stride of %u; make both multiples of 4",
                    attribute->offset, stride)};
    if (stride > RHI_MAX_VERTEX_STRIDE)
        return (problem){RHI_MESSAGE_PORTABLE_LIMIT,
                         rhi_say(room,
                                 "has a stride of %u; keep it within RHI_MAX_VERTEX_STRIDE (%d)",
                                 stride, RHI_MAX_VERTEX_STRIDE)};
    if (!fits(attribute->offset, size, stride))
        return (problem){
            RHI_MESSAGE_RANGE,
            rhi_say(room,
                    "takes %u bytes at %u, which passes its buffer's stride of %u; enlarge that",
                    size, attribute->offset, stride)};
    return (problem){0};
}

static bool face_writes(rhi_stencil_face face) {
    return face.compare && (face.fail || face.depth_fail || face.pass);
}

static rhi_result describe_graphics(rhi_device *device, const rhi_graphics_pipeline_desc *given,
                                    pipeline_record *pipeline) {
    rhi_graphics_pipeline_desc *desc = &pipeline->graphics;
    *desc = *given;
    rhi_pipeline_desc_fill(desc, &pipeline->shader);
    const char *call = "rhi_graphics_pipeline_create";
    for (uint32_t i = 0; i < RHI_MAX_VERTEX_ATTRIBUTES; i++) {
        const rhi_vertex_attribute *attribute = &desc->attributes[i];
        if (!attribute->format)
            continue;
        rhi_phrase room;
        problem found = attribute_problem(pipeline, i, &room);
        if (found.text)
            return rhi_fail(&device->context, found.id, "%s \"%s\": attribute %u %s", call,
                            desc->label, i, found.text);
        uint32_t end = attribute->offset + rhi_format_describe(attribute->format)->block_bytes;
        pipeline->vertex_ends[attribute->buffer] =
            RHI_MAX(pipeline->vertex_ends[attribute->buffer], end);
    }
    for (uint32_t i = 0; i < RHI_MAX_COLOR_TARGETS; i++) {
        rhi_scalar written = pipeline->shader.color_outputs[i];
        if (written && desc->colors[i].format && written != scalar_of(desc->colors[i].format))
            return rhi_fail(&device->context, RHI_MESSAGE_PIPELINE_MISMATCH,
                            "%s \"%s\": target %u is %s, which holds %s, and the shader writes %s; "
                            "match its format",
                            call, desc->label, i, rhi_format_name(desc->colors[i].format),
                            rhi_scalar_name(scalar_of(desc->colors[i].format)),
                            rhi_scalar_name(written));
    }
    if (given->depth.write && !given->depth.compare)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "%s \"%s\": depth is not written without a comparison; set `compare`, if "
                        "only to RHI_COMPARE_ALWAYS",
                        call, desc->label);
    pipeline->writes_depth_or_stencil =
        desc->depth.write || face_writes(desc->stencil.front) || face_writes(desc->stencil.back);
    return RHI_OK;
}

static rhi_result attach_pipeline(rhi_device *device, const pipeline_record *described,
                                  rhi_pipeline *handle) {
    pipeline_record *record =
        rhi_check_attach(device, RHI_KIND_PIPELINE, &handle->id, sizeof *record);
    if (!record)
        return RHI_ERROR_OUT_OF_MEMORY;
    *record = *described;
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++)
        for (uint32_t number = 0; number < RHI_MAX_BINDINGS; number++)
            if (record->shader.layout->groups[group][number].type)
                record->group_mask |= 1U << group;
    return RHI_OK;
}

rhi_result rhi_check_graphics_pipeline_create(rhi_device *device,
                                              const rhi_graphics_pipeline_desc *desc,
                                              rhi_pipeline *handle) {
    const rhi_calls *next = device->validation->next;
    const rhi_shader_info *shader = rhi_shader_get_info(device, desc->shader);
    if (!shader || rhi_pipeline_desc_problem(desc, shader, &(rhi_phrase){""}))
        return next->graphics_pipeline_create(device, desc, handle);
    pipeline_record described = {.shader = *shader};
    RHI_TRY(describe_graphics(device, desc, &described));
    RHI_TRY(next->graphics_pipeline_create(device, desc, handle));
    return attach_pipeline(device, &described, handle);
}

rhi_result rhi_check_compute_pipeline_create(rhi_device *device,
                                             const rhi_compute_pipeline_desc *desc,
                                             rhi_pipeline *handle) {
    RHI_TRY(device->validation->next->compute_pipeline_create(device, desc, handle));
    return attach_pipeline(
        device, &(pipeline_record){.shader = *rhi_shader_get_info(device, desc->shader)}, handle);
}
