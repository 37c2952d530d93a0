// Layouts and bind groups. A group is a run of slots of each kind; where the runs start depends on
// the groups before it, so the pipeline's layout says.
#include "console.h"

#include <string.h>

static slot_kind kind_of(rhi_binding_type type) {
    switch (type) {
    case RHI_BINDING_UNIFORM_BUFFER: return SLOT_UNIFORM_BUFFER;
    case RHI_BINDING_READONLY_BUFFER:
    case RHI_BINDING_WRITABLE_BUFFER: return SLOT_STORAGE_BUFFER;
    case RHI_BINDING_SAMPLED_TEXTURE: return SLOT_TEXTURE;
    case RHI_BINDING_STORAGE_TEXTURE: return SLOT_IMAGE;
    default: return SLOT_KIND_COUNT;
    }
}

static void add_counts(const rhi_binding_layout *bindings, uint8_t counts[SLOT_KIND_COUNT]) {
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        slot_kind kind = kind_of(bindings[i].type);
        if (kind < SLOT_KIND_COUNT)
            counts[kind]++;
    }
}

rhi_result rhi_console_layout_create(rhi_be_device *device, const rhi_layout *desc,
                                     rhi_be_layout **layout) {
    *layout = console_allocate(device, sizeof **layout);
    if (!*layout)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*layout)->desc = desc;
    uint8_t next[SLOT_KIND_COUNT] = {[SLOT_UNIFORM_BUFFER] = PUSH_CONSTANT_SLOT + 1};
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++) {
        memcpy((*layout)->first_slot[group], next, sizeof next);
        add_counts(desc->groups[group], next);
    }
    return RHI_OK;
}

void rhi_console_layout_destroy(rhi_be_device *device, rhi_be_layout *layout) {
    console_free(device, layout);
}

rhi_result rhi_console_bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                         rhi_be_bind_group **group) {
    const rhi_binding_layout *declared = desc->layout->desc->groups[desc->group];
    uint8_t counts[SLOT_KIND_COUNT] = {0};
    add_counts(declared, counts);
    size_t range_count = counts[SLOT_UNIFORM_BUFFER] + counts[SLOT_STORAGE_BUFFER];
    size_t handle_count = counts[SLOT_TEXTURE] + counts[SLOT_IMAGE];
    rhi_be_bind_group *created =
        console_allocate(device, sizeof *created + range_count * sizeof(csim_range) +
                                     handle_count * sizeof(uint32_t));
    if (!created)
        return RHI_ERROR_OUT_OF_MEMORY;
    created->group = desc->group;
    created->handles = (uint32_t *)(created->ranges + range_count);
    memcpy(created->counts, counts, sizeof counts);

    uint8_t next[] = {0, counts[SLOT_UNIFORM_BUFFER], 0, counts[SLOT_TEXTURE]};
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        const rhi_be_binding *binding = &desc->bindings[i];
        slot_kind kind = kind_of(declared[i].type);
        if (kind == SLOT_TEXTURE || kind == SLOT_IMAGE) {
            created->handles[next[kind]++] = csim_texture_handle(
                binding->view->descriptor, kind == SLOT_TEXTURE ? binding->sampler->descriptor : 0);
        } else if (kind < SLOT_KIND_COUNT) {
            if (declared[i].flags & RHI_BINDING_FLAG_DYNAMIC)
                created->dynamic[created->dynamic_count++] = next[kind];
            created->ranges[next[kind]++] = (csim_range){
                binding->buffer->range.address + binding->offset, (uint32_t)binding->size};
        }
    }
    *group = created;
    return RHI_OK;
}

void rhi_console_bind_group_destroy(rhi_be_device *device, rhi_be_bind_group *group) {
    console_free(device, group);
}

void rhi_console_cmd_set_bind_group(rhi_be_list *list, rhi_be_bind_group *group,
                                    const uint32_t *offsets, uint32_t offset_count) {
    const rhi_be_pipeline *pipeline = list->pipeline;
    const uint8_t *first = pipeline->layout->first_slot[group->group], *counts = group->counts;
    const csim_range *ranges = group->ranges;
    csim_range moved[RHI_MAX_BINDINGS];
    if (offset_count) {
        ranges =
            memcpy(moved, ranges,
                   (counts[SLOT_UNIFORM_BUFFER] + counts[SLOT_STORAGE_BUFFER]) * sizeof *moved);
        for (uint32_t i = 0; i < offset_count && i < group->dynamic_count; i++)
            moved[group->dynamic[i]].address += offsets[i];
    }
    for (csim_stage stage = pipeline->first_stage; stage <= pipeline->last_stage; stage++) {
        if (counts[SLOT_UNIFORM_BUFFER])
            csim_cmd_bind_uniform_buffers(list->native, stage, first[SLOT_UNIFORM_BUFFER],
                                          counts[SLOT_UNIFORM_BUFFER], ranges);
        if (counts[SLOT_STORAGE_BUFFER])
            csim_cmd_bind_storage_buffers(list->native, stage, first[SLOT_STORAGE_BUFFER],
                                          counts[SLOT_STORAGE_BUFFER],
                                          ranges + counts[SLOT_UNIFORM_BUFFER]);
        if (counts[SLOT_TEXTURE])
            csim_cmd_bind_textures(list->native, stage, first[SLOT_TEXTURE], counts[SLOT_TEXTURE],
                                   group->handles);
        if (counts[SLOT_IMAGE])
            csim_cmd_bind_images(list->native, stage, first[SLOT_IMAGE], counts[SLOT_IMAGE],
                                 group->handles + counts[SLOT_TEXTURE]);
    }
}

void rhi_console_cmd_push_constants(rhi_be_list *list, uint32_t offset, const void *data,
                                    uint32_t size) {
    csim_cmd_push_constants(list->native, list->push_constants + offset, size, data);
}
