// A test spy that works as a model and as a step. Each fit or predict call appends the first column
// of its table to spy.log in the working directory, one line per call: "fit 1 2 5" or "predict 3
// 4".
#include <algorithm>
#include <fstream>
#include <melon/plugin.hpp>
#include <mutex>

namespace {

void log_call(const char* call_name, melon::Table table) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::ofstream log("spy.log", std::ios::app);
  log << call_name;
  for (const double cell : table.column(0)) log << ' ' << cell;
  log << '\n';
}

class Spy {
 public:
  static constexpr auto summary = "Logs the rows of each call";

  void parameters(melon::Parameters& declare) {
    declare(
        predicted_class_,
        {.name = "guess", .default_value = "0", .help = "The class to predict; 9 makes fit fail"});
  }

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_TRANSFORM | MELON_WEIGHTS | MELON_MISSING |
           MELON_CATEGORICAL;
  }

  void fit(melon::Context /*context*/, const melon::Training& training) const {
    if (predicted_class_ == 9) throw melon::Error("injected error");
    log_call(training.problem.job == MELON_TRANSFORM ? "step" : "fit", training.table);
  }

  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    log_call("predict", table);
    std::ranges::fill(prediction.values, predicted_class_ % 2);
    std::ranges::fill(prediction.scores, 0);
  }

  static void transform(melon::Context /*context*/, melon::Table table, double* output) {
    std::copy_n(table.cells(), table.rows() * table.columns(), output);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(predicted_class_);
  }

 private:
  int predicted_class_ = 0;
};

}  // namespace

MELON_EXPORT(Spy)
