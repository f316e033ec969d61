#include "common/linear/examples.hpp"

#include <numeric>

namespace melon::common {

WeightedRows::WeightedRows(Context context, const Rows& rows) : table_(to_matrix_view(rows.table)) {
  if (rows.weights.empty()) {
    total_weight_ = static_cast<double>(rows.size());
    targets_.assign_range(rows.targets);
    sample_weights_.assign(rows.size(), 1 / total_weight_);
    return;
  }
  total_weight_ = std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0);
  std::vector<size_t> weighted_row_indices;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weights[i] <= 0) continue;
    weighted_row_indices.push_back(i);
    targets_.push_back(rows.targets[i]);
    sample_weights_.push_back(rows.weights[i] / total_weight_);
  }
  if (weighted_row_indices.size() == rows.size()) return;
  context.check_memory(8.0 * weighted_row_indices.size() * table_.column_count,
                       "a copy of the rows with positive weight");
  filtered_copy_ = Matrix(weighted_row_indices.size(), table_.column_count);
  gather_rows(table_, weighted_row_indices, filtered_copy_);
}

void WeightedRows::renumber_classes(std::span<const size_t> class_codes) {
  std::vector<double> class_indices(std::ranges::max(class_codes) + 1);
  for (size_t k = 0; k < class_codes.size(); ++k)
    class_indices[class_codes[k]] = static_cast<double>(k);
  for (double& target : targets_) target = class_indices[static_cast<size_t>(target)];
}

std::vector<Moments> compute_column_moments(Context context, const Examples& examples) {
  constexpr size_t cells_per_task = 1 << 17;
  const ConstMatrixView x = examples.x;
  // Omit uniform weights, because unweighted moments are faster to compute.
  auto weights = examples.sample_weights;
  if (std::equal(weights.begin() + 1, weights.end(), weights.begin())) weights = {};
  std::vector<Moments> columns(x.column_count);
  context.parallel_blocks(x.column_count, cells_per_task / x.row_count + 1,
                          [&](size_t begin, size_t end) {
                            for (size_t j = begin; j < end; ++j)
                              columns[j] = compute_weighted_moments(x.get_column(j), weights);
                          });
  return columns;
}

std::vector<double> compute_class_priors(const Examples& examples, size_t class_count) {
  std::vector<double> class_weights(class_count);
  for (size_t i = 0; i < examples.x.row_count; ++i) {
    class_weights[static_cast<size_t>(examples.targets[i])] += examples.sample_weights[i];
  }
  return class_weights;
}

void gather_rows(ConstMatrixView source, std::span<const size_t> row_indices,
                 MatrixView destination) {
  for (size_t j = 0; j < source.column_count; ++j) {
    const double* source_column = &source(0, j);
    // The accesses are too scattered for the hardware prefetcher.
    const double* prefetch_column = &source(0, std::min(j + 2, source.column_count - 1));
    double* destination_column = &destination(0, j);
    for (size_t i = 0; i < row_indices.size(); ++i) {
      __builtin_prefetch(prefetch_column + row_indices[i]);
      destination_column[i] = source_column[row_indices[i]];
    }
  }
}

}  // namespace melon::common
