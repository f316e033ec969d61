// The kernel matrix of a subset of the training points. It is never stored in full: rows are
// computed in blocks on demand, or copied from a cache.
#pragma once

#include "svm/dual.hpp"
#include "svm/kernel.hpp"
#include "svm/row_cache.hpp"

namespace melon::svm {

// The data shared by all kernel matrices of one fit.
template <class T>
class KernelSource {
 public:
  // Point p is row rows[p] of `table`.
  KernelSource(Context context, Table table, Indices rows, const common::CoordinateFrame& frame,
               const Kernel& kernel, double cache_bytes);

  const Context context;
  const Kernel kernel;
  const Indices rows;
  const common::PointArray<T> points;
  // The squared distances between all table rows. Present only if other fits will reuse them.
  const std::optional<CacheEntry> distances;
  const size_t table_row_count;
  SlabPool pool;
};

template <class T>
class KernelMatrix {
 public:
  // The matrix of the points of `source` at `point_indices`.
  KernelMatrix(KernelSource<T>& source, Indices point_indices);
  // The submatrix of `parent` at rows and columns `indices`. `parent` must outlive it.
  KernelMatrix(KernelMatrix& parent, Indices indices);

  size_t size() const { return points_.size(); }
  bool has_low_rank() const {
    return source_->kernel.type == KernelType::linear && size() > 16 * get_dimension();
  }

  // Sets `block` to the submatrix at rows and columns `indices`, with each row padded to whole
  // panels.
  void copy_block(Indices indices, common::PointArray<T>& block);

  // sums[t] += sum_r factors[r] * K(rows[r], t), added in order of r. `sums` must be padded to
  // whole panels.
  void add_product(Indices rows, std::span<const double> factors, std::span<double> sums);

 private:
  KernelMatrix(KernelSource<T>& source, std::vector<const T*> points, std::vector<Index> table_rows,
               KernelMatrix* parent, Indices indices);

  size_t get_dimension() const { return source_->points.dimension; }
  const T* find_cached_row(Index row) const { return static_cast<const T*>(cache_.find_row(row)); }
  bool should_cache_rows() const;
  void load_into_cache(Indices rows);
  void fill_rows(Indices rows, std::span<T* const> output);
  void ensure_panels_packed();
  void compute_panel_values(Indices rows, size_t panel, T* output) const;
  void add_linear_product(Indices rows, std::span<const double> factors, std::span<double> sums);
  void add_batch(Indices rows, const double* factors, size_t first_panel, size_t last_panel,
                 double* sums) const;
  template <class Body>
  void for_each_panel_range(size_t computed_row_count, size_t cached_row_count,
                            const Body& body) const;

  KernelSource<T>* source_;
  std::vector<const T*> points_;
  std::vector<Index> table_rows_;
  KernelMatrix* parent_;
  std::vector<Index> parent_indices_;
  common::PointArray<T> panels_;  // packed on first use
  RowCache cache_;
};

}  // namespace melon::svm
