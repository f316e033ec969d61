// Files whose format, header or column types are ambiguous.
#include <boost/test/unit_test.hpp>

#include "dataset/batch_reader.hpp"
#include "dataset/dataset_helpers.hpp"

using namespace melon::test;
using namespace melon::core;
using Strings = std::vector<std::string>;

BOOST_AUTO_TEST_SUITE(ambiguous_input)

// Formats `row_count` rows from `row_pattern`, where {0} and {1} are two-digit numbers and {2} is 0
// or 1.
std::string make_rows(const std::string& row_pattern, int row_count = 20) {
  std::string text;
  for (int i = 0; i < row_count; ++i) {
    const auto cells = std::tuple(10 + i * 37 % 89, 98 - i * 53 % 89, i % 2);
    melon::core::append_vformatted(
        text, row_pattern,
        std::make_format_args(std::get<0>(cells), std::get<1>(cells), std::get<2>(cells)));
    text += '\n';
  }
  return text;
}

Dataset load_train_and_test(const std::string& training, const std::string& test,
                            const std::string& keys = "") {
  const TemporaryDirectory temporary_directory;
  temporary_directory.write_file("t", test);
  return load_dataset(
      make_dataset_spec(temporary_directory.write_file("f", training), "test: t" + keys));
}

BOOST_AUTO_TEST_CASE(points_in_semicolon_files_may_be_thousands_separators) {
  const std::string small_values = make_rows("{0};{2}", 100);
  const std::string large_values = make_rows("1.5{0};{2}", 100);
  check_input_error("x;y\n" + small_values + large_values, "", "ambiguous-number", {"f.txt:102:1"});
  check_input_error("x;y\n" + large_values + small_values, "", "ambiguous-number", {"f.txt:2:1"});
  BOOST_TEST(load_dataset_from_text("x;y\n" + large_values + small_values, "thousands: '.'")
                 .features.get_view()(0, 0) == 1510);
  BOOST_TEST(load_dataset_from_text("x;y\n" + large_values).features.get_view()(0, 0) == 1.51);
  BOOST_TEST(load_dataset_from_text("x;y\n" + large_values + small_values + "0.697;1\n")
                 .features.get_view()(0, 0) == 1.51);
  BOOST_TEST(format_as_text(load_dataset_from_text("x;z;y\n1.551;0.460;a\n2;3;b\n")) ==
             "x,z|y\n1.551,0.46|a\n2,3|b\n");
  check_input_error([] { load_train_and_test("x;y\n1500,5;a\n2,5;b\n", "x;y\n1.500;a\n"); },
                    "ambiguous-number", {"t:2:1"});
}

BOOST_AUTO_TEST_CASE(numeric_header_above_integer_columns_is_detected) {
  BOOST_TEST(load_dataset_from_text("land,2019,2020\n" + make_rows("c{0},{0},{1}")).target_name ==
             "2020");
  check_input_error("Sample,400,410,Type\n" + make_rows("s{0},{0},{1},k{2}"), "",
                    "ambiguous-header", {"header: true"});
  check_input_error("0,1,2\n" + make_rows("{0},{1},{2}"), "", "ambiguous-header", {"header: true"});
  BOOST_TEST(load_dataset_from_text("5,99,1\n" + make_rows("{0},{1},{2}")).targets.size() == 21);
}

// Returns the feature table that a model trained on `data` receives for a file containing `text`.
std::string read_prediction_input(const Dataset& data, const std::string& text,
                                  const std::string& keys = "") {
  const TemporaryDirectory temporary_directory;
  BatchReader reader(temporary_directory.write_file("t", text), data.stored_read_options,
                     data.features.get_schema(), parse_yaml("{" + keys + "}", "--set"), {});
  std::string rows;
  while (auto batch = reader.read_next()) rows += format_as_text(batch->features.get_view());
  return rows;
}

const std::string one_based_libsvm = "0 1:1 2:5\n1 1:6 2:3\n";
const std::string zero_based_libsvm = "0 0:1 1:5\n1 0:6 1:3\n";

BOOST_AUTO_TEST_CASE(libsvm_index_base_mismatch_is_rejected) {
  const auto check_index_base_rejected = [](const std::string& training, const std::string& other,
                                            const std::string& location, const std::string& value) {
    const std::initializer_list<std::string_view> parts{location, value, "`renumber: true`",
                                                        "`renumber: false`"};
    check_input_error([&] { load_train_and_test(training, other); }, "index-base-mismatch", parts);
    check_input_error([&] { read_prediction_input(load_dataset_from_text(training), other); },
                      "index-base-mismatch", parts);
  };
  check_index_base_rejected(one_based_libsvm, "1 1:2\n" + zero_based_libsvm, "t:2: ", "index 0");
  check_index_base_rejected(zero_based_libsvm, one_based_libsvm, "t: ", "1 to 2");
  // The last column is all zeros, so only the absence of index 0 reveals the different index base.
  const std::string dense = make_rows("{2} 0:{0} 1:{1} 2:1");
  check_index_base_rejected(dense, make_rows("{2} 1:{0} 2:{1}"), "t: ", "20 rows");
  BOOST_TEST(read_prediction_input(load_dataset_from_text(dense), "0 1:5 2:1\n") ==
             "x0,x1,x2\n0,5,1\n");
  BOOST_TEST(read_prediction_input(load_dataset_from_text(one_based_libsvm), "1:1 2:3\n2:4\n") ==
             "x1,x2\n1,3\n0,4\n");
}

BOOST_AUTO_TEST_CASE(renumber_resolves_the_libsvm_index_base) {
  const std::string rows = "1,5|0\n6,3|1\n";
  const Dataset renumbered =
      load_train_and_test(zero_based_libsvm, one_based_libsvm, ", renumber: true");
  BOOST_TEST(format_as_text(renumbered) == "x0,x1|label\n" + rows + rows);
  BOOST_TEST(format_as_text(
                 load_train_and_test(one_based_libsvm, zero_based_libsvm, ", renumber: true")) ==
             "x1,x2|label\n" + rows + rows);
  BOOST_TEST(format_as_text(
                 load_train_and_test(one_based_libsvm, zero_based_libsvm, ", renumber: false")) ==
             "x0,x1,x2|label\n0,1,5|0\n0,6,3|1\n1,5,0|0\n6,3,0|1\n");
  const std::string wide = "0 0:1 2:5\n1 0:6\n";
  BOOST_TEST((load_train_and_test(wide, one_based_libsvm, ", renumber: true").hash !=
              load_train_and_test(wide, one_based_libsvm, ", renumber: false").hash));

  BOOST_TEST(read_prediction_input(renumbered, one_based_libsvm, "renumber: true") ==
             "x0,x1\n1,5\n6,3\n");
  BOOST_TEST(read_prediction_input(renumbered, one_based_libsvm, "renumber: false") ==
             "x0,x1\n0,1\n0,6\n");
  BOOST_TEST(read_prediction_input(load_dataset_from_text(one_based_libsvm), zero_based_libsvm,
                                   "renumber: true") == "x1,x2\n1,5\n6,3\n");
  BOOST_TEST(read_prediction_input(load_dataset_from_text(one_based_libsvm), zero_based_libsvm,
                                   "renumber: false") == "x1,x2\n5,0\n3,0\n");
  check_input_error("x,y\n1,a\n", "renumber: true", "conflicting-keys", {"`renumber`", "libsvm"});
}

BOOST_AUTO_TEST_CASE(times_are_not_parsed_as_libsvm_pairs) {
  const std::string times = "1 12:30\n0 9:45\n";
  check_input_error(times, "", "ambiguous-format",
                    {"f.txt:1:", "`format: delimited`", "`format: libsvm`"});
  BOOST_TEST(format_as_text(load_dataset_from_text(times, "format: delimited, target: 1")) ==
             "column2|column1\n12:30|1\n9:45|0\n");
  BOOST_TEST(load_dataset_from_text(times + "1 08:15\n", "target: 1").features.get_column_count() ==
             1);
  BOOST_TEST(load_train_and_test(times + "1 08:15\n", times, ", target: 1").test_rows.size() == 2);
  BOOST_TEST(load_dataset_from_text(times, "format: libsvm").features.get_column_count() == 12);
  for (const char* disambiguating_row : {"1 3:7\n", "1 3:75\n", "1\n", "1 3:10 4:20\n"}) {
    BOOST_TEST(load_dataset_from_text(times + disambiguating_row).features.get_column_count() ==
               12);
  }
  BOOST_TEST(load_train_and_test(one_based_libsvm, times).features.get_column_count() == 12);
  BOOST_TEST(load_dataset_from_text("1 1:10 2:20\n0 1:30 2:40\n").features.get_column_count() == 2);
}

BOOST_AUTO_TEST_CASE(ranges_and_grades_are_categories) {
  BOOST_TEST(load_dataset_from_text("x,y\n5,<=50K\n1,>50K\n").classes ==
             (Strings{"<=50K", ">50K"}));
  BOOST_TEST(load_dataset_from_text("x,y\n" + make_rows("{0},{2}年级")).classes ==
             (Strings{"0年级", "1年级"}));
  check_input_error("x,y\n" + make_rows("{2},{0} kg"), "", "invalid-number",
                    {"f.txt:2:2", "'10 kg'", "unit"});
  const Dataset cars = load_dataset_from_text("doors,y\n2,a\n3,b\n4,a\n5more,b\n");
  BOOST_TEST(format_as_text(cars) == "doors|y\n2|a\n3|b\n4|a\n5more|b\n");
  BOOST_TEST(has_notice(cars.notices, "read as categories"));
}

BOOST_AUTO_TEST_CASE(alphanumeric_serial_number_column_is_excluded) {
  const Dataset data = load_dataset_from_text("ticket,x,y\n" + make_rows("PC {0},{1},{2}", 8) +
                                              make_rows("3{0},{1},{2}", 30));
  BOOST_TEST(data.features.get_column_count() == 1);
  BOOST_TEST(has_notice(data.notices, "excluded column 'ticket'"));
}

BOOST_AUTO_TEST_CASE(frequent_text_token_in_numeric_column_is_rejected) {
  const std::string unknown = "x,y\n" + make_rows("unknown,{2}", 30);
  check_input_error(unknown + make_rows("0.{0},{2}", 3), "", "invalid-number",
                    {"f.txt:2:1", "'unknown'", "`missing`"});
  check_input_error(unknown + make_rows("{0},{2}", 6), "", "invalid-number",
                    {"f.txt:2:1", "'unknown'", "`missing`"});
}

BOOST_AUTO_TEST_CASE(na_among_codes_adds_a_notice_and_not_missing_keeps_it) {
  const std::string text = "region,x,y\nEU,NA,0\nNA,2,1\nAPAC,5,1\n,1,0\nEU,7,NA\n";
  BOOST_TEST(has_notice(load_dataset_from_text(text).notices, "`not_missing: [NA]`"));
  BOOST_TEST(
      !has_notice(load_dataset_from_text("color,y\nred,0\nNA,1\nblue,1\n").notices, "NA is read"));

  // In a numeric column, NA is still a missing value.
  const Dataset kept = load_dataset_from_text(text, "not_missing: NA");
  BOOST_TEST(format_as_text(kept) == "region,x|y\nEU,?|0\nNA,2|1\nAPAC,5|1\n?,1|0\n");
  BOOST_TEST(!has_notice(kept.notices, "NA is read"));
  BOOST_TEST(read_prediction_input(kept, "region,x\nNA,NA\n") == "region,x\nNA,?\n");
  BOOST_TEST(load_dataset_from_text("x,y\n1,EU\n5,NA\n", "not_missing: NA").classes ==
             (Strings{"EU", "NA"}));
  BOOST_TEST(format_as_text(load_dataset_from_text("x,z,y\n?,?,0\n1,a,?\n5,b,1\n",
                                                   "not_missing: '?'")) == "x,z|y\n?,?|0\n5,b|1\n");
  check_input_error(text, "not_missing: [EU]", "invalid-value",
                    {"e.yaml:1:", "not_missing", "'EU'"});
}

BOOST_AUTO_TEST_CASE(mean_rows_and_repeated_headers_are_rejected) {
  const std::string text = "grade,x,y\nGood,1,0.5\nPoor,5,2\n";
  check_input_error(text + "Average,3,1.25\n", "", "summary-row", {"f.txt:4:1", "'Average'"});
  BOOST_TEST(load_dataset_from_text(text + "Average,4,7\n").targets.size() == 3);
  const std::string file_text = "a,y\n" + make_rows("p{2},q{2}", 10);
  check_input_error(file_text + file_text, "", "repeated-header", {"f.txt:12:1"});
}

BOOST_AUTO_TEST_CASE(coincidental_column_sums_are_not_a_summary_row) {
  const std::string text = "a,b,y\n1,-1,p\n-1,-1,q\n1,1,p\n-1,1,q\n1,-1,q\n1,-1,p\n";
  BOOST_TEST(load_dataset_from_text(text).targets.size() == 6);
}

BOOST_AUTO_TEST_CASE(test_file_mismatch_error_states_the_cause) {
  const std::string gbk = "x,\xBA\xC3\xB9\xCF\n1,a\n5,b\n";
  for (const auto& [test, code] :
       {std::pair("x,好瓜\n1,a\n", "missing-column"), {"x,好\n1,a\n", "invalid-encoding"}}) {
    check_input_error([&] { load_train_and_test(gbk, test, ", encoding: gbk"); }, code,
                      {"t:", "`encoding`"});
  }
  check_input_error([] { load_train_and_test("a,1,5\nb,7,2\n", "1,3\n5,2\n", ", target: 1"); },
                    "missing-column", {"position", "has 2", "has 3"});
}

BOOST_AUTO_TEST_SUITE_END()
