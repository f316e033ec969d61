// A wrapper: fits any regressor to the targets minus their median, and adds the median to the
// predictions.
#include <algorithm>
#include <melon/plugin.hpp>

class Shifted {
 public:
  static constexpr auto summary = "Fits a regressor to the targets less their median";

  void parameters(melon::Parameters& declare) {
    declare(base_, {.name = "base", .default_value = "decision_tree", .help = "The regressor"});
  }

  // Supports missing values and categories if the base estimator does.
  melon_capabilities capabilities() const {
    return base_.capabilities() & (MELON_REGRESSION | MELON_MISSING | MELON_CATEGORICAL);
  }

  void fit(melon::Context context, const melon::Training& training) {
    std::vector<double> targets(training.targets.begin(), training.targets.end());
    std::ranges::sort(targets);
    median_ = targets[targets.size() / 2];
    for (size_t i = 0; i < targets.size(); ++i) targets[i] = training.targets[i] - median_;
    melon::Training shifted = training;
    shifted.targets = targets;
    member_ = base_.fit(context, shifted, /*stream=*/0);
  }

  void predict(melon::Context context, melon::Table table, melon::Prediction prediction) const {
    member_.predict(context, table, prediction);
    for (double& value : prediction.values) value += median_;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(median_, member_);
  }

 private:
  melon::Child base_;
  melon::Member member_;
  double median_ = 0;
};

MELON_EXPORT(Shifted)
