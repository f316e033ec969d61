// How the training file was read, so that other files can be read the same way. It is stored in
// model files.
#pragma once

#include <string>
#include <vector>

#include "input/core/cell_parsing.hpp"
#include "input/formats/file_layout.hpp"

namespace melon::core {

struct StoredReadOptions {
  struct Feature {
    size_t column = 0;
    bool is_date = false;
    NumberFormat number_format = {};
  };

  FileOptions options;  // only those that cannot be detected from a file
  TrainingFileSchema columns;
  size_t target = 0;
  size_t first_index = 1;  // LIBSVM only
  double index_0_row_fraction = 0;
  std::vector<Feature> features;
  std::vector<size_t> id_columns;
};

std::string serialize_read_options(const StoredReadOptions& read_options);
// `text` is untrusted. Throws an InputError if it is invalid.
StoredReadOptions parse_read_options(const std::string& text);
[[noreturn]] void throw_corrupt_read_options();

}  // namespace melon::core
