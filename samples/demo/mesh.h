/* Triangle meshes from boxes, lathed and swept profiles. Front faces are counter-clockwise. */
#ifndef DEMO_MESH_H
#define DEMO_MESH_H

#include "output.h"
#include "vector.h"

enum {
    MAX_PARTS = 6
};

typedef struct vertex {
    vec position, normal;
    double u, v; /* v = 0 is the top of the image */
} vertex;

/* The triangles of one material. */
typedef struct part {
    const char *material;
    const char *name; /* default: the material's */
    double tile;      /* metres to a texture width; 0 stretches the texture over each grid */
    vec origin;       /* where shapes are added, after turning them by `yaw` */
    double yaw;
    vertex *vertices;
    int (*triangles)[3];
    int vertex_count, triangle_count;
} part;

/* A model's parts end at the first without a material. */
typedef struct model {
    const char *name;
    part parts[MAX_PARTS];
} model;

const part *parts_end(const model *shape);

/* A repeated point makes a crease. */
typedef struct profile {
    const vec *points;
    int count;
} profile;

#define PROFILE(...) ((profile){(const vec[]){__VA_ARGS__}, COUNT_OF(((const vec[]){__VA_ARGS__}))})

/* A smooth sheet. From its front, columns run to the right and rows upwards. */
void add_grid(part *to, const vec *points, int columns, int rows);

/* Flat, with the texture projected along the nearest axis. */
void add_quad(part *to, vec a, vec b, vec c, vec d);
void add_box(part *to, vec low, vec high);

/* Turns (radius, height) points, listed upwards, about the vertical through `foot`. */
void add_lathe(part *to, vec foot, profile outline, int sides);

/* Carries a section along a flat path, mitring corners. The section's x lies along `side`, the
 * normal of the path's plane, and its y along side × tangent. It is listed clockwise. */
void add_sweep(part *to, profile path, vec side, profile section);
void add_tube(part *to, profile path, vec side, double half_depth, double half_width);

const char *part_name(const part *of);
void free_model(model *shape);

#endif
