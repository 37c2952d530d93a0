#include "program.h"

#include <cJSON.h>

static const char *const scalars[] = {"none", "float", "sint", "uint"};

static const char *format_name(rhi_format format) {
#define NAME(name, ...) [RHI_FORMAT_##name] = #name,
    static const char *const names[] = {RHI_FORMATS(NAME)};
    return names[format];
}

static cJSON *add_element(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void add_binding(cJSON *bindings, const rhi_package *package, uint32_t group,
                        uint32_t binding) {
    static const char *const types[] = {
        "none",           "uniform_buffer", "readonly_buffer", "writable_buffer", "sampled_texture",
        "storage_texture"};
    static const char *const shapes[] = {"2d", "2d_array", "cube", "cube_array", "3d"};
    const rhi_binding_layout *layout = &package->layout.groups[group][binding];
    cJSON *entry = add_element(bindings);
    cJSON_AddStringToObject(entry, "name", package->binding_names[group][binding]);
    cJSON_AddNumberToObject(entry, "group", group);
    cJSON_AddNumberToObject(entry, "binding", binding);
    cJSON_AddNumberToObject(entry, "slot", flat_slot(&package->layout, group, binding));
    cJSON_AddStringToObject(entry, "type", types[layout->type]);
    if (!layout->scalar) {
        cJSON_AddNumberToObject(entry, "min_size", layout->min_size);
        cJSON_AddBoolToObject(entry, "dynamic", (layout->flags & RHI_BINDING_FLAG_DYNAMIC) != 0);
        return;
    }
    cJSON_AddStringToObject(entry, "texture_type", shapes[layout->texture_type]);
    cJSON_AddStringToObject(entry, "scalar", scalars[layout->scalar]);
    cJSON_AddBoolToObject(entry, "shadow", (layout->flags & RHI_BINDING_FLAG_SHADOW) != 0);
    cJSON_AddBoolToObject(entry, "multisampled",
                          (layout->flags & RHI_BINDING_FLAG_MULTISAMPLED) != 0);
    if (layout->storage_format)
        cJSON_AddStringToObject(entry, "format", format_name(layout->storage_format));
}

static void add_locations(cJSON *root, const char *key, const rhi_scalar *locations, int count) {
    cJSON *array = cJSON_AddArrayToObject(root, key);
    for (int i = 0; i < count; i++) {
        if (!locations[i])
            continue;
        cJSON *entry = add_element(array);
        cJSON_AddNumberToObject(entry, "location", i);
        cJSON_AddStringToObject(entry, "scalar", scalars[locations[i]]);
    }
}

static void keep_until_exit(void *memory) {
    (void)memory;
}

const char *reflection_json(const shader_program *program) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, keep_until_exit});
    const rhi_package *package = &program->package;
    const rhi_shader_info *info = &package->info;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "version", RHI_PACKAGE_VERSION);
    cJSON *stages = cJSON_AddArrayToObject(root, "stages");
    EACH_STAGE (stage, program) {
        cJSON_AddItemToArray(stages, cJSON_CreateString(stage_name(stage)));
    }
    cJSON *targets = cJSON_AddArrayToObject(root, "targets");
    for (uint32_t i = 0; i < program->target_count; i++)
        cJSON_AddItemToArray(targets, cJSON_CreateString(program->targets[i].name));
    cJSON *bindings = cJSON_AddArrayToObject(root, "bindings");
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++)
        for (uint32_t binding = 0; binding < RHI_MAX_BINDINGS; binding++)
            if (package->layout.groups[group][binding].type)
                add_binding(bindings, package, group, binding);
    cJSON_AddNumberToObject(root, "push_constant_size", package->layout.push_constant_size);
    add_locations(root, "vertex_inputs", info->vertex_inputs, RHI_MAX_VERTEX_ATTRIBUTES);
    add_locations(root, "color_outputs", info->color_outputs, RHI_MAX_COLOR_TARGETS);
    cJSON_AddBoolToObject(root, "reads_vertex_index", info->reads_vertex_index);
    cJSON_AddBoolToObject(root, "reads_instance_index", info->reads_instance_index);
    cJSON *workgroup = cJSON_AddArrayToObject(root, "workgroup_size");
    for (int axis = 0; axis < 3; axis++)
        cJSON_AddItemToArray(workgroup, cJSON_CreateNumber(info->workgroup_size[axis]));
    return cJSON_Print(root);
}
