// Boosting by reweighting: AdaBoost, and MultiBoost, which is the same loop with restarts.
#pragma once

#include <melon/plugin.hpp>
#include <vector>

#include "common/ensemble/voting.hpp"

namespace melon::common {

// Base class of the boosting plugins. The derived class declares the parameters, which set the
// protected members.
class Boosting {
 public:
  melon_capabilities capabilities() const;
  void fit(Context context, const Training& training);
  void predict(Context context, Table table, Prediction prediction) const;
  void stages(Context context, Table table, Prediction prediction, StageDone on_stage_done) const;
  void describe(Context context, Description& description) const;
  void check_loaded(const Problem& problem) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(round_count_, class_count_, present_class_count_, members_, errors_, alphas_);
  }

 protected:
  Child base_;
  size_t round_count_ = 0;
  double learning_rate_ = 1;
  // MultiBoost: reset the weights at intervals, and where AdaBoost would stop
  bool has_restarts_ = false;

 private:
  double compute_alpha(double error) const;
  double get_reported_alpha(size_t m) const;
  bool is_subcommittee_end(size_t restart_count) const;
  void add_member(Member member, double error, double alpha);
  void log_training_curves(Context context) const;
  EnsemblePredictor make_predictor(Context context, Table table) const;

  size_t class_count_ = 0;
  size_t present_class_count_ = 0;  // K: the number of classes in the training rows
  std::vector<Member> members_;
  std::vector<double> errors_;  // ε: the weighted error of each member
  std::vector<double> alphas_;  // α: the vote weight of each member
};

}  // namespace melon::common
