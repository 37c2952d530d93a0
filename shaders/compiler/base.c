#include "base.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/output.h>
#include <os/text.h>

enum {
    MAX_FILE_SIZE = 64 << 20
};

typedef union allocation {
    union allocation *previous;
    long double alignment;
} allocation;

static allocation *last_allocation;

void *allocate(size_t size) {
    allocation *block = calloc(1, sizeof *block + size);
    if (!block) {
        fputs("lantern-shaderc: out of memory\n", stderr);
        exit(EXIT_BAD_INPUT);
    }
    block->previous = last_allocation;
    last_allocation = block;
    return block + 1;
}

void *copy_bytes(const void *data, size_t size) {
    void *copy = allocate(size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

void release_all(void) {
    while (last_allocation) {
        allocation *block = last_allocation;
        last_allocation = block->previous;
        free(block);
    }
}

static char *extend(buffer *to, size_t size) {
    if (to->size + size >= to->capacity) {
        to->capacity = 2 * (to->size + size) + 1;
        char *grown = allocate(to->capacity);
        to->data = to->size ? memcpy(grown, to->data, to->size) : grown;
    }
    to->size += size;
    return to->data + to->size - size;
}

void append(buffer *to, const void *data, size_t size) {
    char *end = extend(to, size);
    if (size)
        memcpy(end, data, size);
}

void append_text(buffer *to, const char *text) {
    append(to, text, strlen(text));
}

#define APPEND_ARGUMENTS(to, format)                                 \
    do {                                                             \
        va_list arguments;                                           \
        va_start(arguments, format);                                 \
        size_t size = (size_t)vsnprintf(NULL, 0, format, arguments); \
        va_end(arguments);                                           \
        va_start(arguments, format);                                 \
        vsnprintf(extend(to, size), size + 1, format, arguments);    \
        va_end(arguments);                                           \
    } while (0)

void append_format(buffer *to, const char *format, ...) {
    APPEND_ARGUMENTS(to, format);
}

char *format_text(const char *format, ...) {
    buffer text = {0};
    APPEND_ARGUMENTS(&text, format);
    return text.data;
}

char *as_plain_text(const char *line) {
    size_t capacity = 4 * strlen(line) + 8; /* a byte can become \xNN */
    return rhi_text_escape(allocate(capacity), capacity, line);
}

void say(const char *format, ...) {
    buffer text = {0};
    APPEND_ARGUMENTS(&text, format);
    const char *cursor = replace_all(text.data, "\t", " ");
    for (const char *line; (line = next_line(&cursor)) != NULL;)
        fprintf(stderr, "%s\n", as_plain_text(line));
}

void fail(const char *format, ...) {
    buffer text = {0};
    APPEND_ARGUMENTS(&text, format);
    say("lantern-shaderc: %s", text.data);
    exit(EXIT_BAD_INPUT);
}

void fail_at(const char *place, const char *format, ...) {
    buffer text = {0};
    APPEND_ARGUMENTS(&text, format);
    say("%s: error: %s", place, text.data);
    exit(EXIT_BAD_INPUT);
}

void warn_at(const char *place, const char *format, ...) {
    buffer text = {0};
    APPEND_ARGUMENTS(&text, format);
    say("%s: warning: %s", place, text.data);
}

void list_add(string_list *list, const char *item) {
    const char **items = allocate((list->count + 2) * sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count++] = item;
    list->items = items;
}

bool list_has(string_list list, const char *item) {
    for (size_t i = 0; i < list.count; i++)
        if (!strcmp(list.items[i], item))
            return true;
    return false;
}

char *replace_all(const char *text, const char *old, const char *replacement) {
    buffer result = {0};
    for (const char *found; (found = strstr(text, old)) != NULL; text = found + strlen(old)) {
        append(&result, text, (size_t)(found - text));
        append_text(&result, replacement);
    }
    append_text(&result, text);
    return result.data;
}

bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

size_t identifier_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

const char *find_word(const char *text, const char *word) {
    size_t length = strlen(word);
    for (const char *at = text; length && (at = strstr(at, word)) != NULL; at++)
        if (!identifier_length(at + length) && (at == text || !identifier_length(at - 1)))
            return at;
    return NULL;
}

char *next_line(const char **cursor) {
    const char *start = *cursor;
    if (!*start)
        return NULL;
    size_t length = strcspn(start, "\r\n");
    *cursor += length + (starts_with(start + length, "\r\n") ? 2 : start[length] != 0);
    return copy_bytes(start, length);
}

rhi_bytes read_file(const char *path) {
    size_t size = 0;
    char *data = rhi_file_read(path, MAX_FILE_SIZE, &size);
    if (!data)
        return (rhi_bytes){0};
    rhi_bytes contents = {copy_bytes(data, size), size};
    free(data);
    return contents;
}

void write_file(const char *path, const void *data, size_t size) {
    if (!rhi_output_write(path, RHI_OUTPUT_REPLACE, data, size))
        fail("cannot write %s: %s", path, strerror(errno));
}
