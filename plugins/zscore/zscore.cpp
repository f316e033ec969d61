// Standardizes each numeric column: (x - mean) / standard deviation, with divisor n.
#include <melon/plugin.hpp>

#include "common/statistics/column_scaler.hpp"
#include "common/statistics/moments.hpp"

namespace {

class ZScore : public melon::common::ColumnScaler {
 public:
  static constexpr auto summary =
      "Standardizes each numeric column to mean 0 and standard deviation 1";

  void fit(melon::Context context, const melon::Training& training) {
    fit_columns(context, training.table, [&](size_t j) {
      const auto moments =
          melon::common::compute_weighted_moments(training.table.column(j), training.weights);
      return ScalingParameters{moments.mean, moments.standard_deviation};
    });
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.weights({.name = "mean", .values = offsets_});
    description.weights({.name = "deviation", .values = scales_});
  }
};

}  // namespace

MELON_EXPORT(ZScore)
