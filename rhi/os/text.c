#include <os/text.h>

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_TEXT = 2048, /* which is printed without allocating, and in one write */
    NOT_UTF8 = 0x110000,
};

typedef struct character {
    size_t length; /* in the text */
    char shown[8];
} character;

static uint32_t decode(const uint8_t *at, size_t *length) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *length = 1;
    if (at[0] < 0x80)
        return at[0];
    if (at[0] < 0xc0 || at[0] > 0xf4)
        return NOT_UTF8;
    size_t count = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = at[0] & 0x7fU >> count;
    for (size_t i = 1; i < count; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return NOT_UTF8;
        code = code << 6 | (at[i] & 0x3f);
    }
    if (code < smallest[count] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return NOT_UTF8;
    *length = count;
    return code;
}

/* C0, DEL and C1; Unicode's Bidi_Control; and the line and paragraph separators. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static character next_character(const char *text, bool in_json) {
    character next = {0};
    uint32_t code = decode((const uint8_t *)text, &next.length);
    /* JSON has these only between its values. */
    bool is_layout = in_json && (code == '\n' || code == '\t');
    if (code != NOT_UTF8 && (is_layout || !is_control(code)))
        memcpy(next.shown, text, next.length);
    else if (in_json || next.length > 1)
        snprintf(next.shown, sizeof next.shown, "\\u%04x",
                 code == NOT_UTF8 ? 0xfffd : (uint16_t)code);
    else if (code == '\n')
        memcpy(next.shown, "\\n", sizeof "\\n");
    else
        snprintf(next.shown, sizeof next.shown, "\\x%02x", (uint8_t)*text);
    return next;
}

char *rhi_text_escape(char *escaped, size_t capacity, const char *text) {
    size_t used = 0;
    for (character next; *text; text += next.length) {
        next = next_character(text, false);
        size_t size = strlen(next.shown);
        if (used + size >= capacity)
            break;
        memcpy(escaped + used, next.shown, size);
        used += size;
    }
    escaped[used] = 0;
    return escaped;
}

/* A line break stays one where `twin` has none. */
static void write_escaped(FILE *stream, const char *text, const char *twin, bool is_json) {
    char pending[SHORT_TEXT];
    size_t used = 0;
    for (size_t at = 0; text[at];) {
        character next = text[at] == '\n' && twin[at] != '\n' ? (character){1, "\n"}
                                                              : next_character(text + at, is_json);
        size_t size = strlen(next.shown);
        if (used + size > sizeof pending) {
            fwrite(pending, 1, used, stream);
            used = 0;
        }
        memcpy(pending + used, next.shown, size);
        used += size;
        at += next.length;
    }
    fwrite(pending, 1, used, stream);
}

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#endif

/* Formatting a second time, with spaces for the format's line breaks, tells those from any that an
 * argument holds. */
void rhi_print(FILE *stream, const char *format, ...) {
    char one_line[SHORT_TEXT], short_texts[2 * SHORT_TEXT];
    snprintf(one_line, sizeof one_line, "%s", format);
    for (char *at = one_line; (at = strchr(at, '\n'));)
        *at = ' ';

    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    char *long_texts = length >= SHORT_TEXT ? calloc(2, (size_t)length + 1) : NULL;
    size_t capacity = long_texts ? (size_t)length + 1 : SHORT_TEXT;
    char *texts = long_texts ? long_texts : memset(short_texts, 0, sizeof short_texts);
    for (size_t i = 0; i < 2; i++) {
        va_start(arguments, format);
        vsnprintf(texts + i * capacity, capacity, i ? one_line : format, arguments);
        va_end(arguments);
    }
    write_escaped(stream, texts, texts + capacity, false);
    free(long_texts);
}

void rhi_print_json(FILE *stream, const char *json) {
    write_escaped(stream, json, json, true);
    fputc('\n', stream);
}
