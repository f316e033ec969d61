// Naive Bayes (the book's section 7.3): P(c | x) ∝ P(c) Π_j P(x_j | c), computed in log space.
//
//   P(c)       = (n_c + α) / (n + α K)             K classes
//   P(x_j | c) = (n_cx + α) / (n_c + α N_j)        a column of N_j categories
//   p(x_j | c) = the normal density with class c's mean and variance (divisor n_c - 1)
//
// Each n is a sum of weights over the rows where the value is not missing. A missing value
// contributes no factor.
#include <melon/plugin.hpp>
#include <numeric>
#include <optional>

#include "common/linalg/losses.hpp"
#include "common/statistics/classes.hpp"
#include "common/statistics/columns.hpp"
#include "common/statistics/moments.hpp"

namespace {

// Replaces α = 0, so that a row with probability 0 under every class is assigned to the classes
// with the fewest zero factors.
constexpr double min_alpha = 1e-300;
constexpr double min_deviation = 1e-300;

// The rows with positive weight, grouped by class.
struct RowsByClass {
  std::vector<size_t> class_offsets;
  std::vector<uint32_t> rows;
  std::vector<double> weights;  // empty means all 1

  explicit RowsByClass(const melon::Training& training)
      : class_offsets(training.problem.classes + 1) {
    for (size_t i = 0; i < training.size(); ++i) {
      if (training.weight(i) > 0) ++class_offsets[training.label(i) + 1];
    }
    std::partial_sum(class_offsets.begin(), class_offsets.end(), class_offsets.begin());
    rows.resize(class_offsets.back());
    std::vector<size_t> next_offsets = class_offsets;
    for (size_t i = 0; i < training.size(); ++i) {
      if (training.weight(i) > 0)
        rows[next_offsets[training.label(i)]++] = static_cast<uint32_t>(i);
    }
    if (!training.weights.empty()) weights = gather_cells(training.weights);
  }

  std::vector<double> gather_cells(std::span<const double> column) const {
    std::vector<double> cells(rows.size());
    for (size_t r = 0; r < rows.size(); ++r) cells[r] = column[rows[r]];
    return cells;
  }

  // Returns the elements of class k in `gathered`, a result of gather_cells.
  std::span<const double> get_class_slice(size_t k, std::span<const double> gathered) const {
    return gathered.empty()
               ? gathered
               : gathered.subspan(class_offsets[k], class_offsets[k + 1] - class_offsets[k]);
  }
};

// P(x | c) for one column. All vectors are empty if the column has no information about the class.
struct Likelihood {
  std::vector<double> means;       // one per class, for a numeric column
  std::vector<double> deviations;  // one per class, for a numeric column
  // ln P(x | c) at [c * category_count + x], for a categorical column.
  std::vector<double> log_probabilities;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(means, deviations, log_probabilities);
  }
};

// Returns the standard deviation to use for a class whose values are all equal: a fraction of the
// column's range. With a fraction of the column's standard deviation, the sparsest column would
// penalize classes most and dominate the prediction.
double compute_fallback_deviation(std::span<const double> cells) {
  constexpr double range_fraction = 3e-5;
  double low = melon::unbounded;
  double high = -melon::unbounded;
  for (const double cell : cells) {
    // std::min and std::max return their first argument if the second is NaN
    low = std::min(low, cell);
    high = std::max(high, cell);
  }
  return range_fraction * high - range_fraction * low;
}

void add_normal_log_likelihood(std::span<const double> cells, double mean, double deviation,
                               double* log_joint) {
  constexpr double max_squared_z = 1e200;  // keeps the sum finite
  const double scale = std::sqrt(0.5) / deviation;
  const double log_normalizer = -std::log(deviation);
  for (size_t i = 0; i < cells.size(); ++i) {
    const double z = (cells[i] - mean) * scale;
    const double log_density = log_normalizer - std::min(z * z, max_squared_z);
    log_joint[i] += std::isnan(z) ? 0 : log_density;
  }
}

void add_categorical_log_likelihood(std::span<const double> codes,
                                    std::span<const double> log_probabilities, double* log_joint) {
  const auto category_count = static_cast<double>(log_probabilities.size());
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] >= 0 && codes[i] < category_count)
      log_joint[i] += log_probabilities[static_cast<size_t>(codes[i])];
  }
}

class NaiveBayes {
 public:
  static constexpr auto summary = "Naive Bayes classifier for numeric and categorical columns";

  void parameters(melon::Parameters& declare) {
    declare(alpha_, {.name = "alpha",
                     .default_value = "1",
                     .help = "Additive smoothing of the class and category counts; 1 is Laplace "
                             "smoothing and 0 disables it",
                     .min = 0,
                     .max = 1e100});
    declare(
        var_smoothing_,
        {.name = "var_smoothing",
         .default_value = "1e-9",
         .help =
             "Fraction of a column's total variance that is added to its variance in each class",
         .min = 0});
  }

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL |
           MELON_PROBABILITIES;
  }

  void fit(melon::Context context, const melon::Training& training) {
    alpha_ = std::max(alpha_, min_alpha);
    fit_priors(training);
    const melon::Table table = training.table;
    check_memory(context, table);
    const RowsByClass by_class(training);
    likelihoods_.resize(table.columns());
    melon::common::for_each_column(context, table, [&](size_t j) {
      const std::vector<double> cells = by_class.gather_cells(table.column(j));
      likelihoods_[j] = table.categorical(j)
                            ? fit_categorical(by_class, cells, table.category_count(j))
                            : fit_normal(by_class, cells);
    });
  }

  void predict(melon::Context context, melon::Table table, melon::Prediction prediction) const {
    context.parallel_blocks(table.rows(), 512, [&](size_t first, size_t last) {
      const size_t row_count = last - first;
      std::vector<double> scores = compute_log_joint(table, first, row_count);
      melon::common::compute_argmax_classes(scores, prediction.values.subspan(first, row_count));
      if (prediction.scores.empty()) return;
      melon::common::apply_softmax(scores, row_count);
      for (size_t k = 0; k < priors_.size(); ++k) {
        std::copy_n(&scores[k * row_count], row_count, &prediction.score(first, k));
      }
    });
  }

  // Adds one member per class, with its prior and the means and standard deviations of the numeric
  // columns.
  void describe(melon::Context /*context*/, melon::Description& description) const {
    for (size_t k = 0; k < priors_.size(); ++k) {
      if (priors_[k] == 0) continue;
      std::vector<double> means;
      std::vector<double> deviations;
      for (const Likelihood& column : likelihoods_) {
        means.push_back(column.means.empty() ? NAN : column.means[k]);
        deviations.push_back(column.means.empty() ? NAN : column.deviations[k]);
      }
      melon::Description class_description;
      class_description.weights({.name = "mean", .values = means});
      class_description.weights({.name = "deviation", .values = deviations});
      description.member(
          {.model = class_description.json(), .facts = {{"prior", priors_[k]}}, .of_class = k});
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(priors_, likelihoods_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(priors_.size() == problem.classes && !priors_.empty() &&
                          likelihoods_.size() == problem.columns);
    for (const Likelihood& column : likelihoods_) {
      melon::require_intact(column.deviations.size() == column.means.size() &&
                            (column.means.empty() || column.means.size() == priors_.size()));
    }
  }

 private:
  void fit_priors(const melon::Training& training) {
    priors_ = training.class_weights();
    for (double& prior : priors_) prior += prior > 0 ? alpha_ : 0;
    const double total = std::accumulate(priors_.begin(), priors_.end(), 0.0);
    for (double& prior : priors_) prior /= total;
  }

  void check_memory(melon::Context context, melon::Table table) const {
    double value_count = 0;
    for (size_t j = 0; j < table.columns(); ++j) {
      value_count += static_cast<double>(priors_.size() * (2 + table.category_count(j)));
    }
    context.check_memory(value_count * sizeof(double), "the conditional probability tables");
  }

  Likelihood fit_normal(const RowsByClass& by_class, std::span<const double> cells) const {
    const melon::common::Moments column_moments =
        melon::common::compute_weighted_moments(cells, by_class.weights);
    Likelihood column;
    if (column_moments.standard_deviation == 0) return column;
    std::optional<double> fallback_deviation;
    for (size_t k = 0; k < priors_.size(); ++k) {
      const auto class_moments = melon::common::compute_weighted_moments(
          by_class.get_class_slice(k, cells), by_class.get_class_slice(k, by_class.weights));
      // A single value has no variance and an empty class has no mean: use those of the whole
      // column.
      double deviation = column_moments.standard_deviation;
      if (class_moments.standard_deviation > 0) {
        // Weights below 1 must not reduce the divisor n - 1 to 0.
        deviation = class_moments.standard_deviation *
                    std::sqrt(class_moments.weight /
                              std::max(class_moments.weight - 1, class_moments.weight / 2));
      } else if (class_moments.weight > 1) {
        if (!fallback_deviation) fallback_deviation = compute_fallback_deviation(cells);
        deviation = *fallback_deviation;
      }
      column.means.push_back(class_moments.weight > 0 ? class_moments.mean : column_moments.mean);
      column.deviations.push_back(std::max(
          std::hypot(deviation, std::sqrt(var_smoothing_) * column_moments.standard_deviation),
          min_deviation));
    }
    return column;
  }

  Likelihood fit_categorical(const RowsByClass& by_class, std::span<const double> codes,
                             size_t category_count) const {
    const std::vector<double> category_totals =
        melon::common::compute_category_weights(codes, by_class.weights, category_count);
    const auto seen_category_count =
        static_cast<double>(category_count - std::ranges::count(category_totals, 0.0));
    Likelihood column;
    for (size_t k = 0; k < priors_.size(); ++k) {
      const std::vector<double> counts = melon::common::compute_category_weights(
          by_class.get_class_slice(k, codes), by_class.get_class_slice(k, by_class.weights),
          category_count);
      const double total =
          std::accumulate(counts.begin(), counts.end(), alpha_ * seen_category_count);
      for (size_t x = 0; x < category_count; ++x) {
        // A category not seen in training is treated as missing.
        column.log_probabilities.push_back(
            category_totals[x] > 0 ? std::log(counts[x] + alpha_) - std::log(total) : 0);
      }
    }
    return column;
  }

  // Returns ln P(c) + Σ_j ln P(x_j | c) for a block of rows, with one column per class.
  std::vector<double> compute_log_joint(melon::Table table, size_t first, size_t row_count) const {
    const size_t class_count = priors_.size();
    std::vector<double> sums;
    for (const double prior : priors_) sums.insert(sums.end(), row_count, std::log(prior));
    for (size_t j = 0; j < likelihoods_.size(); ++j) {
      const Likelihood& column = likelihoods_[j];
      const std::span<const double> cells = table.column(j).subspan(first, row_count);
      for (size_t k = 0; k < column.means.size(); ++k) {
        add_normal_log_likelihood(cells, column.means[k], column.deviations[k],
                                  &sums[k * row_count]);
      }
      const size_t category_count = column.log_probabilities.size() / class_count;
      for (size_t k = 0; category_count > 0 && k < class_count; ++k) {
        add_categorical_log_likelihood(
            cells, {&column.log_probabilities[k * category_count], category_count},
            &sums[k * row_count]);
      }
    }
    return sums;
  }

  double alpha_ = 0;
  double var_smoothing_ = 0;
  std::vector<double> priors_;  // 0 for a class absent from the training rows
  std::vector<Likelihood> likelihoods_;
};

}  // namespace

MELON_EXPORT(NaiveBayes)
