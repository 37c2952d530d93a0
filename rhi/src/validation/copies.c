#include "checks.h"

static bool can_copy(command at) {
    return rhi_check_place(at, OUTSIDE_PASS, RHI_QUEUE_COPY) && rhi_log_scope(at, NULL);
}

void rhi_check_copy_buffer(rhi_list *list, rhi_buffer dest, uint64_t dest_offset, rhi_buffer source,
                           uint64_t source_offset, uint64_t size) {
    command at = COMMAND(copy_buffer);
    const rhi_buffer_object *from =
        can_copy(at) ? rhi_check_buffer(at, source, source_offset, 1, size, RHI_STATE_COPY_SOURCE)
                     : NULL;
    if (!from || !rhi_check_buffer(at, dest, dest_offset, 1, size, RHI_STATE_COPY_DEST))
        return;
    if (dest.id == source.id)
        rhi_check_reject(at, RHI_MESSAGE_COPY_MISMATCH,
                         "buffer \"%s\" is copied to itself; go through another", from->desc.label);
    else
        at.record->next->copy_buffer(list, dest, dest_offset, source, source_offset, size);
}

void rhi_check_fill_buffer(rhi_list *list, rhi_buffer buffer, uint64_t offset, uint64_t size,
                           uint32_t word) {
    command at = COMMAND(fill_buffer);
    if (!can_copy(at) ||
        !rhi_check_buffer(at, buffer, offset, sizeof word, size, RHI_STATE_COPY_DEST))
        return;
    if (size % sizeof word)
        rhi_check_reject(at, RHI_MESSAGE_ALIGNMENT, "`size` is %" PRIu64 "; use a multiple of 4",
                         size);
    else
        at.record->next->fill_buffer(list, buffer, offset, size, word);
}

/* Fills in the region, checks it and logs the access. Returns the texture's desc. */
static const rhi_texture_desc *check_region(command at, const rhi_texture_region *given,
                                            rhi_state needs, rhi_be_texture_region *region) {
    const rhi_texture_object *texture = rhi_check_find(at, RHI_KIND_TEXTURE, given->texture.id);
    if (!texture)
        return NULL;
    const rhi_texture_desc *desc = &texture->desc;
    *region = rhi_texture_fill_region(texture, given);
    const char *problem = rhi_texture_region_problem(desc, region);
    if (problem) {
        rhi_check_reject(at, RHI_MESSAGE_RANGE, "texture %s, %s: %s", RHI_SAY_TEXTURE(desc),
                         rhi_say_region(&(rhi_phrase){""}, region), problem);
        return NULL;
    }
    if (rhi_format_has_depth(desc->format) && !rhi_check_place(at, ANYWHERE, RHI_QUEUE_GRAPHICS))
        return NULL;
    event *logged = rhi_log_resource(at, EVENT_ACCESS, &texture->resource,
                                     (rhi_texture_range){region->mip, 1, region->layer, 1}, needs);
    if (!logged)
        return NULL;
    logged->where =
        (box){{region->x, region->y, region->z},
              {region->x + region->width, region->y + region->height, region->z + region->depth}};
    return desc;
}

void rhi_check_copy_texture(rhi_list *list, const rhi_texture_region *dest,
                            const rhi_texture_region *source) {
    command at = COMMAND(copy_texture);
    rhi_be_texture_region region;
    const rhi_texture_desc *from =
        can_copy(at) ? check_region(at, source, RHI_STATE_COPY_SOURCE, &region) : NULL;
    if (!from)
        return;
    rhi_texture_region placed = *dest;
    placed.width = region.width;
    placed.height = region.height;
    placed.depth = region.depth;
    const rhi_texture_desc *to = check_region(at, &placed, RHI_STATE_COPY_DEST, &region);
    if (!to)
        return;
    if (rhi_format_without_srgb(to->format) != rhi_format_without_srgb(from->format) ||
        (to->type == RHI_TEXTURE_3D) != (from->type == RHI_TEXTURE_3D))
        rhi_check_reject(at, RHI_MESSAGE_COPY_MISMATCH, "%s and %s differ in %s%s",
                         RHI_SAY_TEXTURE(from), RHI_SAY_TEXTURE(to),
                         (to->type == RHI_TEXTURE_3D) == (from->type == RHI_TEXTURE_3D) ? "format"
                                                                                        : "type",
                         rhi_format_describe(to->format)->block_bytes ==
                                 rhi_format_describe(from->format)->block_bytes
                             ? "; to copy the bytes, go through a buffer"
                             : "");
    else if (to == from && dest->mip == source->mip && dest->layer == source->layer)
        rhi_check_reject(at, RHI_MESSAGE_COPY_MISMATCH,
                         "mip %u, layer %u of \"%s\" is copied to itself; go through another",
                         dest->mip, dest->layer, to->label);
    else
        at.record->next->copy_texture(list, dest, source);
}

static bool check_texel_copy(command at, const rhi_texture_region *given, rhi_state texture_needs,
                             const rhi_buffer_texels *texels, rhi_state buffer_needs) {
    rhi_be_texture_region region;
    const rhi_texture_desc *texture =
        can_copy(at) ? check_region(at, given, texture_needs, &region) : NULL;
    if (!texture)
        return false;
    uint32_t row_bytes = rhi_format_row_bytes(texture->format, region.width);
    uint32_t row_count = rhi_format_row_count(texture->format, region.height);
    uint32_t least_pitch = rhi_copy_pitch(texture->format, region.width);
    uint32_t pitch = RHI_OR_DEFAULT(texels->row_pitch, least_pitch);
    uint32_t rows_per_slice = RHI_OR_DEFAULT(texels->rows_per_slice, row_count);
    uint64_t last_row = (uint64_t)(region.depth - 1) * rows_per_slice + row_count - 1;
    if (pitch % RHI_COPY_PITCH_ALIGNMENT || pitch < row_bytes || rows_per_slice < row_count ||
        last_row > UINT32_MAX)
        return rhi_check_reject(
            at, RHI_MESSAGE_PITCH,
            "%u rows a slice at a pitch of %u do not suit texture \"%s\"; use at "
            "least %u rows, and a multiple of RHI_COPY_PITCH_ALIGNMENT from %u",
            rows_per_slice, pitch, texture->label, row_count, least_pitch);
    uint32_t events_before = at.record->event_count;
    if (!rhi_check_buffer(at, texels->buffer, texels->offset, RHI_COPY_OFFSET_ALIGNMENT,
                          last_row * pitch + row_bytes, buffer_needs))
        return false;
    /* Other copies may fill the gaps between the rows, so only the first row is claimed then. */
    if (at.record->event_count > events_before &&
        (pitch > least_pitch || rows_per_slice > row_count))
        at.record->events[events_before].where.end[0] = texels->offset + row_bytes;
    return true;
}

void rhi_check_copy_buffer_to_texture(rhi_list *list, const rhi_texture_region *dest,
                                      const rhi_buffer_texels *source) {
    command at = COMMAND(copy_buffer_to_texture);
    if (check_texel_copy(at, dest, RHI_STATE_COPY_DEST, source, RHI_STATE_COPY_SOURCE))
        at.record->next->copy_buffer_to_texture(list, dest, source);
}

void rhi_check_copy_texture_to_buffer(rhi_list *list, const rhi_buffer_texels *dest,
                                      const rhi_texture_region *source) {
    command at = COMMAND(copy_texture_to_buffer);
    if (check_texel_copy(at, source, RHI_STATE_COPY_SOURCE, dest, RHI_STATE_COPY_DEST))
        at.record->next->copy_texture_to_buffer(list, dest, source);
}
