#include "gradient_boosting/histogram_kernels.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gradient_boosting/histogram_kernels.cpp"
#include <hwy/foreach_target.h>
// The rest must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace melon::boosting::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adding this to a number below 2^51 rounds it to an integer in the low mantissa bits.
constexpr double rounding_offset = 0x1.8p52;

template <bool is_weighted>
GradientSums quantize_rows(const Derivatives& derivatives, const float* residuals,
                           const double* weight_multipliers, const int32_t* counts,
                           size_t row_count, GradientSums* HWY_RESTRICT sums) {
  const double gradient_scale = derivatives.quantization.gradient_scale * derivatives.unit_weight;
  const double hessian_scale = derivatives.quantization.hessian_scale * derivatives.unit_weight;
  const int count_bits = derivatives.quantization.count_bits;
  const bool is_classification = derivatives.is_classification;
  GradientSums total{};
  for (size_t i = 0; i < row_count; ++i) {
    const double residual = residuals[i];
    const double curvature = is_classification ? std::abs(residual) * (1 - std::abs(residual)) : 1;
    double g = residual * gradient_scale + rounding_offset;
    double h = curvature * hessian_scale + rounding_offset;
    if constexpr (is_weighted) {
      g = (g - rounding_offset) * weight_multipliers[i] + rounding_offset;
      h = (h - rounding_offset) * weight_multipliers[i] + rounding_offset;
    }
    constexpr auto offset_bits = std::bit_cast<int64_t>(rounding_offset);
    const int64_t gradient = std::bit_cast<int64_t>(g) - offset_bits;
    const int64_t packed =
        ((std::bit_cast<int64_t>(h) - offset_bits) << count_bits) + (is_weighted ? counts[i] : 1);
    sums[i].gradient = gradient;
    sums[i].packed = packed;
    total.gradient += gradient;
    total.packed += packed;
  }
  return total;
}

// Returns the values of the ascending `rows` as a contiguous array: in place if the rows are
// consecutive, and otherwise copied to `buffer`.
template <class T>
const T* gather_values(const T* values, std::span<const uint32_t> rows, T* HWY_RESTRICT buffer) {
  const size_t row_count = rows.size();
  if (rows.back() - rows.front() + 1 == row_count) return values + rows.front();
#pragma GCC unroll 4
  for (size_t r = 0; r < row_count; ++r) {
    buffer[r] = values[rows[r]];
    HWY_FENCE;  // prevents auto-vectorization, which is slower here
  }
  return buffer;
}

GradientSums quantize_derivatives(const Derivatives& derivatives, const float* residuals,
                                  std::span<const uint32_t> rows, GradientSums* sums) {
  constexpr size_t batch_size = 1024;
  std::array<float, batch_size> residual_buffer;
  std::array<double, batch_size> multiplier_buffer;
  std::array<int32_t, batch_size> count_buffer;
  GradientSums total{};
  for (size_t first = 0; first < rows.size(); first += batch_size) {
    const auto batch_rows = rows.subspan(first, std::min(batch_size, rows.size() - first));
    const float* batch_residuals = gather_values(residuals, batch_rows, residual_buffer.data());
    if (derivatives.counts.empty()) {
      total += quantize_rows<false>(derivatives, batch_residuals, nullptr, nullptr,
                                    batch_rows.size(), sums + first);
    } else {
      total += quantize_rows<true>(
          derivatives, batch_residuals,
          gather_values(derivatives.weight_multipliers.data(), batch_rows,
                        multiplier_buffer.data()),
          gather_values(derivatives.counts.data(), batch_rows, count_buffer.data()),
          batch_rows.size(), sums + first);
    }
  }
  return total;
}

void add_histogram(const GradientSums* HWY_RESTRICT source, size_t slot_count, int64_t sign,
                   GradientSums* HWY_RESTRICT destination) {
  for (size_t s = 0; s < slot_count; ++s) {
    destination[s].gradient += sign > 0 ? source[s].gradient : -source[s].gradient;
    destination[s].packed += sign > 0 ? source[s].packed : -source[s].packed;
  }
}

// Compilers do not reliably combine the two scalar additions into one instruction.
using SumsVector = int64_t __attribute__((vector_size(sizeof(GradientSums)), may_alias));

template <size_t column_count>
void add_dense_rows(const uint64_t* words, RowSpan row_span, GradientSums* histogram) {
  auto* bins = reinterpret_cast<SumsVector*>(histogram);
  for (size_t r = 0; r < row_span.size; ++r) {
    hwy::Prefetch(words + row_span.rows[r + prefetch_distance]);
    const uint64_t word = words[row_span.rows[r]];
    const SumsVector row_sums = reinterpret_cast<const SumsVector*>(row_span.sums)[r];
    for (size_t lane_index = 0; lane_index < column_count; ++lane_index)
      (bins + lane_index)[(word >> 8 * lane_index & 255U) * columns_per_group] += row_sums;
  }
}

// Returns each lane's total over `bin_count` bins.
template <size_t stride>
std::array<GradientSums, stride> sum_bins(const GradientSums* bins, size_t bin_count) {
  const hn::CappedTag<int64_t, 2 * stride> d;
  std::array<GradientSums, stride> totals;
  for (size_t word = 0; word < 2 * stride; word += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    for (size_t bin = 0; bin < bin_count; ++bin)
      total = hn::Add(total, hn::LoadU(d, &bins[bin * stride].gradient + word));
    hn::StoreU(total, d, &totals[0].gradient + word);
  }
  return totals;
}

// Computes each group's histogram from the joint histogram of the packed bytes. Overwrites
// `joint_histogram`.
void marginalize_joint_histogram(const HistogramBlock& block, GradientSums* joint_histogram,
                                 GradientSums* histogram) {
  size_t joint_bin_count = block.joint_bin_count;
  for (size_t g = block.groups.size(); g-- > 0;) {
    const ColumnGroup& group = block.groups[g];
    joint_bin_count /= group.max_bin_count;
    for (size_t bin = 0; bin < group.max_bin_count; ++bin) {
      const GradientSums* slice = joint_histogram + bin * joint_bin_count * columns_per_group;
      std::ranges::copy(sum_bins<columns_per_group>(slice, joint_bin_count),
                        histogram + group.first_slot + bin * columns_per_group);
      if (bin > 0) add_histogram(slice, joint_bin_count * columns_per_group, 1, joint_histogram);
    }
  }
}

void fill_dense_histogram(const HistogramBlock& block, std::span<const RowSpan> row_spans,
                          GradientSums* histogram) {
  static constexpr std::array add_rows{add_dense_rows<1>, add_dense_rows<2>, add_dense_rows<3>,
                                       add_dense_rows<4>, add_dense_rows<5>, add_dense_rows<6>,
                                       add_dense_rows<7>, add_dense_rows<8>};
  alignas(64) std::array<GradientSums, common::max_byte_code_count * columns_per_group>
      joint_histogram;
  GradientSums* bins = block.groups.size() > 1 ? joint_histogram.data() : histogram;
  std::memset(bins, 0, block.joint_bin_count * columns_per_group * sizeof(GradientSums));
  for (const RowSpan& row_span : row_spans) {
    add_rows[block.groups[0].columns.size() - 1](block.packed_bins.data(), row_span, bins);
  }
  if (bins != histogram) marginalize_joint_histogram(block, bins, histogram);
}

template <size_t stride>
void fill_most_frequent_bins(const ColumnGroup& group, GradientSums total, GradientSums* bins) {
  const std::array<GradientSums, stride> stored_sums = sum_bins<stride>(bins, group.max_bin_count);
  for (size_t lane_index = 0; lane_index < group.columns.size(); ++lane_index)
    bins[group.columns[lane_index].most_frequent_bin * stride + lane_index] =
        total - stored_sums[lane_index];
}

void fill_sparse_histogram(const HistogramBlock& block, std::span<const RowSpan> row_spans,
                           GradientSums* histogram) {
  std::memset(histogram, 0, block.slot_count * sizeof(GradientSums));
  auto* bins = reinterpret_cast<SumsVector*>(histogram);
  const size_t* starts = block.row_offsets.data();
  const uint32_t* slots = block.row_slots.data();
  SumsVector total{};
  for (const RowSpan row_span : row_spans) {
    for (size_t r = 0; r < row_span.size; ++r) {
      hwy::Prefetch(starts + row_span.rows[r + prefetch_distance]);
      hwy::Prefetch(slots + starts[row_span.rows[r + prefetch_distance / 2]]);
      const SumsVector row_sums = reinterpret_cast<const SumsVector*>(row_span.sums)[r];
      const size_t end = starts[row_span.rows[r] + 1];
      for (size_t e = starts[row_span.rows[r]]; e < end; ++e) bins[slots[e]] += row_sums;
      total += row_sums;
    }
  }
  for (const ColumnGroup& group : block.groups) {
    (group.stride == 1 ? fill_most_frequent_bins<1>
                       : fill_most_frequent_bins<columns_per_group>)(group, {total[0], total[1]},
                                                                     histogram + group.first_slot);
  }
}

void fill_histogram(const HistogramBlock& block, std::span<const RowSpan> row_spans,
                    GradientSums* histogram) {
  (block.is_sparse ? fill_sparse_histogram : fill_dense_histogram)(block, row_spans, histogram);
}

}  // namespace melon::boosting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::boosting {

HWY_EXPORT(quantize_derivatives);
HWY_EXPORT(fill_histogram);
HWY_EXPORT(add_histogram);

GradientSums quantize_derivatives(const Derivatives& derivatives, const float* residuals,
                                  std::span<const uint32_t> rows, GradientSums* sums) {
  return HWY_DYNAMIC_DISPATCH(quantize_derivatives)(derivatives, residuals, rows, sums);
}

void fill_histogram(const HistogramBlock& block, std::span<const RowSpan> row_spans,
                    GradientSums* histogram) {
  HWY_DYNAMIC_DISPATCH(fill_histogram)(block, row_spans, histogram);
}

void add_histogram(std::span<const GradientSums> source, GradientSums* destination) {
  HWY_DYNAMIC_DISPATCH(add_histogram)(source.data(), source.size(), 1, destination);
}

void subtract_histogram(std::span<const GradientSums> source, GradientSums* destination) {
  HWY_DYNAMIC_DISPATCH(add_histogram)(source.data(), source.size(), -1, destination);
}

}  // namespace melon::boosting
#endif
