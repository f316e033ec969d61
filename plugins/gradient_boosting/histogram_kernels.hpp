// The inner loops that fill histograms. Highway compiles them once per target.
#pragma once

#include <span>

#include "gradient_boosting/derivatives.hpp"
#include "gradient_boosting/histogram_layout.hpp"

namespace melon::boosting {

// Table row indices and their GradientSums. The loops read `prefetch_distance` indices past the
// end.
struct RowSpan {
  const uint32_t* rows = nullptr;
  const GradientSums* sums = nullptr;
  size_t size = 0;
};
inline constexpr size_t prefetch_distance = 24;

// Sets sums[r] from the residual of rows[r] and returns the total. `rows` must be ascending.
GradientSums quantize_derivatives(const Derivatives& derivatives, const float* residuals,
                                  std::span<const uint32_t> rows, GradientSums* sums);

// Overwrites `histogram` with the block's histogram of the rows in `row_spans`.
void fill_histogram(const HistogramBlock& block, std::span<const RowSpan> row_spans,
                    GradientSums* histogram);

void add_histogram(std::span<const GradientSums> source, GradientSums* destination);
void subtract_histogram(std::span<const GradientSums> source, GradientSums* destination);

}  // namespace melon::boosting
