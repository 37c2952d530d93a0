// COLLADA animates single numbers of a node's transform elements. Sampling them at a steady rate
// gives the translation and rotation tracks that the game plays.
#include "formats/hpl2/dae.h"

#include "base/text.h"

#include <string.h>

enum {
    KEYS_PER_SECOND = 30,
    MAX_KEYS_PER_TRACK = 8192,
    // Many files are read at once, before the load has counted their keys.
    FREE_KEYS = 1 << 16,
    KEYS_PER_BYTE = 2,
};

typedef struct channel {
    const ln_xml_element *transform;
    uint32_t first_value;
    uint32_t next; // the same node's next channel, plus one
    ln_collada_source times;
    ln_collada_source outputs;
} channel;

typedef struct animator {
    ln_hpl_dae *dae;
    LN_ARRAY(channel) channels;
    uint32_t *first_channel; // by node, plus one
    uint32_t node;
    float time;
    float start;
    float end;
} animator;

// Which number ".X", ".ANGLE", "(2)" or "(column)(row)" selects.
static uint32_t selected_value(const char *selector) {
    static const char *const members[] = {".X", ".Y", ".Z", ".ANGLE"};
    for (uint32_t i = 0; i < LN_COUNT_OF(members); i++)
        if (ln_equal_ignoring_case(selector, members[i]))
            return i;
    uint32_t value = 0;
    for (uint32_t step = 1; step <= 4 && *selector++ == '('; step *= 4) {
        int64_t index;
        if (!ln_parse_int(&selector, &index) || index < 0 || index > 15 || *selector++ != ')')
            break;
        value += (uint32_t)index * step;
    }
    return LN_MIN(value, 15);
}

static bool read_channel(animator *self, const ln_xml_element *element) {
    ln_hpl_dae *dae = self->dae;
    char *id = ln_arena_string(&dae->document.arena, ln_xml_string(element, "target"));
    if (!id)
        return ln_fail_memory(dae->error);
    char *sid = strchr(id, '/');
    if (!sid)
        return true;
    *sid++ = '\0';
    char *selector = sid + strcspn(sid, ".(");
    channel added = {.first_value = selected_value(selector)};
    *selector = '\0';
    uint32_t node;
    if (!ln_string_map_get(&dae->nodes_by_id, id, &node))
        return true; // it animates a light, a camera or a material
    LN_XML_EACH (child, dae->node_elements.items[node], NULL)
        if (!added.transform && strcmp(ln_xml_string(child, "sid"), sid) == 0)
            added.transform = child;
    const ln_xml_element *sampler =
        ln_hpl_dae_find(&dae->document, "sampler", ln_xml_attribute(element, "source"));
    if (!added.transform || !sampler)
        return true;
    if (!ln_hpl_dae_source(&dae->document, ln_hpl_dae_input(sampler, "INPUT"), 1, &added.times,
                           dae->error) ||
        !ln_hpl_dae_source(&dae->document, ln_hpl_dae_input(sampler, "OUTPUT"), 1, &added.outputs,
                           dae->error))
        return false;
    added.times.count = LN_MIN(added.times.count, added.outputs.count);
    if (added.times.count == 0)
        return true;
    self->start = fminf(self->start, added.times.values[0]);
    self->end = fmaxf(self->end, added.times.values[(added.times.count - 1) * added.times.width]);
    added.next = self->first_channel[node];
    self->first_channel[node] = self->channels.count + 1;
    return ln_array_push(&self->channels, added) || ln_fail_memory(dae->error);
}

static void sample_channel(const channel *curve, float time, float values[16]) {
    const ln_collada_source *times = &curve->times;
    uint32_t before = 0;
    uint32_t after = times->count - 1;
    while (after - before > 1) {
        uint32_t middle = (before + after) / 2;
        *(times->values[middle * times->width] <= time ? &before : &after) = middle;
    }
    float blend = glm_percentc(times->values[before * times->width],
                               times->values[after * times->width], time);
    uint32_t stride = curve->outputs.width;
    for (uint32_t i = 0; i < stride && curve->first_value + i < 16; i++)
        values[curve->first_value + i] =
            glm_lerp(curve->outputs.values[before * stride + i],
                     curve->outputs.values[after * stride + i], blend > 0 ? blend : 0);
}

static void animate_transform(void *context, const ln_xml_element *transform, float values[16]) {
    const animator *self = context;
    for (uint32_t link = self->first_channel[self->node]; link;
         link = self->channels.items[link - 1].next) {
        bool applies = self->channels.items[link - 1].transform == transform;
        if (applies)
            sample_channel(&self->channels.items[link - 1], self->time, values);
        self->dae->spent += applies ? 16 : 1;
    }
}

static bool sample_node(animator *self, uint32_t key_count) {
    ln_hpl_dae *dae = self->dae;
    ln_hpl_track *track;
    if (!ln_hpl_add_track(dae->model, dae->model->nodes.items[self->node].name, key_count, &track,
                          dae->error))
        return false;
    for (uint32_t key = 0; key < key_count; key++) {
        track->times[key] = dae->model->animation.duration * (float)key / (float)(key_count - 1);
        self->time = self->start + track->times[key];
        mat4 local;
        vec3 baked_scale;
        ln_hpl_dae_node_matrix(dae, dae->node_elements.items[self->node], animate_transform, self,
                               local, baked_scale);
        ln_hpl_decompose(local, track->translations[key], track->rotations[key], baked_scale);
        if (!ln_hpl_dae_spend(dae, dae->node_elements.items[self->node], 0))
            return false;
    }
    return true;
}

static bool sample_all(animator *self) {
    ln_hpl_dae *dae = self->dae;
    const ln_xml_element *root = dae->document.root;
    for (const ln_xml_element *element = root; element; element = ln_xml_walk(element, root))
        if (strcmp(element->name, "channel") == 0 &&
            !(read_channel(self, element) && ln_hpl_dae_spend(dae, element, 0)))
            return false;
    float duration = self->end - self->start;
    if (!(duration > 0 && isfinite(duration)))
        return true;
    dae->model->animation.duration = duration;
    uint32_t key_count = 2 + (uint32_t)fminf(duration * KEYS_PER_SECOND - 0.5f, MAX_KEYS_PER_TRACK);
    uint64_t keys = 0;
    for (self->node = 0; self->node < dae->node_elements.count; self->node++) {
        if (!self->first_channel[self->node])
            continue;
        keys += key_count;
        if (keys > FREE_KEYS + KEYS_PER_BYTE * dae->size)
            return ln_fail_format(dae->error,
                                  "line %u: the animation is too long for the file's size",
                                  dae->node_elements.items[self->node]->line);
        if (!sample_node(self, key_count))
            return false;
    }
    return true;
}

bool ln_hpl_dae_read_animation(ln_hpl_dae *dae) {
    animator self = {
        .dae = dae,
        .first_channel = ln_arena_new(&dae->document.arena, uint32_t, dae->node_elements.count),
        .start = INFINITY,
        .end = -INFINITY,
    };
    bool succeeded = self.first_channel ? sample_all(&self) : ln_fail_memory(dae->error);
    ln_array_free(&self.channels);
    return succeeded;
}
