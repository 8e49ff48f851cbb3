/* A binding's whole record, added to a buffer. */
#pragma once

#include "data/data.h"

static inline bool append_piece(void *buffer, const void *bytes, size_t length, Error *error) {
    (void)error;
    buffer_append(buffer, bytes, length);
    return true;
}

static inline bool encode_into(const Dataset *dataset, size_t index, Buffer *bytes, Error *error) {
    return dataset_encode(dataset, index, (DataSink){append_piece, bytes}, error);
}
