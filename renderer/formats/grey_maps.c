#include "formats/grey_maps.h"

#include "base/maths.h"

// How far white stands above black, in texels.
#define BUMP_HEIGHT 4.0f

static bool is_grey(const ln_bitmap *bitmap) {
    for (const uint8_t *p = bitmap->pixels; p < bitmap->pixels + bitmap->desc.size; p += 4)
        if (abs(p[0] - p[2]) > 4 || abs(p[1] - p[2]) > 4)
            return false;
    return true;
}

// The heights are in alpha, which stays as it is.
static void derive_normals(ln_bitmap *bitmap) {
    size_t width = bitmap->desc.width, height = bitmap->desc.height;
    uint8_t(*texels)[4] = (void *)bitmap->pixels;
    for (size_t y = 0; y < height; y++) {
        size_t row = y * width, above = (y + height - 1) % height * width,
               below = (y + 1) % height * width;
        for (size_t x = 0; x < width; x++) {
            int right = texels[row + (x + 1) % width][3] - texels[row + (x + width - 1) % width][3];
            int up = texels[above + x][3] - texels[below + x][3];
            ln_vec3 normal = {(float)-right, (float)-up, 2 * 255 / BUMP_HEIGHT};
            ln_normalize(&normal);
            texels[row + x][0] = (uint8_t)(128 + 127.5f * normal.x);
            texels[row + x][1] = (uint8_t)(128 + 127.5f * normal.y);
            texels[row + x][2] = (uint8_t)(128 + 127.5f * normal.z);
        }
    }
}

void ln_adapt_grey_map(ln_bitmap *bitmap, ln_texture_slot slot) {
    if (bitmap->desc.format != LN_IMAGE_RGBA8 || bitmap->desc.mip_count > 1 || bitmap->desc.cube)
        return;
    bool bump = slot == LN_TEXTURE_NORMAL;
    if (!(bump || (slot == LN_TEXTURE_OPACITY && !bitmap->has_alpha)) || !is_grey(bitmap))
        return;
    for (size_t i = 0; i < bitmap->desc.size; i += 4)
        bitmap->pixels[i + 3] = bitmap->pixels[i + 1];
    if (bump)
        derive_normals(bitmap);
}
