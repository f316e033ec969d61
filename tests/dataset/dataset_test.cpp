#include <boost/test/unit_test.hpp>
#include <set>

#include "dataset/dataset_helpers.hpp"
#include "dataset/spec_parser.hpp"
#include "input/inference/class_labels.hpp"
#include "text/format.hpp"

using namespace melon::test;
using namespace melon::core;
using Strings = std::vector<std::string>;
using RowIndices = std::vector<RowIndex>;

BOOST_AUTO_TEST_SUITE(dataset)

std::string format_header(const Dataset& data) {
  const std::string text = format_as_text(data);
  return text.substr(0, text.find('\n'));
}

std::string make_numbered_rows(const std::string& header, const std::string& row_pattern,
                               int row_count) {
  std::string text = header + '\n';
  for (int i = 1; i <= row_count; ++i) {
    const int parity = i % 2;
    const int square = i * i;
    melon::core::append_vformatted(text, row_pattern, std::make_format_args(i, parity, square));
    text += '\n';
  }
  return text;
}

BOOST_AUTO_TEST_CASE(watermelon_id_column_is_excluded) {
  const Dataset data = load_dataset(make_dataset_spec(get_source_path("data/watermelon_3.csv")));
  BOOST_TEST(format_header(data) == "色泽,根蒂,敲声,纹理,脐部,触感,密度,含糖率|好瓜");
  BOOST_TEST(data.classes == (Strings{"是", "否"}));
  BOOST_TEST(data.positive_class == 0);
  BOOST_TEST(data.features.get_view()(16, 6) == 0.719);
  BOOST_TEST(has_notice(data.notices, "'编号'"));
}

BOOST_AUTO_TEST_CASE(unusable_columns_are_excluded_unless_selected) {
  const std::string text = make_numbered_rows(",PassengerId,acid,n,name,day,blank,y",
                                              "{2},{1},{2},{0},p{0},2024-01-{0:02},,{1}", 30);
  BOOST_TEST(format_header(load_dataset_from_text(text)) == "acid|y");
  BOOST_TEST(format_header(load_dataset_from_text(text, "task: regression")) == "acid,n|y");
  BOOST_TEST(format_header(load_dataset_from_text(text, "keep: [1, name], drop: ACID")) ==
             "column1,name|y");
  const Dataset selected = load_dataset_from_text(text, "features: [day, passengerid]");
  BOOST_TEST(format_header(selected) == "day,PassengerId|y");
  BOOST_TEST(selected.features.get_view()(0, 0) == 19723);
  check_input_error(text, "drop: acid", "no-features", {"`keep`"});
  BOOST_TEST(format_header(load_dataset_from_text("n,x,y\n-,-,\n1,5,a\n2,3,b\n3,9,b\n")) == "x|y");
}

BOOST_AUTO_TEST_CASE(target_and_task_type_are_inferred) {
  BOOST_TEST(format_header(load_dataset_from_text("Label,x\na,1\nb,5\n")) == "x|Label");
  BOOST_TEST(load_dataset_from_text(make_numbered_rows("x,y", "{1},{2}", 30)).task_type ==
             MELON_CLASSIFICATION);
  const Dataset regression_data = load_dataset_from_text(make_numbered_rows("x,y", "{1},{2}", 31));
  BOOST_TEST(regression_data.task_type == MELON_REGRESSION);
  BOOST_TEST(regression_data.targets.back() == 961);
  BOOST_TEST(load_dataset_from_text("x,y\n1,2\n5,0.5\n").targets == (std::vector{2.0, 0.5}));
  check_input_error(make_numbered_rows("x,y", "{1},{0}", 5), "", "invalid-target",
                    {"'y'", "ID", "`target`"});
  check_input_error("x,y\n1,a\n5,\n2,\n", "", "invalid-target", {"'y'", "missing"});
  check_input_error("class,label\n1,a\n", "", "ambiguous-target",
                    {"'class'", "'label'", "`target`"});
  check_input_error("size,y\n1,a\n", "target: sise", "unknown-column",
                    {"e.yaml:1:", "'sise'", "'size'?"});
  check_input_error("x,y\n1,a\n", "target: 3", "unknown-column", {" 3 ", "1 to 2"});
  check_input_error("x,y\n1,a\n", "target: y, features: [y]", "conflicting-keys",
                    {"'y'", "`target`", "`features`"});
}

BOOST_AUTO_TEST_CASE(class_order_and_positive_class_are_inferred) {
  const Dataset numbers = load_dataset_from_text("x,y\n5,10\n1,+1\n7,1.0\n2,2\n9,1\n");
  BOOST_TEST(numbers.classes == (Strings{"+1", "2", "10"}));
  BOOST_TEST(numbers.targets == (std::vector<double>{2, 0, 0, 1, 0}));
  BOOST_TEST((find_class(numbers.classes, "1.0") == 0U));
  BOOST_TEST(!find_class(numbers.classes, "3"));
  BOOST_TEST(load_dataset_from_text("x,y\n5,YES\n1,YES\n7,no\n").positive_class == 0);
  const std::string text = "x,y\n5,b\n1,a\n7,a\n";
  BOOST_TEST(load_dataset_from_text(text).positive_class == 0);
  BOOST_TEST(has_notice(load_dataset_from_text(text).notices, "'b', the minority class"));
  BOOST_TEST(load_dataset_from_text(text, "positive: a").positive_class == 1);
  check_input_error(text, "positive: c", "unknown-class", {"'c'"});
  for (const char* near_duplicate_row : {"2,A", "2,a.", "2,ａ"}) {
    check_input_error(text + near_duplicate_row, "", "near-duplicate-label", {"f.txt:5:2", "'a'"});
  }
  BOOST_TEST(load_dataset_from_text(text + "2,A\n", "categorical: y").classes.size() == 3);
}

BOOST_AUTO_TEST_CASE(invalid_token_in_numeric_column_is_rejected) {
  for (const int row_count : {3, 300}) {
    const std::string text = make_numbered_rows("x,y", "{2}.5,{1}", row_count) + "oops,1\n";
    check_input_error(
        text, "", "invalid-number",
        {format_text("f.txt:{}:1", row_count + 2), "'oops'", "`missing`", "`categorical: [x]`"});
    BOOST_TEST(std::isnan(
        load_dataset_from_text(text, "missing: oops").features.get_view()(row_count, 0)));
    BOOST_TEST(
        load_dataset_from_text(text, "keep: x, categorical: x").features.get_view().categorical(0));
  }
  check_input_error("x,y\n5 kg,a\n7 kg,b\n", "", "invalid-number", {"f.txt:2:1", "unit"});
  check_input_error("x,y\n$5,a\n€7.50,b\n", "", "invalid-number", {"f.txt:2:1", "unit"});
  check_input_error("x,y\n5,a\n-inf,b\n", "", "infinite-value", {"f.txt:3:1"});
  check_input_error("x,y\n5,a\n1e999,b\n", "", "infinite-value", {"f.txt:3:1"});
  check_input_error("shop,x,y\na,1,0.5\nb,5,2\nTotal,6,2.5\n", "", "summary-row",
                    {"f.txt:4:1", "'Total'"});
  check_input_error("x,y\n1,0.5\n5,2\n2,1\n4,3\n12,6.5\n", "", "summary-row", {"f.txt:6:"});
  BOOST_TEST(
      format_as_text(load_dataset_from_text("a,b,y\n1st,10-19,0\n2nd,20-29,1\n3rd,10-19,1\n")) ==
      "a,b|y\n1st,10-19|0\n2nd,20-29|1\n3rd,10-19|1\n");
}

BOOST_AUTO_TEST_CASE(rows_with_missing_target_or_zero_weight_are_dropped) {
  const std::string text =
      "x,c,w,g,day,y\n1,p,2,10,2024-01-02,a\n2,q,1,5,2024-01-01,\n"
      "4,r,0,7,2024-01-01,c\n8,s,1,9,2024-01-01T12:00Z,b\n";
  const Dataset data = load_dataset_from_text(
      text, "weight: w", {.group = LocatedString{"g"}, .order = LocatedString{"day"}});
  BOOST_TEST(format_as_text(data) == "x,c|y\n1,p|a\n8,s|b\n");
  BOOST_TEST(data.classes == (Strings{"a", "b"}));
  BOOST_TEST(data.row_numbers == (RowIndices{1, 4}));
  BOOST_TEST(data.weights == (std::vector<double>{2, 1}));
  BOOST_TEST(data.groups == (RowIndices{1, 0}));
  BOOST_TEST(data.order == (std::vector{19724.0, 19723.5}));
  BOOST_TEST(has_notice(data.notices, "1 of the 4 rows"));
  check_input_error("x,w,y\n1,-1,a\n", "weight: w", "invalid-weight", {"f.txt:2:2", "-1"});
  check_input_error(
      [] { load_dataset_from_text("x,g,y\n1,a,a\n5,,b\n", "", {.group = LocatedString{"g"}}); },
      "missing-value", {"f.txt:3:2", "'g'"});
}

BOOST_AUTO_TEST_CASE(validation_and_test_columns_are_matched_to_training) {
  const TemporaryDirectory temporary_directory;
  const fs::path path = temporary_directory.write_file("f", "x,c,y\n1.5,p,1\n2,7,0\n9,q,1\n");
  temporary_directory.write_file("v", "3,7,1.0\n");
  temporary_directory.write_file("t", "Y;extra;c;x\n-1;u;r;0,5\n1;v;p;4\n");
  const Dataset data = load_dataset(make_dataset_spec(path, "validation: v, test: t"));
  BOOST_TEST(format_as_text(data) == "x,c|y\n1.5,p|1\n2,7|0\n9,q|1\n3,7|1\n0.5,r|-1\n4,p|1\n");
  BOOST_TEST(data.classes == (Strings{"-1", "0", "1"}));
  BOOST_TEST(data.validation_rows == RowIndices{3});
  BOOST_TEST(data.test_rows == (RowIndices{4, 5}));
  BOOST_TEST(data.row_numbers == (RowIndices{1, 2, 3, 1, 1, 2}));
  BOOST_TEST(load_dataset(make_dataset_spec(path, "validation: {rows: [2]}")).training_rows ==
             (RowIndices{0, 2}));

  const auto check_test_file_rejected = [&](const std::string& test, std::string_view code,
                                            std::initializer_list<std::string_view> parts) {
    temporary_directory.write_file("t", test);
    check_input_error([&] { load_dataset(make_dataset_spec(path, "test: t")); }, code, parts);
  };
  check_test_file_rejected("x,y\n1,1\n", "missing-column", {"'c'"});
  check_test_file_rejected("x,c,y\nbig,p,1\n", "invalid-number", {"t:2:1", "'big'"});
  check_test_file_rejected("x,c,y\n1,p,yes\n5,p,no\n", "unknown-class", {"t:2:3", "'yes'"});
}

BOOST_AUTO_TEST_CASE(resolved_spec_loads_the_same_dataset) {
  const TemporaryDirectory temporary_directory;
  for (const char* text :
       {"Title\n\nid;\"a, b\";y\n1;0,5;no\n2;1,5;null \n3;2;'\n", "1 5 a\n2 3 b\n3 9 a\n",
        "sep=;\nx;y\n1;0.5\n", "x y\nu 1 a\nv 5 b\n", "1 1:2\n-1 2:1\n"}) {
    const DatasetSpec spec = make_dataset_spec(temporary_directory.write_file("my: file", text));
    const Dataset data = load_dataset(spec);
    DiagnosticList diagnostics;
    const YamlNode node =
        parse_yaml(format_resolved_yaml(spec, data, temporary_directory / "run"), "e.yaml");
    fs::create_directories(temporary_directory / "run");
    const Dataset reloaded =
        load_dataset(parse_dataset_specs(node, temporary_directory / "run", diagnostics).at(0));
    BOOST_TEST(format_as_text(reloaded) == format_as_text(data));
    BOOST_TEST((reloaded.hash == data.hash));
  }
}

BOOST_AUTO_TEST_CASE(every_key_that_changes_the_table_changes_the_hash) {
  std::set<Hash> hashes;
  const Strings keys{"",
                     "drop: x",
                     "categorical: x",
                     "weight: x",
                     "missing: 5",
                     "target: x",
                     "task: regression",
                     "positive: 0",
                     "features: [z, x]",
                     "validation: {rows: [1]}"};
  for (const std::string& key : keys)
    hashes.insert(load_dataset_from_text("x,z,y\n1,2,0\n5,3,1\n2,9,1\n", key).hash);
  BOOST_TEST(hashes.size() == keys.size());
}

BOOST_AUTO_TEST_CASE(glob_gives_one_spec_per_file_and_all_errors_are_reported) {
  const TemporaryDirectory temporary_directory;
  fs::create_directory(temporary_directory / "[a]");
  for (const char* name : {"[a]/b.csv.gz", "[a]/a.csv", "[a]/c.arff"})
    temporary_directory.write_file(name, "");
  DiagnosticList diagnostics;
  const auto specs = parse_dataset_specs(parse_yaml("{path: '*.csv*', target: t}", "e.yaml"),
                                         temporary_directory / "[a]", diagnostics);
  BOOST_TEST_REQUIRE(specs.size() == 2);
  BOOST_TEST(specs[0].name + specs[1].name == "ab");
  BOOST_TEST(specs[1].target.value_or(LocatedString{}).text == "t");
  const auto parse_invalid_spec = [&] {
    make_dataset_spec(temporary_directory / "[a]/a.cvs", "taget: y, header: 1, task: regresion");
  };
  check_input_error(parse_invalid_spec, "file-not-found", {"e.yaml:1:"});
  check_input_error(parse_invalid_spec, "unknown-key", {"'taget'", "'target'?"});
  check_input_error(parse_invalid_spec, "invalid-value", {"header", "true or false"});
  check_input_error(parse_invalid_spec, "invalid-value", {"'regresion'", "'regression'?"});
}

BOOST_AUTO_TEST_SUITE_END()
