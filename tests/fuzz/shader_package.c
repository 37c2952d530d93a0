#include "shader_package.h"
#include "shader_package_format.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned char *bytes = size ? malloc(size) : NULL;
    if (!bytes)
        return 0;
    memcpy(bytes, data, size);
    /* Mends the size and the checksum, or mutations would never reach the tables. */
    if (size >= RHI_HEADER_WORDS * sizeof(uint32_t)) {
        uint32_t words[] = {(uint32_t)size, rhi_package_checksum(bytes, size)};
        memcpy(bytes + RHI_HEADER_SIZE * sizeof(uint32_t), words, sizeof words);
    }
    rhi_package package;
    char cause[96];
    if (rhi_package_read((rhi_bytes){bytes, size}, "spirv", &package, cause, sizeof cause) ==
        RHI_OK) {
        for (int stage = 0; stage < RHI_STAGE_COUNT; stage++) {
            const unsigned char *code = package.code[stage].data;
            if (package.info.has_stage[stage] != (code != NULL) ||
                (code && package.code[stage].size > size - (size_t)(code - bytes)))
                abort();
        }
    }
    free(bytes);
    return 0;
}
