// The significance tests reported in comparison.csv. All are two-sided.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace melon::core {

struct SignificanceResult {
  double statistic = 0;
  double p_value = 1;
};

// Nadeau and Bengio's corrected resampled t-test on the per-split score differences of two models.
// Training sets overlap, so the variance factor 1/n is increased by `test_to_training_ratio` (test
// row count / training row count).
SignificanceResult run_corrected_t_test(const std::vector<double>& differences,
                                        double test_to_training_ratio);

// Dietterich's 5x2cv t-test. `differences` has ten values: five repeats of two folds.
SignificanceResult run_5x2cv_t_test(const std::vector<double>& differences);

// The arguments count the rows that exactly one of the two models classifies correctly. If their
// sum is below 25, the p-value is that of the exact binomial test.
SignificanceResult run_mcnemar_test(size_t only_a_correct_count, size_t only_b_correct_count);

// A test of two models on one dataset. The protocol selects it.
struct PairedTest {
  std::string_view name;  // the `test` column of comparison.csv
  // Tests the per-split score differences. Null for McNemar's test, which compares single rows.
  SignificanceResult (*run_on_split_differences)(const std::vector<double>& differences,
                                                 double test_to_training_ratio) = nullptr;

  bool compares_rows() const { return run_on_split_differences == nullptr; }
};

inline constexpr PairedTest mcnemar_test{"mcnemar"};
inline constexpr PairedTest corrected_t_test{"corrected_t", run_corrected_t_test};
inline constexpr PairedTest five_by_two_cv_t_test{
    "5x2cv_t",
    [](const std::vector<double>& differences, double) { return run_5x2cv_t_test(differences); }};

struct SignedRankResult : SignificanceResult {
  bool is_positive_rank_sum_larger = false;
};

// Wilcoxon signed-rank test; zero differences are discarded. The statistic is the smaller rank sum.
// The p-value is exact for up to 50 differences, or up to 13 if any are tied or zero.
SignedRankResult run_wilcoxon_test(const std::vector<double>& differences);

struct FriedmanResult : SignificanceResult {  // the statistic is Iman and Davenport's F
  double chi_squared = 0;
  double critical_difference = 0;  // of the Nemenyi test, at the 5% level
  std::vector<double> mean_ranks = {};
};

// `losses` has a row per dataset and a column per model. The lowest loss gets rank 1.
FriedmanResult run_friedman_test(const std::vector<std::vector<double>>& losses);

// Holm's step-down adjustment.
std::vector<double> apply_holm_correction(const std::vector<double>& p_values);

}  // namespace melon::core
