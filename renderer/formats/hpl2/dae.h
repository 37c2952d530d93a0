// What the parts of the game's COLLADA reader share.
#ifndef LANTERN_FORMATS_HPL2_DAE_H
#define LANTERN_FORMATS_HPL2_DAE_H

#include "formats/hpl2/dae_document.h"
#include "formats/hpl2/model.h"

typedef struct ln_hpl_dae {
    ln_hpl_dae_document document;
    ln_hpl_model *model;
    LN_ARRAY(const ln_xml_element *) node_elements; // parallel to the model's nodes
    ln_string_map nodes_by_id;
    ln_string_map nodes_by_sid;
    uint64_t size, spent; // bytes
    float unit;
    bool is_z_up;
    ln_error *error;
} ln_hpl_dae;

// As ln_loader_spend, for this file alone, since it is read on a worker thread.
bool ln_hpl_dae_spend(ln_hpl_dae *dae, const ln_xml_element *element, uint64_t bytes);

// Lets an animation replace the numbers of a <translate>, <rotate>, <scale> or <matrix>.
typedef void ln_hpl_dae_override(void *context, const ln_xml_element *transform, float values[16]);

// A node's local matrix, and the scale that is baked into its geometry instead.
void ln_hpl_dae_node_matrix(const ln_hpl_dae *dae, const ln_xml_element *node,
                            ln_hpl_dae_override *override, void *context, mat4 local,
                            vec3 baked_scale);
// Reads 16 numbers, row by row, and brings the transform they describe into the game's space.
void ln_hpl_dae_convert_matrix(const ln_hpl_dae *dae, const float *rows, mat4 converted);

// Overwrites `values` with as many of 16 numbers as the element has.
void ln_hpl_dae_numbers(const ln_xml_element *element, float values[16]);

// The <triangles>, <polylist> or <polygons> that the game reads, or NULL.
const ln_xml_element *ln_hpl_dae_primitive(const ln_xml_element *geometry);
// Fills the vertices and indices, or none if the geometry is unusable. `skin` may be NULL.
bool ln_hpl_dae_read_geometry(ln_hpl_dae *dae, const ln_xml_element *geometry,
                              const ln_xml_element *skin, vec3 baked_scale,
                              ln_hpl_submesh *submesh);
bool ln_hpl_dae_read_animation(ln_hpl_dae *dae);

#endif
