// The game's binary caches of meshes (.msh) and animations (.anm).
#include "formats/hpl2/model.h"

#include <string.h>

enum {
    MAGIC = 0x76034569,
    VERSION = 7,
    MATRIX_BYTES = 64,
    COLLIDER_BYTES = 2 + MATRIX_BYTES + 12 + 1,
    WEIGHT_BYTES = 12,
};
enum {
    STREAM_NORMAL = 0,
    STREAM_POSITION = 1,
    STREAM_TANGENT = 4,
    STREAM_UV = 5
};
enum {
    FORMAT_FLOAT,
    FORMAT_INT,
    FORMAT_BYTE
};

// After a failure every read gives zero, so a record is checked once, at its end.
typedef struct reader {
    const uint8_t *bytes;
    size_t size;
    size_t offset;
    bool failed;
    ln_hpl_model *model;
    uint32_t bone_count;
    ln_error *error;
} reader;

static bool reject(reader *in, const char *why) {
    if (!in->failed)
        ln_fail_format(in->error, "byte %zu: %s", in->offset, why);
    in->failed = true;
    return false;
}

static const uint8_t *take(reader *in, uint64_t size) {
    if (size > in->size - in->offset)
        reject(in, "the file is cut off");
    if (in->failed)
        return NULL;
    in->offset += (size_t)size;
    return in->bytes + in->offset - size;
}

static uint32_t u32_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static float float_at(const uint8_t *bytes) {
    uint32_t bits = u32_at(bytes);
    float value;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 0;
}

static uint32_t read_integer(reader *in, size_t size) {
    const uint8_t *bytes = take(in, size);
    uint32_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

// A count of records, each at least `record_size` bytes, which the rest of the file must hold.
static uint32_t read_count(reader *in, size_t record_size) {
    uint32_t count = read_integer(in, 4);
    if ((uint64_t)count * record_size > in->size - in->offset)
        reject(in, "the file is cut off");
    return in->failed ? 0 : count;
}

static void read_floats(reader *in, float *values, size_t count) {
    const uint8_t *bytes = take(in, count * 4);
    for (size_t i = 0; i < count; i++)
        values[i] = bytes ? float_at(bytes + i * 4) : 0;
}

static const char *read_string(reader *in) {
    const uint8_t *start = in->bytes + in->offset;
    const uint8_t *end = memchr(start, 0, in->size - in->offset);
    return take(in, end ? (uint64_t)(end - start) + 1 : UINT64_MAX) ? (const char *)start : "";
}

static bool read_header(reader *in) {
    if (read_integer(in, 4) != MAGIC)
        return reject(in, "not one of Amnesia's mesh or animation caches");
    if (read_integer(in, 4) != VERSION)
        return reject(in, "only version 7 is supported");
    return true;
}

static bool read_nodes(reader *in, bool are_bones, uint32_t parent, uint32_t depth) {
    if (depth > LN_HPL_MAX_NODE_DEPTH)
        return reject(in, "nodes are nested too deeply");
    for (uint32_t left = read_count(in, MATRIX_BYTES); left > 0; left--) {
        const char *name = read_string(in);
        if (are_bones)
            read_string(in);
        mat4 local;
        read_floats(in, (float *)local, 16);
        glm_mat4_transpose(local);
        if (!are_bones)
            read_integer(in, 4);
        if (in->failed || !ln_hpl_add_node(in->model, name, parent, local, in->error) ||
            !read_nodes(in, are_bones, in->model->nodes.count - 1, depth + 1))
            return false;
    }
    return !in->failed;
}

static bool read_stream(reader *in, ln_hpl_submesh *submesh) {
    uint32_t meaning = read_integer(in, 2);
    uint32_t format = read_integer(in, 2);
    read_integer(in, 4);
    uint32_t components = read_integer(in, 4);
    if (format > FORMAT_BYTE || components > 16)
        return reject(in, "a vertex stream has an unknown format");
    size_t stride = (size_t)components * (format == FORMAT_BYTE ? 1 : 4);
    const uint8_t *bytes = take(in, (uint64_t)submesh->vertex_count * stride);
    size_t width = meaning == STREAM_UV                                     ? 2
                   : meaning == STREAM_POSITION || meaning == STREAM_NORMAL ? 3
                   : meaning == STREAM_TANGENT                              ? 4
                                                                            : 0;
    if (!bytes || width == 0 || components < width || format != FORMAT_FLOAT)
        return !in->failed;
    float *values = ln_arena_alloc(&in->model->arena, submesh->vertex_count, width * sizeof(float));
    if (!values)
        return ln_fail_memory(in->error);
    for (size_t vertex = 0; vertex < submesh->vertex_count; vertex++)
        for (size_t i = 0; i < width; i++)
            values[vertex * width + i] = float_at(bytes + vertex * stride + i * 4);
    switch (meaning) {
    case STREAM_POSITION: submesh->positions = (vec3 *)values; break;
    case STREAM_NORMAL: submesh->normals = (vec3 *)values; break;
    case STREAM_UV: submesh->uvs = (vec2 *)values; break;
    default: submesh->tangents = (vec4 *)values; break;
    }
    return true;
}

static bool read_triangles(reader *in, ln_hpl_submesh *submesh) {
    uint32_t count = read_count(in, 4);
    const uint8_t *bytes = take(in, (uint64_t)count * 4);
    submesh->index_count = count - count % 3;
    submesh->indices = ln_arena_new(&in->model->arena, uint32_t, submesh->index_count);
    if (!submesh->indices)
        return ln_fail_memory(in->error);
    for (uint32_t i = 0; i < submesh->index_count; i++) {
        uint32_t mirrored = i - i % 3 + 2 - i % 3; // the file's triangles are clockwise
        submesh->indices[i] = u32_at(bytes + (size_t)mirrored * 4);
        if (submesh->indices[i] >= submesh->vertex_count)
            return reject(in, "a triangle names a vertex that doesn't exist");
    }
    return !in->failed;
}

static bool apply_weights(reader *in, ln_hpl_submesh *submesh, const uint8_t *records,
                          uint32_t count) {
    if (!ln_hpl_allocate_weights(in->model, submesh, submesh->vertex_count, in->error))
        return false;
    for (; count > 0; count--, records += WEIGHT_BYTES) {
        uint32_t vertex = u32_at(records);
        uint32_t bone = u32_at(records + 4);
        if (vertex >= submesh->vertex_count || bone >= in->bone_count)
            return reject(in, "a skin weight names a vertex or bone that doesn't exist");
        ln_hpl_add_weight(submesh, vertex, bone, float_at(records + 8));
    }
    return true;
}

static bool read_submesh(reader *in) {
    ln_hpl_model *model = in->model;
    ln_hpl_submesh submesh = {.name = ln_arena_string(&model->arena, read_string(in))};
    submesh.material = ln_arena_string(&model->arena, read_string(in));
    if (!submesh.name || !submesh.material)
        return ln_fail_memory(in->error);
    take(in, MATRIX_BYTES + 12);
    bool is_collider = read_integer(in, 1) != 0;
    take(in, (uint64_t)read_count(in, COLLIDER_BYTES) * COLLIDER_BYTES);
    uint32_t weight_count = read_count(in, WEIGHT_BYTES);
    const uint8_t *weights = take(in, (uint64_t)weight_count * WEIGHT_BYTES);
    submesh.vertex_count = read_count(in, 1);
    for (uint32_t left = read_count(in, 12); left > 0; left--)
        if (!read_stream(in, &submesh))
            return false;
    if (!read_triangles(in, &submesh))
        return false;
    if (is_collider || submesh.name[0] == '_' || !submesh.material[0] || submesh.index_count == 0)
        return true;
    if (!submesh.positions || !submesh.normals || !submesh.uvs)
        return reject(in, "a submesh lacks positions, normals or texture coordinates");
    if (weight_count > 0 && !apply_weights(in, &submesh, weights, weight_count))
        return false;
    submesh.node = submesh.joints ? LN_HPL_NONE : ln_hpl_find_node(model, submesh.name);
    return ln_array_push(&model->submeshes, submesh) || ln_fail_memory(in->error);
}

static bool read_animation(reader *in) {
    ln_hpl_animation *animation = &in->model->animation;
    animation->is_relative = true;
    read_string(in);
    read_floats(in, &animation->duration, 1);
    for (uint32_t left = read_count(in, 7); left > 0; left--) {
        const char *name = read_string(in);
        read_integer(in, 2);
        uint32_t key_count = read_count(in, LN_HPL_KEY_BYTES);
        ln_hpl_track *track;
        if (in->failed || !ln_hpl_add_track(in->model, name, key_count, &track, in->error))
            return false;
        for (uint32_t i = 0; i < key_count; i++) {
            read_floats(in, &track->times[i], 1);
            read_floats(in, track->translations[i], 3);
            read_floats(in, track->rotations[i], 4);
            if (i > 0 && track->times[i] < track->times[i - 1])
                return reject(in, "an animation's keys are out of order");
        }
    }
    return !in->failed;
}

bool ln_hpl_read_msh(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error) {
    reader in = {.bytes = bytes, .size = size, .model = model, .error = error};
    if (!read_header(&in))
        return false;
    uint32_t submesh_count = read_count(&in, MATRIX_BYTES);
    if (submesh_count > LN_HPL_MAX_SUBMESHES)
        return reject(&in, "too many submeshes");
    read_integer(&in, 4);
    model->is_skinned = read_integer(&in, 1) != 0;
    if (model->is_skinned && !read_nodes(&in, true, LN_HPL_NONE, 0))
        return false;
    in.bone_count = model->nodes.count;
    if (!read_nodes(&in, false, LN_HPL_NONE, 0))
        return false;
    for (; submesh_count > 0; submesh_count--)
        if (!read_submesh(&in))
            return false;
    return read_count(&in, 9) > 0 ? read_animation(&in) : !in.failed;
}

bool ln_hpl_read_anm(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error) {
    reader in = {.bytes = bytes, .size = size, .model = model, .error = error};
    return read_header(&in) && read_animation(&in) &&
           (in.offset == size || reject(&in, "unknown data follows the animation"));
}
