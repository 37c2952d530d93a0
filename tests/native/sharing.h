/* What the tests of both native APIs share. */
#ifndef TESTS_NATIVE_SHARING_H
#define TESTS_NATIVE_SHARING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <rhi/rhi.h>

#define OK(call) assert_int_equal(call, RHI_OK)
#define HANDLE_OF(type, value) ((type)(uintptr_t)(value)) /* NOLINT(performance-no-int-to-ptr) */

enum {
    SIDE = 8
};

/* With both kinds of validation. */
rhi_result open_device(const char *backend, const rhi_native_desc *native, const char *capture,
                       rhi_device **device);

/* Since the last of these, there has been one warning or error with these words; or none, for null.
 */
void expect_message(const char *words);

void expect_refusal(const char *backend, const rhi_native_desc *native, rhi_result result,
                    const char *words);

/* `native` is an RGBA8 target of SIDE by SIDE texels. `clear` fills it with native commands, on the
 * graphics queue, and leaves it in COLOR_TARGET. The last picture is red beside green. */
void share_texture(rhi_device *device, uint64_t native, void (*clear)(const float color[4]));

int test_vulkan(void);
int test_d3d12(void);

#endif
