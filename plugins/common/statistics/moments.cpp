#include "common/statistics/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace melon::common {
namespace {

constexpr size_t rows_per_block = 1024;

// The sums of w, w d and w d², where w is the row weight and d = value - pivot.
struct ShiftedSums {
  double weight = 0;
  double first_order = 0;
  double second_order = 0;
};

template <class Weight>
ShiftedSums compute_shifted_sums(double pivot, std::span<const double> values,
                                 const Weight& get_weight) {
  constexpr size_t lane_count = 8;  // independent accumulators, to allow vectorization
  std::array<double, lane_count> weight{};
  std::array<double, lane_count> first_order{};
  std::array<double, lane_count> second_order{};
  auto add_value = [&](size_t lane, size_t i) {
    const double distance = values[i] - pivot;
    const double row_weight = get_weight(i);
    const double w = std::isnan(distance) ? 0 : row_weight;
    const double d = std::isnan(distance) ? 0 : distance;
    weight[lane] += w;
    first_order[lane] += w * d;
    second_order[lane] += w * d * d;
  };
  size_t i = 0;
  for (; i + lane_count <= values.size(); i += lane_count) {
#pragma GCC unroll 1
    for (size_t lane = 0; lane < lane_count; ++lane) add_value(lane, i + lane);
  }
  for (; i < values.size(); ++i) add_value(i % lane_count, i);
  return {std::accumulate(weight.begin(), weight.end(), 0.0),
          std::accumulate(first_order.begin(), first_order.end(), 0.0),
          std::accumulate(second_order.begin(), second_order.end(), 0.0)};
}

// Returns the non-missing value with the largest weight, or NaN if there is none. For n values it
// is within √n standard deviations of the mean, which limits cancellation when the mean is
// subtracted from the shifted sums.
double find_pivot(std::span<const double> values, std::span<const double> weights) {
  double pivot = NAN;
  double max_weight = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    if (weights.empty()) return values[i];
    if (weights[i] > max_weight) {
      max_weight = weights[i];
      pivot = values[i];
    }
  }
  return pivot;
}

// Merges the blocks with Chan's formula. The sum of squares may overflow or underflow.
Moments compute_unscaled_moments(std::span<const double> values, std::span<const double> weights) {
  double total_weight = 0;
  double origin = 0;
  double mean = 0;  // relative to `origin`
  double sum_of_squares = 0;
  for (size_t start = 0; start < values.size(); start += rows_per_block) {
    const auto cells = values.subspan(start, std::min(rows_per_block, values.size() - start));
    const auto w = weights.empty() ? weights : weights.subspan(start, cells.size());
    const double pivot = find_pivot(cells, w);
    if (std::isnan(pivot)) continue;
    const ShiftedSums sums =
        w.empty() ? compute_shifted_sums(pivot, cells, [](size_t) { return 1.0; })
                  : compute_shifted_sums(pivot, cells, [w](size_t i) { return w[i]; });
    if (total_weight == 0) origin = pivot;
    const double shift = sums.first_order / sums.weight;
    const double mean_difference = (pivot - origin) + shift - mean;
    const double block_fraction = sums.weight / (total_weight + sums.weight);
    sum_of_squares += std::max(sums.second_order - sums.first_order * shift, 0.0) +
                      total_weight * block_fraction * mean_difference * mean_difference;
    mean += block_fraction * mean_difference;
    total_weight += sums.weight;
  }
  if (total_weight == 0) return {};
  return {total_weight, origin + mean, std::sqrt(sum_of_squares / total_weight)};
}

}  // namespace

Moments compute_weighted_moments(std::span<const double> values, std::span<const double> weights) {
  constexpr double min_magnitude = 1e-120;
  const Moments unscaled = compute_unscaled_moments(values, weights);
  if (std::isfinite(unscaled.standard_deviation) &&
      std::max(unscaled.standard_deviation, std::abs(unscaled.mean)) > min_magnitude) {
    return unscaled;
  }
  // The squares overflowed or underflowed. Scale the values to about 1 by a power of two, which is
  // exact.
  auto has_weight = [&](size_t i) { return weights.empty() || weights[i] > 0; };
  double max_magnitude = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (has_weight(i)) max_magnitude = std::max(max_magnitude, std::abs(values[i]));
  }
  if (max_magnitude == 0) return {unscaled.weight, 0, 0};
  const int exponent = std::ilogb(max_magnitude);
  std::vector<double> scaled(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (has_weight(i)) scaled[i] = std::ldexp(values[i], -exponent);
  }
  const Moments scaled_moments = compute_unscaled_moments(scaled, weights);
  return {scaled_moments.weight, std::ldexp(scaled_moments.mean, exponent),
          std::ldexp(scaled_moments.standard_deviation, exponent)};
}

std::vector<double> compute_category_weights(std::span<const double> codes,
                                             std::span<const double> weights,
                                             size_t category_count) {
  std::vector<double> totals(category_count);
  for (size_t i = 0; i < codes.size(); ++i) {
    if (std::isnan(codes[i])) continue;
    totals[static_cast<size_t>(codes[i])] += weights.empty() ? 1 : weights[i];
  }
  return totals;
}

}  // namespace melon::common
