#include "dataset/spec_parser.hpp"

#include <glob.h>
#include <melon/abi.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "input/core/cell_parsing.hpp"
#include "input/formats/file_format.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr auto file_keys =
    std::to_array<const char*>({"format", "encoding", "separator", "decimal", "header", "thousands",
                                "skip_rows", "missing", "not_missing", "renumber"});
constexpr auto dataset_keys =
    std::to_array<const char*>({"name", "path", "test", "validation", "task", "target", "features",
                                "drop", "keep", "positive", "categorical", "weight"});

[[noreturn]] void throw_invalid_value(const YamlNode& node, std::string_view key,
                                      std::string_view expected) {
  throw InputError(node.location, "invalid-value"_code,
                   format_text("{} must be {}, not {}", key, expected, node.format_for_message()));
}

LocatedString parse_string(const YamlNode& node, std::string_view key) {
  if (!node.is_scalar()) throw_invalid_value(node, key, "a string or a number");
  return {node.text, node.location};
}

// A scalar is treated as a list of one item.
std::vector<LocatedString> parse_string_list(const YamlNode& node) {
  if (node.is_scalar()) return {parse_string(node, node.key)};
  if (!node.is_list()) throw_invalid_value(node, node.key, "a list such as [a, b]");
  std::vector<LocatedString> strings;
  strings.reserve(node.items.size());
  for (const YamlNode& item : node.items)
    strings.push_back(parse_string(item, "each item of " + node.key));
  return strings;
}

bool parse_boolean(const YamlNode& node) {
  const std::optional<bool> value = node.to_boolean();
  if (!value) throw_invalid_value(node, node.key, "true or false");
  return *value;
}

std::vector<std::string> parse_missing_tokens(const YamlNode& node) {
  std::vector<std::string> tokens;
  for (const LocatedString& token : parse_string_list(node)) {
    if (node.key == "not_missing" && (token.text.empty() || !is_missing_token(token.text))) {
      throw InputError(token.location, "invalid-value"_code,
                       format_text("each item of not_missing must be a default missing-value "
                                   "token, such as NA, but {} is not; remove it",
                                   quote_text(token.text)));
    }
    tokens.push_back(token.text);
  }
  return tokens;
}

size_t parse_choice(const YamlNode& node, const std::vector<std::string>& choices) {
  const std::string token = to_ascii_lower(parse_string(node, node.key).text);
  const auto found = std::ranges::find(choices, token);
  if (found != choices.end()) return found - choices.begin();
  throw InputError(node.location, "invalid-value"_code,
                   format_text("unknown {} {}{}", node.key, node.format_for_message(),
                               format_suggestion(token, choices)));
}

std::string parse_format_name(const YamlNode& node) {
  if (const FileFormat* format = find_file_format(node.text)) return format->name;
  const auto names = get_file_formats() | std::views::transform(&FileFormat::name) |
                     std::ranges::to<std::vector>();
  return names[parse_choice(node, names)];
}

std::string parse_separator(const YamlNode& node) {
  static const std::map<std::string, std::string> names{
      {"comma", ","}, {"semicolon", ";"}, {"tab", "\t"},       {"\\t", "\t"},
      {"bar", "|"},   {"space", " "},     {"whitespace", " "}, {"spaces", " "}};
  if (const auto found = names.find(node.text); found != names.end()) return found->second;
  if (!is_valid_separator(node.text)) {
    throw_invalid_value(node, node.key,
                        "comma, semicolon, tab, bar, space, or a quoted symbol such as ':'");
  }
  return node.text;
}

char parse_number_mark(const YamlNode& node) {
  if (node.text == "." || node.text == "point") return '.';
  if (node.text == "," || node.text == "comma") return ',';
  throw_invalid_value(node, node.key, "'.' or ',' (in quotes), or point or comma");
}

// Spaces and apostrophes are always accepted as thousands separators. A point or comma as
// `thousands` implies the other as the decimal mark.
void parse_number_format(const YamlNode& mapping, FileOptions& options) {
  const YamlNode* decimal = mapping.find("decimal");
  if (decimal != nullptr) options.decimal = parse_number_mark(*decimal);
  const YamlNode* thousands = mapping.find("thousands");
  if (thousands == nullptr) return;
  if (thousands->text == " " || thousands->text == "space" || thousands->text == "'") return;
  const char mark = parse_number_mark(*thousands);
  if (decimal != nullptr && mark == options.decimal) {
    throw InputError(thousands->location, "conflicting-keys"_code,
                     format_text("`thousands` and `decimal` must differ, but both are '{}'", mark));
  }
  options.decimal = mark == '.' ? ',' : '.';
}

void parse_file_option(const YamlNode& mapping, const YamlNode& item, FileOptions& options) {
  if (item.key == "format") {
    options.format = parse_format_name(item);
  } else if (item.key == "encoding") {
    options.encoding = parse_string(item, item.key).text;
  } else if (item.key == "separator") {
    options.separator = parse_separator(item);
  } else if (item.key == "header") {
    options.header = parse_boolean(item);
  } else if (item.key == "renumber") {
    options.renumber = parse_boolean(item);
  } else if (item.key == "skip_rows") {
    if (item.to_integer().value_or(-1) < 0) throw_invalid_value(item, item.key, "an integer >= 0");
    options.skip_rows = item.to_integer();
  } else if (item.key == "missing") {
    options.missing = parse_missing_tokens(item);
  } else if (item.key == "not_missing") {
    options.not_missing = parse_missing_tokens(item);
  } else {
    parse_number_format(mapping, options);
  }
}

fs::path parse_path(const YamlNode& node, const fs::path& directory) {
  if (node.text.empty())
    throw_invalid_value(node, node.key.empty() ? "a dataset" : node.key, "a file path");
  return node.location.line == 0 || directory == "." ? fs::path(node.text) : directory / node.text;
}

fs::path resolve_existing_file(const YamlNode& node, const fs::path& directory) {
  fs::path path = parse_path(node, directory);
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw InputError(
        node.location, "unreadable-file"_code,
        format_text("{} is a directory; specify a data file", node.format_for_message()));
  }
  if (fs::exists(path, error)) return path;
  std::vector<std::string> sibling_names;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), error)) {
    sibling_names.push_back(entry.path().filename());
  }
  std::ranges::sort(sibling_names);
  throw InputError(
      node.location, "file-not-found"_code,
      format_text("the data file '{}' does not exist{}", replace_control_characters(path.string()),
                  format_spelling_hint(path.filename().string(), sibling_names)));
}

std::vector<fs::path> expand_glob(const YamlNode& node, const fs::path& directory) {
  std::error_code error;
  if (node.text.find_first_of("*?[") == std::string::npos ||
      fs::exists(parse_path(node, directory), error)) {
    return {resolve_existing_file(node, directory)};
  }
  std::string escaped_directory;
  for (const char c : directory.string()) {
    if (std::string_view("*?[\\").contains(c)) escaped_directory += '\\';
    escaped_directory += c;
  }
  glob_t matches{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of ~ is unsafe.
  glob(parse_path(node, escaped_directory).c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<fs::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  std::erase_if(paths, [&](const fs::path& path) { return fs::is_directory(path, error); });
  if (paths.empty())
    throw InputError(node.location, "file-not-found"_code,
                     "no file matches " + node.format_for_message());
  std::ranges::sort(paths);
  return paths;
}

void parse_validation(const YamlNode& node, const fs::path& directory, DatasetSpec& spec) {
  spec.validation_location = node.location;
  if (node.is_scalar()) {
    spec.validation = resolve_existing_file(node, directory);
    return;
  }
  const YamlNode* rows = node.find("rows");
  if (rows == nullptr || node.items.size() != 1 || !rows->is_list() || rows->items.empty()) {
    throw_invalid_value(node, node.key, "a file path or {rows: [4, 5, 8]}");
  }
  std::vector<size_t>& row_numbers = spec.validation_rows;
  for (const YamlNode& row : rows->items) {
    const int64_t row_number = row.to_integer().value_or(0);
    if (row_number < 1) throw_invalid_value(row, "a validation row number", "an integer >= 1");
    row_numbers.push_back(row_number);
  }
  std::ranges::sort(row_numbers);
  if (const auto duplicate = std::ranges::adjacent_find(row_numbers);
      duplicate != row_numbers.end()) {
    throw InputError(rows->location, "duplicate-item"_code,
                     format_text("validation row {} is listed twice", *duplicate));
  }
}

bool is_file_key(const std::string& key) { return std::ranges::contains(file_keys, key); }

void parse_dataset_key(const YamlNode& item, const fs::path& directory, DatasetSpec& spec) {
  const std::map<std::string, std::optional<LocatedString>*> scalar_fields{
      {"target", &spec.target}, {"weight", &spec.weight}, {"positive", &spec.positive}};
  const std::map<std::string, std::vector<LocatedString>*> list_fields{
      {"features", &spec.features},
      {"drop", &spec.drop},
      {"keep", &spec.keep},
      {"categorical", &spec.categorical}};
  if (scalar_fields.contains(item.key)) {
    *scalar_fields.at(item.key) = parse_string(item, item.key);
  } else if (list_fields.contains(item.key)) {
    *list_fields.at(item.key) = parse_string_list(item);
    if (item.key == "features" && spec.features.empty()) {
      throw InputError(
          item.location, "invalid-value"_code,
          "`features` is empty; list at least one column, or omit the key to use all columns");
    }
  } else if (item.key == "name") {
    if (item.text.empty()) throw_invalid_value(item, item.key, "a non-empty string");
    spec.name = item.text;
  } else if (item.key == "task") {
    const bool is_classification = parse_choice(item, {"classification", "regression"}) == 0;
    spec.task_type = is_classification ? MELON_CLASSIFICATION : MELON_REGRESSION;
  } else if (item.key == "test") {
    spec.test = resolve_existing_file(item, directory);
  } else if (item.key == "validation") {
    parse_validation(item, directory, spec);
  } else if (item.key != "path") {
    std::vector<std::string> keys(std::from_range, dataset_keys);
    keys.append_range(file_keys);
    throw InputError(item.key_location, "unknown-key"_code,
                     format_text("unknown dataset key '{}'{}", replace_control_characters(item.key),
                                 format_suggestion(item.key, keys)));
  }
}

std::vector<fs::path> parse_paths(const YamlNode& node, const fs::path& directory) {
  const YamlNode* path = node.is_mapping() ? node.find("path") : &node;
  if (path == nullptr)
    throw InputError(node.location, "missing-key"_code,
                     "the dataset has no `path` key; set it to the data file");
  std::vector<fs::path> paths = expand_glob(*path, directory);
  if (const YamlNode* name = node.find("name"); name != nullptr && paths.size() > 1) {
    throw InputError(name->key_location, "conflicting-keys"_code,
                     format_text("`name` cannot be set when `path` matches {} files, because each "
                                 "dataset is named after its file; remove `name`",
                                 paths.size()));
  }
  return paths;
}

std::string get_dataset_name(const fs::path& path) {
  return (path.extension() == ".gz" ? path.stem() : path).stem();
}

}  // namespace

std::vector<DatasetSpec> parse_dataset_specs(const YamlNode& node, const fs::path& directory,
                                             DiagnosticList& diagnostics) {
  bool has_failed = false;
  const auto try_parse = [&](const auto& parse) {
    try {
      parse();
    } catch (const InputError& error) {
      diagnostics.add(error);
      has_failed = true;
    }
  };
  DatasetSpec common_spec;
  common_spec.location = node.location;
  std::vector<fs::path> paths;
  try_parse([&] { paths = parse_paths(node, directory); });
  if (!node.is_mapping() && has_failed) return {};
  for (const YamlNode& item : node.items) {
    try_parse([&] {
      is_file_key(item.key) ? parse_file_option(node, item, common_spec.file)
                            : parse_dataset_key(item, directory, common_spec);
    });
  }
  if (has_failed) return {};
  std::vector<DatasetSpec> specs(paths.size(), common_spec);
  for (size_t i = 0; i < specs.size(); ++i) {
    specs[i].path = paths[i];
    if (common_spec.name.empty()) specs[i].name = get_dataset_name(paths[i]);
  }
  return specs;
}

void parse_file_options(const YamlNode& mapping, FileOptions& options) {
  for (const YamlNode& item : mapping.items) {
    if (!is_file_key(item.key)) {
      throw InputError(
          item.key_location, "unknown-key"_code,
          format_text("unknown file option '{}'{}", replace_control_characters(item.key),
                      format_suggestion(item.key, {std::from_range, file_keys})));
    }
    parse_file_option(mapping, item, options);
  }
}

}  // namespace melon::core
