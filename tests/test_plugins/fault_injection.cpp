// A classifier or step that injects the failure selected by `fault`. Without a fault it predicts at
// random.
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <melon/plugin.hpp>
#include <mutex>
#include <thread>

namespace {

class FaultInjection {
 public:
  static constexpr auto summary = "Injects the selected fault into fit or predict";

  void parameters(melon::Parameters& declare) {
    declare(fault_, {.name = "fault",
                     .default_value = "none",
                     .help = "The fault to inject",
                     .choices = "none|segfault|abort|error|hang|exit|exhaust_memory|killed|nan|"
                                "bad_class|memory_check_fails|memory_check_fails_if_concurrent|"
                                "killed_if_concurrent|abort_in_validation"});
    declare(trigger_row_count_,
            {.name = "trigger_row_count",
             .default_value = "any",
             .help = "Inject the fault only if there are this many training rows",
             .choices = "any"});
    declare(fit_seconds_,
            {.name = "fit_seconds", .default_value = "0", .help = "The duration of a fit"});
    declare(random_stream_, {.name = "random_stream",
                             .default_value = "0",
                             .help = "The random stream of the predictions"});
  }

  void validate_parameters(melon::ParameterErrors errors) const {
    if (fault_ == Fault::abort_in_validation) std::abort();
    if (trigger_row_count_ && fault_ == Fault::none)
      errors.add("trigger_row_count", "trigger_row_count requires a fault other than none");
  }

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_TRANSFORM | MELON_MISSING | MELON_CATEGORICAL;
  }

  void fit(melon::Context context, const melon::Training& training) {
    if (trigger_row_count_.value_or(training.size()) != training.size()) fault_ = Fault::none;
    const ActiveFitGuard active_fit_guard;
    std::this_thread::sleep_for(std::chrono::duration<double>(fit_seconds_));
    inject_fault(context);
    class_count_ = training.problem.classes;
    seed_ = context.random(random_stream_).below(1'000'000'007);
    context.log("drawing the seed");
    context.curve("seed", 1, static_cast<double>(seed_));
    // Tests count these lines. They also simulate a plugin that writes to stdout among the results.
    std::printf("fitted %zu\n", seed_);
    std::fflush(stdout);
  }

  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    melon::Random random(seed_);
    for (double& value : prediction.values) value = static_cast<double>(random.below(class_count_));
    for (double& score : prediction.scores) score = random.uniform();
    if (fault_ == Fault::nan) prediction.values[table.rows() - 1] = NAN;
    if (fault_ == Fault::bad_class) prediction.values[0] = static_cast<double>(class_count_);
  }

  static void transform(melon::Context /*context*/, melon::Table table, double* output) {
    std::fill_n(output, table.rows() * table.columns(), 1.0);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_count_, seed_);
  }

 private:
  enum class Fault {
    none,
    segfault,
    abort,
    error,
    hang,
    exit,
    exhaust_memory,
    killed,
    nan,
    bad_class,
    memory_check_fails,
    memory_check_fails_if_concurrent,
    killed_if_concurrent,
    abort_in_validation
  };

  // Counts the fits that are running concurrently.
  struct ActiveFitGuard {
    ActiveFitGuard() { ++active_fit_count; }
    ~ActiveFitGuard() { --active_fit_count; }
    static inline std::atomic<int> active_fit_count = 0;
  };

  void inject_fault(melon::Context context) const {
    if (fault_ == Fault::segfault) std::raise(SIGSEGV);
    if (fault_ == Fault::abort) std::abort();
    if (fault_ == Fault::error) throw melon::Error("=injected error, \"quoted\"");
    if (fault_ == Fault::exit) std::exit(0);           // NOLINT(concurrency-mt-unsafe)
    if (fault_ == Fault::killed) std::raise(SIGKILL);  // simulates the kernel's OOM killer
    if (fault_ == Fault::killed_if_concurrent && ActiveFitGuard::active_fit_count > 1)
      std::raise(SIGKILL);
    if (fault_ == Fault::memory_check_fails || (fault_ == Fault::memory_check_fails_if_concurrent &&
                                                ActiveFitGuard::active_fit_count > 1)) {
      context.check_memory(1e18, "the injected allocation");
    }
    while (fault_ == Fault::hang) std::this_thread::sleep_for(std::chrono::hours(1));
    if (fault_ == Fault::exhaust_memory) leak_memory();
  }

  // Allocates up to 4 GB without touching or freeing it. Run it under ulimit -d so that allocation
  // fails.
  static void leak_memory() {
    static std::vector<std::vector<char>> leaked_blocks;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    while (leaked_blocks.size() < 4096) leaked_blocks.emplace_back().reserve(size_t{1} << 20U);
  }

  Fault fault_ = Fault::none;
  std::optional<size_t> trigger_row_count_;
  double fit_seconds_ = 0;
  size_t random_stream_ = 0;
  size_t class_count_ = 0;
  size_t seed_ = 0;
};

}  // namespace

MELON_EXPORT(FaultInjection)
