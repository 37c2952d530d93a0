/* Billboards, particles and decals. <lantern/scene.h> includes this and explains the verbs. */
#ifndef LANTERN_EFFECTS_H
#define LANTERN_EFFECTS_H

#include <lantern/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Billboards ------------------------------------------------------------------------------ */

typedef enum ln_billboard_facing {
    LN_BILLBOARD_POINT, /* faces the camera's position */
    LN_BILLBOARD_AXIS,  /* turns towards it about its own Y */
    LN_BILLBOARD_FIXED, /* keeps its node's transform, and shows both sides */
} ln_billboard_facing;

/* A quad centred on its node, in XY. U grows with X and V with Y. */
typedef struct ln_billboard_desc {
    const char *name;
    ln_node node;
    ln_material material;
    ln_billboard_facing facing;
    ln_vec2 size;             /* full extents; default 1, 1 */
    ln_color color;           /* default opaque white */
    float toward_camera;      /* metres */
    bool halo;                /* fades as a box at its node is hidden or leaves the screen */
    ln_vec3 halo_source_size; /* that box's full extents; default 1, 1, 1 */
    ln_light light;           /* whose current colour multiplies its own */
    ln_lamp lamp;             /* which it is part of */
    ln_filled filled;
    uint32_t layers; /* as in ln_instance_desc */
} ln_billboard_desc;

ln_billboard ln_billboard_create(ln_scene *scene, const ln_billboard_desc *desc, ln_error *error);
bool ln_billboard_set(ln_scene *scene, ln_billboard billboard, const ln_billboard_desc *desc,
                      ln_error *error);
const ln_billboard_desc *ln_billboard_get(const ln_scene *scene, ln_billboard billboard);
ln_billboard ln_billboard_find(const ln_scene *scene, const char *name);
ln_billboard ln_billboard_next(const ln_scene *scene, ln_billboard after);
void ln_billboard_destroy(ln_scene *scene, ln_billboard billboard);

/* ---- Particles ------------------------------------------------------------------------------- */

/* A random vector: from a box, or (0, length, 0) turned about X and then about Y. */
typedef struct ln_spread {
    bool spherical;
    ln_bounds box;
    ln_range length, about_x, about_y;
} ln_spread;

/* Over a particle's life, a value runs from its start to its middle, which it reaches at the
 * fraction `reach` and keeps for `hold`, and then to its end. */
typedef struct ln_life_curve {
    float reach, hold;
} ln_life_curve;

typedef enum ln_particle_facing {
    LN_PARTICLE_SCREEN, /* upright on the screen */
    LN_PARTICLE_STREAK, /* stretched along its motion */
    LN_PARTICLE_FLAT,   /* in the emitter's XZ plane */
} ln_particle_facing;

/* Each particle draws its own values from the ranges, by the scene's seed. */
typedef struct ln_emitter_desc {
    const char *name;
    ln_node node;
    ln_material material;
    ln_lamp lamp; /* which it is part of */

    uint32_t max_particles; /* default 1 */
    float rate;             /* particles a second; default 1 */
    bool respawn;           /* the dead start again; otherwise max_particles is the total */
    ln_range life;          /* seconds; default 1 */
    double start;           /* the scene time at which it begins */
    float warm_up;          /* seconds that have already passed by then */
    ln_range pause_length, pause_interval;

    bool local; /* particles follow the node after their birth */
    ln_spread position, velocity;
    bool velocity_turns_with_node;
    ln_bounds acceleration;
    ln_vec3 gravity;
    float radial_gravity; /* away from the emitter */
    ln_range max_speed;   /* 0: no limit */
    ln_range drag;        /* the share of its speed left after a second; 0: no drag */
    bool spins;           /* from a random angle */
    bool spin_by_speed;   /* `spin` is per metre instead of per second */
    ln_range spin;
    ln_bounds revolution; /* radians a second about the emitter's axes */

    ln_particle_facing facing;
    /* Half extents; square if both y are 0. Default: the other's, or 1, 1. */
    ln_vec2 min_size, max_size;
    float size_keys[3]; /* factors at start, middle and end; default 1, 1, 1 */
    ln_life_curve size_curve;
    ln_color min_color, max_color; /* default: the other's, or opaque white */
    ln_color color_keys[3];        /* factors; default opaque white */
    ln_life_curve color_curve;
    bool alpha_scales_color;
    ln_range fade_in, fade_out; /* camera distances over which alpha rises, and falls; 0: never */

    uint32_t atlas_columns, atlas_rows; /* default 1 */
    bool atlas_animates;                /* over the life; otherwise one cell at random */
    ln_filled filled;
    uint32_t layers; /* as in ln_instance_desc */
} ln_emitter_desc;

ln_emitter ln_emitter_create(ln_scene *scene, const ln_emitter_desc *desc, ln_error *error);
bool ln_emitter_set(ln_scene *scene, ln_emitter emitter, const ln_emitter_desc *desc,
                    ln_error *error);
const ln_emitter_desc *ln_emitter_get(const ln_scene *scene, ln_emitter emitter);
ln_emitter ln_emitter_find(const ln_scene *scene, const char *name);
ln_emitter ln_emitter_next(const ln_scene *scene, ln_emitter after);
void ln_emitter_destroy(ln_scene *scene, ln_emitter emitter);

/* ---- Decals ---------------------------------------------------------------------------------- */

/* Projects a material's base colour along its node's -Z, onto the opaque surfaces within a box
 * around the node. It changes their colour before they are lit, by the material's `blend`. It fades
 * out on surfaces that turn away from it. U grows with X, and V against Y. */
typedef struct ln_decal_desc {
    const char *name;
    ln_node node;
    ln_material material;
    ln_vec3 size;    /* the box's full extents; default 1, 1, 1 */
    ln_color color;  /* multiplies the base colour; default opaque white */
    int32_t order;   /* those of a higher order lie on top */
    uint32_t layers; /* as in ln_instance_desc */
    ln_filled filled;
} ln_decal_desc;

ln_decal ln_decal_create(ln_scene *scene, const ln_decal_desc *desc, ln_error *error);
bool ln_decal_set(ln_scene *scene, ln_decal decal, const ln_decal_desc *desc, ln_error *error);
const ln_decal_desc *ln_decal_get(const ln_scene *scene, ln_decal decal);
ln_decal ln_decal_find(const ln_scene *scene, const char *name);
ln_decal ln_decal_next(const ln_scene *scene, ln_decal after);
void ln_decal_destroy(ln_scene *scene, ln_decal decal);

#ifdef __cplusplus
}
#endif

#endif
