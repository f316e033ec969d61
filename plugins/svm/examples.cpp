#include "svm/examples.hpp"

#include <numeric>

#include "common/statistics/columns.hpp"
#include "common/statistics/moments.hpp"

namespace melon::svm {

TrainingExamples::TrainingExamples(const Training& training)
    : first_duplicates(common::find_first_duplicates(training, training.targets)) {
  std::vector<double> total_weights(training.size());
  for (size_t i = 0; i < training.size(); ++i)
    total_weights[first_duplicates[i]] += training.weight(i);
  for (Index i = 0; i < training.size(); ++i) {
    if (total_weights[i] > 0) rows.push_back(i);
  }
  if (training.problem.classes > 0) {
    std::ranges::stable_sort(rows, {}, [&](Index i) { return training.targets[i]; });
  }
  targets = common::select_elements(training.targets, rows);
  weights = common::select_elements(total_weights, rows);
}

double compute_default_gamma(Context context, const Training& training,
                             const common::CoordinateFrame& frame, KernelType type) {
  const Table table = training.table;
  std::vector<double> means(table.columns());
  std::vector<double> deviations(table.columns());
  common::for_each_column(context, table, [&](size_t j) {
    const common::Moments moments =
        common::compute_weighted_moments(table.column(j), training.weights);
    means[j] = moments.mean;
    deviations[j] = moments.standard_deviation * frame.scale;
  });
  // The column count times the variance of all cells, split into within-column and between-column
  // parts.
  const double within_column_variance =
      std::inner_product(deviations.begin(), deviations.end(), deviations.begin(), 0.0);
  const double between_column_variance =
      static_cast<double>(table.columns()) *
      std::pow(common::compute_weighted_moments(means).standard_deviation * frame.scale, 2);
  // Column offsets do not affect distances. If they dominated the variance, gamma would be so small
  // that all kernel values would be nearly equal.
  const bool is_offset_dominant = type != KernelType::poly && type != KernelType::sigmoid &&
                                  between_column_variance > 1000 * within_column_variance;
  const double total_variance = is_offset_dominant
                                    ? within_column_variance
                                    : within_column_variance + between_column_variance;
  if (total_variance == 0) return 1;
  return 1 / (type == KernelType::laplace ? std::sqrt(total_variance) : total_variance);
}

double compute_squared_radius(Table table, Indices rows, const common::CoordinateFrame& frame) {
  std::vector<double> squared_norms(table.rows());
  for (size_t j = 0; j < table.columns(); ++j) {
    const double* column = table.column(j).data();
    for (size_t i = 0; i < squared_norms.size(); ++i) {
      const auto coordinate = frame.to_coordinate<double>(column[i], j);
      squared_norms[i] += coordinate * coordinate;
    }
  }
  return std::ranges::max(common::select_elements(squared_norms, rows));
}

}  // namespace melon::svm
