#include "common/statistics/column_scaler.hpp"

#include <cmath>
#include <limits>

#include "common/statistics/columns.hpp"

namespace melon::common {

void ColumnScaler::fit_columns(Context context, Table table,
                               const std::function<ScalingParameters(size_t)>& compute_scaling) {
  offsets_.resize(table.columns());
  scales_.resize(table.columns());
  for_each_column(context, table, [&](size_t j) {
    const ScalingParameters scaling =
        table.categorical(j) ? ScalingParameters{} : compute_scaling(j);
    offsets_[j] = scaling.offset;
    scales_[j] = scaling.scale > 0 ? scaling.scale : 1;
  });
}

void ColumnScaler::transform(Context context, Table table, double* output) const {
  constexpr double max_value = std::numeric_limits<double>::max();
  const size_t row_count = table.rows();
  for_each_column(context, table, [&](size_t j) {
    const double* source = table.column(j).data();
    double* destination = output + j * row_count;
    const bool is_categorical = table.categorical(j);
    const double offset = is_categorical ? 0 : offsets_[j];
    const double scale = is_categorical ? 1 : scales_[j];
    for (size_t i = 0; i < row_count; ++i) {
      // A value far outside the training range can overflow, and cells must not be infinite.
      destination[i] = std::min(std::max((source[i] - offset) / scale, -max_value), max_value);
    }
  });
}

void ColumnScaler::check_loaded(const Problem& problem) const {
  const size_t column_count = problem.columns;
  require_intact(offsets_.size() == column_count && scales_.size() == column_count);
  for (size_t j = 0; j < column_count; ++j) {
    require_intact(std::isfinite(offsets_[j]) && std::isfinite(scales_[j]) && scales_[j] > 0);
  }
}

}  // namespace melon::common
