/* A pass that makes a view look like a security camera's picture. */
#ifndef GALLERY_CCTV_H
#define GALLERY_CCTV_H

#include <lantern/renderer.h>

typedef struct cctv {
    rhi_shader shader;
    rhi_pipeline pipeline;
} cctv;

/* Destroy it whatever the result. */
rhi_result cctv_create(cctv *self, rhi_device *device);
void cctv_destroy(cctv *self, rhi_device *device);

/* For the view with this index in ln_draw_desc.views. */
ln_hook cctv_hook(cctv *self, uint32_t view);

#endif
