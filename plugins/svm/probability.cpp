#include "svm/probability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace melon::svm {
namespace {

struct CalibrationData {
  std::vector<double> decisions, targets, weights;

  double compute_loss(const Sigmoid& sigmoid) const {
    double sum = 0;
    for (size_t i = 0; i < decisions.size(); ++i) {
      const double z = sigmoid.slope * decisions[i] + sigmoid.offset;
      sum += weights[i] * (std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - targets[i] * z);
    }
    return sum;
  }

  // Returns the Newton step for the slope and the offset.
  Sigmoid compute_newton_step(const Sigmoid& sigmoid) const {
    constexpr double ridge = 1e-12;
    double g1 = 0;
    double g0 = 0;
    double h11 = ridge;
    double h10 = 0;
    double h00 = ridge;
    for (size_t i = 0; i < decisions.size(); ++i) {
      const double f = decisions[i];
      const double p = sigmoid(f);
      const double error = weights[i] * (targets[i] - p);
      const double curvature = weights[i] * p * (1 - p);
      g1 += error * f;
      g0 += error;
      h11 += curvature * f * f;
      h10 += curvature * f;
      h00 += curvature;
    }
    const double determinant = h11 * h00 - h10 * h10;
    return {(h00 * g1 - h10 * g0) / determinant, (h11 * g0 - h10 * g1) / determinant};
  }
};

Sigmoid minimize_loss(const CalibrationData& data, Sigmoid sigmoid) {
  double loss = data.compute_loss(sigmoid);
  for (int iteration = 0; iteration < 100; ++iteration) {
    Sigmoid step = data.compute_newton_step(sigmoid);
    for (;; step = {step.slope / 2, step.offset / 2}) {
      const double length = std::abs(step.slope) + std::abs(step.offset);
      if (!std::isfinite(length) || length < 1e-6) return sigmoid;
      const Sigmoid trial{sigmoid.slope + step.slope, sigmoid.offset + step.offset};
      if (const double trial_loss = data.compute_loss(trial); trial_loss < loss) {
        sigmoid = trial;
        loss = trial_loss;
        break;
      }
    }
  }
  return sigmoid;
}

// Returns Q such that p'Qp is the sum over pairs of (r_ab p_b - r_ba p_a)^2, where r_ab = P(a | a
// or b).
std::vector<double> make_coupling_matrix(std::span<const double> pairwise, size_t class_count) {
  constexpr double min_probability = 1e-7;
  std::vector<double> q(class_count * class_count);
  for (size_t a = 0, pair = 0; a < class_count; ++a) {
    for (size_t b = a + 1; b < class_count; ++b) {
      const double r_ba = std::clamp(pairwise[pair++], min_probability, 1 - min_probability);
      const double r_ab = 1 - r_ba;
      q[a * class_count + a] += r_ba * r_ba;
      q[b * class_count + b] += r_ab * r_ab;
      q[a * class_count + b] = q[b * class_count + a] = -r_ab * r_ba;
    }
  }
  return q;
}

}  // namespace

double Sigmoid::operator()(double decision) const {
  return 1 / (1 + std::exp(-(slope * decision + offset)));
}

Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const double> labels,
                    std::span<const double> weights) {
  double positive_weight = 0;
  double negative_weight = 0;
  double decision_scale = 1e-100;
  for (size_t i = 0; i < labels.size(); ++i) {
    (labels[i] > 0 ? positive_weight : negative_weight) += weights[i];
    decision_scale = std::max(decision_scale, std::abs(decisions[i]));
  }
  // Platt's targets are strictly between 0 and 1, so that separable data gives a finite slope.
  CalibrationData data;
  for (size_t i = 0; i < labels.size(); ++i) {
    data.decisions.push_back(decisions[i] / decision_scale);
    data.targets.push_back(labels[i] > 0 ? (positive_weight + 1) / (positive_weight + 2)
                                         : 1 / (negative_weight + 2));
    data.weights.push_back(weights[i] / (positive_weight + negative_weight));
  }
  const Sigmoid sigmoid =
      minimize_loss(data, {0, std::log((positive_weight + 1) / (negative_weight + 1))});
  return {sigmoid.slope / decision_scale, sigmoid.offset};
}

void couple_pairwise_probabilities(std::span<const double> pairwise,
                                   std::span<double> probabilities) {
  const std::span<double> p = probabilities;
  const size_t class_count = p.size();
  if (class_count == 2) {
    p[0] = 1 - pairwise[0];
    p[1] = pairwise[0];
    return;
  }
  // At the minimum of p'Qp subject to sum p = 1, every element of Qp equals p'Qp. Solve that by
  // coordinate iteration.
  const std::vector<double> q = make_coupling_matrix(pairwise, class_count);
  std::ranges::fill(p, 1 / static_cast<double>(class_count));
  std::vector<double> qp(class_count);
  for (size_t a = 0; a < class_count; ++a) {
    qp[a] = std::inner_product(p.begin(), p.end(), &q[a * class_count], 0.0);
  }
  double pqp = std::inner_product(p.begin(), p.end(), qp.begin(), 0.0);
  for (int sweep = 0; sweep < 100; ++sweep) {
    double max_change = 0;
    for (size_t a = 0; a < class_count; ++a) {
      const double* row = &q[a * class_count];
      const double change = std::max((pqp - qp[a]) / row[a], -p[a]);
      const double normalizer = 1 / (1 + change);
      pqp = (pqp + change * (change * row[a] + 2 * qp[a])) * normalizer * normalizer;
      p[a] += change;
      for (size_t b = 0; b < class_count; ++b) {
        qp[b] = (qp[b] + change * row[b]) * normalizer;
        p[b] *= normalizer;
      }
      max_change = std::max(max_change, std::abs(change));
    }
    if (max_change < 1e-5) return;
  }
}

}  // namespace melon::svm
