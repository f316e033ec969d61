// Tests the host services: parallel loops, the table cache and emulation of missing plugin
// features.
#include <atomic>
#include <boost/test/unit_test.hpp>
#include <melon/context.hpp>

#include "support/fitting.hpp"
#include "system/parallel.hpp"
#include "table/table_cache.hpp"

using namespace melon::test;
using melon::core::run_with_threads;

namespace {

struct HostServicesFixture {
  std::atomic<bool> is_cancelled = false;
  melon::core::PluginContext plugin_context{{&get_test_registry(), 1, nullptr, &is_cancelled},
                                            get_test_registry().load_plugin("dummy")};
  melon::Context context{plugin_context};
  TestDataset sample = make_blobs(10, 2, 2, 1);
  std::atomic<int> build_count = 0;

  // The builder runs a nested parallel loop, as real builders do.
  int get_cached_value(const char* key) {
    return context
        .cached(sample.get_table_view(), key,
                [&](melon::CacheBuilder builder) {
                  ++build_count;
                  const std::span<int> values = builder.allocate<int>(1000);
                  context.parallel_for(values.size(),
                                       [&](size_t i) { values[i] = static_cast<int>(i); });
                })
        .as<int>()
        .back();
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(host_services, HostServicesFixture)

BOOST_AUTO_TEST_CASE(cache_entry_is_built_once_under_concurrent_access) {
  std::atomic<int> sum = 0;
  run_with_threads(8, [&] {
    context.parallel_for(200,
                         [&](size_t i) { sum += get_cached_value(i % 2 == 0 ? "a/1" : "b/1"); });
  });
  BOOST_TEST(build_count == 2);
  BOOST_TEST(sum == 200 * 999);
}

BOOST_AUTO_TEST_CASE(cache_entry_over_budget_is_evicted_and_rebuilt) {
  const size_t previous_budget = melon::core::set_cache_budget(100);
  BOOST_TEST(get_cached_value("a/1") + get_cached_value("a/1") == 2 * 999);
  melon::core::set_cache_budget(previous_budget);
  BOOST_TEST(build_count == 2);
}

BOOST_AUTO_TEST_CASE(failed_build_leaves_no_cache_entry) {
  const auto throw_error = [](melon::CacheBuilder /*builder*/) { throw melon::Error("no"); };
  BOOST_TEST(get_exception_message(
                 [&] { context.cached(sample.get_table_view(), "a/1", throw_error); }) == "no");
  BOOST_TEST(get_cached_value("a/1") == 999);
}

BOOST_AUTO_TEST_CASE(parallel_for_rethrows_the_error_of_the_lowest_index) {
  const auto body = [](size_t i) {
    if (i >= 40) throw melon::Error(std::to_string(i));
  };
  for (int round = 0; round < 20; ++round) {
    run_with_threads(8, [&] {
      BOOST_TEST(get_exception_message([&] { context.parallel_for(100, body); }) == "40");
    });
  }
}

BOOST_AUTO_TEST_CASE(cancellation_stops_parallel_for) {
  size_t completed_count = 0;
  run_with_threads(1, [&] {
    BOOST_CHECK_THROW(
        context.parallel_for(100, [&](size_t /*i*/) { is_cancelled = ++completed_count == 3; }),
        melon::Cancelled);
  });
  BOOST_TEST(completed_count == 3);
}

BOOST_AUTO_TEST_CASE(random_streams_are_reproducible_and_distinct) {
  BOOST_TEST(context.random(4).bits() == context.random(4).bits());
  BOOST_TEST(context.random(4).bits() != context.random(5).bits());
}

BOOST_AUTO_TEST_CASE(check_memory_rejects_oversized_request_and_reports_its_size) {
  BOOST_TEST(contains_text(get_exception_message([&] { context.check_memory(3e15, "the thing"); }),
                           "3 PB"));
}

BOOST_AUTO_TEST_CASE(signed_label_model_uses_one_vs_rest_for_multiclass) {
  const TestDataset three_class_sample =
      make_classification_dataset({{0}, {1}, {5}, {6}, {20}, {21}}, {0, 0, 1, 1, 2, 2});
  const FittedTestModel fitted("threshold", three_class_sample);
  BOOST_TEST(fitted.get_model().get_plugin().name == "one_vs_rest");
  BOOST_TEST(fitted.get_training_log().curves.size() == 3);
  const PredictionResult predicted = fitted.save_and_reload().predict(three_class_sample);
  BOOST_TEST(predicted.get_score(0, 0) == 6.75);  // the threshold is midway between 0.5 and 13
  BOOST_TEST(predicted.values[5] == 2);
}

BOOST_AUTO_TEST_CASE(zero_decision_value_predicts_the_positive_class) {
  const FittedTestModel fitted("threshold", make_classification_dataset({{0}, {2}}, {0, 1}));
  BOOST_TEST(fitted.predict(make_classification_dataset({{1}}, {1})).values[0] == 1);
}

BOOST_AUTO_TEST_CASE(integer_weights_become_exact_copies_without_weight_support) {
  TestDataset weighted = make_classification_dataset({{0}, {4}, {100}, {9}}, {0, 0, 0, 1});
  weighted.weights = {3, 1, 0, 2};
  const FittedTestModel fitted("threshold", weighted);
  BOOST_TEST(fitted.get_training_log().curves.at(0).value == 5);
  BOOST_TEST(fitted.get_training_log().iteration_count.value() == 6);
}

BOOST_AUTO_TEST_CASE(plugin_name_with_a_path_is_rejected) {
  BOOST_CHECK_EXCEPTION(
      get_test_registry().load_plugin("../plugins/dummy"), melon::core::PluginLoadError,
      [](const auto& error) { return error.get_code().name == "invalid-plugin-name"; });
}

BOOST_AUTO_TEST_SUITE_END()
