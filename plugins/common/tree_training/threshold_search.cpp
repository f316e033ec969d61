// Selects a method to sum the rows above each threshold (threshold_sums-inl.hpp), and evaluates the
// gains (threshold_gains-inl.hpp).
#include "common/tree_training/threshold_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/tree_training/threshold_search.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "common/tree_training/threshold_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

bool scan_sorted_list(const NodeTargets& targets, const SplitTerms* split_terms,
                      std::span<const SortedEntry> list, ThresholdRange range,
                      ThresholdScratch& scratch, ScoredThreshold& best) {
  constexpr size_t block_size = 256;
  ThresholdSums sums;
  bool improved = false;
  const auto evaluate_blocks = [&](const auto& sum_block) HWY_ATTR {
    for (size_t first = 0; first < list.size(); first += block_size) {
      const size_t remaining_count = list.size() - first;
      const std::span<const SortedEntry> block =
          list.subspan(first, std::min(block_size, remaining_count));
      sum_block(block);
      fill_list_thresholds(block.data(), block.size(), remaining_count, sums);
      improved |= update_best_threshold(targets, sums, block.size(), range, best, improved);
    }
  };
  if (targets.has_scalar_target()) {
    SplitTerms running_totals{0, 0};
    evaluate_blocks([&](auto block)
                        HWY_ATTR { sum_scalar_sorted(split_terms, block, running_totals, sums); });
  } else {
    SortedClassAccumulator class_accumulator(targets, scratch.class_fractions);
    evaluate_blocks([&](auto block)
                        HWY_ATTR { class_accumulator.sum_block(split_terms, block, sums); });
  }
  return improved;
}

bool search_by_sorting(const NodeTargets& targets, const NodeCodes& codes, ThresholdRange range,
                       ThresholdScratch& scratch, ScoredThreshold& best) {
  SortedEntry* list = scratch.entries.acquire(targets.size);
  size_t size = 0;
  for (size_t i = 0; i < targets.size; ++i) {
    list[size] = make_sorted_entry(codes.values[i] - codes.min_code, i);
    size += codes.values[i] > codes.min_code ? 1 : 0;
  }
  scratch.sort_descending(list, size);
  const ThresholdRange shifted_range{range.first - codes.min_code, range.end - codes.min_code};
  if (!scan_sorted_list(targets, targets.split_terms, {list, size}, shifted_range, scratch, best))
    return false;
  best.code += codes.min_code;
  return true;
}

enum class SummationMethod { per_threshold, compare, histogram, sort };

// Returns the method with the lowest estimated cost in CPU cycles.
HWY_INLINE SummationMethod select_summation_method(const NodeTargets& targets, size_t code_span) {
  const size_t row_count = targets.size;
  if (targets.has_scalar_target() && code_span * (2 * row_count / lane_count + 16) < 2 * row_count)
    return SummationMethod::per_threshold;
  const size_t threshold_count = std::min(row_count, code_span);
  if (threshold_count <= 2 * lane_count) return SummationMethod::compare;
  const size_t run_count = targets.has_scalar_target() ? 2 : targets.class_runs.size();
  const size_t run_cost = targets.uses_entropy && !targets.has_scalar_target() ? 30 : 5;
  const size_t compare_cost = (threshold_count + 2 * lane_count - 1) / (2 * lane_count) *
                              (2 * row_count + 2 * run_count * run_cost);
  const size_t histogram_cost =
      code_span + lane_count < ThresholdSums::capacity
          ? 3 * row_count + (code_span / lane_count + 4) * (run_count + 1) * run_cost
          : SIZE_MAX;
  const size_t sort_cost = 200 + 20 * row_count;
  if (compare_cost <= std::min(histogram_cost, sort_cost) &&
      threshold_count < ThresholdSums::capacity)
    return SummationMethod::compare;
  return histogram_cost <= sort_cost ? SummationMethod::histogram : SummationMethod::sort;
}

// The thresholds are the rows' codes, or every code in their range if that gives fewer. Returns the
// threshold count.
HWY_INLINE size_t sum_by_comparing_codes(const NodeTargets& targets, const NodeCodes& codes,
                                         ThresholdSums& sums) {
  const bool uses_row_codes = targets.size < codes.get_code_span();
  const size_t count = uses_row_codes ? targets.size : codes.get_code_span();
  if (uses_row_codes) {
    for (const size_t offset : {count, count + lane_count})
      hn::StoreU(splat_integer(codes.max_code), integer_tag, codes.values + offset);
  } else {
    fill_descending_thresholds(codes.max_code - 1, count, sums);
  }
  const int64_t* thresholds = uses_row_codes ? codes.values : sums.threshold.data();
  sum_by_comparing(targets, codes.values, thresholds, count, IsAbove{}, sums);
  return count;
}

bool search_codes(const NodeTargets& targets, const NodeCodes& codes, ThresholdRange range,
                  ThresholdScratch& scratch, ScoredThreshold& best) {
  ThresholdSums sums;
  size_t count = 0;
  switch (select_summation_method(targets, codes.get_code_span())) {
    case SummationMethod::per_threshold:
      count = sum_per_threshold(targets, codes, sums);
      break;
    case SummationMethod::compare:
      count = sum_by_comparing_codes(targets, codes, sums);
      break;
    case SummationMethod::histogram:
      count = sum_by_histogram(targets, codes, scratch.entries, sums);
      break;
    case SummationMethod::sort:
      return search_by_sorting(targets, codes, range, scratch, best);
  }
  return update_best_threshold(targets, sums, count, range, best);
}

bool search_category_subsets(const NodeTargets& targets, int64_t* categories,
                             ScoredThreshold& best) {
  int64_t present_bits = 0;
  for (size_t i = 0, size = targets.size; i < size; ++i)
    present_bits |= categories[i] = int64_t{1} << categories[i];
  // The first category is never in the subset; otherwise each partition would be evaluated twice.
  const int64_t subset_bits = present_bits & (present_bits - 1);
  ThresholdSums sums;
  size_t count = 0;
  for (int64_t subset = subset_bits; subset != 0; subset = (subset - 1) & subset_bits)
    sums.threshold[count++] = subset;
  std::fill_n(&sums.threshold[count], 2 * lane_count, 0);
  sum_by_comparing(targets, categories, sums.threshold.data(), count, IsInSubset{}, sums);
  return update_best_threshold(targets, sums, count, {1, subset_bits + 1}, best);
}

std::optional<size_t> search_column_batch(const NodeTargets& targets, ColumnBatch& batch,
                                          ScoredThreshold& best) {
  constexpr int code_bits = 33;  // a code is at least -1
  const size_t size = targets.size;
  const size_t stride = (size + lane_count - 1) / lane_count * lane_count;
  ThresholdSums sums;
  for (size_t c = 0; c < batch.column_count; ++c) {
    const int64_t* codes = batch.codes[c].data();
    sum_by_comparing(targets, codes, codes, size, IsAbove{}, sums, c * stride);
    // The column index goes in the high bits of each threshold. A threshold with no row above it
    // becomes 0, which is out of range.
    for (size_t i = 0; i < size; i += lane_count) {
      const size_t offset = c * stride + i;
      const auto has_rows_above = hn::RebindMask(
          integer_tag, hn::Load(double_tag, &sums.fraction[offset]) > splat_double(0));
      const IntegerVector threshold =
          hn::Load(integer_tag, codes + i) + splat_integer((c << code_bits) + 2);
      hn::Store(hn::IfThenElseZero(hn::And(make_tail_mask(size - i), has_rows_above), threshold),
                integer_tag, &sums.threshold[offset]);
    }
  }
  if (!update_best_threshold(targets, sums, batch.column_count * stride, {1, INT64_MAX}, best))
    return {};
  const int64_t column = best.code >> code_bits;
  best.code -= (column << code_bits) + 2;
  return column;
}

void encode_by_mean(const SplitTerms* split_terms, size_t size, int64_t* categories) {
  alignas(64) std::array<int64_t, ColumnBatch::max_row_count> codes;
  for (size_t offset = 0; offset < size; offset += lane_count) {
    const IntegerVector lane_values = hn::LoadU(integer_tag, categories + offset);
    DoubleVector fraction = splat_double(0);
    DoubleVector term = splat_double(0);
    for (size_t i = 0; i < size; ++i) {
      const Mask is_same_category = splat_integer(categories[i]) == lane_values;
      add_masked(is_same_category, split_terms[i].fraction, fraction);
      add_masked(is_same_category, split_terms[i].term, term);
    }
    // The code is 23 bits of the mean (rounded by adding 2^52), then 8 bits of the category as a
    // tie-breaker.
    const DoubleVector scaled =
        hn::MulAdd(term / fraction, splat_double(0x1p20), splat_double(0x1p52 + 0x1p22));
    const IntegerVector mean = hn::BitCast(integer_tag, scaled) & splat_integer((1 << 23) - 1);
    hn::Store(hn::ShiftLeft<8>(mean) | (lane_values & splat_integer(255)), integer_tag,
              &codes[offset]);
  }
  for (size_t offset = 0; offset < size; offset += lane_count)
    hn::StoreU(hn::Load(integer_tag, &codes[offset]), integer_tag, categories + offset);
}

// AVX2 has no fast 64-bit integer min or max. Adding the codes to the bit pattern of 1.5 gives
// doubles in the same order.
NodeCodes compute_code_range(int64_t* buffer, size_t size) {
  constexpr auto origin = std::bit_cast<int64_t>(1.5);
  hn::StoreU(splat_integer(buffer[0]), integer_tag, buffer + size);
  DoubleVector min_code = splat_double(2);
  DoubleVector max_code = splat_double(1);
  for (size_t i = 0; i < size; i += lane_count) {
    const DoubleVector code =
        hn::BitCast(double_tag, hn::LoadU(integer_tag, buffer + i) + splat_integer(origin));
    min_code = hn::Min(min_code, code);
    max_code = hn::Max(max_code, code);
  }
  return {buffer,
          std::bit_cast<int64_t>(hn::GetLane(hn::MinOfLanes(double_tag, min_code))) - origin,
          std::bit_cast<int64_t>(hn::GetLane(hn::MaxOfLanes(double_tag, max_code))) - origin};
}

size_t replace_code(const int64_t* codes, size_t size, int64_t code, int64_t replacement,
                    int64_t* output) {
  size_t replaced_count = 0;
  for (size_t i = 0; i < size; i += lane_count) {
    const IntegerVector lane_values = hn::LoadU(integer_tag, codes + i);
    replaced_count += hn::CountTrue(
        integer_tag, hn::And(make_tail_mask(size - i), lane_values == splat_integer(code)));
    hn::StoreU(
        hn::IfThenElse(lane_values == splat_integer(code), splat_integer(replacement), lane_values),
        integer_tag, output + i);
  }
  return replaced_count;
}

ThresholdNeighbors find_threshold_neighbors(const int64_t* codes, size_t size, int64_t threshold) {
  IntegerVector below_key = splat_integer(INT64_MIN);
  IntegerVector above_key = splat_integer(INT64_MAX);
  size_t above_count = 0;
  for (size_t i = 0; i < size; i += lane_count) {
    const IntegerVector code = hn::LoadU(integer_tag, codes + i);
    const IntegerVector key = hn::ShiftLeft<32>(code) + make_iota(i);
    const auto is_above = hn::And(make_tail_mask(size - i), code > splat_integer(threshold));
    above_count += hn::CountTrue(integer_tag, is_above);
    above_key = hn::IfThenElse(is_above, hn::Min(above_key, key), above_key);
    below_key = hn::IfThenElse(hn::AndNot(is_above, make_tail_mask(size - i)),
                               hn::Max(below_key, key), below_key);
  }
  return {above_count, get_entry_index(hn::GetLane(hn::MaxOfLanes(integer_tag, below_key))),
          get_entry_index(hn::GetLane(hn::MinOfLanes(integer_tag, above_key)))};
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(compute_code_range);
HWY_EXPORT(replace_code);
HWY_EXPORT(search_codes);
HWY_EXPORT(scan_sorted_list);
HWY_EXPORT(search_category_subsets);
HWY_EXPORT(search_column_batch);
HWY_EXPORT(encode_by_mean);
HWY_EXPORT(find_threshold_neighbors);

NodeCodes compute_code_range(int64_t* codes, size_t size) {
  return HWY_DYNAMIC_DISPATCH(compute_code_range)(codes, size);
}

size_t replace_code(const int64_t* codes, size_t size, int64_t code, int64_t replacement,
                    int64_t* output) {
  return HWY_DYNAMIC_DISPATCH(replace_code)(codes, size, code, replacement, output);
}

bool search_codes(const NodeTargets& targets, const NodeCodes& codes, ThresholdRange range,
                  ThresholdScratch& scratch, ScoredThreshold& best) {
  return range.first < range.end &&
         HWY_DYNAMIC_DISPATCH(search_codes)(targets, codes, range, scratch, best);
}

bool search_sorted_list(const NodeTargets& targets, const SplitTerms* split_terms,
                        std::span<const SortedEntry> list, ThresholdRange range,
                        ThresholdScratch& scratch, ScoredThreshold& best) {
  return range.first < range.end &&
         HWY_DYNAMIC_DISPATCH(scan_sorted_list)(targets, split_terms, list, range, scratch, best);
}

bool search_category_subsets(const NodeTargets& targets, int64_t* categories,
                             ScoredThreshold& best) {
  return HWY_DYNAMIC_DISPATCH(search_category_subsets)(targets, categories, best);
}

std::optional<size_t> search_column_batch(const NodeTargets& targets, ColumnBatch& batch,
                                          ScoredThreshold& best) {
  return HWY_DYNAMIC_DISPATCH(search_column_batch)(targets, batch, best);
}

void encode_by_mean(const SplitTerms* split_terms, size_t size, int64_t* categories) {
  HWY_DYNAMIC_DISPATCH(encode_by_mean)(split_terms, size, categories);
}

ThresholdNeighbors find_threshold_neighbors(const int64_t* codes, size_t size, int64_t threshold) {
  return HWY_DYNAMIC_DISPATCH(find_threshold_neighbors)(codes, size, threshold);
}

}  // namespace melon::common
#endif
