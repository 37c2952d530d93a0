#include "base/maths.h"
#include "formats/gltf/gltf.h"

#include <string.h>

static uint32_t choice(const char *name, const char *const *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return GLTF_NONE;
}

static bool read_keys(gltf_file *gltf, const cJSON *sampler, uint32_t width, ln_channel *channel) {
    static const char *const modes[] = {"LINEAR", "STEP", "CUBICSPLINE"}; // as ln_interpolation
    const char *name = ln_gltf_string(gltf, sampler, "interpolation");
    uint32_t mode = *name ? choice(name, modes, LN_COUNT_OF(modes)) : 0;
    if (mode == GLTF_NONE)
        return ln_gltf_fail(gltf, "'interpolation' can't be '%s'", name);
    gltf_array times =
        ln_gltf_floats(gltf, ln_gltf_required(gltf, sampler, "input", &gltf->accessors), 1, false);
    gltf_array values =
        ln_gltf_floats(gltf, ln_gltf_required(gltf, sampler, "output", &gltf->accessors),
                       channel->target == LN_ANIMATE_MORPH_WEIGHTS ? 1 : width, false);
    uint64_t needed = (uint64_t)times.count * width * (mode == LN_INTERPOLATE_CUBIC ? 3 : 1);
    uint64_t given = (uint64_t)values.count * values.width;
    if (gltf->failed || given < needed)
        return ln_gltf_fail(gltf, "%u keys need %llu numbers, but the output has %llu", times.count,
                            (unsigned long long)needed, (unsigned long long)given);
    channel->interpolation = (ln_interpolation)mode;
    channel->key_count = times.count;
    channel->times = times.values;
    channel->values = values.values;
    return ln_gltf_check(gltf,
                         ln_loader_spend(gltf->loader, (needed + times.count) * sizeof(float)));
}

// False without a failure for a channel that moves nothing of ours.
static bool read_channel(gltf_file *gltf, const cJSON *json, const gltf_table *samplers,
                         ln_channel *channel) {
    static const char *const paths[] = {"translation", "rotation", "scale",
                                        "weights"}; // as ln_channel_target
    const cJSON *target = ln_gltf_object(gltf, json, "target");
    uint32_t path = choice(ln_gltf_string(gltf, target, "path"), paths, LN_COUNT_OF(paths));
    uint32_t node = ln_gltf_index(gltf, target, "node", &gltf->nodes);
    uint32_t sampler = ln_gltf_required(gltf, json, "sampler", samplers);
    if (gltf->failed || path == GLTF_NONE || node == GLTF_NONE)
        return false;

    *channel = (ln_channel){.node = gltf->node_ids[node], .target = (ln_channel_target)path};
    const ln_node_desc *desc = ln_node_get(gltf->loader->scene, channel->node);
    const uint32_t widths[] = {3, 4, 3, desc->morph_weight_count};
    if (desc->matrix && path != LN_ANIMATE_MORPH_WEIGHTS) { // forbidden, but written
        ln_transform transform = ln_decompose(desc->matrix);
        ln_node_set_transform(gltf->loader->scene, channel->node, &transform);
    }
    return widths[path] && read_keys(gltf, samplers->items[sampler], widths[path], channel) &&
           channel->key_count;
}

static bool read_animation(gltf_file *gltf, const cJSON *json) {
    gltf_table samplers = ln_gltf_table(gltf, json, "samplers");
    gltf_table list = ln_gltf_table(gltf, json, "channels");
    ln_channel *channels = ln_gltf_alloc(gltf, list.count, sizeof *channels);
    ln_clip_desc desc = {.name = ln_gltf_string(gltf, json, "name"), .channels = channels};
    for (uint32_t i = 0; i < list.count && !gltf->failed; i++) {
        desc.channel_count +=
            read_channel(gltf, list.items[i], &samplers, &channels[desc.channel_count]);
        ln_gltf_within(gltf, "channels", i);
    }
    return !gltf->failed && ln_gltf_check(gltf, ln_loader_clip(gltf->loader, &desc));
}

bool ln_gltf_read_animations(gltf_file *gltf) {
    for (uint32_t i = 0; i < gltf->animations.count; i++)
        if (!read_animation(gltf, gltf->animations.items[i]))
            return ln_gltf_within(gltf, "animations", i);
    return true;
}
