#include "protocols/row_assignment.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <melon/status.hpp>
#include <numeric>

#include "text/format.hpp"

namespace melon::core {

SplitUnits find_split_units(const Dataset& dataset, const std::vector<RowIndex>& rows,
                            bool is_grouped) {
  SplitUnits units{rows.size(), std::vector<uint32_t>(rows.size())};
  std::ranges::iota(units.unit_by_row, 0);
  if (!is_grouped) return units;
  units.unit_by_row = gather_rows(dataset.groups, rows);
  std::vector<uint32_t> unit_by_code(std::ranges::max(units.unit_by_row) + 1);
  for (const uint32_t code : units.unit_by_row) unit_by_code[code] = 1;
  units.count = std::ranges::fold_left(unit_by_code, size_t{0}, std::plus());
  std::exclusive_scan(unit_by_code.begin(), unit_by_code.end(), unit_by_code.begin(), 0);
  for (uint32_t& code : units.unit_by_row) code = unit_by_code[code];
  return units;
}

std::vector<uint32_t> find_strata(const Dataset& dataset, const std::vector<RowIndex>& rows,
                                  bool stratify) {
  std::vector<uint32_t> strata(rows.size());
  if (!stratify || dataset.task_type != MELON_CLASSIFICATION) return strata;
  std::vector<uint32_t> stratum_by_class(dataset.classes.size(), UINT32_MAX);
  uint32_t stratum_count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    uint32_t& stratum = stratum_by_class[static_cast<size_t>(dataset.targets[rows[i]])];
    if (stratum == UINT32_MAX) stratum = stratum_count++;
    strata[i] = stratum;
  }
  return strata;
}

std::vector<uint32_t> shuffle_and_sort_by_key(const std::vector<uint32_t>& keys, Random& random) {
  std::vector<uint32_t> shuffled(keys.size());
  std::ranges::iota(shuffled, 0);
  random.shuffle(shuffled);
  std::vector<size_t> next_offsets(std::ranges::max(keys) + 1);
  for (const uint32_t key : keys) ++next_offsets[key];
  std::exclusive_scan(next_offsets.begin(), next_offsets.end(), next_offsets.begin(), size_t{0});
  std::vector<uint32_t> ordered(keys.size());
  for (const uint32_t index : shuffled) ordered[next_offsets[keys[index]]++] = index;
  return ordered;
}

Assignment assign_rows_to_folds(const std::vector<uint32_t>& strata, size_t fold_count,
                                Random random) {
  Assignment fold_by_row(strata.size());
  uint32_t next_fold = 0;
  for (const uint32_t index : shuffle_and_sort_by_key(strata, random)) {
    fold_by_row[index] = next_fold;
    next_fold = next_fold + 1 == fold_count ? 0 : next_fold + 1;
  }
  return fold_by_row;
}

Assignment assign_groups_to_folds(const SplitUnits& units, const std::vector<uint32_t>& strata,
                                  size_t fold_count, Random random) {
  const size_t class_count = std::ranges::max(strata) + 1;
  std::vector<std::vector<uint32_t>> strata_by_unit(units.count);
  std::vector<double> class_sizes(class_count);
  for (size_t i = 0; i < strata.size(); ++i) {
    strata_by_unit[units.unit_by_row[i]].push_back(strata[i]);
    ++class_sizes[strata[i]];
  }
  // Sizes are bucketed by powers of two; an exact order would make every repeat identical.
  std::vector<uint32_t> size_buckets(units.count);
  for (size_t unit = 0; unit < units.count; ++unit)
    size_buckets[unit] = std::countl_zero(strata_by_unit[unit].size());

  std::vector<double> fold_class_counts(fold_count * class_count);
  std::vector<size_t> fold_sizes(fold_count);
  std::vector<uint32_t> fold_by_unit(units.count);
  for (const uint32_t unit : shuffle_and_sort_by_key(size_buckets, random)) {
    std::pair<double, size_t> min_cost{HUGE_VAL, 0};
    for (uint32_t fold = 0; fold < fold_count; ++fold) {
      double cost = 0;
      for (const uint32_t k : strata_by_unit[unit])
        cost += fold_class_counts[fold * class_count + k] / (class_sizes[k] * class_sizes[k]);
      if (std::pair(cost, fold_sizes[fold]) < min_cost) {
        min_cost = {cost, fold_sizes[fold]};
        fold_by_unit[unit] = fold;
      }
    }
    for (const uint32_t k : strata_by_unit[unit])
      ++fold_class_counts[fold_by_unit[unit] * class_count + k];
    fold_sizes[fold_by_unit[unit]] += strata_by_unit[unit].size();
  }
  return gather_rows(fold_by_unit, units.unit_by_row);
}

Assignment assign_holdout(const SplitUnits& units, const std::vector<uint32_t>& strata,
                          double fraction, Random random) {
  std::vector<uint64_t> unit_sizes(units.count);
  std::vector<uint32_t> stratum_by_unit(units.count);
  for (size_t i = 0; i < strata.size(); ++i) {
    ++unit_sizes[units.unit_by_row[i]];
    stratum_by_unit[units.unit_by_row[i]] = strata[i];
  }
  const uint64_t row_count = strata.size();
  const auto requested_row_count = std::clamp<uint64_t>(
      std::llround(fraction * static_cast<double>(row_count)), 1, row_count - 1);
  const std::vector<uint32_t> order = shuffle_and_sort_by_key(stratum_by_unit, random);
  std::vector<uint32_t> is_held_out(units.count);
  uint64_t seen_row_count = 0;
  uint64_t held_out_row_count = 0;
  for (const uint32_t unit : order) {
    seen_row_count += unit_sizes[unit];
    if ((2 * held_out_row_count + unit_sizes[unit]) * row_count >
        2 * seen_row_count * requested_row_count)
      continue;
    is_held_out[unit] = 1;
    held_out_row_count += unit_sizes[unit];
  }
  if (held_out_row_count == 0) is_held_out[order.back()] = 1;
  if (held_out_row_count == row_count) is_held_out[order.front()] = 0;
  return gather_rows(is_held_out, units.unit_by_row);
}

Assignment assign_time_blocks(const std::vector<double>& times, size_t fold_count) {
  std::vector<uint32_t> order(times.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) { return times[a] < times[b]; });
  std::vector<size_t> time_boundaries;
  for (size_t i = 1; i < order.size(); ++i) {
    if (times[order[i]] > times[order[i - 1]]) time_boundaries.push_back(i);
  }
  if (time_boundaries.size() < fold_count) {
    throw Error(format_text(
        "'folds' is {}, which requires at least {} distinct time values, got {}; reduce 'folds'",
        fold_count, fold_count + 1, time_boundaries.size() + 1));
  }
  Assignment block_by_row(times.size());
  auto next_boundary = time_boundaries.begin();
  std::vector<size_t> block_starts;
  for (size_t remaining_fold_count = fold_count; remaining_fold_count > 0; --remaining_fold_count) {
    const size_t ideal_start =
        times.size() - remaining_fold_count * (times.size() / (fold_count + 1));
    next_boundary = std::lower_bound(
        next_boundary, time_boundaries.end() - static_cast<std::ptrdiff_t>(remaining_fold_count),
        ideal_start);
    block_starts.push_back(*next_boundary++);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    block_by_row[order[i]] = std::ranges::upper_bound(block_starts, i) - block_starts.begin();
  }
  return block_by_row;
}

}  // namespace melon::core
