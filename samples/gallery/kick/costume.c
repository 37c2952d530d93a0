#include "costume.h"

#include "vector.h"

_Static_assert((int)COSTUME_PARTICLES <= (int)MOST_PARTICLES, "the solver must hold them all");

/* A particle at the top of the cape has a mass of 1. */
#define SHEAR_COMPLIANCE 4e-4F
#define CAPE_BEND_COMPLIANCE 1.2e-3F
#define FOLD_COMPLIANCE 2.5e-3F
#define BRAID_BEND_COMPLIANCE 1e-4F
#define PLEAT_DEPTH 0.022F /* at the hem */
#define BRAID_MASS 2.0F

/* Decelerations: for each m/s through the air, and for its square across the cloth. */
#define LINEAR_DRAG 1.5F
#define CROSS_DRAG 2.6F

enum {
    PLEATS = 5,
    PINNED_IN_BRAID = 2 /* the second sets the way that it leaves the head */
};

/* Joins two particles at the distance that they have in the cut. */
static void add_distance(xpbd_model *model, int a, int b, float compliance) {
    if (model->inverse_masses[a] + model->inverse_masses[b] > 0)
        model->distances[model->distance_count++] = (distance_constraint){
            (uint16_t)a, (uint16_t)b, length(minus(model->rest[a], model->rest[b])), compliance};
}

static void add_bend(xpbd_model *model, int middle, int stride, float compliance) {
    if (model->inverse_masses[middle + stride] > 0)
        model->bends[model->bend_count++] = (bend_constraint){
            (uint16_t)(middle - stride), (uint16_t)middle, (uint16_t)(middle + stride), compliance};
}

/* 1 on a ridge and -1 in a groove. The braid lies in the middle groove. */
static float pleat(int column) {
    return -cosf(2 * PI * PLEATS * ((float)column / (CAPE_COLUMNS - 1) - 0.5F));
}

/* The yoke curves from the collar over the shoulder blades, and the rest flares from there. Pleats
 * give it more cloth. */
static ln_vec3 cape_cut(int row, int column) {
    float across = 2 * (float)column / (CAPE_COLUMNS - 1) - 1, edge = across * across;
    ln_vec3 seam = {-0.145F + 0.045F * edge * edge, 1.43F + 0.02F * edge, 0.215F * across};
    if (row < YOKE_ROWS - 1) {
        float share = (float)row / (YOKE_ROWS - 1);
        return plus(lerp(collar_point(1.35F * across), seam, share), (ln_vec3){-0.03F, 0.07F, 0},
                    share * (1 - share));
    }
    float flare = 0.33F + 0.06F * pleat(column);
    ln_vec3 way = {-flare * cosf(across), -sqrtf(1 - flare * flare), flare * sinf(across)};
    return plus(seam, way, CAPE_LENGTH * (float)(row + 1 - YOKE_ROWS) / (CAPE_ROWS - YOKE_ROWS));
}

static void cut_cape(xpbd_model *model) {
    for (int i = 0; i < CAPE_PARTICLES; i++) {
        int row = i / CAPE_COLUMNS;
        model->rest[i] = cape_cut(row, i % CAPE_COLUMNS);
        /* A lighter hem strains the top less, and flicks more. */
        model->inverse_masses[i] = row < YOKE_ROWS ? 0 : 1 + 2 * (float)row / CAPE_ROWS;
    }
    for (int i = 0; i < CAPE_PARTICLES - CAPE_COLUMNS; i++) {
        if (i % CAPE_COLUMNS > 0)
            add_distance(model, i, i + CAPE_COLUMNS - 1, SHEAR_COMPLIANCE);
        if (i % CAPE_COLUMNS < CAPE_COLUMNS - 1)
            add_distance(model, i, i + CAPE_COLUMNS + 1, SHEAR_COMPLIANCE);
        if (i >= CAPE_COLUMNS)
            add_bend(model, i, CAPE_COLUMNS, CAPE_BEND_COMPLIANCE);
    }
    /* Column by column, so that no constraint waits for the result of the one before it. */
    for (int column = 1; column < CAPE_COLUMNS; column++) {
        for (int i = CAPE_COLUMNS + column; i < CAPE_PARTICLES; i += CAPE_COLUMNS) {
            add_distance(model, i - 1, i, 0);
            if (column < CAPE_COLUMNS - 1)
                add_bend(model, i, 1, FOLD_COMPLIANCE);
        }
    }
    for (int i = CAPE_COLUMNS; i < CAPE_PARTICLES; i++)
        add_distance(model, i - CAPE_COLUMNS, i, 0);
}

static void cut_braid(xpbd_model *model) {
    for (int link = 0; link < BRAID_PARTICLES; link++) {
        int i = CAPE_PARTICLES + link;
        ln_vec3 way = link < PINNED_IN_BRAID ? (ln_vec3){-1, 0, 0} : (ln_vec3){-0.6F, -0.8F, 0};
        model->rest[i] =
            link ? plus(model->rest[i - 1], way, BRAID_LENGTH / (BRAID_PARTICLES - 1)) : BRAID_ROOT;
        model->inverse_masses[i] = link < PINNED_IN_BRAID ? 0 : 1 / BRAID_MASS;
        if (link >= PINNED_IN_BRAID) {
            add_distance(model, i - 1, i, 0);
            add_bend(model, i - 1, 1, BRAID_BEND_COMPLIANCE);
        }
    }
}

void cut_costume(xpbd_model *model) {
    model->particle_count = COSTUME_PARTICLES;
    model->thickness = 0.045F; /* too much to slip between the cape's particles */
    model->margin = 0.02F;
    cut_cape(model);
    cut_braid(model);
}

static ln_vec3 worn_at(const xpbd_model *model, const body_pose *pose, int particle) {
    return transformed(particle < CAPE_PARTICLES ? &pose->chest : &pose->head,
                       model->rest[particle]);
}

void put_on_costume(const xpbd_model *model, const body_pose *pose, xpbd_state *state) {
    for (int i = 0; i < COSTUME_PARTICLES; i++) {
        state->positions[i] = worn_at(model, pose, i);
        state->velocities[i] = (ln_vec3){0};
    }
}

static ln_vec3 cape_normal(const ln_vec3 *at, int i) {
    int column = i % CAPE_COLUMNS, below = i + CAPE_COLUMNS < CAPE_PARTICLES ? i + CAPE_COLUMNS : i;
    ln_vec3 across = minus(at[i + (column < CAPE_COLUMNS - 1)], at[i - (column > 0)]);
    return normalized(cross(minus(at[below], at[i - CAPE_COLUMNS]), across));
}

/* The eddies that a runner sheds, as waves that travel down the cape. This is the air's speed
 * across the cloth, for each m/s of the runner's, so the air is still around one who stands. */
static float wake(int particle, float time) {
    int row = particle / CAPE_COLUMNS;
    float down = (float)row / CAPE_ROWS, across = (float)(particle % CAPE_COLUMNS) / CAPE_COLUMNS;
    return down * (0.55F * sinf(9 * down + 3 * across - 19 * time) +
                   0.35F * sinf(13 * down - 8 * across - 27 * time));
}

/* The pleats are pressed in: this force moves the rest shape of a bend constraint off the flat. */
static void press_pleat(const xpbd_model *model, xpbd_state *state, int i, ln_vec3 normal) {
    int row = i / CAPE_COLUMNS, column = i % CAPE_COLUMNS;
    if (column == 0 || column == CAPE_COLUMNS - 1)
        return;
    float force = PLEAT_DEPTH * (float)row / CAPE_ROWS * pleat(column) / FOLD_COMPLIANCE;
    for (int side = -1; side <= 1; side++)
        state->velocities[i + side] =
            plus(state->velocities[i + side], normal,
                 (side ? -0.5F : 1) * force * model->inverse_masses[i] * STEP);
}

void step_costume(const xpbd_model *model, const body_pose *before, const body_pose *after,
                  float time, xpbd_state *state) {
    ln_vec3 travel = minus(worn_at(model, after, 0), worn_at(model, before, 0));
    float speed = length(travel) / STEP;
    for (int i = 0; i < COSTUME_PARTICLES; i++) {
        ln_vec3 *velocity = &state->velocities[i];
        if (model->inverse_masses[i] == 0) {
            *velocity = scaled(minus(worn_at(model, after, i), state->positions[i]), 1 / STEP);
            continue;
        }
        *velocity = scaled(*velocity, 1 - LINEAR_DRAG * STEP);
        if (i < CAPE_PARTICLES) {
            ln_vec3 normal = cape_normal(state->positions, i);
            float flow = speed * wake(i, time) - dot(*velocity, normal);
            *velocity = plus(*velocity, normal, flow * saturate(CROSS_DRAG * fabsf(flow) * STEP));
            press_pleat(model, state, i, normal);
        }
    }
    xpbd_step(model, state, before->capsules, after->capsules, BODY_CAPSULES);
}
