#include "xml_repair.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with(const char *text, const char *end, const char *prefix) {
    return (size_t)(end - text) >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static bool starts_reference(const char *text, const char *end) {
    static const char *const known[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (starts_with(text, end, known[i]))
            return true;
    if (!starts_with(text, end, "&#"))
        return false;
    const char *digit = text + 2;
    while (digit < end && *digit && strchr("x0123456789abcdefABCDEF", *digit))
        digit++;
    return digit > text + 2 && starts_with(digit, end, ";");
}

// The length of the multi-byte UTF-8 letter at `text`, or 0 if there is none.
static size_t utf8_length(const char *text, const char *end) {
    unsigned char lead = (unsigned char)*text;
    size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
    for (size_t i = 1; i < length; i++)
        if (text + i >= end || ((unsigned char)text[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

typedef struct repair_output {
    char *bytes; // NULL while measuring
    size_t size;
} repair_output;

static void emit(repair_output *output, const char *bytes, size_t size) {
    if (output->bytes)
        memcpy(output->bytes + output->size, bytes, size);
    output->size += size;
}

// Drops everything up to and including `terminator` except line ends, so line numbers stay true.
static const char *drop_through(repair_output *output, const char *text, const char *end,
                                const char *terminator) {
    for (; text < end; text++) {
        if (starts_with(text, end, terminator))
            return text + strlen(terminator);
        if (*text == '\n' || *text == '\r')
            emit(output, text, 1);
    }
    emit(output, "<", 1); // so that the parser finds the file cut off
    return end;
}

static void repair(repair_output *output, const char *text, const char *end) {
    bool in_tag = false, in_cdata = false;
    char quote = 0;
    while (text < end) {
        unsigned char byte = (unsigned char)*text;
        in_cdata = in_cdata ? !starts_with(text, end, "]]>")
                            : !in_tag && starts_with(text, end, "<![CDATA[");
        if (byte == '<' && !in_tag && !in_cdata && end - text > 1 &&
            (text[1] == '?' || text[1] == '!')) {
            text = drop_through(output, text, end, starts_with(text, end, "<!--") ? "-->" : ">");
            continue;
        }
        size_t length = byte < 0x80 ? 1 : utf8_length(text, end);
        if (length == 0)
            emit(output, (char[]){(char)(0xC0 | byte >> 6), (char)(0x80 | (byte & 0x3F))}, 2);
        else if (byte == '&' && !in_cdata && !starts_reference(text, end))
            emit(output, "&amp;", 5);
        else if (byte == '<' && quote)
            emit(output, "&lt;", 4);
        else if (byte < ' ' && byte != '\n' && byte != '\r')
            emit(output, " ", 1);
        else
            emit(output, text, length);

        if (quote && *text == quote) {
            quote = 0;
            emit(output, " ", 1); // attributes may abut
        } else if (!quote && in_tag && (byte == '"' || byte == '\'')) {
            quote = *text;
        } else if (!quote && !in_cdata && (byte == '<' || byte == '>')) {
            in_tag = byte == '<';
        }
        text += length ? length : 1;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `output`
size_t ln_xml_repair(const char *text, size_t size, char *repaired) {
    repair_output output = {repaired, 0};
    repair(&output, text, text + size);
    return output.size;
}
