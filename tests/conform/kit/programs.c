/* The kit's shaders: embedded, or from a folder. */
#include <errno.h>

#include "kit.h"
#include "runner/system.h"
#include "shaders/programs.h"

#define PROGRAM_ROW(name) {#name, {name##_package, sizeof name##_package}},
static const struct {
    const char *name;
    rhi_bytes package;
} programs[] = {CONFORM_PROGRAMS(PROGRAM_ROW)};

_Static_assert(COUNT_OF(programs) <= KIT_MAX_PROGRAMS, "raise KIT_MAX_PROGRAMS");

static FILE *open_package(const char *folder, uint32_t index, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.lsp", folder, programs[index].name);
    FILE *file = fopen(path, mode);
    if (!file)
        fprintf(stderr, "lantern-conform: cannot open %s: %s\n", path, strerror(errno));
    return file;
}

bool kit_write_shaders(const char *folder) {
    system_make_folder(folder);
    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        FILE *file = open_package(folder, i, "wb");
        if (!file)
            return false;
        size_t written = fwrite(programs[i].package.data, programs[i].package.size, 1, file);
        if (fclose(file) != 0 || !written) {
            fprintf(stderr, "lantern-conform: cannot write into %s: %s\n", folder, strerror(errno));
            return false;
        }
    }
    return true;
}

bool kit_has_shaders(const char *folder) {
    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        FILE *file = open_package(folder, i, "rb");
        if (!file)
            return false;
        fclose(file);
    }
    return true;
}

static uint32_t find_program(kit *t, const char *program) {
    for (uint32_t i = 0; i < COUNT_OF(programs); i++)
        if (strcmp(programs[i].name, program) == 0)
            return i;
    kit_fail(t, "the case is at fault: there is no program '%s'", program);
}

rhi_bytes kit_package(kit *t, const char *program) {
    uint32_t index = find_program(t, program);
    if (!t->settings->shader_folder)
        return programs[index].package;
    FILE *file = open_package(t->settings->shader_folder, index, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size <= 0 || size > 1 << 28 || fseek(file, 0, SEEK_SET) != 0)
        kit_fail(t, "cannot read %s/%s.lsp", t->settings->shader_folder, program);
    void *bytes = kit_allocate(t, (size_t)size);
    size_t length = fread(bytes, 1, (size_t)size, file);
    fclose(file);
    return (rhi_bytes){bytes, length};
}

rhi_shader kit_shader(kit *t, const char *program) {
    rhi_shader *shader = &t->shaders[find_program(t, program)];
    if (!shader->id) {
        rhi_shader_desc desc = {.label = program, .package = kit_package(t, program)};
        OK(rhi_shader_create(t->device, &desc, shader));
    }
    return *shader;
}

rhi_pipeline kit_compute(kit *t, const char *program) {
    rhi_pipeline *pipeline = &t->compute_pipelines[find_program(t, program)];
    if (!pipeline->id) {
        rhi_compute_pipeline_desc desc = {.label = program, .shader = kit_shader(t, program)};
        OK(rhi_compute_pipeline_create(t->device, &desc, pipeline));
    }
    return *pipeline;
}
