/* The parts of program.c that differ by operating system. Failures set errno. */
#ifndef SAMPLES_SYSTEM_H
#define SAMPLES_SYSTEM_H

#include "program.h"

#ifdef _WIN32
#define SYSTEM_SLASH '\\'
#else
#define SYSTEM_SLASH '/'
#endif

bool system_program_path(char path[PATH_CAPACITY]);
bool system_make_folder(const char *path);

#endif
