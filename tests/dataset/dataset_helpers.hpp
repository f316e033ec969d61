// Helpers that load datasets from text in the tests.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "support/paths.hpp"

namespace melon::test {

// `keys` is appended to the YAML flow mapping after `path`. It may name other files in the same
// directory.
core::DatasetSpec make_dataset_spec(const fs::path& path, const std::string& keys = "");
core::Dataset load_dataset_from_text(const std::string& text, const std::string& keys = "",
                                     const core::ProtocolColumns& protocol = {});

// Returns a header line and one comma-separated line per row, with ? for a missing value.
std::string format_as_text(Table table);
// The same, with "|" and the target appended to each line.
std::string format_as_text(const core::Dataset& dataset);

// Checks that `action` throws an InputError with a diagnostic that has `code` and contains all
// `parts`. See has_diagnostic.
void check_input_error(const std::function<void()>& action, std::string_view code,
                       std::initializer_list<std::string_view> parts);
void check_input_error(const std::string& text, const std::string& keys, std::string_view code,
                       std::initializer_list<std::string_view> parts);

bool has_notice(const std::vector<std::string>& notices, const std::string& substring);

}  // namespace melon::test
