#include "input/inference/class_labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

std::string make_near_duplicate_key(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  return fold_case(name);
}

}  // namespace

std::vector<size_t> sort_categories(std::vector<std::string>& categories, std::span<double> cells,
                                    bool has_declared_order) {
  std::vector<size_t> counts(categories.size());
  for (const double cell : cells) {
    if (!std::isnan(cell)) ++counts[static_cast<uint32_t>(cell)];
  }
  std::vector<std::pair<double, size_t>> order;
  bool are_all_numeric = !has_declared_order;
  for (size_t code = 0; code < categories.size(); ++code) {
    if (counts[code] == 0) continue;
    const std::optional<double> number =
        are_all_numeric ? parse_any_number(categories[code]) : std::nullopt;
    are_all_numeric = number.has_value();
    order.emplace_back(number.value_or(0), code);
  }
  if (are_all_numeric) std::ranges::sort(order);

  std::vector<double> codes(categories.size(), missing_value);
  std::vector<std::string> names;
  std::vector<size_t> ordered_counts;
  for (const auto& [number, code] : order) {
    codes[code] = static_cast<double>(names.size());
    names.push_back(std::move(categories[code]));
    ordered_counts.push_back(counts[code]);
  }
  categories = std::move(names);
  remap_codes(cells, codes);
  return ordered_counts;
}

std::optional<std::pair<size_t, std::string>> find_near_duplicate_category(
    const FileColumn& column, const ParsedColumn& values,
    const std::vector<std::string>& known_names) {
  if (column.declared_type == FileColumn::DeclaredType::nominal || !values.label_values.empty())
    return {};
  std::map<std::string, std::string_view> names_by_key;
  for (const std::string& name : known_names)
    names_by_key.emplace(make_near_duplicate_key(name), name);
  const CategoryEncoder known_categories(known_names);
  for (size_t code = 0; code < values.categories.size(); ++code) {
    const std::string& name = values.categories[code];
    const auto [duplicate, is_new] = names_by_key.emplace(make_near_duplicate_key(name), name);
    if (!is_new && !known_categories.find(name))
      return std::pair(code, std::string(duplicate->second));
  }
  return {};
}

void reject_near_duplicate_labels(const DataSource& source, const ParsedColumn& labels,
                                  const std::vector<std::string>& known_names) {
  const FileColumn& column = source.layout.columns[labels.column];
  const auto duplicate = find_near_duplicate_category(column, labels, known_names);
  if (!duplicate) return;
  throw InputError(get_cell_location(source, labels, static_cast<double>(duplicate->first)),
                   "near-duplicate-label"_code,
                   format_text("the labels {} and {} differ only in letter case, character width, "
                               "space character or a trailing period; use one spelling, or if they "
                               "are different classes, set `categorical: [{}]`",
                               quote_text(labels.categories[duplicate->first]),
                               quote_text(duplicate->second), format_yaml_scalar(column.name)));
}

std::optional<size_t> find_class(const std::vector<std::string>& classes,
                                 std::string_view requested_label) {
  const std::string label = normalize_text(trim_spaces(requested_label));
  if (const std::optional<uint32_t> code = CategoryEncoder(classes).find(label)) return *code;
  const auto is_case_insensitive_match = [&](const std::string& name) {
    return fold_case(name) == fold_case(label);
  };
  if (std::ranges::count_if(classes, is_case_insensitive_match) != 1) return {};
  return std::ranges::find_if(classes, is_case_insensitive_match) - classes.begin();
}

}  // namespace melon::core
