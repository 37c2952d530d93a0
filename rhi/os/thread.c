#include <os/thread.h>

#include <stdlib.h>

/* Threads wait at its gate until all of them exist. */
typedef struct team {
    void (*run)(void *user, uint32_t index);
    void *user;
    rhi_mutex lock;
    rhi_condition opened;
    bool is_open, is_complete;
} team;

typedef struct member {
    team *team;
    uint32_t index;
    rhi_thread thread;
} member;

static void run_member(void *argument) {
    const member *self = argument;
    team *all = self->team;
    rhi_mutex_lock(&all->lock);
    while (!all->is_open)
        rhi_condition_wait(&all->opened, &all->lock);
    rhi_mutex_unlock(&all->lock);
    if (all->is_complete)
        all->run(all->user, self->index);
}

bool rhi_run_threads(uint32_t count, void (*run)(void *user, uint32_t index), void *user) {
    member *members = count ? calloc(count, sizeof *members) : NULL;
    if (!members)
        return count == 0;
    team all = {.run = run, .user = user};
    rhi_mutex_init(&all.lock);
    rhi_condition_init(&all.opened);
    uint32_t started = 0;
    for (; started < count; started++) {
        members[started] = (member){.team = &all, .index = started};
        if (!rhi_thread_start(&members[started].thread, run_member, &members[started]))
            break;
    }
    rhi_mutex_lock(&all.lock);
    all.is_open = true;
    all.is_complete = started == count;
    rhi_mutex_unlock(&all.lock);
    rhi_condition_wake_all(&all.opened);
    for (uint32_t i = 0; i < started; i++)
        rhi_thread_join(&members[i].thread);
    rhi_condition_destroy(&all.opened);
    rhi_mutex_destroy(&all.lock);
    free(members);
    return all.is_complete;
}
