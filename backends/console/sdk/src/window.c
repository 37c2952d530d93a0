#include "window.h"

#include <stdio.h>

#include <os/library.h>

typedef struct display {
    csim_window *window;
    host_context host;
    EGLSurface surface;
    GLuint texture, framebuffer;
    uint32_t width, height, interval;
    void *wayland_window;
    void (*wayland_resize)(void *window, int width, int height, int dx, int dy);
    void (*wayland_destroy)(void *window);
    struct display *next;
} display;

// All of a process's windows on one connection share an EGL display, and llvmpipe crashes if two
// threads draw on it at once.
static rhi_mutex display_lock;
static display *displays;

__attribute__((constructor)) static void init_display_lock(void) {
    rhi_mutex_init(&display_lock);
}

static bool create_wayland_window(display *self) {
    void *library =
        rhi_library_open("libwayland-egl.so.1", self->host.error, sizeof self->host.error);
    if (!library)
        return false;
    void *(*create)(void *, int, int) =
        (void *(*)(void *, int, int))rhi_library_symbol(library, "wl_egl_window_create");
    self->wayland_resize =
        (void (*)(void *, int, int, int, int))rhi_library_symbol(library, "wl_egl_window_resize");
    self->wayland_destroy = (void (*)(void *))rhi_library_symbol(library, "wl_egl_window_destroy");
    if (create && self->wayland_resize && self->wayland_destroy)
        self->wayland_window = create((void *)self->window->native_window, 1, 1);
    return self->wayland_window || csim_host_fail(&self->host, "cannot create a wl_egl_window");
}

// An X11 window has its visual already, so the first config that EGL accepts for it is taken.
static bool create_surface(display *self, void *native_window) {
    // clang-format off
    static const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_WINDOW_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_NONE,
    };
    // clang-format on
    host_context *host = &self->host;
    EGLConfig configs[256];
    EGLint count = 0;
    host->egl.ChooseConfig(host->display, wanted, configs, COUNT_OF(configs), &count);
    for (EGLint i = 0; i < count; i++) {
        EGLint red = 0;
        host->egl.GetConfigAttrib(host->display, configs[i], EGL_RED_SIZE, &red);
        if (red == 8)
            self->surface = host->egl.CreatePlatformWindowSurface(host->display, configs[i],
                                                                  native_window, NULL);
        if (self->surface)
            return csim_host_make_context(host, configs[i], self->surface);
    }
    return csim_host_fail(host, "EGL cannot draw to this window");
}

static bool open_display(display *self) {
    host_context *host = &self->host;
    bool is_x11 = self->window->system == CSIM_WINDOW_X11;
    if (!csim_host_load(host) || (!is_x11 && !create_wayland_window(self)))
        return false;
    host->display = host->egl.GetPlatformDisplay(
        is_x11 ? EGL_PLATFORM_X11_KHR : EGL_PLATFORM_WAYLAND_KHR, self->window->native_display, 0);
    if (!host->display || !host->egl.Initialize(host->display, NULL, NULL))
        return csim_host_fail(host, "EGL cannot use this window system");
    unsigned long x11_window = self->window->native_window;
    if (!create_surface(self, is_x11 ? &x11_window : self->wayland_window))
        return false;
    host->gl.CreateFramebuffers(1, &self->framebuffer);
    self->interval = UINT32_MAX;
    return true;
}

// EGL has one display for each connection, which the last window on it must terminate.
static void close_display(display *self) {
    csim_host_close(&self->host);
    if (self->surface)
        self->host.egl.DestroySurface(self->host.display, self->surface);
    if (self->wayland_window)
        self->wayland_destroy(self->wayland_window);
    bool is_shared = false;
    for (display **link = &displays; *link;) {
        if (*link == self) {
            *link = self->next;
        } else {
            is_shared |= (*link)->host.display == self->host.display;
            link = &(*link)->next;
        }
    }
    if (self->host.display && !is_shared)
        self->host.egl.Terminate(self->host.display);
    if (self->host.display)
        self->host.egl.ReleaseThread();
}

static void resize(display *self, uint32_t width, uint32_t height) {
    const host_gl *gl = &self->host.gl;
    self->width = width;
    self->height = height;
    if (self->wayland_window)
        self->wayland_resize(self->wayland_window, (int)width, (int)height, 0, 0);
    gl->DeleteTextures(1, &self->texture);
    gl->CreateTextures(GL_TEXTURE_2D, 1, &self->texture);
    gl->TextureStorage2D(self->texture, 1, GL_RGBA8, width, height);
    gl->NamedFramebufferTexture(self->framebuffer, GL_COLOR_ATTACHMENT0, self->texture, 0);
    // Some drivers learn a window's new size only when told of a viewport.
    gl->Viewport(0, 0, width, height);
}

static void show(display *self, const scanout *frame) {
    const host_context *host = &self->host;
    const csim_rect *crop = &frame->crop;
    // Until its first swap, Mesa keeps the size that the window had when the surface was made.
    if (!self->width && !self->wayland_window)
        host->egl.SwapBuffers(host->display, self->surface);
    if (self->width != crop->width || self->height != crop->height)
        resize(self, crop->width, crop->height);
    uint32_t swap_interval = self->wayland_window ? 0 : frame->interval;
    if (self->interval != swap_interval)
        host->egl.SwapInterval(host->display, self->interval = swap_interval);
    host->gl.PixelStorei(GL_UNPACK_ROW_LENGTH, frame->row_length);
    host->gl.TextureSubImage2D(self->texture, 0, 0, 0, crop->width, crop->height, frame->channels,
                               GL_UNSIGNED_BYTE,
                               frame->texels + ((size_t)crop->y * frame->row_length + crop->x) * 4);
    EGLint width = crop->width, height = crop->height;
    if (!self->wayland_window) {
        host->egl.QuerySurface(host->display, self->surface, EGL_WIDTH, &width);
        host->egl.QuerySurface(host->display, self->surface, EGL_HEIGHT, &height);
    }
    host->gl.BlitNamedFramebuffer(self->framebuffer, 0, 0, 0, crop->width, crop->height, 0, height,
                                  width, 0, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    host->egl.SwapBuffers(host->display, self->surface);
}

// On Wayland a swap would wait for as long as the window is hidden, so a clock stands in for the
// display's refresh.
static void wait_for_refreshes(uint32_t count) {
    const uint64_t period_ns = RHI_NS_PER_SECOND / 60;
    for (; count; count--)
        rhi_sleep(period_ns - rhi_now_ns() % period_ns);
}

static void release(csim_device *device, const scanout *frame) {
    timeline *line = &device->timelines[frame->timeline];
    line->issued = ++line->retired;
    rhi_condition_wake_all(&device->progressed);
    rhi_condition_wake_all(&device->work_arrived);
}

static void run_display(void *argument) {
    display self = {.window = argument};
    csim_window *window = argument;
    csim_device *device = window->device;
    rhi_mutex_lock(&display_lock);
    self.next = displays;
    displays = &self;
    bool started = open_display(&self);
    rhi_mutex_unlock(&display_lock);
    if (!started)
        csim_device_fault(device, CSIM_FAULT_HOST, "csim_window_create: %s", self.host.error);
    rhi_mutex_lock(&device->lock);
    window->has_started = true;
    window->has_failed = !started;
    rhi_condition_wake_all(&device->progressed);
    while (!window->is_stopping) {
        if (!window->waiting_count) {
            rhi_condition_wait(&window->work_arrived, &device->lock);
            continue;
        }
        scanout frame = window->waiting[0];
        rhi_mutex_unlock(&device->lock);
        if (self.wayland_window)
            wait_for_refreshes(frame.interval);
        rhi_mutex_lock(&display_lock);
        show(&self, &frame);
        rhi_mutex_unlock(&display_lock);
        rhi_mutex_lock(&device->lock);
        memmove(window->waiting, window->waiting + 1, --window->waiting_count * sizeof frame);
        release(device, &frame);
    }
    rhi_mutex_unlock(&device->lock);
    rhi_mutex_lock(&display_lock);
    close_display(&self);
    rhi_mutex_unlock(&display_lock);
}

void csim_window_show(csim_window *window, const scanout *frame) {
    if (window->system == CSIM_WINDOW_NONE) {
        release(window->device, frame);
        return;
    }
    window->waiting[window->waiting_count++] = *frame;
    rhi_condition_wake_all(&window->work_arrived);
}

csim_window *csim_window_create(csim_device *device, csim_window_system system,
                                void *native_display, uintptr_t native_window) {
    if ((unsigned)system > CSIM_WINDOW_WAYLAND || (system && !(native_display && native_window))) {
        csim_device_fault(device, CSIM_FAULT_ARGUMENT, "%s: the display or window is missing",
                          __func__);
        return NULL;
    }
    csim_window *window = malloc(sizeof *window);
    if (!window) {
        csim_device_out_of_memory(device);
        return NULL;
    }
    *window = (csim_window){.device = device,
                            .system = system,
                            .native_display = native_display,
                            .native_window = native_window};
    if (system == CSIM_WINDOW_NONE)
        return window;
    rhi_condition_init(&window->work_arrived);
    rhi_mutex_lock(&device->lock);
    bool has_thread = rhi_thread_start(&window->thread, run_display, window);
    while (has_thread && !window->has_started)
        rhi_condition_wait(&device->progressed, &device->lock);
    rhi_mutex_unlock(&device->lock);
    if (!has_thread) {
        csim_device_fault(device, CSIM_FAULT_HOST, "cannot start the display's thread");
        rhi_condition_destroy(&window->work_arrived);
        free(window);
        return NULL;
    }
    if (!window->has_failed)
        return window;
    csim_window_destroy(window);
    return NULL;
}

void csim_window_destroy(csim_window *window) {
    if (window && window->system != CSIM_WINDOW_NONE) {
        rhi_mutex_lock(&window->device->lock);
        window->is_stopping = true;
        rhi_condition_wake_all(&window->work_arrived);
        rhi_mutex_unlock(&window->device->lock);
        rhi_thread_join(&window->thread);
        rhi_condition_destroy(&window->work_arrived);
    }
    free(window);
}
