/* The kit's shaders: embedded, or from a folder. */
#include <errno.h>

#include <os/folder.h>
#include <os/output.h>

#include "kit.h"
#include "shaders/programs.h"

#define PROGRAM_ROW(name) {#name, {name##_package, sizeof name##_package}},
static const struct {
    const char *name;
    rhi_bytes package;
} programs[] = {CONFORM_PROGRAMS(PROGRAM_ROW)};

_Static_assert(COUNT_OF(programs) <= KIT_MAX_PROGRAMS, "raise KIT_MAX_PROGRAMS");

static const char *package_path(char path[RHI_PATH_CAPACITY], const char *folder, uint32_t index) {
    snprintf(path, RHI_PATH_CAPACITY, "%s/%s.lsp", folder, programs[index].name);
    return path;
}

static FILE *open_package(const char *folder, uint32_t index) {
    char path[RHI_PATH_CAPACITY];
    FILE *file = rhi_file_open(package_path(path, folder, index));
    if (!file)
        fprintf(stderr, "lantern-conform: cannot open %s: %s\n", path, strerror(errno));
    return file;
}

bool kit_write_shaders(const char *folder) {
    rhi_folder_make(folder);
    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        char path[RHI_PATH_CAPACITY];
        rhi_bytes package = programs[i].package;
        if (!rhi_output_write(package_path(path, folder, i), RHI_OUTPUT_REPLACE, package.data,
                              package.size)) {
            fprintf(stderr, "lantern-conform: cannot write %s: %s\n", path, strerror(errno));
            return false;
        }
    }
    return true;
}

bool kit_add_shaders(rhi_run_files *inputs, const char *folder) {
    char path[RHI_PATH_CAPACITY];
    for (uint32_t i = 0; i < COUNT_OF(programs); i++)
        if (!rhi_run_files_add_input(inputs, package_path(path, folder, i)))
            return false;
    return true;
}

bool kit_has_shaders(const char *folder) {
    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        FILE *file = open_package(folder, i);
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
    FILE *file = open_package(t->settings->shader_folder, index);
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

bool kit_needs_code(kit *t, const char *program) {
    rhi_shader *shader = &t->shaders[find_program(t, program)];
    if (shader->id)
        return true;
    rhi_shader_desc desc = {.label = program, .package = kit_package(t, program)};
    kit_begin_messages(t);
    rhi_result result = rhi_shader_create(t->device, &desc, shader);
    kit_end_messages_if(t, result < 0);
    if (result == RHI_ERROR_UNSUPPORTED && t->last_message == RHI_MESSAGE_BAD_SHADER_PACKAGE) {
        kit_skip(t, "the package %s has no code for this device", program);
        return false;
    }
    kit_shader(t, program); /* After any other failure this fails again, with the message. */
    return true;
}

bool kit_needs_own_shaders(kit *t, rhi_texture_usage usage) {
    rhi_texture texture;
    kit_begin_messages(t);
    rhi_result result = rhi_texture_create(
        t->device, &(rhi_texture_desc){.width = 1, .height = 1, .usage = usage}, &texture);
    kit_end_messages_if(t, result < 0);
    rhi_texture_destroy(t->device, texture);
    if (result == RHI_ERROR_UNSUPPORTED && t->last_message == RHI_MESSAGE_UNSUPPORTED) {
        kit_skip(t, "Lantern has no code of its own for this device; see -Dshader_targets");
        return false;
    }
    OK(result);
    return true;
}

rhi_pipeline kit_compute(kit *t, const char *program) {
    rhi_pipeline *pipeline = &t->compute_pipelines[find_program(t, program)];
    if (!pipeline->id) {
        rhi_compute_pipeline_desc desc = {.label = program, .shader = kit_shader(t, program)};
        OK(rhi_compute_pipeline_create(t->device, &desc, pipeline));
    }
    return *pipeline;
}
