#include "newton_sums.hpp"

#include "hinge_kernels.hpp"

namespace melon::linear_svm {
namespace {

// Returns 1 or 0 instead of a bool so that callers can be branchless: the result is unpredictable.
size_t is_free(double alpha) { return static_cast<size_t>(alpha * (1 - alpha) > 0); }

}  // namespace

NewtonSums::NewtonSums(Context context, const DesignMatrix& design)
    : context_(context),
      design_(design),
      alphas_(design.get_row_count()),
      weighted_row_sum_(design.get_column_count()),
      free_gram_(design.get_column_count(), design.get_column_count()),
      selected_rows_(design.get_row_count()) {}

// True once recomputing costs no more than the incremental updates so far. Recomputing also limits
// the accumulated rounding error.
bool NewtonSums::should_recompute_gram(std::span<const double> alphas) {
  const Matrix counts =
      sum_over_blocks(context_, alphas.size(), 20, 2, 1, [&](Block block, MatrixView sums) {
        count_free_multipliers(block.get_slice(alphas), block.get_slice(alphas_),
                               sums.get_column(0));
      });
  free_set_change_count_ += counts(1, 0);
  return free_set_change_count_ >= counts(0, 0);
}

// The indices i for which is_selected(i) returns 1, in ascending order. It must return 1 or 0.
template <class Predicate>
std::span<const size_t> NewtonSums::find_rows(const Predicate& is_selected) {
  constexpr size_t chunk_size = 1 << 16;
  std::vector<size_t> chunk_ends(selected_rows_.size() / chunk_size + 1);
  context_.parallel_blocks(selected_rows_.size(), chunk_size, [&](size_t begin, size_t end) {
    size_t next_index = begin;
    for (size_t i = begin; i < end; ++i) {
      selected_rows_[next_index] = i;
      next_index += is_selected(i);
    }
    chunk_ends[begin / chunk_size] = next_index;
  });
  size_t selected_count = chunk_ends[0];
  for (size_t p = 1; p < chunk_ends.size(); ++p) {
    for (size_t i = p * chunk_size; i < chunk_ends[p]; ++i)
      selected_rows_[selected_count++] = selected_rows_[i];
  }
  return std::span(selected_rows_).first(selected_count);
}

void NewtonSums::update(std::span<const double> alphas) {
  const bool recompute_gram = should_recompute_gram(alphas);
  if (recompute_gram) {
    std::ranges::fill(free_gram_.get_elements(), 0);
    free_set_change_count_ = 0;
  }
  const auto needs_gram_update = [&](size_t i) {
    return is_free(alphas[i]) ^ (recompute_gram ? 0 : is_free(alphas_[i]));
  };
  const auto is_stale = [&](size_t i) { return static_cast<size_t>(alphas[i] != alphas_[i]); };
  update_rows(find_rows(needs_gram_update), alphas, true);
  update_rows(find_rows(is_stale), alphas, false);
}

// Updates the sums and alphas_ for the rows in `row_indices`.
void NewtonSums::update_rows(std::span<const size_t> row_indices, std::span<const double> alphas,
                             bool update_gram) {
  const Examples& examples = design_.get_examples();
  const size_t column_count = design_.get_column_count();
  const size_t gram_column_count = update_gram ? column_count : 0;
  const auto add_block = [&](Block block, MatrixView sums) {
    // Columns: the sample weight; the change in α y; the sample weight, negated if the row leaves
    // the free set.
    const MatrixView factors = block.scratch.scores.get_scratch_view(block.count, 3);
    for (size_t r = 0; r < block.count; ++r) {
      const size_t i = row_indices[block.first + r];
      factors(r, 0) = examples.sample_weights[i];
      factors(r, 1) = examples.targets[i] * (alphas[i] - std::exchange(alphas_[i], alphas[i]));
      factors(r, 2) =
          examples.sample_weights[i] * (2 * static_cast<double>(is_free(alphas[i])) - 1);
    }
    const DesignBlock z(context_, design_, block, row_indices);
    z.add_weighted_row_sums(factors.get_column(0), factors.slice_columns(1, 1),
                            to_row_view(sums.get_column(gram_column_count)));
    if (update_gram)
      z.add_weighted_gram(factors.get_column(2), sums.slice_columns(0, column_count));
  };
  const Matrix sums = sum_over_blocks(context_, row_indices.size(),
                                      design_.estimate_row_cost(1, update_gram ? 1 : 0),
                                      column_count, gram_column_count + 1, add_block);
  add_scaled(1, sums.get_column(gram_column_count), weighted_row_sum_);
  add_scaled(1, sums.get_elements().first(column_count * gram_column_count),
             free_gram_.get_elements());
}

}  // namespace melon::linear_svm
