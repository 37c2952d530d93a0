#include "window.h"

#include <windows.h>

static void pump_messages(void) {
    for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageW(&message);
}

static bool open_window(window *self, uint32_t x, uint32_t width, uint32_t height) {
    WNDCLASSW type = {.lpfnWndProc = DefWindowProcW,
                      .hInstance = GetModuleHandleW(NULL),
                      .lpszClassName = L"lantern-conform"};
    SetProcessDPIAware();
    RegisterClassW(&type);
    HWND handle = CreateWindowExW(WS_EX_TOPMOST | WS_EX_TOOLWINDOW, type.lpszClassName,
                                  type.lpszClassName, WS_POPUP | WS_VISIBLE, (int)x, 0, (int)width,
                                  (int)height, NULL, NULL, type.hInstance, NULL);
    if (!handle)
        return false;
    pump_messages();
    self->native = (rhi_window){RHI_WINDOW_WIN32, .handle = handle};
    self->screen_width = GetSystemMetrics(SM_CXSCREEN);
    self->screen_height = GetSystemMetrics(SM_CYSCREEN);
    return true;
}

static void resize_window(window *self, uint32_t width, uint32_t height) {
    SetWindowPos(self->native.handle, NULL, 0, 0, (int)width, (int)height,
                 SWP_NOMOVE | SWP_NOZORDER);
    pump_messages();
}

static void close_window(window *self) {
    DestroyWindow(self->native.handle);
    pump_messages();
}

/* From the screen, since a flip swapchain bypasses the window's own surface. No messages are
 * handled here: Wine answers a late exposure by painting that surface over the frame. */
static bool read_window(window *self, uint32_t width, uint32_t height, uint32_t *pixels) {
    POINT corner = {0, 0};
    ClientToScreen(self->native.handle, &corner);
    BITMAPINFO format = {.bmiHeader = {.biSize = sizeof format.bmiHeader,
                                       .biWidth = (LONG)width,
                                       .biHeight = -(LONG)height,
                                       .biPlanes = 1,
                                       .biBitCount = 32}};
    HDC screen = GetDC(NULL), memory = CreateCompatibleDC(screen);
    void *bits = NULL;
    HBITMAP bitmap = CreateDIBSection(screen, &format, DIB_RGB_COLORS, &bits, NULL, 0);
    bool copied =
        bitmap && SelectObject(memory, bitmap) &&
        BitBlt(memory, 0, 0, (int)width, (int)height, screen, corner.x, corner.y, SRCCOPY);
    GdiFlush();
    if (copied)
        memcpy(pixels, bits, (size_t)width * height * sizeof *pixels);
    DeleteDC(memory);
    DeleteObject(bitmap);
    ReleaseDC(NULL, screen);
    return copied;
}

const window_system window_win32 = {open_window, resize_window, close_window, read_window, NULL};
