#include <algorithm>
#include <cstring>
#include <string>

#include <lantern/material_properties.h>

#include "imgui_rhi.h"
#include "pages.h"

constexpr float PREVIEW_POINTS = 128;

static bool draw_sphere(inspector &self, const controls &shared) {
    preview_desc desc = {self.device, static_cast<uint32_t>(PREVIEW_POINTS * self.font_scale),
                         ln_scene_get_environment(shared.scene)->color_space,
                         self.desc.light_preview};
    if ((self.sphere.renderer || preview_open(&self.sphere, &desc, &self.sphere_error)) &&
        preview_draw(&self.sphere, shared.scene, self.material, &shared.draw, &self.sphere_error))
        return true;
    preview_close(&self.sphere);
    return false;
}

static void show_sphere(inspector &self, const controls &shared) {
    if (self.sphere_error.code != LN_OK || !draw_sphere(self, shared)) {
        error_text(self.sphere_error.message);
        return;
    }
    auto pixels = static_cast<float>(rhi_texture_get_desc(self.device, self.sphere.texture)->width);
    float size = pixels / ImGui::GetIO().DisplayFramebufferScale.x;
    ImGui::Image(imgui_rhi_texture_id(self.sphere.texture), {size, size});
    ImGui::SameLine();
}

static bool has_texture(const ln_material_desc &material, ln_texture_slot slot) {
    return material.textures[slot].image.id;
}

static bool edit_property(ln_material_desc &material, const ln_material_property &property) {
    void *value = reinterpret_cast<char *>(&material) + property.offset;
    const char *label = property.label;
    ln_range range = property.range;
    switch (property.type) {
    case LN_PROPERTY_NUMBER:
        return slider(label, static_cast<float *>(value), range.min, range.max, "%.3f",
                      property.logarithmic ? ImGuiSliderFlags_Logarithmic : 0);
    case LN_PROPERTY_RGB: return color_edit(label, static_cast<ln_vec3 *>(value));
    case LN_PROPERTY_RGBA: return color_edit(label, static_cast<ln_color *>(value));
    case LN_PROPERTY_SWITCH: return ImGui::Checkbox(label, static_cast<bool *>(value));
    case LN_PROPERTY_CHOICE: {
        std::string names = std::string(property.choices) + '|';
        std::replace(names.begin(), names.end(), '|', '\0');
        uint32_t chosen;
        std::memcpy(&chosen, value, sizeof chosen);
        bool changed = choice(label, &chosen, names.c_str());
        std::memcpy(value, &chosen, sizeof chosen);
        return changed;
    }
    }
    return false;
}

/* Either the colours, which fit beside the sphere, or all the rest. */
static bool edit_properties(ln_material_desc &material, bool colors) {
    bool changed = false;
    ImGui::BeginGroup();
    for (const ln_material_property *property = ln_material_properties(); property->name;
         property++) {
        bool is_color = property->type == LN_PROPERTY_RGB || property->type == LN_PROPERTY_RGBA;
        if (is_color == colors && ln_material_uses(&material, property))
            changed |= edit_property(material, *property);
    }
    ImGui::EndGroup();
    return changed;
}

static bool edit_parameters(ln_material_desc &material) {
    bool changed = false;
    for (int i = 0; material.shader.package && i < LN_MAX_SHADER_PARAMETERS; i++) {
        char label[16];
        snprintf(label, sizeof label, "Parameter %d", i);
        changed |= ImGui::DragFloat4(label, &material.shader.parameters[i].x, 0.01F, 0, 0, "%.2f");
    }
    return changed;
}

/* A costume is every material with a tint mask: its parts take a tint together. */
static void edit_costume(inspector &self, ln_scene *scene) {
    auto next_part = [scene](ln_material part) {
        do
            part = ln_material_next(scene, part);
        while (part.id && !has_texture(*ln_material_get(scene, part), LN_TEXTURE_TINT_MASK));
        return part;
    };
    ln_material first = next_part({});
    if (!first.id)
        return;
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Costume");
    static const char *const channels[LN_MAX_TINTS] = {"R", "G", "B", "A"};
    for (int i = 0; i < LN_MAX_TINTS; i++) {
        ln_vec3 tint = ln_material_get(scene, first)->tints[i];
        ImGui::SameLine();
        if (!color_edit(channels[i], &tint))
            continue;
        for (ln_material part = first; part.id; part = next_part(part)) {
            ln_material_desc material = *ln_material_get(scene, part);
            material.tints[i] = tint;
            ln_material_set(scene, part, &material, &self.refusal);
        }
    }
}

/* One instance can be tinted or taken off, whatever shares its material. */
static void edit_part(inspector &self, ln_scene *scene) {
    if (!ln_instance_get(scene, self.part))
        self.part = ln_instance_next(scene, {});
    if (!self.part.id)
        return;
    if (object_choice(self, "Part", &self.part, ln_instance_next, ln_instance_get,
                      ln_scene_count(scene).instances))
        self.material = ln_instance_get(scene, self.part)->material;
    ln_instance_desc part = *ln_instance_get(scene, self.part);
    bool changed = color_edit("Tint", &part.color);
    ImGui::SameLine();
    changed |= inverse_checkbox("Shown", &part.hidden);
    if (changed)
        ln_instance_set(scene, self.part, &part, &self.refusal);
}

void materials_page(inspector &self, controls &shared) {
    ln_scene *scene = shared.scene;
    if (!ln_material_get(scene, self.material))
        self.material = ln_material_next(scene, {});
    if (!self.material.id) {
        ImGui::TextDisabled("The scene has no materials.");
        return;
    }
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (object_choice(self, "##material", &self.material, ln_material_next, ln_material_get,
                      ln_scene_count(scene).materials))
        self.sphere_error.code = LN_OK;
    show_sphere(self, shared);

    ln_material_desc material = *ln_material_get(scene, self.material);
    bool changed = edit_properties(material, true);
    changed |= edit_properties(material, false);
    changed |= edit_parameters(material);
    if (changed && ln_material_set(scene, self.material, &material, &self.refusal))
        self.sphere_error.code = LN_OK;
    ImGui::Separator();
    edit_costume(self, scene);
    edit_part(self, scene);
}
