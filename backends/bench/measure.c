/* Timing and statistics. */
#include <stdio.h>

#include <os/clock.h>
#include <os/thread.h>

#include "bench.h"

double now_ns(void) {
    return (double)rhi_now_ns();
}

typedef struct timed_work {
    void (*work)(void *user, uint32_t lane);
    void *user;
    double starts[MAX_LANES], ends[MAX_LANES];
} timed_work;

static void time_lane(void *argument, uint32_t lane) {
    timed_work *timed = argument;
    timed->starts[lane] = now_ns();
    timed->work(timed->user, lane);
    timed->ends[lane] = now_ns();
}

double time_on_threads(void (*work)(void *user, uint32_t lane), void *user, uint32_t lane_count) {
    timed_work timed = {.work = work, .user = user};
    if (!rhi_run_threads(lane_count, time_lane, &timed))
        bench_fail(EXIT_UNAVAILABLE, "cannot start a thread");
    double start = timed.starts[0], end = timed.ends[0];
    for (uint32_t i = 1; i < lane_count; i++) {
        start = timed.starts[i] < start ? timed.starts[i] : start;
        end = timed.ends[i] > end ? timed.ends[i] : end;
    }
    return end - start;
}

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const series *samples, double fraction) {
    series sorted = *samples;
    qsort(sorted.values, sorted.count, sizeof sorted.values[0], compare_values);
    double place = fraction * (samples->count - 1);
    uint32_t below = (uint32_t)place, above = below + (below + 1 < samples->count);
    return sorted.values[below] + (place - below) * (sorted.values[above] - sorted.values[below]);
}

double series_ratio(const series *above, const series *below) {
    series ratios = *above;
    for (uint32_t i = 0; i < ratios.count; i++)
        ratios.values[i] /= below->values[i];
    return quantile(&ratios, 0.5);
}

static void add_rounded(cJSON *object, const char *key, double value) {
    cJSON_AddNumberToObject(object, key, (double)(int64_t)(value * 1000 + 0.5) / 1000);
}

void report_series(const options *given, cJSON *report, const char *key, const char *ratio_key,
                   const series *all, uint32_t count) {
    char spread_key[64];
    snprintf(spread_key, sizeof spread_key, "%s_spread", key);
    cJSON *medians = cJSON_AddObjectToObject(report, key);
    cJSON *spreads = cJSON_AddObjectToObject(report, spread_key);
    cJSON *ratios = cJSON_AddObjectToObject(report, ratio_key);
    if (!given->json)
        printf("\n%-14s %20s %19s %14s\n", "variant", key, "quartiles", ratio_key);
    for (const series *samples = all; samples < all + count; samples++) {
        if (samples->count == 0) {
            cJSON_AddNullToObject(medians, samples->name);
            continue;
        }
        double median = quantile(samples, 0.5);
        double low = quantile(samples, 0.25), high = quantile(samples, 0.75);
        add_rounded(medians, samples->name, median);
        cJSON *spread = cJSON_AddObjectToObject(spreads, samples->name);
        add_rounded(spread, "min", quantile(samples, 0));
        add_rounded(spread, "q1", low);
        add_rounded(spread, "q3", high);
        add_rounded(spread, "max", quantile(samples, 1));
        char ratio[16] = "-";
        if (all[0].count) {
            add_rounded(ratios, samples->name, series_ratio(samples, &all[0]));
            snprintf(ratio, sizeof ratio, "%.3f", series_ratio(samples, &all[0]));
        }
        if (!given->json)
            printf("%-14s %20.2f %9.2f %9.2f %14s\n", samples->name, median, low, high, ratio);
    }
}
