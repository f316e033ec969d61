// The LIBSVM format, whose rows are "label qid:3 index:value index:value # comment".
#pragma once

#include "input/formats/file_layout.hpp"

namespace melon::core {

// The functions of this format's FileFormat.
bool detect_libsvm(TextFile& file, size_t offset, const TrainingFileSchema* training_schema);
void read_libsvm_layout(TextFile& file, const FileOptions& options,
                        const TrainingFileSchema* training_schema, FileLayout& layout);
void update_libsvm_statistics(const TextBlock& block, const Record& record,
                              RowStatistics& statistics);
std::unique_ptr<RowSplitter> make_libsvm_splitter(TextBlock& block, const FileLayout& layout);

// Sets the columns to the label and the features from `first_index` to `last_index`, inclusive.
void set_libsvm_columns(FileLayout& layout, size_t first_index, size_t last_index);

}  // namespace melon::core
