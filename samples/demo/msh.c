/* The game's binary mesh cache, version 7, without bones or animations. */
#include <stdlib.h>
#include <string.h>

#include "model_files.h"

enum {
    MAGIC = 0x76034569,
    VERSION = 7
};

typedef enum stream {
    NORMALS = 0,
    POSITIONS = 1,
    TANGENTS = 4,
    UVS = 5
} stream;

static void put_floats(buffer *out, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        float value = (float)values[i];
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_u32(out, bits);
    }
}

static void put_identity(buffer *out) {
    put_floats(out, (const double[16]){[0] = 1, [5] = 1, [10] = 1, [15] = 1}, 16);
}

/* The directions in which u and v grow at each vertex. */
typedef struct uv_axes {
    vec u, v;
} uv_axes;

static uv_axes *find_uv_axes(const part *shape) {
    size_t size = sizeof(uv_axes) * shape->vertex_count;
    uv_axes *axes = memset(resize(NULL, size), 0, size);
    for (int i = 0; i < shape->triangle_count; i++) {
        const int *corners = shape->triangles[i];
        vertex a = shape->vertices[corners[0]], b = shape->vertices[corners[1]],
               c = shape->vertices[corners[2]];
        vec ab = subtract(b.position, a.position), ac = subtract(c.position, a.position);
        double sign = copysign(1, (b.u - a.u) * (c.v - a.v) - (c.u - a.u) * (b.v - a.v));
        for (int corner = 0; corner < 3; corner++) {
            uv_axes *sum = &axes[corners[corner]];
            sum->u = advance(sum->u, advance(scale(ab, c.v - a.v), ac, a.v - b.v), sign);
            sum->v = advance(sum->v, advance(scale(ac, b.u - a.u), ab, a.u - c.u), sign);
        }
    }
    return axes;
}

static void put_stream(buffer *out, const part *shape, const uv_axes *axes, stream meaning) {
    int components = meaning == POSITIONS || meaning == TANGENTS ? 4 : 3;
    put_u32(out, meaning); /* and, in the upper half, format 0: floats */
    put_u32(out, 0);
    put_u32(out, components);
    for (int i = 0; i < shape->vertex_count; i++) {
        vertex at = shape->vertices[i];
        vec value = meaning == NORMALS ? at.normal
                    : meaning == UVS   ? VEC(at.u, at.v, 0)
                                       : at.position;
        double w = 1;
        if (meaning == TANGENTS) {
            value = unit(advance(axes[i].u, at.normal, -dot(axes[i].u, at.normal)));
            w = copysign(1, dot(cross(at.normal, value), axes[i].v));
        }
        put_floats(out, (const double[]){XYZ(value), w}, components);
    }
}

static void put_submesh(buffer *out, const part *shape) {
    static const stream streams[] = {POSITIONS, NORMALS, UVS, TANGENTS};
    put(out, "%s%ctextures/%s.mat%c", part_name(shape), 0, shape->material, 0);
    put_identity(out);
    put_floats(out, (const double[]){1, 1, 1}, 3);
    put(out, "%c", part_name(shape)[0] == '_' ? 1 : 0); /* a collider */
    put_u32(out, 0);                                    /* collision shapes */
    put_u32(out, 0);                                    /* bone weights */
    put_u32(out, shape->vertex_count);
    put_u32(out, COUNT_OF(streams));
    uv_axes *axes = find_uv_axes(shape);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        put_stream(out, shape, axes, streams[i]);
    free(axes);
    put_u32(out, 3 * shape->triangle_count);
    for (int i = 0; i < shape->triangle_count; i++)
        for (int corner = 2; corner >= 0; corner--) /* clockwise */
            put_u32(out, shape->triangles[i][corner]);
}

void save_msh(model *shape) {
    buffer out = {0}, nodes = {0};
    for (const part *each = shape->parts; each < parts_end(shape); each++) {
        put(&nodes, "%s%c", part_name(each), 0);
        put_identity(&nodes);
        put_u32(&nodes, 0); /* flags */
        put_u32(&nodes, 0); /* children */
    }
    put_u32(&out, MAGIC);
    put_u32(&out, VERSION);
    put_u32(&out, (uint32_t)(parts_end(shape) - shape->parts));
    put_u32(&out, 0);   /* animations */
    put(&out, "%c", 0); /* not skinned */
    put_u32(&out, (uint32_t)(parts_end(shape) - shape->parts));
    put_all(&out, &nodes);
    for (const part *each = shape->parts; each < parts_end(shape); each++)
        put_submesh(&out, each);
    put_u32(&out, 0); /* animations */
    save(&out, "models/%s.msh", shape->name);
    free_model(shape);
}
