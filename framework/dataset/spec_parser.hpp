// Parses the `dataset` section of an experiment file.
#pragma once

#include <vector>

#include "input/core/dataset_spec.hpp"

namespace melon::core {

// Parses a path or a mapping; a glob gives one spec per file. A path is relative to `directory`,
// unless its location has no line number: then it came from the command line and is relative to the
// working directory. On any error, such as a file that does not exist, adds to `diagnostics` and
// returns no specs.
std::vector<DatasetSpec> parse_dataset_specs(const YamlNode& node, const fs::path& directory,
                                             DiagnosticList& diagnostics);

// Updates `options` from a mapping of file format keys. Throws an InputError.
void parse_file_options(const YamlNode& mapping, FileOptions& options);

}  // namespace melon::core
