/* ImGui's GLFW back end samples the mouse once a frame. On a software driver a frame can outlast a
 * click and the move after it, so clicks are queued here with their places, and given one a frame.
 */
#ifndef INSPECTOR_CLICKS_H
#define INSPECTOR_CLICKS_H

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui.h>

struct click_queue {
    struct event {
        ImVec2 place;
        int button;
        bool is_down;
    };
    ImVector<event> events;
    ImVec2 cursor;
    bool is_down[ImGuiMouseButton_COUNT];
    GLFWcursorposfun next_cursor_callback;
    GLFWmousebuttonfun next_button_callback;
};

/* Both work on the current ImGui context. The window's earlier callbacks still run. */
void clicks_listen(click_queue &queue, GLFWwindow *window);

/* Between the back end's NewFrame and ImGui's. */
void clicks_give_next(click_queue &queue);

#endif
