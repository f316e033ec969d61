// Invariants that all of these models satisfy with every solver.
#include "helpers.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

const std::vector<std::string> probabilistic_models{
    "logistic_regression", "{type: logistic_regression, solver: gd, max_iter: 30}", "lda",
    "{type: mlp, hidden: [5], solver: gd, max_iter: 30, alpha: 0}"};

// Calls check(model, sample) for each model, with a sample of a task type that the model supports.
template <class Check>
void for_each_model(size_t row_count, size_t column_count, const Check& check) {
  const auto check_with_context = [&](const std::string& model, const TestDataset& sample) {
    BOOST_TEST_CONTEXT(model << " on " << row_count << " x " << column_count) {
      check(model, sample);
    }
  };
  const TestDataset binary_sample = make_blobs(row_count, column_count, 2, 0.4);
  const TestDataset multiclass_sample = make_blobs(row_count, column_count, 3, 0.4);
  for (const std::string& model : probabilistic_models) {
    check_with_context(model, binary_sample);
    check_with_context(model, multiclass_sample);
  }
  check_with_context("{type: linear_svm, tol: 1e-9, reg_lambda: 0.1}", binary_sample);
  check_with_context("{type: linear_svm, solver: gd, max_iter: 30}", binary_sample);
  check_with_context("linear_regression", to_regression_dataset(binary_sample));
}

std::vector<double> predict_outputs(const FittedTestModel& fitted, const TestDataset& sample) {
  const PredictionResult predicted = fitted.predict(sample);
  return sample.class_count > 0 ? predicted.scores : predicted.values;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(invariants)

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  for (const size_t column_count : {3, 60}) {
    for_each_model(24, column_count, [](const std::string& model, const TestDataset& sample) {
      Matrix x = get_cells(sample);
      x[0][0] = 1e300;  // in a row of weight 0
      TestDataset weighted = replace_cells(sample, x);
      std::vector<melon::core::RowIndex> repeated_rows;
      for (melon::core::RowIndex i = 0; i < sample.size(); ++i) {
        weighted.weights.push_back(i % 5 % 3);
        repeated_rows.insert(repeated_rows.end(), i % 5 % 3, i);
      }
      BOOST_TEST(compute_max_difference(
                     predict_outputs(FittedTestModel(model, weighted), sample),
                     predict_outputs(FittedTestModel(model, sample.select_subset(repeated_rows)),
                                     sample)) < 1e-5);
    });
  }
}

BOOST_AUTO_TEST_CASE(predictions_are_independent_of_batch_and_serialization) {
  for_each_model(301, 5, [](const std::string& model, const TestDataset& sample) {
    const FittedTestModel fitted(model, sample);
    const std::vector<double> batch_outputs = predict_outputs(fitted, sample);
    BOOST_TEST((predict_outputs(fitted.save_and_reload(), sample) == batch_outputs));
    BOOST_TEST(fitted.save_and_reload().describe() == fitted.describe());
    for (const melon::core::RowIndex i : {0, 100, 290, 300}) {
      BOOST_TEST(predict_outputs(fitted, sample.select_subset({i}))[0] == batch_outputs[i]);
    }
  });
}

BOOST_AUTO_TEST_CASE(results_are_bitwise_identical_for_any_thread_count) {
  for_each_model(2500, 70, [](const std::string& model, const TestDataset& sample) {
    std::array<std::vector<double>, 2> results;
    melon::core::run_with_threads(
        1, [&] { results[0] = predict_outputs(FittedTestModel(model, sample), sample); });
    melon::core::run_with_threads(
        8, [&] { results[1] = predict_outputs(FittedTestModel(model, sample), sample); });
    BOOST_TEST((results[0] == results[1]));
  });
}

// The shapes have few columns, many columns, and more columns than rows. The weak penalty prevents
// the SVM's coordinate ascent from converging without Newton steps.
BOOST_AUTO_TEST_CASE(sparse_and_dense_designs_give_the_same_fit) {
  for (const auto [row_count, column_count, class_count] :
       std::vector<std::array<size_t, 3>>{{700, 40, 2}, {300, 70, 11}, {60, 90, 2}}) {
    const TestDataset source = make_blobs(row_count, column_count, class_count, 0.4);
    Matrix sparse = get_cells(source);
    Matrix dense = sparse;
    for (size_t i = 0; i < row_count; ++i) {
      for (size_t j = 1; j < column_count; ++j) {
        sparse[i][j] = sparse[i][j] > 2 ? 8 : 5;
        dense[i][j] = sparse[i][j] + 1e-10 * dense[i][j];
      }
    }
    for (const auto* model : {"logistic_regression, tol: 1e-9", "linear_svm, tol: 0",
                              "linear_svm, tol: 0, reg_lambda: 1e-5"}) {
      const auto fit = [&](const Matrix& x) {
        TestDataset sample = replace_cells(source, x);
        for (size_t i = 0; i < x.size(); ++i) sample.weights.push_back(1 + i % 4);
        return FittedTestModel(std::string("{type: ") + model + "}", sample);
      };
      const TestDataset test_sample = replace_cells(source, sparse);
      const FittedTestModel fitted = fit(sparse);
      BOOST_TEST(fitted.get_training_log().warnings.empty());
      BOOST_TEST(compute_max_difference(predict_outputs(fitted, test_sample),
                                        predict_outputs(fit(dense), test_sample)) < 1e-5,
                 model << " " << row_count);
    }
  }
}

BOOST_AUTO_TEST_CASE(constant_columns_predict_majority_class) {
  for (const size_t column_count : {1, 9}) {
    const TestDataset sample =
        make_classification_dataset(Matrix(3, std::vector(column_count, 0.1)), {0, 1, 1});
    for (const auto* model : {"logistic_regression", "lda", "linear_svm", "mlp"}) {
      BOOST_TEST(FittedTestModel(model, sample).predict(sample).values[0] == 1, model);
    }
  }
}

BOOST_AUTO_TEST_CASE(unpenalized_models_are_invariant_to_extreme_scales) {
  const TestDataset sample = make_blobs(80, 3, 3, 0.5);
  const TestDataset extreme = rescale_columns(sample, {1e200, 1e-200, 1}, {0, 0, 1e9});
  for (const auto* model :
       {"{type: logistic_regression, C: .inf}", "lda", "{type: mlp, max_iter: 3}"}) {
    BOOST_TEST(
        compute_max_difference(predict_outputs(FittedTestModel(model, sample), sample),
                               predict_outputs(FittedTestModel(model, extreme), extreme)) < 1e-5,
        model);
  }
}

BOOST_AUTO_TEST_CASE(absent_class_gets_probability_zero) {
  TestDataset sample = make_blobs(60, 4, 3, 9);
  for (const double label : sample.targets) sample.weights.push_back(label == 1 ? 0 : 1);
  for (const std::string& model : probabilistic_models) {
    const PredictionResult predicted =
        FittedTestModel(model, sample).save_and_reload().predict(sample);
    BOOST_TEST(predicted.get_score(1, 1) == 0);
    BOOST_TEST(std::abs(predicted.get_score(1, 0) + predicted.get_score(1, 2) - 1) < 1e-12);
    BOOST_TEST((predicted.values[0] == 0 && predicted.values[2] == 2), model);
  }
}

BOOST_AUTO_TEST_CASE(single_class_training_data_is_rejected) {
  TestDataset sample = make_blobs(4, 2, 2, 1);
  sample.weights = {1, 0, 1, 0};
  for (const auto* model : {"logistic_regression", "lda", "linear_svm", "mlp"}) {
    BOOST_TEST(
        contains_text(get_exception_message([&] { const FittedTestModel fitted(model, sample); }),
                      "only one class"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
