// Tests the describe/1 parser and the model summary on hand-written descriptions.

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "inspection/description_parser.hpp"
#include "inspection/description_summary.hpp"

using namespace melon::core;
using namespace melon::core::reporting;
using Names = std::vector<std::string>;

namespace {

// The columns x, y and color, where y has 100 times the standard deviation of x.
class DescriptionFixture {
 public:
  DescriptionFixture() {
    dataset_.classes = {"a", "b", "c"};
    std::ranges::copy(std::array{0.0, 1.0, 0.0, 100.0, 0.0, 1.0}, table_.get_cells());
  }

  ModelDescription parse_description(std::string_view json) const {
    return parse_model_description(json, make_scope());
  }

  ModelSummary summarize_json(std::string_view json) const {
    ModelSummary summary;
    summarize_description(parse_description(json), make_scope(), table_.get_view(), dataset_,
                          summary);
    return summary;
  }

 private:
  DescriptionScope make_scope() const {
    return {table_.get_schema()->get_columns(), dataset_.classes};
  }

  DataTable table_{make_schema({{"x"}, {"y"}, {"color", true, {"red", "green"}}}), 2};
  Dataset dataset_;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(descriptions, DescriptionFixture)

BOOST_AUTO_TEST_CASE(unknown_keys_are_ignored_and_null_is_nan) {
  const ModelDescription model = parse_description(R"({
      "future": {"tree": [1, {"weights": null}, [true, "text"]]},
      "facts": {"z": 1, "solver": "gd", "list": [1], "z": 2},
      "importances": [1, null, -2.5], "members": null})");
  BOOST_TEST_REQUIRE(model.facts.size() == 3U);
  BOOST_TEST(std::get<double>(model.facts[0].value) == 2);
  BOOST_TEST(std::get<std::string>(model.facts[1].value) == "gd");
  BOOST_TEST(std::isnan(std::get<double>(model.facts[2].value)));
  BOOST_TEST(std::isnan(model.importances.at(1)));
  BOOST_TEST(model.tree.empty());
}

BOOST_AUTO_TEST_CASE(malformed_descriptions_are_rejected) {
  const std::string root = R"({"tree": [{"weight": 1, "value": 0, "column": 2}, )";
  for (
      const std::string& json : Names{
          "{", "[]", R"({"tree": {}})", R"({"tree": [3]})", R"({"type": 3})",
          R"({"omitted_nodes": -1})", R"({"omitted_nodes": 0.5})", R"({"importances": [1]})",
          R"({"weights": [{"values": [1, 2, 3, 4]}]})", R"({"marked_rows": {"rows": []}})",
          R"({"tree": [{"value": 0}]})",
          R"({"tree": [{"weight": 1, "value": 0}, {"weight": 1, "value": 0, "parent": 0}]})",
          root + R"({"weight": 1, "value": 0}]})",
          root + R"({"weight": 1, "value": 0, "parent": 1}]})",
          root + R"({"weight": 1, "value": 0, "parent": 0, "categories": [2]}]})",
          root + R"({"weight": 1, "value": 0, "parent": 0, "column": 3}]})",
          R"({"members": [{"class": 3}]})", R"({"members": [{"columns": [3]}]})",
          R"({"members": [{"model": {"input_columns": [{"name": "u"}], "importances": [1, 2, 3]}}]})"}) {
    BOOST_TEST_INFO(json);
    BOOST_CHECK_THROW(parse_description(json), DescriptionError);
  }
}

BOOST_AUTO_TEST_CASE(weights_of_a_column_subset_are_mapped_to_the_wrapper_columns) {
  const TopColumnValues weights = summarize_json(R"({"members": [
      {"class": 2, "columns": [1, 0], "model": {"weights": [{"values": [1, 5]}]}}]})")
                                      .weights;
  BOOST_TEST(weights.column_names == Names({"y", "x", "color"}));
  BOOST_TEST(weights.values.at(0) == std::vector({1.0, 5.0, 0.0}));
  BOOST_TEST(weights.vector_names == Names({"c"}));
}

BOOST_AUTO_TEST_CASE(members_with_different_columns_are_aligned_by_name) {
  const TopColumnValues weights = summarize_json(R"({"members": [
      {"class": 0, "columns": [1], "model": {"preprocess": ["select"],
       "input_columns": [{"name": "u"}, {"name": "v"}], "weights": [{"values": [1, -4]}]}},
      {"class": 1, "model": {"preprocess": ["select"],
       "input_columns": [{"name": "w"}, {"name": "u"}], "weights": [{"values": [3, 2]}]}},
      {"class": 2, "model": {"weights": [{"values": [7, 8, 9]}]}}]})")
                                      .weights;
  BOOST_TEST(weights.column_names == Names({"v", "w", "u"}));
  BOOST_TEST(weights.member_step_names == Names({"select"}));
  BOOST_TEST((weights.values.at(0)[0] == -4 && std::isnan(weights.values[0][1]) &&
              weights.values[0][2] == 1));
  BOOST_TEST((std::isnan(weights.values.at(1)[0]) && weights.values[1][1] == 3 &&
              weights.values[1][2] == 2));
  // The third member's weights are on the wrapper's columns, so they are not in the same figure.
  BOOST_TEST(weights.vector_names == Names({"a", "b"}));
  BOOST_TEST(weights.total_vector_count == 3U);
}

BOOST_AUTO_TEST_CASE(column_subset_inside_a_member_pipeline_selects_from_its_output) {
  const TreeSummary tree = summarize_json(R"({"members": [{"columns": [0], "model": {
      "preprocess": ["bin"],
      "input_columns": [{"name": "time"}, {"name": "size", "categories": ["S", "M", "L", "XL"]}],
      "members": [{"columns": [1, 0], "model": {"tree": [
          {"weight": 3, "value": 0, "column": 0},
          {"weight": 1, "value": 0, "parent": 0, "categories": [3, 2, 1, 0], "column": 1},
          {"weight": 1, "value": 0, "parent": 1, "at_most": 1700000002.5}]}}]}}]})")
                               .tree;
  BOOST_TEST(tree.member_step_names == Names({"bin"}));
  BOOST_TEST(tree.nodes.at(0).split_column_name == "size");
  BOOST_TEST(tree.nodes.at(1).branch_label == "XL, L, M +1");
  BOOST_TEST(tree.nodes.at(1).split_column_name == "time");
  BOOST_TEST(tree.nodes.at(2).branch_label == "≤ 1700000002.5");
}

BOOST_AUTO_TEST_SUITE_END()
