// Four methods to sum the rows above each threshold. threshold_search.cpp selects the cheapest:
// - one pass over the rows per threshold, for very few distinct codes;
// - comparing each row with a vector of thresholds, for few rows or few codes;
// - a histogram, for a small range of codes;
// - one pass over the rows in sorted order.
#if defined(MELON_TREE_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MELON_TREE_SUMS_INL
#undef MELON_TREE_SUMS_INL
#else
#define MELON_TREE_SUMS_INL
#endif

#include "common/tree_training/threshold_gains-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

struct IsAbove {
  HWY_INLINE auto operator()(IntegerVector code, IntegerVector threshold) const {
    return code > threshold;
  }
};

struct IsInSubset {
  HWY_INLINE auto operator()(IntegerVector bit, IntegerVector subset) const {
    return hn::TestBit(subset, bit);
  }
};

// Accumulators for one vector of thresholds.
struct ThresholdSumVectors {
  IntegerVector threshold;
  DoubleVector fraction;
  DoubleVector first;
  DoubleVector second;

  HWY_INLINE explicit ThresholdSumVectors(const int64_t* thresholds)
      : threshold(hn::LoadU(integer_tag, thresholds)),
        fraction(splat_double(0)),
        first(splat_double(0)),
        second(splat_double(0)) {}

  HWY_INLINE void add_class(bool uses_entropy, DoubleVector above, DoubleVector p) {
    fraction = fraction + above;
    first = first + compute_class_term(uses_entropy, above, p);
    second = hn::MulAdd(above, p, second);
  }

  HWY_INLINE void store(ThresholdSums& sums, size_t offset) const {
    hn::Store(threshold, integer_tag, &sums.threshold[offset]);
    hn::Store(fraction, double_tag, &sums.fraction[offset]);
    hn::Store(first, double_tag, &sums.first[offset]);
    hn::Store(second, double_tag, &sums.second[offset]);
  }
};

template <class Mask>
HWY_INLINE void add_masked(Mask mask, double addend, DoubleVector& sum) {
  // Only AVX-512 has a masked add. On other targets, a blend after the add would lengthen the
  // dependency chain.
  const auto double_mask = hn::RebindMask(double_tag, mask);
  if constexpr (lane_count == 8) {
    sum = hn::IfThenElse(double_mask, sum + splat_double(addend), sum);
  } else {
    sum = sum + hn::IfThenElseZero(double_mask, splat_double(addend));
  }
}

// Processes two vectors of thresholds at a time to hide the latency of the dependent additions.
template <class Predicate>
HWY_INLINE void sum_by_comparing(const NodeTargets& targets, const int64_t* codes,
                                 const int64_t* thresholds, size_t count, Predicate is_above,
                                 ThresholdSums& sums, size_t offset = 0) {
  const SplitTerms* split_terms = targets.split_terms;
  for (size_t index = 0; index < count; index += 2 * lane_count) {
    ThresholdSumVectors a(thresholds + index);
    ThresholdSumVectors b(thresholds + index + lane_count);
    if (targets.has_scalar_target()) {
      for (size_t i = 0; i < targets.size; ++i) {
        const auto in_a = is_above(splat_integer(codes[i]), a.threshold);
        const auto in_b = is_above(splat_integer(codes[i]), b.threshold);
        add_masked(in_a, split_terms[i].fraction, a.fraction);
        add_masked(in_a, split_terms[i].term, a.first);
        add_masked(in_b, split_terms[i].fraction, b.fraction);
        add_masked(in_b, split_terms[i].term, b.first);
      }
    } else {
      size_t i = 0;
      for (const ClassRun& run : targets.class_runs) {
        DoubleVector above_a = splat_double(0);
        DoubleVector above_b = splat_double(0);
        for (; i < run.end; ++i) {
          add_masked(is_above(splat_integer(codes[i]), a.threshold), split_terms[i].fraction,
                     above_a);
          add_masked(is_above(splat_integer(codes[i]), b.threshold), split_terms[i].fraction,
                     above_b);
        }
        a.add_class(targets.uses_entropy, above_a, splat_double(run.fraction));
        b.add_class(targets.uses_entropy, above_b, splat_double(run.fraction));
      }
    }
    a.store(sums, offset + index);
    b.store(sums, offset + index + lane_count);
  }
}

// Writes thresholds descending from `top_code`, padded past `count` to a multiple of two vectors.
HWY_INLINE void fill_descending_thresholds(int64_t top_code, size_t count, ThresholdSums& sums) {
  for (size_t offset = 0; offset < count + 2 * lane_count - 1; offset += lane_count)
    hn::Store(splat_integer(top_code) - make_iota(offset), integer_tag, &sums.threshold[offset]);
}

// Requires targets.has_scalar_target(). Returns the threshold count.
HWY_INLINE size_t sum_per_threshold(const NodeTargets& targets, const NodeCodes& codes,
                                    ThresholdSums& sums) {
  const auto* split_terms = reinterpret_cast<const double*>(targets.split_terms);
  const size_t size = targets.size;
  hn::StoreU(splat_integer(codes.min_code), integer_tag, codes.values + size);
  fill_descending_thresholds(codes.max_code - 1, codes.get_code_span(), sums);
  for (size_t offset = 0; offset < codes.get_code_span(); ++offset) {
    const IntegerVector threshold = splat_integer(sums.threshold[offset]);
    DoubleVector fractions = splat_double(0);
    DoubleVector terms = splat_double(0);
    for (size_t i = 0; i < size; i += lane_count) {
      DoubleVector fraction;
      DoubleVector term;
      hn::LoadInterleaved2(double_tag, split_terms + 2 * i, fraction, term);
      const auto above =
          hn::RebindMask(double_tag, hn::LoadU(integer_tag, codes.values + i) > threshold);
      fractions = fractions + hn::IfThenElseZero(above, fraction);
      terms = terms + hn::IfThenElseZero(above, term);
    }
    sums.fraction[offset] = hn::GetLane(hn::SumOfLanes(double_tag, fractions));
    sums.first[offset] = hn::GetLane(hn::SumOfLanes(double_tag, terms));
  }
  return codes.get_code_span();
}

// Bin b holds code top_code - b, so the prefix sum at b is the sum above threshold top_code - b -
// 1. Additions to one bin are serialized, and most rows often have the highest code (missing
// values) or the lowest. Those rows are spread over extra bins at either end, which no threshold
// separates.
HWY_INLINE const int64_t* compute_bin_indices(const NodeCodes& codes, int64_t top_code, size_t size,
                                              ScratchBuffer<SortedEntry>& buffer) {
  auto* bins = reinterpret_cast<int64_t*>(buffer.acquire(size));
  const auto [values, min_code, max_code] = codes;
  const IntegerVector max_code_bins = make_iota(0);
  const IntegerVector min_code_bins = make_iota(top_code - min_code);
  for (size_t i = 0; i < size; i += lane_count) {
    const IntegerVector code = hn::LoadU(integer_tag, values + i);
    const IntegerVector bin = hn::IfThenElse(code == splat_integer(min_code), min_code_bins,
                                             splat_integer(top_code) - code);
    hn::StoreU(hn::IfThenElse(code == splat_integer(max_code), max_code_bins, bin), integer_tag,
               bins + i);
  }
  return bins;
}

HWY_INLINE void sum_scalar_by_histogram(const NodeTargets& targets, const int64_t* bin_indices,
                                        size_t count, ThresholdSums& sums) {
  alignas(64) std::array<double, 2 * (ThresholdSums::capacity + simd_padding)> bins;
  for (size_t offset = 0; offset < 2 * (count + 8); offset += lane_count)
    hn::Store(splat_double(0), double_tag, &bins[offset]);
  const auto* split_terms = reinterpret_cast<const double*>(targets.split_terms);
  constexpr hn::CappedTag<double, 2> pair_tag;
#pragma GCC unroll 4
  for (size_t i = 0, size = targets.size; i < size; ++i) {
    double* sum = &bins[2 * bin_indices[i]];
    for (size_t k = 0; k < 2; k += hn::Lanes(pair_tag))
      hn::Store(hn::Load(pair_tag, sum + k) + hn::LoadU(pair_tag, split_terms + 2 * i + k),
                pair_tag, sum + k);
  }
  PrefixSum fractions;
  PrefixSum terms;
  for (size_t offset = 0; offset < count; offset += lane_count) {
    DoubleVector fraction;
    DoubleVector term;
    hn::LoadInterleaved2(double_tag, &bins[2 * offset], fraction, term);
    hn::Store(fractions(fraction), double_tag, &sums.fraction[offset]);
    hn::Store(terms(term), double_tag, &sums.first[offset]);
  }
}

HWY_INLINE void sum_classes_by_histogram(const NodeTargets& targets, const int64_t* bin_indices,
                                         size_t count, ThresholdSums& sums) {
  ThresholdSums::Array<double>& bins = sums.gain;
  for (size_t offset = 0; offset < count + 8; offset += lane_count) {
    ThresholdSumVectors(&sums.threshold[offset]).store(sums, offset);
    hn::Store(splat_double(0), double_tag, &bins[offset]);
  }
  const SplitTerms* split_terms = targets.split_terms;
  const bool uses_entropy = targets.uses_entropy;
  size_t i = 0;
  for (const ClassRun run : targets.class_runs) {
    for (; i < run.end; ++i) bins[bin_indices[i]] += split_terms[i].fraction;
    PrefixSum prefix_sum;
    for (size_t offset = 0; offset < count; offset += lane_count) {
      const DoubleVector above = prefix_sum(hn::Load(double_tag, &bins[offset]));
      const auto accumulate_term = [&](DoubleVector term,
                                       ThresholdSums::Array<double>& sum) HWY_ATTR {
        hn::Store(hn::Load(double_tag, &sum[offset]) + term, double_tag, &sum[offset]);
      };
      hn::Store(splat_double(0), double_tag, &bins[offset]);
      accumulate_term(above, sums.fraction);
      accumulate_term(compute_class_term(uses_entropy, above, splat_double(run.fraction)),
                      sums.first);
      accumulate_term(above * splat_double(run.fraction), sums.second);
    }
  }
}

// Returns the threshold count.
HWY_INLINE size_t sum_by_histogram(const NodeTargets& targets, const NodeCodes& codes,
                                   ScratchBuffer<SortedEntry>& buffer, ThresholdSums& sums) {
  const int64_t top_code = codes.max_code + static_cast<int64_t>(lane_count) - 1;
  const auto count = static_cast<size_t>(top_code - codes.min_code);
  fill_descending_thresholds(top_code - 1, count, sums);
  const int64_t* bins = compute_bin_indices(codes, top_code, targets.size, buffer);
  if (targets.has_scalar_target()) {
    sum_scalar_by_histogram(targets, bins, count, sums);
  } else {
    sum_classes_by_histogram(targets, bins, count, sums);
  }
  return count;
}

// Writes the threshold below each entry of a block: the next entry's code, or INT32_MIN (invalid)
// if the two codes are equal. `remaining_count` counts from the block's start to the list's end.
HWY_INLINE void fill_list_thresholds(const SortedEntry* entries, size_t count,
                                     size_t remaining_count, ThresholdSums& sums) {
  const auto* words = reinterpret_cast<const int64_t*>(entries);
  for (size_t offset = 0; offset < count; offset += lane_count) {
    const auto load_codes = [&](size_t start) HWY_ATTR {
      return hn::ShiftRight<32>(
          hn::MaskedLoad(make_tail_mask(remaining_count - start), integer_tag, words + start));
    };
    const IntegerVector next_code = load_codes(offset + 1);
    hn::Store(hn::IfThenElse(load_codes(offset) == next_code, splat_integer(INT32_MIN), next_code),
              integer_tag, &sums.threshold[offset]);
  }
}

// Moves the rows of `block` above the threshold one at a time. `running_totals` carries the sums
// between blocks.
HWY_INLINE void sum_scalar_sorted(const SplitTerms* split_terms, std::span<const SortedEntry> block,
                                  SplitTerms& running_totals, ThresholdSums& sums) {
  auto [fraction, term] = running_totals;
  for (size_t offset = 0; offset < block.size(); ++offset) {
    const SplitTerms& row = split_terms[get_entry_index(block[offset])];
    sums.fraction[offset] = fraction += row.fraction;
    sums.first[offset] = term += row.term;
  }
  running_totals = {fraction, term};
}

// A row changes only its own class's terms, so the cost does not depend on the class count.
class SortedClassAccumulator {
 public:
  HWY_INLINE SortedClassAccumulator(const NodeTargets& targets,
                                    ScratchBuffer<ClassFractions>& buffer)
      : first_sums_(targets.uses_entropy ? -targets.impurity : 0),
        uses_entropy_(targets.uses_entropy),
        class_fractions_(buffer.acquire(targets.get_label_bound())) {
    for (const ClassRun& run : targets.class_runs) class_fractions_[run.label] = {0, run.fraction};
  }

  HWY_INLINE void sum_block(const SplitTerms* split_terms, std::span<const SortedEntry> block,
                            ThresholdSums& sums) {
    for (size_t offset = 0; offset < block.size(); ++offset) {
      const SplitTerms row = split_terms[get_entry_index(block[offset])];
      ClassFractions& class_fractions = class_fractions_[static_cast<ptrdiff_t>(row.term)];
      const auto [previous_above, total] = class_fractions;
      class_fractions.above = previous_above + row.fraction;
      sums.fraction[offset] = row.fraction;
      sums.first[offset] = previous_above;
      sums.second[offset] = total;
    }
    const bool uses_entropy = uses_entropy_;
    for (size_t offset = 0; offset < block.size(); offset += lane_count) {
      const DoubleVector fraction = hn::Load(double_tag, &sums.fraction[offset]);
      const DoubleVector previous_above = hn::Load(double_tag, &sums.first[offset]);
      const DoubleVector p = hn::Load(double_tag, &sums.second[offset]);
      const DoubleVector change = compute_class_term(uses_entropy, previous_above + fraction, p) -
                                  compute_class_term(uses_entropy, previous_above, p);
      hn::Store(fraction_sums_(fraction), double_tag, &sums.fraction[offset]);
      hn::Store(first_sums_(change), double_tag, &sums.first[offset]);
      hn::Store(second_sums_(fraction * p), double_tag, &sums.second[offset]);
    }
  }

 private:
  PrefixSum fraction_sums_, first_sums_, second_sums_;
  bool uses_entropy_;
  ClassFractions* class_fractions_;
};

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
