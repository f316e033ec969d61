#include "common/ensemble/bagging.hpp"

#include <algorithm>
#include <numeric>

#include "common/statistics/moments.hpp"

namespace melon::common {
namespace {

// Samples rows with replacement, with probability proportional to their weights.
class BootstrapSampler {
 public:
  explicit BootstrapSampler(const Rows& rows)
      : row_count_(rows.size()),
        draw_count_(rows.size()),
        total_weight_(static_cast<double>(rows.size())) {
    if (rows.weights.empty()) return;
    cumulative_weights_.resize(row_count_);
    std::partial_sum(rows.weights.begin(), rows.weights.end(), cumulative_weights_.begin());
    total_weight_ = cumulative_weights_.back();
    // Weights are row frequencies, but the draw count is clamped so that weights that sum to 1 or
    // to billions still give a reasonable sample.
    constexpr double max_draws_per_row = 10;
    const auto nonzero_row_count =
        static_cast<double>(std::ranges::count_if(rows.weights, [](double w) { return w > 0; }));
    draw_count_ = static_cast<size_t>(std::clamp(std::round(total_weight_), nonzero_row_count,
                                                 nonzero_row_count * max_draws_per_row));

    size_t row = 0;
    for (size_t bucket = 0; bucket < row_count_; ++bucket) {
      row =
          find_row_at_quantile(static_cast<double>(bucket) / static_cast<double>(row_count_), row);
      first_row_by_bucket_.push_back(row);
    }
  }

  std::vector<double> draw_sample_weights(Random& random) const {
    std::vector<double> weights(row_count_);
    const double weight_per_draw = total_weight_ / static_cast<double>(draw_count_);
    for (size_t d = 0; d < draw_count_; ++d) {
      const double quantile = random.uniform();
      const auto bucket =
          static_cast<size_t>(static_cast<int64_t>(quantile * static_cast<double>(row_count_)));
      weights[cumulative_weights_.empty()
                  ? bucket
                  : find_row_at_quantile(quantile, first_row_by_bucket_[bucket])] +=
          weight_per_draw;
    }
    return weights;
  }

 private:
  size_t find_row_at_quantile(double quantile, size_t row) const {
    while (cumulative_weights_[row] <= quantile * total_weight_ &&
           cumulative_weights_[row] < total_weight_)
      ++row;
    return row;
  }

  size_t row_count_;
  size_t draw_count_;
  double total_weight_;
  std::vector<double> cumulative_weights_;  // empty if the rows are unweighted
  // Where the search starts, for each equal-width bucket of the total weight.
  std::vector<size_t> first_row_by_bucket_;
};

}  // namespace

void fit_bagged_members(Context context, const Training& training, size_t member_count,
                        const std::function<void(size_t, const Training&, Random&)>& fit_member) {
  const BootstrapSampler bootstrap(training);
  context.parallel_for(member_count, [&](size_t m) {
    Random random = context.random(m);
    const std::vector<double> weights = bootstrap.draw_sample_weights(random);
    Training sample = training;
    sample.weights = weights;
    fit_member(m, sample, random);
  });
}

OutOfBagScore compute_out_of_bag_score(Context context, const Training& training,
                                       const EnsemblePredictor& ensemble) {
  if (!training.will_describe) return {};
  const BootstrapSampler bootstrap(training);
  std::vector<double> predicted(training.size());
  std::vector<double> weights =
      predict_by_masked_voting(context, ensemble, {predicted}, [&](size_t m) {
        Random random = context.random(m);  // redrawing the sample is cheaper than storing it
        std::vector<double> out_of_bag_mask = bootstrap.draw_sample_weights(random);
        for (double& weight : out_of_bag_mask) weight = weight == 0 ? 1 : 0;
        return out_of_bag_mask;
      });

  OutOfBagScore result{.is_classification = ensemble.class_count > 0};
  double loss = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = weights[i] > 0 ? training.weight(i) : 0;
    if (weights[i] == 0) continue;
    ++result.row_count;
    const double residual = predicted[i] - training.targets[i];
    loss += weights[i] *
            (result.is_classification ? static_cast<double>(residual != 0) : residual * residual);
  }
  const Moments target_moments = compute_weighted_moments(training.targets, weights);
  const double baseline_loss =
      target_moments.weight *
      (result.is_classification ? 1 : std::pow(target_moments.standard_deviation, 2));
  if (baseline_loss == 0) return {};
  result.score = 1 - loss / baseline_loss;
  return result;
}

void OutOfBagScore::describe(Description& description) const {
  if (row_count == 0) return;
  description.fact(is_classification ? "out_of_bag_accuracy" : "out_of_bag_r2", score);
  description.fact("out_of_bag_rows", static_cast<double>(row_count));
}

}  // namespace melon::common
