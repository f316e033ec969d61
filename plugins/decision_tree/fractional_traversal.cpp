#include "fractional_traversal.hpp"

#include "common/tree/traversal.hpp"

namespace melon::common {

void collect_visited_nodes(const TreeModel& model, MissingValuePolicy missing_policy, Table table,
                           size_t row, std::vector<NodeVisit>& visits) {
  visits.assign(1, {0, 1});
  for (size_t visit_index = 0; visit_index < visits.size(); ++visit_index) {
    const auto [node_index, fraction] = visits[visit_index];
    const Node& node = model.tree[node_index];
    if (node.is_leaf()) continue;
    const double cell = table(row, node.get_column());
    if (missing_policy != MissingValuePolicy::fractional || !std::isnan(cell)) {
      visits.push_back({node.first_child + model.tree.select_branch(node, cell), fraction});
      continue;
    }
    for (size_t child = node.first_child;
         child < node.first_child + model.tree.get_branch_count(node_index); ++child) {
      const double weight = model.node_statistics[child].weight;
      if (weight > 0)
        visits.push_back({child, fraction * (weight / model.node_statistics[node_index].weight)});
    }
  }
}

void predict_with_fractional_rows(Context context, const TreeModel& model, Table table,
                                  Prediction prediction) {
  const size_t class_count = model.distributions.get_class_count();
  for_each_row_block(context, table, model.tree, [&](size_t first_row, size_t row_count) {
    std::vector<NodeVisit> visits;
    std::vector<double> sums;
    for (size_t row = first_row; row < first_row + row_count; ++row) {
      collect_visited_nodes(model, MissingValuePolicy::fractional, table, row, visits);
      sums.assign(std::max<size_t>(class_count, 1), 0);
      for (const NodeVisit& visit : visits) {
        const Node& node = model.tree[visit.node];
        if (!node.is_leaf()) continue;
        if (class_count == 0) {
          sums[0] += visit.fraction * node.value;
        } else {
          model.distributions.for_each_class(node.value, [&](size_t k, double class_fraction) {
            sums[k] += visit.fraction * class_fraction;
          });
        }
      }
      const auto best_class = std::ranges::max_element(sums) - sums.begin();
      prediction.values[row] = class_count == 0 ? sums[0] : static_cast<double>(best_class);
      for (size_t k = 0; k < class_count && !prediction.scores.empty(); ++k)
        prediction.score(row, k) = std::min(sums[k], 1.0);
    }
  });
}

}  // namespace melon::common
