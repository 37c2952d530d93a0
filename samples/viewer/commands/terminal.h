#ifndef VIEWER_TERMINAL_H
#define VIEWER_TERMINAL_H

#include "picture.h"

/* Shrinks the picture to the terminal's width, or $COLUMNS, or 80, and prints it in 24-bit colour
 * as half blocks, two pixels to a character. */
void terminal_print(const picture *image, FILE *stream);

#endif
