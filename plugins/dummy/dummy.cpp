// A baseline that ignores the features and predicts the most frequent class or the mean target.
#include <melon/plugin.hpp>
#include <numeric>

#include "common/statistics/moments.hpp"

namespace {

class Dummy {
 public:
  static constexpr auto summary =
      "Baseline that predicts the most frequent class or the mean target";

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_MISSING |
           MELON_CATEGORICAL | MELON_PROBABILITIES | MELON_IGNORES_FEATURES;
  }

  void fit(melon::Context /*context*/, const melon::Training& training) {
    if (training.problem.job == MELON_REGRESSION) {
      predicted_value_ =
          melon::common::compute_weighted_moments(training.targets, training.weights).mean;
      return;
    }
    class_fractions_ = training.class_weights();
    predicted_value_ =
        static_cast<double>(std::ranges::max_element(class_fractions_) - class_fractions_.begin());
    const double total_weight =
        std::accumulate(class_fractions_.begin(), class_fractions_.end(), 0.0);
    for (double& fraction : class_fractions_) fraction /= total_weight;
  }

  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    std::ranges::fill(prediction.values, predicted_value_);
    if (prediction.scores.empty()) return;
    for (size_t k = 0; k < class_fractions_.size(); ++k) {
      std::fill_n(&prediction.score(0, k), table.rows(), class_fractions_[k]);
    }
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.node({.weight = 1, .value = predicted_value_, .class_weights = class_fractions_});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(predicted_value_, class_fractions_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(class_fractions_.size() == problem.classes);
  }

 private:
  double predicted_value_ = 0;
  std::vector<double> class_fractions_;
};

}  // namespace

MELON_EXPORT(Dummy)
