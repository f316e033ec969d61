// The support vector machine (chapter 6 of the book). dual.hpp defines the problem, smo.cpp and
// solver.cpp solve it, and this file converts decision values to predictions.
#include <array>
#include <melon/plugin.hpp>
#include <numeric>
#include <utility>

#include "svm/training.hpp"

namespace melon::svm {
namespace {

using common::panel_width;

class Svm {
 public:
  static constexpr auto summary = "Kernel support vector machine for classification and regression";

  void parameters(Parameters& declare) {
    SvmOptions& options = options_;
    declare(options.c, {.name = "C",
                        .default_value = "1",
                        .help = "Penalty for margin violations, or for regression errors above "
                                "epsilon. Larger values fit the training rows more closely",
                        .above = 0});
    declare(
        options.kernel,
        {.name = "kernel",
         .default_value = "rbf",
         .help = "Kernel function: rbf is exp(-gamma |a-b|^2), linear is a.b, poly is (gamma a.b + "
                 "coef0)^degree, sigmoid is tanh(gamma a.b + coef0), laplace is exp(-gamma |a-b|)",
         .choices = "rbf|linear|poly|sigmoid|laplace"});
    declare(
        options.gamma,
        {.name = "gamma",
         .default_value = "scale",
         .help = "Kernel coefficient; larger values give a more complex decision function. scale "
                 "is 1 / (column count x variance of all cells), or its square root for laplace",
         .choices = "scale",
         .above = 0,
         .when = "kernel=rbf|poly|sigmoid|laplace"});
    declare(options.degree, {.name = "degree",
                             .default_value = "3",
                             .help = "Degree of the polynomial kernel",
                             .min = 1,
                             .max = 100,
                             .when = "kernel=poly"});
    declare(options.coef0, {.name = "coef0",
                            .default_value = "0",
                            .help = "Constant term in the kernel. If it is above 0, poly also "
                                    "includes terms of lower degree",
                            .when = "kernel=poly|sigmoid"});
    declare(options.epsilon,
            {.name = "epsilon",
             .default_value = "0.1",
             .help = "Largest error that has no penalty, in the units of the target",
             .min = 0,
             .jobs = MELON_REGRESSION});
    declare(options.probability,
            {.name = "probability",
             .default_value = "false",
             .help = "Estimate probabilities by Platt scaling with 5 inner folds, and predict the "
                     "most probable class. Fitting takes 5 times as long",
             .jobs = MELON_CLASSIFICATION});
    declare_solver_parameters(declare);
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_SCALE_SENSITIVE |
           (options_.probability ? MELON_PROBABILITIES : 0);
  }

  void fit(Context context, const Training& training) {
    class_count_ = training.problem.classes;
    positive_class_ = training.problem.positive;
    options_.probability = options_.probability && class_count_ > 0;
    fitted_ = train_svm(context, training, options_);
  }

  void predict(Context context, Table table, Prediction prediction) const {
    // A class absent from the training rows keeps a score below all others.
    std::ranges::fill(prediction.scores, options_.probability ? 0 : -1);
    fitted_.model.compute_decision_values(
        context, table, [&](size_t first, size_t last, const double* decisions) {
          if (class_count_ == 0) {
            std::copy_n(decisions, last - first, &prediction.values[first]);
          } else if (options_.probability) {
            predict_by_probability(decisions, first, last, prediction);
          } else if (class_count_ == 2) {
            predict_by_sign(decisions, first, last, prediction);
          } else {
            predict_by_votes(decisions, first, last, prediction);
          }
        });
  }

  void describe(Context /*context*/, Description& description) const {
    static constexpr std::array kernel_names{"rbf", "linear", "poly", "sigmoid", "laplace"};
    const DecisionFunctionSet& model = fitted_.model;
    const KernelType type = model.kernel.type;
    description.fact("kernel", kernel_names[std::to_underlying(type)]);
    if (type != KernelType::linear) {
      description.fact("gamma", model.kernel.gamma * compute_gamma_factor(type, model.frame));
    }
    description.fact("dual_objective", fitted_.dual_objective);
    description.marked_rows("support vectors", fitted_.support_rows);
    if (type == KernelType::linear) describe_weights(description);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(options_.probability, class_count_, positive_class_, fitted_);
  }

  void check_loaded(const Problem& problem) const {
    const std::vector<size_t>& classes = fitted_.classes;
    const size_t pair_count = classes.size() * (classes.size() - 1) / 2;
    require_intact(class_count_ == problem.classes &&
                   (class_count_ == 0 ? classes.empty() : classes.size() >= 2) &&
                   std::ranges::all_of(classes, [&](size_t k) { return k < class_count_; }) &&
                   fitted_.model.functions.size() == std::max<size_t>(1, pair_count));
    fitted_.model.check_loaded(problem.columns);
  }

 private:
  void declare_solver_parameters(Parameters& declare) {
    SvmOptions& options = options_;
    declare(options.tolerance, {.name = "tol",
                                .default_value = "0.001",
                                .help = "Stopping tolerance: the solver stops when every pair of "
                                        "rows violates the KKT conditions by less than this value",
                                .above = 0});
    declare(options.max_iter, {.name = "max_iter",
                               .default_value = "auto",
                               .help = "Maximum number of SMO steps per pair of classes; auto is "
                                       "10 million or 100 per row, whichever is larger",
                               .choices = "auto",
                               .min = 1});
    declare(options.shrinking, {.name = "shrinking",
                                .default_value = "true",
                                .help = "Use the shrinking heuristic, which saves time by "
                                        "temporarily excluding variables that stay at a bound"});
    declare(options.cache_mb, {.name = "cache_mb",
                               .default_value = "200",
                               .help = "Maximum size of the kernel cache of one fit, in megabytes. "
                                       "It does not affect the result",
                               .min = 0});
  }

  static void predict_by_sign(const double* decisions, size_t first, size_t last,
                              Prediction prediction) {
    for (size_t i = first; i < last; ++i) {
      const double decision = decisions[i - first];
      prediction.values[i] = decision > 0 ? 1 : 0;
      if (prediction.scores.empty()) continue;
      prediction.score(i, 0) = -decision;
      prediction.score(i, 1) = decision;
    }
  }

  // One-vs-one voting. The score of a class is its vote count plus a term in (-1/3, 1/3) that
  // increases with its summed decision values, so that scores can rank rows.
  void predict_by_votes(const double* decisions, size_t first, size_t last,
                        Prediction prediction) const {
    const std::vector<size_t>& classes = fitted_.classes;
    using LaneValues = std::array<double, panel_width>;
    std::vector<LaneValues> votes(classes.size());
    std::vector<LaneValues> margins(classes.size());
    for (size_t a = 0; a < classes.size(); ++a) {
      for (size_t b = a + 1; b < classes.size(); ++b, decisions += panel_width) {
        for (size_t lane = 0; lane < panel_width; ++lane) {
          const double vote = decisions[lane] > 0 ? 1 : 0;
          votes[a][lane] += 1 - vote;
          votes[b][lane] += vote;
          margins[a][lane] -= decisions[lane];
          margins[b][lane] += decisions[lane];
        }
      }
    }
    for (size_t lane = 0; lane < last - first; ++lane) {
      const auto get_lane_votes = [&](const LaneValues& class_votes) { return class_votes[lane]; };
      const size_t winner = std::ranges::max_element(votes, {}, get_lane_votes) - votes.begin();
      prediction.values[first + lane] = static_cast<double>(classes[winner]);
      if (prediction.scores.empty()) continue;
      const auto compute_score = [&](size_t k) {
        return votes[k][lane] + margins[k][lane] / (3 * (std::abs(margins[k][lane]) + 1));
      };
      // A class that tied on votes and lost because of its higher index must not score above the
      // winner.
      const double winner_score = compute_score(winner);
      for (size_t k = 0; k < classes.size(); ++k) {
        prediction.score(first + lane, classes[k]) = std::min(compute_score(k), winner_score);
      }
    }
  }

  void predict_by_probability(const double* decisions, size_t first, size_t last,
                              Prediction prediction) const {
    const std::vector<size_t>& classes = fitted_.classes;
    const std::vector<DecisionFunction>& functions = fitted_.model.functions;
    std::vector<double> pairwise_probabilities(functions.size());
    std::vector<double> probabilities(classes.size());
    for (size_t i = first; i < last; ++i) {
      for (size_t m = 0; m < functions.size(); ++m) {
        pairwise_probabilities[m] = functions[m].sigmoid(decisions[m * panel_width + i - first]);
      }
      couple_pairwise_probabilities(pairwise_probabilities, probabilities);
      const size_t winner = std::ranges::max_element(probabilities) - probabilities.begin();
      prediction.values[i] = static_cast<double>(classes[winner]);
      if (prediction.scores.empty()) continue;
      for (size_t k = 0; k < classes.size(); ++k)
        prediction.score(i, classes[k]) = probabilities[k];
    }
  }

  // Adds w and b of each linear decision function, in the units of the input table.
  void describe_weights(Description& description) const {
    const DecisionFunctionSet& model = fitted_.model;
    const auto add_weight_vector = [&](size_t m, double sign, WeightVector weights) {
      std::vector<double> w(model.frame.center.size());
      for (size_t j = 0; j < w.size(); ++j) {
        w[j] = sign * model.kernel.gamma * model.frame.scale * model.double_vectors[m][j];
      }
      weights.values = w;
      weights.intercept = sign * model.functions[m].intercept -
                          std::inner_product(w.begin(), w.end(), model.frame.center.begin(), 0.0);
      description.weights(weights);
    };
    const std::vector<size_t>& classes = fitted_.classes;
    if (classes.empty()) add_weight_vector(0, 1, {});
    for (size_t a = 0, m = 0; a < classes.size(); ++a) {
      for (size_t b = a + 1; b < classes.size(); ++b) {
        if (class_count_ == 2) {
          add_weight_vector(m++, positive_class_ == 1 ? 1 : -1, {.of_class = positive_class_});
        } else {
          add_weight_vector(m++, 1, {.of_class = classes[b], .against = classes[a]});
        }
      }
    }
  }

  SvmOptions options_;
  size_t class_count_ = 0;  // 0 for regression
  size_t positive_class_ = 0;
  FittedSvm fitted_;
};

}  // namespace
}  // namespace melon::svm

MELON_EXPORT(melon::svm::Svm)
