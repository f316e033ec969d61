// melon describe: shows how a data file is parsed.
#include <melon/abi.h>

#include <nlohmann/json.hpp>

#include "data_argument.hpp"
#include "dataset/file_summary.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::host {
namespace {

using Json = nlohmann::ordered_json;

Json column_to_json(const core::ColumnSummary& column) {
  constexpr size_t max_category_count = 100;
  Json json;
  json["name"] = column.name;
  json["kind"] = column.kind;
  json["role"] = column.role;
  json["missing"] = column.missing_count;
  if (!column.exclusion_reason.empty()) json["reason"] = column.exclusion_reason;
  if (column.mean) {
    json["min"] = column.minimum;
    json["mean"] = *column.mean;
    json["max"] = column.maximum;
  }
  if (!column.categories.empty()) json["distinct"] = column.categories.size();
  if (!column.categories.empty() && column.categories.size() <= max_category_count) {
    json["categories"] = column.categories;
    json["counts"] = column.category_counts;
  }
  return json;
}

void print_json(const core::FileSummary& summary) {
  const core::ColumnSummary& target = summary.columns[summary.target];
  Json json;
  json["rows"] = summary.row_count;
  json["target"] = target.name;
  json["task"] = core::get_task_type_name(summary.task_type);
  json["classes"] = target.categories;
  json["columns"] = Json::array();
  for (const core::ColumnSummary& column : summary.columns) {
    json["columns"].push_back(column_to_json(column));
  }
  const core::FileOptions& options = summary.resolved_spec.file;
  json["format"] = options.format;
  if (!options.separator.empty()) json["separator"] = options.separator;
  json["header"] = summary.has_header;
  json["notices"] = summary.notices;
  json["obstacles"] = Json::array();
  for (const core::Diagnostic& error : summary.errors) json["obstacles"].push_back(error.message);
  core::print_text(stdout, "{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string format_column_values(const core::ColumnSummary& column) {
  constexpr size_t max_width = 50;
  if (column.mean) {
    return core::format_text("{:.6g} to {:.6g}, mean {:.6g}", column.minimum, column.maximum,
                             *column.mean);
  }
  std::vector<std::string> category_labels;
  for (size_t code = 0; code < column.categories.size(); ++code) {
    category_labels.push_back(
        core::format_text("{} ({})", core::truncate_text(column.categories[code], max_width),
                          column.category_counts[code]));
    if (code + 2 < column.categories.size() &&
        core::compute_display_width(core::join_strings(category_labels)) > max_width) {
      category_labels.push_back(
          core::format_text("and {} more", column.categories.size() - code - 1));
      break;
    }
  }
  return core::join_strings(category_labels);
}

void print_table(const core::FileSummary& summary) {
  const core::ColumnSummary& target = summary.columns[summary.target];
  const core::FileOptions& options = summary.resolved_spec.file;
  std::string format = options.format;
  if (!options.separator.empty()) {
    format +=
        core::format_text(" by '{}', with {} header", core::get_separator_name(options.separator),
                          summary.has_header ? "a" : "no");
  }
  core::print_text(stdout, "{} rows and {} columns; {}\n", summary.row_count,
                   summary.columns.size(), format);
  core::print_text(stdout, "target: {}; {}{}\n\n", core::replace_control_characters(target.name),
                   core::get_task_type_name(summary.task_type),
                   summary.task_type == MELON_CLASSIFICATION
                       ? core::format_text(" with {} classes", target.categories.size())
                       : "");
  std::vector<std::vector<std::string>> rows{{"", "column", "kind", "role", "missing", "values"}};
  for (const core::ColumnSummary& column : summary.columns) {
    rows.push_back({std::to_string(rows.size()), column.name, column.kind, column.role,
                    std::to_string(column.missing_count), format_column_values(column)});
  }
  core::print_text(stdout, "{}", core::format_aligned_table(rows, rows[0].size()));
}

int run_describe_command(const Arguments& arguments) {
  const ParsedOptions options(arguments, {"melon describe DATA [OPTIONS]",
                                          1,
                                          1,
                                          {{"json", nullptr, "print JSON"}, dataset_key_option}});
  const core::FileSummary summary = core::describe_file(parse_data_argument(options));
  options.has_option("json") ? print_json(summary) : print_table(summary);
  std::fflush(stdout);
  print_notices(summary.notices);
  for (const core::Diagnostic& error : summary.errors)
    core::print_text(stderr, "not usable in an experiment: {}\n", error.to_string());
  return 0;
}

const CommandRegistration command("describe", 20, "show how a data file is read",
                                  run_describe_command);

}  // namespace
}  // namespace melon::host
