// A COLLADA file, with its elements found by id and each source parsed once. Messages start with
// the line. Everything returned lives until ln_hpl_dae_close.
#ifndef LANTERN_FORMATS_HPL2_DAE_DOCUMENT_H
#define LANTERN_FORMATS_HPL2_DAE_DOCUMENT_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/string_map.h"
#include "formats/collada_source.h"

typedef struct ln_hpl_dae_document {
    ln_xml_document xml;
    const ln_xml_element *root;
    ln_arena arena;
    ln_string_map ids;
    LN_ARRAY(struct ln_hpl_dae_entry) entries;
} ln_hpl_dae_document;

// Close it whether or not this succeeds.
bool ln_hpl_dae_open(ln_hpl_dae_document *document, const void *bytes, size_t size,
                     ln_error *error);
void ln_hpl_dae_close(ln_hpl_dae_document *document);

// The first <`name`> whose id is `url`, with or without its #. Exporters reuse an id across kinds.
const ln_xml_element *ln_hpl_dae_find(const ln_hpl_dae_document *document, const char *name,
                                      const char *url);

// The first <input> child with that semantic, or NULL.
const ln_xml_element *ln_hpl_dae_input(const ln_xml_element *element, const char *semantic);
// Its place among the indices of one corner, at most 255.
uint32_t ln_hpl_dae_input_offset(const ln_xml_element *input);
// How many indices each corner of this primitive has.
uint32_t ln_hpl_dae_index_stride(const ln_xml_element *primitive);

// The <source> that an <input> names. Its items have at least `width` values, or are names if
// `width` is 0. Numbers that aren't finite read as 0.
bool ln_hpl_dae_source(ln_hpl_dae_document *document, const ln_xml_element *input, uint32_t width,
                       ln_collada_source *source, ln_error *error);

// The integers of all children of that name (<p>, <v>, <vcount>), joined.
bool ln_hpl_dae_indices(ln_hpl_dae_document *document, const ln_xml_element *parent,
                        const char *child_name, ln_collada_indices *indices, ln_error *error);

#endif
