#include <math.h>
#include <stdarg.h>

#include <os/text.h>

#include "viewer.h"

#define NOTICE_SECONDS 4.0

enum {
    FRAMES_TO_SETTLE = 4 /* ImGui sizes a window from the frames before */
};

void viewer_wake(viewer *self) {
    self->frames_owed = FRAMES_TO_SETTLE;
}

static void show(viewer *self, bool is_error) {
    self->shared.notice = self->notice;
    self->shared.notice_is_error = is_error;
    self->notice_end = is_error ? (double)INFINITY : seconds_now() + NOTICE_SECONDS;
    viewer_wake(self);
    viewer_stir(self);
}

void viewer_tell(viewer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->notice, sizeof self->notice, format, arguments);
    va_end(arguments);
    rhi_print(stderr, "%s\n", self->notice);
    show(self, false);
}

void viewer_show_failure(viewer *self) {
    snprintf(self->notice, sizeof self->notice, "%.*s", (int)sizeof self->notice - 1,
             last_failure());
    show(self, true);
}
