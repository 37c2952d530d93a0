#include "constants.h"

#include <float.h>
#include <math.h>
#include <string.h>

const rhi_constant_info *rhi_constant_find(const rhi_shader_info *shader,
                                           const rhi_constant *given) {
    for (uint32_t i = 0; i < shader->constant_count; i++) {
        const rhi_constant_info *declared = &shader->constants[i];
        if (given->name ? *given->name && strcmp(given->name, declared->name) == 0
                        : given->id == declared->id)
            return declared;
    }
    return NULL;
}

static bool is_whole_within(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

/* Returns what the type takes if it cannot hold the value, and otherwise null. */
static const char *convert(rhi_scalar scalar, double value, uint32_t *bits) {
    if (scalar == RHI_SCALAR_FLOAT) {
        if (isfinite(value) && fabs(value) > FLT_MAX)
            return "a float of 32 bits";
        float narrow = (float)value;
        memcpy(bits, &narrow, sizeof narrow);
        return NULL;
    }
    if (scalar == RHI_SCALAR_SINT && !is_whole_within(value, INT32_MIN, INT32_MAX))
        return "an int, a whole number from -2147483648 to 2147483647";
    if (scalar == RHI_SCALAR_UINT && !is_whole_within(value, 0, UINT32_MAX))
        return "a uint, a whole number from 0 to 4294967295";
    if (scalar == RHI_SCALAR_NONE && !is_whole_within(value, 0, 1))
        return "a bool, 0 or 1";
    *bits = (uint32_t)(int64_t)value;
    return NULL;
}

static rhi_result fail_unknown(const rhi_context *context, const char *call, const char *label,
                               const char *name, const rhi_shader_info *shader) {
    char names[512] = "";
    for (uint32_t i = 0; i < shader->constant_count; i++) {
        size_t length = strlen(names);
        if (*shader->constants[i].name)
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                     shader->constants[i].name);
    }
    return rhi_fail(context, RHI_MESSAGE_BAD_DESC,
                    "%s \"%s\": its shader has no specialisation constant \"%s\"; %s%s", call,
                    label, name, *names ? "it has " : "it names none, so go by `id`", names);
}

rhi_result rhi_constants_resolve(const rhi_context *context, const char *call, const char *label,
                                 const rhi_constant *given, uint32_t count, rhi_be_shader *shader) {
    const rhi_shader_info *info = shader->info;
    if (count && !given)
        return rhi_fail(context, RHI_MESSAGE_BAD_DESC,
                        "%s \"%s\": `constants` is null, and `constant_count` is not 0", call,
                        label);
    bool is_set[RHI_MAX_CONSTANTS] = {0};
    for (uint32_t i = 0; i < info->constant_count; i++)
        shader->constants[i] = info->constants[i].bits;
    for (uint32_t i = 0; i < count; i++) {
        const rhi_constant_info *declared = rhi_constant_find(info, &given[i]);
        if (!declared && given[i].name)
            return fail_unknown(context, call, label, given[i].name, info);
        if (!declared)
            continue;
        char id[16];
        snprintf(id, sizeof id, "%u", declared->id);
        const char *name = *declared->name ? declared->name : id;
        size_t place = (size_t)(declared - info->constants);
        if (is_set[place])
            return rhi_fail(context, RHI_MESSAGE_BAD_DESC,
                            "%s \"%s\": constant %s is set twice; list it once", call, label, name);
        is_set[place] = true;
        const char *type = convert(declared->scalar, given[i].value, &shader->constants[place]);
        if (type)
            return rhi_fail(context, RHI_MESSAGE_BAD_DESC,
                            "%s \"%s\": constant %s cannot be %.12g; it is %s", call, label, name,
                            given[i].value, type);
        if (declared->is_fixed && shader->constants[place] != declared->bits)
            return rhi_fail(context, RHI_MESSAGE_BAD_DESC,
                            "%s \"%s\": constant %s was fixed at another value when the shader was "
                            "compiled; compile it with `lantern-shaderc --constant %s=%.12g`",
                            call, label, name, name, given[i].value);
    }
    return RHI_OK;
}
