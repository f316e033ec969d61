// A fitted linear model, and the conversion of its scores to class predictions.
#pragma once

#include <functional>
#include <melon/context.hpp>
#include <melon/description.hpp>

#include "common/linalg/blocks.hpp"

namespace melon::common {

// scores = (x − center) weights + intercepts. The center is stored separately from the intercepts
// to avoid cancellation in columns with a large offset.
struct LinearModel {
  std::vector<double> center;
  Matrix weights;  // one row per table column, one column per score
  std::vector<double> intercepts;

  static LinearModel make_zero(size_t column_count, size_t output_count) {
    return {std::vector<double>(column_count), Matrix(column_count, output_count),
            std::vector<double>(output_count)};
  }

  size_t get_output_count() const { return intercepts.size(); }
  // Computes the scores of one block of rows.
  void compute_scores(Context context, ConstMatrixView x, Matrix& scratch, MatrixView scores) const;
  // Writes the scores of all rows of `table` to `output`, in column-major order.
  void compute_table_scores(Context context, Table table, std::span<double> output) const;
  // The w and b for which score k is w·x + b.
  WeightVector get_weight_vector(size_t k) const;
  void check_loaded(size_t column_count, size_t expected_output_count) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(center, weights, intercepts);
  }
};

// For projections, where the sign of a direction is arbitrary: makes each direction's weight of
// largest magnitude positive.
void normalize_signs(LinearModel& model);
// Numeric columns named prefix1, prefix2, ...
std::vector<Column> make_numbered_columns(const std::string& prefix, size_t column_count);

// Sets column k of `scores` to intercepts[k], so that a product can be added to it.
void fill_with_intercepts(MatrixView scores, std::span<const double> intercepts);

// Maps a model's scores to the classes present in the training rows: one score per class or, for
// two classes, a single score with the log odds of the second.
class ClassScoreMapping {
 public:
  ClassScoreMapping() = default;
  // In a binary problem the positive class is second. Throws if only one class is present.
  explicit ClassScoreMapping(const Training& training);

  std::span<const size_t> get_class_codes() const { return class_codes_; }
  size_t get_output_count() const { return class_codes_.size() == 2 ? 1 : class_codes_.size(); }

  // Fills `prediction` from compute_block_scores(block, scores), which costs `cost_per_row`
  // multiplications per row.
  void predict(Context context, size_t cost_per_row,
               const std::function<void(Block, MatrixView)>& compute_block_scores,
               Prediction prediction) const;
  void predict(Context context, const LinearModel& model, Table table, Prediction prediction) const;
  void describe(const LinearModel& model, Description& description) const;
  void check_loaded(const Problem& problem) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_codes_);
  }

 private:
  std::vector<size_t> class_codes_;
};

}  // namespace melon::common
