#include "base/error.h"

#include <os/text.h>

#include <stdarg.h>
#include <stdio.h>

bool ln_fail(ln_error *error, ln_result code, const char *format, ...) {
    if (!error)
        return false;
    // Written aside, because an argument may be the old message.
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    error->code = code;
    rhi_text_escape(error->message, sizeof error->message, text);
    return false;
}

bool ln_fail_within(ln_error *error, const char *format, ...) {
    if (!error)
        return false;
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return ln_fail(error, error->code, "%s: %s", place, error->message);
}
