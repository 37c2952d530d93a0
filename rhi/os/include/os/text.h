/* Text on its way to a terminal or a window's title. A name from a file may hold anything, so
 * control characters, marks that reorder text and bytes that are not UTF-8 are spelled out, as in
 * \x1b and \u202e. Every other character stays as it is, and escaping twice changes nothing. */
#ifndef OS_TEXT_H
#define OS_TEXT_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define RHI_TEXT_FORMAT(first_at) __attribute__((format(gnu_printf, 2, first_at)))
#elif defined(__GNUC__)
#define RHI_TEXT_FORMAT(first_at) __attribute__((format(printf, 2, first_at)))
#else
#define RHI_TEXT_FORMAT(first_at)
#endif

/* Gives one line, cut between characters if it doesn't fit. Returns `escaped`. */
char *rhi_text_escape(char *escaped, size_t capacity, const char *text);

/* fprintf, with everything escaped but the line breaks of `format` itself. */
RHI_TEXT_FORMAT(3) void rhi_print(FILE *stream, const char *format, ...);

/* Prints JSON and a line break. Its strings keep their values, except that a byte which is not
 * UTF-8 becomes U+FFFD. */
void rhi_print_json(FILE *stream, const char *json);

#ifdef __cplusplus
}
#endif
#endif
