// A conforming plugin (a nearest-centroid classifier, or a centering step) whose `fault` parameter
// violates one requirement, to show that each check of `melon plugin check` can fail.
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <melon/plugin.hpp>
#include <mutex>
#include <numeric>
#include <thread>

namespace {

enum class Fault {
  none,
  crash,
  hang,
  exit,
  no_task_type,
  unwritten_output_cell,
  constant_prediction,
  reversed_scores,
  global_fit_counter,
  target_in_cache,
  loop_order_dependence,
  modifies_input,
  retains_input_pointer,
  batch_dependence,
  requires_score_buffer,
  shared_scratch_buffer,
  incomplete_serialization,
  accepts_truncated_state,
  ignores_weights,
  requires_two_rows,
  requires_two_columns,
  requires_nonzero_variance,
  predicts_absent_class,
  unnormalized_scores,
  clears_output_first,
  requires_integer_weights
};

// Aborts while the library is being loaded if FAULTY_CRASH_ON_LOAD is set.
const bool is_loaded = []() noexcept {
  if (std::getenv("FAULTY_CRASH_ON_LOAD") != nullptr) std::abort();  // NOLINT(*-mt-unsafe)
  return true;
}();

class Faulty {
 public:
  static constexpr auto summary = "Violates one conformance requirement";

  void parameters(melon::Parameters& declare) {
    declare(fault_, {.name = "fault",
                     .default_value = "none",
                     .help = "The requirement to violate",
                     .choices = "none|crash|hang|exit|no_task_type|unwritten_output_cell|"
                                "constant_prediction|reversed_scores|global_fit_counter|"
                                "target_in_cache|loop_order_dependence|modifies_input|"
                                "retains_input_pointer|batch_dependence|requires_score_buffer|"
                                "shared_scratch_buffer|incomplete_serialization|"
                                "accepts_truncated_state|ignores_weights|requires_two_rows|"
                                "requires_two_columns|requires_nonzero_variance|"
                                "predicts_absent_class|unnormalized_scores|clears_output_first|"
                                "requires_integer_weights"});
  }

  melon_capabilities capabilities() const {
    if (!is_loaded || has_fault(Fault::no_task_type)) return MELON_WEIGHTS;
    return MELON_CLASSIFICATION | MELON_TRANSFORM | MELON_WEIGHTS | MELON_PROBABILITIES |
           MELON_IN_PLACE;
  }

  void fit(melon::Context context, const melon::Training& training) {
    inject_fit_fault(training);
    const size_t column_count = training.table.columns();
    class_weights_.assign(training.problem.classes, 0);
    means_.assign(class_weights_.size() * column_count, 0);
    for (size_t i = 0; i < training.size(); ++i) {
      const double weight = has_fault(Fault::ignores_weights) ? 1 : training.weight(i);
      if (weight == 0) continue;
      const size_t k = training.label(i);
      class_weights_[k] += weight;
      for (size_t j = 0; j < column_count; ++j) {
        double& mean = means_[k * column_count + j];
        mean += weight / class_weights_[k] * (training.table(i, j) - mean);
      }
    }
    means_[0] += compute_perturbation(context, training);
    if (has_fault(Fault::retains_input_pointer)) retained_cells_ = training.table.cells();
    if (has_fault(Fault::incomplete_serialization)) inverse_temperature_ = 2;
  }

  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    const double inverse_temperature = get_inverse_temperature(table);
    for (size_t i = 0; i < table.rows(); ++i) {
      std::vector<double> scores = compute_class_scores(table, i);
      const auto best = std::ranges::max_element(scores);
      const bool is_constant =
          has_fault(Fault::constant_prediction) ||
          (has_fault(Fault::requires_score_buffer) && prediction.scores.empty());
      prediction.values[i] = is_constant ? 1 : static_cast<double>(best - scores.begin());
      if (prediction.scores.empty()) continue;
      const double max_score = *best;
      for (double& score : scores) score = std::exp(inverse_temperature * (score - max_score));
      if (has_fault(Fault::reversed_scores)) std::ranges::reverse(scores);
      const double sum = has_fault(Fault::unnormalized_scores)
                             ? 1
                             : std::accumulate(scores.begin(), scores.end(), 0.0);
      for (size_t k = 0; k < scores.size(); ++k) prediction.score(i, k) = scores[k] / sum;
    }
  }

  void transform(melon::Context /*context*/, melon::Table table, double* output) const {
    const size_t cell_count = table.rows() * table.columns();
    if (has_fault(Fault::clears_output_first)) std::fill_n(output, cell_count, 0);
    for (size_t cell_index = has_fault(Fault::unwritten_output_cell) ? 1 : 0;
         cell_index < cell_count; ++cell_index) {
      output[cell_index] = table.cells()[cell_index] - means_[cell_index / table.rows()];
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(fault_, class_weights_, means_);
    if constexpr (std::is_same_v<Archive, melon::LoadArchive>) {
      if (has_fault(Fault::accepts_truncated_state) && archive.bytes_left() == 0) return;
    }
    char end_marker = 0;
    archive(end_marker);
  }

 private:
  bool has_fault(Fault fault) const { return fault_ == fault; }

  void inject_fit_fault(const melon::Training& training) const {
    if (has_fault(Fault::crash)) std::abort();
    if (has_fault(Fault::exit)) std::_Exit(0);
    while (has_fault(Fault::hang)) std::this_thread::sleep_for(std::chrono::seconds(1));
    if (has_fault(Fault::modifies_input)) const_cast<double*>(training.table.cells())[0] += 1;
    const bool is_constant_column =
        training.size() > 1 && training.table(0, 0) == training.table(1, 0);
    const bool has_fractional_weight = training.weight(0) != std::floor(training.weight(0));
    if ((has_fault(Fault::requires_two_rows) && training.size() < 2) ||
        (has_fault(Fault::requires_two_columns) && training.table.columns() < 2) ||
        (has_fault(Fault::requires_nonzero_variance) && is_constant_column) ||
        (has_fault(Fault::requires_integer_weights) && has_fractional_weight)) {
      throw melon::Error("division by zero");
    }
  }

  // Returns a small offset derived from state that results must not depend on.
  double compute_perturbation(melon::Context context, const melon::Training& training) const {
    static std::atomic<int> fit_count = 0;
    double offset = 0;
    if (has_fault(Fault::global_fit_counter)) offset = ++fit_count;
    if (has_fault(Fault::target_in_cache)) {
      const auto build_entry = [&](melon::CacheBuilder builder) {
        builder.allocate<double>(1)[0] = training.targets[0];
      };
      offset = context.cached(training.table, "faulty/1", build_entry).as<double>()[0];
    }
    if (has_fault(Fault::loop_order_dependence)) {
      std::mutex mutex;
      context.parallel_for(2, [&](size_t index) {
        const std::scoped_lock lock(mutex);
        offset = static_cast<double>(index);
      });
    }
    return offset * 1e-9;
  }

  double get_inverse_temperature(melon::Table table) const {
    if (has_fault(Fault::batch_dependence)) return 1 + table(0, 0);
    if (retained_cells_ != nullptr) return 1 + *retained_cells_;
    if (!has_fault(Fault::shared_scratch_buffer)) return inverse_temperature_;
    static std::atomic<double> scratch = 0;
    scratch = table(0, 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return 1 + scratch;
  }

  std::vector<double> compute_class_scores(melon::Table table, size_t i) const {
    std::vector<double> scores(class_weights_.size());
    for (size_t k = 0; k < scores.size(); ++k) {
      for (size_t j = 0; j < table.columns(); ++j) {
        scores[k] -= std::pow(table(i, j) - means_[k * table.columns() + j], 2);
      }
      if (class_weights_[k] == 0)
        scores[k] = has_fault(Fault::predicts_absent_class) ? 0 : -HUGE_VAL;
    }
    return scores;
  }

  Fault fault_ = Fault::none;
  std::vector<double> class_weights_;
  std::vector<double> means_;
  double inverse_temperature_ = 1;
  const double* retained_cells_ = nullptr;
};

}  // namespace

MELON_EXPORT(Faulty)
