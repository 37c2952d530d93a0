#ifndef LN_PROGRAM_H
#define LN_PROGRAM_H

#include <lantern/font.h>
#include <lantern/renderer.h>
#include <lantern/save.h>

#include <math.h>

#include "check.h"

extern ln_scene *scene;
extern ln_error error;

/* Ends the program with the error's message unless it is so. */
uint32_t must(uint32_t so);

#define NEAR(value, wanted) (fabs((double)(value) - (double)(wanted)) < 1e-4)

/* Saves a scene in which every member that a file can hold is set somewhere. */
void save_everything(const char *path);
/* The released file gives that scene again. */
void load_everything(const char *scratch_path);
void edit_everything(void);
void apply_script(void);
void draw_everything(const char *recompiled_package);

#endif
