#include "input/inference/schema_inference.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "input/inference/class_labels.hpp"
#include "input/inference/row_validation.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"

namespace melon::core {
namespace {

using DeclaredType = FileColumn::DeclaredType;

constexpr size_t max_numeric_class_count = 30;
constexpr size_t free_text_distinct_threshold = 20;

bool is_integer(double number) { return number == std::floor(number); }

// True if the first rows already have more than max_numeric_class_count distinct numbers. The
// column then need not be dictionary-encoded.
bool is_sample_continuous(const DataSource& source, size_t column) {
  constexpr size_t sample_row_count = 256;
  const RowSample sample(source, RowSample::End::first, sample_row_count);
  const MissingValueMatcher missing_matcher(source);
  std::set<double> distinct_values;
  for (size_t i = 0; i < sample.get_row_count(); ++i) {
    const std::string_view cell = sample.get_cell(i, column);
    if (missing_matcher.is_missing_in_numeric_column(cell)) continue;
    const std::optional<double> number = parse_any_number(cell);
    if (!number) return false;
    distinct_values.insert(*number);
  }
  return distinct_values.size() > max_numeric_class_count;
}

// Returns the task type if it is known before the cells are read.
std::optional<uint32_t> get_declared_task_type(const DataSource& source, const DatasetSpec& spec,
                                               const TablePlan& plan, bool prefer_classification) {
  if (spec.task_type) return spec.task_type;
  if (prefer_classification || plan.columns[plan.target].is_categorical)
    return MELON_CLASSIFICATION;
  const DeclaredType declared_type = source.layout.columns[plan.target].declared_type;
  if (declared_type == DeclaredType::none) return {};
  return declared_type == DeclaredType::number ? MELON_REGRESSION : MELON_CLASSIFICATION;
}

ColumnTypeHint choose_type_hint(const DataSource& source, const TablePlan& plan, size_t j,
                                std::optional<uint32_t> task_type) {
  if (j == plan.columns.size() || j == plan.weight) return ColumnTypeHint::numbers;
  const ColumnPlan& column = plan.columns[j];
  if (j == plan.target && task_type == MELON_REGRESSION) return ColumnTypeHint::numbers;
  if (column.is_categorical || j == plan.group) return ColumnTypeHint::categories;
  if (column.role == ColumnRole::ignored) return ColumnTypeHint::infer_lenient;
  if (j != plan.target) return ColumnTypeHint::infer_strict;
  return !task_type && is_sample_continuous(source, j) ? ColumnTypeHint::infer_strict
                                                       : ColumnTypeHint::labels;
}

uint32_t infer_task_type(const ParsedColumn& target) {
  const std::vector<double>& numbers = target.label_values;
  const bool is_classification = target.is_categorical &&
                                 numbers.size() <= max_numeric_class_count &&
                                 std::ranges::all_of(numbers, is_integer);
  return is_classification ? MELON_CLASSIFICATION : MELON_REGRESSION;
}

// True for consecutive integers. A row with a missing value, such as a row of units, does not break
// the sequence.
bool is_row_counter(const ParsedColumn& values) {
  constexpr size_t min_row_count = 3;
  if (values.is_categorical && values.label_values.empty()) return false;
  size_t value_count = 0;
  double previous = 0;
  double missing_run_length = 0;
  for (const double cell : values.cells) {
    if (is_missing(cell)) {
      ++missing_run_length;
      continue;
    }
    const double number =
        values.is_categorical ? values.label_values[static_cast<size_t>(cell)] : cell;
    if (value_count++ > 0 && number != previous + 1 && number != previous + 1 + missing_run_length)
      return false;
    previous = number;
    missing_run_length = 0;
  }
  return value_count >= min_row_count && 2 * value_count > values.cells.size() &&
         is_integer(previous);
}

bool is_unique_per_row(const ParsedColumn& values) {
  if (values.is_categorical) return values.categories.size() == values.cells.size();
  if (!std::ranges::all_of(values.cells, is_integer)) return false;
  std::vector<double> sorted_values(values.cells.begin(), values.cells.end());
  if (!std::ranges::is_sorted(sorted_values)) std::ranges::sort(sorted_values);
  return std::ranges::adjacent_find(sorted_values) == sorted_values.end();
}

bool is_free_text(const ParsedColumn& values) {
  const size_t category_count = values.categories.size();
  if (category_count <= free_text_distinct_threshold || !values.label_values.empty()) return false;
  std::vector<bool> is_used(category_count);
  for (const double cell : values.cells) {
    if (!is_missing(cell)) is_used[static_cast<size_t>(cell)] = true;
  }
  const size_t used_count = std::ranges::count(is_used, true);
  return used_count > free_text_distinct_threshold && 2 * used_count > values.cells.size();
}

// Sets plan.exclusion_reason if the cells of column j make it unusable as a feature.
void find_exclusion_reason(const DataSource& source, const InferredSchema& schema, size_t j,
                           ColumnPlan& plan) {
  const ParsedColumn& values = schema.columns[j];
  const auto mark_as_identifier = [&](const char* reason) {
    plan.is_identifier = true;
    plan.exclusion_reason = reason;
  };
  if (std::ranges::all_of(values.cells, is_missing)) {
    plan.exclusion_reason = "all values are missing";
  } else if (j == 0 && source.layout.has_header && source.layout.columns[0].has_generated_name &&
             is_unique_per_row(values)) {
    mark_as_identifier("unnamed, with a unique value in each row");
  } else if (schema.task_type == MELON_CLASSIFICATION && is_row_counter(values)) {
    mark_as_identifier("the values are row numbers");
  } else if (schema.is_date[j]) {
    plan.exclusion_reason = "the values are dates";
  } else if (is_free_text(values)) {
    plan.exclusion_reason = "text with a different value in most rows";
    plan.is_identifier = is_unique_per_row(values);
  }
}

void exclude_unusable_columns(const DataSource& source, InferredSchema& schema) {
  TablePlan& plan = schema.plan;
  for (const size_t j : plan.features) {
    ColumnPlan& column = plan.columns[j];
    if (!column.is_explicitly_selected) find_exclusion_reason(source, schema, j, column);
    if (!column.exclusion_reason.empty()) {
      column.role = ColumnRole::ignored;
    } else if (schema.is_date[j]) {
      convert_dates(source, schema.columns[j]);
    }
  }
  std::erase_if(plan.features,
                [&](size_t j) { return plan.columns[j].role == ColumnRole::ignored; });
}

std::string format_column_names(const FileLayout& layout, const std::vector<size_t>& columns) {
  constexpr size_t max_listed_count = 9;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const size_t j : columns) names.push_back(quote_text(layout.columns[j].name));
  return format_list(names, max_listed_count);
}

// True if at least half of the categories are numbers, but not all.
bool has_mixed_numbers_and_text(const ParsedColumn& values) {
  const std::vector<std::string>& names = values.categories;
  const size_t number_count = std::ranges::count_if(
      names, [](const std::string& name) { return parse_any_number(name).has_value(); });
  return number_count < names.size() && 2 * number_count >= names.size();
}

void add_column_notices(const FileLayout& layout, InferredSchema& schema) {
  std::vector<size_t> near_duplicate_columns;
  std::map<std::string, std::vector<size_t>> columns_by_reason;
  std::vector<size_t> grouped_columns;
  std::vector<size_t> date_columns;
  std::vector<size_t> mixed_columns;
  std::vector<size_t> ambiguous_na_columns;
  for (size_t j = 0; j < layout.columns.size(); ++j) {
    const ColumnPlan& column = schema.plan.columns[j];
    if (!column.exclusion_reason.empty()) columns_by_reason[column.exclusion_reason].push_back(j);
    if (column.role != ColumnRole::ignored && schema.columns[j].number_format.has_digit_grouping)
      grouped_columns.push_back(j);
    if (column.role != ColumnRole::ignored && schema.columns[j].has_ambiguous_na)
      ambiguous_na_columns.push_back(j);
    if (column.role != ColumnRole::feature) continue;
    const bool has_explicit_type =
        column.is_categorical || layout.columns[j].declared_type != DeclaredType::none;
    if (!has_explicit_type && has_mixed_numbers_and_text(schema.columns[j]))
      mixed_columns.push_back(j);
    if (schema.is_date[j]) date_columns.push_back(j);
    if (!column.is_categorical &&
        find_near_duplicate_category(layout.columns[j], schema.columns[j], {}))
      near_duplicate_columns.push_back(j);
  }
  for (const auto& [reason, columns] : columns_by_reason) {
    schema.notices.push_back(format_text("excluded column{} {}: {} (keep)",
                                         columns.size() > 1 ? "s" : "",
                                         format_column_names(layout, columns), reason));
  }
  const auto add_notice = [&](const std::vector<size_t>& columns, const char* message) {
    if (!columns.empty())
      schema.notices.push_back(
          format_text("in {}, {}", format_column_names(layout, columns), message));
  };
  add_notice(grouped_columns, "marks between digits are read as thousands separators (thousands)");
  add_notice(
      mixed_columns,
      "numbers are mixed with text, so all values are read as categories (missing, categorical)");
  add_notice(ambiguous_na_columns,
             "NA is read as a missing value; if it is a category, set `not_missing: [NA]`");
  add_notice(date_columns, "dates are read as days since 1970-01-01");
  add_notice(near_duplicate_columns,
             "categories that differ only in letter case, character width, space character or a "
             "trailing period are treated as distinct (categorical)");
}

// Describes what is wrong with the target, or returns "". A target that the user named only needs
// to have values.
std::string find_target_problem(const DataSource& source, const InferredSchema& schema,
                                bool is_explicit) {
  const size_t j = schema.plan.target;
  const ParsedColumn& target = schema.columns[j];
  const size_t missing_count = std::ranges::count_if(target.cells, is_missing);
  if (missing_count == source.row_count) return "has no values";
  if (is_explicit) return "";
  if (2 * missing_count > source.row_count) return "is missing in most rows";
  if (schema.is_date[j]) return "contains dates";
  const std::string& name = source.layout.columns[j].name;
  const bool is_counter = !is_target_name(name) && is_row_counter(target);
  return is_id_name(name) || is_counter || is_free_text(target) ? "appears to be an ID" : "";
}

void resolve_target(const DataSource& source, const DatasetSpec& spec,
                    std::optional<uint32_t> declared_task_type, InferredSchema& schema) {
  ParsedColumn& target = schema.columns[schema.plan.target];
  const std::string name = quote_text(source.layout.columns[schema.plan.target].name);
  schema.task_type = declared_task_type.value_or(infer_task_type(target));
  if (const std::string problem = find_target_problem(source, schema, spec.target.has_value());
      !problem.empty()) {
    schema.errors.push_back(
        {{source.file.get_name()},
         "invalid-target"_code,
         format_text("the target column {} {}; set `target` to the column to predict", name,
                     problem)});
  }
  if (!spec.target || !spec.task_type) {
    schema.notices.push_back(format_text("the target is {} and the task is {} ({})", name,
                                         get_task_type_name(schema.task_type),
                                         spec.target ? "task" : "target, task"));
  }
  if (schema.errors.empty() && !schema.plan.columns[schema.plan.target].is_categorical)
    reject_near_duplicate_labels(source, target, {});
  if (schema.task_type == MELON_REGRESSION && target.is_categorical) {
    remap_codes(target.cells, target.label_values);
    target = {
        .column = target.column, .cells = target.cells, .number_format = target.number_format};
  }
}

}  // namespace

InferredSchema infer_schema(DataSource& source, const DatasetSpec& spec, TablePlan plan,
                            const std::vector<double*>& column_buffers,
                            bool prefer_classification) {
  const std::optional<uint32_t> task_type =
      get_declared_task_type(source, spec, plan, prefer_classification);
  std::vector<ColumnRequest> requests;
  for (size_t j = 0; j < column_buffers.size(); ++j) {
    if (column_buffers[j] != nullptr)
      requests.push_back({j, column_buffers[j], choose_type_hint(source, plan, j, task_type)});
  }
  InferredSchema schema;
  schema.plan = std::move(plan);
  schema.notices = source.layout.notices;
  schema.columns.resize(column_buffers.size());
  schema.is_date.resize(column_buffers.size());
  for (ParsedColumn& values : read_columns(source, requests)) {
    const size_t j = values.column;
    const bool is_explicitly_categorical =
        j < schema.plan.columns.size() && schema.plan.columns[j].is_categorical;
    schema.is_date[j] =
        values.is_categorical && !is_explicitly_categorical && is_date_column(source, values);
    schema.columns[j] = std::move(values);
  }
  validate_no_repeated_header(source, schema.columns);
  resolve_target(source, spec, task_type, schema);
  validate_no_summary_row(source, spec, schema.columns);
  exclude_unusable_columns(source, schema);
  add_column_notices(source.layout, schema);
  if (schema.plan.features.empty()) {
    schema.errors.push_back({{source.file.get_name()},
                             "no-features"_code,
                             source.layout.columns.size() == 1
                                 ? "the file has only one column, so there are no features; if it "
                                   "should have more columns, set `separator`"
                                 : "no feature columns remain; run `melon describe` to see why "
                                   "columns are excluded, and list a column in `keep` to use it"});
  }
  return schema;
}

}  // namespace melon::core
