// Filling an ln_error.
#ifndef LANTERN_BASE_ERROR_H
#define LANTERN_BASE_ERROR_H

#include <lantern/base.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define LN_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#elif defined(__GNUC__)
#define LN_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define LN_PRINTF(format_at, first_at)
#endif

// All of these return false, so that `return ln_fail(...)` ends a function. `error` may be NULL.
LN_PRINTF(3, 4) bool ln_fail(ln_error *error, ln_result code, const char *format, ...);
// Puts a place in front of the message: "place: message".
LN_PRINTF(2, 3) bool ln_fail_within(ln_error *error, const char *format, ...);

#define ln_fail_memory(error) ln_fail((error), LN_ERROR_OUT_OF_MEMORY, "out of memory")
#define ln_fail_argument(error, ...) ln_fail((error), LN_ERROR_INVALID_ARGUMENT, __VA_ARGS__)
#define ln_fail_format(error, ...) ln_fail((error), LN_ERROR_FORMAT, __VA_ARGS__)
#define ln_fail_unsupported(error, ...) ln_fail((error), LN_ERROR_UNSUPPORTED, __VA_ARGS__)

#endif
