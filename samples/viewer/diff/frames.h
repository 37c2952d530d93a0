/* The moving frames of a diff. The last is the picture that the options ask for, and those before
 * it lead up to it, so that a backend that keeps anything stale shows it. */
#ifndef VIEWER_DIFF_FRAMES_H
#define VIEWER_DIFF_FRAMES_H

#include "commands/samples.h"

/* Draws the sample that is asked for, or else the shown stage, and takes the last frame. */
status take_last_frame(gpu *opened, gallery **samples, stage *shown, const options *asked,
                       picture *taken);

#endif
