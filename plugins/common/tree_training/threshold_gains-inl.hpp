// Computes the gains of a vector of thresholds from the sums over the rows above each. Included by
// threshold_search.cpp, which Highway compiles once per target.
#if defined(MELON_TREE_GAINS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MELON_TREE_GAINS_INL
#undef MELON_TREE_GAINS_INL
#else
#define MELON_TREE_GAINS_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include "common/tree/simd-inl.hpp"
#include "common/tree_training/threshold_search.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

// L is a class's fraction of the node's weight above a threshold, and p its total fraction:
//
//                  fraction  first                                  second
//   scalar target  Σ L       Σ SplitTerms::term
//   Gini index     Σ L       Σ L²                                   Σ L p
//   entropy        Σ L       Σ L ln L + (p - L) ln(p - L)
struct ThresholdSums {
  static constexpr size_t capacity = 1024;
  template <class T>
  using Array = std::array<T, capacity + simd_padding>;

  alignas(64) Array<int64_t> threshold;
  alignas(64) Array<double> fraction;
  alignas(64) Array<double> first;
  alignas(64) Array<double> second;
  alignas(64) Array<double> gain;
};

// x ln x + (total - x) ln(total - x)
HWY_NOINLINE inline DoubleVector compute_entropy_term(DoubleVector x, DoubleVector total) {
  const DoubleVector min_value = splat_double(1e-300);
  const DoubleVector part = hn::Max(x, min_value);
  const DoubleVector complement = hn::Max(total - x, min_value);
  return part * hn::Log(double_tag, part) + complement * hn::Log(double_tag, complement);
}

// One class's contribution to ThresholdSums::first.
HWY_INLINE DoubleVector compute_class_term(bool uses_entropy, DoubleVector above, DoubleVector p) {
  return uses_entropy ? compute_entropy_term(above, p) : above * above;
}

// Returns w (1 - w), clamped so that rounding cannot make it 0.
HWY_INLINE DoubleVector compute_bernoulli_variance(DoubleVector w) {
  return hn::MulAdd(w, hn::Max(splat_double(1) - w, splat_double(1e-14)), splat_double(1e-300));
}

// The variance reduction for the thresholds starting at `offset`.
struct VarianceGain {
  HWY_INLINE DoubleVector operator()(const ThresholdSums& sums, size_t offset) const {
    const DoubleVector sum = hn::Load(double_tag, &sums.first[offset]);
    return sum * sum / compute_bernoulli_variance(hn::Load(double_tag, &sums.fraction[offset]));
  }
};

// The Gini index is the sum of the class variances, so its reduction is Σ (L - w p)² / (w (1 - w)).
struct GiniGain {
  double purity;  // Σ p²

  HWY_INLINE DoubleVector operator()(const ThresholdSums& sums, size_t offset) const {
    const DoubleVector w = hn::Load(double_tag, &sums.fraction[offset]);
    const DoubleVector cross = hn::Load(double_tag, &sums.second[offset]);
    const DoubleVector squares =
        hn::Load(double_tag, &sums.first[offset]) + w * (w * splat_double(purity) - cross - cross);
    const DoubleVector divisor = compute_bernoulli_variance(w);
    // No gain exceeds 2 × divisor. The clamp limits the rounding error when the divisor is very
    // small.
    return hn::Min(hn::Max(squares / divisor, hn::Zero(double_tag)), divisor + divisor);
  }
};

// The information gain (the book's equation 4.2), in nats.
struct EntropyGain {
  const NodeTargets& targets;

  HWY_INLINE DoubleVector operator()(const ThresholdSums& sums, size_t offset) const {
    const DoubleVector w = hn::Load(double_tag, &sums.fraction[offset]);
    DoubleVector terms = hn::Load(double_tag, &sums.first[offset]);
    if (targets.has_scalar_target()) {
      const DoubleVector p = splat_double(targets.mean);
      const DoubleVector minority_fraction = hn::MulAdd(w, p, terms);
      terms = compute_entropy_term(minority_fraction, p) +
              compute_entropy_term(w - minority_fraction, splat_double(1) - p);
    }
    return hn::Max(
        splat_double(targets.impurity) + terms - compute_entropy_term(w, splat_double(1)),
        hn::Zero(double_tag));
  }
};

// Fills sums.gain, with -2 for thresholds outside `range`, and returns the maximum per lane.
template <class Gain>
HWY_INLINE DoubleVector fill_gains(ThresholdSums& sums, size_t count, ThresholdRange range,
                                   const Gain& compute_gain) {
  DoubleVector max_gains = splat_double(-2);
  for (size_t offset = 0; offset < count; offset += lane_count) {
    const IntegerVector threshold = hn::Load(integer_tag, &sums.threshold[offset]);
    const auto is_in_range =
        hn::And(threshold > splat_integer(range.first - 1), threshold < splat_integer(range.end));
    const DoubleVector gain = hn::IfThenElse(hn::RebindMask(double_tag, is_in_range),
                                             compute_gain(sums, offset), splat_double(-2));
    hn::Store(gain, double_tag, &sums.gain[offset]);
    max_gains = hn::Max(max_gains, gain);
  }
  return max_gains;
}

HWY_INLINE ScoredThreshold find_lowest_threshold(const ThresholdSums& sums, size_t count,
                                                 double min_gain) {
  constexpr int index_bits = 16;
  IntegerVector min_key = splat_integer(INT64_MAX);
  for (size_t offset = 0; offset < count; offset += lane_count) {
    const auto has_min_gain = hn::RebindMask(
        integer_tag, hn::Load(double_tag, &sums.gain[offset]) >= splat_double(min_gain));
    const IntegerVector key =
        hn::ShiftLeft<index_bits>(hn::Load(integer_tag, &sums.threshold[offset])) +
        make_iota(offset);
    min_key = hn::IfThenElse(has_min_gain, hn::Min(min_key, key), min_key);
  }
  const size_t offset = hn::GetLane(hn::MinOfLanes(integer_tag, min_key)) & ((1 << index_bits) - 1);
  return {sums.gain[offset], sums.threshold[offset], sums.fraction[offset]};
}

// Replaces `best` if one of the first `count` thresholds has a higher gain, or an equal gain if
// `replace_on_tie` is set. Returns whether it did.
HWY_INLINE bool update_best_threshold(const NodeTargets& targets, ThresholdSums& sums, size_t count,
                                      ThresholdRange range, ScoredThreshold& best,
                                      bool replace_on_tie = false) {
  DoubleVector max_gains;
  if (targets.uses_entropy) {
    max_gains = fill_gains(sums, count, range, EntropyGain{targets});
  } else if (targets.has_scalar_target()) {
    max_gains = fill_gains(sums, count, range, VarianceGain{});
  } else {
    max_gains = fill_gains(sums, count, range, GiniGain{1 - targets.impurity});
  }
  const double margin = targets.compute_tolerance(best.gain);
  if (hn::AllFalse(double_tag,
                   max_gains > splat_double(best.gain + (replace_on_tie ? -margin : margin))))
    return false;
  const double max_gain = hn::GetLane(hn::MaxOfLanes(double_tag, max_gains));
  best = find_lowest_threshold(sums, count, max_gain - targets.compute_tolerance(max_gain));
  return true;
}

// Inclusive prefix sums, computed one vector at a time.
class PrefixSum {
 public:
  HWY_INLINE explicit PrefixSum(double start = 0) : carry_(splat_double(start)) {}

  HWY_INLINE DoubleVector operator()(DoubleVector terms) {
    const IntegerVector lane = make_iota(0);
    for (int64_t shift = 1; shift < static_cast<int64_t>(lane_count); shift *= 2) {
      const auto source_lanes = hn::IndicesFromVec(
          double_tag, hn::And(lane - splat_integer(shift), splat_integer(lane_count - 1)));
      const auto has_source = hn::RebindMask(double_tag, lane > splat_integer(shift - 1));
      terms = terms + hn::IfThenElseZero(has_source, hn::TableLookupLanes(terms, source_lanes));
    }
    const DoubleVector sums = terms + carry_;
    carry_ = carry_ + hn::TableLookupLanes(
                          terms, hn::IndicesFromVec(double_tag, splat_integer(lane_count - 1)));
    return sums;
  }

 private:
  DoubleVector carry_;
};

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
