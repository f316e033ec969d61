// A minimal plugin: signed labels, with no support for weights, missing values or categories. It
// thresholds the first column midway between the two class means.
#include <melon/plugin.hpp>

namespace {

class Threshold {
 public:
  static constexpr auto summary = "Thresholds the first column";

  static melon_capabilities capabilities() { return MELON_SIGNED_LABELS; }

  void fit(melon::Context context, const melon::Training& training) {
    std::array<double, 2> sum{};
    std::array<double, 2> count{};
    for (size_t i = 0; i < training.size(); ++i) {
      const size_t class_index = training.targets[i] > 0 ? 1 : 0;
      sum[class_index] += training.table(i, 0);
      ++count[class_index];
    }
    threshold_ = (sum[0] / count[0] + sum[1] / count[1]) / 2;
    slope_ = sum[1] / count[1] > threshold_ ? 1 : -1;
    context.curve("threshold", 1, threshold_);
    context.iterations(training.size());
  }

  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    for (size_t i = 0; i < table.rows(); ++i)
      prediction.values[i] = slope_ * (table(i, 0) - threshold_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(threshold_, slope_);
  }

 private:
  double threshold_ = 0;
  double slope_ = 0;
};

}  // namespace

MELON_EXPORT(Threshold)
