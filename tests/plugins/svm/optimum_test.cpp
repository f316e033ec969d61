// Checks that the solver reaches the optimum, against scikit-learn and the optimality conditions.
#include <boost/test/unit_test.hpp>
#include <fstream>

#include "plugins/svm/model_outputs.hpp"
#include "plugins/svm/reference_cases.hpp"

using namespace melon::test;

namespace {

// Gaussian elimination on the augmented matrix `rows`.
std::vector<double> solve_linear_system(Matrix rows) {
  const size_t n = rows.size();
  for (size_t k = 0; k < n; ++k) {
    const double* pivot = rows[k].data();
    for (size_t i = 0; i < n; ++i) {
      double* row = rows[i].data();
      const double factor = i == k ? 0 : row[k] / pivot[k];
      for (size_t j = k; j <= n; ++j) row[j] -= factor * pivot[j];
    }
  }
  std::vector<double> x(n);
  for (size_t i = 0; i < n; ++i) x[i] = rows[i][n] / rows[i][i];
  return x;
}

// Recovers the betas of an rbf SVM from its decision values at the support vectors.
std::vector<double> recover_betas(const FittedTestModel& fitted, const TestDataset& dataset,
                                  double gamma) {
  const std::vector<double> f = compute_decision_values(fitted, dataset);
  const std::vector<double> support_rows = read_description_numbers(fitted, "rows");
  const std::vector<size_t> support(support_rows.begin(), support_rows.end());
  const melon::Table x = dataset.get_table_view();
  Matrix system;
  for (const size_t a : support) {
    std::vector<double>& row = system.emplace_back();
    for (const size_t b : support) {
      double distance = 0;
      for (size_t j = 0; j < x.columns(); ++j) distance += std::pow(x(a, j) - x(b, j), 2);
      row.push_back(std::exp(-gamma * distance));
    }
    row.insert(row.end(), {1, f[a]});
  }
  system.emplace_back(support.size(), 1).resize(support.size() + 2, 0);  // the betas sum to 0
  const std::vector<double> solution = solve_linear_system(system);
  std::vector<double> betas(dataset.size());
  for (size_t s = 0; s < support.size(); ++s) betas[support[s]] = solution[s];
  return betas;
}

// Returns the maximum violation of the KKT conditions, for C = 2 and gamma = 0.5.
double compute_kkt_violation(const std::string& options, const TestDataset& dataset,
                             double epsilon) {
  const FittedTestModel fitted("{type: svm, C: 2, gamma: 0.5" + options + "}", dataset);
  const std::vector<double> f = compute_decision_values(fitted, dataset);
  const std::vector<double> betas = recover_betas(fitted, dataset, 0.5);
  // std::max below would ignore NaN.
  BOOST_REQUIRE(std::ranges::all_of(betas, [](double beta) { return std::isfinite(beta); }));
  double max_violation = 0;
  for (size_t i = 0; i < dataset.size(); ++i) {
    const double y = dataset.class_count > 0 ? 2 * dataset.targets[i] - 1 : dataset.targets[i];
    const double c = 2 * dataset.weights[i];
    for (const double side : {-1.0, 1.0}) {
      if (dataset.class_count > 0 && side != y) {
        max_violation = std::max(max_violation, side * betas[i]);
        continue;
      }
      const double alpha = std::max(side * betas[i], 0.0);
      const double slack = side * (y - f[i]) - epsilon;
      max_violation = std::max(max_violation, alpha - c);
      if (alpha < c - 1e-3) max_violation = std::max(max_violation, slack);
      if (alpha > 1e-3) max_violation = std::max(max_violation, -slack);
    }
  }
  return max_violation;
}

// Returns |primal - dual| / primal for a linear binary SVM, which is 0 only at the optimum.
double compute_duality_gap(const TestDataset& dataset, double c) {
  const FittedTestModel fitted(
      "{type: svm, kernel: linear, tol: 1e-6, C: " + std::to_string(c) + "}", dataset);
  BOOST_TEST(fitted.get_training_log().warnings.empty());
  const std::vector<double> w = read_description_numbers(fitted, "values");
  const double b = read_description_numbers(fitted, "intercept")[0];
  double primal = std::inner_product(w.begin(), w.end(), w.begin(), 0.0) / 2;
  for (size_t i = 0; i < dataset.size(); ++i) {
    double f = b;
    for (size_t j = 0; j < w.size(); ++j) f += w[j] * dataset.get_table_view()(i, j);
    primal += c * std::max(0.0, 1 - (2 * dataset.targets[i] - 1) * f);
  }
  return std::abs(primal - read_description_numbers(fitted, "dual_objective")[0]) / primal;
}

TestDataset load_published_dataset(const std::string& file) {
  std::ifstream stream(get_reference_path("svm_report/" + file));
  stream.ignore(100, '\n');
  Matrix x;
  std::vector<double> labels;
  for (double x1 = 0, x2 = 0, t = 0; stream >> x1 >> x2 >> t;) {
    x.push_back({x1, x2});
    labels.push_back(t > 0 ? 1 : 0);
  }
  return make_classification_dataset(x, labels);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(svm_optimum)

BOOST_AUTO_TEST_CASE(matches_scikit_learn) {
  const std::vector<ReferenceCase> cases = load_reference_cases("svm");
  BOOST_TEST(cases.size() == 28);
  for (const ReferenceCase& reference : cases) {
    BOOST_TEST_INFO_SCOPE(reference.name);
    const FittedTestModel fitted(reference.model, reference.train);
    BOOST_TEST(fitted.get_training_log().warnings.empty());
    BOOST_TEST(
        std::abs(read_description_numbers(fitted, "dual_objective")[0] / reference.objective - 1) <
        1e-4);

    const FittedTestModel precise("{tol: 1e-6, " + reference.model.substr(1), reference.train);
    const TestDataset& test = reference.test;
    const auto outputs = test.class_count > 2 ? precise.predict(test).values
                                              : compute_decision_values(precise, test);
    BOOST_TEST(compute_max_difference(outputs, reference.outputs) <
               (test.class_count > 0 ? 1e-3 : 1e-2));
  }
}

BOOST_AUTO_TEST_CASE(satisfies_kkt_conditions_on_random_problems) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    BOOST_TEST_INFO_SCOPE(seed);
    TestDataset dataset = make_blobs(seed < 2 ? 60 : 500, 6, 2, 0.7, seed);
    melon::Random random(seed);
    for (size_t i = 0; i < dataset.size(); ++i) dataset.weights.push_back(0.2 + random.uniform());
    const std::string shrinking = seed % 2 == 0 ? "" : ", shrinking: false";
    BOOST_TEST(compute_kkt_violation(shrinking, dataset, 0) < 1.1e-3);

    dataset.class_count = 0;
    for (size_t i = 0; i < dataset.size(); ++i)
      dataset.targets[i] = dataset.get_table_view()(i, 0) + random.normal();
    BOOST_TEST(compute_kkt_violation(shrinking + ", epsilon: 0.8", dataset, 0.8) < 1.1e-3);
  }
}

BOOST_AUTO_TEST_CASE(closes_the_duality_gap_with_a_large_c_or_unscaled_columns) {
  BOOST_TEST(compute_duality_gap(make_blobs(3000, 5, 2, 0.5), 1) < 1e-6);
  BOOST_TEST(compute_duality_gap(make_blobs(3000, 5, 2, 0.5), 1e5) < 1e-6);
  BOOST_TEST(compute_duality_gap(load_bundled_dataset("wdbc.csv"), 1) < 1e-5);
  BOOST_TEST(compute_duality_gap(make_blobs(30, 500, 2, 0.1), 0.001) < 1e-5);
}

BOOST_AUTO_TEST_CASE(finds_maximum_margin_for_separable_classes) {
  Matrix x{{0, 0}, {2, 0}};
  std::vector<double> labels{0, 1};
  for (int i = 1; i < 500; ++i) {
    x.push_back({i % 2 == 0 ? -0.01 * i : 2 + 0.01 * i, std::sin(i)});
    labels.push_back(i % 2);
  }
  for (const std::string c : {"10", "1e10", "1e30"}) {
    const FittedTestModel fitted("{type: svm, kernel: linear, tol: 1e-9, C: " + c + "}",
                                 make_classification_dataset(x, labels));
    BOOST_TEST(compute_max_difference(read_description_numbers(fitted, "values"), {1, 0}) < 1e-6);
    BOOST_TEST(std::abs(read_description_numbers(fitted, "intercept")[0] + 1) < 1e-6);
    BOOST_TEST(read_description_numbers(fitted, "rows") == (std::vector<double>{0, 1}));
  }
}

BOOST_AUTO_TEST_CASE(matches_published_accuracy_on_kernel_dataset,
                     *boost::unit_test::precondition(has_reference_data)) {
  const TestDataset train = load_published_dataset("train_kernel.txt");
  const FittedTestModel zscore("zscore", train, {.is_transform = true});
  const FittedTestModel fitted("svm", zscore.transform(train));
  BOOST_TEST(fitted.compute_accuracy(zscore.transform(load_published_dataset("test_kernel.txt"))) ==
             0.955);
}

BOOST_AUTO_TEST_SUITE_END()
