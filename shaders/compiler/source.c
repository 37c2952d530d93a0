/* glslang's C interface cannot search for includes, so they are pasted in here, whether or not a
 * condition skips them. One that fails becomes an #error, which counts only if it is reached. */
#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_INCLUDE_DEPTH = 64,
    MAX_SOURCE_SIZE = 16 << 20,
    INCLUDE_OVERHEAD = 1024,
};

typedef struct open_file {
    const struct open_file *includer;
    source_place place;
    const char *contents;
    int depth;
} open_file;

void list_add(string_list *list, const char *item) {
    const char **items = allocate((list->count + 1) * sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count++] = item;
    list->items = items;
}

const char *source_describe_line(const shader_source *source, uint32_t line) {
    size_t index = (size_t)line - SOURCE_PREFIX_LINES - 1;
    if (line <= SOURCE_PREFIX_LINES || index >= source->places.size / sizeof(source_place))
        return source->path;
    source_place place = ((const source_place *)source->places.data)[index];
    return place.line ? format_text("%s:%u", place.path, (unsigned)place.line) : place.path;
}

void source_error(const shader_source *source, uint32_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: error: ", source_describe_line(source, line));
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

uint32_t line_number(const char *text, const char *at) {
    uint32_t line = at != NULL;
    for (; at && text < at; text++)
        line += *text == '\n';
    return line;
}

static uint32_t add_line(shader_source *source, source_place place, const char *text) {
    append_format(&source->text, "%s\n", text);
    append(&source->places, &place, sizeof place);
    if (source->text.size + source->places.size > MAX_SOURCE_SIZE)
        fail("%s: too large once its includes are pasted in", source->path);
    return (uint32_t)(source->places.size / sizeof place) + SOURCE_PREFIX_LINES;
}

/* Overwrites comments with spaces, so that what they hold is not taken for a directive. */
static void blank_comments(char *text) {
    while ((text = strchr(text, '/')) != NULL) {
        const char *end = text + 1;
        if (text[1] == '/') {
            end = text + strcspn(text, "\r\n");
        } else if (text[1] == '*' && (end = strstr(text + 2, "*/")) != NULL) {
            end += 2;
        } else {
            text++;
            continue;
        }
        for (; text < end; text++)
            *text = *text == '\n' || *text == '\r' ? *text : ' ';
    }
}

static const char *plain_text(const char *path, rhi_bytes contents) {
    if (memchr(contents.data, 0, contents.size))
        fail("%s is not UTF-8 or ASCII text (it may be binary or UTF-16)", path);
    char *text = copy_bytes(contents.data, contents.size);
    blank_comments(text);
    /* Text that was pasted from a web page has no-break spaces. */
    for (char *at = text; (at = strstr(at, "\xC2\xA0")) != NULL;)
        at[0] = at[1] = ' ';
    return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

/* What follows `#name` on the line, or null if it is something else. */
static const char *directive(const char *line, const char *name) {
    line = skip_spaces(line);
    if (*line != '#')
        return NULL;
    line = skip_spaces(line + 1);
    bool matches = starts_with(line, name) && identifier_length(line) == strlen(name);
    return matches ? skip_spaces(line + strlen(name)) : NULL;
}

static const char *beside(const char *path, const char *name) {
    size_t length = strlen(path);
    while (length && path[length - 1] != '/' && path[length - 1] != '\\')
        length--;
    return format_text("%.*s%s", (int)length, path, name);
}

static void note_file(shader_source *source, const char *path) {
    for (size_t i = 0; i < source->files.count; i++)
        if (!strcmp(source->files.items[i], path))
            return;
    list_add(&source->files, path);
}

/* Reading a pipe or a device might never end. */
static rhi_bytes read_include(const char *path) {
    struct stat facts;
    bool is_file = stat(path, &facts) == 0 && (facts.st_mode & S_IFMT) == S_IFREG;
    return is_file ? read_file(path) : (rhi_bytes){0};
}

static void paste(shader_source *source, open_file *file, string_list folders);

static void include(shader_source *source, const open_file *includer, const char *operand,
                    string_list folders) {
    const char *end = *operand == '"' || *operand == '<' ? strpbrk(operand + 1, "\">") : NULL;
    if (!end) {
        add_line(source, includer->place, "#error expected a file name in quotes after include");
        return;
    }
    const char *name = replace_all(copy_bytes(operand + 1, (size_t)(end - operand - 1)), "\\", "/");
    const char *path = *name == '/' ? name : beside(includer->place.path, name);
    rhi_bytes contents = read_include(path);
    for (size_t i = 0; !contents.data && i < folders.count; i++)
        contents = read_include(path = format_text("%s/%s", folders.items[i], name));
    /* Includes that add no line can still double at each level. */
    source->included_size += contents.size + INCLUDE_OVERHEAD;
    if (source->included_size > MAX_SOURCE_SIZE)
        fail("%s: too large once its includes are pasted in, at %s:%u", source->path,
             includer->place.path, (unsigned)includer->place.line);
    if (!contents.data || includer->depth == MAX_INCLUDE_DEPTH) {
        add_line(source, includer->place,
                 format_text(contents.data ? "#error includes nest too deeply at \"%s\""
                                           : "#error cannot find the include \"%s\"",
                             name));
        return;
    }
    open_file file = {includer, {path, 0}, plain_text(path, contents), includer->depth + 1};
    /* A file that includes itself is either guarded, and so empty here, or endless. */
    for (const open_file *outer = includer; outer; outer = outer->includer)
        if (!strcmp(outer->contents, file.contents))
            return;
    paste(source, &file, folders);
}

/* Named after the contents, since one file can be reached by several paths. */
static const char *guard_name(const char *contents) {
    unsigned long long hash = 14695981039346656037ull;
    for (; *contents; contents++)
        hash = (hash ^ (unsigned char)*contents) * 1099511628211ull;
    return format_text("LANTERN_ONCE_%llX", hash);
}

static void paste(shader_source *source, open_file *file, string_list folders) {
    note_file(source, file->place.path);
    bool guarded = false;
    const char *cursor = file->contents, *operand;
    for (const char *line; (line = next_line(&cursor)) != NULL;) {
        file->place.line++;
        if ((operand = directive(line, "include")) != NULL) {
            include(source, file, operand, folders);
        } else if ((operand = directive(line, "version")) != NULL) {
            source->version = atoi(operand);
            if (source->version != 450 && source->version != 460)
                source_error(source, add_line(source, file->place, ""), "use #version 450 or 460");
        } else if (!guarded && (operand = directive(line, "pragma")) != NULL &&
                   find_word(operand, "once") == operand) {
            const char *guard = guard_name(file->contents);
            add_line(source, file->place, format_text("#ifndef %s", guard));
            add_line(source, file->place, format_text("#define %s", guard));
            guarded = true;
        } else if (!directive(line, "line")) {
            add_line(source, file->place, line);
        }
    }
    if (guarded)
        add_line(source, file->place, "#endif");
}

void source_load(shader_source *source, rhi_bytes contents, string_list include_folders,
                 string_list defines) {
    source->version = 450;
    append_text(&source->text, "");
    for (size_t i = 0; i < defines.count; i++) {
        const char *define = defines.items[i];
        size_t length = strcspn(define, "=");
        if (!identifier_length(define) || strpbrk(define, "\r\n"))
            fail("-D takes NAME or NAME=VALUE, not \"%s\"", define);
        add_line(source, (source_place){format_text("-D%s", define), 0},
                 format_text("#define %.*s %s", (int)length, define,
                             define[length] ? define + length + 1 : "1"));
    }
    open_file file = {.place = {source->path, 0}, .contents = plain_text(source->path, contents)};
    paste(source, &file, include_folders);
}
