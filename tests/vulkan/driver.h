/* A device on the real driver, whose Vulkan functions a test can replace. */
#ifndef TEST_DRIVER_H
#define TEST_DRIVER_H

#include "internal.h"
#include "messages.h"

static rhi_be_device *newest_driver;

static inline rhi_result create_and_keep(const rhi_host *host, const rhi_be_device_desc *desc,
                                         rhi_be_device_info *info, rhi_be_device **device) {
    assert_ok(rhi_vk_device_create(host, desc, info, device));
    newest_driver = *device;
    return RHI_OK;
}

static inline rhi_be_device *open_driver(messages *kept, rhi_device **device) {
    static rhi_backend table;
    table = *rhi_vulkan_backend();
    table.device_create = create_and_keep;
    const rhi_device_desc desc = {.backend_table = &table,
                                  .native_validation = true,
                                  .messages = {keep_message, kept},
                                  .repeat_messages = true};
    assert_ok(rhi_device_create(&desc, device));
    return newest_driver;
}

#endif
