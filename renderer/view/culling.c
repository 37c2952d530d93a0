// Culling a view into a list of instanced draws. The boxes around regions are tested first, then
// those around groups, and then instances: each only against the planes that cut the box before.
#include "view/draw_list.h"

#include <string.h>

enum {
    WHOLE_GROUP = (1 << LN_GROUP_SIZE) - 1,
    ALL_PLANES = (1 << 6) - 1,
};

// Each number is repeated in four lanes. The loops over those become vector code.
typedef struct wide_plane {
    float normal[3][4], size[3][4], offset[4];
} wide_plane;

static void widen_planes(const ln_viewpoint *viewpoint, wide_plane planes[6]) {
    ln_frustum frustum = ln_viewpoint_frustum(viewpoint);
    for (int i = 0; i < 6; i++) {
        ln_vec4 p = frustum.planes[i];
        const float normal[3] = {p.x, p.y, p.z};
        for (int lane = 0; lane < 4; lane++) {
            for (int axis = 0; axis < 3; axis++) {
                planes[i].normal[axis][lane] = normal[axis];
                planes[i].size[axis][lane] = fabsf(normal[axis]);
            }
            planes[i].offset[lane] = p.w;
        }
    }
}

static inline float center_height(const wide_plane *p, const ln_box_block *block, int lane) {
    return p->normal[0][lane] * block->center[0][lane] +
           p->normal[1][lane] * block->center[1][lane] +
           p->normal[2][lane] * block->center[2][lane] + p->offset[lane];
}

static inline float half_thickness(const wide_plane *p, const ln_box_block *block, int lane) {
    return p->size[0][lane] * block->extent[0][lane] + p->size[1][lane] * block->extent[1][lane] +
           p->size[2][lane] * block->extent[2][lane];
}

// For each of four boxes: a bit for each tested plane that cuts it, or a negative number if it is
// outside.
static void test_boxes(const wide_plane *planes, int32_t tested, const ln_box_block *block,
                       int32_t cuts[4]) {
    int32_t result[4] = {0};
    for (int i = 0; tested >> i; i++) {
        if (!(tested >> i & 1))
            continue;
        for (int lane = 0; lane < 4; lane++) {
            float height = center_height(&planes[i], block, lane);
            float half = half_thickness(&planes[i], block, lane);
            result[lane] |= -(height + half < 0) | (-(height - half < 0) & 1 << i);
        }
    }
    memcpy(cuts, result, sizeof result);
}

// A bit for each member of a group that is outside.
static uint32_t test_members(const wide_plane *planes, int32_t cuts, const ln_box_block *blocks) {
    static const int32_t bits[LN_GROUP_SIZE / 4][4] = {
        {1, 2, 4, 8}, {16, 32, 64, 128}, {256, 512, 1024, 2048}, {4096, 8192, 16384, 32768}};
    int32_t outside[4] = {0};
    for (const wide_plane *plane = planes; cuts; plane++, cuts >>= 1) {
        for (int b = 0; b < LN_GROUP_SIZE / 4 && cuts & 1; b++) {
            for (int lane = 0; lane < 4; lane++) {
                float top = center_height(plane, &blocks[b], lane) +
                            half_thickness(plane, &blocks[b], lane);
                outside[lane] |= -(top < 0) & bits[b][lane];
            }
        }
    }
    return (uint32_t)(outside[0] | outside[1] | outside[2] | outside[3]);
}

typedef struct culler {
    wide_plane planes[6];
    const ln_instances *instances;
    uint32_t views;
    uint16_t *visible;
} culler;

static void cull_region(const culler *c, uint32_t index, int32_t region_cuts) {
    const ln_instances *instances = c->instances;
    const ln_instance_region *region = &instances->regions.items[index];
    uint16_t visible[LN_GROUP_SIZE] = {0};
    for (uint32_t view = 0; view < LN_VIEW_KINDS && region_cuts >= 0; view++) {
        if (c->views >> view & 1)
            for (uint32_t g = 0; g < LN_GROUP_SIZE; g++)
                visible[g] |= region->seen_by[view][g];
    }
    uint32_t first = index * LN_GROUP_SIZE;
    int32_t cuts[4] = {0};
    for (uint32_t g = 0; g < LN_GROUP_SIZE && region_cuts > 0; g++) {
        if (g % 4 == 0)
            test_boxes(c->planes, region_cuts, &instances->group_boxes.items[(first + g) / 4],
                       cuts);
        if (cuts[g % 4] < 0)
            visible[g] = 0;
        else if (cuts[g % 4] > 0 && visible[g])
            visible[g] &= (uint16_t)~test_members(
                c->planes, cuts[g % 4], &instances->boxes.items[(first + g) * (LN_GROUP_SIZE / 4)]);
    }
    memcpy(c->visible + first, visible, sizeof visible);
}

static void find_visible(const ln_instances *instances, uint32_t views, ln_draw_list *list) {
    culler c = {.instances = instances, .views = views, .visible = list->visible};
    widen_planes(&list->viewpoint, c.planes);
    int32_t cuts[4] = {0};
    for (uint32_t region = 0; region < instances->regions.count; region++) {
        if (region % 4 == 0)
            test_boxes(c.planes, ALL_PLANES, &instances->region_boxes.items[region / 4], cuts);
        cull_region(&c, region, cuts[region % 4]);
    }
}

// By a de Bruijn sequence.
static uint32_t lowest_bit(uint32_t members) {
    static const uint8_t places[LN_GROUP_SIZE] = {0,  1, 2, 5,  3,  9, 6,  11,
                                                  15, 4, 8, 10, 14, 7, 13, 12};
    return places[(members & (0 - members)) * 0x09afU >> 12 & 15];
}

static void keep_layers(const ln_instances *instances, uint32_t layers, uint16_t *visible) {
    for (uint32_t g = 0; g < instances->regions.count * LN_GROUP_SIZE; g++) {
        for (uint32_t members = visible[g]; members; members &= members - 1) {
            uint32_t member = lowest_bit(members);
            uint32_t slot = instances->slots.items[g * LN_GROUP_SIZE + member];
            if (!(instances->entries.items[slot].layers & layers))
                visible[g] &= (uint16_t) ~(1U << member);
        }
    }
}

// Turns the places of the visible instances, given in order, into draws.
typedef struct lister {
    const ln_batch *batches;
    const uint32_t *slots;
    uint32_t *stream; // may be uncached memory, so it is written once and in order
    ln_draw *draws;
    uint32_t batch, batch_end;
    uint32_t draw_count, streamed, in_place;
    uint32_t open_end; // places before this can join the last draw, through the stream
} lister;

static inline void seek_batch(lister *l, uint32_t place) {
    while (place >= l->batch_end)
        l->batch_end += l->batches[++l->batch].count;
}

static inline void list_streamed(lister *l, uint32_t place, uint32_t count) {
    if (place >= l->open_end) {
        seek_batch(l, place);
        l->draws[l->draw_count++] = (ln_draw){.batch = l->batch, .first = l->streamed};
        l->open_end = l->batch_end;
    }
    memcpy(l->stream + l->streamed, l->slots + place, count * sizeof *l->slots);
    l->streamed += count;
    l->draws[l->draw_count - 1].count += count;
}

static inline void list_run(lister *l, uint32_t place, uint32_t end) {
    bool is_long = end - place >= LN_LONG_RUN;
    for (uint32_t count; place < end; place += count) {
        seek_batch(l, place);
        count = LN_MIN(end, l->batch_end) - place;
        if (is_long) {
            l->draws[l->draw_count++] = (ln_draw){l->batch, place, count, .in_place = true};
            l->in_place += count;
            l->open_end = 0;
        } else {
            list_streamed(l, place, count);
        }
    }
}

static void list_visible(const ln_instances *instances, ln_draw_list *list) {
    lister l = {.batches = instances->batches.items,
                .slots = instances->slots.items,
                .stream = list->stream.data,
                .draws = list->draws,
                .batch_end = instances->batches.items[0].count};
    const uint16_t *visible = list->visible;
    for (uint32_t g = 0, end = 1, count = instances->regions.count * LN_GROUP_SIZE; g < count;
         g = end++) {
        if (visible[g] == WHOLE_GROUP) {
            while (end < count && visible[end] == WHOLE_GROUP)
                end++;
            list_run(&l, g * LN_GROUP_SIZE, end * LN_GROUP_SIZE);
        } else {
            for (uint32_t members = visible[g]; members; members &= members - 1)
                list_streamed(&l, g * LN_GROUP_SIZE + lowest_bit(members), 1);
        }
    }
    list->count = l.draw_count;
    list->instance_count = l.streamed + l.in_place;
    list->streamed_count = l.streamed;
}

void ln_cull(ln_recorder *recorder, const ln_instances *instances, const ln_viewpoint *viewpoint,
             uint32_t views, uint32_t layers, ln_draw_list *list) {
    uint32_t count = instances->slots.count;
    list->viewpoint = *viewpoint;
    list->mirrors = ln_viewpoint_mirrors(viewpoint);
    list->count = list->instance_count = list->streamed_count = 0;
    if (!list->draws) {
        // Each end of a long run may split a batch.
        uint32_t most_draws = instances->batches.count + count / LN_LONG_RUN * 2;
        list->draws = ln_frame_new(recorder, ln_draw, most_draws);
        list->visible = ln_frame_new(recorder, uint16_t, instances->regions.count * LN_GROUP_SIZE);
    }
    list->stream = ln_stage(recorder, count * sizeof(uint32_t));
    if (!list->stream.data || count == 0)
        return;
    find_visible(instances, views, list);
    if (instances->layers & ~layers)
        keep_layers(instances, layers, list->visible);
    list_visible(instances, list);
    ln_unstage(recorder, (count - list->streamed_count) * sizeof(uint32_t));
}
