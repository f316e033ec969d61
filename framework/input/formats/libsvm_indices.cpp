#include "input/formats/libsvm_indices.hpp"

#include <algorithm>
#include <cmath>

#include "input/formats/libsvm.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

[[noreturn]] void throw_index_base_error(const SourceLocation& location, const std::string& cause) {
  throw InputError(location, "index-base-mismatch"_code,
                   format_text("{}; if one file is 0-based and the other is 1-based, set "
                               "`renumber: true`; if both are 0-based, set `renumber: false`",
                               cause));
}

}  // namespace

double compute_index_0_row_fraction(const DataSource& source) {
  // The + 1 keeps the fraction below 1: a feature that is never 0 in training may be 0 in another
  // file.
  return static_cast<double>(source.row_statistics.index_0_row_count) /
         static_cast<double>(source.row_count + 1);
}

void validate_index_base(const TrainingIndexRange& training, const DataSource& other,
                         size_t row_count) {
  constexpr double significance_level = 1e-4;
  const RowStatistics& statistics = other.row_statistics;
  if (other.options.renumber.has_value() || statistics.get_index_base() == training.first_index)
    return;
  if (statistics.get_index_base() == 0) {
    throw_index_base_error(other.file.get_location(statistics.first_index_0_offset),
                           "this row has index 0, which does not occur in the training file");
  }
  if (statistics.last_index > training.last_index) {
    throw_index_base_error(
        {other.file.get_name()},
        format_text(
            "the indices range from 1 to {} in this file, but from 0 to {} in the training file",
            statistics.last_index, training.last_index));
  }
  if (std::pow(1 - training.index_0_row_fraction, row_count) < significance_level) {
    throw_index_base_error({other.file.get_name()},
                           format_text("index 0 is frequent in the training file, but occurs in "
                                       "none of the {} rows of this file",
                                       row_count));
  }
}

void unify_libsvm_columns(std::span<DataSource* const> sources) {
  const DataSource& training = *sources.front();
  const TrainingIndexRange indices{training.row_statistics.get_index_base(),
                                   training.row_statistics.last_index,
                                   compute_index_0_row_fraction(training)};
  const bool should_renumber = training.options.renumber == true;
  size_t first_index = indices.first_index;
  for (const DataSource* source : sources) {
    validate_index_base(indices, *source, source->row_count);
    if (!should_renumber)
      first_index = std::min(first_index, source->row_statistics.get_index_base());
  }
  const auto get_index_base = [&](const DataSource& source) {
    return should_renumber ? source.row_statistics.get_index_base() : first_index;
  };
  size_t last_index = 0;
  for (const DataSource* source : sources) {
    const size_t index_base = get_index_base(*source);
    if (source->row_statistics.last_index >= index_base)
      last_index =
          std::max(last_index, source->row_statistics.last_index - index_base + first_index);
  }
  for (DataSource* source : sources) {
    set_libsvm_columns(source->layout, first_index, last_index);
    source->layout.first_index = get_index_base(*source);
  }
}

}  // namespace melon::core
