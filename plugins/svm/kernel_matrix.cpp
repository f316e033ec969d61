#include "svm/kernel_matrix.hpp"

#include <array>
#include <cstring>

#include "common/text/format.hpp"
#include "svm/simd_loops.hpp"

namespace melon::svm {
namespace {

using common::count_panels;
using common::panel_width;
using common::round_up_to_panels;
using common::select_elements;

// The number of rows processed together against one panel, so that their values stay in the L1
// cache.
constexpr size_t rows_per_batch = 32;

template <class T>
using Block = std::array<T, rows_per_batch * panel_width>;

template <class T>
void compute_distance_matrix(Context context, const common::PointArray<T>& points,
                             std::span<T> distances) {
  const size_t count = points.size();
  const std::vector<const T*> pointers = points.get_pointers();
  const std::span pointer_span(pointers);
  context.parallel_blocks(count, panel_width, [&](size_t first_column, size_t end_column) {
    const auto panel = common::pack_panels(
        context, pointer_span.subspan(first_column, end_column - first_column), points.dimension);
    alignas(64) Block<T> block;
    for (size_t first_row = first_column; first_row < count; first_row += rows_per_batch) {
      const size_t batch_row_count = std::min(rows_per_batch, count - first_row);
      common::compute_squared_distances(pointer_span.subspan(first_row, batch_row_count), panel[0],
                                        points.dimension, block.data());
      for (size_t r = 0; r < batch_row_count; ++r) {
        std::copy_n(&block[r * panel_width], end_column - first_column,
                    &distances[(first_row + r) * count + first_column]);
      }
      for (size_t j = first_column; j < end_column; ++j) {
        for (size_t r = 0; r < batch_row_count; ++r) {
          distances[j * count + first_row + r] = block[r * panel_width + j - first_column];
        }
      }
    }
  });
}

template <class T>
std::optional<CacheEntry> get_shared_distances(Context context, Table table,
                                               const common::CoordinateFrame& frame,
                                               const Kernel& kernel, double cache_bytes) {
  // With fewer columns, computing a distance is faster than reading it from memory.
  constexpr size_t min_column_count = 128;
  const size_t count = table.rows() * table.rows();
  if (!table.reused() || !kernel.uses_distances() || table.columns() < min_column_count ||
      static_cast<double>(count) * sizeof(T) > cache_bytes) {
    return {};
  }
  std::string key = common::format_text("svm/distances/1/{}/{}", sizeof(T), frame.scale);
  for (const double center : frame.center) key += common::format_text("/{}", center);
  return context.cached(table, key, [&](CacheBuilder builder) {
    const std::vector<Index> rows = common::make_index_range(0, table.rows());
    compute_distance_matrix(context, common::extract_points<T>(context, table, rows, frame),
                            builder.allocate<T>(count));
  });
}

// Returns 2 MB, unless the whole matrix needs less or one row needs more.
size_t choose_slab_bytes(size_t row_count, size_t row_bytes) {
  return std::max(row_bytes, std::min(size_t{2} << 20U, row_count * row_bytes));
}

// Pads the last panel by repeating the last index, like common::pack_panel.
std::vector<Index> pad_to_panels(std::vector<Index> indices) {
  if (!indices.empty()) indices.resize(round_up_to_panels(indices.size()), indices.back());
  return indices;
}

template <class T>
void gather_values(const T* values, Indices indices, T* output) {
  for (size_t t = 0; t < indices.size(); ++t) output[t] = values[indices[t]];
}

}  // namespace

template <class T>
KernelSource<T>::KernelSource(Context fit_context, Table table, Indices selected_rows,
                              const common::CoordinateFrame& frame, const Kernel& fit_kernel,
                              double cache_bytes)
    : context(fit_context),
      kernel(fit_kernel),
      rows(selected_rows),
      points(common::extract_points<T>(context, table, rows, frame)),
      distances(get_shared_distances<T>(context, table, frame, kernel, cache_bytes)),
      table_row_count(table.rows()),
      pool(choose_slab_bytes(rows.size(), round_up_to_panels(rows.size()) * sizeof(T)),
           cache_bytes - (distances ? static_cast<double>(distances->as<T>().size_bytes()) : 0)) {}

template <class T>
KernelMatrix<T>::KernelMatrix(KernelSource<T>& source, std::vector<const T*> points,
                              std::vector<Index> table_rows, KernelMatrix* parent, Indices indices)
    : source_(&source),
      points_(std::move(points)),
      table_rows_(pad_to_panels(std::move(table_rows))),
      parent_(parent),
      parent_indices_(pad_to_panels({indices.begin(), indices.end()})),
      cache_(source.pool, parent != nullptr ? &parent->cache_ : nullptr, size(),
             round_up_to_panels(size()) * sizeof(T)) {}

template <class T>
KernelMatrix<T>::KernelMatrix(KernelSource<T>& source, Indices point_indices)
    : KernelMatrix(source, select_elements(source.points, point_indices),
                   select_elements(source.rows, point_indices), nullptr, {}) {}

template <class T>
KernelMatrix<T>::KernelMatrix(KernelMatrix& parent, Indices indices)
    : KernelMatrix(*parent.source_, select_elements(parent.points_, indices),
                   select_elements(parent.table_rows_, indices), &parent, indices) {}

// With few columns, recomputing a value is faster than caching it, especially when the rows are too
// long for the CPU cache. A cache that holds under 1/32 of the matrix is rarely hit.
template <class T>
bool KernelMatrix<T>::should_cache_rows() const {
  const auto matrix_bytes = static_cast<double>(size() * size() * sizeof(T));
  return get_dimension() > (size() <= 4096 ? 32 : 80) &&
         source_->pool.get_budget_bytes() >= matrix_bytes / 32;
}

// Calls body(first_panel, last_panel) over all panels. It runs in parallel if computing
// `computed_row_count` rows and reading `cached_row_count` rows is enough work.
template <class T>
template <class Body>
void KernelMatrix<T>::for_each_panel_range(size_t computed_row_count, size_t cached_row_count,
                                           const Body& body) const {
  constexpr size_t terms_per_task = 4'000'000;
  const size_t terms_per_value = 16 + (source_->distances ? 0 : get_dimension());
  const size_t terms_per_panel =
      panel_width * (computed_row_count * terms_per_value + cached_row_count * 4);
  source_->context.parallel_blocks(count_panels(size()), 1 + terms_per_task / terms_per_panel,
                                   body);
}

template <class T>
void KernelMatrix<T>::ensure_panels_packed() {
  if (panels_.size() > 0 || source_->distances) return;
  panels_ = common::pack_panels<T>(source_->context, points_, get_dimension());
}

// Computes the kernel values of at most rows_per_batch rows for the columns of one panel.
template <class T>
void KernelMatrix<T>::compute_panel_values(Indices rows, size_t panel, T* output) const {
  if (source_->distances) {
    const Indices columns(&table_rows_[panel * panel_width], panel_width);
    const T* distances = source_->distances->template as<T>().data();
    for (size_t r = 0; r < rows.size(); ++r) {
      gather_values(distances + table_rows_[rows[r]] * source_->table_row_count, columns,
                    output + r * panel_width);
    }
    apply_kernel(source_->kernel, std::span(output, rows.size() * panel_width));
    return;
  }
  std::array<const T*, rows_per_batch> points;
  for (size_t r = 0; r < rows.size(); ++r) points[r] = points_[rows[r]];
  compute_kernel_block(source_->kernel, std::span(points.data(), rows.size()), panels_[panel],
                       get_dimension(), output);
}

template <class T>
void KernelMatrix<T>::fill_rows(Indices rows, std::span<T* const> output) {
  std::vector<Index> uncached_rows;
  std::vector<T*> destinations;
  for (size_t r = 0; r < rows.size(); ++r) {
    if (const T* parent_row =
            parent_ != nullptr ? parent_->find_cached_row(parent_indices_[rows[r]]) : nullptr) {
      gather_values(parent_row, parent_indices_, output[r]);
    } else {
      uncached_rows.push_back(rows[r]);
      destinations.push_back(output[r]);
    }
  }
  if (uncached_rows.empty()) return;
  ensure_panels_packed();
  for_each_panel_range(uncached_rows.size(), 0, [&](size_t first_panel, size_t last_panel) {
    alignas(64) Block<T> block;
    for (size_t first = 0; first < uncached_rows.size(); first += rows_per_batch) {
      const size_t count = std::min(rows_per_batch, uncached_rows.size() - first);
      for (size_t panel = first_panel; panel < last_panel; ++panel) {
        compute_panel_values(Indices(&uncached_rows[first], count), panel, block.data());
        for (size_t r = 0; r < count; ++r) {
          std::memcpy(destinations[first + r] + panel * panel_width, &block[r * panel_width],
                      panel_width * sizeof(T));
        }
      }
    }
  });
}

// Loads as many of `rows` into the cache as fit.
template <class T>
void KernelMatrix<T>::load_into_cache(Indices rows) {
  if (!should_cache_rows()) return;
  const std::vector<Index> allocated_rows = cache_.allocate_rows(rows);
  std::vector<T*> output(allocated_rows.size());
  for (size_t r = 0; r < allocated_rows.size(); ++r)
    output[r] = static_cast<T*>(cache_.find_row(allocated_rows[r]));
  fill_rows(allocated_rows, output);
}

template <class T>
void KernelMatrix<T>::copy_block(Indices indices, common::PointArray<T>& block) {
  // If the block covers at least half of each row, computing and caching the whole rows is
  // worthwhile.
  if (size() <= 2 * indices.size()) load_into_cache(indices);
  block.dimension = round_up_to_panels(indices.size());
  block.coordinates.resize(indices.size() * block.dimension);
  const std::vector<Index> rows = common::make_index_range(0, indices.size());
  std::vector<T*> output(rows.size());
  for (const Index row : rows) output[row] = block[row];
  KernelMatrix(*this, indices).fill_rows(rows, output);
}

// add_product for at most rows_per_batch rows and panels [first_panel, last_panel). `sums` starts
// at `first_panel`.
template <class T>
void KernelMatrix<T>::add_batch(Indices rows, const double* factors, size_t first_panel,
                                size_t last_panel, double* sums) const {
  const SimdLoops<T> loops = get_simd_loops<T>();
  alignas(64) Block<T> block;
  std::array<const T*, rows_per_batch> values;
  std::array<size_t, rows_per_batch> strides;
  std::array<Index, rows_per_batch> uncached;
  size_t computed_row_count = 0;
  for (size_t r = 0; r < rows.size(); ++r) {
    const T* row = find_cached_row(rows[r]);
    values[r] =
        row != nullptr ? row + first_panel * panel_width : &block[computed_row_count * panel_width];
    strides[r] = row != nullptr ? panel_width : 0;
    if (row == nullptr) uncached[computed_row_count++] = rows[r];
  }
  for (size_t panel = first_panel; panel < last_panel; ++panel) {
    if (computed_row_count > 0)
      compute_panel_values(Indices(uncached.data(), computed_row_count), panel, block.data());
    loops.add_rows(std::span(values.data(), rows.size()), factors,
                   sums + (panel - first_panel) * panel_width);
    for (size_t r = 0; r < rows.size(); ++r) values[r] += strides[r];
  }
}

// The linear kernel needs only one row: that of the point sum_r factors[r] * x_r.
template <class T>
void KernelMatrix<T>::add_linear_product(Indices rows, std::span<const double> factors,
                                         std::span<double> sums) {
  std::vector<T> combined(get_dimension());
  for (size_t r = 0; r < rows.size(); ++r) {
    const T* point = points_[rows[r]];
    for (size_t j = 0; j < combined.size(); ++j) combined[j] += factors[r] * point[j];
  }
  const T* point = combined.data();
  ensure_panels_packed();
  for_each_panel_range(1, 0, [&](size_t first_panel, size_t last_panel) {
    std::array<T, panel_width> values;
    for (size_t panel = first_panel; panel < last_panel; ++panel) {
      compute_kernel_block(source_->kernel, std::span(&point, 1), panels_[panel], get_dimension(),
                           values.data());
      for (size_t lane = 0; lane < panel_width; ++lane)
        sums[panel * panel_width + lane] += values[lane];
    }
  });
}

template <class T>
void KernelMatrix<T>::add_product(Indices rows, std::span<const double> factors,
                                  std::span<double> sums) {
  if (source_->kernel.type == KernelType::linear) {
    add_linear_product(rows, factors, sums);
    return;
  }
  load_into_cache(rows);
  const size_t cached_row_count =
      std::ranges::count_if(rows, [&](Index row) { return find_cached_row(row); });
  if (cached_row_count < rows.size()) ensure_panels_packed();
  // Cached rows are read fastest a few at a time.
  const size_t batch_row_count = cached_row_count > 0 ? 8 : rows_per_batch;
  for_each_panel_range(
      rows.size() - cached_row_count, cached_row_count, [&](size_t first_panel, size_t last_panel) {
        // Accumulate in a local copy, to avoid false sharing at the ends of the range.
        const auto shared_sums =
            sums.subspan(first_panel * panel_width, (last_panel - first_panel) * panel_width);
        common::AlignedVector<double> local_sums(shared_sums.begin(), shared_sums.end());
        for (size_t first = 0; first < rows.size(); first += batch_row_count) {
          add_batch(rows.subspan(first, std::min(batch_row_count, rows.size() - first)),
                    &factors[first], first_panel, last_panel, local_sums.data());
        }
        std::ranges::copy(local_sums, shared_sums.begin());
      });
}

template class KernelSource<float>;
template class KernelSource<double>;
template class KernelMatrix<float>;
template class KernelMatrix<double>;

}  // namespace melon::svm
