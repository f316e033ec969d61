#include "common/tree/voting.hpp"

#include <array>

#include "common/tree/traversal.hpp"

namespace melon::common {
namespace {

void average_leaf_values(std::span<const TreeModel> trees, Table table, size_t first_row,
                         std::span<double> means) {
  std::array<double, max_block_row_count> values;
  std::ranges::fill(means, 0);
  for (const TreeModel& model : trees) {
    compute_leaf_values(model.tree, table, first_row, {values.data(), means.size()});
    for (size_t i = 0; i < means.size(); ++i) means[i] += values[i];
  }
  for (double& mean : means) mean /= static_cast<double>(trees.size());
}

// Replaces the distribution indices in prediction.values with class labels, and fills the scores.
void convert_leaf_values_to_classes(const TreeModel& model, size_t first_row, size_t row_count,
                                    Prediction prediction) {
  const std::span<double> values = prediction.values.subspan(first_row, row_count);
  if (!prediction.scores.empty()) {
    for (size_t k = 0; k < model.distributions.get_class_count(); ++k)
      std::fill_n(&prediction.score(first_row, k), row_count, 0);
    for (size_t i = 0; i < row_count; ++i) {
      model.distributions.for_each_class(values[i], [&](size_t k, double fraction) {
        prediction.score(first_row + i, k) = fraction;
      });
    }
  }
  for (double& value : values) value = model.distributions.get_prediction(value);
}

// Branching on leaf purity would often be mispredicted, so mixtures are handled in a second loop.
void add_votes(const LeafDistributions& distributions, std::span<const double> leaf_values,
               double* votes) {
  const size_t class_count = distributions.get_class_count();
  std::array<uint32_t, max_block_row_count> mixed_rows;
  size_t mixed_count = 0;
  for (size_t i = 0; i < leaf_values.size(); ++i) {
    const auto distribution_index = static_cast<size_t>(static_cast<int64_t>(leaf_values[i]));
    const int is_pure = distribution_index < class_count ? 1 : 0;
    votes[i * class_count + std::min(distribution_index, class_count - 1)] += is_pure;
    mixed_rows[mixed_count] = i;
    mixed_count += 1 - is_pure;
  }
  for (const size_t i : std::span(mixed_rows).first(mixed_count))
    distributions.for_each_class(
        leaf_values[i], [&](size_t k, double fraction) { votes[i * class_count + k] += fraction; });
}

void vote_on_classes(std::span<const TreeModel> trees, Table table, size_t first_row,
                     size_t row_count, Prediction prediction) {
  const size_t class_count = trees.front().distributions.get_class_count();
  std::array<double, max_block_row_count> leaf_values;
  std::vector<double> votes(row_count * class_count);  // row-major
  for (const TreeModel& model : trees) {
    compute_leaf_values(model.tree, table, first_row, {leaf_values.data(), row_count});
    add_votes(model.distributions, {leaf_values.data(), row_count}, votes.data());
  }
  for (size_t i = 0; i < row_count; ++i) {
    const double* row_votes = &votes[i * class_count];
    prediction.values[first_row + i] =
        static_cast<double>(std::max_element(row_votes, row_votes + class_count) - row_votes);
    for (size_t k = 0; k < class_count && !prediction.scores.empty(); ++k)
      prediction.score(first_row + i, k) = row_votes[k] / static_cast<double>(trees.size());
  }
}

}  // namespace

void predict_with_tree(Context context, const TreeModel& model, Table table, Prediction prediction,
                       std::span<const double> row_mask) {
  for_each_row_block(context, table, model.tree, [&](size_t first_row, size_t row_count) {
    compute_leaf_values(model.tree, table, first_row,
                        prediction.values.subspan(first_row, row_count),
                        row_mask.empty() ? row_mask : row_mask.subspan(first_row, row_count));
    if (model.distributions.get_class_count() > 0)
      convert_leaf_values_to_classes(model, first_row, row_count, prediction);
  });
}

void predict_with_trees(Context context, std::span<const TreeModel> trees, Table table,
                        Prediction prediction) {
  for_each_row_block(context, table, trees.front().tree, [&](size_t first_row, size_t row_count) {
    if (trees.front().distributions.get_class_count() == 0) {
      average_leaf_values(trees, table, first_row, prediction.values.subspan(first_row, row_count));
    } else {
      vote_on_classes(trees, table, first_row, row_count, prediction);
    }
  });
}

}  // namespace melon::common
