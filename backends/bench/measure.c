/* Clocks, threads and statistics. */
#include <stdio.h>

#include "bench.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <pthread.h>
#include <time.h>
#endif

typedef struct lane {
    void (*work)(void *user, uint32_t lane);
    void *user;
    uint32_t index;
    void *gate; /* a lock that is held until every thread exists */
    double start, end;
} lane;

static void time_lane(lane *self) {
    self->start = now_ns();
    self->work(self->user, self->index);
    self->end = now_ns();
}

#ifdef _WIN32
double now_ns(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart * 1e9 / (double)frequency.QuadPart;
}

static DWORD WINAPI lane_thread(void *argument) {
    lane *self = argument;
    AcquireSRWLockShared(self->gate);
    ReleaseSRWLockShared(self->gate);
    time_lane(self);
    return 0;
}

static void run_lanes(lane *lanes, uint32_t count) {
    SRWLOCK gate = SRWLOCK_INIT;
    HANDLE threads[MAX_LANES];
    AcquireSRWLockExclusive(&gate);
    for (uint32_t i = 0; i < count; i++) {
        lanes[i].gate = &gate;
        threads[i] = CreateThread(NULL, 0, lane_thread, &lanes[i], 0, NULL);
        if (!threads[i])
            bench_fail(EXIT_UNAVAILABLE, "cannot start a thread");
    }
    ReleaseSRWLockExclusive(&gate);
    for (uint32_t i = 0; i < count; i++) {
        WaitForSingleObject(threads[i], INFINITE);
        CloseHandle(threads[i]);
    }
}
#else
double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void *lane_thread(void *argument) {
    lane *self = argument;
    pthread_barrier_wait(self->gate);
    time_lane(self);
    return NULL;
}

static void run_lanes(lane *lanes, uint32_t count) {
    pthread_barrier_t gate;
    pthread_t threads[MAX_LANES];
    pthread_barrier_init(&gate, NULL, count);
    for (uint32_t i = 0; i < count; i++) {
        lanes[i].gate = &gate;
        if (pthread_create(&threads[i], NULL, lane_thread, &lanes[i]) != 0)
            bench_fail(EXIT_UNAVAILABLE, "cannot start a thread");
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&gate);
}
#endif

double time_on_threads(void (*work)(void *user, uint32_t lane), void *user, uint32_t lane_count) {
    lane lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < lane_count; i++)
        lanes[i] = (lane){.work = work, .user = user, .index = i};
    run_lanes(lanes, lane_count);
    double start = lanes[0].start, end = lanes[0].end;
    for (uint32_t i = 1; i < lane_count; i++) {
        start = lanes[i].start < start ? lanes[i].start : start;
        end = lanes[i].end > end ? lanes[i].end : end;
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
