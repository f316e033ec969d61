#include "common/linalg/losses.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/linalg/losses.cpp"
#include <hwy/foreach_target.h>
// The headers below are compiled once per SIMD target.
#include <hwy/contrib/math/math-inl.h>

#include "common/linalg/simd_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

// exp(x) for x ≤ 0. Returns 0 below `min_exponent`, because denormal results are slow.
template <class Tag>
HWY_INLINE hn::Vec<Tag> compute_exp_nonpositive(Tag tag, hn::Vec<Tag> x) {
  const auto min_exponent = hn::Set(tag, -700.0);
  return hn::IfThenZeroElse(hn::Lt(x, min_exponent), hn::Exp(tag, hn::Max(x, min_exponent)));
}

// For the vector of rows that starts at i, replaces each score with exp(score − max_score) and
// returns each row's max_score.
template <class Tag>
HWY_INLINE hn::Vec<Tag> exponentiate_shifted_scores(Tag tag, MatrixView scores, size_t i) {
  auto max_score = hn::LoadU(tag, &scores(i, 0));
  for (size_t k = 1; k < scores.column_count; ++k)
    max_score = hn::Max(max_score, hn::LoadU(tag, &scores(i, k)));
  for (size_t k = 0; k < scores.column_count; ++k) {
    double* element = &scores(i, k);
    hn::StoreU(compute_exp_nonpositive(tag, hn::Sub(hn::LoadU(tag, element), max_score)), tag,
               element);
  }
  return max_score;
}

void apply_softmax(MatrixView scores) {
  for_each_vector(scores.row_count, [=](auto tag, size_t i) HWY_ATTR {
    exponentiate_shifted_scores(tag, scores, i);
    auto total = hn::Zero(tag);
    for (size_t k = 0; k < scores.column_count; ++k)
      total = hn::Add(total, hn::LoadU(tag, &scores(i, k)));
    for (size_t k = 0; k < scores.column_count; ++k) {
      hn::StoreU(hn::Div(hn::LoadU(tag, &scores(i, k)), total), tag, &scores(i, k));
    }
  });
}

// Returns the weighted sum of compute_row_loss(tag, score, target, gradient) over a single column
// of scores, and overwrites each score with the `gradient` that the call sets.
template <class RowLoss>
HWY_INLINE double sum_row_losses(MatrixView scores, const double* targets, const double* weights,
                                 const RowLoss& compute_row_loss) {
  return sum_over_vectors(scores.row_count, [&](auto tag, size_t i) HWY_ATTR {
    auto gradient = hn::Zero(tag);
    const auto row_loss =
        compute_row_loss(tag, hn::LoadU(tag, &scores(i, 0)), hn::LoadU(tag, targets + i), gradient);
    hn::StoreU(gradient, tag, &scores(i, 0));
    return hn::Mul(hn::LoadU(tag, weights + i), row_loss);
  });
}

double compute_squared_loss(MatrixView scores, const double* targets, const double* weights) {
  const auto compute_row_loss = [](auto, auto score, auto target, auto& gradient) HWY_ATTR {
    const auto error = hn::Sub(score, target);
    gradient = hn::Add(error, error);
    return hn::Mul(error, error);
  };
  return sum_row_losses(scores, targets, weights, compute_row_loss);
}

double compute_hinge_loss(MatrixView scores, const double* targets, const double* weights) {
  const auto compute_row_loss = [](auto tag, auto score, auto target, auto& gradient) HWY_ATTR {
    const auto margin_violation = hn::NegMulAdd(target, score, hn::Set(tag, 1.0));
    const auto is_inside_margin = hn::Gt(margin_violation, hn::Zero(tag));
    gradient = hn::IfThenElseZero(is_inside_margin, hn::Neg(target));
    return hn::IfThenElseZero(is_inside_margin, margin_violation);
  };
  return sum_row_losses(scores, targets, weights, compute_row_loss);
}

// Both log losses are computed from the probability of the wrong classes, which stays accurate when
// the probability of the target class rounds to 1.
double compute_binary_log_loss(MatrixView scores, const double* targets, const double* weights) {
  const auto compute_row_loss = [](auto tag, auto score, auto target, auto& gradient) HWY_ATTR {
    const auto one = hn::Set(tag, 1.0);
    const auto sign = hn::Sub(one, hn::Add(target, target));
    const auto wrong_class_log_odds = hn::Mul(sign, score);
    const auto exp_negative_abs_score = compute_exp_nonpositive(tag, hn::Neg(hn::Abs(score)));
    const auto wrong_class_mass =
        hn::IfThenElse(hn::Gt(wrong_class_log_odds, hn::Zero(tag)), one, exp_negative_abs_score);
    gradient = hn::Div(hn::Mul(sign, wrong_class_mass), hn::Add(one, exp_negative_abs_score));
    return hn::Add(hn::Max(wrong_class_log_odds, hn::Zero(tag)),
                   hn::Log1p(tag, exp_negative_abs_score));
  };
  return sum_row_losses(scores, targets, weights, compute_row_loss);
}

double compute_softmax_log_loss(MatrixView scores, const double* targets, const double* weights) {
  return sum_over_vectors(scores.row_count, [=](auto tag, size_t i) HWY_ATTR {
    const auto one = hn::Set(tag, 1.0);
    const auto target = hn::LoadU(tag, targets + i);
    // Calls visit(element, is_target) for each class.
    const auto for_each_class = [&](const auto& visit) HWY_ATTR {
      auto class_code = hn::Zero(tag);
      for (size_t k = 0; k < scores.column_count; ++k, class_code = hn::Add(class_code, one)) {
        visit(&scores(i, k), hn::Eq(class_code, target));
      }
    };
    auto target_score = hn::Zero(tag);
    for_each_class([&](const double* element, auto is_target) HWY_ATTR {
      target_score = hn::IfThenElse(is_target, hn::LoadU(tag, element), target_score);
    });
    const auto score_deficit = hn::Sub(exponentiate_shifted_scores(tag, scores, i), target_score);
    auto target_class_mass = hn::Zero(tag);
    auto wrong_class_mass = hn::Zero(tag);
    for_each_class([&](const double* element, auto is_target) HWY_ATTR {
      target_class_mass = hn::IfThenElse(is_target, hn::LoadU(tag, element), target_class_mass);
      wrong_class_mass =
          hn::Add(wrong_class_mass, hn::IfThenZeroElse(is_target, hn::LoadU(tag, element)));
    });
    const auto scale = hn::Div(one, hn::Add(target_class_mass, wrong_class_mass));
    for_each_class([&](double* element, auto is_target) HWY_ATTR {
      const auto gradient =
          hn::IfThenElse(is_target, hn::Neg(wrong_class_mass), hn::LoadU(tag, element));
      hn::StoreU(hn::Mul(gradient, scale), tag, element);
    });
    const auto row_loss = hn::Add(
        score_deficit, hn::Log1p(tag, hn::Add(wrong_class_mass, hn::Sub(target_class_mass, one))));
    return hn::Mul(hn::LoadU(tag, weights + i), row_loss);
  });
}

double compute_log_loss(MatrixView scores, const double* targets, const double* weights) {
  return scores.column_count == 1 ? compute_binary_log_loss(scores, targets, weights)
                                  : compute_softmax_log_loss(scores, targets, weights);
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(apply_softmax);
void apply_softmax(std::span<double> scores, size_t row_count) {
  HWY_DYNAMIC_DISPATCH(apply_softmax)(
      MatrixView{scores.data(), row_count, scores.size() / row_count});
}

HWY_EXPORT(compute_squared_loss);
double compute_squared_loss(MatrixView scores, std::span<const double> targets,
                            std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(compute_squared_loss)(scores, targets.data(), weights.data());
}

HWY_EXPORT(compute_hinge_loss);
double compute_hinge_loss(MatrixView scores, std::span<const double> targets,
                          std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(compute_hinge_loss)(scores, targets.data(), weights.data());
}

HWY_EXPORT(compute_log_loss);
double compute_log_loss(MatrixView scores, std::span<const double> targets,
                        std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(compute_log_loss)(scores, targets.data(), weights.data());
}

}  // namespace melon::common
#endif
