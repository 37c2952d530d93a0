#include "clicks.h"

static click_queue &current() {
    return *static_cast<click_queue *>(ImGui::GetIO().UserData);
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    click_queue &queue = current();
    queue.cursor = {static_cast<float>(x), static_cast<float>(y)};
    if (queue.next_cursor_callback)
        queue.next_cursor_callback(window, x, y);
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    click_queue &queue = current();
    if (button < ImGuiMouseButton_COUNT)
        queue.events.push_back({queue.cursor, button, action == GLFW_PRESS});
    if (queue.next_button_callback)
        queue.next_button_callback(window, button, action, modifiers);
}

void clicks_listen(click_queue &queue, GLFWwindow *window) {
    ImGui::GetIO().UserData = &queue;
    double x, y;
    glfwGetCursorPos(window, &x, &y);
    queue.cursor = {static_cast<float>(x), static_cast<float>(y)};
    queue.next_cursor_callback = glfwSetCursorPosCallback(window, on_cursor);
    queue.next_button_callback = glfwSetMouseButtonCallback(window, on_button);
}

void clicks_give_next(click_queue &queue) {
    ImGuiIO &io = ImGui::GetIO();
    if (!queue.events.empty()) {
        const click_queue::event &oldest = queue.events.front();
        io.MousePos = oldest.place;
        queue.is_down[oldest.button] = oldest.is_down;
        queue.events.erase(queue.events.begin());
    }
    for (int button = 0; button < ImGuiMouseButton_COUNT; button++)
        io.MouseDown[button] = queue.is_down[button];
}
