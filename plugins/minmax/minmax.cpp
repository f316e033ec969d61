// Maps the training range of each numeric column onto [0, 1]: (x - min) / (max - min).

#include <melon/plugin.hpp>

#include "common/statistics/column_scaler.hpp"
#include "common/text/format.hpp"

namespace {

class MinMax : public melon::common::ColumnScaler {
 public:
  static constexpr auto summary = "Scales each numeric column so that its training range is 0 to 1";

  void fit(melon::Context context, const melon::Training& training) {
    fit_columns(context, training.table,
                [&](size_t j) { return compute_range_scaling(training, j); });
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.weights({.name = "minimum", .values = offsets_});
    description.weights({.name = "range", .values = scales_});
  }

 private:
  static ScalingParameters compute_range_scaling(const melon::Rows& rows, size_t j) {
    const std::span<const double> cells = rows.table.column(j);
    double minimum = melon::unbounded;
    double maximum = -melon::unbounded;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (rows.weight(i) <= 0) continue;
      // std::min and std::max return their first argument if the second is NaN
      minimum = std::min(minimum, cells[i]);
      maximum = std::max(maximum, cells[i]);
    }
    if (minimum > maximum) return {};
    if (std::isinf(maximum - minimum)) {
      throw melon::Error(
          melon::common::format_text("the range (maximum - minimum) of column '{}' overflows "
                                     "double precision; divide the column by a constant",
                                     rows.table.name(j)));
    }
    return {minimum, maximum - minimum};
  }
};

}  // namespace

MELON_EXPORT(MinMax)
