// Loads a dataset's files into one table, with all rows and every column that may be used.
#pragma once

#include <deque>
#include <vector>

#include "input/inference/schema_inference.hpp"
#include "system/memory.hpp"

namespace melon::core {

struct InputFile {
  enum class Purpose { training, validation, test };

  InputFile(Purpose file_purpose, const fs::path& path, const FileOptions& options,
            const TrainingFileSchema* training_schema)
      : purpose(file_purpose), source(path, options, training_schema) {}

  Purpose purpose;
  DataSource source;
  size_t first_row = 0;
  std::vector<double> row_weights;  // ARFF instance weights
};

struct LoadedFiles {
  std::deque<InputFile> files;  // the training file is first
  size_t row_count = 0;
  InferredSchema schema;  // its categories are merged from all files
  // The storage of each training file column: in `features` or in one of the vectors below.
  std::vector<double*> column_buffers;
  Buffer features;
  std::vector<double> targets;
  std::vector<double> weights;  // empty if all weights are 1
  std::vector<double> groups;
  std::vector<double> order;

  DataSource& get_training_source() { return files.front().source; }
  const DataSource& get_training_source() const { return files.front().source; }
};

// Throws an InputError.
LoadedFiles load_files(const DatasetSpec& spec, const ProtocolColumns& protocol,
                       bool prefer_classification);

}  // namespace melon::core
