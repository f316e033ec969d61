// A wrapper plugin written for the 1.0 SDK that calls every host service: it averages regressors,
// each fitted on a random half of the rows.
#include <melon/melon.hpp>

class Wrapper {
 public:
  static constexpr auto summary = "Averages regressors fitted on random halves of the rows";

  void parameters(melon::Parameters& declare) {
    declare(base_, {.name = "base", .default_value = "decision_tree", .help = "The regressor"});
    declare(member_count_,
            {.name = "n_estimators", .default_value = "3", .help = "Members", .min = 1});
  }

  melon_capabilities capabilities() const { return base_.capabilities() & MELON_REGRESSION; }

  void fit(melon::Context context, const melon::Training& training) {
    context.check_memory(8.0 * static_cast<double>(training.size() * member_count_), "the weights");
    const melon::CacheEntry means =
        context.cached(training.table, "wrapper/means/1", [&](melon::CacheBuilder builder) {
          const arma::mat cells = melon::view(training.table);
          const std::span<double> output = builder.allocate<double>(cells.n_cols);
          for (size_t j = 0; j < output.size(); ++j) output[j] = arma::mean(cells.col(j));
        });
    first_column_mean_ = means.as<double>().front();

    members_.resize(member_count_);
    context.parallel_for(member_count_, [&](size_t index) {
      context.stop_if_cancelled();
      melon::Random random = context.random(index);
      std::vector<double> weights(training.size());
      for (double& weight : weights) weight = static_cast<double>(random.below(2));
      weights[random.below(weights.size())] = 1;
      melon::Training half = training;
      half.weights = weights;
      members_[index] = base_.fit(context, half, index);
    });
    if (member_count_ == 1) context.warn("n_estimators is 1, so nothing is averaged");
    context.log("fitted the members");
    context.curve("member_count", 1, static_cast<double>(member_count_));
    context.iterations(member_count_);
  }

  void predict(melon::Context context, melon::Table table, melon::Prediction prediction) const {
    predict_in_stages(context, table, prediction, [](size_t /*member_count*/) {});
  }

  void stages(melon::Context context, melon::Table table, melon::Prediction prediction,
              melon::StageDone done) const {
    predict_in_stages(context, table, prediction, done);
  }

  void describe(melon::Context context, melon::Description& description) const {
    description.fact("first_column_mean", first_column_mean_);
    for (const melon::Member& member : members_) description.member({member.describe(context)});
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(!members_.empty());
    for (const melon::Member& member : members_) melon::require_intact(member.problem() == problem);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_column_mean_, members_);
  }

 private:
  template <class OnStage>
  void predict_in_stages(melon::Context context, melon::Table table, melon::Prediction prediction,
                         const OnStage& on_stage) const {
    std::vector<double> values(table.rows());
    std::vector<double> sums(table.rows());
    for (size_t count = 1; count <= members_.size(); ++count) {
      members_[count - 1].predict(context, table, {values});
      for (size_t i = 0; i < sums.size(); ++i) {
        sums[i] += values[i];
        prediction.values[i] = sums[i] / static_cast<double>(count);
      }
      on_stage(count);
    }
  }

  melon::Child base_;
  size_t member_count_ = 0;
  std::vector<melon::Member> members_;
  double first_column_mean_ = 0;
};

MELON_EXPORT(Wrapper)
