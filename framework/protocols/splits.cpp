#include "protocols/splits.hpp"

#include <algorithm>
#include <cmath>

#include "protocols/split_methods.hpp"
#include "text/phrases.hpp"

namespace melon::core {

Splitter::Splitter(const Dataset& dataset, std::vector<RowIndex> rows, Protocol protocol,
                   uint64_t seed)
    : dataset_(&dataset), rows_(std::move(rows)), protocol_(std::move(protocol)), seed_(seed) {
  counts_ = protocol_.descriptor->split_method->count_splits(*this);
}

Split Splitter::make_split(size_t index) const {
  return protocol_.descriptor->split_method->make_split(*this, index / counts_.fold_count,
                                                        index % counts_.fold_count);
}

std::shared_ptr<const Assignment> Splitter::get_assignment(size_t repeat_index) const {
  const std::scoped_lock lock(mutex_);
  if (!cached_assignment_ || cached_repeat_index_ != repeat_index) {
    cached_assignment_ = std::make_shared<const Assignment>(
        protocol_.descriptor->split_method->assign_rows(*this, repeat_index));
    cached_repeat_index_ = repeat_index;
  }
  return cached_assignment_;
}

std::string Splitter::describe_protocol() const {
  std::string text = protocol_.descriptor->describe_splits(*this);
  if (protocol_.group) text += ", grouped by " + protocol_.group->text;
  if (protocol_.order) text += ", in the order of " + protocol_.order->text;
  if (counts_.repeat_count > 1) text += ", repeated " + format_count(counts_.repeat_count, "time");
  return text;
}

Split subsample_training_rows(const Dataset& dataset, Split split, double fraction, uint64_t seed) {
  if (fraction >= 1) return split;
  Random random(Random::at(seed, subsample_stream));
  const std::vector<uint32_t> strata = find_strata(dataset, split.training, true);
  std::vector<double> class_sizes(std::ranges::max(strata) + 1);
  for (const uint32_t stratum : strata) ++class_sizes[stratum];
  // A row's priority is its rank within its class divided by the class size, so the first rows
  // include one of every class.
  std::vector<double> seen_counts(class_sizes.size());
  std::vector<std::pair<double, RowIndex>> prioritized_rows;
  for (const uint32_t index : shuffle_and_sort_by_key(strata, random)) {
    prioritized_rows.emplace_back(seen_counts[strata[index]]++ / class_sizes[strata[index]],
                                  split.training[index]);
  }
  std::ranges::stable_sort(prioritized_rows, {}, &std::pair<double, RowIndex>::first);
  split.training.resize(std::max<size_t>(
      class_sizes.size(), std::llround(fraction * static_cast<double>(prioritized_rows.size()))));
  for (size_t i = 0; i < split.training.size(); ++i) split.training[i] = prioritized_rows[i].second;
  std::ranges::sort(split.training);
  return split;
}

}  // namespace melon::core
