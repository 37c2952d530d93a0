// Rewrites a shader's GLSL, line for line, where the host's OpenGL differs from the console.
#include "gpu.h"

#include <stdio.h>

#define BASE_VERTEX "gl_BaseVertexARB"

bool csim_reads_base_vertex(const char *code) {
    return strstr(code, BASE_VERTEX);
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

// Writes a format ahead of the declaration of an image that names none. Any of four channels does.
static void name_image_format(FILE *output, const char *line) {
    static const char *const formats[][2] = {
        {" image", "rgba32f"}, {" iimage", "rgba32i"}, {" uimage", "rgba32ui"}};
    const char *close = strchr(line, ')');
    if (!starts_with(line, "layout(binding") || !close || strchr(line, ','))
        return;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *type = strstr(close, formats[i][0]);
        if (type && strchr(type + 1, ' ') && strchr(type, ';'))
            fprintf(output, "layout(%s) ", formats[i][1]);
    }
}

static void write_line(const gpu_state *gpu, FILE *output, const char *line) {
    if (gpu->host.needs_image_formats) {
        if (starts_with(line, "#extension GL_EXT_shader_image_load_formatted"))
            line = "";
        name_image_format(output, line);
    }
    // OpenGL leaves the base vertex 0 in a draw without indices, so draw.c supplies the first.
    for (const char *use; (use = strstr(line, BASE_VERTEX)); line = use + strlen(BASE_VERTEX))
        fprintf(output, "%.*s(csim_first_vertex != 0 ? csim_first_vertex : " BASE_VERTEX ")",
                (int)(use - line), line);
    fprintf(output, "%s\n", line);
}

// `code` is cut into its lines.
static void write_source(const gpu_state *gpu, csim_stage stage, char *code, FILE *output) {
    bool flips = stage == CSIM_STAGE_VERTEX && gpu->flips_in_shader;
    bool lacks_first_vertex = csim_reads_base_vertex(code);
    int open_conditions = 0;
    for (char *line = code, *end; line; line = end) {
        end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        open_conditions += starts_with(line, "#if") - starts_with(line, "#endif");
        // Declarations must follow every #extension.
        if (lacks_first_vertex && *line && *line != '#' && !open_conditions) {
            fprintf(output,
                    "layout(binding = %d, std140) uniform csim_draw { int csim_first_vertex; }; ",
                    HOST_FIRST_VERTEX_UNIT);
            lacks_first_vertex = false;
        }
        write_line(gpu, output, line);
        if (line == code && flips)
            fputs("#define main csim_main\n#line 2\n", output);
    }
    if (flips)
        fputs("#undef main\nvoid main() { csim_main(); gl_Position.y = -gl_Position.y; }\n",
              output);
}

char *csim_gpu_host_source(const gpu_state *gpu, csim_stage stage, const char *code) {
    char *lines = strdup(code), *source = NULL;
    size_t size;
    FILE *output = lines ? open_memstream(&source, &size) : NULL;
    if (output) {
        write_source(gpu, stage, lines, output);
        bool has_failed = ferror(output);
        if (fclose(output) || has_failed) {
            free(source);
            source = NULL;
        }
    }
    free(lines);
    return source;
}
