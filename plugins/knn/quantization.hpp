// Quantizes points to 16 bits per coordinate, which makes distances two to three times faster to
// compute than in single precision. A point is divided into segments, and each is scaled to the
// same norm and rounded.
#pragma once

#include <cstdint>
#include <span>

namespace melon::knn {

// A segment is stored as two floats (its quantization step size and its squared norm), followed by
// its coordinates, two per 32-bit word. The last segment may be shorter.
using PackedWord = int32_t;
inline constexpr size_t columns_per_segment = 128;
inline constexpr size_t words_per_segment = 2 + columns_per_segment / 2;

// Returns the column count after zero padding.
constexpr size_t count_padded_columns(size_t column_count) { return (column_count + 31) / 32 * 32; }
constexpr size_t count_quantized_words(size_t column_count) {
  return 2 * ((column_count + columns_per_segment - 1) / columns_per_segment) +
         count_padded_columns(column_count) / 2;
}

// Quantization changes a squared distance by less than this fraction of the sum of the two squared
// norms.
inline constexpr float quantization_error = 4e-4F;

// Writes the quantized form of point - center to `words`, and returns its squared norm.
float quantize_point(std::span<const float> point, const float* center, PackedWord* words);

// Adds to sums[i * panel_width + lane] a lower bound on the squared distance between segments[i]
// and the segment in that lane of `panel`. It underestimates by at most twice the quantization
// error.
void add_segment_distances(std::span<const PackedWord* const> segments, const PackedWord* panel,
                           size_t word_count, float* sums);

}  // namespace melon::knn
