/* The samples of samples/gallery, as the command line asks for them. */
#ifndef VIEWER_SAMPLES_H
#define VIEWER_SAMPLES_H

#include "kit/gallery.h"
#include "session/gpu.h"

/* Of the first sample. Samples are small, so by default they are multisampled, and so forward. */
gallery_shot shot_as_asked(const options *given);

/* Creates the gallery if `shown` points to null. Destroy it before closing the device. */
status take_sample_picture(gpu *opened, gallery **shown, const char *name, const options *given,
                           picture *taken);

/* In a window. It may close the device. */
status browse_samples(gpu *opened, size_t first, const options *given);

#endif
