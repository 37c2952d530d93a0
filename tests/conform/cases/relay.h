/* A relay passes 128 x 128 words back and forth between two buffers or two textures, so that every
 * step reads what the last one wrote and overwrites what it read. On hardware the steps are slow
 * and leave most of the GPU idle, which lets the next start early if nothing holds it back. */
#ifndef CONFORM_RELAY_H
#define CONFORM_RELAY_H

#include "kit/kit.h"

typedef enum relay_step {
    RELAY_COPY,
    RELAY_COMPUTE,  /* storage buffer to storage buffer, or sampled texture to storage texture */
    RELAY_FRAGMENT, /* storage buffer to storage buffer, or sampled texture to colour target */
    RELAY_UNIFORM,  /* uniform buffer to storage buffer */
    RELAY_VERTEX,   /* vertex buffer to storage buffer */
    RELAY_STEP_COUNT
} relay_step;

typedef struct relay {
    kit *t;
    rhi_barrier places[2]; /* each resource, with its state in `after` */
    uint32_t source;       /* the place that holds the words */
    uint32_t *expected;
    rhi_texture scratch; /* the target of draws that write buffers */
    rhi_pipeline pipelines[RELAY_STEP_COUNT];
} relay;

/* Both resources start in COMMON. */
relay relay_begin(kit *t, bool textures);
void relay_record(relay *r, rhi_list *list, relay_step step);

/* Takes both resources back to COMMON. */
void relay_rest(relay *r, rhi_list *list);

/* After relay_rest has been submitted. */
void relay_check(relay *r);

/* How long a churning shader runs: hardly at all in software. */
uint32_t relay_rounds(const kit *t);

/* A buffer that `list` slowly turns into `words`, leaving it in SHADER_WRITE. */
rhi_buffer relay_write_slowly(kit *t, rhi_list *list, const void *words, size_t size);

#endif
