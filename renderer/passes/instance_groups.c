// The boxes that culling tests: each instance's, one around each group of neighbours, and one
// around each region of groups.
#include "passes/content.h"

enum {
    CURVE_BITS = 10 // along each axis
};

// Keeps rounding from putting a member outside its group's box.
#define GROUP_MARGIN 1e-6F

static void store_box(ln_box_block *blocks, uint32_t index, ln_vec3 center, ln_vec3 extent) {
    ln_box_block *block = &blocks[index / 4];
    uint32_t lane = index % 4;
    block->center[0][lane] = center.x;
    block->center[1][lane] = center.y;
    block->center[2][lane] = center.z;
    block->extent[0][lane] = extent.x;
    block->extent[1][lane] = extent.y;
    block->extent[2][lane] = extent.z;
}

bool ln_groups_reset(ln_instances *instances, uint32_t instance_count) {
    uint32_t count = (instance_count + LN_GROUP_SIZE - 1) / LN_GROUP_SIZE;
    uint32_t regions = (count + LN_GROUP_SIZE - 1) / LN_GROUP_SIZE;
    instances->groups.count = instances->stale_groups.count = 0;
    return ln_array_resize(&instances->groups, count) &&
           ln_array_reserve(&instances->stale_groups, count) &&
           ln_array_resize(&instances->stale_regions, regions) &&
           ln_array_resize(&instances->region_boxes, (regions + 3) / 4) &&
           ln_array_resize(&instances->group_boxes, regions * (LN_GROUP_SIZE / 4)) &&
           ln_array_resize(&instances->boxes, count * (LN_GROUP_SIZE / 4));
}

void ln_groups_set(ln_instances *instances, const ln_instance_entry *entry) {
    store_box(instances->boxes.items, entry->place, ln_box_center(entry->bounds),
              ln_box_extent(entry->bounds));
    ln_instance_group *group = &instances->groups.items[entry->place / LN_GROUP_SIZE];
    uint32_t bit = 1U << entry->place % LN_GROUP_SIZE;
    for (uint32_t view = 0; view < LN_VIEW_KINDS; view++)
        group->seen_by[view] =
            (uint16_t)((group->seen_by[view] & ~bit) | (entry->views >> view & 1 ? bit : 0));
    if (!group->stale)
        instances->stale_groups.items[instances->stale_groups.count++] =
            entry->place / LN_GROUP_SIZE;
    group->stale = true;
}

// Sets box `index` of `outer` around its share of the `count` boxes of `inner`.
static void enclose(ln_box_block *outer, uint32_t index, const ln_box_block *inner,
                    uint32_t count) {
    uint32_t first = index * LN_GROUP_SIZE, end = LN_MIN(first + LN_GROUP_SIZE, count);
    ln_box_block *block = &outer[index / 4];
    for (int axis = 0; axis < 3; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (uint32_t at = first; at < end; at++) {
            const ln_box_block *member = &inner[at / 4];
            low = glm_min(low, member->center[axis][at % 4] - member->extent[axis][at % 4]);
            high = glm_max(high, member->center[axis][at % 4] + member->extent[axis][at % 4]);
        }
        block->center[axis][index % 4] = low / 2 + high / 2;
        block->extent[axis][index % 4] = high / 2 - low / 2 + glm_max(high, -low) * GROUP_MARGIN;
    }
}

void ln_groups_refit(ln_instances *instances) {
    const uint32_t *stale = instances->stale_groups.items;
    for (uint32_t i = 0; i < instances->stale_groups.count; i++) {
        enclose(instances->group_boxes.items, stale[i], instances->boxes.items,
                instances->slots.count);
        instances->groups.items[stale[i]].stale = false;
        instances->stale_regions.items[stale[i] / LN_GROUP_SIZE] = true;
    }
    for (uint32_t i = 0; i < instances->stale_groups.count; i++) {
        uint32_t region = stale[i] / LN_GROUP_SIZE;
        if (instances->stale_regions.items[region])
            enclose(instances->region_boxes.items, region, instances->group_boxes.items,
                    instances->groups.count);
        instances->stale_regions.items[region] = false;
    }
    instances->stale_groups.count = 0;
}

// Two zeros go after each bit.
static uint32_t spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000ffU;
    bits = (bits | bits << 8) & 0x0300f00fU;
    bits = (bits | bits << 4) & 0x030c30c3U;
    return (bits | bits << 2) & 0x09249249U;
}

static uint32_t cell_at(float share) {
    return spread_bits(
        share > 0 ? (uint32_t)glm_min(share * (1 << CURVE_BITS), (1 << CURVE_BITS) - 1) : 0);
}

uint32_t ln_place_on_curve(ln_bounds world, ln_bounds bounds) {
    ln_vec3 size = ln_subtract(world.max, world.min);
    float side = glm_max(glm_max(size.x, size.y), glm_max(size.z, FLT_MIN));
    ln_vec3 share = ln_scale(ln_subtract(ln_box_center(bounds), world.min), 1 / side);
    return cell_at(share.x) | cell_at(share.y) << 1 | cell_at(share.z) << 2;
}
