/* Lantern RHI: the three commands of every draw, inlined. Included by <rhi/rhi.h>.
 *
 * As with getc, each is both a function and a macro that does the same with one jump less.
 * Nothing here is for programs to name. Backends fill rhi_draw_route, so it grows only at its end.
 */
#ifndef RHI_INLINE_H
#define RHI_INLINE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rhi_list;

/* Every list starts with this. It leads straight to the driver or the backend, or else to
 * validation or capture. */
typedef struct rhi_draw_route {
    void *target;
    uint64_t push_layout; /* these two mean something only to `push_constants` */
    uint32_t push_stages;
    void (*push_constants)(void *target, uint64_t layout, uint32_t stages, uint32_t offset,
                           uint32_t size, const void *data);
    void (*draw)(void *target, uint32_t vertex_count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance);
    void (*draw_indexed)(void *target, uint32_t index_count, uint32_t instance_count,
                         uint32_t first_index, int32_t base_vertex, uint32_t first_instance);
} rhi_draw_route;

static inline void rhi_inline_push_constants(struct rhi_list *list, uint32_t offset,
                                             const void *data, uint32_t size) {
    const rhi_draw_route *route = (const rhi_draw_route *)(void *)list;
    route->push_constants(route->target, route->push_layout, route->push_stages, offset, size,
                          data);
}

static inline void rhi_inline_draw(struct rhi_list *list, uint32_t vertex_count,
                                   uint32_t instance_count, uint32_t first_vertex,
                                   uint32_t first_instance) {
    const rhi_draw_route *route = (const rhi_draw_route *)(void *)list;
    route->draw(route->target, vertex_count, instance_count, first_vertex, first_instance);
}

static inline void rhi_inline_draw_indexed(struct rhi_list *list, uint32_t index_count,
                                           uint32_t instance_count, uint32_t first_index,
                                           int32_t base_vertex, uint32_t first_instance) {
    const rhi_draw_route *route = (const rhi_draw_route *)(void *)list;
    route->draw_indexed(route->target, index_count, instance_count, first_index, base_vertex,
                        first_instance);
}

#define rhi_cmd_push_constants(...) rhi_inline_push_constants(__VA_ARGS__)
#define rhi_cmd_draw(...) rhi_inline_draw(__VA_ARGS__)
#define rhi_cmd_draw_indexed(...) rhi_inline_draw_indexed(__VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
