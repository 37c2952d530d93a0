#include "pages.h"

static ln_playback playback_from(const inspector &self, const controls &shared, float clip_time) {
    ln_playback playback{};
    playback.start = shared.draw.moment.time;
    playback.offset = clip_time;
    playback.speed = self.clip_speed;
    return playback;
}

static void change_clip(const inspector &self, const controls &shared, ln_clip from) {
    ln_playback playback = playback_from(self, shared, 0);
    if (from.id && from.id != shared.clip.id && !shared.paused && self.fade_seconds > 0) {
        playback.fade_in = self.fade_seconds;
        ln_clip_cross_fade(shared.scene, from, shared.clip, &playback);
    } else {
        ln_clip_stop(shared.scene, from);
        ln_clip_play(shared.scene, shared.clip, &playback);
    }
}

static void edit_clip(inspector &self, controls &shared, float duration) {
    ln_clip_state state = ln_clip_state_at(shared.scene, shared.clip, shared.draw.moment.time);
    /* A looping clip's very end is its start. */
    bool changed = slider("Clip time", &state.time, 0, duration * 0.9999F, "%.2f s");
    shared.paused |= ImGui::IsItemActive();
    changed |= slider("Speed", &self.clip_speed, 0.05F, 4, "%.2fx", ImGuiSliderFlags_Logarithmic);
    if (changed) {
        ln_playback playback = playback_from(self, shared, state.time);
        ln_clip_play(shared.scene, shared.clip, &playback);
    }
    if (shared.is_map)
        return;
    slider("Cross-fade", &self.fade_seconds, 0, 2, "%.2f s");
    if (ImGui::Button("Rest pose")) {
        for (ln_clip clip{}; (clip = ln_clip_next(shared.scene, clip)).id;)
            ln_clip_stop(shared.scene, clip);
        shared.clip = {};
    }
}

void animation_page(inspector &self, controls &shared) {
    shared.paused ^= ImGui::Button(shared.paused ? "Play ###clock" : "Pause###clock");
    ImGui::SameLine();
    const double earliest = 0, latest = 1e9;
    ImGui::DragScalar("Scene time", ImGuiDataType_Double, &shared.draw.moment.time, 0.01F,
                      &earliest, &latest, "%.2f s", ImGuiSliderFlags_AlwaysClamp);
    uint32_t count = ln_scene_count(shared.scene).clips;
    if (!count) {
        ImGui::TextDisabled("The scene has no clips.");
        return;
    }
    /* A map's clips all play at once, so choosing one only brings it up. */
    ln_clip from = shared.clip;
    if (object_choice(self, "Clip", &shared.clip, ln_clip_next, ln_clip_get, count) &&
        !shared.is_map)
        change_clip(self, shared, from);
    if (const ln_clip_desc *clip = ln_clip_get(shared.scene, shared.clip))
        edit_clip(self, shared, clip->duration);
}
