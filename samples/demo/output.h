/* Files are built in memory and saved whole. A failure ends the program with a message. */
#ifndef DEMO_OUTPUT_H
#define DEMO_OUTPUT_H

#include <stdint.h>

#include "program.h"

typedef struct buffer {
    char *bytes;
    size_t size, capacity;
} buffer;

/* realloc that never returns null. */
void *resize(void *memory, size_t size);

void put_bytes(buffer *out, const void *bytes, size_t size);
PRINTF_LIKE(2) void put(buffer *out, const char *format, ...);
void put_u32(buffer *out, uint32_t value);

/* These empty `part` into `out`, the second between tags. */
void put_all(buffer *out, buffer *part);
void put_element(buffer *out, const char *tag, buffer *part);

void set_output_folder(const char *path);

/* Writes and empties the buffer. The path is relative to the output folder. */
PRINTF_LIKE(2) void save(buffer *out, const char *path_format, ...);

#endif
