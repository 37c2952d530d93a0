/* A GLSL file that --shader names, kept compiled to a .lsp beside it by lantern-shaderc. */
#ifndef VIEWER_SHADER_SOURCE_H
#define VIEWER_SHADER_SOURCE_H

#include "program.h"

typedef struct shader_source {
    const char *path;
    char *rule;     /* for Make: the files that its last good compilation read */
    uint64_t stamp; /* of those files, at the last try */
} shader_source;

/* A failure leaves the last package as it was. */
status shader_source_compile(shader_source *source);

bool shader_source_has_changed(const shader_source *source);
void shader_source_destroy(shader_source *source);

enum {
    MOST_COMPILER_OPTIONS = 16
};

/* `options` ends with null. What the compiler says of a mistake is the failure's message. */
status run_shader_compiler(const char *input, const char *includes, const char *package,
                           const char *const *options);

/* Rather than from where it is installed. */
bool runs_from_build_folder(void);

#endif
