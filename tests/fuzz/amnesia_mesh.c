// Amnesia's mesh readers alone, which is far quicker than loading a map around them.
#include "formats/hpl2/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_submesh(const ln_hpl_model *model, const ln_hpl_submesh *submesh) {
    for (uint32_t i = 0; i < submesh->index_count; i++)
        if (submesh->indices[i] >= submesh->vertex_count)
            abort();
    for (uint32_t i = 0; submesh->joints && i < 4 * submesh->vertex_count; i++)
        if (submesh->weights[i / 4][i % 4] > 0 &&
            submesh->joints[i / 4][i % 4] >= model->nodes.count)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool (*const readers[])(const void *, size_t, ln_hpl_model *,
                            ln_error *) = {ln_hpl_read_dae, ln_hpl_read_msh, ln_hpl_read_anm};
    for (size_t reader = 0; reader < LN_COUNT_OF(readers); reader++) {
        ln_hpl_model model = {0};
        bool is_read = readers[reader](data, size, &model, NULL);
        for (uint32_t i = 0; is_read && i < model.submeshes.count; i++)
            check_submesh(&model, &model.submeshes.items[i]);
        ln_hpl_model_free(&model);
    }
    return 0;
}
