/* A DXGI flip-model swapchain. */
#include "system.h"

struct rhi_be_swapchain {
    HWND window;
    rhi_format format;
    bool can_tear;
    rhi_present_mode mode;
    IDXGISwapChain3 *native;
    rhi_be_texture images[RHI_MAX_SWAPCHAIN_IMAGES];
};

/* Flip-model buffers cannot be sRGB themselves, but their views can. */
static DXGI_FORMAT buffer_format(const rhi_be_swapchain *swapchain) {
    return rhi_d3d12_format(rhi_format_without_srgb(swapchain->format));
}

static bool output_shows_hdr(IDXGIOutput *output, HMONITOR monitor) {
    IDXGIOutput6 *newer = NULL;
    DXGI_OUTPUT_DESC1 desc;
    bool shows =
        SUCCEEDED(IDXGIOutput_QueryInterface(output, &IID_IDXGIOutput6, (void **)&newer)) &&
        SUCCEEDED(IDXGIOutput6_GetDesc1(newer, &desc)) && desc.Monitor == monitor &&
        desc.ColorSpace == DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020;
    RELEASE(newer);
    return shows;
}

/* On a laptop, the monitor may belong to another adapter than the device does. */
static bool window_shows_hdr(IDXGIFactory4 *factory, HWND window) {
    HMONITOR monitor = MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST);
    bool shows = false;
    IDXGIAdapter1 *adapter;
    for (UINT i = 0; SUCCEEDED(IDXGIFactory4_EnumAdapters1(factory, i, &adapter)); i++) {
        IDXGIOutput *output;
        for (UINT j = 0; SUCCEEDED(IDXGIAdapter1_EnumOutputs(adapter, j, &output)); j++) {
            shows |= output_shows_hdr(output, monitor);
            RELEASE(output);
        }
        RELEASE(adapter);
    }
    return shows;
}

static bool supports_tearing(IDXGIFactory4 *factory) {
    IDXGIFactory5 *newer = NULL;
    BOOL supported = FALSE;
    if (SUCCEEDED(IDXGIFactory4_QueryInterface(factory, &IID_IDXGIFactory5, (void **)&newer)) &&
        FAILED(IDXGIFactory5_CheckFeatureSupport(newer, DXGI_FEATURE_PRESENT_ALLOW_TEARING,
                                                 &supported, sizeof supported)))
        supported = FALSE;
    RELEASE(newer);
    return supported;
}

static rhi_result check_window(rhi_be_device *device, const rhi_be_swapchain *swapchain) {
    if (IsWindow(swapchain->window))
        return RHI_OK;
    device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                         "the swapchain's window no longer exists");
    return RHI_ERROR_SURFACE_LOST;
}

rhi_result rhi_d3d12_swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *desc,
                                      rhi_format *format, rhi_be_swapchain **created) {
    if (desc->window.system != RHI_WINDOW_WIN32 || !IsWindow(desc->window.handle)) {
        device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                             "cannot present to this window: it is not a Win32 window");
        return RHI_ERROR_UNSUPPORTED;
    }
    rhi_be_swapchain *swapchain = device->host->allocate(device->host, sizeof *swapchain);
    if (!swapchain)
        return RHI_ERROR_OUT_OF_MEMORY;
    swapchain->window = desc->window.handle;
    swapchain->format = desc->srgb ? RHI_FORMAT_BGRA8_SRGB : RHI_FORMAT_BGRA8_UNORM;
    if (desc->color_space && window_shows_hdr(device->platform->runtime.factory, swapchain->window))
        swapchain->format = desc->color_space == RHI_COLOR_SPACE_HDR10 ? RHI_FORMAT_RGB10A2_UNORM
                                                                       : RHI_FORMAT_RGBA16_FLOAT;
    swapchain->can_tear = supports_tearing(device->platform->runtime.factory);
    *format = swapchain->format;
    *created = swapchain;
    return RHI_OK;
}

static rhi_result release_images(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    /* Presenting queues work of its own, after the last that the RHI has waited for. */
    rhi_result result = rhi_d3d12_queue_drain(device, RHI_QUEUE_GRAPHICS, NULL);
    for (uint32_t i = 0; i < RHI_MAX_SWAPCHAIN_IMAGES; i++) {
        RELEASE(swapchain->images[i].native);
        swapchain->images[i].native = NULL;
    }
    return result;
}

void rhi_d3d12_swapchain_destroy(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    release_images(device, swapchain);
    RELEASE(swapchain->native);
    device->host->free(device->host, swapchain);
}

static HRESULT create_or_resize(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                const rhi_be_swapchain_config *config) {
    UINT flags = swapchain->can_tear ? DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING : 0;
    if (swapchain->native)
        return IDXGISwapChain3_ResizeBuffers(swapchain->native, config->image_count, config->width,
                                             config->height, buffer_format(swapchain), flags);

    DXGI_SWAP_CHAIN_DESC1 desc = {.Width = config->width,
                                  .Height = config->height,
                                  .Format = buffer_format(swapchain),
                                  .SampleDesc = {.Count = 1},
                                  .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                  .BufferCount = config->image_count,
                                  .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
                                  .AlphaMode = DXGI_ALPHA_MODE_IGNORE,
                                  .Flags = flags};
    IDXGIFactory4 *factory = device->platform->runtime.factory;
    IDXGISwapChain1 *native = NULL;
    HRESULT status = IDXGIFactory4_CreateSwapChainForHwnd(
        factory, (IUnknown *)device->queues[RHI_QUEUE_GRAPHICS], swapchain->window, &desc, NULL,
        NULL, &native);
    if (FAILED(status))
        return status;
    /* Fullscreen is the application's business: DXGI's exclusive mode would forbid tearing. */
    IDXGIFactory4_MakeWindowAssociation(factory, swapchain->window, DXGI_MWA_NO_ALT_ENTER);
    status =
        IDXGISwapChain1_QueryInterface(native, &IID_IDXGISwapChain3, (void **)&swapchain->native);
    RELEASE(native);
    return status;
}

rhi_result rhi_d3d12_swapchain_configure(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                         rhi_be_swapchain_config *config) {
    rhi_result result = release_images(device, swapchain);
    if (result == RHI_OK)
        result = check_window(device, swapchain);
    if (result != RHI_OK)
        return result;
    if (!config->width || !config->height)
        return RHI_SKIP_FRAME;

    if (config->width > RHI_MAX_TEXTURE_EXTENT)
        config->width = RHI_MAX_TEXTURE_EXTENT;
    if (config->height > RHI_MAX_TEXTURE_EXTENT)
        config->height = RHI_MAX_TEXTURE_EXTENT;
    if (config->image_count < 2)
        config->image_count = 2;
    if (config->present_mode == RHI_PRESENT_IMMEDIATE && !swapchain->can_tear)
        config->present_mode = RHI_PRESENT_VSYNC;
    swapchain->mode = config->present_mode;

    rhi_result refusal = swapchain->native ? RHI_ERROR_SURFACE_LOST : RHI_ERROR_UNSUPPORTED;
    HRESULT status = create_or_resize(device, swapchain, config);
    /* Floats are scRGB by default. */
    if (SUCCEEDED(status) && swapchain->format == RHI_FORMAT_RGB10A2_UNORM)
        status = IDXGISwapChain3_SetColorSpace1(swapchain->native,
                                                DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020);
    for (UINT i = 0; SUCCEEDED(status) && i < config->image_count; i++) {
        ID3D12Resource *buffer = NULL;
        status =
            IDXGISwapChain3_GetBuffer(swapchain->native, i, &IID_ID3D12Resource, (void **)&buffer);
        if (SUCCEEDED(status))
            swapchain->images[i] = rhi_d3d12_swapchain_texture(buffer, swapchain->format,
                                                               buffer_format(swapchain), config);
        config->images[i] = &swapchain->images[i];
    }
    return rhi_d3d12_check_or(device, status, "make the swapchain's images", refusal);
}

rhi_result rhi_d3d12_swapchain_acquire(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                       uint32_t *image) {
    *image = IDXGISwapChain3_GetCurrentBackBufferIndex(swapchain->native);
    return check_window(device, swapchain);
}

/* DXGI makes the queue wait for a buffer by itself. */
rhi_result rhi_d3d12_swapchain_wait_image(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    (void)device;
    (void)swapchain;
    return RHI_OK;
}

rhi_result rhi_d3d12_swapchain_present(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    rhi_result result = check_window(device, swapchain);
    if (result != RHI_OK)
        return result;
    UINT interval = swapchain->mode == RHI_PRESENT_VSYNC ? 1 : 0;
    UINT flags = swapchain->mode == RHI_PRESENT_IMMEDIATE ? DXGI_PRESENT_ALLOW_TEARING : 0;
    return rhi_d3d12_check_or(device, IDXGISwapChain3_Present(swapchain->native, interval, flags),
                              "present", RHI_ERROR_SURFACE_LOST);
}
