/* Mistakes with bindless slots, and right uses that look like them. */
#include "mistakes.h"

static void try_slot(rig *r, rhi_slot_desc desc) {
    rhi_slot slot;
    rhi_slot_create(r->device, &desc, &slot);
    rhi_slot_destroy(r->device, slot);
}

static void a_slot_of_two_things(rig *r) {
    try_slot(r, (rhi_slot_desc){.texture = r->picture, .sampler = r->sampler});
}

static void a_slot_of_vertices(rig *r) {
    try_slot(r, (rhi_slot_desc){.buffer = r->geometry});
}

static void a_slot_past_its_buffer(rig *r) {
    try_slot(r, (rhi_slot_desc){.buffer = r->words, .offset = 768, .size = 512});
}

static void a_misaligned_slot(rig *r) {
    try_slot(r, (rhi_slot_desc){.buffer = r->words, .offset = 16});
}

static void a_slot_of_missing_mips(rig *r) {
    try_slot(r, (rhi_slot_desc){.texture = r->picture, .range.first_mip = 2});
}

static void a_texture_destroyed_before_its_slot(rig *r) {
    rhi_slot slot;
    OK(rhi_slot_create(r->device, &(rhi_slot_desc){.texture = r->picture}, &slot));
    rhi_texture_destroy(r->device, r->picture);
    assert_non_null(rhi_texture_get_desc(r->device, r->picture));
    rhi_slot_destroy(r->device, slot);
}

static void an_index_that_an_open_list_may_read(rig *r) {
    const rhi_slot_desc desc = {.buffer = r->words, .has_index = true, .index = 7};
    try_slot(r, desc);
    try_slot(r, desc);
}

static void an_index_taken_again_without_a_wait(rig *r) {
    const rhi_slot_desc desc = {.buffer = r->words, .has_index = true, .index = 7};
    try_slot(r, desc);
    OK(rig_submit(r, RHI_QUEUE_GRAPHICS));
    try_slot(r, desc);
}

const mistake slot_mistakes[] = {
    MISTAKE(a_slot_of_two_things, BAD_DESC, "rhi_slot_pair"),
    MISTAKE(a_slot_of_vertices, USAGE, "RHI_BUFFER_STORAGE"),
    MISTAKE(a_slot_past_its_buffer, RANGE, "the range of 512 at 768"),
    MISTAKE(a_misaligned_slot, ALIGNMENT, "RHI_BINDING_ALIGNMENT"),
    MISTAKE(a_slot_of_missing_mips, RANGE, "`range`"),
    MISTAKE(a_texture_destroyed_before_its_slot, BAD_DESC, "rhi_slot_destroy first"),
    MISTAKE(an_index_that_an_open_list_may_read, BAD_DESC, "slot 7"),
    MISTAKE(an_index_taken_again_without_a_wait, NONE, ""),
    {0},
};
