#include "svm/kernel.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/kernel.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must be included after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace melon::svm::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using DoubleTag = hn::ScalableTag<double>;

// Returns 2^x for x in [-126, 0] with relative error 2e-7, in half the operations of Highway's Exp.
HWY_INLINE hn::Vec<FloatTag> compute_exp2(FloatTag d, hn::Vec<FloatTag> x) {
  const auto shifter = hn::Set(d, 0x1.8p23F);  // adding it leaves round(x) in the lowest bits
  const auto shifted = hn::Add(x, shifter);
  const auto fraction = hn::Sub(x, hn::Sub(shifted, shifter));
  auto result = hn::Set(d, 0.00132647461F);  // the minimax polynomial on [-1/2, 1/2]
  for (const float coefficient : {0.00967152039F, 0.0555073377F, 0.24022242F, 0.693146978F, 1.0F}) {
    result = hn::MulAdd(result, fraction, hn::Set(d, coefficient));
  }
  const hn::RebindToUnsigned<FloatTag> bits_tag;
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(bits_tag, shifted));
  return hn::BitCast(d, hn::Add(hn::BitCast(bits_tag, result), exponent));
}

HWY_INLINE hn::Vec<DoubleTag> compute_exp2(DoubleTag d, hn::Vec<DoubleTag> x) {
  return hn::Exp(d, hn::Mul(x, hn::Set(d, std::numbers::ln2)));
}

// rbf: exp(-gamma |a - b|^2). laplace: exp(-gamma |a - b|).
template <class T>
void apply_to_distances(const Kernel& kernel, std::span<T> values) {
  const hn::ScalableTag<T> d;
  const size_t lane_count = hn::Lanes(d);
  for (size_t i = 0; kernel.type == KernelType::laplace && i < values.size(); i += lane_count) {
    hn::StoreU(hn::Sqrt(hn::LoadU(d, &values[i])), d, &values[i]);
  }
  const auto rate = hn::Set(d, static_cast<T>(-kernel.gamma * std::numbers::log2e));
  const auto min_exponent = hn::Set(d, -90);  // avoids subnormal numbers, which are slow
  for (size_t i = 0; i < values.size(); i += lane_count) {
    const auto exponent = hn::Max(hn::Mul(rate, hn::LoadU(d, &values[i])), min_exponent);
    hn::StoreU(compute_exp2(d, exponent), d, &values[i]);
  }
}

template <class D, class V>
HWY_INLINE V compute_power(D d, V base, uint32_t exponent) {
  V result = hn::Set(d, 1);
  for (; exponent > 0; exponent /= 2, base = hn::Mul(base, base)) {
    if (exponent % 2 == 1) result = hn::Mul(result, base);
  }
  return result;
}

// With t = gamma a.b + coef0, linear: t. poly: t^degree. sigmoid: tanh t.
void apply_to_products(const Kernel& kernel, std::span<double> values) {
  const hn::ScalableTag<double> d;
  const auto gamma = hn::Set(d, kernel.gamma);
  const auto coef0 = hn::Set(d, kernel.coef0);
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    auto t = hn::MulAdd(gamma, hn::LoadU(d, &values[i]), coef0);
    if (kernel.type == KernelType::poly) t = compute_power(d, t, kernel.degree);
    if (kernel.type == KernelType::sigmoid) t = hn::Tanh(d, t);
    hn::StoreU(t, d, &values[i]);
  }
}

void apply_float_kernel(const Kernel& kernel, std::span<float> values) {
  apply_to_distances(kernel, values);
}

void apply_double_kernel(const Kernel& kernel, std::span<double> values) {
  if (kernel.uses_distances()) {
    apply_to_distances(kernel, values);
  } else {
    apply_to_products(kernel, values);
  }
}

}  // namespace melon::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::svm {

HWY_EXPORT(apply_float_kernel);
HWY_EXPORT(apply_double_kernel);

void apply_kernel(const Kernel& kernel, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(apply_float_kernel)(kernel, values);
}

void apply_kernel(const Kernel& kernel, std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(apply_double_kernel)(kernel, values);
}

void compute_kernel_block(const Kernel& kernel, std::span<const float* const> points,
                          const float* panel, size_t dimension, float* output) {
  common::compute_squared_distances(points, panel, dimension, output);
  apply_kernel(kernel, {output, points.size() * common::panel_width});
}

void compute_kernel_block(const Kernel& kernel, std::span<const double* const> points,
                          const double* panel, size_t dimension, double* output) {
  if (kernel.uses_distances()) {
    common::compute_squared_distances(points, panel, dimension, output);
  } else {
    common::compute_dot_products(points, panel, dimension, output);
  }
  apply_kernel(kernel, {output, points.size() * common::panel_width});
}

}  // namespace melon::svm
#endif
