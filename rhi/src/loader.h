/* Finds the backend that a desc asks for, and its adapters. */
#ifndef RHI_LOADER_H
#define RHI_LOADER_H

#include "context.h"

enum {
    RHI_MAX_ADAPTERS = 16
};

typedef struct rhi_loaded_backend {
    rhi_backend table; /* whole, with null for what the backend lacks */
    uint32_t adapter_count;
    struct {
        rhi_adapter_info info;
        uint32_t index;           /* the backend's number for it */
    } adapters[RHI_MAX_ADAPTERS]; /* fastest kind first */
} rhi_loaded_backend;

rhi_result rhi_backend_load(rhi_context *context, const rhi_device_desc *desc,
                            rhi_loaded_backend *loaded);

/* The features whose functions are in the table. */
rhi_features rhi_backend_possible_features(const rhi_backend *table);

#endif
