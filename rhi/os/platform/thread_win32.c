#include <os/clock.h>
#include <os/thread.h>

#include "win32.h"

static DWORD rounded_up_to_ms(uint64_t nanoseconds) {
    return (DWORD)((nanoseconds + RHI_NS_PER_MS - 1) / RHI_NS_PER_MS);
}

uint64_t rhi_now_ns(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)((double)ticks.QuadPart * 1e9 / (double)frequency.QuadPart);
}

void rhi_sleep(uint64_t nanoseconds) {
    Sleep(rounded_up_to_ms(nanoseconds));
}

void rhi_mutex_init(rhi_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void rhi_mutex_destroy(rhi_mutex *mutex) {
    (void)mutex;
}

void rhi_mutex_lock(rhi_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool rhi_mutex_try_lock(rhi_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void rhi_mutex_unlock(rhi_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void rhi_condition_init(rhi_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void rhi_condition_destroy(rhi_condition *condition) {
    (void)condition;
}

void rhi_condition_wake_all(rhi_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void rhi_condition_wait_for(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns) {
    DWORD ms = rounded_up_to_ms(timeout_ns < RHI_NS_PER_SECOND ? timeout_ns : RHI_NS_PER_SECOND);
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, ms, 0);
}

int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount) {
    return InterlockedExchangeAdd64(counter, amount) + amount;
}

static DWORD WINAPI run_thread(void *argument) {
    const rhi_thread *thread = argument;
    thread->run(thread->user);
    return 0;
}

bool rhi_thread_start(rhi_thread *thread, void (*run)(void *user), void *user) {
    *thread = (rhi_thread){.run = run, .user = user};
    thread->handle = (uintptr_t)CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != 0;
}

void rhi_thread_join(rhi_thread *thread) {
    HANDLE handle = rhi_win32_handle((intptr_t)thread->handle);
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

uint32_t rhi_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}
