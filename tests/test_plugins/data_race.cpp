// A regressor whose fit has a data race, which the ThreadSanitizer check must detect.
#include <chrono>
#include <melon/plugin.hpp>
#include <thread>

namespace {

class DataRace {
 public:
  static constexpr auto summary = "Updates one variable from several threads without a lock";

  static melon_capabilities capabilities() { return MELON_REGRESSION; }

  void fit(melon::Context context, const melon::Training& /*training*/) {
    context.parallel_for(50, [&](size_t /*index*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // lets other threads join
      ++iteration_count_;
    });
  }

  void predict(melon::Context /*context*/, melon::Table /*table*/,
               melon::Prediction prediction) const {
    std::ranges::fill(prediction.values, iteration_count_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(iteration_count_);
  }

 private:
  double iteration_count_ = 0;
};

}  // namespace

MELON_EXPORT(DataRace)
