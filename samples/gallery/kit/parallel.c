#include "parallel.h"

#ifdef _WIN32
#include <windows.h>
typedef HANDLE thread;
#else
#include <pthread.h>
typedef pthread_t thread;
#endif

typedef struct job {
    status (*work)(void *context, uint32_t index);
    void *context;
    uint32_t index;
    status result;
    thread runner;
} job;

#ifdef _WIN32
static DWORD WINAPI run(void *given) {
#else
static void *run(void *given) {
#endif
    job *self = given;
    self->result = self->work(self->context, self->index);
    return 0;
}

static bool launch(job *self) {
#ifdef _WIN32
    self->runner = CreateThread(NULL, 0, run, self, 0, NULL);
    return self->runner;
#else
    return pthread_create(&self->runner, NULL, run, self) == 0;
#endif
}

static status finish(job *self) {
#ifdef _WIN32
    WaitForSingleObject(self->runner, INFINITE);
    CloseHandle(self->runner);
#else
    pthread_join(self->runner, NULL);
#endif
    return self->result;
}

status run_in_parallel(status (*work)(void *context, uint32_t index), void *context,
                       uint32_t count) {
    job jobs[MOST_THREADS];
    uint32_t launched = 0;
    for (; launched < count && launched < MOST_THREADS; launched++) {
        jobs[launched] = (job){.work = work, .context = context, .index = launched};
        if (!launch(&jobs[launched]))
            break;
    }
    status result =
        launched == count ? STATUS_OK : fail(STATUS_BAD_INPUT, "cannot start %u threads", count);
    for (uint32_t i = 0; i < launched; i++) {
        status finished = finish(&jobs[i]);
        result = result == STATUS_OK ? finished : result;
    }
    return result;
}
