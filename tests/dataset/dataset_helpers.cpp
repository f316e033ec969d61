#include "dataset/dataset_helpers.hpp"

#include <cmath>

#include "dataset/spec_parser.hpp"
#include "support/diagnostics.hpp"
#include "text/strings.hpp"

namespace melon::test {

using namespace core;

DatasetSpec make_dataset_spec(const fs::path& path, const std::string& keys) {
  DiagnosticList diagnostics;
  const std::string yaml = "{path: " + format_yaml_scalar(path.string()) + ", " + keys + "}";
  const auto specs =
      parse_dataset_specs(parse_yaml(yaml, "e.yaml"), path.parent_path(), diagnostics);
  diagnostics.throw_if_not_empty();
  return specs.at(0);
}

Dataset load_dataset_from_text(const std::string& text, const std::string& keys,
                               const ProtocolColumns& protocol) {
  const TemporaryDirectory temporary_directory;
  return load_dataset(make_dataset_spec(temporary_directory.write_file("f.txt", text), keys),
                      protocol);
}

std::string format_as_text(Table table) {
  std::vector<std::vector<std::string>> lines(table.rows() + 1);
  for (size_t j = 0; j < table.columns(); ++j) {
    const Column column = table.header(j);
    lines[0].push_back(column.name);
    for (size_t i = 0; i < table.rows(); ++i) {
      const double cell = table(i, j);
      if (std::isnan(cell)) {
        lines[i + 1].emplace_back("?");
      } else {
        lines[i + 1].push_back(column.categorical ? column.categories.at(static_cast<size_t>(cell))
                                                  : format_number(cell));
      }
    }
  }
  std::string text;
  for (const auto& line : lines) text += join_strings(line, ",") + '\n';
  return text;
}

std::string format_as_text(const Dataset& dataset) {
  const std::vector<std::string> lines =
      split_string(format_as_text(dataset.features.get_view()), '\n');
  std::string text = lines[0] + '|' + dataset.target_name + '\n';
  for (size_t i = 0; i < dataset.targets.size(); ++i) {
    const double target = dataset.targets[i];
    text += lines[i + 1] + '|';
    text += dataset.classes.empty() ? format_number(target)
                                    : dataset.classes.at(static_cast<size_t>(target));
    text += '\n';
  }
  return text;
}

void check_input_error(const std::function<void()>& action, std::string_view code,
                       std::initializer_list<std::string_view> parts) {
  std::string message = "(accepted)";
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  BOOST_TEST(has_diagnostic(message, code, parts));
}

void check_input_error(const std::string& text, const std::string& keys, std::string_view code,
                       std::initializer_list<std::string_view> parts) {
  check_input_error([&] { load_dataset_from_text(text, keys); }, code, parts);
}

bool has_notice(const std::vector<std::string>& notices, const std::string& substring) {
  return join_strings(notices).contains(substring);
}

}  // namespace melon::test
