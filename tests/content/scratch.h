// Files that tests write, in the build folder.
#ifndef TESTS_CONTENT_SCRATCH_H
#define TESTS_CONTENT_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

void write_bytes(const char *path, const void *data, size_t size);
// The result is released with free().
uint8_t *read_bytes(const char *path, size_t *size);
// A TGA of one pixel.
void write_pixel(const char *path, uint8_t red, uint8_t green, uint8_t blue);
void expect_in(const char *message, const char *part);

#endif
