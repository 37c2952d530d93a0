// .ent files, as one entity of a map places them.
#include "formats/hpl2/values.h"

#include "base/text.h"

#include <string.h>

typedef struct entity {
    ln_hpl_asset *file;
    const ln_xml_element *model_data;
    ln_hpl_tag type_variables;     // the .ent's
    ln_hpl_tag instance_variables; // the map's
    ln_hpl_mount mount;            // the placement without its scale, which is mount.spread
} entity;

static bool has_type(const entity *self, const char *type) {
    return ln_equal_ignoring_case(ln_xml_string(self->type_variables.element, "EntityType"), type);
}

static ln_lamp create_lamp(const entity *self, const char *name, const ln_string_map *map_lights) {
    ln_hpl_level *level = self->file->level;
    ln_hpl_tag instance = self->instance_variables;
    ln_color off =
        ln_hpl_color(ln_hpl_variable(self->type_variables, "EffectsOffLightColor"), (ln_color){0});
    float off_radius =
        ln_hpl_float(ln_hpl_variable(self->type_variables, "EffectsOffLightRadius"), 1);
    ln_lamp_desc desc = {
        .name = name,
        .out = !ln_hpl_bool(ln_hpl_variable(instance, "Lit"), true),
        .off_color = ln_hpl_rgb(off),
        .off_specular = off.a,
        .off_range = off_radius < 0 ? 0 : off_radius, // a negative one leaves the lights' own
        .connection_amount = ln_hpl_float(ln_hpl_variable(instance, "ConnectionLightAmount"), 0),
        .connection_steady =
            ln_hpl_bool(ln_hpl_variable(instance, "ConnectionLightUseOnColor"), false),
        .connection_specular =
            ln_hpl_bool(ln_hpl_variable(instance, "ConnectionLightUseSpec"), false),
    };
    ln_hpl_field connected = ln_hpl_variable(instance, "ConnectedLight");
    if (*connected.text && !ln_string_map_get(map_lights, connected.text, &desc.connected_light.id))
        ln_hpl_warn(level->map, connected.element, "the map has no light \"%s\" to connect",
                    connected.text);
    ln_lamp lamp = ln_lamp_create(level->scene, &desc, &level->refusal);
    ln_hpl_made(self->file, lamp.id);
    return lamp;
}

static ln_node scaled_node(const entity *self) {
    return ln_hpl_create_node(self->file, &(ln_node_desc){.parent = self->mount.parent,
                                                          .transform.scale = self->mount.spread});
}

// A <SubMesh> replaces the matrix of the mesh's node, and the entity's scale acts along its axes.
static void place_submeshes(const entity *self, ln_hpl_asset *model, ln_instance_desc instance) {
    const ln_xml_element *mesh = ln_xml_child(self->model_data, "Mesh");
    ln_xml_index list;
    ln_hpl_check_memory(model->level, ln_xml_index_children(&list, mesh, "SubMesh", "Name"));
    for (uint32_t i = 0; i < model->model.submeshes.count && !model->level->failed; i++) {
        const char *name = model->model.submeshes.items[i].name;
        const ln_xml_element *listed = ln_xml_index_find(&list, name);
        ln_node_desc desc = {.name = name,
                             .parent = self->mount.parent,
                             .transform = ln_hpl_placement((ln_hpl_tag){self->file, listed})};
        desc.transform.position = ln_hpl_product(desc.transform.position, self->mount.spread);
        desc.transform.scale = ln_hpl_product(desc.transform.scale, self->mount.spread);
        ln_node node = ln_hpl_create_node(self->file, &desc);
        ln_hpl_place_part(model, i, listed ? node : ln_hpl_submesh_node(model, i, node), instance);
    }
    ln_xml_index_free(&list);
}

static void place_model(const entity *self) {
    const char *reference = ln_xml_string(ln_xml_child(self->model_data, "Mesh"), "Filename");
    ln_hpl_asset *model = ln_hpl_need(self->file, LN_HPL_MODEL, reference);
    if (!model) {
        if (*reference)
            ln_hpl_place_marker(self->file->level, self->mount.parent, self->mount.lamp);
        return;
    }
    ln_instance_desc instance = {
        .no_shadow = !ln_hpl_bool(ln_hpl_variable(self->instance_variables, "CastShadows"), true),
        .dynamic = !has_type(self, "StaticProp"),
        .lamp = self->mount.lamp,
    };
    ln_hpl_tag first = {self->file,
                        ln_xml_child(ln_xml_child(self->model_data, "Animations"), "Animation")};
    ln_hpl_asset *source =
        model->model.animation.tracks.count > 0
            ? model
            : ln_hpl_need(self->file, LN_HPL_ANIMATION, ln_xml_string(first.element, "File"));
    if (!source && !model->model.is_skinned) {
        place_submeshes(self, model, instance);
        return;
    }
    instance.node = scaled_node(self);
    if (source)
        ln_hpl_place_animated(model, instance, source,
                              source == model ? 1
                                              : ln_hpl_float(ln_hpl_attribute(first, "Speed"), 1));
    else
        ln_hpl_place_rigid(model, instance);
}

void ln_hpl_place_entity(ln_hpl_level *level, const ln_xml_element *element, const char *reference,
                         const ln_string_map *map_lights) {
    ln_hpl_tag tag = {level->map, element};
    ln_hpl_asset *file = ln_hpl_need(level->map, LN_HPL_ENTITY, reference);
    const ln_xml_element *root = file ? file->root : NULL;
    entity self = {
        .file = file,
        .model_data = ln_xml_child(root, "ModelData"),
        .type_variables = {file, ln_xml_child(root, "UserDefinedVariables")},
        .instance_variables = {level->map, ln_xml_child(element, "UserVariables")},
    };
    ln_node_desc node = {
        .name = ln_xml_string(element, "Name"),
        .parent = level->loader->report->root,
        .transform = ln_hpl_placement(tag),
        .hidden =
            !ln_hpl_bool(ln_hpl_attribute(tag, "Active"), true) && !has_type(&self, "StaticProp"),
    };
    self.mount.spread = node.transform.scale;
    node.transform.scale = LN_HPL_ONES;
    self.mount.parent = ln_hpl_create_node(level->map, &node);
    if (!file)
        ln_hpl_place_marker(level, self.mount.parent, (ln_lamp){0});
    if (!file || !self.mount.parent.id || !ln_hpl_spend(file, 0))
        return;

    if (has_type(&self, "Lamp") || has_type(&self, "Prop_Lamp"))
        self.mount.lamp = create_lamp(&self, node.name, map_lights);
    if (ln_hpl_bool(ln_hpl_variable(self.type_variables, "ShowMesh"), true))
        place_model(&self);
    ln_string_map lights = {0};
    ln_hpl_place_attachments(file, ln_xml_child(self.model_data, "Entities"), &self.mount, &lights);
    ln_string_map_free(&lights);
}
