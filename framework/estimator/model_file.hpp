// A model file holds a fitted pipeline and everything needed to apply it to a new data file.
//
//   "melon model\n" | format version (32 bits) | body | XXH3-128 of all before it
//
// The body is written by SaveArchive. It refers to plugins by name and contains no code or paths.
#pragma once

#include <string>
#include <vector>

#include "estimator/fitted_pipeline.hpp"
#include "text/diagnostics.hpp"

namespace melon::core {

inline constexpr uint32_t model_format_version = 1;

struct SavedModel {
  FittedPipeline pipeline;
  std::string target_name;
  std::vector<std::string> classes;
  std::string read_options;  // the serialized options that the training file was read with
  // One bit per row of the training file, set if the pipeline was fitted on that row.
  std::vector<uint8_t> training_row_bitmap;
};

// Convert between ascending row numbers and SavedModel::training_row_bitmap.
std::vector<uint8_t> encode_row_bitmap(const std::vector<uint32_t>& row_numbers);
std::vector<uint32_t> decode_row_bitmap(const std::vector<uint8_t>& bitmap);

std::string serialize_model_file(const SavedModel& saved_model, const CallContext& call_context);

// Throws an InputError at `location` if `bytes` is not a valid model file of a supported version.
SavedModel parse_model_file(std::string_view bytes, const SourceLocation& location,
                            const CallContext& call_context);

// Checks only the magic bytes.
bool is_model_file(const fs::path& path);

// Throws InputError if the file cannot be read or parsed.
SavedModel load_model_file(const fs::path& path, const CallContext& call_context);

}  // namespace melon::core
