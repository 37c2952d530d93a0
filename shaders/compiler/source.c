#include "source.h"

#include <stdlib.h>
#include <string.h>

const char *file_of_line_directive(const char *line) {
    const char *at = starts_with(line, "#line ") ? strchr(line, '"') : NULL,
               *end = strrchr(line, '"');
    if (!at || at == end)
        return NULL;
    /* DXC escapes backslashes, and writes bytes past ASCII in octal. */
    char *path = allocate((size_t)(end - at)), *out = path;
    for (at++; at < end; at++) {
        bool is_octal =
            *at == '\\' && at[1] >= '2' && at[1] <= '3' && strspn(at + 1, "01234567") >= 3;
        *out++ = is_octal ? (char)strtol(copy_bytes(at + 1, 3), NULL, 8) : *at;
        at += is_octal ? 3 : starts_with(at, "\\\\");
    }
    return path;
}

const char *place_in_text(const shader_stage *stage, const char *at) {
    if (!at)
        return stage->path;
    const char *file = stage->path, *cursor = stage->preprocessed;
    unsigned long number = 1;
    for (const char *line; (line = next_line(&cursor)) != NULL && cursor <= at;) {
        const char *named = file_of_line_directive(line);
        file = named ? named : file;
        number =
            starts_with(line, "#line ") ? strtoul(line + strlen("#line "), NULL, 10) : number + 1;
    }
    return format_text("%s:%lu", file, number);
}

static bool is_in_directive(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    return *at == '#';
}

const char *place_of_word(const shader_stage *stage, const char *word) {
    const char *text = stage->preprocessed, *at = find_word(text, word);
    while (at && is_in_directive(text, at))
        at = find_word(at + strcspn(at, "\n"), word);
    return place_in_text(stage, at);
}

const char *place_of_instruction(const shader_stage *stage, const instruction *at) {
    const char *place = spirv_place(stage->module, at);
    return place ? place : stage->path;
}
