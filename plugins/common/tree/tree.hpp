// A fitted tree: its splits, and a value at each leaf. The owner defines what the values mean.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <melon/archive.hpp>
#include <span>
#include <vector>

namespace melon::common {

// A node's children are adjacent and have higher indices than the node. Branch 0 is the left
// branch.
struct Node {
  enum class SplitType : uint32_t { threshold, category_bits, category_list, multiway };

  // The range of Tree::category_data_ that belongs to a categorical split.
  struct CategoryDataRange {
    uint32_t start;
    uint32_t count;
  };

  double value = 0;          // a leaf value, a threshold, or a bit-cast CategoryDataRange
  uint32_t first_child = 0;  // 0 for a leaf
  uint32_t packed = 0;       // also decoded by traversal.cpp

  bool is_leaf() const { return first_child == 0; }
  size_t get_column() const { return packed >> 3U; }
  SplitType get_split_type() const { return static_cast<SplitType>((packed >> 1U) & 3U); }
  uint32_t get_missing_branch() const { return packed & 1U; }
};

class Tree {
 public:
  // A new tree has one leaf, node 0.
  size_t size() const { return nodes_.size(); }
  size_t count_leaves() const { return std::ranges::count_if(nodes_, &Node::is_leaf); }
  const Node& operator[](size_t node) const { return nodes_[node]; }
  void set_value(size_t leaf, double value) { nodes_[leaf].value = value; }
  void shrink_to_fit() { nodes_.shrink_to_fit(); }

  // Each of the next four functions turns `leaf` into an internal node with new leaves as its
  // children, and returns the index of the first child.

  // Values <= `threshold` go left. An infinite threshold separates known from missing values.
  uint32_t split_by_threshold(size_t leaf, size_t column, double threshold,
                              bool missing_goes_right);
  // `listed_categories` may contain duplicates. They take one branch; all other categories and
  // missing values take the other.
  uint32_t split_by_categories(size_t leaf, size_t column,
                               std::span<const uint32_t> listed_categories,
                               bool missing_goes_right);
  // Adds one branch per category.
  uint32_t split_multiway(size_t leaf, size_t column, uint32_t category_count,
                          uint32_t missing_branch);
  // Copies the split of `other[node]`.
  uint32_t copy_split(size_t leaf, const Tree& other, size_t node);

  // Returns 0 for a leaf.
  uint32_t get_branch_count(size_t node) const;
  // Returns the branch taken by `cell`, a value in the node's split column.
  uint32_t select_branch(const Node& node, double cell) const {
    if (node.get_split_type() != Node::SplitType::threshold)
      return select_category_branch(node, cell);
    return std::isnan(cell) ? node.get_missing_branch() : static_cast<uint32_t>(cell > node.value);
  }
  // Calls visit(category) for each category that was passed to split_by_categories.
  template <class Visitor>
  void for_each_listed_category(const Node& node, const Visitor& visit) const {
    size_t first_category = 0;
    for (uint64_t word : get_node_category_data(node)) {
      if (node.get_split_type() == Node::SplitType::category_list) {
        visit(word);
        continue;
      }
      for (; word != 0; word &= word - 1) visit(first_category + std::countr_zero(word));
      first_category += 64;
    }
  }
  std::span<const int64_t> get_category_data() const { return category_data_; }

  void save(SaveArchive& archive) const;
  void load(LoadArchive& archive);
  // Validates a loaded tree so that traversal is safe. Leaf values are only checked to be finite.
  void check_loaded(size_t column_count) const;

 private:
  uint32_t add_split(size_t leaf, size_t column, Node::SplitType split_type, double value,
                     bool missing_goes_right);
  double encode_category_range(size_t start) const;
  std::span<const int64_t> get_node_category_data(const Node& node) const;
  uint32_t select_category_branch(const Node& node, double cell) const;

  std::vector<Node> nodes_ = std::vector<Node>(1);
  // Per categorical split, one of: a bitset of the listed categories, a sorted list of them, or
  // (multiway) the branch count and the branch for missing values.
  std::vector<int64_t> category_data_;
};

}  // namespace melon::common
