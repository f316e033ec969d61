#include "common/tree/tree.hpp"

#include <algorithm>
#include <bit>

namespace melon::common {

using SplitType = Node::SplitType;

uint32_t Tree::add_split(size_t leaf, size_t column, SplitType split_type, double value,
                         bool missing_goes_right) {
  const auto first_child = static_cast<uint32_t>(nodes_.size());
  const size_t packed =
      column << 3U | static_cast<size_t>(split_type) << 1U | (missing_goes_right ? 1 : 0);
  nodes_[leaf] = {value, first_child, static_cast<uint32_t>(packed)};
  for (uint32_t remaining_count = split_type == SplitType::multiway ? get_branch_count(leaf) : 2;
       remaining_count > 0; --remaining_count)
    nodes_.emplace_back();
  return first_child;
}

uint32_t Tree::split_by_threshold(size_t leaf, size_t column, double threshold,
                                  bool missing_goes_right) {
  return add_split(leaf, column, SplitType::threshold, threshold, missing_goes_right);
}

// Returns the Node::value that refers to category_data_ from `start` to its end.
double Tree::encode_category_range(size_t start) const {
  return std::bit_cast<double>(Node::CategoryDataRange{
      static_cast<uint32_t>(start), static_cast<uint32_t>(category_data_.size() - start)});
}

std::span<const int64_t> Tree::get_node_category_data(const Node& node) const {
  const auto [start, count] = std::bit_cast<Node::CategoryDataRange>(node.value);
  return {category_data_.data() + start, count};
}

uint32_t Tree::split_by_categories(size_t leaf, size_t column,
                                   std::span<const uint32_t> listed_categories,
                                   bool missing_goes_right) {
  // A bitset is faster to test, but a list is smaller for a few categories out of thousands.
  constexpr size_t max_small_bitset_word_count = 16;
  uint32_t max_category = 0;
  for (const uint32_t category : listed_categories) max_category = std::max(max_category, category);
  const size_t word_count = max_category / 64 + 1;
  const bool use_bitset =
      word_count <= std::max(max_small_bitset_word_count, listed_categories.size());
  const size_t start = category_data_.size();
  if (use_bitset) {
    category_data_.resize(start + word_count);
    for (const uint32_t c : listed_categories)
      category_data_[start + c / 64] |= int64_t{1} << (c % 64);
  } else {
    category_data_.append_range(listed_categories);
    std::sort(category_data_.end() - std::ssize(listed_categories), category_data_.end());
  }
  return add_split(leaf, column, use_bitset ? SplitType::category_bits : SplitType::category_list,
                   encode_category_range(start), missing_goes_right);
}

uint32_t Tree::split_multiway(size_t leaf, size_t column, uint32_t category_count,
                              uint32_t missing_branch) {
  const size_t start = category_data_.size();
  category_data_.insert(category_data_.end(), {category_count, missing_branch});
  return add_split(leaf, column, SplitType::multiway, encode_category_range(start), false);
}

uint32_t Tree::copy_split(size_t leaf, const Tree& other, size_t node) {
  const Node& source_node = other[node];
  double value = source_node.value;
  if (source_node.get_split_type() != SplitType::threshold) {
    const std::span<const int64_t> category_data = other.get_node_category_data(source_node);
    category_data_.append_range(category_data);
    value = encode_category_range(category_data_.size() - category_data.size());
  }
  return add_split(leaf, source_node.get_column(), source_node.get_split_type(), value,
                   source_node.get_missing_branch() != 0);
}

uint32_t Tree::get_branch_count(size_t node) const {
  if (nodes_[node].is_leaf()) return 0;
  return nodes_[node].get_split_type() == SplitType::multiway
             ? get_node_category_data(nodes_[node])[0]
             : 2;
}

uint32_t Tree::select_category_branch(const Node& node, double cell) const {
  const std::span<const int64_t> category_data = get_node_category_data(node);
  const int64_t category = cell >= 0 && cell < UINT32_MAX ? static_cast<int64_t>(cell) : UINT32_MAX;
  if (node.get_split_type() == SplitType::multiway)
    return category < category_data[0] ? category : category_data[1];
  const bool is_listed = node.get_split_type() == SplitType::category_list
                             ? std::ranges::binary_search(category_data, category)
                             : category / 64 < std::ssize(category_data) &&
                                   (category_data[category / 64] >> (category % 64) & 1) != 0;
  return (is_listed ? 1U : 0U) ^ node.get_missing_branch();
}

void Tree::save(SaveArchive& archive) const {
  archive(nodes_.size(), category_data_);
  archive.write(nodes_.data(), nodes_.size() * sizeof(Node));
}

void Tree::load(LoadArchive& archive) {
  size_t node_count = 0;
  archive(node_count, category_data_);
  require_intact(node_count > 0 && node_count <= archive.bytes_left() / sizeof(Node));
  nodes_.resize(node_count);
  archive.read(nodes_.data(), node_count * sizeof(Node));
}

void Tree::check_loaded(size_t column_count) const {
  std::vector<bool> has_parent(size());
  for (size_t node_index = 0; node_index < size(); ++node_index) {
    const Node& node = nodes_[node_index];
    require_intact(has_parent[node_index] == (node_index > 0));
    if (node.is_leaf()) {
      require_intact(node.packed == 0 && std::isfinite(node.value));
      continue;
    }
    if (node.get_split_type() != SplitType::threshold) {
      const auto [start, count] = std::bit_cast<Node::CategoryDataRange>(node.value);
      require_intact(size_t{start} + count <= category_data_.size() && count > 0);
      const std::span<const int64_t> category_data = get_node_category_data(node);
      require_intact(node.get_split_type() != SplitType::multiway ||
                     (count == 2 && 0 <= category_data[1] && category_data[1] < category_data[0] &&
                      category_data[0] < INT32_MAX));
    }
    const size_t end = size_t{node.first_child} + get_branch_count(node_index);
    require_intact(node.get_column() < column_count && node.first_child > node_index &&
                   end <= size());
    for (size_t child = node.first_child; child < end; ++child) {
      require_intact(!has_parent[child]);
      has_parent[child] = true;
    }
  }
}

}  // namespace melon::common
