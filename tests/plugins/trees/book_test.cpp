// The worked examples of the book's chapter 4.

#include <boost/test/unit_test.hpp>

#include "plugins/trees/support.hpp"
#include "support/tolerance.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::format_text;

namespace {

std::vector<std::string> get_categorical_features() {
  return {"色泽", "根蒂", "敲声", "纹理", "脐部", "触感"};
}

std::string make_id3_yaml(const std::string& extra_parameters = "") {
  return make_tree_yaml("criterion: entropy, categorical_split: multiway, " + extra_parameters);
}

// Formats a leaf as its class name, and an internal node as COLUMN(BRANCH:SUBTREE ...).
// NOLINTNEXTLINE(misc-no-recursion)
std::string format_subtree(const ParsedTreeDescription& model, const TestDataset& dataset,
                           size_t node_index = 0) {
  const melon::TreeNode& node = model.nodes[node_index];
  if (!node.column) return dataset.class_names[static_cast<size_t>(node.value)];
  const melon::Column column = dataset.get_table_view().header(*node.column);
  std::string text = column.name + "(";
  for (const size_t child : model.find_children(node_index)) {
    const melon::TreeNode& branch = model.nodes[child];
    if (column.categorical) text += column.categories[branch.categories.at(0)];
    if (branch.at_most) text += format_text("<={:.4f}", *branch.at_most);
    if (branch.above) text += ">";
    text += ":" + format_subtree(model, dataset, child) + " ";
  }
  text.back() = ')';
  return text;
}

void check_root_gains(const ParsedTreeDescription& model,
                      const std::vector<double>& expected_gains) {
  BOOST_REQUIRE(model.nodes[0].candidates.size() == expected_gains.size());
  for (size_t j = 0; j < expected_gains.size(); ++j) {
    BOOST_TEST(model.nodes[0].candidates[j].column == j);
    BOOST_TEST(std::abs(model.nodes[0].candidates[j].gain - expected_gains[j]) < 5e-7);
  }
}

double count_correct_validation_rows(const std::vector<std::string>& features,
                                     const std::string& prune) {
  const TestDataset dataset = load_bundled_dataset("watermelon_2.csv", features);
  const TestDataset validation = dataset.select_subset({3, 4, 7, 8, 10, 11, 12});
  const FittedTestModel fitted(make_id3_yaml("prune: " + prune),
                               dataset.select_subset({0, 1, 2, 5, 6, 9, 13, 14, 15, 16}),
                               {.validation = &validation});
  return std::round(7 * fitted.save_and_reload().compute_accuracy(validation));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(book)

BOOST_AUTO_TEST_CASE(id3_matches_book_on_watermelon_2) {
  const TestDataset dataset = load_bundled_dataset("watermelon_2.csv", get_categorical_features());
  const ParsedTreeDescription model(FittedTestModel(make_id3_yaml(), dataset).save_and_reload());
  check_root_gains(model, {0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046});
  // Figure 4.4. No row reaches 浅白, so that leaf predicts its parent's class.
  BOOST_TEST(
      format_subtree(model, dataset) ==
      "纹理(清晰:根蒂(蜷缩:是 稍蜷:色泽(青绿:是 乌黑:触感(硬滑:是 软粘:否) 浅白:是) 硬挺:否) "
      "稍糊:触感(硬滑:否 软粘:是) 模糊:否)");
}

BOOST_AUTO_TEST_CASE(id_column_gain_equals_root_entropy) {
  const ParsedTreeDescription model(
      FittedTestModel(make_id3_yaml(), load_bundled_dataset("watermelon_2.csv", {"编号"})));
  check_root_gains(model, {0.997503});
}

BOOST_AUTO_TEST_CASE(numeric_splits_match_book_on_watermelon_3) {
  std::vector<std::string> features = get_categorical_features();
  features.insert(features.end(), {"密度", "含糖率"});
  const TestDataset dataset = load_bundled_dataset("watermelon_3.csv", features);
  const ParsedTreeDescription model(FittedTestModel(make_id3_yaml(), dataset));
  check_root_gains(
      model, {0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046, 0.262439, 0.349294});
  BOOST_TEST(is_close(model.nodes[0].candidates[6].threshold.value_or(0), 0.3815, 1e-12));
  BOOST_TEST(is_close(model.nodes[0].candidates[7].threshold.value_or(0), 0.126, 1e-12));
  BOOST_TEST(format_subtree(model, dataset) ==
             "纹理(清晰:密度(<=0.3815:否 >:是) 稍糊:触感(硬滑:否 软粘:是) 模糊:否)");
}

BOOST_AUTO_TEST_CASE(fractional_missing_values_match_book_on_watermelon_2a) {
  const TestDataset dataset = load_bundled_dataset("watermelon_2a.csv", get_categorical_features());
  const ParsedTreeDescription model(FittedTestModel(make_id3_yaml("missing: fractional"), dataset));
  check_root_gains(model, {0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713});
  // Rows 8 and 10 have no 纹理 value, and are divided among its branches in the ratio 7 : 5 : 3.
  for (const auto& [child, known_weight] : {std::pair(1, 7.0), {2, 5.0}, {3, 3.0}})
    BOOST_TEST(is_close(model.nodes[child].weight, known_weight + 2 * known_weight / 15, 1e-12));
  BOOST_TEST(
      format_subtree(model, dataset) ==
      "纹理(清晰:根蒂(蜷缩:是 稍蜷:色泽(乌黑:触感(硬滑:是 软粘:否) 青绿:是 浅白:是) 硬挺:否) "
      "稍糊:敲声(浊响:脐部(凹陷:否 稍凹:是 平坦:是) 沉闷:否 清脆:否) "
      "模糊:色泽(乌黑:是 青绿:否 浅白:否))");
}

BOOST_AUTO_TEST_CASE(pruning_matches_book_on_watermelon_2) {
  const std::vector<std::string> book_feature_order{"脐部", "色泽", "根蒂", "敲声", "纹理", "触感"};
  BOOST_TEST(count_correct_validation_rows(book_feature_order, "none") == 3);
  BOOST_TEST(count_correct_validation_rows(book_feature_order, "pre") == 5);
  BOOST_TEST(count_correct_validation_rows(book_feature_order, "post") == 5);
  BOOST_TEST(count_correct_validation_rows(get_categorical_features(), "none") == 2);
  BOOST_TEST(count_correct_validation_rows(get_categorical_features(), "pre") == 4);
  BOOST_TEST(count_correct_validation_rows(get_categorical_features(), "post") == 4);
}

// Ratios: 纹理 0.381 / 1.447 = 0.263, 密度 0.262 / 0.787 = 0.333, 含糖率 0.349 / 0.874 = 0.400.
BOOST_AUTO_TEST_CASE(gain_ratio_selects_expected_root_on_watermelon_3) {
  const TestDataset dataset =
      load_bundled_dataset("watermelon_3.csv", {"纹理", "敲声", "触感", "密度", "含糖率"});
  const FittedTestModel fitted(make_tree_yaml("criterion: gain_ratio, categorical_split: multiway"),
                               dataset);
  BOOST_TEST(ParsedTreeDescription(fitted).nodes[0].column.value_or(SIZE_MAX) == 4);
}

BOOST_AUTO_TEST_SUITE_END()
