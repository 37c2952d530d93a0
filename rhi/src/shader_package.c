#include "shader_package.h"

#include "shader_package_format.h"

#include <stdio.h>
#include <string.h>

enum {
    WORD_SIZE = 4,
    VERTEX = 1 << RHI_STAGE_VERTEX,
    FRAGMENT = 1 << RHI_STAGE_FRAGMENT,
    COMPUTE = 1 << RHI_STAGE_COMPUTE,
};

static uint32_t word_at(rhi_bytes bytes, size_t index) {
    const unsigned char *at = (const unsigned char *)bytes.data + index * WORD_SIZE;
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static size_t binding_entry(uint32_t index) {
    return RHI_HEADER_WORDS + (size_t)index * RHI_ENTRY_WORDS;
}

static size_t code_entry(rhi_bytes bytes, uint32_t index) {
    return binding_entry(word_at(bytes, RHI_HEADER_BINDING_COUNT)) + (size_t)index * RHI_CODE_WORDS;
}

static const char *name_at(rhi_bytes bytes, uint32_t offset) {
    if (offset >= bytes.size)
        return NULL;
    const char *name = (const char *)bytes.data + offset;
    size_t room = bytes.size - offset;
    return memchr(name, 0, room < RHI_PACKAGE_MAX_NAME ? room : RHI_PACKAGE_MAX_NAME) ? name : NULL;
}

const char *rhi_package_code_target(rhi_bytes bytes, uint32_t index) {
    if (index >= word_at(bytes, RHI_HEADER_CODE_COUNT))
        return NULL;
    return name_at(bytes, word_at(bytes, code_entry(bytes, index) + RHI_CODE_TARGET));
}

const char *rhi_package_exceeded_limit(const rhi_layout *layout) {
    uint32_t counts[RHI_BINDING_STORAGE_TEXTURE + 1] = {0}, dynamic = 0;
    for (int group = 0; group < RHI_MAX_BIND_GROUPS; group++) {
        for (int binding = 0; binding < RHI_MAX_BINDINGS; binding++) {
            counts[layout->groups[group][binding].type]++;
            dynamic += (layout->groups[group][binding].flags & RHI_BINDING_FLAG_DYNAMIC) != 0;
        }
    }
    if (counts[RHI_BINDING_UNIFORM_BUFFER] > RHI_MAX_UNIFORM_BUFFERS)
        return "RHI_MAX_UNIFORM_BUFFERS";
    if (counts[RHI_BINDING_READONLY_BUFFER] + counts[RHI_BINDING_WRITABLE_BUFFER] >
        RHI_MAX_STORAGE_BUFFERS)
        return "RHI_MAX_STORAGE_BUFFERS";
    if (counts[RHI_BINDING_SAMPLED_TEXTURE] > RHI_MAX_SAMPLED_TEXTURES)
        return "RHI_MAX_SAMPLED_TEXTURES";
    if (counts[RHI_BINDING_STORAGE_TEXTURE] > RHI_MAX_STORAGE_TEXTURES)
        return "RHI_MAX_STORAGE_TEXTURES";
    return dynamic > RHI_MAX_DYNAMIC_BUFFERS ? "RHI_MAX_DYNAMIC_BUFFERS" : NULL;
}

static bool check_envelope(rhi_bytes bytes, char *cause, size_t cause_size) {
    if (!bytes.data || bytes.size < WORD_SIZE ||
        memcmp(bytes.data, RHI_PACKAGE_MAGIC, WORD_SIZE) != 0)
        snprintf(cause, cause_size, "it is not a shader package; make one with lantern-shaderc");
    else if (bytes.size < RHI_HEADER_WORDS * WORD_SIZE)
        snprintf(cause, cause_size, "the package is cut off within its header");
    else if (word_at(bytes, RHI_HEADER_VERSION) != RHI_PACKAGE_VERSION)
        snprintf(cause, cause_size, "the package has version %u, and this library reads version %d",
                 (unsigned)word_at(bytes, RHI_HEADER_VERSION), RHI_PACKAGE_VERSION);
    else if (word_at(bytes, RHI_HEADER_SIZE) != bytes.size)
        snprintf(cause, cause_size, "the package is %s: it should have %u bytes and has %zu",
                 word_at(bytes, RHI_HEADER_SIZE) > bytes.size ? "cut off" : "too long",
                 (unsigned)word_at(bytes, RHI_HEADER_SIZE), bytes.size);
    else if (word_at(bytes, RHI_HEADER_CHECKSUM) != rhi_package_checksum(bytes.data, bytes.size))
        snprintf(cause, cause_size, "the package is damaged: its checksum is wrong");
    else
        return true;
    return false;
}

static bool tables_fit(rhi_bytes bytes) {
    uint32_t code_count = word_at(bytes, RHI_HEADER_CODE_COUNT);
    return word_at(bytes, RHI_HEADER_BINDING_COUNT) <= RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS &&
           code_count <= RHI_PACKAGE_MAX_TARGETS * RHI_STAGE_COUNT &&
           code_entry(bytes, code_count) * WORD_SIZE <= bytes.size;
}

static bool read_scalars(rhi_bytes bytes, size_t first, rhi_scalar *scalars, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (word_at(bytes, first + i) > RHI_SCALAR_UINT)
            return false;
        scalars[i] = (rhi_scalar)word_at(bytes, first + i);
    }
    return true;
}

static bool read_info(rhi_bytes bytes, rhi_shader_info *info) {
    uint32_t stages = word_at(bytes, RHI_HEADER_STAGES), flags = word_at(bytes, RHI_HEADER_FLAGS);
    if (stages != VERTEX && stages != (VERTEX | FRAGMENT) && stages != COMPUTE)
        return false;
    for (int stage = 0; stage < RHI_STAGE_COUNT; stage++)
        info->has_stage[stage] = stages >> stage & 1;
    info->reads_vertex_index = (flags & RHI_PACKAGE_READS_VERTEX_INDEX) != 0;
    info->reads_instance_index = (flags & RHI_PACKAGE_READS_INSTANCE_INDEX) != 0;

    uint32_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        info->workgroup_size[axis] = word_at(bytes, RHI_HEADER_WORKGROUP_SIZE + axis);
        if (info->workgroup_size[axis] > RHI_MAX_WORKGROUP_THREADS)
            return false;
        threads *= info->workgroup_size[axis];
    }
    return threads <= RHI_MAX_WORKGROUP_THREADS && (threads != 0) == (stages == COMPUTE) &&
           read_scalars(bytes, RHI_HEADER_VERTEX_INPUTS, info->vertex_inputs,
                        RHI_MAX_VERTEX_ATTRIBUTES) &&
           read_scalars(bytes, RHI_HEADER_COLOR_OUTPUTS, info->color_outputs,
                        RHI_MAX_COLOR_TARGETS);
}

/* Fields that a type has no use for are zero, so that equal layouts have equal bytes. */
static bool entry_is_sound(const uint32_t *entry) {
    uint32_t type = entry[RHI_ENTRY_TYPE], flags = entry[RHI_ENTRY_FLAGS];
    uint32_t size = entry[RHI_ENTRY_MIN_SIZE], format = entry[RHI_ENTRY_STORAGE_FORMAT];
    uint32_t shape = entry[RHI_ENTRY_TEXTURE_TYPE], scalar = entry[RHI_ENTRY_SCALAR];
    bool is_buffer = !(flags & ~(uint32_t)RHI_BINDING_FLAG_DYNAMIC) && !shape && !scalar && !format;
    bool is_texture = !size && shape <= RHI_TEXTURE_3D && scalar && scalar <= RHI_SCALAR_UINT;
    switch (type) {
    case RHI_BINDING_UNIFORM_BUFFER: return is_buffer && size && size <= RHI_MAX_UNIFORM_RANGE;
    case RHI_BINDING_READONLY_BUFFER:
    case RHI_BINDING_WRITABLE_BUFFER: return is_buffer && size <= RHI_MAX_STORAGE_RANGE;
    case RHI_BINDING_SAMPLED_TEXTURE:
        return is_texture && !format &&
               !(flags & ~(uint32_t)(RHI_BINDING_FLAG_SHADOW | RHI_BINDING_FLAG_MULTISAMPLED));
    case RHI_BINDING_STORAGE_TEXTURE:
        return is_texture && !flags && format && format < RHI_FORMAT_COUNT;
    default: return false;
    }
}

static bool read_layout(rhi_bytes bytes, rhi_package *package) {
    for (uint32_t i = 0; i < word_at(bytes, RHI_HEADER_BINDING_COUNT); i++) {
        uint32_t entry[RHI_ENTRY_WORDS];
        for (size_t field = 0; field < RHI_ENTRY_WORDS; field++)
            entry[field] = word_at(bytes, binding_entry(i) + field);
        uint32_t group = entry[RHI_ENTRY_GROUP], binding = entry[RHI_ENTRY_BINDING];
        const char *name = name_at(bytes, entry[RHI_ENTRY_NAME]);
        if (group >= RHI_MAX_BIND_GROUPS || binding >= RHI_MAX_BINDINGS || !name ||
            package->binding_names[group][binding] || !entry_is_sound(entry))
            return false;
        package->binding_names[group][binding] = name;
        package->layout.groups[group][binding] = (rhi_binding_layout){
            .type = (rhi_binding_type)entry[RHI_ENTRY_TYPE],
            .flags = entry[RHI_ENTRY_FLAGS],
            .min_size = entry[RHI_ENTRY_MIN_SIZE],
            .texture_type = (rhi_texture_type)entry[RHI_ENTRY_TEXTURE_TYPE],
            .scalar = (rhi_scalar)entry[RHI_ENTRY_SCALAR],
            .storage_format = (rhi_format)entry[RHI_ENTRY_STORAGE_FORMAT],
        };
    }
    uint32_t push_size = word_at(bytes, RHI_HEADER_PUSH_CONSTANT_SIZE);
    package->layout.push_constant_size = push_size;
    return push_size <= RHI_MAX_PUSH_CONSTANT_BYTES && push_size % WORD_SIZE == 0 &&
           !rhi_package_exceeded_limit(&package->layout);
}

/* A target has code for every stage of the program, or for none. */
static bool read_code(rhi_bytes bytes, const char *target, rhi_package *package) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < word_at(bytes, RHI_HEADER_CODE_COUNT); i++) {
        size_t entry = code_entry(bytes, i);
        const char *name = rhi_package_code_target(bytes, i);
        uint32_t stage = word_at(bytes, entry + RHI_CODE_STAGE);
        uint32_t offset = word_at(bytes, entry + RHI_CODE_OFFSET);
        uint32_t size = word_at(bytes, entry + RHI_CODE_SIZE);
        if (!name || stage >= RHI_STAGE_COUNT || offset % RHI_PACKAGE_CODE_ALIGNMENT || !size ||
            offset > bytes.size || size > bytes.size - offset)
            return false;
        if (!target || strcmp(name, target) != 0)
            continue;
        if (found >> stage & 1)
            return false;
        found |= 1u << stage;
        package->code[stage] = (rhi_bytes){(const char *)bytes.data + offset, size};
    }
    return !found || found == word_at(bytes, RHI_HEADER_STAGES);
}

static void describe_missing_target(rhi_bytes bytes, const char *target, char *cause,
                                    size_t cause_size) {
    size_t length = (size_t)snprintf(cause, cause_size,
                                     "the package has no code for the target \"%s\"", target);
    const char *name, *previous = NULL;
    for (uint32_t i = 0; (name = rhi_package_code_target(bytes, i)) != NULL; i++) {
        if (length < cause_size && (!previous || strcmp(name, previous) != 0))
            length += (size_t)snprintf(cause + length, cause_size - length, "%s %s",
                                       previous ? "," : ", only for", name);
        previous = name;
    }
}

rhi_result rhi_package_read(rhi_bytes bytes, const char *target, rhi_package *package, char *cause,
                            size_t cause_size) {
    memset(package, 0, sizeof *package);
    if (!check_envelope(bytes, cause, cause_size))
        return RHI_ERROR_BAD_DATA;
    const char *damaged = !tables_fit(bytes)                   ? "header"
                          : !read_info(bytes, &package->info)  ? "stage description"
                          : !read_layout(bytes, package)       ? "layout"
                          : !read_code(bytes, target, package) ? "code table"
                                                               : NULL;
    if (damaged) {
        memset(package, 0, sizeof *package);
        snprintf(cause, cause_size, "the package is damaged: its %s is invalid", damaged);
        return RHI_ERROR_BAD_DATA;
    }
    if (target && !package->code[RHI_STAGE_VERTEX].size && !package->code[RHI_STAGE_COMPUTE].size) {
        describe_missing_target(bytes, target, cause, cause_size);
        return RHI_ERROR_UNSUPPORTED;
    }
    return RHI_OK;
}
