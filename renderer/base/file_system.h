// What file.c needs from the operating system. Failures set errno.
#ifndef LANTERN_BASE_FILE_SYSTEM_H
#define LANTERN_BASE_FILE_SYSTEM_H

#include "base/file.h"

#include <stdio.h>

typedef struct ln_file_status {
    ln_file_kind kind;
    uint64_t size;
    uint64_t volume, id; // together they identify the file, by whichever path it was reached
} ln_file_status;

ln_file_status ln_system_status(const char *path);
bool ln_system_absolute(const char *path, char absolute[LN_MAX_PATH]);
bool ln_system_home(char path[LN_MAX_PATH]);
FILE *ln_system_open(const char *path);

// Returning false stops the listing, which still succeeds. `kind` is LN_FILE_ABSENT when only
// ln_system_status can tell.
typedef bool ln_name_visitor(void *context, const char *name, ln_file_kind kind);
bool ln_system_list(const char *folder, ln_name_visitor *visit, void *context);

#endif
