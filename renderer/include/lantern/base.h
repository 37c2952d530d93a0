/* Lantern's renderer: the conventions, error type and value types that its headers share.
 *
 * Space is right-handed with +Y up, in metres, seconds and radians. Matrices are column-major and
 * multiply column vectors. Cameras and lights look along their -Z. Front faces are
 * counter-clockwise. Texture coordinate (0, 0) is an image's top left corner.
 *
 * Objects are made from desc structs, in which zero means the default given beside the field.
 * A vector or colour takes its default only when all of it is zero. In a copy of what a `get`
 * returned, the defaults are already filled in, so a value that you change to zero stays zero. In a
 * desc that you write yourself, LN_ZERO asks for zero.
 *
 * What a desc points to is copied, unless its comment says otherwise. Strings and paths are UTF-8.
 * A pointer that is an argument may be NULL only where that is said, and in a destroy.
 *
 * Compile against the headers of the library that you link; CHANGELOG.md has any upgrade steps.
 * Structs gain members and enums gain values, so start every struct from zero, and expect error
 * codes that you do not know.
 */
#ifndef LANTERN_BASE_H
#define LANTERN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release of these headers: 10000 major + 100 minor + patch. */
#define LN_VERSION 10000

typedef enum ln_result {
    LN_OK,
    LN_ERROR_INVALID_ARGUMENT, /* a desc or an id is wrong */
    LN_ERROR_OUT_OF_MEMORY,    /* out of memory, on the host or the device */
    LN_ERROR_FILE,             /* a file can't be opened, read or written */
    LN_ERROR_FORMAT,           /* a file is malformed */
    LN_ERROR_UNSUPPORTED,      /* a file or a setting needs something that we lack */
    LN_ERROR_DEVICE,           /* the RHI refused a call */
    LN_ERROR_CANCELLED,        /* a progress callback asked to stop */
    LN_ERROR_DEVICE_LOST,      /* destroy the device and all that uses it; scenes stay good */
    LN_ERROR_OUTSIDE, /* a file names another that lies outside its folders: see <lantern/load.h> */
} ln_result;

/* A function that can fail returns false, NULL or a null id, and fills its last argument, which may
 * be NULL. Success leaves it untouched. */
typedef struct ln_error {
    ln_result code;
    char message[1020]; /* one line of UTF-8: the file, the place and the cause */
} ln_error;

/* Zero, for a field in which plain 0 means a default. It is negative zero: equal to 0, with other
 * bits. */
#define LN_ZERO (-0.0F)

/* A computed value for such a field: `value`, with 0 turned into LN_ZERO. A compiler in fast-math
 * mode may drop a zero's sign, so there write ln_exact(0) for LN_ZERO. */
float ln_exact(float value);

/* How a struct that came from a `get` remembers that its defaults are filled in. The scene sets it,
 * and you leave it alone. A struct within another has its own, so you can replace just that one. */
typedef uint32_t ln_filled;

typedef struct ln_vec2 {
    float x, y;
} ln_vec2;

typedef struct ln_vec3 {
    float x, y, z;
} ln_vec3;

typedef struct ln_vec4 {
    float x, y, z, w;
} ln_vec4;

/* A unit quaternion. Default: no rotation. */
typedef struct ln_quat {
    float x, y, z, w;
} ln_quat;

/* In the scene's colour space, with straight alpha. May exceed 1. */
typedef struct ln_color {
    float r, g, b, a;
} ln_color;

/* Translation is in m[12], m[13] and m[14]. */
typedef struct ln_mat4 {
    float m[16];
} ln_mat4;

/* Scales, then rotates, then moves. */
typedef struct ln_transform {
    ln_vec3 position;
    ln_quat rotation;
    ln_vec3 scale; /* default 1, 1, 1 */
    ln_filled filled;
} ln_transform;

/* Empty when min.x > max.x. */
typedef struct ln_bounds {
    ln_vec3 min, max;
} ln_bounds;

typedef struct ln_range {
    float min, max;
} ln_range;

typedef struct ln_scene ln_scene;

/* Ids of a scene's objects. Zero is null. An id goes stale when its object is destroyed: functions
 * then refuse it, and objects that refer to it behave as if it were null. */
/* clang-format off */
typedef struct ln_image { uint32_t id; } ln_image;
typedef struct ln_material { uint32_t id; } ln_material;
typedef struct ln_mesh { uint32_t id; } ln_mesh;
typedef struct ln_node { uint32_t id; } ln_node;
typedef struct ln_skin { uint32_t id; } ln_skin;
typedef struct ln_instance { uint32_t id; } ln_instance;
typedef struct ln_light { uint32_t id; } ln_light;
typedef struct ln_camera { uint32_t id; } ln_camera;
typedef struct ln_clip { uint32_t id; } ln_clip;
typedef struct ln_billboard { uint32_t id; } ln_billboard;
typedef struct ln_emitter { uint32_t id; } ln_emitter;
typedef struct ln_fog_area { uint32_t id; } ln_fog_area;
typedef struct ln_lamp { uint32_t id; } ln_lamp;
typedef struct ln_decal { uint32_t id; } ln_decal;
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
