#include "gradient_boosting/partition.hpp"

#include <bit>
#include <numeric>

namespace melon::boosting {
namespace {

// Stable partition: keeps the rows that go left in `rows` and copies the others to `right_rows`.
// Writing each row to both avoids an unpredictable branch. Returns the left row count.
template <class Code>
size_t partition_rows(std::span<uint32_t> rows, const Code* codes, const uint8_t* goes_right,
                      uint32_t* right_rows) {
  const size_t row_count = rows.size();
  size_t right_count = 0;
#pragma GCC unroll 4
  for (size_t r = 0; r < row_count; ++r) {
    const uint32_t row = rows[r];
    rows[r - right_count] = row;
    right_rows[right_count] = row;
    right_count += goes_right[codes[row]];
  }
  return row_count - right_count;
}

}  // namespace

size_t LeafRows::size() const {
  size_t row_count = 0;
  for (const IndexRange range : ranges) row_count += range.last - range.first;
  return row_count;
}

RowPartition::RowPartition(size_t row_count, const Derivatives& derivatives)
    : derivatives_(derivatives),
      shard_count_(std::bit_floor(std::clamp<size_t>(row_count / 4096, 1, max_shard_count))),
      row_order_(row_count + shard_count_ * prefetch_distance),
      scratch_rows_(row_order_.size()),
      sums_(row_order_.size()) {
  for (size_t shard = 0; shard < shard_count_; ++shard) {
    root_.ranges[shard] = {
        static_cast<uint32_t>(row_count * shard / shard_count_ + shard * prefetch_distance),
        static_cast<uint32_t>(row_count * (shard + 1) / shard_count_ + shard * prefetch_distance)};
  }
}

LeafRows RowPartition::start_tree(const float* residuals) {
  residuals_ = residuals;
  return root_;
}

void RowPartition::reset_shard(size_t shard) {
  const auto [first, last] = root_.ranges[shard];
  std::iota(&row_order_[first], &row_order_[last],
            static_cast<uint32_t>(first - shard * prefetch_distance));
}

void RowPartition::split_leaf(size_t shard, const common::BinnedColumn& column,
                              const uint8_t* goes_right, LeafRows& left, LeafRows& right) {
  const auto [first, last] = left.ranges[shard];
  const std::span<uint32_t> rows(row_order_.data() + first, last - first);
  uint32_t* right_rows = scratch_rows_.data() + root_.ranges[shard].first;
  const size_t left_count = column.byte_codes != nullptr
                                ? partition_rows(rows, column.byte_codes, goes_right, right_rows)
                                : partition_rows(rows, column.wide_codes, goes_right, right_rows);
  std::copy_n(right_rows, rows.size() - left_count, rows.data() + left_count);
  left.ranges[shard].last = first + left_count;
  right.ranges[shard] = {left.ranges[shard].last, last};
}

GradientSums RowPartition::gather_sums(size_t shard, const LeafRows& leaf) {
  const auto [first, last] = leaf.ranges[shard];
  return quantize_derivatives(derivatives_, residuals_, {&row_order_[first], last - first},
                              &sums_[first]);
}

RowSpan RowPartition::get_row_span(size_t shard, const LeafRows& leaf) const {
  const auto [first, last] = leaf.ranges[shard];
  return {&row_order_[first], &sums_[first], last - first};
}

void RowPartition::add_to_scores(size_t shard, const LeafRows& leaf, double step,
                                 double* scores) const {
  const auto [first, last] = leaf.ranges[shard];
  for (size_t r = first; r < last; ++r) scores[row_order_[r]] += step;
}

}  // namespace melon::boosting
