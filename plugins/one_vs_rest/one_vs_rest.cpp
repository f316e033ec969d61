// Fits one binary model per class against all other classes, and predicts the class with the
// highest score.
#include <algorithm>
#include <melon/plugin.hpp>

#include "common/statistics/classes.hpp"

namespace {

class OneVsRest {
 public:
  static constexpr auto summary = "One binary classifier per class, against all other classes";

  void parameters(melon::Parameters& declare) {
    declare(base_, {.name = "base",
                    .default_value = "linear_svm",
                    .help = "Binary classifier to fit for each class"});
  }

  melon_capabilities capabilities() const {
    return base_.capabilities() &
           (MELON_CLASSIFICATION | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL |
            MELON_VALIDATION_ROWS | MELON_PROBABILITIES | MELON_SCALE_SENSITIVE);
  }

  void fit(melon::Context context, const melon::Training& training) {
    present_classes_ = melon::common::find_present_classes(training);
    has_probabilities_ = (base_.capabilities() & MELON_PROBABILITIES) != 0;
    members_.resize(present_classes_.size());
    context.parallel_for(present_classes_.size(), [&](size_t m) {
      melon::Training binary_training = training;
      binary_training.problem = make_binary_problem(training.problem);
      const std::vector<double> targets = make_binary_targets(training, present_classes_[m]);
      binary_training.targets = targets;
      std::vector<double> validation_targets;
      if (binary_training.validation) {
        binary_training.validation->targets = validation_targets =
            make_binary_targets(*training.validation, present_classes_[m]);
      }
      members_[m] = base_.fit(context, binary_training, present_classes_[m]);
    });
    class_count_ = training.problem.classes;
  }

  void predict(melon::Context context, melon::Table table, melon::Prediction prediction) const {
    const size_t row_count = table.rows();
    std::vector<double> score_buffer(prediction.scores.empty() ? row_count * class_count_ : 0);
    if (prediction.scores.empty()) prediction.scores = score_buffer;
    // A class absent from the training rows must never be predicted.
    std::ranges::fill(prediction.scores,
                      has_probabilities_ ? 0 : std::numeric_limits<double>::lowest());
    context.parallel_for(members_.size(), [&](size_t m) {
      std::vector<double> values(row_count);
      std::vector<double> scores(2 * row_count);
      members_[m].predict(context, table, {values, scores});
      std::copy_n(&scores[row_count], row_count, &prediction.score(0, present_classes_[m]));
    });
    if (has_probabilities_) normalize_scores(prediction);
    melon::common::compute_argmax_classes(prediction.scores, prediction.values);
  }

  void describe(melon::Context context, melon::Description& description) const {
    for (size_t m = 0; m < members_.size(); ++m) {
      description.member({.model = members_[m].describe(context), .of_class = present_classes_[m]});
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_count_, has_probabilities_, present_classes_, members_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(class_count_ == problem.classes &&
                          present_classes_.size() == members_.size() && !present_classes_.empty());
    for (size_t m = 0; m < members_.size(); ++m) {
      melon::require_intact(present_classes_[m] < class_count_ &&
                            members_[m].problem() == make_binary_problem(problem));
    }
  }

 private:
  static melon::Problem make_binary_problem(const melon::Problem& problem) {
    return {MELON_CLASSIFICATION, problem.columns, 2, 1};
  }

  static std::vector<double> make_binary_targets(const melon::Rows& rows, size_t k) {
    std::vector<double> targets(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) targets[i] = rows.label(i) == k ? 1 : 0;
    return targets;
  }

  void normalize_scores(melon::Prediction prediction) const {
    for (size_t i = 0; i < prediction.values.size(); ++i) {
      double total = 0;
      for (const size_t k : present_classes_) total += prediction.score(i, k);
      for (const size_t k : present_classes_) {
        prediction.score(i, k) = total > 0 ? prediction.score(i, k) / total
                                           : 1 / static_cast<double>(present_classes_.size());
      }
    }
  }

  melon::Child base_;
  size_t class_count_ = 0;
  bool has_probabilities_ = false;
  std::vector<size_t> present_classes_;  // the classes in the training rows
  std::vector<melon::Member> members_;
};

}  // namespace

MELON_EXPORT(OneVsRest)
