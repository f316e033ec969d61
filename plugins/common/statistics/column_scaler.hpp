// The code shared by the zscore and minmax plugins.
#pragma once

#include <functional>
#include <melon/archive.hpp>
#include <melon/context.hpp>
#include <vector>

namespace melon::common {

// Base class of the steps that map each numeric column by x -> (x - offset) / scale. The derived
// class implements fit.
class ColumnScaler {
 public:
  static melon_capabilities capabilities() {
    return MELON_TRANSFORM | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL | MELON_IN_PLACE;
  }

  // Missing values stay missing.
  void transform(Context context, Table table, double* output) const;
  void check_loaded(const Problem& problem) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(offsets_, scales_);
  }

 protected:
  struct ScalingParameters {
    double offset = 0;
    double scale = 0;  // 0 is replaced by 1
  };

  // Sets the offset and scale of each numeric column j to compute_scaling(j).
  void fit_columns(Context context, Table table,
                   const std::function<ScalingParameters(size_t j)>& compute_scaling);

  std::vector<double> offsets_;
  std::vector<double> scales_;
};

}  // namespace melon::common
