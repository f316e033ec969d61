#include "protocols/split_methods.hpp"

#include <algorithm>
#include <functional>
#include <melon/status.hpp>

#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr uint32_t held_out_part = 1;

SplitUnits find_units(const Splitter& splitter) {
  return find_split_units(splitter.get_dataset(), splitter.get_rows(),
                          splitter.get_protocol().group.has_value());
}

std::vector<uint32_t> find_row_strata(const Splitter& splitter) {
  return find_strata(splitter.get_dataset(), splitter.get_rows(), splitter.get_protocol().stratify);
}

Random make_random(const Splitter& splitter, uint64_t stream, size_t repeat_index) {
  return Random(Random::at(Random::at(splitter.get_seed(), stream), repeat_index));
}

std::string describe_unit(const Protocol& protocol) {
  return protocol.group ? format_text("distinct values of '{}'", protocol.group->text) : "rows";
}

// Returns the number of rows or groups. Throws Error if there are fewer than 2.
size_t count_units(const Splitter& splitter) {
  const Protocol& protocol = splitter.get_protocol();
  const size_t unit_count =
      protocol.group ? find_units(splitter).count : splitter.get_rows().size();
  if (unit_count < 2) {
    throw Error(format_text("protocol '{}' requires at least 2 {}, got {}", protocol.get_name(),
                            describe_unit(protocol), unit_count));
  }
  return unit_count;
}

SplitCounts count_fixed_splits(const Splitter&) { return {}; }

SplitCounts count_repeated_splits(const Splitter& splitter) {
  count_units(splitter);
  return {.repeat_count = splitter.get_protocol().repeat_count};
}

SplitCounts count_leave_one_out_splits(const Splitter& splitter) {
  return {.fold_count = count_units(splitter)};
}

SplitCounts count_kfold_splits(const Splitter& splitter) {
  const Protocol& protocol = splitter.get_protocol();
  if (const size_t unit_count = count_units(splitter); protocol.fold_count > unit_count) {
    throw Error(
        format_text("'folds' is {0}, which requires at least {0} {1}, got {2}; reduce 'folds'",
                    protocol.fold_count, describe_unit(protocol), unit_count));
  }
  return {protocol.fold_count, protocol.repeat_count};
}

SplitCounts count_forward_splits(const Splitter& splitter) {
  count_units(splitter);
  splitter.get_assignment(0);  // throws if there are too few distinct times
  return {.fold_count = splitter.get_protocol().fold_count};
}

Assignment assign_kfold_rows(const Splitter& splitter, size_t repeat_index) {
  const Protocol& protocol = splitter.get_protocol();
  const Random random = make_random(splitter, assignment_stream, repeat_index);
  const std::vector<uint32_t> strata = find_row_strata(splitter);
  return protocol.group
             ? assign_groups_to_folds(find_units(splitter), strata, protocol.fold_count, random)
             : assign_rows_to_folds(strata, protocol.fold_count, random);
}

Assignment assign_holdout_rows(const Splitter& splitter, size_t repeat_index) {
  return assign_holdout(find_units(splitter), find_row_strata(splitter),
                        splitter.get_protocol().test_fraction,
                        make_random(splitter, assignment_stream, repeat_index));
}

Assignment assign_leave_one_out_rows(const Splitter& splitter, size_t) {
  return find_units(splitter).unit_by_row;
}

// Without an `order` column, a row's time is its index.
Assignment assign_forward_rows(const Splitter& splitter, size_t) {
  const Protocol& protocol = splitter.get_protocol();
  const std::vector<RowIndex>& rows = splitter.get_rows();
  return assign_time_blocks(protocol.order ? gather_rows(splitter.get_dataset().order, rows)
                                           : std::vector<double>(rows.begin(), rows.end()),
                            protocol.fold_count);
}

// Tests on the rows of `test_part`, and trains on each part for which is_training_part(part,
// test_part) is true.
template <class Predicate = std::not_equal_to<>>
Split partition_rows(const Splitter& splitter, size_t repeat_index, size_t test_part,
                     Predicate is_training_part = {}) {
  const std::vector<RowIndex>& rows = splitter.get_rows();
  const std::shared_ptr<const Assignment> assignment = splitter.get_assignment(repeat_index);
  // Branch-free, because a row's part is unpredictable: each row is written to both lists, and only
  // the matching list advances.
  const auto test_row_count = static_cast<size_t>(std::ranges::count(*assignment, test_part));
  Split split{std::vector<RowIndex>(rows.size() - test_row_count + 1),
              {},
              std::vector<RowIndex>(test_row_count + 1)};
  size_t training_size = 0;
  size_t test_size = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t part = (*assignment)[i];
    split.training[training_size] = split.test[test_size] = rows[i];
    test_size += part == test_part ? 1 : 0;
    training_size += is_training_part(part, test_part) ? 1 : 0;
  }
  split.training.resize(training_size);
  split.test.resize(test_size);
  return split;
}

// The test rows are the rows that were not drawn.
Split draw_bootstrap_sample(const std::vector<RowIndex>& rows, Random& random) {
  std::vector<double> draw_counts(rows.size());
  for (size_t draw = 0; draw < rows.size(); ++draw) ++draw_counts[random.below(rows.size())];
  Split split;
  for (size_t i = 0; i < rows.size(); ++i) {
    (draw_counts[i] > 0 ? split.training : split.test).push_back(rows[i]);
    if (draw_counts[i] > 0) split.draw_counts.push_back(draw_counts[i]);
  }
  return split;
}

Split make_fixed_split(const Splitter& splitter, size_t, size_t) {
  const ScoredRows scored_rows = splitter.get_protocol().descriptor->scored_rows;
  const std::vector<RowIndex>& rows = splitter.get_rows();
  if (scored_rows == ScoredRows::test_file) return {rows, {}, splitter.get_dataset().test_rows};
  if (scored_rows == ScoredRows::validation)
    return {rows, {}, splitter.get_dataset().validation_rows};
  return {rows, {}, rows};
}

Split make_fold_split(const Splitter& splitter, size_t repeat_index, size_t fold_index) {
  return partition_rows(splitter, repeat_index, fold_index);
}

Split make_holdout_split(const Splitter& splitter, size_t repeat_index, size_t) {
  return partition_rows(splitter, repeat_index, held_out_part);
}

Split make_forward_split(const Splitter& splitter, size_t repeat_index, size_t fold_index) {
  return partition_rows(splitter, repeat_index, fold_index + 1, std::less());
}

Split make_bootstrap_split(const Splitter& splitter, size_t repeat_index, size_t) {
  Random random = make_random(splitter, bootstrap_stream, repeat_index);
  Split split;
  // Redraw if every row is drawn, which can happen in a tiny table and leaves no test rows.
  while (split.test.empty()) split = draw_bootstrap_sample(splitter.get_rows(), random);
  return split;
}

Split make_bootstrap_holdout_split(const Splitter& splitter, size_t repeat_index, size_t) {
  Split holdout = partition_rows(splitter, 0, held_out_part);
  Random random = make_random(splitter, bootstrap_stream, repeat_index);
  Split split = draw_bootstrap_sample(holdout.training, random);
  split.test = std::move(holdout.test);
  return split;
}

}  // namespace

const SplitMethod fixed_split_method{count_fixed_splits, nullptr, make_fixed_split};
const SplitMethod kfold_split_method{count_kfold_splits, assign_kfold_rows, make_fold_split};
const SplitMethod holdout_split_method{count_repeated_splits, assign_holdout_rows,
                                       make_holdout_split};
const SplitMethod leave_one_out_split_method{count_leave_one_out_splits, assign_leave_one_out_rows,
                                             make_fold_split};
const SplitMethod bootstrap_split_method{count_repeated_splits, nullptr, make_bootstrap_split};
const SplitMethod forward_split_method{count_forward_splits, assign_forward_rows,
                                       make_forward_split};
const SplitMethod bootstrap_holdout_split_method{count_repeated_splits, assign_holdout_rows,
                                                 make_bootstrap_holdout_split};

}  // namespace melon::core
