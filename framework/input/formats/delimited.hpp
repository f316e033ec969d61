// Delimited text, such as CSV and TSV. delimited_layout.cpp detects the separator and the header.
#pragma once

#include "input/formats/record_scanner.hpp"

namespace melon::core {

// The functions of this format's FileFormat.
void read_delimited_layout(TextFile& file, const FileOptions& options,
                           const TrainingFileSchema* training_schema, FileLayout& layout);
std::unique_ptr<RowSplitter> make_delimited_splitter(TextBlock& block, const FileLayout& layout);

// Splits `record` into any number of cells. Returns false if text follows a closing quote.
bool split_delimited(TextBlock& block, Record record, std::string_view separator,
                     std::vector<TextSpan>& cells);
// True if `separator` is one of those that are detected automatically.
bool is_detectable_separator(std::string_view separator);

}  // namespace melon::core
