// The simulator's interval sets, against a search of every interval.
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../backends/console/sdk/src/interval.h"

enum {
    SLOTS = 200
};

static uint32_t below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

static bool matches(const interval *range, interval_query query) {
    return range->start < query.end && query.start < range->end && range->time >= query.since;
}

static void a_query_gives_each_match_once_in_order(void **state) {
    (void)state;
    interval ranges[SLOTS], *root = NULL;
    bool is_held[SLOTS] = {false};
    for (uint32_t step = 0; step < 20000; step++) {
        uint32_t slot = below(SLOTS), start = below(1000);
        if (is_held[slot]) {
            csim_intervals_remove(&root, &ranges[slot]);
        } else {
            ranges[slot] = (interval){
                .start = start, .end = start + 1 + below(step % 8 ? 10 : 500), .time = below(20)};
            csim_intervals_add(&root, &ranges[slot]);
        }
        is_held[slot] = !is_held[slot];

        start = below(1100);
        interval_query query = {start, start + 1 + below(100), below(22)};
        uint32_t expected = 0, found = 0;
        for (uint32_t i = 0; i < SLOTS; i++)
            expected += is_held[i] && matches(&ranges[i], query);
        for (const interval *last = NULL, *next; (next = csim_intervals_next(root, query, last));
             last = next) {
            assert_true(is_held[next - ranges] && matches(next, query));
            assert_true(!last || last->start <= next->start);
            assert_true(++found <= expected);
        }
        assert_int_equal(found, expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_query_gives_each_match_once_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
