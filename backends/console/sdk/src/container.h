// The shader container, shared by the offline compiler and the run time. Little-endian.
#ifndef CSIM_CONTAINER_H
#define CSIM_CONTAINER_H

#include <stddef.h>
#include <stdint.h>

#define CONTAINER_MAGIC 0x48535343u // "CSSH"
#define CONTAINER_VERSION 1u
#define CONTAINER_SECTION_ALIGNMENT 256u

typedef enum slot_kind {
    SLOT_UNIFORM_BUFFER,
    SLOT_STORAGE_BUFFER,
    SLOT_TEXTURE,
    SLOT_IMAGE,
    SLOT_KIND_COUNT,
} slot_kind;

// The start of the control section. The code section holds the GLSL text, padded with zeros.
typedef struct container_control {
    uint32_t magic;
    uint32_t version;
    uint32_t control_size;
    uint32_t code_size;
    uint32_t stage;
    uint32_t code_checksum;
    uint32_t reads[SLOT_KIND_COUNT]; // one bit a slot
    uint32_t writes[SLOT_KIND_COUNT];
} container_control;

// FNV-1a.
static inline uint32_t container_checksum(const void *data, size_t size) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 16777619u;
    return hash;
}

#endif
