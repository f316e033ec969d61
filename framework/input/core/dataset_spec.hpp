// The `dataset` section of an experiment file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"
#include "text/yaml.hpp"

namespace melon::core {

// Options that describe a file's format. An unset option is detected from the content.
struct FileOptions {
  std::string format = {};  // a FileFormat::name
  std::string encoding = {};
  std::string separator = {};  // " " means any run of spaces and tabs
  std::optional<char> decimal = {};
  std::optional<bool> header = {};
  std::optional<size_t> skip_rows = {};
  std::vector<std::string> missing = {};
  // Missing-value tokens to read as ordinary values in text columns.
  std::vector<std::string> not_missing = {};
  std::optional<bool> renumber = {};  // detect the index base (0 or 1) per LIBSVM file
};

struct DatasetSpec {
  std::string name;
  SourceLocation location;
  fs::path path;
  std::optional<fs::path> test;
  std::optional<fs::path> validation;
  std::vector<size_t> validation_rows;  // 1-based, ascending
  SourceLocation validation_location;
  FileOptions file;

  std::optional<LocatedString> target;
  std::optional<uint32_t> task_type;  // `task`: MELON_CLASSIFICATION or MELON_REGRESSION
  std::optional<LocatedString> weight;
  std::optional<LocatedString> positive;
  std::vector<LocatedString> features;
  std::vector<LocatedString> drop;
  std::vector<LocatedString> keep;
  std::vector<LocatedString> categorical;
};

// Returns each key that is set, except `name`, with its value as YAML. Paths are relative to
// `directory`, or unchanged if `directory` is empty.
std::vector<std::pair<std::string, std::string>> format_spec_entries(const DatasetSpec& spec,
                                                                     const fs::path& directory);

bool is_valid_separator(std::string_view text);
const char* get_task_type_name(uint32_t task_type);
// Returns "tab" or "space" for those separators, otherwise `separator` itself.
std::string get_separator_name(const std::string& separator);

// Columns that the protocol uses. They are not features and have no missing values.
struct ProtocolColumns {
  std::optional<LocatedString> group = {};  // `group`, or the `column` of `predefined`
  std::optional<LocatedString> order = {};
};

}  // namespace melon::core
