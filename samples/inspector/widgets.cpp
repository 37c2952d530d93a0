#include <cstring>

#include "pages.h"

bool slider(const char *label, float *value, float least, float most, const char *format,
            ImGuiSliderFlags flags) {
    float shown = *value + 0.0F; /* without LN_ZERO's minus */
    if (!ImGui::SliderFloat(label, &shown, least, most, format,
                            flags | ImGuiSliderFlags_AlwaysClamp))
        return false;
    *value = ln_exact(shown);
    return true;
}

bool log_slider(const char *label, float *value, float least, float most) {
    return slider(label, value, least, most, "%.3f", ImGuiSliderFlags_Logarithmic);
}

bool angle_slider(const char *label, float *radians, float least_degrees, float most_degrees) {
    constexpr float degrees_per_radian = 57.29578F;
    float degrees = *radians * degrees_per_radian;
    if (!slider(label, &degrees, least_degrees, most_degrees, "%.0f\xC2\xB0"))
        return false;
    *radians = degrees / degrees_per_radian;
    return true;
}

static bool edit_channels(const char *label, ln_color *color, ImGuiColorEditFlags flags) {
    float channels[4] = {color->r + 0.0F, color->g + 0.0F, color->b + 0.0F, color->a + 0.0F};
    if (!ImGui::ColorEdit4(label, channels,
                           flags | ImGuiColorEditFlags_Float | ImGuiColorEditFlags_NoInputs))
        return false;
    *color = {ln_exact(channels[0]), channels[1], channels[2], channels[3]};
    return true;
}

bool color_edit(const char *label, ln_color *color) {
    return edit_channels(label, color, ImGuiColorEditFlags_AlphaBar);
}

bool color_edit(const char *label, ln_vec3 *color) {
    ln_color opaque = {color->x, color->y, color->z, 1};
    if (!edit_channels(label, &opaque, ImGuiColorEditFlags_NoAlpha))
        return false;
    *color = {opaque.r, opaque.g, opaque.b};
    return true;
}

bool inverse_checkbox(const char *label, bool *flag) {
    bool ticked = !*flag, changed = ImGui::Checkbox(label, &ticked);
    *flag = !ticked;
    return changed;
}

void error_text(const char *text) {
    ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 110, 100, 255));
    ImGui::TextWrapped("%s", text);
    ImGui::PopStyleColor();
}

const char *short_name(const char *name) {
    if (!name || !*name)
        return "(unnamed)";
    const char *slash = std::strrchr(name, '/');
    return slash && slash[1] ? slash + 1 : name;
}
