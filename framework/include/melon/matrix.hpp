// Zero-copy Armadillo views of host memory, and serialization of Armadillo matrices.
#pragma once

#include <armadillo>
#include <melon/archive.hpp>
#include <melon/table.hpp>
#include <span>

namespace melon {

// Declare views of input const: `const arma::mat x = melon::view(table);`.
inline arma::mat view(Table table) {
  return {const_cast<double*>(table.cells()), table.rows(), table.columns(), false, true};
}

inline arma::vec view(std::span<const double> values) {
  return {const_cast<double*>(values.data()), values.size(), false, true};
}

// Assigning to these views writes to the host's output buffer.
inline arma::vec view(std::span<double> values) {
  return {values.data(), values.size(), false, true};
}

inline arma::mat view(double* cells, size_t row_count, size_t column_count) {
  return {cells, row_count, column_count, false, true};
}

template <class T>
void save(SaveArchive& archive, const arma::Mat<T>& matrix) {
  archive(uint64_t{matrix.n_rows}, uint64_t{matrix.n_cols});
  archive.write(matrix.memptr(), matrix.n_elem * sizeof(T));
}

template <class T>
void load(LoadArchive& archive, arma::Mat<T>& matrix) {
  uint64_t row_count = 0;
  uint64_t column_count = 0;
  archive(row_count, column_count);
  require_intact(column_count == 0 || row_count <= archive.bytes_left() / sizeof(T) / column_count);
  matrix.set_size(row_count, column_count);
  archive.read(matrix.memptr(), matrix.n_elem * sizeof(T));
}

}  // namespace melon
