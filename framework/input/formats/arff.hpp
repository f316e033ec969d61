// Weka's ARFF format: a header of @attribute lines followed by dense or sparse rows.
#pragma once

#include "input/formats/file_layout.hpp"

namespace melon::core {

// The functions of this format's FileFormat.
bool detect_arff(TextFile& file, size_t offset, const TrainingFileSchema* training_schema);
void read_arff_layout(TextFile& file, const FileOptions& options,
                      const TrainingFileSchema* training_schema, FileLayout& layout);
void update_arff_statistics(const TextBlock& block, const Record& record,
                            RowStatistics& statistics);
std::unique_ptr<RowSplitter> make_arff_splitter(TextBlock& block, const FileLayout& layout);

}  // namespace melon::core
