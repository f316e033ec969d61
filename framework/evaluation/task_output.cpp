#include "evaluation/task_output.hpp"

#include <algorithm>

namespace melon::core {

FitRequirements OutputRequest::combine_requirements() const {
  // Staged errors and training scores predict the training rows.
  FitRequirements combined{.needs_training_table = (mask & staged_errors_output) != 0 ||
                                                   (mask >> first_training_score_bit) != 0};
  for (const TaskOutput* output : task_outputs) {
    const FitRequirements& requirements = output->requirements;
    combined.needs_training_table |= requirements.needs_training_table;
    combined.predicts_new_rows |= requirements.predicts_new_rows;
    combined.described_member_count =
        std::max(combined.described_member_count, requirements.described_member_count);
  }
  return combined;
}

}  // namespace melon::core
