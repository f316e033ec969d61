#include <hwy/targets.h>
#include <zlib.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <melon/random.hpp>

#include "dataset/dataset_helpers.hpp"
#include "system/parallel.hpp"
#include "text/format.hpp"

using namespace melon::test;
using namespace melon::core;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(delimited)

const std::string clean_csv = "x,café,y\n1.5,red,a\n-20,blue,b\n?,red,a\n1234.25,blue,a\n";
const std::string expected_rows = "1.5,red|a\n-20,blue|b\n?,red|a\n1234.25,blue|a\n";
const std::string expected_table = "x,café|y\n" + expected_rows;

BOOST_AUTO_TEST_CASE(format_variants_load_the_same_table) {
  const std::vector<std::string> files{
      clean_csv,
      "\xEF\xBB\xBF" + clean_csv,
      "My table\n\n" + clean_csv,
      "Melons, measured in 2016\n" + clean_csv,
      "My table,,\nBy,me,\n,,\n" + clean_csv + ",,\n,,\n",
      "# made today\n# " + clean_csv,
      clean_csv + "\x1A",
      "x,café,y\r\n1.5,red,a\r\n\r\n-20,blue,b\r\nNA,red,a\r\n1234.25,blue,a",
      "x,café,y\r1.5,red,a\r-20,blue,b\r,red,a\r1234.25,blue,a\r",
      "x,café,y,\n1.5,red,a,\n-20,blue,b,\n-,red,a,\n1234.25,blue,a\n",
      " x , cafe\u0301 , y\n +1.5 , red , a \n−20,\tblue,b\nNaN,red\u00A0,a\n1.23425e3,blue,a\n",
      "\"x\",\"café\",\"y\"\n\"1.5\", \"red\" ,a\n-20,blue,b\n\"\",red,a\n\"1,234.25\",blue,a\n",
      "sep=;\nx;café;y\n1,5;red;a\n-20;blue;b\nnull;red;a\n1.234,25;blue;a\n",
      "x\tcafé\ty\n1,5\tred\ta\n-20\tblue\tb\n\tred\ta\n1 234,25\tblue\ta\n",
      "x|café|y\n1.5|red|a\n-20|blue|b\nN/A|red|a\n1234.25|blue|a\n",
      "x，café，y\n1.5，red，a\n-20，blue，b\n，red，a\n1234.25，blue，a\n",
      "  x  café y\n 1,5   red\ta\n-20 \"blue\" b \n? red a\n1234,25 blue a\n"};
  for (const std::string& file : files) {
    BOOST_TEST_CONTEXT(file) {
      BOOST_TEST(format_as_text(load_dataset_from_text(file)) == expected_table);
    }
  }
  BOOST_TEST(format_as_text(load_dataset_from_text(
                 "x:café:y\n1.5:red:a\n-20:blue:b\n-999.0:red:a\n1234.25:blue:a\n",
                 "separator: ':', missing: -999")) == expected_table);
}

BOOST_AUTO_TEST_CASE(header_is_distinguished_from_data) {
  BOOST_TEST(format_as_text(load_dataset_from_text(clean_csv.substr(clean_csv.find('\n') + 1))) ==
             "column1,column2|column3\n" + expected_rows);
  BOOST_TEST(load_dataset_from_text("red,a\nblue,b\nred,b\nblue,a\n").targets.size() == 4);
  BOOST_TEST(load_dataset_from_text("color,kind\nblue,b\nred,b\nblue,a\n").targets.size() == 3);
  BOOST_TEST(load_dataset_from_text("0,1,2\n1.5,2.5,0\n2.5,1.5,1\n0.5,0.1,0\n").targets.size() ==
             3);
  BOOST_TEST(load_dataset_from_text("0,1,2\n1,5,0\n7,1,1\n3,1,0\n").targets.size() == 4);
  BOOST_TEST(load_dataset_from_text("2019,2020,class\n1,5,a\n7,1,b\n").targets.size() == 2);
  BOOST_TEST(format_as_text(load_dataset_from_text("x,y\nFiat 128,1.5,a\nVolvo,2.5,b\n")) ==
             "x|y\n1.5|a\n2.5|b\n");
  BOOST_TEST(format_as_text(load_dataset_from_text("a b\nx y\n5 0\n2 1\n", "skip_rows: 1")) ==
             "x|y\n5|0\n2|1\n");
  check_input_error("7.5,oops,1\n1.5,2.5,0\n2.5,1.5,1\n", "", "ambiguous-header",
                    {"f.txt:1:", "header: false"});
}

BOOST_AUTO_TEST_CASE(quotes_follow_rfc_4180) {
  const Dataset data =
      load_dataset_from_text("x,y\n\"a,b\",0\n\"c\"\"d\",1\n\"e\r\nf\",0\n5\" nail,1\n");
  const std::vector<std::string> expected{"a,b", "c\"d", "e\nf", "5\" nail"};
  BOOST_TEST(data.features.get_schema()->get_columns()[0].categories == expected);
  check_input_error("x,y\n1,a\n2,\"b\n3,c\n", "", "invalid-quoting", {"f.txt:3:", "unclosed"});
  check_input_error("x,y\n1,a\n5,a\n2,\"b\"c\n", "", "invalid-quoting",
                    {"f.txt:4:", "after a closing quote"});
}

BOOST_AUTO_TEST_CASE(rows_with_wrong_cell_count_are_rejected) {
  check_input_error(clean_csv + "\n1,red\n", "", "wrong-cell-count",
                    {"f.txt:7:", "2 cells", "3 columns"});
  check_input_error(clean_csv + "1,red,a,b\n", "", "wrong-cell-count", {"f.txt:6:", "4 cells"});
  check_input_error("a;b;c;\r1;2;x;\r1;3;\r2;2;y;\r4;2;y;\r", "", "wrong-cell-count",
                    {"f.txt:3:", "2 cells"});
  check_input_error("a,b,c,d\n1,2,x\n1,3,y\n", "", "wrong-cell-count", {"f.txt:1:", "skip_rows"});
  check_input_error("1,2\n1,2,x\n1,3,y\n", "", "wrong-cell-count", {"f.txt:1:", "skip_rows"});
}

BOOST_AUTO_TEST_CASE(ambiguous_decimal_marks_are_rejected) {
  const std::string ambiguous_commas = "x;y\n1,234;a\n12,345;b\n";
  check_input_error(ambiguous_commas, "", "ambiguous-number",
                    {"f.txt:2:1", "'1,234'", "decimal", "thousands"});
  BOOST_TEST(format_as_text(load_dataset_from_text(ambiguous_commas, "decimal: ','")) ==
             "x|y\n1.234|a\n12.345|b\n");
  BOOST_TEST(format_as_text(load_dataset_from_text(ambiguous_commas, "thousands: ','")) ==
             "x|y\n1234|a\n12345|b\n");
  BOOST_TEST(format_as_text(load_dataset_from_text(ambiguous_commas + "0,125;a\n")) ==
             "x|y\n1.234|a\n12.345|b\n0.125|a\n");
  check_input_error("x;z;y\n1.234;0,5;a\n12.345;1,5;b\n", "", "ambiguous-number", {"f.txt:2:1"});
  check_input_error("x;y\n1.5;a\n2,5;b\n", "", "inconsistent-number-format",
                    {"f.txt:3:1", "'2,5'"});
  std::string integer_rows = "x;y\n";
  for (int i = 0; i < 100; ++i) integer_rows += "7;a\n";
  check_input_error(integer_rows + "1,234;b\n", "", "ambiguous-number", {"f.txt:102:1"});
  BOOST_TEST(load_dataset_from_text(integer_rows + "1,5;b\n").features.get_view()(100, 0) == 1.5);
}

BOOST_AUTO_TEST_CASE(non_utf8_files_require_the_encoding_option) {
  const std::string gbk = "x,\xBA\xC3\xB9\xCF\n1,\xCA\xC7\n5,\xB7\xF1\n";
  check_input_error(gbk, "", "invalid-encoding", {"f.txt:1:", "encoding: gbk"});
  BOOST_TEST(format_as_text(load_dataset_from_text(gbk, "encoding: gbk")) ==
             "x|好瓜\n1|是\n5|否\n");
  const std::string utf16 = "\xFF\xFEx\0\t\0y\0\n\0\x31\0\t\0\x2F\x66\n\0"s;
  check_input_error(utf16, "", "invalid-encoding", {"encoding: utf-16"});
  BOOST_TEST(format_as_text(load_dataset_from_text(utf16, "encoding: utf-16")) == "x|y\n1|是\n");
  check_input_error(gbk, "encoding: klingon", "invalid-value", {"'klingon'"});
  check_input_error(gbk, "encoding: ascii", "invalid-encoding", {"f.txt:1:", "ascii"});
  std::string long_prefix = "x,y\n";
  for (int i = 0; i < 20'000; ++i) long_prefix += "7,a\n";
  check_input_error(long_prefix + "7,\xE9\n", "", "invalid-encoding",
                    {"f.txt:20002:2", "encoding: gbk"});
  check_input_error("PK\x03\x04...", "", "unsupported-format", {"workbook", "CSV"});
  check_input_error("", "", "empty-data", {"empty"});
  check_input_error("x,y\n", "", "empty-data", {"rows"});
}

std::string compress_gzip(const std::string& text) {
  const TemporaryDirectory temporary_directory;
  gzFile file = gzopen((temporary_directory / "z").c_str(), "wb1");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return read_file(temporary_directory / "z");
}

BOOST_AUTO_TEST_CASE(gzip_is_decompressed_and_truncation_is_rejected) {
  const std::string compressed = compress_gzip(clean_csv);
  BOOST_TEST(format_as_text(load_dataset_from_text(compressed)) == expected_table);
  check_input_error(compressed.substr(0, compressed.size() - 6), "", "corrupt-file", {"gzip"});
}

std::string make_random_decimal(melon::Random& random) {
  std::string text;
  for (uint64_t digit_count = 1 + random.below(random.below(4) == 0 ? 20 : 9); digit_count > 0;
       --digit_count) {
    text += static_cast<char>('0' + random.below(10));
  }
  if (random.below(4) != 0) text.insert(random.below(text.size() + 1), ".");
  if (random.below(20) == 0) text += "e-" + std::to_string(random.below(330));
  return random.below(2) == 0 ? text : "-" + text;
}

void for_each_simd_target(const std::function<void()>& action) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) { action(); }
  }
  hwy::SetSupportedTargetsForTest(0);
}

// The file spans several chunks, and chunk boundaries fall on line endings inside quotes.
BOOST_AUTO_TEST_CASE(long_files_match_strtod_at_any_thread_count) {
  melon::Random random(1);
  std::string text = "x,note,y\n";
  std::vector<double> numbers;
  std::vector<double> notes;
  for (size_t i = 0; i < 50'000; ++i) {
    const std::string number = make_random_decimal(random);
    numbers.push_back(std::strtod(number.c_str(), nullptr));
    notes.push_back(static_cast<double>(i < 2 ? i : random.below(2)));
    text += number + (notes.back() == 0 ? ",\"\n1,\"\"2,a\n\n3,b,\"\"\n\",a\n" : ",b,b\r\n");
  }
  std::vector<Hash> hashes;
  for (const auto& [thread_count, is_compressed] : {std::pair(1, false), {8, false}, {2, true}}) {
    const std::string bytes = is_compressed ? compress_gzip(text) : text;
    run_with_threads(thread_count, [&] {
      Dataset data = load_dataset_from_text(bytes);
      BOOST_TEST_REQUIRE(data.features.get_row_count() == numbers.size());
      BOOST_TEST(std::equal(numbers.begin(), numbers.end(), data.features.get_column(0).begin()));
      BOOST_TEST(std::equal(notes.begin(), notes.end(), data.features.get_column(1).begin()));
      hashes.push_back(data.hash);
    });
  }
  BOOST_TEST((hashes[0] == hashes[1] && hashes[1] == hashes[2]));
  for_each_simd_target([&] {
    BOOST_TEST(std::equal(numbers.begin(), numbers.end(),
                          load_dataset_from_text(text).features.get_cells()));
  });
  BOOST_TEST((load_dataset_from_text(text + "1,b,b\n").hash != hashes[0]));
  const auto line_count = std::ranges::count(text, '\n');
  check_input_error(text + "1.2.3,b,b\n", "", "invalid-number",
                    {format_text("f.txt:{}:1", line_count + 1), "'1.2.3'"});
}

// Quotes and separators occur in every SIMD lane, and on both sides of vector boundaries.
BOOST_AUTO_TEST_CASE(quoted_cells_round_trip) {
  melon::Random random(2);
  std::string text = "a,b,c,y\n";
  std::string expected = "a,b,c\n";
  for (size_t i = 0; i < 3000; ++i) {
    for (const char terminator : {',', ',', '\n'}) {
      std::string cell = "w" + std::string(random.below(70), 'x') + "y";
      const char inserted_character = ",,,,zzzzzzzz\"\n"[random.below(14)];
      cell.insert(1 + random.below(cell.size() - 1), 1, inserted_character);
      expected += cell + terminator;
      const bool is_quoted =
          inserted_character == ',' || inserted_character == '\n' || random.below(4) != 0;
      if (is_quoted && inserted_character == '"') cell.insert(cell.find('"'), "\"");
      text += is_quoted ? '"' + cell + "\"," : cell + ',';
    }
    text += i % 2 == 0 ? "\"p\"\r\n" : "q\n";
  }
  for_each_simd_target([&] {
    const Dataset data = load_dataset_from_text(text, "header: true, keep: [a, b, c]");
    BOOST_TEST((format_as_text(data.features.get_view()) == expected));
  });
}

BOOST_AUTO_TEST_CASE(malformed_numbers_are_rejected) {
  std::string text = "x,y\n";
  for (int i = 0; i < 30; ++i) text += "0.5,a\n";
  for (const std::string cell :
       {".", "-.", "--1", "1-", "1..2", "1/2", "1:2", "1e", "0x10", "+-1"}) {
    for_each_simd_target([&] {
      check_input_error(text + cell + ",b\n", "", "invalid-number",
                        {"f.txt:32:1", "'" + cell + "'"});
    });
  }
}

BOOST_AUTO_TEST_CASE(wide_files_store_each_cell_in_the_correct_column) {
  constexpr size_t column_count = 3000;
  std::string text;
  for (size_t i = 0; i < 70; ++i) {
    for (size_t j = 0; j < column_count; ++j) text += format_text("{}.5,", i * column_count + j);
    text += i % 2 == 0 ? "a\n" : "b\n";
  }
  const Dataset data = load_dataset_from_text(text);
  BOOST_TEST_REQUIRE(data.features.get_row_count() * data.features.get_column_count() ==
                     70 * column_count);
  size_t mismatch_count = 0;
  for (size_t k = 0; k < 70 * column_count; ++k) {
    mismatch_count +=
        data.features.get_view()(k / column_count, k % column_count) == static_cast<double>(k) + 0.5
            ? 0
            : 1;
  }
  BOOST_TEST(mismatch_count == 0);
}

BOOST_AUTO_TEST_SUITE_END()
