/* Drops a file on an X11 window, as a file manager would. Usage: drop WINDOW URI */
#include <X11/Xlib.h>
#include <stdlib.h>
#include <string.h>

enum {
    XDND_VERSION = 5
};

typedef struct drag {
    Display *display;
    Window source, target;
} drag;

static Atom atom(const drag *self, const char *name) {
    return XInternAtom(self->display, name, False);
}

static void tell(const drag *self, const char *message, long flags, long detail) {
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = self->target,
                                .message_type = atom(self, message),
                                .format = 32,
                                .data.l = {(long)self->source, flags, detail}}};
    XSendEvent(self->display, self->target, False, NoEventMask, &event);
}

static void hand_over(const drag *self, const XSelectionRequestEvent *request, const char *uri) {
    XChangeProperty(self->display, request->requestor, request->property, request->target, 8,
                    PropModeReplace, (const unsigned char *)uri, (int)strlen(uri));
    XEvent answer = {.xselection = {.type = SelectionNotify,
                                    .requestor = request->requestor,
                                    .selection = request->selection,
                                    .target = request->target,
                                    .property = request->property}};
    XSendEvent(self->display, request->requestor, False, NoEventMask, &answer);
}

int main(int argc, char **argv) {
    drag self = {.display = argc == 3 ? XOpenDisplay(NULL) : NULL};
    if (!self.display)
        return 2;
    self.target = strtoul(argv[1], NULL, 10);
    self.source =
        XCreateSimpleWindow(self.display, DefaultRootWindow(self.display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(self.display, atom(&self, "XdndSelection"), self.source, CurrentTime);
    tell(&self, "XdndEnter", (long)XDND_VERSION << 24, (long)atom(&self, "text/uri-list"));
    tell(&self, "XdndDrop", 0, CurrentTime);
    XEvent event;
    do {
        XNextEvent(self.display, &event);
        if (event.type == SelectionRequest)
            hand_over(&self, &event.xselectionrequest, argv[2]);
    } while (event.type != ClientMessage);
    XCloseDisplay(self.display);
    return 0;
}
