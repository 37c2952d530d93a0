#include "formats/image.h"
#include "scene/assets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ln_bitmap bitmap;
    if (ln_decode_dds(data, size, &bitmap, NULL) && ln_image_prepare(&bitmap.desc, NULL))
        free((void *)bitmap.desc.pixels);
    return 0;
}
