// Limits that grow with the size of the files read. See also ln_loader_spend.
#ifndef LANTERN_FORMATS_BUDGET_H
#define LANTERN_FORMATS_BUDGET_H

#include "base/error.h"

#include <stddef.h>

enum {
    LN_FREE_EXPANSION = 64 << 20, // bytes
    LN_MAX_EXPANSION = 128,       // bytes for each one read
};

bool ln_check_expansion(uint64_t read, uint64_t spent, ln_error *error);

typedef struct ln_pixel_budget {
    uint64_t stored, decoded; // bytes
} ln_pixel_budget;

// Counts an image by its header, before it is decoded. Without `data`, `name` is its path.
bool ln_pixels_spend(ln_pixel_budget *budget, const char *name, const void *data, size_t size,
                     ln_error *error);
// Counts pixels that no file holds as such.
bool ln_pixels_spend_bytes(ln_pixel_budget *budget, const char *name, uint64_t bytes,
                           ln_error *error);

#endif
