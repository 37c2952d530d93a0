/* Faults of a port in the bindless tables. */
#include "wrapper.h"

static rhi_backend next;
static bool has_recorded;
static rhi_be_sampler *first_sampler;
static rhi_be_view *first_view;
static rhi_be_buffer *first_buffer;

static rhi_result device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                                rhi_be_device_info *info, rhi_be_device **device) {
    rhi_result result = next.device_create(host, desc, info, device);
    if (PLANTED(few_slots))
        info->limits.max_resource_slots = 4096;
    return result;
}

/* Each fault leaves a resource of the right kind in every slot that is read, so none crashes. */
static rhi_result slot_write(rhi_be_device *device, const rhi_be_slot *given) {
    rhi_be_slot slot = *given;
    if (PLANTED(no_slot_offset))
        slot.offset = 0;
    if (PLANTED(slot_ranges_round_up))
        slot.size += (0 - slot.size) % RHI_BINDING_ALIGNMENT;
    if (slot.buffer && !first_buffer)
        first_buffer = slot.buffer;
    if (slot.buffer && PLANTED(one_buffer_slot))
        slot.buffer = first_buffer;
    if (slot.sampler && !first_sampler)
        first_sampler = slot.sampler;
    if (slot.sampler &&
        (PLANTED(one_slot_sampler) || (PLANTED(few_sampler_slots) && slot.index >= 128)))
        slot.sampler = first_sampler;
    rhi_be_view **view = PLANTED(one_storage_slot) ? &slot.storage : &slot.sampled;
    if (*view && !first_view)
        first_view = *view;
    if (*view && (PLANTED(one_storage_slot) || (PLANTED(slots_fixed_by_recording) && has_recorded)))
        *view = first_view;
    return next.slot_write(device, &slot);
}

static void slot_clear(rhi_be_device *device, const rhi_be_slot *slot) {
    if (slot->buffer == first_buffer)
        first_buffer = NULL;
    if (slot->sampler == first_sampler)
        first_sampler = NULL;
    if (slot->sampled == first_view || slot->storage == first_view)
        first_view = NULL;
    next.slot_clear(device, slot);
}

static void dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    has_recorded = true;
    next.cmd_dispatch(list, x, y, z);
}

void fault_wrap_slots(rhi_backend *table) {
    next = *table;
    table->device_create = device_create;
    table->slot_write = slot_write;
    table->slot_clear = slot_clear;
    table->cmd_dispatch = dispatch;
}
