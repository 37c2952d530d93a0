/* A message sink that counts warnings and errors and keeps the last. */
#ifndef TEST_MESSAGES_H
#define TEST_MESSAGES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <rhi/rhi.h>

#include <cmocka.h>

typedef struct messages {
    uint32_t count;
    rhi_message_id id;
    char text[2048];
} messages;

static inline void keep_message(void *user, const rhi_message *message) {
    messages *kept = user;
    if (message->severity == RHI_SEVERITY_INFO)
        return;
    kept->count++;
    kept->id = message->id;
    snprintf(kept->text, sizeof kept->text, "%s", message->text);
}

#define assert_ok(call) assert_int_equal(call, RHI_OK)

#define assert_silent(kept) assert_string_equal((kept)->text, "")

/* Also forgets the message. */
static inline void assert_one_message(messages *kept, rhi_message_id id, const char *part) {
    if (kept->count != 1 || kept->id != id || !strstr(kept->text, part))
        fail_msg("expected one message with \"%s\", and got %u, ending in: %s", part, kept->count,
                 kept->text);
    *kept = (messages){0};
}

#endif
