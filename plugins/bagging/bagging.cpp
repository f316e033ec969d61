// Bagging: the vote of models fitted to bootstrap samples. The loop is in
// common/ensemble/bagging.cpp.
#include "common/ensemble/bagging.hpp"

#include <algorithm>
#include <melon/plugin.hpp>
#include <numeric>

#include "common/statistics/max_features.hpp"

namespace {

// A copy of selected columns of a table. If `column_indices` is empty, it refers to the original
// table.
class ColumnSubset {
 public:
  ColumnSubset(melon::Table table, const std::vector<size_t>& column_indices)
      : table_(table.abi()) {
    if (column_indices.empty()) return;
    cells_.reserve(column_indices.size() * table.rows());
    for (const size_t j : column_indices) {
      cells_.append_range(table.column(j));
      headers_.push_back(table.abi().columns[j]);
    }
    table_ = {sizeof table_,   0,      table.rows(), column_indices.size(), cells_.data(),
              headers_.data(), nullptr};
  }
  ColumnSubset(const ColumnSubset&) = delete;
  ColumnSubset& operator=(const ColumnSubset&) = delete;

  melon::Table get_table() const { return melon::Table(table_); }

 private:
  std::vector<double> cells_;
  std::vector<const melon_column*> headers_;
  melon_table table_;
};

// Returns `sampled_column_count` random column indices in ascending order, or an empty vector if
// that is all columns.
std::vector<size_t> sample_columns(size_t sampled_column_count, size_t column_count,
                                   melon::Random& random) {
  if (sampled_column_count == column_count) return {};
  std::vector<size_t> column_indices(column_count);
  std::ranges::iota(column_indices, size_t{0});
  random.shuffle(column_indices);
  // A copy, because the model would otherwise keep the capacity for all columns.
  std::vector<size_t> sampled_indices(std::from_range,
                                      std::span(column_indices).first(sampled_column_count));
  std::ranges::sort(sampled_indices);
  return sampled_indices;
}

class Bagging {
 public:
  static constexpr auto summary = "Bagging: combines models fitted to bootstrap samples";

  void parameters(melon::Parameters& declare) {
    declare(
        base_,
        {.name = "base",
         .default_value = "decision_tree",
         .help = "Model to fit to each bootstrap sample; models with high variance benefit most"});
    declare(member_count_, {.name = "n_estimators",
                            .default_value = "10",
                            .help = "Number of members, each fitted to its own bootstrap sample",
                            .min = 1,
                            .max = 1e6});
    declare(max_features_, {.name = "max_features",
                            .default_value = "all",
                            .help = "Number of columns sampled for each member: a count, a "
                                    "fraction, or a function of the column count",
                            .choices = "all|sqrt|log2",
                            .above = 0});
    declare(voting_, {.name = "voting",
                      .default_value = "soft",
                      .help = "soft averages the predicted probabilities, if the base model "
                              "provides them; hard takes a majority vote of the predicted classes",
                      .choices = "soft|hard",
                      .jobs = MELON_CLASSIFICATION});
  }

  melon_capabilities capabilities() const {
    return MELON_PROBABILITIES |
           (base_.capabilities() &
            (MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_MISSING |
             MELON_CATEGORICAL | MELON_VALIDATION_ROWS | MELON_SCALE_SENSITIVE));
  }

  void fit(melon::Context context, const melon::Training& training) {
    class_count_ = training.problem.classes;
    is_soft_voting_ = class_count_ > 0 && voting_ == Voting::soft &&
                      (base_.capabilities() & MELON_PROBABILITIES) != 0;
    const size_t column_count = training.table.columns();
    const size_t sampled_column_count =
        melon::common::resolve_max_features(max_features_, training.problem);
    members_.resize(member_count_);
    member_columns_.resize(member_count_);
    melon::common::fit_bagged_members(
        context, training, member_count_,
        [&](size_t m, const melon::Training& sample, melon::Random& random) {
          member_columns_[m] = sample_columns(sampled_column_count, column_count, random);
          fit_member(context, m, sample);
        });
    out_of_bag_score_ = melon::common::compute_out_of_bag_score(
        context, training, make_predictor(context, training.table));
  }

  void predict(melon::Context context, melon::Table table, melon::Prediction prediction) const {
    melon::common::predict_by_voting(context, make_predictor(context, table), prediction);
  }

  void stages(melon::Context context, melon::Table table, melon::Prediction prediction,
              melon::StageDone on_stage_done) const {
    melon::common::predict_stages_by_voting(context, make_predictor(context, table), prediction,
                                            on_stage_done);
  }

  void describe(melon::Context context, melon::Description& description) const {
    out_of_bag_score_.describe(description);
    for (size_t m = 0; m < members_.size(); ++m) {
      description.member({.model = members_[m].describe(context), .columns = member_columns_[m]});
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_count_, is_soft_voting_, members_, member_columns_, out_of_bag_score_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(class_count_ == problem.classes && !members_.empty() &&
                          member_columns_.size() == members_.size());
    for (size_t m = 0; m < members_.size(); ++m) {
      melon::require_intact(members_[m].problem() == make_member_problem(m, problem));
      for (const size_t j : member_columns_[m]) melon::require_intact(j < problem.columns);
    }
  }

 private:
  enum class Voting { soft, hard };

  melon::Problem make_member_problem(size_t m, melon::Problem problem) const {
    if (!member_columns_[m].empty()) problem.columns = member_columns_[m].size();
    return problem;
  }

  void fit_member(melon::Context context, size_t m, melon::Training sample) {
    const ColumnSubset table(sample.table, member_columns_[m]);
    sample.table = table.get_table();
    sample.problem = make_member_problem(m, sample.problem);
    std::optional<ColumnSubset> validation;
    if (sample.validation) {
      sample.validation->table =
          validation.emplace(sample.validation->table, member_columns_[m]).get_table();
    }
    members_[m] = base_.fit(context, sample, m);
  }

  melon::common::EnsemblePredictor make_predictor(melon::Context context,
                                                  melon::Table table) const {
    return {members_.size(), class_count_, is_soft_voting_,
            [=, this](size_t m, melon::Prediction prediction, auto /*row_mask*/) {
              members_[m].predict(context, ColumnSubset(table, member_columns_[m]).get_table(),
                                  prediction);
            }};
  }

  melon::Child base_;
  size_t member_count_ = 0;
  melon::Amount max_features_;
  Voting voting_ = Voting::soft;

  size_t class_count_ = 0;
  bool is_soft_voting_ = false;
  std::vector<melon::Member> members_;
  // Column indices per member; empty means all columns.
  std::vector<std::vector<size_t>> member_columns_;
  melon::common::OutOfBagScore out_of_bag_score_;
};

}  // namespace

MELON_EXPORT(Bagging)
