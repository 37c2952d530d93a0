/* Memory, text and files for a program that compiles one shader and ends. Any failure prints a
 * message and exits, and all memory is released at exit. */
#ifndef SHADERC_BASE_H
#define SHADERC_BASE_H

#include <rhi/rhi.h>
#include <stdarg.h>

#if defined(__MINGW32__)
#define PRINTF_LIKE(position) __attribute__((format(gnu_printf, position, (position) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __cplusplus
#define NO_RETURN [[noreturn]]
extern "C" {
#else
#define NO_RETURN _Noreturn
#endif

enum {
    EXIT_BAD_INPUT = 2
};

/* With its control characters spelled out. */
char *as_plain_text(const char *line);
/* Writes lines to stderr, as text whatever the files that it quotes hold. */
void say(const char *format, ...) PRINTF_LIKE(1);
NO_RETURN void fail(const char *format, ...) PRINTF_LIKE(1);

/* `place` is FILE or FILE:LINE. */
NO_RETURN void fail_at(const char *place, const char *format, ...) PRINTF_LIKE(2);
void warn_at(const char *place, const char *format, ...) PRINTF_LIKE(2);

/* Zeroed. */
void *allocate(size_t size);
void *copy_bytes(const void *data, size_t size); /* with a terminator after them */
void release_all(void);

/* Growing bytes, terminated once anything has been appended. */
typedef struct buffer {
    char *data;
    size_t size, capacity;
} buffer;

void append(buffer *to, const void *data, size_t size);
void append_text(buffer *to, const char *text);
void append_format(buffer *to, const char *format, ...) PRINTF_LIKE(2);
char *format_text(const char *format, ...) PRINTF_LIKE(1);
char *replace_all(const char *text, const char *old, const char *replacement);

typedef struct string_list {
    const char **items; /* with a null after the last */
    size_t count;
} string_list;

void list_add(string_list *list, const char *item);
bool list_has(string_list list, const char *item);

bool starts_with(const char *text, const char *prefix);
const char *skip_spaces(const char *text);
size_t identifier_length(const char *text);
/* The first place where `word` is a whole identifier, or null. */
const char *find_word(const char *text, const char *word);
/* A copy of the line at `*cursor` without its end, moving on to the next; null after the last. */
char *next_line(const char **cursor);

/* Terminated; null data, with errno set, if it cannot be read. */
rhi_bytes read_file(const char *path);
/* Leaves either the whole new file or the old one. */
void write_file(const char *path, const void *data, size_t size);

#ifdef __cplusplus
}
#endif
#endif
