/* Lights, lamps, the sky and fog. <lantern/scene.h> includes this and explains the verbs. */
#ifndef LANTERN_LIGHTING_H
#define LANTERN_LIGHTING_H

#include <lantern/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Lights ---------------------------------------------------------------------------------- */

typedef enum ln_light_kind {
    LN_LIGHT_POINT,
    LN_LIGHT_SPOT,
    LN_LIGHT_DIRECTIONAL,
    LN_LIGHT_BOX, /* adds albedo times its colour to everything in an axis-aligned box */
} ln_light_kind;

typedef enum ln_falloff {
    /* glTF's: intensity is in candela (lux for a directional light), fading out at `range`. */
    LN_FALLOFF_INVERSE_SQUARE,
    /* Amnesia's: a white surface facing the light shows colour times intensity times
     * falloff_ramp(distance^2 / range^2). A spot is a pyramid rather than a cone. */
    LN_FALLOFF_RAMP,
} ln_falloff;

/* The light starts on, then alternates with its off state. Each time is drawn from its range. */
typedef struct ln_flicker {
    bool enabled;
    ln_vec3 off_color;
    float off_specular;
    float off_range; /* default: the light's own */
    ln_range on_seconds, off_seconds;
    ln_range fade_on_seconds, fade_off_seconds; /* the linear fade that precedes each state */
    ln_filled filled;
} ln_flicker;

/* A light takes its position and direction from its node, and ignores the node's scale. */
typedef struct ln_light_desc {
    const char *name;
    ln_node node; /* default: the origin */
    ln_light_kind kind;
    ln_falloff falloff;
    ln_vec3 color;   /* default white */
    float intensity; /* default 1 */
    float specular;  /* scales the highlights; default 1 */
    float range;     /* default: where it becomes too faint to see; 1 with LN_FALLOFF_RAMP */

    float inner_angle; /* from a spot's axis to where it starts to fade */
    float outer_angle; /* to its edge (the top edge of a pyramid); default pi / 4 */
    float aspect;      /* a pyramid's width over its height; default 1 */
    float near_plane;  /* where a pyramid starts; default 0.1 */

    ln_image falloff_ramp; /* R, from left to right; default: a smooth curve from 1 to 0 */
    ln_image cone_ramp;    /* the same, from a pyramid's axis to outer_angle; unused with a gobo */
    /* Projected by a spot, its top row towards -Y. A point light takes a cube, or shows a flat
     * image on all six faces. */
    ln_image gobo;

    ln_vec3 box_size;  /* full extents; default 1, 1, 1 */
    bool box_replaces; /* the brightest of the replacing boxes counts, not their sum */

    bool cast_shadows;
    bool no_static_casters, no_dynamic_casters; /* see ln_instance_desc.dynamic */
    uint32_t shadow_size;                       /* texels a side; default 1024 */

    bool hidden;
    ln_flicker flicker;
    ln_lamp lamp; /* which it is part of */
    ln_filled filled;
} ln_light_desc;

ln_light ln_light_create(ln_scene *scene, const ln_light_desc *desc, ln_error *error);
bool ln_light_set(ln_scene *scene, ln_light light, const ln_light_desc *desc, ln_error *error);
const ln_light_desc *ln_light_get(const ln_scene *scene, ln_light light);
ln_light ln_light_find(const ln_scene *scene, const char *name);
ln_light ln_light_next(const ln_scene *scene, ln_light after);
void ln_light_destroy(ln_scene *scene, ln_light light);

/* ---- Lamps ----------------------------------------------------------------------------------- */

/* A switch for the lights, instances, billboards and emitters that name it. While it is out, its
 * lights take the off state, its instances emit nothing, and its billboards and particles go. */
typedef struct ln_lamp_desc {
    const char *name;
    bool out;
    ln_vec3 off_color;
    float off_specular;
    float off_range; /* default: each light's own */
    /* While it is lit, this light gains connection_amount of the colour of the lamp's first. */
    ln_light connected_light;
    float connection_amount;
    bool connection_steady;   /* without the flicker */
    bool connection_specular; /* the specular strength too */
    ln_filled filled;
} ln_lamp_desc;

ln_lamp ln_lamp_create(ln_scene *scene, const ln_lamp_desc *desc, ln_error *error);
bool ln_lamp_set(ln_scene *scene, ln_lamp lamp, const ln_lamp_desc *desc, ln_error *error);
const ln_lamp_desc *ln_lamp_get(const ln_scene *scene, ln_lamp lamp);
ln_lamp ln_lamp_find(const ln_scene *scene, const char *name);
ln_lamp ln_lamp_next(const ln_scene *scene, ln_lamp after);
void ln_lamp_destroy(ln_scene *scene, ln_lamp lamp);
/* Lights it or puts it out. Returns false for a stale id. */
bool ln_lamp_toggle(ln_scene *scene, ln_lamp lamp);
/* The lamp that a ray points at within `reach` metres, or null. */
ln_lamp ln_lamp_pick(const ln_scene *scene, ln_vec3 origin, ln_vec3 direction, float reach);

/* What the viewer carries. Each evaluation places `node` in front of the view, swinging it. */
typedef struct ln_hand_lantern {
    ln_node node;   /* a root node, with the lantern's lights and meshes below it; null: none */
    ln_vec3 offset; /* in the view's space */
    bool hidden;
    float walked; /* metres so far, which set the phase of the swing */
    float pace;   /* metres a second, which sets its size */
} ln_hand_lantern;

/* NULL: none. */
bool ln_scene_set_hand_lantern(ln_scene *scene, const ln_hand_lantern *lantern, ln_error *error);
/* Valid until the scene next changes. */
const ln_hand_lantern *ln_scene_get_hand_lantern(const ln_scene *scene);

/* ---- Sky and fog ----------------------------------------------------------------------------- */

/* Blends towards color by color.a clamp((depth - start) / (end - start), 0, 1)^exponent. */
typedef struct ln_fog {
    ln_color color; /* no fog while its alpha is 0 */
    float start, end;
    float exponent; /* default 1 */
    ln_filled filled;
} ln_fog;

typedef enum ln_color_space {
    LN_COLOR_LINEAR,  /* colour textures are decoded; the picture is tone mapped and encoded */
    LN_COLOR_DISPLAY, /* Amnesia's: stored values are lit, clamped and shown as they are */
} ln_color_space;

/* An image here is a cube, or a panorama in which direction d is at
 * u = 0.5 + atan2(d.z, d.x) / 2 pi, v = acos(d.y) / pi. */
typedef struct ln_environment {
    ln_color_space color_space;
    ln_image light;        /* lights the scene from every direction */
    float light_intensity; /* default 1 */
    ln_vec3 ambient;       /* a uniform radiance, added to it */
    ln_image sky;          /* the background */
    ln_color sky_color;    /* multiplies `sky`; default white, or transparent black without one */
    ln_fog fog;            /* the sky stays clear of it */
    bool fog_culls;        /* nothing is drawn beyond the end of an opaque fog */
    ln_filled filled;
} ln_environment;

/* NULL: the defaults. */
bool ln_scene_set_environment(ln_scene *scene, const ln_environment *environment, ln_error *error);
/* With the defaults filled in; valid until the scene next changes. */
const ln_environment *ln_scene_get_environment(const ln_scene *scene);

/* Fog in the unit cube centred on a node. Depth counts from where a ray enters it. */
typedef struct ln_fog_area_desc {
    const char *name;
    ln_node node;
    ln_fog fog;
    bool endless_from_outside, endless_from_inside; /* depth doesn't stop at its far side */
} ln_fog_area_desc;

ln_fog_area ln_fog_area_create(ln_scene *scene, const ln_fog_area_desc *desc, ln_error *error);
bool ln_fog_area_set(ln_scene *scene, ln_fog_area area, const ln_fog_area_desc *desc,
                     ln_error *error);
const ln_fog_area_desc *ln_fog_area_get(const ln_scene *scene, ln_fog_area area);
ln_fog_area ln_fog_area_find(const ln_scene *scene, const char *name);
ln_fog_area ln_fog_area_next(const ln_scene *scene, ln_fog_area after);
void ln_fog_area_destroy(ln_scene *scene, ln_fog_area area);

#ifdef __cplusplus
}
#endif

#endif
