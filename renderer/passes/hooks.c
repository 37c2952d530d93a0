// Calls a game's hooks, which add passes of its own.
#include "passes/passes.h"

static bool is_called(const ln_hooks *hooks, const ln_hook *hook, ln_hook_point point) {
    return hook->point == point &&
           (!hooks->view || !hook->views || hook->views >> hooks->view->index & 1);
}

bool ln_has_hook(const ln_hooks *hooks, ln_hook_point point) {
    for (uint32_t i = 0; i < hooks->draw->hook_count; i++) {
        if (is_called(hooks, &hooks->draw->hooks[i], point))
            return true;
    }
    return false;
}

static ln_view_info info_of(const ln_hooks *hooks) {
    const ln_render_view *view = hooks->view;
    const ln_viewpoint *v = &view->viewpoint;
    ln_viewpoint previous = ln_previous_viewpoint(hooks->history, view);
    ln_viewpoint at_origin = *v;
    at_origin.right = (ln_vec3){1, 0, 0};
    at_origin.up = (ln_vec3){0, 1, 0};
    at_origin.forward = (ln_vec3){0, 0, -1};
    ln_view_info info = {
        .index = view->index,
        .width = view->width,
        .height = view->height,
        .inverse_view = {{v->right.x, v->right.y, v->right.z, 0, v->up.x, v->up.y, v->up.z, 0,
                          -v->forward.x, -v->forward.y, -v->forward.z, 0, v->origin.x, v->origin.y,
                          v->origin.z, 1}},
        .projection = ln_viewpoint_matrix(&at_origin),
        .view_projection = ln_viewpoint_matrix_from(v, (ln_vec3){0}),
        .previous_view_projection = ln_viewpoint_matrix_from(&previous, (ln_vec3){0}),
        .jitter = view->jitter,
        .depth_format = ln_scene_depth_format(view->resident),
    };
    info.view = ln_inverse(&info.inverse_view);
    info.inverse_projection = ln_inverse(&info.projection);
    return info;
}

static bool check_replacement(ln_graph *graph, uint32_t hook, const char *role, ln_resource old,
                              ln_resource *now) {
    ln_target_desc wanted = ln_graph_desc(graph, old), given = ln_graph_desc(graph, *now);
    if (given.format == wanted.format && given.width == wanted.width &&
        given.height == wanted.height && given.samples == wanted.samples)
        return true;
    *now = old;
    return ln_fail_argument(ln_error_of(graph->recorder),
                            "hook %u must leave `%s` a %ux%u texture of %s with one sample", hook,
                            role, wanted.width, wanted.height,
                            rhi_format_describe(wanted.format)->name);
}

void ln_call_hooks(ln_graph *graph, const ln_hooks *hooks, ln_hook_point point,
                   ln_view_textures *textures) {
    for (uint32_t i = 0; i < hooks->draw->hook_count && ln_ok(graph->recorder); i++) {
        const ln_hook *hook = &hooks->draw->hooks[i];
        if (!is_called(hooks, hook, point))
            continue;
        if (!hooks->view) {
            hook->add_passes(graph, NULL, NULL, hook->user);
            continue;
        }
        ln_view_info info = info_of(hooks);
        ln_view_textures old = *textures;
        hook->add_passes(graph, &info, textures, hook->user);
        check_replacement(graph, i, "color", old.color, &textures->color);
        check_replacement(graph, i, "depth", old.depth, &textures->depth);
        check_replacement(graph, i, "normals", old.normals, &textures->normals);
        check_replacement(graph, i, "motion", old.motion, &textures->motion);
    }
}
