#include "metrics/significance.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "system/argsort.hpp"

namespace melon::core {
namespace {

// The regularized incomplete beta function, which gives the tails of the t, F and binomial
// distributions.
double compute_incomplete_beta(double a, double b, double x) {
  return boost::math::ibeta(
      a, b, x, boost::math::policies::make_policy(boost::math::policies::promote_double<false>()));
}

double compute_normal_upper_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double sum_values(const std::vector<double>& values) {
  return std::ranges::fold_left(values, 0.0, std::plus());
}

double sum_squared_deviations(const std::vector<double>& values, double center) {
  double square_sum = 0;
  for (const double value : values) square_sum += (value - center) * (value - center);
  return square_sum;
}

SignificanceResult run_t_test(double difference, double variance, double degrees_of_freedom) {
  if (difference == 0) return {};
  if (variance == 0) return {std::copysign(HUGE_VAL, difference), 0};
  const double t = difference / std::sqrt(variance);
  return {t, compute_incomplete_beta(degrees_of_freedom / 2, 0.5,
                                     degrees_of_freedom / (degrees_of_freedom + t * t))};
}

// Returns P(rank sum <= max_rank_sum) when each rank is included with probability 1/2.
double compute_signed_rank_cdf(const std::vector<double>& ranks, double max_rank_sum) {
  // Indexed by 2 * rank sum, because tied ranks are multiples of 1/2.
  std::vector<double> probabilities(static_cast<size_t>(2 * max_rank_sum) + 1);
  probabilities[0] = 1;
  for (const double rank : ranks) {
    const auto doubled_rank = static_cast<size_t>(2 * rank);
    for (size_t s = probabilities.size(); s-- > 0;)
      probabilities[s] =
          (probabilities[s] + (s >= doubled_rank ? probabilities[s - doubled_rank] : 0)) / 2;
  }
  return sum_values(probabilities);
}

// Returns the 0.95 quantile of the range of k independent standard normal variables.
double compute_studentized_range_quantile(double k) {
  const auto compute_cdf = [k](double range) {
    constexpr int step_count = 160;
    constexpr double step_width = 0.1;
    double probability = 0;
    for (int step = 0; step <= step_count; ++step) {
      const double z = (step - step_count / 2.0) * step_width;
      probability +=
          std::exp(-z * z / 2) *
          std::pow(compute_normal_upper_tail(z) - compute_normal_upper_tail(z + range), k - 1);
    }
    return probability * k * step_width / std::sqrt(2 * std::numbers::pi);
  };
  double low = 0;
  double high = 16;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    (compute_cdf(middle) < 0.95 ? low : high) = middle;
  }
  return low;
}

std::vector<std::vector<double>> list_permutations(std::vector<double> row) {
  std::ranges::sort(row);
  std::vector<std::vector<double>> permutations{row};
  while (std::ranges::next_permutation(row).found) permutations.push_back(row);
  return permutations;
}

// Returns P(sum of squared rank sums >= observed_square_sum) when each dataset's ranks are permuted
// uniformly at random.
double compute_exact_friedman_p_value(const std::vector<std::vector<double>>& ranks,
                                      double observed_square_sum) {
  std::map<std::vector<double>, double> probabilities{
      {std::vector<double>(ranks.front().size()), 1}};
  for (const std::vector<double>& row : ranks) {
    const std::vector<std::vector<double>> permutations = list_permutations(row);
    std::map<std::vector<double>, double> next_probabilities;
    for (const auto& [rank_sums, probability] : probabilities) {
      for (std::vector<double> permutation : permutations) {
        std::ranges::transform(permutation, rank_sums, permutation.begin(), std::plus());
        std::ranges::sort(permutation);
        next_probabilities[permutation] += probability / static_cast<double>(permutations.size());
      }
    }
    probabilities = std::move(next_probabilities);
  }
  double p = 0;
  for (const auto& [rank_sums, probability] : probabilities)
    p += sum_squared_deviations(rank_sums, 0) >= observed_square_sum ? probability : 0;
  return std::min(p, 1.0);
}

// Returns 1-based ranks. Tied values get their average rank.
std::vector<double> compute_ranks(const std::vector<double>& values) {
  // Means of the same scores can differ by rounding error.
  constexpr double relative_tolerance = 1e-12;
  const std::vector<size_t> order = argsort_ascending(values);
  std::vector<double> ranks(values.size());
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    const double value = values[order[first]];
    while (end < order.size() && values[order[end]] - value <= relative_tolerance * std::abs(value))
      ++end;
    for (size_t i = first; i < end; ++i) ranks[order[i]] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

}  // namespace

SignificanceResult run_corrected_t_test(const std::vector<double>& differences,
                                        double test_to_training_ratio) {
  const auto n = static_cast<double>(differences.size());
  const double mean = sum_values(differences) / n;
  return run_t_test(
      mean, (1 / n + test_to_training_ratio) * sum_squared_deviations(differences, mean) / (n - 1),
      n - 1);
}

SignificanceResult run_5x2cv_t_test(const std::vector<double>& differences) {
  constexpr size_t repeat_count = 5;
  double variance_sum = 0;
  for (size_t repeat = 0; repeat < repeat_count; ++repeat) {
    const double fold_difference = differences[2 * repeat] - differences[2 * repeat + 1];
    variance_sum += fold_difference * fold_difference / 2;
  }
  return run_t_test(differences.front(), variance_sum / repeat_count, repeat_count);
}

SignificanceResult run_mcnemar_test(size_t only_a_correct_count, size_t only_b_correct_count) {
  constexpr double min_chi_squared_count = 25;
  const auto n = static_cast<double>(only_a_correct_count + only_b_correct_count);
  if (n == 0) return {};
  const auto smaller_count =
      static_cast<double>(std::min(only_a_correct_count, only_b_correct_count));
  const double statistic = (n - 2 * smaller_count - 1) * (n - 2 * smaller_count - 1) / n;
  if (n >= min_chi_squared_count)
    return {statistic, 2 * compute_normal_upper_tail(std::sqrt(statistic))};
  return {statistic,
          std::min(1.0, 2 * compute_incomplete_beta(n - smaller_count, smaller_count + 1, 0.5))};
}

SignedRankResult run_wilcoxon_test(const std::vector<double>& differences) {
  std::vector<double> nonzero_differences = differences;
  std::erase(nonzero_differences, 0.0);
  if (nonzero_differences.empty()) return {};
  std::vector<double> magnitudes(nonzero_differences.size());
  std::ranges::transform(nonzero_differences, magnitudes.begin(),
                         [](double d) { return std::abs(d); });
  const std::vector<double> ranks = compute_ranks(magnitudes);
  double positive_rank_sum = 0;
  for (size_t i = 0; i < nonzero_differences.size(); ++i)
    positive_rank_sum += nonzero_differences[i] > 0 ? ranks[i] : 0;
  const double statistic = std::min(positive_rank_sum, sum_values(ranks) - positive_rank_sum);

  const auto n = static_cast<double>(nonzero_differences.size());
  const double square_sum = sum_squared_deviations(ranks, 0);
  const bool has_no_ties_or_zeros = nonzero_differences.size() == differences.size() &&
                                    square_sum == n * (n + 1) * (2 * n + 1) / 6;
  const double tail_probability =
      differences.size() <= (has_no_ties_or_zeros ? 50 : 13)
          ? compute_signed_rank_cdf(ranks, statistic)
          : compute_normal_upper_tail((sum_values(ranks) / 2 - statistic) /
                                      std::sqrt(square_sum / 4));
  return {{statistic, std::min(1.0, 2 * tail_probability)}, positive_rank_sum > statistic};
}

FriedmanResult run_friedman_test(const std::vector<std::vector<double>>& losses) {
  const auto n = static_cast<double>(losses.size());
  const auto k = static_cast<double>(losses.front().size());
  std::vector<std::vector<double>> ranks;
  std::vector<double> rank_sums(losses.front().size());
  for (const std::vector<double>& row : losses) {
    ranks.push_back(compute_ranks(row));
    std::ranges::transform(rank_sums, ranks.back(), rank_sums.begin(), std::plus());
  }
  FriedmanResult result;
  for (const double rank_sum : rank_sums) result.mean_ranks.push_back(rank_sum / n);
  result.critical_difference =
      compute_studentized_range_quantile(k) * std::sqrt(k * (k + 1) / (12 * n));
  result.chi_squared = 12 * sum_squared_deviations(rank_sums, n * (k + 1) / 2) / (n * k * (k + 1));
  const double disagreement = n * (k - 1) - result.chi_squared;
  result.statistic = (n - 1) * result.chi_squared / disagreement;

  // The F approximation gives p-values that are too small when there are few rank permutations.
  constexpr double max_exact_permutation_count = 1e6;
  const double permutation_count = std::pow(std::tgamma(k + 1), n - 1);
  if (disagreement <= 0) {
    result.statistic = HUGE_VAL;
    result.p_value = 1 / permutation_count;
  } else if (permutation_count <= max_exact_permutation_count) {
    result.p_value = compute_exact_friedman_p_value(ranks, sum_squared_deviations(rank_sums, 0));
  } else {
    result.p_value =
        compute_incomplete_beta((k - 1) * (n - 1) / 2, (k - 1) / 2, disagreement / (n * (k - 1)));
  }
  return result;
}

std::vector<double> apply_holm_correction(const std::vector<double>& p_values) {
  std::vector<double> adjusted = p_values;
  auto remaining_count = static_cast<double>(p_values.size());
  double running_max = 0;
  for (const size_t i : argsort_ascending(p_values)) {
    adjusted[i] = running_max =
        std::max(running_max, std::min(1.0, remaining_count-- * p_values[i]));
  }
  return adjusted;
}

}  // namespace melon::core
