// The console simulator's offline shader compiler. It needs no GPU and builds on every host.
#ifndef CSIM_COMPILER_H
#define CSIM_COMPILER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum csim_compiler_stage {
    CSIM_COMPILER_VERTEX,
    CSIM_COMPILER_FRAGMENT,
    CSIM_COMPILER_COMPUTE,
} csim_compiler_stage;

typedef struct csim_compiler_output {
    void *container; // release with free(); NULL after a failure
    size_t size;
    char error[160];
} csim_compiler_output;

// Packs one stage's GLSL 450 into a container: a control section, then a code section, each a
// multiple of 256 bytes. Every resource needs `layout(binding = N)`, N being its slot among
// resources of its kind. Returns 0, or -1 with `output->error` set. Safe on any thread.
int csim_compile(csim_compiler_stage stage, const char *glsl, csim_compiler_output *output);

#ifdef __cplusplus
}
#endif

#endif
