// Replaces each missing value with the mean, median or most frequent category of its column in the
// training rows.
#include <melon/plugin.hpp>
#include <numeric>

#include "common/statistics/columns.hpp"
#include "common/statistics/moments.hpp"

namespace {

double compute_median(std::span<const double> cells) {
  std::vector<double> present_values;
  present_values.reserve(cells.size());
  std::ranges::copy_if(cells, std::back_inserter(present_values),
                       [](double x) { return !std::isnan(x); });
  if (present_values.empty()) return 0;
  const auto middle = present_values.begin() + static_cast<ptrdiff_t>(present_values.size() / 2);
  std::ranges::nth_element(present_values, middle);
  if (present_values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(present_values.begin(), middle), *middle);
}

// Returns the value with half of the weight on each side, or the midpoint if the boundary falls
// between two values.
double compute_weighted_median(std::span<const double> cells, std::span<const double> weights) {
  std::vector<std::pair<double, double>> present_values;
  double total_weight = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(cells[i]) || weights[i] <= 0) continue;
    present_values.emplace_back(cells[i], weights[i]);
    total_weight += weights[i];
  }
  if (present_values.empty()) return 0;
  std::ranges::sort(present_values);
  const double tolerance = total_weight * 1e-12;
  double cumulative_weight = 0;
  for (size_t i = 0; i + 1 < present_values.size(); ++i) {
    cumulative_weight += present_values[i].second;
    if (cumulative_weight > total_weight / 2 + tolerance) return present_values[i].first;
    if (cumulative_weight >= total_weight / 2 - tolerance)
      return std::midpoint(present_values[i].first, present_values[i + 1].first);
  }
  return present_values.back().first;
}

double find_most_frequent_category(const melon::Rows& rows, size_t j) {
  const std::vector<double> totals = melon::common::compute_category_weights(
      rows.table.column(j), rows.weights, rows.table.category_count(j));
  return static_cast<double>(std::ranges::max_element(totals) - totals.begin());
}

bool is_valid_category_code(double value, size_t category_count) {
  return value >= 0 && value < static_cast<double>(category_count) && value == std::floor(value);
}

class Impute {
 public:
  static constexpr auto summary =
      "Replaces missing values with the mean, median or most frequent category";

  void parameters(melon::Parameters& declare) {
    declare(strategy_, {.name = "strategy",
                        .default_value = "mean",
                        .help = "Statistic that replaces the missing values of a numeric column; "
                                "the median is robust to outliers",
                        .choices = "mean|median"});
  }

  static melon_capabilities capabilities() {
    return MELON_TRANSFORM | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL | MELON_IN_PLACE;
  }

  void fit(melon::Context context, const melon::Training& training) {
    fill_values_.resize(training.table.columns());
    melon::common::for_each_column(context, training.table, [&](size_t j) {
      fill_values_[j] = compute_fill_value(training, j);
    });
  }

  void transform(melon::Context context, melon::Table table, double* output) const {
    const size_t row_count = table.rows();
    melon::common::for_each_column(context, table, [&](size_t j) {
      const double* source = table.column(j).data();
      double* destination = output + j * row_count;
      // A categorical column with no categories has no valid fill value.
      const bool is_valid_fill =
          !table.categorical(j) || is_valid_category_code(fill_values_[j], table.category_count(j));
      const double fill_value = is_valid_fill ? fill_values_[j] : NAN;
      for (size_t i = 0; i < row_count; ++i)
        destination[i] = std::isnan(source[i]) ? fill_value : source[i];
    });
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.weights({.name = "fill", .values = fill_values_});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(fill_values_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(fill_values_.size() == problem.columns);
    for (const double fill_value : fill_values_) melon::require_intact(std::isfinite(fill_value));
  }

 private:
  enum class Strategy { mean, median };

  // Returns 0 (the first category, if categorical) when every value is missing.
  double compute_fill_value(const melon::Rows& rows, size_t j) const {
    if (rows.table.categorical(j)) return find_most_frequent_category(rows, j);
    const std::span<const double> cells = rows.table.column(j);
    if (strategy_ == Strategy::mean)
      return melon::common::compute_weighted_moments(cells, rows.weights).mean;
    return rows.weights.empty() ? compute_median(cells)
                                : compute_weighted_median(cells, rows.weights);
  }

  Strategy strategy_ = Strategy::mean;
  std::vector<double> fill_values_;
};

}  // namespace

MELON_EXPORT(Impute)
