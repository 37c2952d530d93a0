#include "renderer_shaders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "shader_source.h"

enum {
    MOST_FILES = 256,
    NAME_CAPACITY = 96
};

typedef struct recipe {
    const char *name, *source;
    const char *options[MOST_COMPILER_OPTIONS + 1];
} recipe;

static const recipe recipes[] = {
#include "programs.h"
};

enum {
    SHADER_COUNT = COUNT_OF(recipes)
};

typedef struct source_file {
    char name[NAME_CAPACITY]; /* within the folder */
    uint64_t stamp;
    const recipe *last_reader;
} source_file;

typedef struct compiled_shader {
    uint64_t stamp; /* of all that it was made from */
    char *package;  /* null while it is the built-in one */
    size_t size;
} compiled_shader;

typedef struct shader_set {
    compiled_shader shaders[SHADER_COUNT];
    rhi_shader_desc descs[SHADER_COUNT];
} shader_set;

struct renderer_shaders {
    const char *folder;
    source_file files[MOST_FILES];
    uint32_t file_count;
    shader_set sets[2], *kept, *draft; /* they share the packages that are the same in both */
};

static uint64_t stamp_now(const renderer_shaders *self, const source_file *file) {
    char path[PATH_CAPACITY];
    return format_path(path, "%s/%s", self->folder, file->name) == STATUS_OK ? file_stamp(path) : 0;
}

/* Lists a file as one that `reader` reads, unless it is listed so already. */
static void note_file(renderer_shaders *self, const recipe *reader, const char *name,
                      source_file **waiting, uint32_t *waiting_count) {
    source_file *file = self->files;
    while (file < self->files + self->file_count && strcmp(file->name, name) != 0)
        file++;
    if (file == self->files + self->file_count) {
        if (self->file_count == MOST_FILES)
            return;
        self->file_count++;
        *file = (source_file){0};
        snprintf(file->name, sizeof file->name, "%s", name);
        file->stamp = stamp_now(self, file);
    }
    if (file->last_reader != reader)
        waiting[(*waiting_count)++] = file;
    file->last_reader = reader;
}

/* Of its source and all that it may include. */
static uint64_t survey(renderer_shaders *self, const recipe *reader) {
    source_file *waiting[MOST_FILES];
    uint32_t count = 0;
    uint64_t stamp = 0;
    note_file(self, reader, reader->source, waiting, &count);
    while (count) {
        const source_file *file = waiting[--count];
        stamp += file->stamp;
        char path[PATH_CAPACITY], name[NAME_CAPACITY] = "include/";
        size_t size;
        char *text = format_path(path, "%s/%s", self->folder, file->name) == STATUS_OK
                         ? read_file(path, &size)
                         : NULL;
        for (const char *at = text; at && (at = strstr(at, "#include")) != NULL; at++) {
            if (sscanf(at, "#include \"%80[^\"\n]", name + strlen("include/")) == 1)
                note_file(self, reader, name, waiting, &count);
        }
        free(text);
    }
    return stamp;
}

status renderer_shaders_watch(const char *folder, renderer_shaders **made) {
    *made = NULL;
    if (!folder && !runs_from_build_folder())
        return STATUS_OK;
    renderer_shaders *self = *made = calloc(1, sizeof *self);
    if (!self)
        return fail(STATUS_BAD_INPUT, "out of memory");
    self->folder = folder ? folder : SOURCE_SHADER_FOLDER;
    self->kept = &self->sets[0];
    self->draft = &self->sets[1];
    for (size_t i = 0; i < SHADER_COUNT; i++)
        self->kept->shaders[i].stamp = survey(self, &recipes[i]);
    *self->draft = *self->kept;
    if (folder && !self->files[0].stamp)
        return fail(STATUS_BAD_INPUT, "%s has no %s; it should be a copy of Lantern's shaders/",
                    folder, self->files[0].name);
    for (uint32_t i = 0; i < self->file_count; i++) {
        char path[PATH_CAPACITY];
        TRY(format_path(path, "%s/%s", self->folder, self->files[i].name));
        TRY(declare_input(path));
    }
    return STATUS_OK;
}

static void drop_draft(renderer_shaders *self, size_t index) {
    compiled_shader *draft = &self->draft->shaders[index], *kept = &self->kept->shaders[index];
    if (draft->package != kept->package)
        free(draft->package);
    *draft = *kept;
}

void renderer_shaders_destroy(renderer_shaders *self) {
    for (size_t i = 0; self && i < SHADER_COUNT; i++) {
        drop_draft(self, i);
        free(self->kept->shaders[i].package);
    }
    free(self);
}

bool renderer_shaders_have_changed(const renderer_shaders *self) {
    for (uint32_t i = 0; self && i < self->file_count; i++) {
        if (stamp_now(self, &self->files[i]) != self->files[i].stamp)
            return true;
    }
    return false;
}

static status compile(const renderer_shaders *self, const recipe *wanted, compiled_shader *shader) {
    char input[PATH_CAPACITY], includes[PATH_CAPACITY], output[PATH_CAPACITY];
    TRY(format_path(input, "%s/%s", self->folder, wanted->source));
    TRY(format_path(includes, "%s/include", self->folder));
    TRY(format_path(output, "%s/.%s.%.0f.lsp", self->folder, wanted->name, seconds_now() * 1e6));
    TRY(run_shader_compiler(input, includes, output, wanted->options));
    char *package = read_file(output, &shader->size);
    status result = package
                        ? STATUS_OK
                        : fail(STATUS_BAD_INPUT, "%s: cannot read it: %s", output, strerror(errno));
    rhi_file_remove(output);
    shader->package = package;
    return result;
}

status renderer_shaders_compile(renderer_shaders *self, shader_edits *edits) {
    uint64_t stamps[SHADER_COUNT];
    self->file_count = 0;
    for (size_t i = 0; i < SHADER_COUNT; i++)
        stamps[i] = survey(self, &recipes[i]);
    *edits = (shader_edits){self->draft->descs, 0};
    for (size_t i = 0; i < SHADER_COUNT; i++) {
        if (stamps[i] != self->draft->shaders[i].stamp) {
            compiled_shader fresh = {.stamp = stamps[i]};
            TRY(compile(self, &recipes[i], &fresh));
            drop_draft(self, i);
            self->draft->shaders[i] = fresh;
        }
        const compiled_shader *shader = &self->draft->shaders[i];
        if (shader->package)
            self->draft->descs[edits->count++] = (rhi_shader_desc){
                .label = recipes[i].name, .package = {shader->package, shader->size}};
    }
    return STATUS_OK;
}

void renderer_shaders_keep(renderer_shaders *self) {
    shader_set *old = self->kept;
    self->kept = self->draft;
    self->draft = old;
    for (size_t i = 0; i < SHADER_COUNT; i++)
        drop_draft(self, i);
}
