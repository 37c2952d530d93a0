/* Lantern RHI: sharing a device and textures with code that uses the native API, such as OpenXR or
 * an upscaler. Included by <rhi/rhi.h>; docs/native-interop.md gives each backend's types, and the
 * native form of each state. */
#ifndef RHI_NATIVE_H
#define RHI_NATIVE_H

#include "rhi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RHI_FEATURE_TEXTURE_IMPORT RHI_FEATURE_BIT(40)

/* For rhi_device_desc.native. rhi_device_create then also fails with RHI_ERROR_UNSUPPORTED, if the
 * backend or the driver lacks something that this asks for. */
typedef struct rhi_native_desc {
    /* Objects of yours for the RHI to use; it makes those that are 0. They stay yours, and outlive
     * the device. An adapter or a device here overrides rhi_device_desc.adapter. */
    rhi_native_device adopt;

    /* Vulkan only. For an instance or a device that the RHI makes, these are turned on beside its
     * own. For one that it adopts, they say what you turned on, and it uses nothing else. */
    const char *const *instance_extensions;
    uint32_t instance_extension_count;
    const char *const *device_extensions;
    uint32_t device_extension_count;
    void *device_features; /* a chain for VkDeviceCreateInfo.pNext, relinked only during the call */
} rhi_native_desc;

typedef struct rhi_texture_import_desc {
    rhi_texture_desc texture; /* what it is; without `placement` and `data` */
    uint64_t native;          /* of this device, as rhi_texture_get_native would give it */
    rhi_state state;          /* that all of it is in now; default UNDEFINED */
    /* Whether it allows copies, both ways. rhi_texture_read and a capture of its texels need them.
     */
    bool can_be_copied;
} rhi_texture_import_desc;

/* Makes a texture of a native one, for the graphics queue only, and so not for uploads. The native
 * one stays yours: keep it until you have destroyed this, and the lists that use it have finished.
 * Fails with RHI_ERROR_UNSUPPORTED without RHI_FEATURE_TEXTURE_IMPORT. */
rhi_result rhi_texture_import(rhi_device *device, const rhi_texture_import_desc *desc,
                              rhi_texture *texture);

/* Says that native commands, which are already submitted to the graphics queue, write to a texture.
 * All of it was in `state` before them, and is again after. While capturing this blocks, to copy
 * its texels into the file; otherwise it costs next to nothing. */
rhi_result rhi_texture_note_native_write(rhi_device *device, rhi_texture texture, rhi_state state);

#ifdef __cplusplus
}
#endif
#endif
