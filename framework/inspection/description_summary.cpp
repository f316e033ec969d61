#include "inspection/description_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <ranges>

#include "system/argsort.hpp"
#include "text/number_formatting.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_fact_count = 8;
constexpr size_t max_top_column_count = 15;
constexpr size_t max_vector_count = 12;
constexpr size_t max_leaf_count = 12;
constexpr size_t max_untruncated_node_count = 29;

double compute_standard_deviation(std::span<const double> cells) {
  std::vector<double> present_values(std::from_range, cells);
  std::erase_if(present_values, [](double cell) { return std::isnan(cell); });
  const auto count = static_cast<double>(present_values.size());
  const double mean = std::ranges::fold_left(present_values, 0.0, std::plus{}) / count;
  double sum_of_squares = 0;
  for (const double cell : present_values) sum_of_squares += (cell - mean) * (cell - mean);
  return std::sqrt(sum_of_squares / count);
}

// ---- Weights and importances ----

struct NamedVector {
  std::string name;
  std::vector<double> values;
};

// Vectors that have one value for each of `column_names`.
struct AlignedVectors {
  std::vector<std::string> column_names;
  std::vector<NamedVector> vectors;
};

// Ranks the columns by their largest |value|, times `column_scales` unless that is empty.
TopColumnValues select_top_columns(const AlignedVectors& aligned,
                                   const std::vector<double>& column_scales) {
  const std::vector<NamedVector>& vectors = aligned.vectors;
  std::vector<double> magnitudes(aligned.column_names.size());
  for (size_t j = 0; j < magnitudes.size(); ++j) {
    const double scale = column_scales.empty() ? 1 : column_scales[j];
    for (const NamedVector& vector : vectors)
      magnitudes[j] = std::fmax(magnitudes[j], scale * std::abs(vector.values[j]));
  }
  if (std::ranges::all_of(magnitudes, [](double magnitude) { return magnitude == 0; })) return {};
  std::vector<size_t> order = argsort_descending(magnitudes);
  std::erase_if(order, [&](size_t j) {
    return std::ranges::all_of(
        vectors, [&](const NamedVector& vector) { return std::isnan(vector.values[j]); });
  });
  order.resize(std::min(order.size(), max_top_column_count));

  TopColumnValues top_columns;
  top_columns.total_column_count = magnitudes.size();
  top_columns.total_vector_count = vectors.size();
  for (const size_t j : order) top_columns.column_names.push_back(aligned.column_names[j]);
  for (const NamedVector& vector : vectors | std::views::take(max_vector_count)) {
    top_columns.vector_names.push_back(vector.name);
    top_columns.values.emplace_back();
    for (const size_t j : order) top_columns.values.back().push_back(vector.values[j]);
  }
  return top_columns;
}

std::vector<std::string> list_column_names(Table table) {
  std::vector<std::string> names;
  names.reserve(table.columns());
  for (size_t j = 0; j < table.columns(); ++j) names.emplace_back(table.name(j));
  return names;
}

// A weight vector of the model or of a one-vs-rest member.
struct ScopedWeights {
  const DescribedWeights* weights;
  DescriptionScope scope;

  // Named vectors are other per-column parameters, such as "mean".
  bool are_coefficients() const { return weights->name.empty(); }
};

// Returns, for example, "setosa against virginica". Empty for regression.
std::string format_class_label(const ScopedWeights& entry, const Dataset& dataset) {
  const auto& [weights, scope] = entry;
  if (!scope.member_class.empty()) return scope.member_class;
  if (const std::optional<size_t> class_index = weights->class_index) {
    const std::optional<size_t> against_index = weights->against_class_index;
    return scope.get_class_name(*class_index) +
           (against_index ? " against " + scope.get_class_name(*against_index) : "");
  }
  const bool is_for_positive_class = dataset.classes.size() == 2 && entry.are_coefficients();
  return is_for_positive_class ? dataset.classes[dataset.positive_class] : "";
}

std::string format_vector_name(const ScopedWeights& entry, const Dataset& dataset) {
  const std::string label = format_class_label(entry, dataset);
  const std::string& name = entry.weights->name;
  return label.empty() || name.empty() ? label + name : label + ' ' + name;
}

// A column that a member was not fitted on gets weight 0.
AlignedVectors align_to_model_input(const std::vector<ScopedWeights>& entries, Table model_input,
                                    const Dataset& dataset) {
  AlignedVectors aligned{list_column_names(model_input), {}};
  for (const ScopedWeights& entry : entries) {
    if (!entry.scope.top_level_indices) continue;
    const std::vector<size_t>& indices = *entry.scope.top_level_indices;
    std::vector<double> values(model_input.columns());
    for (size_t j = 0; j < entry.weights->values.size(); ++j)
      values[indices[j]] = entry.weights->values[j];
    aligned.vectors.push_back({format_vector_name(entry, dataset), std::move(values)});
  }
  return aligned;
}

// Returns the union of the members' own columns, with NaN where a member has no such column.
AlignedVectors align_by_column_name(const std::vector<ScopedWeights>& entries,
                                    const Dataset& dataset) {
  AlignedVectors aligned;
  // The key has the occurrence number of the name, in case a member has two columns of one name.
  std::map<std::pair<std::string_view, size_t>, size_t> union_indices;
  for (const ScopedWeights& entry : entries) {
    std::map<std::string_view, size_t> occurrence_counts;
    std::vector<double> values(aligned.column_names.size(), missing_number);
    for (size_t j = 0; j < entry.scope.columns.size(); ++j) {
      const std::string& name = entry.scope.columns[j]->name;
      const auto [position, is_new] =
          union_indices.try_emplace({name, occurrence_counts[name]++}, values.size());
      if (is_new) {
        aligned.column_names.push_back(name);
        values.emplace_back();
      }
      values[position->second] = entry.weights->values[j];
    }
    aligned.vectors.push_back({format_vector_name(entry, dataset), std::move(values)});
  }
  for (NamedVector& vector : aligned.vectors)
    vector.values.resize(aligned.column_names.size(), missing_number);
  return aligned;
}

// Selects from the vectors that follow the same steps as the first of `entries`, because weights
// on different kinds of columns cannot be compared in one figure.
TopColumnValues select_top_weights(std::vector<ScopedWeights> entries, Table model_input,
                                   const Dataset& dataset) {
  if (entries.empty()) return {};
  const DescriptionScope first_scope = entries.front().scope;
  std::erase_if(entries, [&](const ScopedWeights& entry) {
    return entry.scope.member_step_names != first_scope.member_step_names;
  });
  // The values of a member's own columns are not available, so they are ranked by |weight| alone.
  if (!first_scope.top_level_indices) {
    TopColumnValues top_columns = select_top_columns(align_by_column_name(entries, dataset), {});
    top_columns.member_step_names = first_scope.member_step_names;
    return top_columns;
  }
  // |coefficient| * standard deviation does not depend on the unit of the column.
  std::vector<double> deviations(entries.front().are_coefficients() ? model_input.columns() : 0);
  for (size_t j = 0; j < deviations.size(); ++j)
    deviations[j] = compute_standard_deviation(model_input.column(j));
  return select_top_columns(align_to_model_input(entries, model_input, dataset), deviations);
}

// Summarizes the weights of the model and of its one-vs-rest members.
void summarize_weights(const ModelDescription& model, const DescriptionScope& scope,
                       Table model_input, const Dataset& dataset, ModelSummary& summary) {
  std::vector<ScopedWeights> entries;
  entries.reserve(model.weights.size());
  for (const DescribedWeights& weights : model.weights) entries.push_back({&weights, scope});
  size_t class_member_count = 0;
  for (const DescribedMember& member : model.members) {
    if (!member.class_index) continue;
    ++class_member_count;
    for (const DescribedWeights& weights : member.model.weights) {
      // In a one-vs-rest member, class 0 is the rest and class 1 is the member's class.
      if (weights.class_index.value_or(1) == 1)
        entries.push_back({&weights, scope.enter_member(member)});
    }
  }
  summary.weights_are_coefficients = std::ranges::any_of(entries, &ScopedWeights::are_coefficients);
  std::erase_if(entries, [&](const ScopedWeights& entry) {
    return entry.are_coefficients() != summary.weights_are_coefficients;
  });
  // A brief description may omit the weights of the last members.
  const size_t total_vector_count = std::max(entries.size(), class_member_count);
  summary.weights = select_top_weights(std::move(entries), model_input, dataset);
  summary.weights.total_vector_count = total_vector_count;
}

// ---- Tree ----

std::string summarize_branch(const TreeNode& node, size_t column_index,
                             const DescriptionScope& scope, Table model_input) {
  const auto format_threshold = [&](double threshold) {
    // The values of a member's own columns are not available; this spread gives three decimals.
    if (!scope.top_level_indices)
      return format_for_spread(threshold, std::min(1.0, std::abs(threshold)));
    return format_for_spread(
        threshold,
        compute_standard_deviation(model_input.column((*scope.top_level_indices)[column_index])));
  };
  return format_branch_label(
      node, scope.get_column(column_index),
      {.format_threshold = format_threshold,
       .format_category = [](std::string_view name) { return elide_middle(name, 40); },
       .max_category_count = 3});
}

// Expands nodes in descending order of weight, up to max_leaf_count leaves. Weights are discounted
// by depth, so that the figure does not follow one long branch.
std::vector<bool> select_visible_nodes(const std::vector<TreeNode>& nodes,
                                       const std::vector<std::vector<size_t>>& children) {
  std::vector<bool> is_visible(nodes.size(), nodes.size() <= max_untruncated_node_count);
  std::vector<double> discounts(nodes.size(), 1);
  // fmax maps a NaN weight to 0, which keeps the order strict.
  const auto get_priority = [&](size_t n) { return std::fmax(0, discounts[n] * nodes[n].weight); };
  const auto has_lower_priority = [&](size_t a, size_t b) {
    return std::pair(get_priority(a), b) < std::pair(get_priority(b), a);
  };
  std::priority_queue<size_t, std::vector<size_t>, decltype(has_lower_priority)> frontier(
      has_lower_priority);
  is_visible[0] = true;
  frontier.push(0);
  for (size_t leaf_count = 1; !frontier.empty();) {
    const size_t node = frontier.top();
    frontier.pop();
    std::vector<size_t> visible_children = children[node];
    // If the root has too many children, those with the largest weights are still shown.
    if (visible_children.empty() ||
        (node > 0 && leaf_count + visible_children.size() - 1 > max_leaf_count))
      continue;
    std::ranges::sort(std::views::reverse(visible_children), has_lower_priority);
    visible_children.resize(std::min(visible_children.size(), max_leaf_count));
    leaf_count += visible_children.size() - 1;
    for (const size_t child : visible_children) {
      is_visible[child] = true;
      discounts[child] = 0.7 * discounts[node];
      frontier.push(child);
    }
  }
  return is_visible;
}

TreeSummaryNode summarize_node(const TreeNode& node, const DescriptionScope& scope) {
  TreeSummaryNode node_summary;
  node_summary.value = node.value;
  node_summary.weight = node.weight;
  if (node.column) node_summary.split_column_name = scope.get_column(*node.column).name;
  if (!node.class_weights.empty()) {
    node_summary.purity = std::ranges::max(node.class_weights) /
                          std::ranges::fold_left(node.class_weights, 0.0, std::plus{});
  }
  return node_summary;
}

std::vector<TreeSummaryNode> summarize_visible_nodes(const std::vector<TreeNode>& nodes,
                                                     const DescriptionScope& scope,
                                                     Table model_input) {
  const auto children = build_child_lists(nodes);
  const std::vector<bool> is_visible = select_visible_nodes(nodes, children);
  std::vector<TreeSummaryNode> node_summaries;
  std::vector<size_t> summary_indices(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!is_visible[i]) continue;
    summary_indices[i] = node_summaries.size();
    TreeSummaryNode& node_summary = node_summaries.emplace_back(summarize_node(nodes[i], scope));
    node_summary.is_truncated =
        (nodes[i].column && children[i].empty()) ||
        std::ranges::any_of(children[i], [&](size_t child) { return !is_visible[child]; });
    if (i == 0) continue;
    const size_t parent = nodes[i].parent.value_or(0);
    node_summary.parent_index = summary_indices[parent];
    node_summary.branch_label =
        summarize_branch(nodes[i], nodes[parent].column.value_or(0), scope, model_input);
  }
  return node_summaries;
}

// Summarizes the tree of the model or, if it has none, of its first member, at any depth.
TreeSummary summarize_tree(const ModelDescription& top_level_model,
                           const DescriptionScope& top_level_scope, Table model_input) {
  const ModelDescription* model = &top_level_model;
  DescriptionScope scope = top_level_scope;
  while (model->tree.empty()) {
    if (model->members.empty()) return {};
    scope = scope.enter_member(model->members.front());
    model = &model->members.front().model;
  }
  TreeSummary tree;
  tree.nodes = summarize_visible_nodes(model->tree, scope, model_input);
  tree.total_node_count = model->tree.size() + model->omitted_node_count;
  tree.member_count = top_level_model.members.size();
  tree.member_class = scope.member_class;
  tree.member_step_names = scope.member_step_names;
  const auto has_class_value = [&](const TreeSummaryNode& node) {
    return top_level_scope.is_class_code(node.value);
  };
  tree.predicts_classes = std::ranges::all_of(tree.nodes, has_class_value) &&
                          (tree.member_count == 0 || !std::isnan(tree.nodes.front().purity));
  return tree;
}

// ---- Facts and annotations ----

void summarize_facts(const std::vector<Fact>& facts, ModelSummary& summary) {
  for (const auto& [name, value] : facts) {
    const double* number = std::get_if<double>(&value);
    if (number != nullptr && name == "stopped_early_at") summary.stopped_early_at = *number;
    if (summary.facts.size() == max_fact_count || (number != nullptr && std::isnan(*number)))
      continue;
    summary.facts.emplace_back(elide_middle(name, 40),
                               number != nullptr ? format_significant(*number, 4)
                                                 : elide_middle(std::get<std::string>(value), 80));
  }
}

// Members' annotations are not used: they are in other columns or rows than the surface.
SurfaceAnnotations collect_annotations(const ModelDescription& model) {
  SurfaceAnnotations annotations;
  if (model.marked_rows) {
    annotations.marked_rows_name = model.marked_rows->name;
    annotations.marked_rows = model.marked_rows->rows;
    std::ranges::sort(annotations.marked_rows);
  }
  for (const DescribedWeights& weights : model.weights) {
    if (weights.name == "direction") annotations.direction = weights.values;
  }
  return annotations;
}

}  // namespace

SurfaceAnnotations summarize_description(const ModelDescription& model,
                                         const DescriptionScope& scope, Table model_input,
                                         const Dataset& dataset, ModelSummary& summary) {
  summarize_facts(model.facts, summary);
  summarize_weights(model, scope, model_input, dataset, summary);
  if (!model.importances.empty()) {
    summary.importances =
        select_top_columns({list_column_names(model_input), {{"", model.importances}}}, {});
  }
  summary.tree = summarize_tree(model, scope, model_input);
  return collect_annotations(model);
}

}  // namespace melon::core::reporting
