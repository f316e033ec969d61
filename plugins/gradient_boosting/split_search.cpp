#include "gradient_boosting/split_search.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numbers>
#include <optional>

#include "gradient_boosting/threshold_search.hpp"

namespace melon::boosting {
namespace {

// A category needs this many rows in the leaf to be ranked individually.
constexpr int64_t min_category_row_count = 10;
// Added to a category's H for ranking, which shrinks the G / H of small categories toward 0.
constexpr double category_smoothing = 10;

class SplitSearch {
 public:
  SplitSearch(GradientSums total, const Quantization& quantization, Split& best)
      : total_(total),
        quantization_(quantization),
        parent_score_(quantization.compute_score(total)),
        best_(best) {}

  void search_numeric_columns(const ColumnGroup& group, const GradientSums* bins) {
    LaneMask missing_lanes = 0;
    for_each_lane(group.numeric_lanes & group.missing_lanes, [&](size_t lane_index) {
      if (bins[lane_index].packed != 0) missing_lanes |= 1U << lane_index;
    });
    search_thresholds(group, bins, missing_lanes, true);
    search_thresholds(group, bins, group.numeric_lanes, false);
  }

  // The best subset is a prefix of the categories sorted by G / H (Fisher, 1958). Missing values
  // and rare categories are merged into one extra category, other_bin.
  void search_categorical_column(const LaneColumn& lane, const GradientSums* bins, size_t stride) {
    const GradientSums other_sums = rank_categories(lane, bins, stride);
    GradientSums left{};
    size_t left_category_count = 0;
    for (size_t rank = 0; rank + 1 < ranked_bins_.size(); ++rank) {
      left += get_ranked_bin(rank) == other_bin ? other_sums : bins[get_ranked_bin(rank) * stride];
      const GradientSums right = total_ - left;
      if (!quantization_.is_valid_leaf(left) || !quantization_.is_valid_leaf(right)) continue;
      if (try_update_best(quantization_.compute_score(left) + quantization_.compute_score(right) -
                              compute_selection_bias(rank + 1),
                          lane, left))
        left_category_count = rank + 1;
    }
    if (left_category_count > 0) list_categories(lane, left_category_count);
  }

 private:
  static constexpr uint32_t other_bin = UINT32_MAX;

  // Fills ranked_bins_ with the categories that have enough rows, and returns the sums of the
  // others.
  GradientSums rank_categories(const LaneColumn& lane, const GradientSums* bins, size_t stride) {
    const int64_t min_row_count = std::min(min_category_row_count, quantization_.min_count);
    ranked_bins_.resize(lane.bin_count + 1);
    size_t ranked_count = 0;
    for (uint32_t bin = lane.has_missing ? 1 : 0; bin < lane.bin_count; ++bin) {
      ranked_bins_[ranked_count] = bin;
      ranked_count += quantization_.get_count(bins[bin * stride]) >= min_row_count ? 1 : 0;
    }
    ranked_bins_.resize(ranked_count);
    GradientSums other_sums = total_;
    for (uint64_t& entry : ranked_bins_) {
      const GradientSums sums = bins[entry * stride];
      other_sums = other_sums - sums;
      entry |= compute_sort_key(sums);
    }
    if (other_sums.packed != 0) ranked_bins_.push_back(compute_sort_key(other_sums) | other_bin);
    if (!sorter_) sorter_.emplace();
    (*sorter_)(ranked_bins_.data(), ranked_bins_.size(), hwy::SortAscending());
    return other_sums;
  }

  // Returns G / H as sortable bits in the high 32 bits. The low 32 bits are left for the bin.
  uint64_t compute_sort_key(GradientSums sums) const {
    const double smoothed_hessian =
        quantization_.get_hessian(sums) + category_smoothing * quantization_.hessian_scale;
    return common::to_sortable_bits(static_cast<double>(sums.gradient) / smoothed_hessian) >>
           32U << 32U;
  }

  uint32_t get_ranked_bin(size_t index) const { return static_cast<uint32_t>(ranked_bins_[index]); }

  // On pure noise, k sorted categories split in the middle still gain about 2k/π times the noise
  // variance, and less toward the ends. With two categories there is no choice, so the bias is 0.
  double compute_selection_bias(size_t left_category_count) const {
    const auto k = static_cast<double>(ranked_bins_.size());
    const auto m = static_cast<double>(left_category_count);
    return quantization_.noise_gain * 2 * std::numbers::inv_pi * (4 * m * (k - m) / k - 2);
  }

  // Missing values default to the side with more rows. The caller overrides this if the leaf has
  // any.
  bool try_update_best(double score, const LaneColumn& lane, GradientSums left) {
    const double gain = score - parent_score_;
    const bool is_rounding_error = gain <= score * 1e-12;
    if (is_rounding_error || !is_better_split(gain, lane.column, best_)) return false;
    best_.gain = gain;
    best_.column = lane.column;
    best_.left = left;
    best_.missing_goes_right =
        quantization_.get_count(total_ - left) > quantization_.get_count(left);
    return true;
  }

  // Missing values are in bin 0, so they go left unless the prefix sums start at bin 1.
  void search_thresholds(const ColumnGroup& group, const GradientSums* bins, LaneMask active_lanes,
                         bool missing_goes_right) {
    if (active_lanes == 0) return;
    const ThresholdRange range{active_lanes, missing_goes_right ? 1U : 0U, group.max_bin_count - 1};
    const LaneThresholds thresholds =
        find_best_thresholds(bins, range, total_, quantization_, parent_score_ + best_.gain);
    for_each_lane(thresholds.found_lanes, [&](size_t lane_index) {
      const LaneColumn& lane = group.columns[lane_index];
      if (!try_update_best(thresholds.score[lane_index], lane, thresholds.left[lane_index])) return;
      const auto bin = static_cast<uint32_t>(thresholds.bin[lane_index]);
      if (lane.has_missing && bins[lane_index].packed != 0)
        best_.missing_goes_right = missing_goes_right;
      if (lane.has_missing && bin == 0) {
        split_missing_from_known(lane, bins[lane_index]);
        return;
      }
      uint32_t next_bin = bin + 1;
      while (next_bin < lane.bin_count &&
             bins[next_bin * columns_per_group + lane_index].packed == 0)
        ++next_bin;
      best_.lower_code = lane.to_code(bin);
      best_.upper_code = lane.to_code(next_bin);
    });
  }

  void split_missing_from_known(const LaneColumn& lane, GradientSums missing_sums) {
    best_.left = total_ - missing_sums;
    best_.missing_goes_right = true;
    best_.upper_code = lane.to_code(lane.bin_count);
    best_.lower_code = best_.upper_code - 1;
  }

  void list_categories(const LaneColumn& lane, size_t left_category_count) {
    for (size_t rank = 0; rank < ranked_bins_.size(); ++rank) {
      if (get_ranked_bin(rank) == other_bin) best_.missing_goes_right = rank >= left_category_count;
    }
    best_.listed_categories.clear();
    for (size_t rank = 0; rank < ranked_bins_.size(); ++rank) {
      if ((rank >= left_category_count) != best_.missing_goes_right)
        best_.listed_categories.push_back(lane.to_code(get_ranked_bin(rank)));
    }
    std::ranges::sort(best_.listed_categories);
  }

  GradientSums total_;
  const Quantization& quantization_;
  double parent_score_;
  Split& best_;
  std::vector<uint64_t> ranked_bins_;  // sort key in the high 32 bits, bin in the low 32 bits
  std::optional<hwy::Sorter> sorter_;  // created on demand, because it allocates memory
};

}  // namespace

void update_best_split(const HistogramBlock& block, const GradientSums* histogram,
                       GradientSums total, const Quantization& quantization, Split& best) {
  SplitSearch search(total, quantization, best);
  for (const ColumnGroup& group : block.groups) {
    const GradientSums* bins = histogram + group.first_slot;
    for_each_lane(group.categorical_lanes, [&](size_t lane_index) {
      search.search_categorical_column(group.columns[lane_index], bins + lane_index, group.stride);
    });
    search.search_numeric_columns(group, bins);
  }
}

}  // namespace melon::boosting
