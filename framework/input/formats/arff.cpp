#include "input/formats/arff.hpp"

#include <algorithm>
#include <utility>

#include "input/core/cell_parsing.hpp"
#include "input/formats/data_source.hpp"
#include "input/formats/row_splitter.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using DeclaredType = FileColumn::DeclaredType;

bool consume_character(const TextBlock& block, TextSpan& rest, char c) {
  skip_blanks(block, rest);
  if (!block[rest].starts_with(c)) return false;
  ++rest.begin;
  return true;
}

char unescape_character(char c) {
  if (c == 'n') return '\n';
  if (c == 'r') return '\r';
  return c == 't' ? '\t' : c;
}

// Consumes a name or value from `rest`: either quoted, or up to the first of `terminators`.
TextSpan consume_value(TextBlock& block, TextSpan& rest, std::string_view terminators) {
  skip_blanks(block, rest);
  char* text = block.get_text();
  const uint32_t begin = rest.begin;
  const char quote = text[begin];
  if (rest.size() == 0 || (quote != '\'' && quote != '"')) {
    // Fast path: the range '-' to '9' covers numeric characters and contains no terminator.
    const auto is_value_character = [&](char c) {
      return (c >= '-' && c <= '9') || !std::ranges::contains(terminators, c);
    };
    while (rest.begin < rest.end && is_value_character(text[rest.begin])) ++rest.begin;
    return {begin, rest.begin};
  }
  uint32_t write_offset = begin;
  for (uint32_t read_offset = begin + 1; read_offset < rest.end; ++read_offset) {
    if (text[read_offset] != quote) {
      text[write_offset++] =
          text[read_offset] == '\\' ? unescape_character(text[++read_offset]) : text[read_offset];
      continue;
    }
    rest.begin = read_offset + 1;
    if (block[{begin, write_offset}] == "?")
      write_offset = begin + quoted_question_mark_marker.copy(text + begin, 2);
    return {begin, write_offset};
  }
  block.throw_parse_error(begin, "invalid-quoting"_code,
                          "unclosed quote; add the closing quote on this line");
}

// Consumes the values of a dense row or a nominal attribute, up to a brace or a comment.
void consume_value_list(TextBlock& block, TextSpan& rest, std::vector<TextSpan>& values) {
  const bool has_commas = block[rest].contains(',');
  values.clear();
  for (skip_blanks(block, rest); rest.size() > 0; skip_blanks(block, rest)) {
    const char next = block[rest][0];
    if (next == '{' || next == '}' || next == '%' || values.size() > max_column_count) return;
    values.push_back(consume_value(block, rest, has_commas ? ",{}%\t" : " {}%\t"));
    consume_character(block, rest, ',');
  }
}

std::string decode_name(const TextBlock& block, TextSpan span) {
  if (block[span] == quoted_question_mark_marker) return "?";
  if (find_invalid_utf8(block[span]) != std::string_view::npos)
    throw_invalid_utf8_error(block.get_location(span.begin));
  return normalize_text(trim_spaces(block[span]));
}

FileColumn parse_attribute(TextBlock& block, TextSpan rest) {
  FileColumn column{.name = decode_name(block, consume_value(block, rest, " \t{"))};
  if (consume_character(block, rest, '{')) {
    column.declared_type = DeclaredType::nominal;
    std::vector<TextSpan> values;
    consume_value_list(block, rest, values);
    if (!consume_character(block, rest, '}'))
      block.throw_parse_error(rest.begin, "malformed-data"_code,
                              format_text("the nominal values of attribute {} have no closing '}}'",
                                          quote_text(column.name)));
    for (const TextSpan value : values) column.nominal_values.push_back(decode_name(block, value));
    return column;
  }
  const std::string type = to_ascii_lower(block[consume_value(block, rest, " \t%[(")]);
  if (type == "numeric" || type == "real" || type == "integer") {
    column.declared_type = DeclaredType::number;
  } else if (type == "string" || type == "date") {
    column.declared_type = type == "date" ? DeclaredType::date : DeclaredType::text;
  } else if (type == "relational") {
    block.throw_parse_error(rest.begin, "unsupported-format"_code,
                            format_text("attribute {} has the type relational (a nested table), "
                                        "which is not supported; flatten it first",
                                        quote_text(column.name)));
  } else {
    block.throw_parse_error(
        rest.begin, "malformed-data"_code,
        format_text("attribute {} has the unknown type {}; expected numeric, {{a, b}}, string or "
                    "date; an attribute name that contains spaces must be quoted",
                    quote_text(column.name), quote_text(type)));
  }
  return column;
}

// Consumes the part of a sparse row after the opening brace: "3 x, 7 y}".
void consume_sparse_cells(TextBlock& block, TextSpan& rest, TextSpan* cells, size_t column_count) {
  for (size_t min_index = 0; !consume_character(block, rest, '}');
       consume_character(block, rest, ',')) {
    size_t index = 0;
    const uint32_t begin = rest.begin;
    for (; rest.size() > 0 && is_digit(block[rest][0]) && index < column_count; ++rest.begin) {
      index = index * 10 + (block[rest][0] - '0');
    }
    if (rest.begin == begin || index < min_index || index >= column_count ||
        !is_blank(block.get_text()[rest.begin])) {
      block.throw_parse_error(begin, "malformed-data"_code,
                              format_text("invalid sparse row: expected {{index value, index "
                                          "value}} with strictly increasing indices from 0 to {}",
                                          column_count - 1));
    }
    cells[index] = consume_value(block, rest, ",}");
    min_index = index + 1;
  }
}

class ArffSplitter final : public SparseRowSplitter {
 public:
  ArffSplitter(TextBlock& block, const FileLayout& layout)
      : SparseRowSplitter(block, layout, ' ') {}

  void split(Record record, TextSpan* cells) override {
    const bool is_split = try_split_fast(record, cells);
    cells[layout_.columns.size()] = TextBlock::one_cell;
    if (!is_split) split_general(record.span, cells);
  }

 private:
  bool try_split_plain_sparse(TextSpan line, TextSpan* cells);
  void split_general(TextSpan line, TextSpan* cells);
};

// Fast path for a row that has only unquoted index-value pairs between its braces.
bool ArffSplitter::try_split_plain_sparse(TextSpan line, TextSpan* cells) {
  const char* text = block_.get_text();
  const TextSpan contents{line.begin + 1, line.end - 1};
  if (text[line.begin] != '{' || text[contents.end] != '}') return false;
  if (find_stop_character(text, contents.begin, {'\'', '"', '%', '}'}) != contents.end)
    return false;
  const size_t pair_count = split_into_tokens(contents, ',');
  std::ranges::copy(default_cells_, cells);
  size_t min_index = 0;
  return assign_sparse_pairs({tokens_.data(), pair_count}, min_index, cells) == pair_count;
}

void ArffSplitter::split_general(TextSpan line, TextSpan* cells) {
  if (try_split_plain_sparse(line, cells)) return;
  const size_t column_count = layout_.columns.size();
  TextSpan rest = line;
  if (consume_character(block_, rest, '{')) {
    std::ranges::copy(default_cells_, cells);
    consume_sparse_cells(block_, rest, cells, column_count);
    consume_character(block_, rest, ',');
  } else {
    consume_value_list(block_, rest, tokens_);
    if (tokens_.size() != column_count) throw_cell_count_error(line.begin, tokens_.size());
    std::ranges::copy(tokens_, cells);
  }
  if (consume_character(block_, rest, '{')) {
    cells[column_count] = consume_value(block_, rest, "}");
    if (!consume_character(block_, rest, '}'))
      block_.throw_parse_error(line.begin, "malformed-data"_code,
                               "the row weight has no closing '}'");
  }
  if (!consume_character(block_, rest, '%') && rest.size() > 0) {
    block_.throw_parse_error(line.begin, "malformed-data"_code,
                             format_text("unexpected text {} after the end of the row; remove it",
                                         quote_text(block_[rest])));
  }
}

}  // namespace

bool detect_arff(TextFile& file, size_t offset, const TrainingFileSchema* /*training_schema*/) {
  const std::string line = DetectionLineReader(file, offset).read_next().value_or("");
  const std::string prefix = to_ascii_lower(line.substr(0, 10));
  return prefix.starts_with("@relation") || prefix == "@attribute";
}

void read_arff_layout(TextFile& file, const FileOptions& /*options*/,
                      const TrainingFileSchema* /*training_schema*/, FileLayout& layout) {
  layout.has_header = true;
  TextBlock block;
  for (size_t line_count = 0; layout.columns.size() <= max_column_count; ++line_count) {
    const size_t begin = std::exchange(layout.data_offset, find_line_end(file, layout.data_offset));
    if (begin == layout.data_offset)
      throw InputError({file.get_name()}, "malformed-data"_code, "the ARFF file has no @data line");
    if (begin > max_line_bytes || line_count > 2 * max_column_count) {
      throw InputError({file.get_name()}, "limit-exceeded"_code,
                       "the ARFF header exceeds the limit of 64 MB or 2 million lines; check that "
                       "the file has a @data line");
    }
    block.load(file, begin, layout.data_offset);
    const std::optional<Record> line = RecordScanner(block, layout).read_next();
    if (!line) continue;
    TextSpan rest = line->span;
    const std::string keyword = to_ascii_lower(block[consume_value(block, rest, " \t%")]);
    if (keyword == "@attribute") {
      layout.columns.push_back(parse_attribute(block, rest));
    } else if (keyword == "@data") {
      if (layout.columns.empty())
        block.throw_parse_error(rest.begin, "malformed-data"_code,
                                "expected at least one @attribute line before @data");
      return;
    } else if (keyword != "@relation") {
      block.throw_parse_error(
          rest.begin, "malformed-data"_code,
          format_text(
              "expected @relation, @attribute or @data, got {}; a comment must start with %",
              quote_text(keyword)));
    }
  }
}

void update_arff_statistics(const TextBlock& block, const Record& record,
                            RowStatistics& statistics) {
  if (record.is_plain || statistics.has_weights) return;
  statistics.has_weights = trim_spaces(block[record.span]).find('{', 1) != std::string_view::npos;
}

std::unique_ptr<RowSplitter> make_arff_splitter(TextBlock& block, const FileLayout& layout) {
  return std::make_unique<ArffSplitter>(block, layout);
}

}  // namespace melon::core
