#include "common/statistics/hold_out.hpp"

namespace melon::common {

HoldOutSplit make_hold_out_split(const Training& training, double fraction, Random random) {
  const size_t class_count = training.problem.classes;
  std::vector<std::vector<size_t>> strata(std::max<size_t>(class_count, 1));
  HoldOutSplit split{std::vector<double>(training.size()), std::vector<double>(training.size())};
  for (size_t i = 0; i < training.size(); ++i) {
    split.training_weights[i] = training.weight(i);
    if (training.weight(i) > 0) strata[class_count > 0 ? training.label(i) : 0].push_back(i);
  }
  double remaining_quota = 0.5;
  for (std::vector<size_t>& rows : strata) {
    random.shuffle(rows);
    remaining_quota += fraction * static_cast<double>(rows.size());
    while (remaining_quota >= 1 && rows.size() > 1) {
      std::swap(split.training_weights[rows.back()], split.validation_weights[rows.back()]);
      rows.pop_back();
      remaining_quota -= 1;
    }
  }
  return split;
}

}  // namespace melon::common
