#include <boost/test/unit_test.hpp>

#include "dataset/dataset_helpers.hpp"
#include "dataset/file_summary.hpp"
#include "input/formats/file_format.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

using namespace melon::test;
using namespace melon::core;

BOOST_AUTO_TEST_SUITE(formats)

const std::string arff_header = R"(% a comment
@RELATION 'it\'s'
@attribute 'the size' REAL
@attribute color {red, 'dark, blue', NA, '?'} % trailing
@attribute y {unused, b, a}
@data
)";

BOOST_AUTO_TEST_CASE(arff_rows_are_dense_or_sparse_and_weighted) {
  const Dataset data = load_dataset_from_text(arff_header + R"(1.5,red,a
% between
?, 'dark, blue' ,b,{0.5}
2 NA a % spaced
3,'?',a
4,?,a
{2 b}
{0 7, 1 NA, 2 a}, {3}
)");
  BOOST_TEST(
      format_as_text(data) ==
      "the size,color|y\n1.5,red|a\n?,dark, blue|b\n2,NA|a\n3,?|a\n4,?|a\n0,red|b\n7,NA|a\n");
  BOOST_TEST(data.features.get_view()(3, 1) == 3);
  BOOST_TEST(std::isnan(data.features.get_view()(4, 1)));
  BOOST_TEST(data.classes == (std::vector<std::string>{"b", "a"}));
  BOOST_TEST(data.weights == (std::vector<double>{1, 0.5, 1, 1, 1, 1, 3}));
}

BOOST_AUTO_TEST_CASE(arff_declared_types_override_inference) {
  Dataset data = load_dataset_from_text(
      "@relation r\n@attribute milk {t}\n@attribute y integer\n@data\nt,0\n?,1\n");
  BOOST_TEST(data.task_type == MELON_REGRESSION);
  BOOST_TEST(data.features.get_column(0)[1] == 1);
}

BOOST_AUTO_TEST_CASE(invalid_arff_is_rejected_with_its_location) {
  check_input_error(arff_header + "1,green,a\n", "", "undeclared-category",
                    {"f.txt:7:2", "'green'", "'color'"});
  check_input_error(arff_header + "NA,red,a\n", "", "invalid-number", {"f.txt:7:1", "'NA'"});
  check_input_error(arff_header + "1,red\n", "", "wrong-cell-count", {"f.txt:7:", "2 cells"});
  check_input_error(arff_header + "{3 1}\n", "", "malformed-data", {"f.txt:7:", "0 to 2"});
  check_input_error(arff_header + "1,'red,a\n", "", "invalid-quoting", {"f.txt:7:"});
  check_input_error("@relation r\n@attribute bag relational\n", "", "unsupported-format",
                    {"f.txt:2:", "relational"});
  check_input_error("@relation r\n@attribute x real\n", "", "malformed-data", {"@data"});
}

BOOST_AUTO_TEST_CASE(omitted_libsvm_features_are_zero) {
  BOOST_TEST(format_as_text(
                 load_dataset_from_text("# top\n-1\n+1 qid:7 1:0.5\t3:-2 # 9:9\n1.0  2:1e3 \n")) ==
             "x1,x2,x3|label\n0,0,0|-1\n0.5,0,-2|+1\n0,1000,0|+1\n");
  BOOST_TEST(format_as_text(load_dataset_from_text("0.5 0:1\n2 1:4\n")) ==
             "x0,x1|label\n1,0|0.5\n0,4|2\n");
  check_input_error("1 1:1\n1 3:1 2:1\n", "", "malformed-data", {"f.txt:2:", ">= 4", "got 2"});
  check_input_error("1 1:1\n1 2\n", "", "malformed-data", {"f.txt:2:", "index:value"});
  check_input_error("1 1:1\n1 2000000000000:1\n", "", "insufficient-memory", {"32 TB"});
  check_input_error("1 1:1\n1 1500000:1\n", "", "limit-exceeded", {"1500000", "24 MB"});
}

BOOST_AUTO_TEST_CASE(a_libsvm_label_with_another_role_is_not_the_target) {
  const std::string text = "1 1:5 2:1\n2 1:3\n1 1:9 2:1\n";
  for (const char* key : {"keep: 1", "features: [1, 2]", "weight: label", "drop: label"}) {
    check_input_error(text, key, "invalid-target", {"`target`"});
  }
  BOOST_TEST(format_as_text(load_dataset_from_text(text, "keep: 1, target: x2")) ==
             "label,x1|x2\n1,5|1\n2,3|0\n1,9|1\n");
}

BOOST_AUTO_TEST_CASE(libsvm_files_get_the_same_columns) {
  const TemporaryDirectory temporary_directory;
  temporary_directory.write_file("t", "1 0:1 3:7\n");
  BOOST_TEST(format_as_text(load_dataset(make_dataset_spec(
                 temporary_directory.write_file("f", "1 0:2\n-1 1:5\n"), "test: t"))) ==
             "x0,x1,x2,x3|label\n2,0,0,0|1\n0,5,0,0|-1\n1,0,0,7|1\n");
}

BOOST_AUTO_TEST_CASE(format_key_accepts_each_name_and_extension) {
  const TemporaryDirectory temporary_directory;
  const fs::path path = temporary_directory.write_file("f", "");
  for (const FileFormat& format : get_file_formats()) {
    BOOST_TEST(make_dataset_spec(path, "format: " + format.name).file.format == format.name);
    for (const std::string& extension : format.extensions)
      BOOST_TEST(make_dataset_spec(path, "format: " + extension).file.format == format.name);
  }
  BOOST_TEST(make_dataset_spec(path, "format: SVMlight").file.format == "libsvm");
  check_input_error("", "format: arf", "invalid-value", {"e.yaml:1:", "'arf'", "'arff'?"});
}

BOOST_AUTO_TEST_CASE(options_of_another_format_are_rejected) {
  check_input_error(arff_header + "1,red,a\n", "header: true", "conflicting-keys",
                    {"`header`", "delimited", "arff"});
  check_input_error("1 1:1\n", "format: libsvm, separator: tab", "conflicting-keys",
                    {"`separator`", "delimited", "libsvm"});
}

BOOST_AUTO_TEST_CASE(reference_files_match_manifest_counts,
                     *boost::unit_test::precondition(has_reference_data)) {
  std::vector<std::string> lines =
      split_string(read_file(get_reference_path("wild/MANIFEST.tsv")), '\n');
  std::erase(lines, "");
  BOOST_TEST(lines.size() > 1);
  const std::vector<std::string> keys = split_string(lines[0], '\t');
  for (size_t i = 1; i < lines.size(); ++i) {
    std::map<std::string, std::string> expected;
    for (const std::string& cell : split_string(lines[i], '\t'))
      expected.emplace(keys.at(expected.size()), cell);
    BOOST_TEST_CONTEXT(expected["file"]) {
      const DatasetSpec spec =
          make_dataset_spec(get_reference_path("wild") / expected["file"],
                            format_text("target: '{}', task: {}, encoding: {}", expected["target"],
                                        expected["task"], expected["encoding"]));
      const FileSummary summary = describe_file(spec);
      size_t missing_count = 0;
      for (const ColumnSummary& column : summary.columns) missing_count += column.missing_count;
      const size_t class_count = load_dataset(spec).classes.size();
      BOOST_TEST(std::to_string(summary.row_count) == expected["rows"]);
      BOOST_TEST(std::to_string(summary.columns.size()) == expected["columns"]);
      BOOST_TEST(std::to_string(missing_count) == expected["missing_cells"]);
      BOOST_TEST((class_count == 0 ? "" : std::to_string(class_count)) == expected["classes"]);
      BOOST_TEST(summary.has_header == (expected["header"] == "yes"));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
