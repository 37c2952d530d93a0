/* What lavapipe.c gives a patch: a module to read, and a place to write its new form. */
#ifndef RHI_BACKENDS_SPIRV_PATCH_H
#define RHI_BACKENDS_SPIRV_PATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "spirv_words.h"

typedef struct spirv_patch {
    const uint32_t *start, *end; /* of the instructions, whose lengths have been checked */
    uint32_t version;
    void *ids; /* zeros, of `id_size` bytes for each id below `old_bound` */
    uint32_t old_bound, bound;
    uint32_t *out; /* null while only the length is counted */
    size_t length;
} spirv_patch;

/* `apply` runs twice, to count and then to write. It returns false to leave the module as it is. */
typedef struct spirv_patcher {
    size_t id_size;
    bool (*apply)(spirv_patch *patch);
} spirv_patcher;

extern const spirv_patcher rhi_loop_exits, rhi_opaque_uniforms;
extern const spirv_patcher rhi_divergent_lengths, rhi_divergent_atomics;

#define EACH_INSTRUCTION(at, first, end) \
    for (const uint32_t *(at) = (first); (at) < (end); (at) += word_count(at))

static inline uint32_t word(const uint32_t *instruction, uint32_t index) {
    return index < word_count(instruction) ? instruction[index] : 0;
}

/* A word as an index into `ids`. Those that are missing or out of range share entry 0. */
static inline uint32_t id_at(const spirv_patch *patch, const uint32_t *instruction,
                             uint32_t index) {
    return word(instruction, index) < patch->old_bound ? word(instruction, index) : 0;
}

static inline uint32_t new_id(spirv_patch *patch) {
    return patch->bound++;
}

static inline void put(spirv_patch *patch, const uint32_t *words, size_t count) {
    if (patch->out)
        memcpy(patch->out + patch->length, words, count * sizeof *words);
    patch->length += count;
}

static inline void emit(spirv_patch *patch, const uint32_t *words, size_t count) {
    put(patch, &(uint32_t){(uint32_t)count << 16 | words[0]}, 1);
    put(patch, words + 1, count - 1);
}

/* Takes the opcode, and then the operands. */
#define EMIT(patch, ...) \
    emit(patch, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* SPIR-V forbids declaring a type twice, so each is added only if the module's own id is 0. */
static inline void declare_bool_and_uint(spirv_patch *patch, uint32_t *bool_type,
                                         uint32_t *uint_type) {
    if (!*bool_type) {
        *bool_type = new_id(patch);
        EMIT(patch, OP_TYPE_BOOL, *bool_type);
    }
    if (!*uint_type) {
        *uint_type = new_id(patch);
        EMIT(patch, OP_TYPE_INT, *uint_type, 32, 0);
    }
}

#endif
