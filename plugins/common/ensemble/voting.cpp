#include "common/ensemble/voting.hpp"

#include "common/statistics/classes.hpp"

namespace melon::common {
namespace {

// The prediction of one member, and its vote weight for each row.
struct MemberPrediction {
  std::vector<double> values;
  std::vector<double> scores;
  std::vector<double> weights;
};

class VoteAccumulator {
 public:
  VoteAccumulator(size_t row_count, size_t class_count)
      : class_count_(class_count),
        sums_(row_count * std::max<size_t>(class_count, 1)),
        total_weights_(row_count) {}

  void add(const MemberPrediction& member_prediction) {
    const size_t row_count = total_weights_.size();
    for (size_t i = 0; i < row_count; ++i) total_weights_[i] += member_prediction.weights[i];
    if (class_count_ > 0 && member_prediction.scores.empty()) {
      for (size_t i = 0; i < row_count; ++i) {
        sums_[static_cast<ptrdiff_t>(member_prediction.values[i]) * row_count + i] +=
            member_prediction.weights[i];
      }
      return;
    }
    const std::vector<double>& outputs =
        class_count_ > 0 ? member_prediction.scores : member_prediction.values;
    for (size_t first = 0; first < sums_.size(); first += row_count) {
      for (size_t i = 0; i < row_count; ++i)
        sums_[first + i] += member_prediction.weights[i] * outputs[first + i];
    }
  }

  void write_prediction(Prediction prediction) const {
    const std::span<double> means = class_count_ > 0 ? prediction.scores : prediction.values;
    const size_t row_count = total_weights_.size();
    for (size_t first = 0; first < means.size(); first += row_count) {
      for (size_t i = 0; i < row_count; ++i)
        means[first + i] = sums_[first + i] / total_weights_[i];
    }
    if (class_count_ > 0) compute_argmax_classes(sums_, prediction.values);
  }

  const std::vector<double>& get_total_weights() const { return total_weights_; }

 private:
  size_t class_count_;
  std::vector<double> sums_;  // column-major, one column per class
  std::vector<double> total_weights_;
};

// Computes the predictions of each batch of members in parallel, then calls consume(m,
// member_prediction) in member order.
void for_each_member_prediction(Context context, const EnsemblePredictor& ensemble,
                                size_t row_count,
                                const std::function<void(size_t, const MemberPrediction&)>& consume,
                                const RowMaskFunction& get_row_mask = {}) {
  constexpr size_t values_per_batch = 1U << 21U;
  const size_t score_count = ensemble.is_soft_voting ? row_count * ensemble.class_count : 0;
  std::vector<MemberPrediction> batch(
      std::clamp<size_t>(values_per_batch / (2 * row_count + score_count), 2, 16));
  for (size_t first = 0; first < ensemble.member_count; first += batch.size()) {
    const size_t count = std::min(batch.size(), ensemble.member_count - first);
    context.parallel_for(count, [&](size_t b) {
      MemberPrediction& member_prediction = batch[b];
      member_prediction.values.resize(row_count);
      member_prediction.scores.resize(score_count);
      const size_t m = first + b;
      const std::vector<double> row_mask = get_row_mask ? get_row_mask(m) : std::vector<double>();
      member_prediction.weights.assign(
          row_count, ensemble.vote_weights.empty() ? 1 : ensemble.vote_weights[m]);
      for (size_t i = 0; i < row_mask.size(); ++i) member_prediction.weights[i] *= row_mask[i];
      ensemble.predict(m, {member_prediction.values, member_prediction.scores}, row_mask);
    });
    for (size_t b = 0; b < count; ++b) consume(first + b, batch[b]);
  }
}

}  // namespace

void predict_by_voting(Context context, const EnsemblePredictor& ensemble, Prediction prediction) {
  predict_by_masked_voting(context, ensemble, prediction, {});
}

void predict_stages_by_voting(Context context, const EnsemblePredictor& ensemble,
                              Prediction prediction, StageDone on_stage_done) {
  const size_t row_count = prediction.values.size();
  VoteAccumulator accumulator(row_count, ensemble.class_count);
  for_each_member_prediction(context, ensemble, row_count,
                             [&](size_t m, const MemberPrediction& member_prediction) {
                               accumulator.add(member_prediction);
                               accumulator.write_prediction(prediction);
                               on_stage_done(m + 1);
                             });
}

std::vector<double> predict_by_masked_voting(Context context, const EnsemblePredictor& ensemble,
                                             Prediction prediction,
                                             const RowMaskFunction& get_row_mask) {
  const size_t row_count = prediction.values.size();
  VoteAccumulator accumulator(row_count, ensemble.class_count);
  for_each_member_prediction(
      context, ensemble, row_count,
      [&](size_t /*m*/, const MemberPrediction& member_prediction) {
        accumulator.add(member_prediction);
      },
      get_row_mask);
  accumulator.write_prediction(prediction);
  return accumulator.get_total_weights();
}

}  // namespace melon::common
