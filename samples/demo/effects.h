/* Lights, billboards and particle systems, which maps and entities write alike. */
#ifndef DEMO_EFFECTS_H
#define DEMO_EFFECTS_H

#include "output.h"
#include "vector.h"

/* The light keeps its colour for a while, then fades to another and back. */
typedef struct flicker {
    vec other_color;
    double own_seconds[2], other_seconds[2], fade_seconds[2]; /* least and most */
} flicker;

typedef struct light {
    const char *name;
    vec position, color;
    double radius, specular;
    const char *falloff, *gobo; /* textures */
    const flicker *flicker;
    vec direction; /* makes it a spot */
    double fov, near_plane;
    const char *shadows; /* Low, Medium or High */
} light;

typedef struct billboard {
    const char *material;
    vec position, color;
    double width, height;
    vec axis;      /* if set, it turns about this alone */
    bool is_fixed; /* it doesn't turn, and faces along `yaw` */
    double yaw;
    double halo_source; /* if set, it fades as a cube of this size is hidden */
    const char *light;  /* whose colour it follows */
} billboard;

/* Opens an element, leaving room for more attributes. Without a name, the tag makes one. */
void put_placed(buffer *out, const char *tag, const char *name, vec position, vec rotation);

void put_light(buffer *out, const light *desc);
void put_box_light(buffer *out, vec low, vec high, vec color, bool adds);
void put_billboard(buffer *out, const billboard *desc);
void put_particles(buffer *out, const char *system, vec position);

#endif
