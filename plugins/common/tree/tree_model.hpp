// The result of tree training: the tree, its leaves' class distributions and per-node statistics.
#pragma once

#include <melon/table.hpp>

#include "common/tree/tree.hpp"

namespace melon::common {

// The leaf values of a classification tree are distribution indices. An index below the class count
// means that class with probability 1, which holds for most leaves. Any other index refers to a
// mixture of classes stored here.
class LeafDistributions {
 public:
  struct ClassFraction {
    uint32_t label;
    double fraction;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(label, fraction);
    }
  };

  explicit LeafDistributions(size_t class_count = 0) : class_count_(class_count) {}
  size_t get_class_count() const { return class_count_; }  // 0 for a regression tree

  // Returns the distribution index. The elements of `class_fractions` have `label` and `fraction`
  // members and are sorted by label.
  template <class FractionRange>
  double add(const FractionRange& class_fractions) {
    if (class_fractions.size() == 1) return class_fractions.front().label;
    for (const auto& class_fraction : class_fractions)
      class_fractions_.push_back({class_fraction.label, class_fraction.fraction});
    offsets_.push_back(class_fractions_.size());
    return static_cast<double>(class_count_ + offsets_.size() - 2);
  }
  // Converts a leaf value of `other` to a leaf value of this object, copying its mixture if needed.
  double import_value(const LeafDistributions& other, double value);

  // Calls visit(label, fraction) for each class in the distribution.
  template <class Visitor>
  void for_each_class(double distribution_index, const Visitor& visit) const {
    const auto index = static_cast<size_t>(static_cast<int64_t>(distribution_index));
    if (index < class_count_) {
      visit(index, 1.0);
    } else {
      for (const ClassFraction& class_fraction : get_mixture(index))
        visit(class_fraction.label, class_fraction.fraction);
    }
  }
  // Returns the most probable class (the lowest label on a tie), or `value` itself for regression.
  double get_prediction(double value) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_count_, offsets_, class_fractions_);
  }
  void check_loaded(size_t class_count) const;
  bool is_valid_value(double value) const;

 private:
  std::span<const ClassFraction> get_mixture(size_t distribution_index) const {
    const size_t* offset = &offsets_[distribution_index - class_count_];
    return {class_fractions_.data() + offset[0], class_fractions_.data() + offset[1]};
  }

  size_t class_count_;
  std::vector<size_t> offsets_ = {0};
  std::vector<ClassFraction> class_fractions_;
};

struct CandidateSummary {
  uint32_t column = 0;
  double gain = 0;
  double threshold = 0;  // not finite if the split has no threshold

  template <class Archive>
  void serialize(Archive& archive) {
    archive(column, gain, threshold);
  }
};

struct NodeStatistics {
  double weight = 0;  // total weight of the training rows that reached the node
  double value = 0;   // the value that the node would have as a leaf
  double gain = 0;    // gain of the node's split
  std::vector<CandidateSummary> candidates = {};
  std::vector<uint32_t> categories = {};  // present in the node's rows; binary splits only

  template <class Archive>
  void serialize(Archive& archive) {
    archive(weight, value, gain, candidates, categories);
  }
};

struct TreeModel {
  Tree tree;
  LeafDistributions distributions;
  std::vector<NodeStatistics> node_statistics;  // one per node, or empty

  // Replaces `leaf` with a copy of `other`. Nodes marked in `is_pruned` (may be empty) become
  // leaves.
  void graft_subtree(size_t leaf, const TreeModel& other, const std::vector<bool>& is_pruned = {});

  // Also frees unused node capacity and the distributions that only the statistics referred to.
  void drop_node_statistics();

  // Returns each column's fraction of the total weighted gain, or all zeros if that total is 0.
  // Requires node_statistics.
  std::vector<double> compute_importances(size_t column_count) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(tree, distributions, node_statistics);
  }
  void check_loaded(const Problem& problem) const;
};

}  // namespace melon::common
