#include <string.h>

#include "gallery.h"

#ifdef HAS_LIBCCD
#define KICK(X) X(kick)
#else
#define KICK(X)
#endif

#ifdef HAS_DXC
#define BANNER(X) X(banner)
#else
#define BANNER(X)
#endif

/* clang-format off */
#define EACH_SAMPLE(X) \
    X(triangle) X(cube) X(mipmaps) X(threads) BANNER(X) X(bindless) X(meshlets) X(rays) \
    X(obj) X(pbr) X(shadows) X(glow) X(wireframe) X(sprites) X(lights) X(post) X(views) KICK(X)
/* clang-format on */

#define DECLARE(name) extern const sample name##_sample;
#define POINT_TO(name) &name##_sample,

EACH_SAMPLE(DECLARE)
static const sample *const samples[] = {EACH_SAMPLE(POINT_TO)};

/* The samples that need an optional feature. */
static const struct {
    const sample *of;
    rhi_features features;
    const char *words;
} needs[] = {
    {&bindless_sample, RHI_FEATURE_BINDLESS, "bindless tables"},
    {&rays_sample, RHI_FEATURE_RAYS, "rays"},
    {&meshlets_sample, RHI_FEATURE_MESH_SHADERS, "task and mesh shaders"},
};

const char *sample_lack(const sample *wanted, const rhi_device *device) {
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].of == wanted && needs[i].features & ~rhi_device_get_info(device)->features)
            return needs[i].words;
    return NULL;
}

size_t sample_count(void) {
    return COUNT_OF(samples);
}

const sample *sample_at(size_t index) {
    return index < COUNT_OF(samples) ? samples[index] : NULL;
}

status sample_find(const char *name, size_t *index) {
    char names[512] = "";
    for (*index = 0; *index < COUNT_OF(samples); ++*index) {
        if (strcmp(samples[*index]->name, name) == 0)
            return STATUS_OK;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, " %s", samples[*index]->name);
    }
    if (strcmp(name, "kick") == 0)
        return fail(STATUS_BAD_INPUT, "this build has no kick sample, which needs libccd");
    if (strcmp(name, "banner") == 0)
        return fail(STATUS_BAD_INPUT, "this build has no banner sample, whose HLSL needs DXC");
    return fail(STATUS_BAD_INPUT, "\"%s\" is not a sample; they are:%s", name, names);
}
