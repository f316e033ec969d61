#include "svm/decision_functions.hpp"

#include <melon/archive.hpp>
#include <numeric>

#include "svm/simd_loops.hpp"

namespace melon::svm {
namespace {

using common::panel_width;

// Sets decisions[m * panel_width + lane]. Each kernel value is computed once for all functions.
template <class T>
void compute_panel_decisions(const DecisionFunctionSet& model, std::span<const T* const> vectors,
                             const T* panel, common::AlignedVector<T>& values,
                             std::span<double> decisions) {
  const SimdLoops<T> loops = get_simd_loops<T>();
  const size_t batch_size = values.size() / panel_width;
  std::vector<size_t> next_term(model.functions.size());
  std::vector<const T*> rows(batch_size);
  for (size_t m = 0; m < model.functions.size(); ++m) {
    std::fill_n(&decisions[m * panel_width], panel_width, model.functions[m].intercept);
  }
  for (size_t first = 0; first < vectors.size(); first += batch_size) {
    const size_t last = std::min(vectors.size(), first + batch_size);
    compute_kernel_block(model.kernel, vectors.subspan(first, last - first), panel,
                         model.frame.center.size(), values.data());
    for (size_t m = 0; m < model.functions.size(); ++m) {
      const DecisionFunction& function = model.functions[m];
      size_t count = 0;
      for (size_t t = next_term[m];
           t < function.vector_indices.size() && function.vector_indices[t] < last; ++t) {
        rows[count++] = &values[(function.vector_indices[t] - first) * panel_width];
      }
      if (count == 0) continue;
      loops.add_rows(std::span(rows.data(), count), &function.coefficients[next_term[m]],
                     &decisions[m * panel_width]);
      next_term[m] += count;
    }
  }
}

template <class T>
void compute_table_decisions(Context context, const DecisionFunctionSet& model,
                             const common::PointArray<T>& vectors, Table table,
                             const DecisionFunctionSet::DecisionCallback& callback) {
  const std::vector<const T*> vector_pointers = vectors.get_pointers();
  // Small enough to stay in the CPU cache, and large enough to amortize the loop over the
  // functions.
  const size_t batch_size = std::clamp<size_t>(model.functions.size(), 64, 1024);
  const size_t panels_per_task =
      1 + 65536 / ((vector_pointers.size() + 16) * (table.columns() + 16));
  context.parallel_blocks(
      table.rows(), panels_per_task * panel_width, [&](size_t begin, size_t end) {
        const auto points = common::extract_points<T>(
            context, table, common::make_index_range(begin, end), model.frame);
        const auto panels = common::pack_panels<T>(context, points.get_pointers(), table.columns());
        common::AlignedVector<T> values(batch_size * panel_width);
        common::AlignedVector<double> decisions(model.functions.size() * panel_width);
        for (size_t first = begin; first < end; first += panel_width) {
          compute_panel_decisions<T>(model, vector_pointers, panels[(first - begin) / panel_width],
                                     values, decisions);
          callback(first, std::min(end, first + panel_width), decisions.data());
        }
      });
}

// Replaces the terms of each linear function with the single vector w = sum_t coefficients[t] x_t.
template <class T>
common::PointArray<T> collapse_to_weight_vectors(std::vector<DecisionFunction>& functions,
                                                 const common::PointArray<T>& points) {
  common::PointArray<T> weights(functions.size(), points.dimension);
  std::ranges::fill(weights.coordinates, 0);
  for (Index m = 0; m < functions.size(); ++m) {
    DecisionFunction& function = functions[m];
    for (size_t t = 0; t < function.vector_indices.size(); ++t) {
      const T* point = points[function.vector_indices[t]];
      for (size_t j = 0; j < points.dimension; ++j) {
        weights[m][j] += function.coefficients[t] * point[j];
      }
    }
    function.vector_indices = {m};
    function.coefficients = {1};
  }
  return weights;
}

template <class T>
common::PointArray<T> compact_support_vectors(std::vector<DecisionFunction>& functions,
                                              const common::PointArray<T>& points) {
  std::vector<Index> new_indices(points.size() + 1);
  for (const DecisionFunction& function : functions) {
    for (const Index vector_index : function.vector_indices) new_indices[vector_index + 1] = 1;
  }
  std::partial_sum(new_indices.begin(), new_indices.end(), new_indices.begin());
  common::PointArray<T> support_vectors(new_indices.back(), points.dimension);
  for (size_t p = 0; p < points.size(); ++p) {
    if (new_indices[p + 1] > new_indices[p])
      std::copy_n(points[p], points.dimension, support_vectors[new_indices[p]]);
  }
  for (DecisionFunction& function : functions)
    function.vector_indices = common::select_elements(new_indices, function.vector_indices);
  return support_vectors;
}

}  // namespace

void DecisionFunctionSet::compute_decision_values(Context context, Table table,
                                                  const DecisionCallback& callback) const {
  if (float_vectors.size() > 0) {
    compute_table_decisions(context, *this, float_vectors, table, callback);
  } else {
    compute_table_decisions(context, *this, double_vectors, table, callback);
  }
}

template <class T>
void DecisionFunctionSet::store_support_vectors(Context context,
                                                const common::PointArray<T>& points) {
  if constexpr (std::is_same_v<T, float>) {
    float_vectors = compact_support_vectors(functions, points);
  } else if (kernel.type == KernelType::linear) {
    context.check_memory(static_cast<double>(functions.size() * points.dimension * sizeof(T)),
                         "the weight vectors of all pairs of classes");
    double_vectors = collapse_to_weight_vectors(functions, points);
  } else {
    double_vectors = compact_support_vectors(functions, points);
  }
}

template void DecisionFunctionSet::store_support_vectors(Context, const common::PointArray<float>&);
template void DecisionFunctionSet::store_support_vectors(Context,
                                                         const common::PointArray<double>&);

void DecisionFunctionSet::check_loaded(size_t column_count) const {
  const bool is_single_precision = float_vectors.size() > 0;
  const size_t count = is_single_precision ? float_vectors.size() : double_vectors.size();
  const size_t dimension = is_single_precision ? float_vectors.dimension : double_vectors.dimension;
  require_intact(column_count > 0 && frame.center.size() == column_count &&
                 (count == 0 || dimension == column_count));
  require_intact(kernel.type <= KernelType::laplace &&
                 (!is_single_precision || kernel.uses_distances()));
  require_intact(kernel.type != KernelType::linear || count == functions.size());
  for (const DecisionFunction& function : functions) {
    const std::vector<Index>& vector_indices = function.vector_indices;
    require_intact(vector_indices.size() == function.coefficients.size() &&
                   std::ranges::adjacent_find(vector_indices, std::greater_equal()) ==
                       vector_indices.end() &&
                   (vector_indices.empty() || vector_indices.back() < count));
  }
}

}  // namespace melon::svm
