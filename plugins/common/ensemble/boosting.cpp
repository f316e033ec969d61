// The boosting loop: the book's figure 8.3, extended to K classes as SAMME (Zhu et al., 2009).
//
//   D = the initial row weights
//   for t = 1 .. T
//     h = the base model fitted with weights D
//     ε = the weighted error of h under D; stop unless ε < 1 - 1/K
//     α = ln((1 - ε) / ε) + ln(K - 1)
//     multiply D by exp(α) where h is wrong, and rescale D to its initial total
//   H(x) = the class with the largest sum of α over the members that predict it
//
// With two classes the book halves α and multiplies by exp(±α), which gives the same D and H.
#include "common/ensemble/boosting.hpp"

#include <numeric>

#include "common/ensemble/row_weights.hpp"
#include "common/statistics/classes.hpp"

namespace melon::common {
namespace {

// A member identical to the previous one has ε = 1 - 1/K, up to rounding error.
constexpr double rounding_tolerance = 1e-10;
// Replaces ε = 0, for which α would be infinite (Webb, 2000).
constexpr double zero_error_substitute = 1e-10;
constexpr size_t max_retry_count = 25;

}  // namespace

void Boosting::fit(Context context, const Training& training) {
  class_count_ = training.problem.classes;
  present_class_count_ = find_present_classes(training).size();
  const double chance_error = 1 - 1 / static_cast<double>(present_class_count_);
  BoostingWeights weights(training);
  Training weighted_training = training;
  weighted_training.weights = weights.get_values();
  std::vector<double> predicted(training.size());

  size_t restart_count = 0;
  size_t consecutive_failure_count = 0;
  for (size_t attempt = 0; members_.size() < round_count_; ++attempt) {
    Member member = base_.fit(context, weighted_training, attempt);
    member.predict(context, training.table, {predicted});
    const double error = weights.compute_weighted_error(predicted);
    const bool is_chance_level = error >= chance_error - rounding_tolerance;
    const bool is_perfect = error == 0;

    consecutive_failure_count = is_chance_level ? consecutive_failure_count + 1 : 0;
    if (consecutive_failure_count > (has_restarts_ ? max_retry_count : 0)) {
      context.warn(
          "boosting stopped before n_estimators rounds because a member was no better than random "
          "guessing; set base to a more expressive model");
      if (members_.empty())
        add_member(std::move(member), error, 1);  // the ensemble must not be empty
      break;
    }
    if (!is_chance_level)
      add_member(std::move(member), error,
                 compute_alpha(is_perfect ? zero_error_substitute : error));
    if (is_perfect && !has_restarts_) {
      // This member outvotes all the others combined, as with an infinite α.
      alphas_.back() = std::accumulate(alphas_.begin(), alphas_.end(), 0.0);
      break;
    }

    if (has_restarts_ && (is_chance_level || is_perfect || is_subcommittee_end(restart_count))) {
      weights.reset_randomly(context.random(++restart_count));
    } else {
      weights.upweight_misclassified(predicted, error, alphas_.back());
    }
  }
  log_training_curves(context);
}

double Boosting::compute_alpha(double error) const {
  const auto class_count = static_cast<double>(present_class_count_);
  return learning_rate_ * (std::log((1 - error) / error) + std::log(class_count - 1));
}

double Boosting::get_reported_alpha(size_t m) const {
  return present_class_count_ == 2 ? alphas_[m] / 2 : alphas_[m];
}

// There are n = ⌊√T⌋ subcommittees, and subcommittee i ends at round ⌈iT/n⌉.
bool Boosting::is_subcommittee_end(size_t restart_count) const {
  const auto n = static_cast<size_t>(std::sqrt(static_cast<double>(round_count_)));
  return members_.size() == ((restart_count + 1) * round_count_ + n - 1) / n;
}

void Boosting::add_member(Member member, double error, double alpha) {
  members_.push_back(std::move(member));
  errors_.push_back(error);
  alphas_.push_back(alpha);
}

void Boosting::log_training_curves(Context context) const {
  for (size_t m = 0; m < members_.size(); ++m) {
    context.curve("weighted_error", m + 1, errors_[m]);
    context.curve("alpha", m + 1, get_reported_alpha(m));
  }
  context.iterations(members_.size());
}

melon_capabilities Boosting::capabilities() const {
  return MELON_PROBABILITIES |
         (base_.capabilities() &
          (MELON_CLASSIFICATION | MELON_WEIGHTS | MELON_MISSING | MELON_CATEGORICAL |
           MELON_VALIDATION_ROWS | MELON_SCALE_SENSITIVE));
}

EnsemblePredictor Boosting::make_predictor(Context context, Table table) const {
  auto predict = [=, this](size_t m, Prediction prediction, auto /*row_mask*/) {
    members_[m].predict(context, table, prediction);
  };
  return {members_.size(), class_count_, false, predict, alphas_};
}

void Boosting::predict(Context context, Table table, Prediction prediction) const {
  predict_by_voting(context, make_predictor(context, table), prediction);
}

void Boosting::stages(Context context, Table table, Prediction prediction,
                      StageDone on_stage_done) const {
  predict_stages_by_voting(context, make_predictor(context, table), prediction, on_stage_done);
}

void Boosting::describe(Context context, Description& description) const {
  if (members_.size() < round_count_) {
    description.fact("stopped_early_at", static_cast<double>(members_.size()));
  }
  for (size_t m = 0; m < members_.size(); ++m) {
    description.member({.model = members_[m].describe(context),
                        .facts = {{"error", errors_[m]}, {"alpha", get_reported_alpha(m)}}});
  }
}

void Boosting::check_loaded(const Problem& problem) const {
  require_intact(class_count_ == problem.classes && !members_.empty() &&
                 errors_.size() == members_.size() && alphas_.size() == members_.size());
  for (const Member& member : members_) require_intact(member.problem() == problem);
}

}  // namespace melon::common
