/* Runs a function of shaders/subjects_*.inc in each stage, and checks what it returns. */
#ifndef CONFORM_EVALUATION_H
#define CONFORM_EVALUATION_H

#include "kit/canvas.h"

enum {
    EVALUATED = 16, /* values of `i` */
    MOST_RUNS = 8,
};

/* The bits of a case's variant. */
enum {
    IN_DISPATCHES = 0,
    IN_DRAWS = 1,
    INDIRECTLY = 2,
    NOT_IN_VERTICES = 4, /* the subject has the macro of that name */
};

/* clang-format off */
#define DISPATCH_CASE(name_, function, features) \
    {.name = name_ "-in-compute", function, IN_DISPATCHES, features}
#define EVALUATION_CASES(name_, function, features) \
    DISPATCH_CASE(name_, function, features), \
    {.name = name_ "-in-vertices-and-fragments", function, IN_DRAWS, features}
#define EVALUATION_CASES_WITHOUT_VERTICES(name_, function, features) \
    DISPATCH_CASE(name_, function, features), \
    {.name = name_ "-in-fragments", function, IN_DRAWS | NOT_IN_VERTICES, features}
/* clang-format on */

typedef struct values {
    uint32_t of[EVALUATED][4];
} values;

static inline void set_values(values *all, uint32_t i, uint32_t x, uint32_t y, uint32_t z,
                              uint32_t w) {
    memcpy(all->of[i], (uint32_t[]){x, y, z, w}, sizeof all->of[i]);
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

typedef struct evaluation {
    kit *t;
    rhi_list *list; /* takes barriers before the first evaluation_use, and after evaluation_end */
    uint32_t salt;  /* a random word that the subject sees */

    char program[64];
    bool has_begun;
    canvas target;
    rhi_buffer results;
    uint32_t run_count;
    values expected[MOST_RUNS][2]; /* from compute or fragments, and from vertices */
} evaluation;

/* Null, after kit_skip, if the subject's package has no code for this backend. */
evaluation *evaluation_begin(kit *t, const char *subject);

/* Sets a new pipeline for a subject with the first one's layout. */
void evaluation_use(evaluation *e, const char *subject, const rhi_constant *constants,
                    uint32_t constant_count);

/* Creates and sets a bind group. */
void evaluation_bind(evaluation *e, rhi_bind_group_desc *desc);

/* One draw or dispatch. `in_vertices` is null where that stage should give the same. */
void evaluation_run(evaluation *e, const values *expected, const values *in_vertices);

/* Ends the pass, if there is one. */
void evaluation_end(evaluation *e);

/* Both end, and run the list. The second gives one run's results in place of checking them. */
void evaluation_check(evaluation *e);
values evaluation_read(evaluation *e, uint32_t run);

#endif
