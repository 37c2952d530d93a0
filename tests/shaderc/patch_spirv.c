/* Passes the SPIR-V on stdin through rhi_lavapipe_patch, after trying damaged copies of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lavapipe.h"

static void *allocate(const rhi_host *host, size_t size) {
    (void)host;
    return calloc(size + !size, 1);
}

static void release(const rhi_host *host, void *memory) {
    (void)host;
    free(memory);
}

static const rhi_host host = {.allocate = allocate, .free = release};
static const lavapipe_faults faults = {.overruns_loops = true, .inlines_uniforms = true};

/* In memory of just its size, so that a sanitizer sees any overrun. */
static void try_damaged(const uint32_t *code, size_t count, size_t place, uint32_t word) {
    size_t size = count * sizeof *code;
    uint32_t *damaged = memcpy(allocate(&host, size), code, size);
    damaged[place] = word;
    free(rhi_lavapipe_patch(&host, faults, damaged, &size));
    free(damaged);
}

int main(void) {
    static uint32_t code[1 << 14];
    size_t count = fread(code, sizeof *code, sizeof code / sizeof *code, stdin);
    for (size_t i = 0; i < count; i++) {
        const uint32_t words[] = {0,           UINT32_MAX,        code[3],          code[i] + 1,
                                  code[i] - 1, code[i] + 0x10000, code[i] - 0x10000};
        for (size_t k = 0; k < sizeof words / sizeof *words; k++)
            try_damaged(code, count, i, words[k]);
        try_damaged(code, i + 1, i, code[i]);
    }
    size_t size = count * sizeof *code;
    uint32_t *patched = rhi_lavapipe_patch(&host, faults, code, &size);
    bool written = patched && fwrite(patched, 1, size, stdout) == size;
    free(patched);
    return !written;
}
