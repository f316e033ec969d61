// Built twice, with ANSWER 1 and 2.
#include <melon/plugin.hpp>

struct ConstantRegressor {
  static constexpr auto summary = "Predicts a constant";
  static melon_capabilities capabilities() { return MELON_REGRESSION; }
  static void fit(melon::Context /*context*/, const melon::Training& /*training*/) {}
  static void predict(melon::Context /*context*/, melon::Table /*table*/,
                      melon::Prediction prediction) {
    std::ranges::fill(prediction.values, ANSWER);
  }
  template <class Archive>
  void serialize(Archive& /*archive*/) {}
};

MELON_EXPORT(ConstantRegressor)
