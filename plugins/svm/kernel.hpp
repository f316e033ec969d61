#pragma once

#include <cstdint>
#include <span>

#include "common/distance/panels.hpp"

namespace melon::svm {

enum class KernelType : uint8_t { rbf, linear, poly, sigmoid, laplace };

// The kernel's arguments are points in a common::CoordinateFrame, and gamma compensates for the
// frame's scale.
struct Kernel {
  KernelType type = KernelType::rbf;
  double gamma = 1;
  double coef0 = 0;
  uint32_t degree = 3;

  // The other kernels are functions of the dot product, and always use double precision.
  bool uses_distances() const { return type == KernelType::rbf || type == KernelType::laplace; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(type, gamma, coef0, degree);
  }
};

// Returns the factor that converts gamma from frame units to table units.
inline double compute_gamma_factor(KernelType type, const common::CoordinateFrame& frame) {
  return type == KernelType::laplace ? frame.scale : frame.scale * frame.scale;
}

// Sets output[i * panel_width + lane] to the kernel value of points[i] and the point in that lane
// of `panel`.
void compute_kernel_block(const Kernel& kernel, std::span<const float* const> points,
                          const float* panel, size_t dimension, float* output);
void compute_kernel_block(const Kernel& kernel, std::span<const double* const> points,
                          const double* panel, size_t dimension, double* output);

// Converts squared distances or dot products to kernel values in place. values.size() must be a
// multiple of panel_width.
void apply_kernel(const Kernel& kernel, std::span<float> values);
void apply_kernel(const Kernel& kernel, std::span<double> values);

}  // namespace melon::svm
