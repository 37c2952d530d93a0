/* The inspector's state, its pages and the widgets that they share. */
#ifndef INSPECTOR_PAGES_H
#define INSPECTOR_PAGES_H

#include <imgui.h>

#include "clicks.h"
#include "inspector.h"
#include "preview.h"

struct inspector {
    inspector_desc desc;
    ImGuiContext *context;
    rhi_device *device;
    rhi_format format;
    float font_scale; /* pixels to a point */
    click_queue clicks;
    bool has_mouse, has_keyboard;
    ln_error refusal; /* of the last edit, if its code is not LN_OK */

    uint32_t revision;
    ln_light light;
    ln_material material;
    ln_instance part;
    preview sphere;
    ln_error sphere_error;
    ImGuiTextFilter filter;
    float clip_speed = 1, fade_seconds = 0.3F;

    static constexpr int HISTORY = 120;
    float frame_ms[HISTORY];
    int next_frame;
};

void view_page(inspector &self, controls &shared);
void timing_page(inspector &self, controls &shared);
void picture_page(inspector &self, controls &shared);
void lights_page(inspector &self, controls &shared);
void materials_page(inspector &self, controls &shared);
void animation_page(inspector &self, controls &shared);

/* Each widget returns whether it changed its value, and writes a 0 as LN_ZERO. */
bool slider(const char *label, float *value, float least, float most, const char *format = "%.2f",
            ImGuiSliderFlags flags = 0);
bool log_slider(const char *label, float *value, float least, float most);
bool angle_slider(const char *label, float *radians, float least_degrees, float most_degrees);
bool color_edit(const char *label, ln_vec3 *color);
bool color_edit(const char *label, ln_color *color);

/* Ticked while the flag is false. */
bool inverse_checkbox(const char *label, bool *flag);

void error_text(const char *text);

/* `names` are in the enum's order, each ended by a zero. */
template <typename Enum> bool choice(const char *label, Enum *value, const char *names) {
    int index = static_cast<int>(*value);
    bool changed = ImGui::Combo(label, &index, names, 12);
    *value = static_cast<Enum>(index);
    return changed;
}

/* A file's name without its folders, or a stand-in. */
const char *short_name(const char *name);

template <typename Desc> const char *name_of(const ln_scene *, const Desc &desc) {
    return short_name(desc.name);
}

inline const char *name_of(const ln_scene *scene, const ln_instance_desc &instance) {
    const ln_node_desc *node = ln_node_get(scene, instance.node);
    return short_name(node ? node->name : nullptr);
}

/* Chooses among a scene's objects of one kind; a long list can be searched. */
template <typename Id, typename Desc>
bool object_choice(inspector &self, const char *label, Id *chosen, Id (*next)(const ln_scene *, Id),
                   const Desc *(*get)(const ln_scene *, Id), uint32_t count) {
    const ln_scene *scene = self.desc.shared->scene;
    const Desc *current = get(scene, *chosen);
    if (!ImGui::BeginCombo(label, current ? name_of(scene, *current) : "none",
                           ImGuiComboFlags_HeightLarge))
        return false;
    if (ImGui::IsWindowAppearing())
        self.filter.Clear();
    if (count > 16 && ImGui::IsWindowAppearing())
        ImGui::SetKeyboardFocusHere();
    if (count > 16)
        self.filter.Draw("search");
    bool changed = false;
    for (Id id = next(scene, Id{}); id.id; id = next(scene, id)) {
        const char *name = name_of(scene, *get(scene, id));
        if (!self.filter.PassFilter(name))
            continue;
        ImGui::PushID(static_cast<int>(id.id));
        if (ImGui::Selectable(name, id.id == chosen->id)) {
            *chosen = id;
            changed = true;
        }
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return changed;
}

#endif
