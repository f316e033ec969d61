// Predicts class 0, and describes a tree that splits on an out-of-range column index.
#include <algorithm>
#include <melon/plugin.hpp>

namespace {

class MalformedDescription {
 public:
  static constexpr auto summary = "Returns a malformed description";

  static melon_capabilities capabilities() { return MELON_CLASSIFICATION; }

  void fit(melon::Context /*context*/, const melon::Training& training) {
    column_count_ = training.table.columns();
  }

  static void predict(melon::Context /*context*/, melon::Table /*table*/,
                      melon::Prediction prediction) {
    std::ranges::fill(prediction.values, 0);
    std::ranges::fill(prediction.scores, 0);
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.node({.weight = 1, .column = column_count_});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(column_count_);
  }

 private:
  size_t column_count_ = 0;
};

}  // namespace

MELON_EXPORT(MalformedDescription)
