#include "svm/working_set.hpp"

#include <bit>

#include "common/distance/panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/working_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/distance/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::svm::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using DoubleTag = hn::ScalableTag<double>;

// The compiler vectorizes this loop for each target.
void compute_slopes(const DualProblem& dual, double* HWY_RESTRICT up_slopes,
                    double* HWY_RESTRICT negated_down_slopes) {
  for (size_t i = 0; i < dual.size(); ++i) {
    up_slopes[i] = dual.get_up_slope(i);
    negated_down_slopes[i] = -dual.get_down_slope(i);
  }
}

double find_max(std::span<const double> values) {
  const DoubleTag d;
  auto best = hn::LoadU(d, values.data());
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    best = hn::Max(best, hn::LoadU(d, &values[i]));
  }
  return hn::GetLane(hn::MaxOfLanes(d, best));
}

size_t count_above(std::span<const double> values, double threshold) {
  size_t count = 0;
  for (const double value : values) count += value > threshold ? 1 : 0;
  return count;
}

// Appends the indices of the values above `threshold` to `selected`, until it has `max_size`
// elements. Selected values are set to -infinity.
void select_above(std::span<double> values, double threshold, size_t max_size,
                  std::vector<Index>& selected) {
  const DoubleTag d;
  for (size_t first = 0; first < values.size(); first += common::panel_width) {
    uint64_t above_mask = 0;
    for (size_t lane = 0; lane < common::panel_width; lane += hn::Lanes(d)) {
      const auto is_above = hn::Gt(hn::LoadU(d, &values[first + lane]), hn::Set(d, threshold));
      above_mask |= common::HWY_NAMESPACE::to_bitmask(d, is_above) << lane;
    }
    for (; above_mask != 0; above_mask &= above_mask - 1) {
      if (selected.size() >= max_size) return;
      selected.push_back(static_cast<Index>(first + std::countr_zero(above_mask)));
      values[selected.back()] = -HUGE_VAL;
    }
  }
}

// Like select_above, for approximately the largest values in (low, high]. It bisects for the
// threshold, because counting is much faster than sorting.
void select_largest(std::span<double> values, double low, double high, size_t max_size,
                    std::vector<Index>& selected) {
  const size_t requested_count = max_size - selected.size();
  for (int iteration = 0; iteration < 12; ++iteration) {
    const double threshold = (low + high) / 2;
    const size_t count = count_above(values, threshold);
    if (count <= requested_count && count >= requested_count - requested_count / 8) {
      select_above(values, threshold, max_size, selected);
      return;
    }
    (count > requested_count ? low : high) = threshold;
  }
  select_above(values, high, max_size, selected);
  select_above(values, low, max_size, selected);
}

}  // namespace melon::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::svm {

HWY_EXPORT(compute_slopes);
HWY_EXPORT(find_max);
HWY_EXPORT(select_largest);

void KktViolations::update(const DualProblem& dual) {
  up_slopes_.resize(common::round_up_to_panels(dual.size()), -HUGE_VAL);
  negated_down_slopes_.resize(up_slopes_.size(), -HUGE_VAL);
  HWY_DYNAMIC_DISPATCH(compute_slopes)(dual, up_slopes_.data(), negated_down_slopes_.data());
  max_up_slope_ = HWY_DYNAMIC_DISPATCH(find_max)(up_slopes_);
  min_down_slope_ = -HWY_DYNAMIC_DISPATCH(find_max)(negated_down_slopes_);
}

std::vector<Index> KktViolations::find_active_variables() const {
  const double min_violation = get_max_violation() / 4;
  std::vector<Index> variables(up_slopes_.size());
  size_t count = 0;
  for (Index i = 0; i < up_slopes_.size(); ++i) {
    variables[count] = i;
    count += std::max(up_slopes_[i] - min_down_slope_, negated_down_slopes_[i] + max_up_slope_) >=
                     min_violation
                 ? 1
                 : 0;
  }
  variables.resize(count);
  return variables;
}

std::vector<Index> KktViolations::select_working_set(size_t max_size, Indices retained_variables) {
  const double search_range = 2 * get_max_violation();
  const size_t free_slot_count = max_size - retained_variables.size();
  std::vector<Index> selected;
  selected.reserve(max_size);
  for (const Index i : retained_variables) up_slopes_[i] = negated_down_slopes_[i] = -HUGE_VAL;
  const auto select_from = HWY_DYNAMIC_DISPATCH(select_largest);
  select_from(up_slopes_, max_up_slope_ - search_range, max_up_slope_, free_slot_count / 2,
              selected);
  for (const Index i : selected) negated_down_slopes_[i] = -HUGE_VAL;
  select_from(negated_down_slopes_, -min_down_slope_ - search_range, -min_down_slope_,
              free_slot_count, selected);
  selected.append_range(retained_variables);
  return selected;
}

}  // namespace melon::svm
#endif
