#include "input/core/dataset_spec.hpp"

#include <melon/abi.h>

#include <algorithm>
#include <cctype>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

std::string format_path_yaml(const fs::path& path, const fs::path& directory) {
  if (directory.empty()) return format_yaml_scalar(path.string());
  // Only the parent is resolved, so the file name is kept even if it is a symbolic link.
  const fs::path parent = fs::proximate(fs::absolute(path).parent_path(), fs::absolute(directory));
  return format_yaml_scalar((parent / path.filename()).lexically_normal().string());
}

std::string get_text(const std::string& value) { return value; }
std::string get_text(const LocatedString& value) { return value.text; }

template <class Text>
void add_list_entry(Entries& entries, const char* key, const std::vector<Text>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const Text& value : values) items.push_back(format_yaml_scalar(get_text(value)));
  if (!items.empty()) entries.emplace_back(key, "[" + join_strings(items) + "]");
}

void add_file_options(Entries& entries, const FileOptions& options) {
  add_list_entry(entries, "missing", options.missing);
  add_list_entry(entries, "not_missing", options.not_missing);
  if (!options.format.empty()) entries.emplace_back("format", options.format);
  if (!options.encoding.empty())
    entries.emplace_back("encoding", format_yaml_scalar(options.encoding));
  if (!options.separator.empty()) {
    entries.emplace_back("separator", format_yaml_scalar(get_separator_name(options.separator)));
  }
  if (options.decimal) entries.emplace_back("decimal", *options.decimal == '.' ? "point" : "comma");
  if (options.header) entries.emplace_back("header", *options.header ? "true" : "false");
  if (options.skip_rows) entries.emplace_back("skip_rows", std::to_string(*options.skip_rows));
  if (options.renumber) entries.emplace_back("renumber", *options.renumber ? "true" : "false");
}

}  // namespace

Entries format_spec_entries(const DatasetSpec& spec, const fs::path& directory) {
  Entries entries{{"path", format_path_yaml(spec.path, directory)}};
  if (spec.test) entries.emplace_back("test", format_path_yaml(*spec.test, directory));
  if (spec.validation)
    entries.emplace_back("validation", format_path_yaml(*spec.validation, directory));
  if (!spec.validation_rows.empty()) {
    entries.emplace_back("validation", format_text("{{rows: {}}}", spec.validation_rows));
  }
  if (spec.target) entries.emplace_back("target", format_yaml_scalar(spec.target->text));
  if (spec.task_type) entries.emplace_back("task", get_task_type_name(*spec.task_type));
  if (spec.positive) entries.emplace_back("positive", format_yaml_scalar(spec.positive->text));
  if (spec.weight) entries.emplace_back("weight", format_yaml_scalar(spec.weight->text));
  add_list_entry(entries, "features", spec.features);
  add_list_entry(entries, "drop", spec.drop);
  add_list_entry(entries, "keep", spec.keep);
  add_list_entry(entries, "categorical", spec.categorical);
  add_file_options(entries, spec.file);
  return entries;
}

bool is_valid_separator(std::string_view text) {
  constexpr size_t max_separator_bytes = 3;
  return !text.empty() && text.size() <= max_separator_bytes &&
         std::ranges::none_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '"' || c == '\n' || c == '\r' || c == '\0';
         });
}

const char* get_task_type_name(uint32_t task_type) {
  return task_type == MELON_CLASSIFICATION ? "classification" : "regression";
}

std::string get_separator_name(const std::string& separator) {
  if (separator == "\t") return "tab";
  return separator == " " ? "space" : separator;
}

}  // namespace melon::core
