// Screen-space ambient occlusion.
#include "passes/frame.h"

static void record_search(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_read_exact(r, pass->reads[0]),
                                    ln_write_to(r, pass->writes[0])};
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_occlusion);
    ln_bind_frame(r);
    ln_gpu_bind(&r->gpu, 1, bindings, LN_COUNT_OF(bindings));
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

static void record_blur(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_read_exact(r, pass->reads[0]),
                                    ln_read_exact(r, pass->reads[1]),
                                    ln_write_to(r, pass->writes[0])};
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_occlusion_blur);
    ln_bind_frame(r);
    ln_gpu_bind(&r->gpu, 1, bindings, LN_COUNT_OF(bindings));
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

void ln_add_occlusion_passes(ln_renderer *r) {
    ln_vec3 ambient = r->uniforms.ambient;
    bool has_ambient =
        r->lights.any_boxes || r->sky_light.source.id || ln_dot(ambient, ambient) > 0;
    if (r->settings.no_occlusion || !(has_ambient || r->settings.debug_view == LN_DEBUG_OCCLUSION))
        return;
    ln_frame_targets *t = &r->targets;
    ln_target noisy = ln_screen_target(r, "noisy occlusion", LN_HDR_FORMAT, 1);
    t->occlusion = ln_screen_target(r, "occlusion", LN_HDR_FORMAT, 1);
    ln_graph_add(&r->graph, &(ln_pass){.name = "occlusion",
                                       .record = record_search,
                                       .reads = {t->scene_depth},
                                       .writes = {noisy}});
    ln_graph_add(&r->graph, &(ln_pass){.name = "occlusion blur",
                                       .record = record_blur,
                                       .reads = {t->scene_depth, noisy},
                                       .writes = {t->occlusion}});
    // Shading traces reflections through the depth.
    r->graph.textures[t->occlusion].companion = t->occlusion ? t->scene_depth : 0;
    r->uniforms.occlusion_radius = glm_max(r->settings.occlusion_radius * (float)r->height, 2);
}
