#include "input/formats/libsvm.hpp"

#include <algorithm>

#include "input/core/cell_parsing.hpp"
#include "input/formats/data_source.hpp"
#include "input/formats/row_splitter.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// What follows the label in LIBSVM's "label index:value ...". An all-zero row has no pairs.
enum class PairKind { none, present, time_like, invalid };

// Returns the tokens before any comment. Only the first `max_bytes` of a long line are used.
std::vector<std::string> tokenize_line_prefix(std::string_view line) {
  constexpr size_t max_bytes = 4096;
  if (line.size() > max_bytes)
    line = line.substr(0, std::min(line.find_last_of(" \t", max_bytes), max_bytes));
  std::string text(line.substr(0, line.find('#')));
  std::ranges::replace(text, '\t', ' ');
  std::vector<std::string> tokens = split_string(text, ' ');
  std::erase(tokens, "");
  return tokens;
}

// True if `token` could be hours:minutes or minutes:seconds.
bool is_time_like(const std::string& token) {
  const auto is_below_60 = [](std::string_view part) {
    return std::ranges::all_of(part, is_digit) && parse_number(part).value_or(60) < 60;
  };
  const size_t colon = token.find(':');
  return colon + 3 == token.size() && is_below_60(token.substr(0, colon)) &&
         is_below_60(token.substr(colon + 1));
}

bool is_index_value_pair(const std::string& token) {
  const std::vector<std::string> parts = split_string(token, ':');
  if (parts.size() != 2 || parts[1].find_first_of(",;|") != std::string::npos) return false;
  // An index is never zero-padded, unlike the hour in 08:30.
  return parts[0] == "qid" || parts[0] == "0" || (parse_number(parts[0]) && parts[0][0] != '0');
}

bool has_dense_row_prefix(const std::vector<std::string>& tokens) {
  if (tokens.size() < 3) return false;
  return (tokens[1].starts_with("0:") && tokens[2].starts_with("1:")) ||
         (tokens[1].starts_with("1:") && tokens[2].starts_with("2:"));
}

PairKind classify_pairs(const std::vector<std::string>& tokens, bool is_label_optional) {
  if (tokens.empty()) return PairKind::invalid;
  const bool has_label = !is_label_optional || !tokens[0].contains(':');
  const auto first_pair = tokens.begin() + (has_label ? 1 : 0);
  if (has_label && !parse_any_number(tokens[0])) return PairKind::invalid;
  if (!std::all_of(first_pair, tokens.end(), is_index_value_pair)) return PairKind::invalid;
  if (first_pair == tokens.end()) return PairKind::none;
  const bool are_all_times =
      std::all_of(first_pair, tokens.end(), is_time_like) && !has_dense_row_prefix(tokens);
  return are_all_times ? PairKind::time_like : PairKind::present;
}

// Before its rows are scanned, a LIBSVM file has only the label column.
bool has_libsvm_names(const TrainingFileSchema* training_schema) {
  if (training_schema == nullptr) return false;
  const std::vector<std::string>& names = training_schema->names;
  return names[0] == "label" && (names.size() == 1 || names[1] == "x0" || names[1] == "x1");
}

// Consumes "index:" from the front of `pair`.
std::optional<size_t> consume_index(std::string_view& pair) {
  constexpr size_t max_digit_count = 18;
  size_t index = 0;
  size_t digit_count = 0;
  for (; digit_count < pair.size() && is_digit(pair[digit_count]); ++digit_count) {
    index = index * 10 + (pair[digit_count] - '0');
  }
  if (digit_count == 0 || digit_count > max_digit_count || digit_count + 1 >= pair.size() ||
      pair[digit_count] != ':') {
    return {};
  }
  pair.remove_prefix(digit_count + 1);
  return index;
}

class LibsvmSplitter final : public SparseRowSplitter {
 public:
  LibsvmSplitter(TextBlock& block, const FileLayout& layout)
      : SparseRowSplitter(block, layout, ':') {}

  void split(Record record, TextSpan* cells) override;
};

void LibsvmSplitter::split(Record record, TextSpan* cells) {
  char* text = block_.get_text();
  TextSpan line = record.span;
  if (!record.is_plain) {
    line.end = std::find(text + line.begin, text + line.end, '#') - text;
    std::replace(text + line.begin, text + line.end, '\t', ' ');
  }
  skip_blanks(block_, line);
  const size_t token_count = split_into_tokens(line, ' ');

  std::ranges::copy(default_cells_, cells);
  const bool has_label = !block_[tokens_[0]].contains(':');
  if (has_label) cells[0] = tokens_[0];
  size_t min_index = layout_.first_index;
  for (size_t i = has_label ? 1 : 0; i < token_count; ++i) {
    i += assign_sparse_pairs({&tokens_[i], token_count - i}, min_index, cells);
    if (i == token_count) break;
    std::string_view pair = block_[tokens_[i]];
    if (pair.empty() || pair.starts_with("qid:")) continue;
    const std::optional<size_t> index = consume_index(pair);
    if (!index) {
      block_.throw_parse_error(
          line.begin, "malformed-data"_code,
          format_text(
              "expected a LIBSVM index:value pair, got {}; correct it, or set `format: delimited`",
              quote_text(pair)));
    }
    if (*index == 0 && min_index == layout_.first_index) continue;  // the model has no column 0
    if (*index < min_index) {
      block_.throw_parse_error(
          line.begin, "malformed-data"_code,
          format_text(
              "LIBSVM feature indices must be strictly increasing: expected index >= {}, got {}",
              min_index, *index));
    }
    min_index = *index + 1;  // the index is above the model's last column, so it is ignored
  }
}

}  // namespace

bool detect_libsvm(TextFile& file, size_t offset, const TrainingFileSchema* training_schema) {
  const bool is_training_libsvm = has_libsvm_names(training_schema);
  std::optional<size_t> first_ambiguous_offset;  // of a line such as "1 12:30"
  size_t min_token_count = SIZE_MAX;
  size_t max_token_count = 0;
  DetectionLineReader lines(file, offset);
  while (const std::optional<std::string> line = lines.read_next()) {
    const std::vector<std::string> tokens = tokenize_line_prefix(*line);
    const PairKind pair_kind = classify_pairs(tokens, is_training_libsvm);
    if (pair_kind == PairKind::invalid) return false;
    if (pair_kind == PairKind::time_like && !first_ambiguous_offset)
      first_ambiguous_offset = lines.get_line_offset();
    // In a delimited file, all rows have the same token count.
    min_token_count = std::min(min_token_count, tokens.size());
    max_token_count = std::max(max_token_count, tokens.size());
    if (pair_kind == PairKind::present ||
        (first_ambiguous_offset && (is_training_libsvm || min_token_count < max_token_count)))
      return true;
  }
  if (!first_ambiguous_offset || training_schema != nullptr) return false;
  throw InputError(file.get_location(*first_ambiguous_offset), "ambiguous-format"_code,
                   "cannot detect the file format: a cell such as 12:30 can be a time or a LIBSVM "
                   "index:value pair; set `format: delimited` or `format: libsvm`");
}

void read_libsvm_layout(TextFile& /*file*/, const FileOptions& /*options*/,
                        const TrainingFileSchema* /*training_schema*/, FileLayout& layout) {
  set_libsvm_columns(layout, 1, 0);
}

void update_libsvm_statistics(const TextBlock& block, const Record& record,
                              RowStatistics& statistics) {
  std::string_view row = block[record.span];
  row = row.substr(0, row.find('#'));
  const auto parse_index_before = [&](size_t colon) -> std::optional<size_t> {
    if (colon == std::string_view::npos) return {};
    while (colon > 0 && is_digit(row[colon - 1])) --colon;
    std::string_view pair = row.substr(colon);
    return consume_index(pair);
  };
  const size_t colon = row.find(':');
  std::optional<size_t> first_index = parse_index_before(colon);
  if (!first_index) first_index = parse_index_before(row.find(':', colon + 1));
  const std::optional<size_t> last_index = parse_index_before(row.rfind(':'));
  if (!first_index || !last_index) return;
  const size_t offset = block.to_file_offset(record.span.begin);
  statistics.merge(*first_index == 0 ? RowStatistics{1, offset, *last_index}
                                     : RowStatistics{.last_index = *last_index});
}

std::unique_ptr<RowSplitter> make_libsvm_splitter(TextBlock& block, const FileLayout& layout) {
  return std::make_unique<LibsvmSplitter>(block, layout);
}

void set_libsvm_columns(FileLayout& layout, size_t first_index, size_t last_index) {
  layout.first_index = first_index;
  layout.columns = {{.name = "label"}};
  for (size_t index = first_index; index <= last_index; ++index) {
    layout.columns.push_back(
        {.name = format_text("x{}", index), .declared_type = FileColumn::DeclaredType::number});
  }
}

}  // namespace melon::core
