/* Takes up edits to the material script, to what it reads, and to the sources of its shaders. */
#include "viewer.h"

#define LOOK_SECONDS 0.2

static uint64_t stamp_of(const ln_script_report *script) {
    uint64_t stamp = 0;
    for (uint32_t i = 0; script && i < script->file_count; i++)
        stamp += file_stamp(script->files[i]);
    return stamp;
}

void viewer_watch_script(viewer *self) {
    self->script_stamp = stamp_of(self->stage.script);
}

status viewer_compile_shaders(viewer *self) {
    for (uint32_t i = 0; i < self->given.shader_count; i++) {
        self->shaders[i].path = self->given.shaders[i];
        TRY(shader_source_compile(&self->shaders[i]));
    }
    return STATUS_OK;
}

bool viewer_load_script(viewer *self, const char *path) {
    ln_error error;
    ln_script_report *script = ln_renderer_load_materials(self->gpu.renderer, path, &error);
    if (!script) {
        fail_with(&error);
        viewer_show_failure(self);
        return false;
    }
    if (self->stage.script)
        ln_script_report_destroy(self->stage.script);
    self->stage.script = script;
    self->shared.revision++;
    if (script->created_count) {
        ln_material unused = script->materials[script->material_count - script->created_count];
        viewer_tell(self, "Applied %s, but the scene has no material \"%s\"", path,
                    ln_material_get(self->stage.scene, unused)->name);
    } else {
        viewer_tell(self, "Applied %s", path);
    }
    return true;
}

void viewer_reload(viewer *self) {
    if (seconds_now() < self->next_look)
        return;
    for (uint32_t i = 0; i < self->given.shader_count; i++) {
        if (!shader_source_has_changed(&self->shaders[i]))
            continue;
        if (shader_source_compile(&self->shaders[i]) == STATUS_OK)
            viewer_tell(self, "Compiled %s", self->shaders[i].path);
        else
            viewer_show_failure(self);
    }
    uint64_t stamp = stamp_of(self->stage.script);
    if (stamp != self->script_stamp) {
        self->script_stamp = stamp;
        viewer_load_script(self, self->given.materials);
    }
    self->next_look = seconds_now() + LOOK_SECONDS;
}
