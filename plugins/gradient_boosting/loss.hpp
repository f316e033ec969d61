// The boosting loss: squared error for regression, log loss for classification.
//
// Each row has one score per output, and each round grows one tree per output. Regression has one
// output, the prediction. Binary classification has one, the log odds of the second class. With
// more classes there is one output per class, and softmax gives the probabilities. Scores are
// column-major, row_count x output_count.
#pragma once

#include <melon/context.hpp>
#include <span>
#include <vector>

namespace melon::boosting {

// Targets and weights in the form that Loss uses.
struct LossTargets {
  std::vector<double> targets;           // for classification, the index in Loss::classes_
  std::vector<double> weight_fractions;  // 0 for a class that is absent from the training rows
};

class Loss {
 public:
  Loss() = default;
  explicit Loss(const Training& training);

  size_t get_output_count() const { return initial_scores_.size(); }
  bool is_classification() const { return !classes_.empty(); }
  // Residuals are divided by this, so the scale of a regression target does not affect the fit.
  double get_target_scale() const { return target_scale_; }

  // Returns the scores of the best constant model.
  std::vector<double> make_initial_scores(size_t row_count) const;

  LossTargets make_targets(const Rows& rows) const;

  // Returns the weighted mean loss, in units of get_target_scale()². If `residuals` is not empty,
  // it receives the gradient for each score: prediction - target, or probability - (0 or 1).
  double compute_loss(Context context, const LossTargets& loss_targets,
                      std::span<const double> scores, std::span<float> residuals) const;

  void predict(Context context, std::span<const double> scores, Prediction prediction) const;

  void check_loaded(const Problem& problem) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes_, initial_scores_, target_scale_);
  }

 private:
  std::vector<double> compute_probabilities(std::span<const double> scores, size_t first_row,
                                            size_t row_count) const;

  std::vector<size_t> classes_;  // the classes present in training, ascending
  std::vector<double> initial_scores_;
  double target_scale_ = 1;
};

}  // namespace melon::boosting
