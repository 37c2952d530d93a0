#ifndef LANTERN_OVERLAY_FONT_H
#define LANTERN_OVERLAY_FONT_H

#include "base/arena.h"

#include <lantern/font.h>

struct ln_font {
    ln_font_desc desc;
    ln_arena memory;
    const ln_glyph *ascii[128];
    const ln_glyph *missing; // or NULL
    rhi_device *page_owner;  // if the pages go with the font
};

#endif
