#include <string.h>

#include "mistakes.h"

enum {
    MOST_MISTAKES = 200
};

static const mistake *const tables[] = {state_mistakes, command_mistakes, object_mistakes, NULL};

static void provoke(void **state) {
    const mistake *wanted = *state;
    fixture f;
    fixture_open(&f);
    wanted->make(&f);
    fixture_close(&f);
    if (f.inbox.count != (wanted->id != RHI_MESSAGE_NONE) || f.inbox.first_id != wanted->id ||
        !strstr(f.inbox.first_text, wanted->words))
        fail_msg("wanted id %d with \"%s\"; got %u messages, first %d: %s", wanted->id,
                 wanted->words, f.inbox.count, f.inbox.first_id, f.inbox.first_text);
}

static bool is_provoked(rhi_message_id id) {
    for (const mistake *const *table = tables; *table; table++)
        for (const mistake *at = *table; at->name; at++)
            if (at->id == id)
                return true;
    /* That one needs a driver hidden from a whole process, which the command line's tests do. */
    return id == RHI_MESSAGE_BACKEND_PASSED_OVER;
}

static void every_id_is_provoked(void **state) {
    (void)state;
#define CHECK(name, number, meaning) assert_true(is_provoked(RHI_MESSAGE_##name));
    RHI_MESSAGES(CHECK)
}

int main(void) {
    struct CMUnitTest tests[MOST_MISTAKES] = {cmocka_unit_test(every_id_is_provoked)};
    size_t count = 1;
    for (const mistake *const *table = tables; *table; table++)
        for (const mistake *at = *table; at->name; at++)
            tests[count++] = (struct CMUnitTest){
                .name = at->name, .test_func = provoke, .initial_state = (void *)at};
    return _cmocka_run_group_tests("messages", tests, count, NULL, NULL);
}
