// Array loops for code that Highway compiles once per SIMD target.
#if defined(MELON_LINALG_SIMD_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MELON_LINALG_SIMD_LOOPS_INL_H
#undef MELON_LINALG_SIMD_LOOPS_INL_H
#else
#define MELON_LINALG_SIMD_LOOPS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
template <class T>
using VectorTag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using ScalarTag = hn::CappedTag<T, 1>;

// Calls body(tag, i) for each full vector in [0, count), then with a scalar tag for each remaining
// element. Both calls round identically, so an element's result does not depend on its index.
template <class T = double, class Body>
HWY_INLINE void for_each_vector(size_t count, const Body& body) {
  const size_t lane_count = hn::Lanes(VectorTag<T>());
  const size_t vectorized_count = count - count % lane_count;
  for (size_t i = 0; i < vectorized_count; i += lane_count) body(VectorTag<T>(), i);
  for (size_t i = vectorized_count; i < count; ++i) body(ScalarTag<T>(), i);
}

template <class Tag>
HWY_INLINE auto reduce_sum(Tag tag, hn::Vec<Tag> values) {
  return hn::GetLane(hn::SumOfLanes(tag, values));
}

// Returns the sum of all lanes of compute_term(tag, i), which is called as in for_each_vector.
template <class Term>
HWY_INLINE double sum_over_vectors(size_t count, const Term& compute_term) {
  const VectorTag<double> tag;
  const size_t lane_count = hn::Lanes(tag);
  const size_t vectorized_count = count - count % lane_count;
  auto sums = hn::Zero(tag);
  for (size_t i = 0; i < vectorized_count; i += lane_count)
    sums = hn::Add(sums, compute_term(tag, i));
  double sum = reduce_sum(tag, sums);
  for (size_t i = vectorized_count; i < count; ++i)
    sum += hn::GetLane(compute_term(ScalarTag<double>(), i));
  return sum;
}

}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
