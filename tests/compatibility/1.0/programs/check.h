#ifndef CHECK_H
#define CHECK_H

#include <rhi/rhi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == RHI_OK)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

_Noreturn void fail_at(const char *file, int line, const char *condition);

/* The release's files/ folder. */
extern const char *files;

/* Valid until the next call. */
const char *path_of(const char *name);

/* Release `data` with free(). */
rhi_bytes read_file(const char *path);

#endif
