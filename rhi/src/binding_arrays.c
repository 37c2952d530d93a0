/* Arrays of resources. The compiler gives each element a binding number of its own, and the
 * caller's `elements` move to those numbers here, so that no layer and no backend sees an array. */
#include "bind_group.h"
#include "device.h"
#include "rays/rays.h"

const char *rhi_binding_text(const rhi_package *package, uint32_t group, uint32_t number,
                             char text[RHI_BINDING_TEXT_LENGTH]) {
    const char *name = package->binding_names[group][number];
    rhi_array_element element = package->elements[group][number];
    if (element.length)
        snprintf(text, RHI_BINDING_TEXT_LENGTH, "binding %u (%.200s[%u])", element.binding, name,
                 element.index);
    else if (name)
        snprintf(text, RHI_BINDING_TEXT_LENGTH, "binding %u (%.200s)", number, name);
    else
        snprintf(text, RHI_BINDING_TEXT_LENGTH, "binding %u", number);
    return text;
}

static bool has_elements(const rhi_binding *binding) {
    return binding->elements || binding->element_count;
}

static rhi_result spread(rhi_device *device, const rhi_shader_object *shader,
                         const rhi_bind_group_desc *desc, uint32_t number,
                         rhi_bind_group_desc *flat) {
    const rhi_array_element *elements = shader->package.elements[desc->group];
    const rhi_binding *array = &desc->bindings[number];
    const char *label = rhi_label_or_default(desc->label);
    uint32_t length = elements[number].index ? 0 : elements[number].length;
    if (!length)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "rhi_bind_group_create \"%s\": shader \"%s\" declares no array at binding "
                        "%u of set %u; check the number, or leave `elements` null",
                        label, shader->base.label, number, desc->group);
    const char *name = shader->package.binding_names[desc->group][number];
    if (!array->elements || array->element_count != length)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "rhi_bind_group_create \"%s\": binding %u (%s) is an array of %u, and %u "
                        "`elements` are given; give one for each",
                        label, number, name, length, array->elements ? array->element_count : 0);
    for (uint32_t place = 0; place < RHI_MAX_BINDINGS; place++) {
        rhi_array_element element = elements[place];
        if (element.length != length || element.binding != number)
            continue;
        if (rhi_binding_is_set(&desc->bindings[place]) ||
            has_elements(&array->elements[element.index]))
            return rhi_fail(
                &device->context, RHI_MESSAGE_BAD_DESC,
                "rhi_bind_group_create \"%s\": %s[%u] is given twice, or has `elements` "
                "of its own; set no resource in `bindings[%u]`, and fill the array "
                "from one flat list",
                label, name, element.index, place);
        flat->bindings[place] = array->elements[element.index];
    }
    return RHI_OK;
}

static rhi_result create_with_arrays(rhi_device *device, const rhi_shader_object *shader,
                                     const rhi_bind_group_desc *desc, rhi_bind_group *group) {
    rhi_bind_group_desc flat = *desc;
    for (uint32_t number = 0; number < RHI_MAX_BINDINGS; number++)
        if (has_elements(&desc->bindings[number]))
            RHI_TRY(spread(device, shader, desc, number, &flat));
    return device->calls->bind_group_create(device, &flat, group);
}

rhi_result rhi_bind_group_create(rhi_device *device, const rhi_bind_group_desc *desc,
                                 rhi_bind_group *group) {
    static const rhi_bind_group_desc defaults = {0};
    desc = desc ? desc : &defaults;
    group->id = 0;
    rhi_bind_group_desc without_scenes;
    RHI_TRY(rhi_rays_flatten_bindings(device, &desc, &without_scenes));
    /* The core reports a dead shader, and a group that there cannot be. */
    const rhi_shader_object *shader = rhi_object_find(device, RHI_KIND_SHADER, desc->shader.id);
    for (uint32_t i = 0; shader && desc->group < RHI_MAX_BIND_GROUPS && i < RHI_MAX_BINDINGS; i++)
        if (has_elements(&desc->bindings[i]))
            return create_with_arrays(device, shader, desc, group);
    return device->calls->bind_group_create(device, desc, group);
}
