// Samplers and bind groups, found by what they hold.
#include "passes/gpu.h"

#include <string.h>

// Handles never come back once dead, so a group of dead ones is merely never asked for again.
enum {
    GROUPS_BEFORE_FORGETTING = 512,
    FRAMES_REMEMBERED = 8
};

static uint64_t pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

rhi_sampler ln_gpu_sampler(ln_gpu *gpu, const rhi_sampler_desc *desc) {
    uint64_t hash = pair(desc->max_anisotropy, desc->min_filter | desc->mag_filter << 1 |
                                                   desc->mip_filter << 2 | desc->address_u << 4 |
                                                   desc->address_v << 8 | desc->compare << 12);
    for (uint32_t i = 0; i < gpu->samplers.count; i++) {
        if (gpu->samplers.items[i].hash == hash)
            return gpu->samplers.items[i].sampler;
    }
    ln_cached_sampler made = {.hash = hash};
    if (ln_gpu_allocated(gpu, ln_array_reserve(&gpu->samplers, gpu->samplers.count + 1)) &&
        ln_gpu_check(gpu, rhi_sampler_create(gpu->device, desc, &made.sampler), "sampler"))
        gpu->samplers.items[gpu->samplers.count++] = made;
    return made.sampler;
}

static inline rhi_binding clamped(ln_gpu *gpu, rhi_texture texture, rhi_filter filter) {
    if (!gpu->clamping[filter].id)
        gpu->clamping[filter] =
            ln_gpu_sampler(gpu, &(rhi_sampler_desc){.min_filter = filter,
                                                    .mag_filter = filter,
                                                    .mip_filter = filter,
                                                    .address_u = RHI_ADDRESS_CLAMP,
                                                    .address_v = RHI_ADDRESS_CLAMP});
    return (rhi_binding){.texture = texture, .sampler = gpu->clamping[filter]};
}

rhi_binding ln_gpu_smooth(ln_gpu *gpu, rhi_texture texture) {
    return clamped(gpu, texture, RHI_FILTER_LINEAR);
}

rhi_binding ln_gpu_exact(ln_gpu *gpu, rhi_texture texture) {
    return clamped(gpu, texture, RHI_FILTER_NEAREST);
}

static rhi_bind_group create_group(ln_gpu *gpu, ln_program program, rhi_shader shader,
                                   uint32_t group, const rhi_binding *bindings, uint32_t count) {
    rhi_bind_group_desc desc = {
        .label = ln_program_desc(program).label, .shader = shader, .group = group};
    memcpy(desc.bindings, bindings, count * sizeof *bindings);
    rhi_bind_group made = {0};
    if (ln_gpu_ok(gpu))
        ln_gpu_check(gpu, rhi_bind_group_create(gpu->device, &desc, &made), desc.label);
    return made;
}

rhi_bind_group ln_gpu_create_group(ln_gpu *gpu, ln_program program, uint32_t group,
                                   const rhi_binding *bindings, uint32_t count) {
    return create_group(gpu, program, ln_gpu_shader(gpu, program), group, bindings, count);
}

static uint64_t hash_bindings(uint64_t hash, const rhi_binding *bindings, uint32_t count) {
    for (const rhi_binding *b = bindings; b < bindings + count; b++) {
        if (b->buffer.id) {
            hash = ln_hash_in(ln_hash_in(ln_hash_in(hash, b->buffer.id), b->offset), b->size);
        } else {
            hash = ln_hash_in(hash, pair(b->texture.id, b->sampler.id));
            hash = ln_hash_in(hash, pair(b->range.first_mip << 16 | b->range.mip_count,
                                         b->range.first_layer << 16 | b->range.layer_count));
        }
    }
    return hash;
}

static rhi_bind_group find_group(ln_gpu *gpu, ln_program program, rhi_shader shader, uint32_t group,
                                 const rhi_binding *bindings, uint32_t count) {
    uint64_t hash =
        hash_bindings(ln_hash_in(LN_HASH_START, pair(shader.id, group)), bindings, count);
    uint32_t at = gpu->groups.count;
    if (!ln_number_map_get(&gpu->group_of_hash, hash, &at)) {
        ln_gpu_allocated(gpu, ln_array_reserve(&gpu->groups, at + 1) &&
                                  ln_number_map_reserve(&gpu->group_of_hash, at + 1));
        rhi_bind_group made = create_group(gpu, program, shader, group, bindings, count);
        if (!made.id)
            return made;
        gpu->groups.items[gpu->groups.count++] = (ln_cached_group){.hash = hash, .group = made};
        ln_number_map_put(&gpu->group_of_hash, hash, at);
    }
    gpu->groups.items[at].last_frame = gpu->frame;
    return gpu->groups.items[at].group;
}

rhi_bind_group ln_gpu_group(ln_gpu *gpu, ln_program program, uint32_t group,
                            const rhi_binding *bindings, uint32_t count) {
    return find_group(gpu, program, ln_gpu_shader(gpu, program), group, bindings, count);
}

void ln_gpu_bind(ln_gpu *gpu, uint32_t group, const rhi_binding *bindings, uint32_t count) {
    rhi_bind_group found = find_group(gpu, gpu->program, gpu->shader, group, bindings, count);
    if (ln_gpu_ok(gpu))
        rhi_cmd_set_bind_group(gpu->list, found, NULL, 0);
}

void ln_gpu_forget_groups(ln_gpu *gpu, uint32_t frames_remembered) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < gpu->groups.count; i++) {
        ln_cached_group entry = gpu->groups.items[i];
        if (entry.last_frame + frames_remembered >= gpu->frame)
            gpu->groups.items[kept++] = entry;
        else
            rhi_bind_group_destroy(gpu->device, entry.group);
    }
    if (kept == gpu->groups.count)
        return;
    gpu->groups.count = kept;
    ln_number_map_clear(&gpu->group_of_hash);
    for (uint32_t i = 0; i < kept; i++)
        ln_number_map_put(&gpu->group_of_hash, gpu->groups.items[i].hash, i);
}

void ln_gpu_forget_old_groups(ln_gpu *gpu) {
    if (gpu->groups.count >= GROUPS_BEFORE_FORGETTING)
        ln_gpu_forget_groups(gpu, FRAMES_REMEMBERED);
}
