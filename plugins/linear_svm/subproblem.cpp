#include "subproblem.hpp"

#include <algorithm>
#include <array>

namespace melon::linear_svm {

RowSubset select_stratified_sample(const DesignMatrix& design) {
  const Examples& examples = design.get_examples();
  const auto get_class_index = [&](size_t i) { return examples.targets[i] > 0 ? 1 : 0; };
  const auto positive_count = static_cast<size_t>(std::ranges::count(examples.targets, 1));
  const auto compute_stride = [&](size_t row_count) {
    return std::clamp<size_t>(row_count / (16 * design.get_column_count()), 1, 16);
  };
  const std::array strides{compute_stride(design.get_row_count() - positive_count),
                           compute_stride(positive_count)};
  std::array<size_t, 2> skip_counts{};
  std::array<size_t, 2> last_sampled_indices{};
  RowSubset subset;
  for (size_t i = 0; i < design.get_row_count(); ++i) {
    if (skip_counts[get_class_index(i)]-- == 0) {
      skip_counts[get_class_index(i)] = strides[get_class_index(i)] - 1;
      last_sampled_indices[get_class_index(i)] = subset.row_indices.size();
      subset.row_indices.push_back(i);
      subset.sample_weights.push_back(0);
    }
    subset.sample_weights[last_sampled_indices[get_class_index(i)]] += examples.sample_weights[i];
  }
  return subset;
}

RowSubset select_rows_near_margin(const DesignMatrix& design,
                                  std::span<const double> margin_violations,
                                  std::span<const double> alphas, double max_margin_distance) {
  RowSubset subset{std::vector<size_t>(design.get_row_count()), {}};
  size_t row_count = 0;
  for (size_t i = 0; i < design.get_row_count(); ++i) {
    subset.row_indices[row_count] = i;
    row_count += std::max(margin_violations[i] + max_margin_distance, alphas[i]) > 0 ? 1 : 0;
  }
  subset.row_indices.resize(row_count);
  for (const size_t i : subset.row_indices)
    subset.sample_weights.push_back(design.get_examples().sample_weights[i]);
  return subset;
}

bool Subproblem::is_cost_effective(const DesignMatrix& full_design, const RowSubset& subset) {
  return !full_design.get_sparse_rows() && full_design.get_row_count() >= 1000 &&
         3 * subset.row_indices.size() <= full_design.get_row_count();
}

Subproblem::Subproblem(const DesignMatrix& full_design, const RowSubset& subset)
    : x_(subset.row_indices.size(), full_design.get_column_count() - 1),
      labels_(subset.row_indices.size()),
      sample_weights_(subset.sample_weights),
      design_(full_design.copy_with_examples({x_.get_view(), labels_, sample_weights_})) {
  gather_rows(full_design.get_examples().x, subset.row_indices, x_.get_view());
  for (size_t r = 0; r < labels_.size(); ++r)
    labels_[r] = full_design.get_examples().targets[subset.row_indices[r]];
}

}  // namespace melon::linear_svm
