// What a viewpoint sees of the instances, as a list of instanced draws.
#ifndef LANTERN_VIEW_DRAW_LIST_H
#define LANTERN_VIEW_DRAW_LIST_H

#include "resident/resident.h"

// Instances of one batch. Their slots are a run of the list's stream.
typedef struct ln_draw {
    uint32_t batch;
    uint32_t first, count;
    bool in_place; // they are a run of ln_instances.slot_buffer instead
} ln_draw;

// In the order of the batches. Its arrays last for the frame.
typedef struct ln_draw_list {
    ln_viewpoint viewpoint;
    bool mirrors; // as ln_viewpoint_mirrors
    ln_draw *draws;
    uint32_t count;
    ln_staged stream;
    uint32_t instance_count, streamed_count; // the second leaves out draws that are in place
    uint16_t *visible;                       // for each group, a bit for each member
} ln_draw_list;

// Of the instance at that place in the sorted arrays.
static inline bool ln_list_sees(const ln_draw_list *list, uint32_t place) {
    return list->visible[place / LN_GROUP_SIZE] >> place % LN_GROUP_SIZE & 1;
}

// Lists the instances in a viewpoint's frustum that have any of the `views` bits and any of the
// `layers`. A list that was filled earlier in the frame reuses its arrays; else it must be zero.
void ln_cull(ln_recorder *recorder, const ln_instances *instances, const ln_viewpoint *viewpoint,
             uint32_t views, uint32_t layers, ln_draw_list *list);

// The indices of a list's opaque draws, from near to far (draw_order.c).
typedef struct ln_draw_order {
    const uint32_t *indices;
    uint32_t count;
} ln_draw_order;

ln_draw_order ln_order_opaque_draws(ln_recorder *recorder, const ln_resident *resident,
                                    const ln_draw_list *list);
// Whether it covers many of the picture's `pixels` with each triangle.
bool ln_is_large_occluder(const ln_resident *resident, const ln_draw_list *list,
                          const ln_batch *batch, float pixels);

#endif
