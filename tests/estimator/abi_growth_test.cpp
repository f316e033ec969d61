// Tests that the host and the SDK read each ABI struct only up to its `size`.
#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <melon/member.hpp>

#include "plugin/estimator_parser.hpp"
#include "support/fitting.hpp"

using namespace melon::test;

namespace {

// Returns `value` as a plugin with only the first `size` bytes of its fields would pass it. The
// later bytes are not zero, so reading them gives invalid pointers and counts.
template <class Struct>
Struct truncate_struct(Struct value, size_t size) {
  value.size = size;
  std::memset(reinterpret_cast<char*>(&value) + size, 0xA5, sizeof value - size);
  return value;
}

// A struct as a later ABI version would define it.
template <class Struct>
struct Extended {
  explicit Extended(const Struct& value) : known(value) { known.size = sizeof(Extended); }

  Struct known;
  uint64_t later_field = UINT64_MAX;
};

struct WrapperFixture {
  melon::core::PluginContext context{{&get_test_registry()},
                                     get_test_registry().load_plugin("bagging")};
  const melon_host& host = *context.host;
  melon::core::ChildPipeline child{
      {{}, melon::core::parse_estimator("decision_tree", get_test_registry())}};
  std::vector<double> cells{1, 2, 3, 4};
  std::vector<double> targets{0, 0, 1, 1};
  melon_column column{sizeof column, MELON_NUMERIC_COLUMN, "x", 0, nullptr};
  const melon_column* column_pointer = &column;
  melon_table table{sizeof table, 0, 4, 1, cells.data(), &column_pointer, nullptr};
  melon_rows rows{sizeof rows, &table, targets.data(), nullptr};
  melon_problem problem{sizeof problem, MELON_CLASSIFICATION, 1, 2, 0};
  melon_training training{sizeof training, 0, &problem, &rows, nullptr};
  std::vector<double> values = std::vector<double>(4);
  melon_prediction prediction{sizeof prediction, values.data(), nullptr};

  void fit_and_predict(const melon_training& training_argument, const melon_table& table_argument,
                       const melon_prediction& prediction_argument) {
    melon_member* member = nullptr;
    melon::detail::call_checked(host.fit_member, &context, &child, &training_argument, 0, &member);
    const std::unique_ptr<melon_member, void (*)(melon_member*)> owner(member, host.destroy_member);
    melon::detail::call_checked(host.predict_member, &context, member, &table_argument,
                                &prediction_argument);
  }
};

struct TestExtension {
  uint32_t size;
  int (*first)();
  int (*second)();
};

const void* find_test_extension(const melon_context* /*context*/, const char* name) {
  static const auto extension =
      truncate_struct(TestExtension{0, [] { return 7; }, nullptr}, offsetof(TestExtension, second));
  return std::string_view(name) == "test/1" ? &extension : nullptr;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(abi_growth, WrapperFixture)

BOOST_AUTO_TEST_CASE(host_treats_fields_beyond_size_as_absent) {
  column = truncate_struct(column, offsetof(melon_column, category_count));
  table = truncate_struct(table, offsetof(melon_table, cache));
  rows = truncate_struct(rows, offsetof(melon_rows, weights));
  problem = truncate_struct(problem, offsetof(melon_problem, positive_class));
  training = truncate_struct(training, offsetof(melon_training, validation));
  prediction = truncate_struct(prediction, offsetof(melon_prediction, scores));
  fit_and_predict(training, table, prediction);
  BOOST_TEST(values == targets, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(host_ignores_fields_of_a_later_version) {
  const Extended later_column(column);
  column_pointer = &later_column.known;
  const Extended later_table(table);
  rows.table = &later_table.known;
  const Extended later_rows(rows);
  const Extended later_problem(problem);
  training.rows = &later_rows.known;
  training.problem = &later_problem.known;
  fit_and_predict(Extended(training).known, later_table.known, Extended(prediction).known);
  BOOST_TEST(values == targets, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(host_rejects_a_struct_without_a_required_field) {
  table = truncate_struct(table, offsetof(melon_table, columns));
  BOOST_TEST(
      contains_text(get_exception_message([&] { fit_and_predict(training, table, prediction); }),
                    "melon_table.columns"));
}

BOOST_AUTO_TEST_CASE(sdk_treats_fields_beyond_size_as_absent) {
  rows = truncate_struct(rows, offsetof(melon_rows, weights));
  problem = truncate_struct(problem, offsetof(melon_problem, positive_class));
  const auto view =
      melon::Training::from(truncate_struct(training, offsetof(melon_training, validation)));
  BOOST_TEST(view.size() == 4U);
  BOOST_TEST(view.weights.empty());
  BOOST_TEST(view.problem.positive == 0U);
  BOOST_TEST(!view.validation.has_value());
  BOOST_TEST(
      melon::Prediction::from(truncate_struct(prediction, offsetof(melon_prediction, scores)), 4, 2)
          .scores.empty());
  BOOST_TEST(melon::Column::from(truncate_struct(column, offsetof(melon_column, category_count)))
                 .categories.empty());
}

BOOST_AUTO_TEST_CASE(sdk_looks_up_host_extensions_only_where_the_host_has_the_lookup) {
  const auto find_extension = [](const melon_host& services, const char* name) {
    const melon_context call{sizeof call, &services};
    return melon::Context(call).get_extension<TestExtension>(name);
  };
  BOOST_TEST_REQUIRE((host.get_extension != nullptr));
  BOOST_TEST(!find_extension(host, "test/1").has_value());

  melon_host later_host = host;
  later_host.get_extension = find_test_extension;
  const TestExtension extension = find_extension(later_host, "test/1").value_or(TestExtension{});
  BOOST_TEST_REQUIRE((extension.first != nullptr));
  BOOST_TEST(extension.first() == 7);
  BOOST_TEST((extension.second == nullptr));

  const melon_host host_1_0 = truncate_struct(later_host, offsetof(melon_host, get_extension));
  BOOST_TEST(!find_extension(host_1_0, "test/1").has_value());
}

BOOST_AUTO_TEST_SUITE_END()
