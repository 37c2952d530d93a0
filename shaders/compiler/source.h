/* A GLSL file with its includes pasted in, and the way back to where each line came from. */
#ifndef SHADERC_SOURCE_H
#define SHADERC_SOURCE_H

#include "base.h"

typedef struct string_list {
    const char **items;
    size_t count;
} string_list;

void list_add(string_list *list, const char *item);

typedef struct source_place {
    const char *path;
    uint32_t line; /* 0 if unknown */
} source_place;

enum {
    SOURCE_PREFIX_LINES = 3 /* left for the front end to put before `text` */
};

typedef struct shader_source {
    const char *path;
    int version;
    buffer text;
    buffer places; /* a source_place for each line of `text` */
    size_t included_size;
    string_list files;
} shader_source;

/* `defines` are NAME or NAME=VALUE. */
void source_load(shader_source *source, rhi_bytes contents, string_list include_folders,
                 string_list defines);

/* `line` counts from 1 in what glslang is given; 0 stands for the file as a whole. */
const char *source_describe_line(const shader_source *source, uint32_t line);

_Noreturn void source_error(const shader_source *source, uint32_t line, const char *format, ...)
    PRINTF_LIKE(3);

/* The number of the line of `text` that holds `at`; 0 if that is null. */
uint32_t line_number(const char *text, const char *at);

#endif
