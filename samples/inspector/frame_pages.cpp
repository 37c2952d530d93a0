/* The pages about the frame as a whole: its device and camera, its cost, and its settings. */
#include <cstring>

#include "pages.h"

static void choose_backend(const inspector &self, controls &shared) {
    const rhi_device_info *device = rhi_device_get_info(self.device);
    const char *name;
    for (uint32_t i = 0; (name = rhi_builtin_backend(i)) != nullptr; i++) {
        if (std::strcmp(name, "null") == 0)
            continue;
        if (i)
            ImGui::SameLine();
        bool is_current = std::strcmp(name, device->backend) == 0;
        if (ImGui::RadioButton(name, is_current) && !is_current)
            shared.wanted_backend = name;
    }
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    ImGui::TextWrapped("%s", device->adapter.name);
    ImGui::PopStyleColor();
}

static void edit_camera(inspector &self, controls &shared) {
    int mode = shared.orbits;
    choice("Camera", &mode, "Fly\0Orbit\0");
    shared.orbits = mode;
    uint32_t cameras = ln_scene_count(shared.scene).cameras;
    if (cameras &&
        object_choice(self, "Go to", &shared.camera, ln_camera_next, ln_camera_get, cameras))
        shared.wants_camera = true;
    log_slider("Speed", &shared.speed, 0.001F, 10000);
    ln_lens &lens = shared.draw.moment.view.lens;
    float fov = lens.fov > 0 ? lens.fov : 0.785398F;
    if (lens.ortho_height == 0 && angle_slider("View angle", &fov, 5, 150))
        lens.fov = fov;
    ln_vec3 eye = shared.draw.moment.view.position;
    ImGui::TextDisabled("Eye %.2f, %.2f, %.2f", double{eye.x}, double{eye.y}, double{eye.z});
}

void view_page(inspector &self, controls &shared) {
    if (self.desc.window)
        choose_backend(self, shared);
    choice("Pipeline", &shared.draw.settings.pipeline, "Forward\0Deferred\0");
    choice("Present", &shared.present_mode, "Vsync\0Mailbox\0Immediate\0");
    edit_camera(self, shared);
    shared.wants_screenshot |= ImGui::Button("Screenshot");
    ImGui::SameLine();
    shared.wants_options_copied |= ImGui::Button("Copy view");
    ImGui::SameLine();
    shared.shows_keys ^= ImGui::Button("Keys (F1)");
    if (!shared.shrunken_width)
        return;
    inverse_checkbox("Shrink slow frames", &shared.never_shrinks);
    if (!shared.never_shrinks)
        ImGui::TextDisabled("Drawn at %ux%u while moving", shared.shrunken_width,
                            shared.shrunken_height);
}

static void show_passes(const ln_render_stats &stats) {
    ImGui::Text("GPU %.2f ms", stats.gpu_ms);
    ImDrawList *canvas = ImGui::GetWindowDrawList();
    for (uint32_t i = 0; i < stats.pass_count; i++) {
        const ln_pass_time &pass = stats.passes[i];
        ImVec2 corner = ImGui::GetCursorScreenPos();
        auto share = static_cast<float>(stats.gpu_ms > 0 ? pass.gpu_ms / stats.gpu_ms : 0);
        canvas->AddRectFilled(corner,
                              {corner.x + share * ImGui::GetContentRegionAvail().x,
                               corner.y + ImGui::GetTextLineHeight()},
                              ImGui::GetColorU32(ImGuiCol_Button));
        ImGui::Text("%-25.25s %8.3f", pass.name, pass.gpu_ms);
    }
}

void timing_page(inspector &self, controls &shared) {
    ln_render_stats stats = ln_renderer_stats(shared.renderer);
    ImGui::Text("%u draws, %u dispatches", stats.draw_calls, stats.dispatches);
    ImGui::Text("%llu triangles", static_cast<unsigned long long>(stats.triangles));
    ImGui::Text("In view: instances %u, lights %u", stats.visible_instances, stats.visible_lights);
    if (!self.desc.window)
        return;
    ImGui::Text("%u shadow maps, %u drawn anew", stats.shadow_maps, stats.shadow_maps_drawn);
    ImGui::Text("%.1f MB of targets, %u pipelines", static_cast<double>(stats.target_bytes) / 1e6,
                stats.pipelines);
    char caption[32];
    snprintf(caption, sizeof caption, "Frame %.2f ms", shared.frame_ms);
    ImGui::PlotLines("##frames", self.frame_ms, inspector::HISTORY, self.next_frame, caption, 0,
                     FLT_MAX, {ImGui::GetContentRegionAvail().x, 3 * ImGui::GetFontSize()});
    ImGui::TextDisabled("%s", shared.is_shrunken ? "Of a shrunken frame" : "At the window's size");
    shared.draw.settings.time_passes = true;
    if (rhi_device_get_info(self.device)->features & RHI_FEATURE_TIMESTAMPS)
        show_passes(stats);
    else
        ImGui::TextDisabled("This device has no timestamps.");
}

static void edit_antialiasing(ln_render_settings &settings) {
    uint32_t samples = settings.msaa ? settings.msaa : 4;
    if (settings.pipeline == LN_PIPELINE_DEFERRED) {
        int filters = samples > 1;
        if (choice("Smoothing", &filters, "Off\0Edge filter\0"))
            settings.msaa = filters ? 4 : 1;
        return;
    }
    int doublings = 0;
    while (samples >>= 1)
        doublings++;
    if (choice("Smoothing", &doublings, "Off\0MSAA 2x\0MSAA 4x\0MSAA 8x\0MSAA 16x\0"))
        settings.msaa = 1U << doublings;
}

static void edit_wireframe(ln_wireframe &wireframe) {
    choice("Wireframe", &wireframe.mode, "Off\0Over shading\0Alone\0X-ray\0");
    float width = wireframe.width > 0 ? wireframe.width : DEFAULT_WIRE_WIDTH;
    if (wireframe.mode != LN_WIREFRAME_OFF && slider("Wire width", &width, 0.5F, 16, "%.1f px"))
        wireframe.width = width;
}

void picture_page(inspector &, controls &shared) {
    ln_render_settings &settings = shared.draw.settings;
    choice("Show", &settings.debug_view,
           "The picture\0Albedo\0Normals\0Depth\0Lights a cluster\0Shadow atlas\0Occlusion\0");
    choice("Tone map", &settings.tonemap, "The scene's own\0None\0ACES\0Uncharted 2\0Reinhard\0");
    float exposure = settings.exposure > 0 ? settings.exposure : 1;
    if (log_slider("Exposure", &exposure, 1.0F / 64, 64))
        settings.exposure = exposure;
    slider("Lens bloom", &settings.bloom, 0, 0.5F);
    edit_antialiasing(settings);
    edit_wireframe(settings.wireframe);
    inverse_checkbox("Shadows", &settings.no_shadows);
    ImGui::SameLine();
    inverse_checkbox("Occlusion", &settings.no_occlusion);
    ImGui::SameLine();
    inverse_checkbox("Bloom", &settings.no_bloom);
}
