/* Plays a capture's calls on one device, which always validates, since files come from anywhere. */
#ifndef REPLAY_PLAYER_H
#define REPLAY_PLAYER_H

#include <rhi/capture.h>

#include "check.h"
#include "surface.h"

typedef struct origin {
    size_t position;          /* of the call that made the object */
    const rhi_layout *layout; /* of a compute pipeline, whose shader may go before it does */
} origin;

/* It must not move while it is open. */
typedef struct player {
    const capture_file *file;
    rhi_device *device;
    rhi_capture_reader reader;
    uint32_t *handles; /* by object number, as is the next */
    origin *origins;
    uint32_t capacity;
    rhi_list *list;
    bool all_on_graphics;
    surface picture; /* the last that was presented or read */
    uint32_t complaints;
} player;

/* The file has passed capture_check. Close the player whatever the result. */
status player_open(player *self, const capture_file *file, const char *backend, uint32_t adapter);
void player_close(player *self);

/* Reads the call at `*position`, and moves that on. */
status player_read(const player *self, size_t *position, rhi_call *call);

/* Reads the call that made the live object with this handle. */
bool player_find_creation(const player *self, rhi_call_type type, uint32_t id, rhi_call *call);

/* Of a compute pipeline; otherwise null. */
const rhi_layout *player_layout_of(const player *self, rhi_pipeline pipeline);

/* `position` is the call's own. */
status player_play(player *self, const rhi_call *call, size_t position);
status player_play_all(player *self);

/* Runs what has been recorded to its end. Recording goes on in a new list if `reopen`. */
status player_flush(player *self, bool reopen);

/* A texture stands in for each of a swapchain's images, and is read when presented. */
static inline rhi_state without_present(rhi_state state) {
    return state == RHI_STATE_PRESENT ? RHI_STATE_COPY_SOURCE : state;
}

/* For the calls from RHI_CALL_BARRIERS on. */
void record_command(rhi_list *list, const rhi_call *call);

#endif
