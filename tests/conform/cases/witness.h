/* A witness records draws and dispatches that each write down all the state that they ran with. It
 * keeps a model of that state, changes one part at a time, and sends only the command for that. */
#ifndef CONFORM_WITNESS_H
#define CONFORM_WITNESS_H

#include "kit/kit.h"

/* X(enumerator, how many values it takes, its name). Dispatches have those before PART_VERTICES. */
#define WITNESS_PARTS(X)                                   \
    X(PART_PIPELINE, 2, "the pipeline")                    \
    X(PART_LAYOUT, 2, "the pipeline's layout")             \
    X(PART_GROUP_0, 2, "group 0")                          \
    X(PART_GROUP_1, 2, "group 1")                          \
    X(PART_GROUP_2, 3, "group 2")                          \
    X(PART_GROUP_3, 2, "group 3")                          \
    X(PART_OFFSET_0, 3, "group 0's dynamic offset")        \
    X(PART_OFFSET_1, 3, "group 1's dynamic offset")        \
    X(PART_OFFSET_3, 3, "group 3's dynamic offset")        \
    X(PART_PUSH, 2, "some push constants")                 \
    X(PART_VERTICES, 2, "vertex buffer 0")                 \
    X(PART_VERTEX_OFFSET, 3, "vertex buffer 0's offset")   \
    X(PART_INSTANCES, 2, "vertex buffer 7")                \
    X(PART_INSTANCE_OFFSET, 3, "vertex buffer 7's offset") \
    X(PART_INDICES, 2, "the index buffer")                 \
    X(PART_INDEX_OFFSET, 3, "the index buffer's offset")   \
    X(PART_INDEX_TYPE, 2, "the index type")                \
    X(PART_VIEWPORT_X, 3, "the viewport's x")              \
    X(PART_VIEWPORT_Y, 2, "the viewport's y")              \
    X(PART_VIEWPORT_WIDTH, 2, "the viewport's width")      \
    X(PART_SCISSOR_X, 2, "the scissor's x")                \
    X(PART_SCISSOR_WIDTH, 3, "the scissor's width")        \
    X(PART_STENCIL, 3, "the stencil reference")            \
    X(PART_BLEND_COLOR, 3, "the blend constant's colour")  \
    X(PART_BLEND_ALPHA, 3, "the blend constant's alpha")

#define PART_ENUMERATOR(enumerator, values, name) enumerator,
typedef enum witness_part {
    WITNESS_PARTS(PART_ENUMERATOR) PART_COUNT
} witness_part;

/* Outside passes, the direct kinds are a dispatch and the others an indirect one. */
typedef enum witness_work {
    WORK_DIRECT,
    WORK_INDIRECT,
    WORK_INDEXED,
    WORK_INDEXED_INDIRECT,
    WORK_COUNTED, /* with a count buffer if the backend has them */
    WORK_COUNT
} witness_work;

enum {
    WITNESS_MOST_RECORDS = 128 /* of draws, and as many of dispatches */
};

typedef struct witness {
    kit *t;
    rhi_list *list;
    bool in_pass;
    const char *last_event; /* for a failure to name */
    struct witness_model *model;
} witness;

/* Starts outside passes, with all that a dispatch needs set. */
witness *witness_begin(kit *t, rhi_queue queue);

/* Both set what the RHI unsets, to what it was. A pass starts with the RHI's own viewport, scissor,
 * stencil reference and blend constant, unless `keeps_all`. */
void witness_begin_pass(witness *w, bool keeps_all);
void witness_end_pass(witness *w);

/* Outside passes: submits the list and goes on in another, with everything set again. */
void witness_next_list(witness *w, bool waits);

/* Records all the state into a list that is then discarded, in the middle of a pass. */
void witness_discard_a_list(witness *w);

/* Uses a pipeline that has another layout and needs no other state, and comes back. */
void witness_use_other_pipeline(witness *w);

/* The parts that matter just now are those below this. */
witness_part witness_part_count(const witness *w);
void witness_change(witness *w, witness_part part);
void witness_change_all(witness *w);
void witness_push(witness *w, uint32_t first_word, uint32_t count);

void witness_observe(witness *w, witness_work work);

/* The same with a count of 0, which must leave no record. */
void witness_observe_nothing(witness *w, witness_work work);

/* Submits the list, and checks every record. */
void witness_check(witness *w);

#endif
