#ifndef VIEWER_STILL_H
#define VIEWER_STILL_H

#include "gpu.h"

/* Fills `taken` with the picture, and with one page of the inspector over it. */
status draw_with_inspector(gpu *opened, stage *shown, const ln_draw_desc *draw, inspector_page page,
                           picture *taken);

#endif
