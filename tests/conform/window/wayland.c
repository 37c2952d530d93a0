#include <stdlib.h>

#include <wayland-util.h>

#include "library.h"
#include "window.h"

typedef void (*listener)(void);

/* clang-format off */
#define WAYLAND_FUNCTIONS(X) \
    X(void *, wl_display_connect, (const char *)) \
    X(int, wl_display_roundtrip, (void *)) \
    X(void, wl_proxy_marshal, (void *, uint32_t, ...)) \
    X(void *, wl_proxy_marshal_constructor_versioned, \
      (void *, uint32_t, const struct wl_interface *, uint32_t, ...)) \
    X(int, wl_proxy_add_listener, (void *, const listener *, void *)) \
    X(void, wl_proxy_destroy, (void *))
/* clang-format on */

static struct {
    void *library, *display, *compositor, *shell;
    const struct wl_interface *registry_type, *compositor_type, *surface_type;
    WAYLAND_FUNCTIONS(LIBRARY_MEMBER)
} api;

/* The numbers of requests. */
enum {
    DESTROY = 0,
    DISPLAY_GET_REGISTRY = 1,
    REGISTRY_BIND = 0,
    COMPOSITOR_CREATE_SURFACE = 0,
    SURFACE_COMMIT = 6,
    SHELL_GET_SURFACE = 2,
    SHELL_PONG = 3,
    ROLE_GET_TOPLEVEL = 1,
    ROLE_ACKNOWLEDGE = 4
};

/* Version 1 of xdg-shell, as far as it is used here, which spares the build wayland-scanner. */
static const struct wl_interface *any_types[4];
static const struct wl_message shell_requests[] = {{"destroy", "", any_types},
                                                   {"create_positioner", "n", any_types},
                                                   {"get_xdg_surface", "no", any_types},
                                                   {"pong", "u", any_types}};
static const struct wl_message role_requests[] = {{"destroy", "", any_types},
                                                  {"get_toplevel", "n", any_types},
                                                  {"get_popup", "n?oo", any_types},
                                                  {"set_window_geometry", "iiii", any_types},
                                                  {"ack_configure", "u", any_types}};
static const struct wl_message ping = {"ping", "u", any_types};
static const struct wl_message configure = {"configure", "u", any_types};
static const struct wl_message toplevel_events[] = {{"configure", "iia", any_types},
                                                    {"close", "", any_types}};
static const struct wl_interface shell_type = {"xdg_wm_base", 1, 4, shell_requests, 1, &ping};
static const struct wl_interface role_type = {"xdg_surface", 1, 5, role_requests, 1, &configure};
static const struct wl_interface toplevel_type = {"xdg_toplevel", 1, 1,
                                                  role_requests,  2, toplevel_events};

/* Both ping and configure are answered with their own serial; `request` says how. */
static void echo_serial(void *request, void *proxy, uint32_t serial) {
    api.wl_proxy_marshal(proxy, (uint32_t)(uintptr_t)request, serial);
}

static const listener echo_listener[] = {(listener)echo_serial};

static void *bind_global(void *registry, uint32_t name, const struct wl_interface *type,
                         uint32_t version) {
    return api.wl_proxy_marshal_constructor_versioned(registry, REGISTRY_BIND, type, version, name,
                                                      type->name, version, NULL);
}

static void global_added(void *user, void *registry, uint32_t name, const char *type,
                         uint32_t version) {
    (void)user;
    if (strcmp(type, api.compositor_type->name) == 0 && version >= 4)
        api.compositor = bind_global(registry, name, api.compositor_type, 4);
    if (strcmp(type, shell_type.name) == 0) {
        api.shell = bind_global(registry, name, &shell_type, 1);
        api.wl_proxy_add_listener(api.shell, echo_listener, (void *)SHELL_PONG);
    }
}

static void global_removed(void *user, void *registry, uint32_t name) {
    (void)user, (void)registry, (void)name;
}

static bool connect_display(void) {
    static const listener registry_listener[] = {(listener)global_added, (listener)global_removed};
    if (!api.library && getenv("WAYLAND_DISPLAY")) {
        api.library = rhi_library_open("libwayland-client.so.0", NULL, 0);
        if (api.library WAYLAND_FUNCTIONS(LIBRARY_AND_LOAD) &&
            library_load(api.library, "wl_registry_interface", &api.registry_type) &&
            library_load(api.library, "wl_compositor_interface", &api.compositor_type) &&
            library_load(api.library, "wl_surface_interface", &api.surface_type))
            api.display = api.wl_display_connect(NULL);
        if (!api.display)
            return false;
        void *registry = api.wl_proxy_marshal_constructor_versioned(
            api.display, DISPLAY_GET_REGISTRY, api.registry_type, 1, NULL);
        api.wl_proxy_add_listener(registry, registry_listener, NULL);
        api.wl_display_roundtrip(api.display);
        api.wl_proxy_destroy(registry);
    }
    return api.compositor && api.shell;
}

/* A Wayland window has no position, and takes its size from what is presented. */
static bool open_window(window *self, uint32_t x, uint32_t width, uint32_t height) {
    (void)x, (void)width, (void)height;
    if (!connect_display())
        return false;
    void *surface = api.wl_proxy_marshal_constructor_versioned(
        api.compositor, COMPOSITOR_CREATE_SURFACE, api.surface_type, 4, NULL);
    void *role = api.wl_proxy_marshal_constructor_versioned(api.shell, SHELL_GET_SURFACE,
                                                            &role_type, 1, NULL, surface);
    api.wl_proxy_add_listener(role, echo_listener, (void *)ROLE_ACKNOWLEDGE);
    self->extra[0] = api.wl_proxy_marshal_constructor_versioned(role, ROLE_GET_TOPLEVEL,
                                                                &toplevel_type, 1, NULL);
    self->extra[1] = role;
    api.wl_proxy_marshal(surface, SURFACE_COMMIT);
    api.wl_display_roundtrip(api.display);
    self->native = (rhi_window){RHI_WINDOW_WAYLAND, api.display, .handle = surface};
    self->screen_width = 1280;
    self->screen_height = 720;
    return true;
}

static void resize_window(window *self, uint32_t width, uint32_t height) {
    (void)self, (void)width, (void)height;
    api.wl_display_roundtrip(api.display);
}

static void close_window(window *self) {
    void *proxies[] = {self->extra[0], self->extra[1], self->native.handle};
    for (uint32_t i = 0; i < COUNT_OF(proxies); i++) {
        api.wl_proxy_marshal(proxies[i], DESTROY);
        api.wl_proxy_destroy(proxies[i]);
    }
    api.wl_display_roundtrip(api.display);
}

const window_system window_wayland = {open_window, resize_window, close_window, NULL, NULL};
