// Records the settings inferred for a file: as StoredReadOptions for model files, and as a
// DatasetSpec for users.
#pragma once

#include "dataset/stored_read_options.hpp"
#include "input/inference/schema_inference.hpp"

namespace melon::core {

StoredReadOptions make_stored_read_options(const DataSource& source, const InferredSchema& schema);

// Includes the file's layout only if `is_only_file`, because the keys apply to all files of the
// dataset.
DatasetSpec resolve_dataset_spec(DatasetSpec spec, const DataSource& source,
                                 const InferredSchema& schema, bool is_only_file);

}  // namespace melon::core
