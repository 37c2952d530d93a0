// The boxes that culling tests: each instance's, one around each group of neighbours, and one
// around each region of groups.
#include "resident/resident.h"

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

static uint32_t groups_for(uint32_t count) {
    return (count + LN_GROUP_SIZE - 1) / LN_GROUP_SIZE;
}

bool ln_groups_reset(ln_instances *instances, uint32_t instance_count) {
    uint32_t groups = groups_for(instance_count), regions = groups_for(groups);
    instances->regions.count = instances->stale_regions.count = 0;
    return ln_array_resize(&instances->regions, regions) &&
           ln_array_reserve(&instances->stale_regions, regions) &&
           ln_array_resize(&instances->region_boxes, (regions + 3) / 4) &&
           ln_array_resize(&instances->group_boxes, regions * (LN_GROUP_SIZE / 4)) &&
           ln_array_resize(&instances->boxes, groups * (LN_GROUP_SIZE / 4));
}

void ln_groups_set(ln_instances *instances, const ln_instance_entry *entry) {
    store_box(instances->boxes.items, entry->place, ln_box_center(entry->bounds),
              ln_box_extent(entry->bounds));
    uint32_t index = entry->place / (LN_GROUP_SIZE * LN_GROUP_SIZE);
    uint32_t group = entry->place / LN_GROUP_SIZE % LN_GROUP_SIZE;
    uint32_t bit = 1U << entry->place % LN_GROUP_SIZE;
    ln_instance_region *region = &instances->regions.items[index];
    for (uint32_t view = 0; view < LN_VIEW_KINDS; view++) {
        uint16_t *members = &region->seen_by[view][group];
        *members = (uint16_t)((*members & ~bit) | (entry->views >> view & 1 ? bit : 0));
    }
    if (!region->stale_groups)
        instances->stale_regions.items[instances->stale_regions.count++] = index;
    region->stale_groups |= (uint16_t)(1U << group);
}

// Sets box `index` of `outer` around its share of the `count` boxes of `inner`.
static void enclose(ln_box_block *outer, uint32_t index, const ln_box_block *inner,
                    uint32_t count) {
    uint32_t first = index * LN_GROUP_SIZE, end = LN_MIN(first + LN_GROUP_SIZE, count);
    ln_box_block *block = &outer[index / 4];
    for (int axis = 0; axis < 3; axis++) {
        vec4 lows = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX};
        vec4 highs = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
        for (uint32_t b = first / 4; b < end / 4; b++) {
            for (int lane = 0; lane < 4; lane++) {
                float center = inner[b].center[axis][lane], extent = inner[b].extent[axis][lane];
                lows[lane] = glm_min(lows[lane], center - extent);
                highs[lane] = glm_max(highs[lane], center + extent);
            }
        }
        float low = glm_vec4_min(lows), high = glm_vec4_max(highs);
        for (uint32_t lane = 0; lane < end % 4; lane++) {
            const ln_box_block *last = &inner[end / 4];
            low = glm_min(low, last->center[axis][lane] - last->extent[axis][lane]);
            high = glm_max(high, last->center[axis][lane] + last->extent[axis][lane]);
        }
        block->center[axis][index % 4] = low / 2 + high / 2;
        block->extent[axis][index % 4] = high / 2 - low / 2 + glm_max(high, -low) * GROUP_MARGIN;
    }
}

void ln_groups_refit(ln_instances *instances) {
    for (uint32_t i = 0; i < instances->stale_regions.count; i++) {
        uint32_t index = instances->stale_regions.items[i];
        ln_instance_region *region = &instances->regions.items[index];
        for (uint32_t group = 0; group < LN_GROUP_SIZE; group++) {
            if (region->stale_groups >> group & 1)
                enclose(instances->group_boxes.items, index * LN_GROUP_SIZE + group,
                        instances->boxes.items, instances->slots.count);
        }
        enclose(instances->region_boxes.items, index, instances->group_boxes.items,
                groups_for(instances->slots.count));
        region->stale_groups = 0;
    }
    instances->stale_regions.count = 0;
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
