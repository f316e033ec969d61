// Non-owning views of a plugin's input and output. They are valid only during the call.
#pragma once

#include <melon/abi.h>

#include <cstddef>
#include <melon/versioned_struct.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace melon {

// A column's name and kind.
struct Column {
  std::string name;
  bool categorical = false;
  std::vector<std::string> categories = {};

  bool operator==(const Column&) const = default;

  static Column from(const melon_column& source) {
    const melon_column column = detail::copy_versioned_struct(source);
    return {column.name,
            column.kind == MELON_CATEGORICAL_COLUMN,
            {column.categories, column.categories + column.category_count}};
  }
  // The result points into this column and into `category_pointers`.
  melon_column abi(std::vector<const char*>& category_pointers) const {
    category_pointers.clear();
    for (const std::string& category : categories) category_pointers.push_back(category.c_str());
    const uint32_t kind = categorical ? MELON_CATEGORICAL_COLUMN : MELON_NUMERIC_COLUMN;
    return {sizeof(melon_column), kind, name.c_str(), category_pointers.size(),
            category_pointers.data()};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, categorical, categories);
  }
};

// A column-major matrix. A missing value is NaN, and a category is stored as its code.
class Table {
 public:
  explicit Table(const melon_table& table) : table_(&table) {}

  size_t rows() const { return table_->row_count; }
  size_t columns() const { return table_->column_count; }
  const double* cells() const { return table_->cells; }
  std::span<const double> column(size_t j) const { return {cells() + j * rows(), rows()}; }
  double operator()(size_t i, size_t j) const { return cells()[j * rows() + i]; }

  std::string_view name(size_t j) const { return table_->columns[j]->name; }
  bool categorical(size_t j) const { return table_->columns[j]->kind == MELON_CATEGORICAL_COLUMN; }
  size_t category_count(size_t j) const { return table_->columns[j]->category_count; }
  Column header(size_t j) const { return Column::from(*table_->columns[j]); }

  // True if more fits will use this table, so caching is worthwhile. Results must not depend on it.
  bool reused() const { return table_->reused != 0; }
  const melon_table& abi() const { return *table_; }

 private:
  const melon_table* table_;
};

// A table with its targets. Weights are frequency weights: a row of weight 0 must have no effect.
struct Rows {
  Table table;
  std::span<const double> targets;
  std::span<const double> weights = {};  // empty: all 1

  size_t size() const { return targets.size(); }
  double weight(size_t i) const { return weights.empty() ? 1 : weights[i]; }
  size_t label(size_t i) const { return static_cast<size_t>(targets[i]); }

  static Rows from(const melon_rows& source) {
    const melon_rows rows = detail::copy_versioned_struct(source);
    const size_t row_count = rows.table->row_count;
    return {Table(*rows.table),
            {rows.targets, row_count},
            {rows.weights, rows.weights != nullptr ? row_count : 0}};
  }
  melon_rows abi() const {
    return {sizeof(melon_rows), &table.abi(), targets.data(),
            weights.empty() ? nullptr : weights.data()};
  }
};

struct Problem {
  uint32_t job = MELON_CLASSIFICATION;
  size_t columns = 0;
  size_t classes = 0;   // 0 if the targets are not class codes
  size_t positive = 0;  // with two classes, the class that a signed-label model maps to +1

  bool operator==(const Problem&) const = default;

  static Problem from(const melon_problem& source) {
    const melon_problem problem = detail::copy_versioned_struct(source);
    return {problem.job, problem.column_count, problem.class_count, problem.positive_class};
  }
  melon_problem abi() const { return {sizeof(melon_problem), job, columns, classes, positive}; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(job, columns, classes, positive);
  }
};

// The output buffers of predict.
struct Prediction {
  std::span<double> values;       // class code, regression value or signed decision value
  std::span<double> scores = {};  // column-major, rows x classes; empty if not requested

  double& score(size_t i, size_t k) const { return scores[k * values.size() + i]; }

  static Prediction from(const melon_prediction& source, size_t rows, size_t classes) {
    const melon_prediction prediction = detail::copy_versioned_struct(source);
    return {{prediction.values, rows},
            {prediction.scores, prediction.scores != nullptr ? rows * classes : 0}};
  }
  melon_prediction abi() const {
    return {sizeof(melon_prediction), values.data(), scores.empty() ? nullptr : scores.data()};
  }
};

}  // namespace melon
