#include "tile.h"

#include <math.h>

/* Lays a colour where `distance`, in half tiles, is negative. */
static void glaze(float color[3], const float over[3], float distance) {
    float coverage = fminf(fmaxf(0.5F - distance * TILE_SIDE / 2, 0), 1);
    for (int i = 0; i < 3; i++)
        color[i] += (over[i] - color[i]) * coverage;
}

void paint_tile(uint8_t texels[TILE_BYTES]) {
    static const float cream[] = {250, 240, 218}, navy[] = {24, 48, 104}, teal[] = {32, 160, 170},
                       amber[] = {245, 165, 48};
    for (int row = 0; row < TILE_SIDE; row++) {
        for (int column = 0; column < TILE_SIDE; column++, texels += 4) {
            float x = fabsf((2 * (float)column + 1) / TILE_SIDE - 1);
            float y = fabsf((2 * (float)row + 1) / TILE_SIDE - 1);
            float star = fminf(fmaxf(x, y), (x + y) * 0.7071F);
            float color[3] = {cream[0], cream[1], cream[2]};
            glaze(color, amber, hypotf(1 - x, 1 - y) - 0.36F);
            glaze(color, navy, star - 0.58F);
            glaze(color, teal, star - 0.48F);
            glaze(color, cream, star - 0.28F);
            glaze(color, amber, hypotf(x, y) - 0.2F);
            glaze(color, navy, 0.94F - fmaxf(x, y));
            for (int i = 0; i < 4; i++)
                texels[i] = i < 3 ? (uint8_t)color[i] : 255;
        }
    }
}
