// Replaces each categorical column with one 0/1 column per category. A missing value, or a category
// not seen in training, is 0 in all of them.

#include <melon/plugin.hpp>

#include "common/statistics/columns.hpp"
#include "common/statistics/moments.hpp"
#include "common/text/format.hpp"

namespace {

// The encoding of one input column. A numeric column is copied and has no codes.
struct Encoding {
  bool is_categorical = false;
  std::vector<size_t> frequent_codes;  // codes with one output column each, ascending
  std::vector<size_t> rare_codes;      // codes that share one additional output column

  size_t count_output_columns() const {
    return is_categorical ? frequent_codes.size() + (rare_codes.empty() ? 0 : 1) : 1;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_categorical, frequent_codes, rare_codes);
  }
};

Encoding choose_encoding(const std::vector<double>& category_weights, size_t max_column_count) {
  std::vector<size_t> seen_codes;
  for (size_t code = 0; code < category_weights.size(); ++code) {
    if (category_weights[code] > 0) seen_codes.push_back(code);
  }
  if (seen_codes.size() <= max_column_count) return {true, seen_codes, {}};
  std::ranges::stable_sort(
      seen_codes, [&](size_t a, size_t b) { return category_weights[a] > category_weights[b]; });
  const auto first_rare = seen_codes.begin() + static_cast<ptrdiff_t>(max_column_count - 1);
  std::sort(seen_codes.begin(), first_rare);
  return {true, {seen_codes.begin(), first_rare}, {first_rare, seen_codes.end()}};
}

// A loaded model may be applied to a table with a different schema.
void validate_encoding(const Encoding& encoding, melon::Table table, size_t j) {
  melon::require_intact(encoding.is_categorical == table.categorical(j));
  for (const size_t code : encoding.frequent_codes)
    melon::require_intact(code < table.category_count(j));
  for (const size_t code : encoding.rare_codes)
    melon::require_intact(code < table.category_count(j));
}

void encode_column(const Encoding& encoding, melon::Table table, size_t j, double* output) {
  validate_encoding(encoding, table, j);
  const std::span<const double> cells = table.column(j);
  if (!encoding.is_categorical) {
    std::ranges::copy(cells, output);
    return;
  }
  std::vector<double*> output_column_by_code(table.category_count(j));
  double* next_column = output;
  for (const size_t code : encoding.frequent_codes)
    output_column_by_code[code] = std::exchange(next_column, next_column + cells.size());
  for (const size_t code : encoding.rare_codes) output_column_by_code[code] = next_column;

  std::fill_n(output, encoding.count_output_columns() * cells.size(), 0);
  for (size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(cells[i])) continue;
    if (double* column = output_column_by_code[static_cast<size_t>(cells[i])]) column[i] = 1;
  }
}

class OneHot {
 public:
  static constexpr auto summary = "Encodes each categorical column as one 0/1 column per category";

  void parameters(melon::Parameters& declare) {
    declare(max_categories_,
            {.name = "max_categories",
             .default_value = "100",
             .help = "Maximum number of output columns per input column; above it, the least "
                     "frequent categories are merged into the last one",
             .min = 2});
  }

  static melon_capabilities capabilities() {
    return MELON_TRANSFORM | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL;
  }

  void fit(melon::Context context, const melon::Training& training) {
    const melon::Table table = training.table;
    encodings_.resize(table.columns());
    melon::common::for_each_column(context, table, [&](size_t j) {
      if (!table.categorical(j)) return;
      encodings_[j] =
          choose_encoding(melon::common::compute_category_weights(table.column(j), training.weights,
                                                                  table.category_count(j)),
                          max_categories_);
    });
    const size_t column_count = compute_output_offsets().back();
    context.check_memory(
        static_cast<double>(column_count) * static_cast<double>(table.rows()) * sizeof(double),
        melon::common::format_text(
            "an output table of {} rows and {} columns (decrease max_categories for fewer columns)",
            table.rows(), column_count));
  }

  std::vector<melon::Column> output_columns(melon::Table table) const {
    std::vector<melon::Column> columns;
    for (size_t j = 0; j < encodings_.size(); ++j) {
      const Encoding& encoding = encodings_[j];
      validate_encoding(encoding, table, j);
      const melon::Column input = table.header(j);
      if (!encoding.is_categorical) columns.push_back(input);
      for (const size_t code : encoding.frequent_codes) {
        columns.push_back({input.name + '=' + input.categories[code]});
      }
      if (!encoding.rare_codes.empty()) columns.push_back({input.name + "=(other)"});
    }
    return columns;
  }

  void transform(melon::Context context, melon::Table table, double* output) const {
    const std::vector<size_t> offsets = compute_output_offsets();
    melon::common::for_each_column(context, table, [&](size_t j) {
      encode_column(encodings_[j], table, j, output + offsets[j] * table.rows());
    });
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.fact("columns", static_cast<double>(compute_output_offsets().back()));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(encodings_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(encodings_.size() == problem.columns);
  }

 private:
  // Returns the index of the first output column of each input column, followed by the output
  // column count.
  std::vector<size_t> compute_output_offsets() const {
    std::vector<size_t> offsets{0};
    for (const Encoding& encoding : encodings_)
      offsets.push_back(offsets.back() + encoding.count_output_columns());
    return offsets;
  }

  size_t max_categories_ = 0;
  std::vector<Encoding> encodings_;
};

}  // namespace

MELON_EXPORT(OneHot)
