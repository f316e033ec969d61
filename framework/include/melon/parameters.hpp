// Parameters are declared once, each bound to a member:
//
//   void parameters(melon::Parameters& declare) {
//     declare(epochs_, {.name = "epochs", .default_value = "20", .help = "Passes", .min = 1});
//   }
//
// The type of the member determines the type of the parameter:
//   bool, an integer, double     a boolean, an integer, a real number
//   an enum                      one of `choices`, which lists the enumerators in their order
//   std::optional of a number    the number, or nullopt for the keyword in `choices` ("none")
//   melon::Amount                a count, a fraction, or one of `choices`
//   std::vector of integers      a list of integers
//   melon::Child                 an estimator
#pragma once

#include <melon/extensions/parameter_validation.h>

#include <algorithm>
#include <concepts>
#include <limits>
#include <melon/member.hpp>
#include <optional>
#include <type_traits>
#include <vector>

namespace melon {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

// Every string must be a literal. An infinite value is allowed only with `.max = melon::unbounded`.
struct Parameter {
  const char* name = nullptr;
  const char* default_value = nullptr;  // as it would be written in YAML
  const char* help = nullptr;
  const char* choices = nullptr;  // "rbf|linear"
  std::optional<double> min = {};
  std::optional<double> above = {};
  std::optional<double> max = {};
  std::optional<double> below = {};
  const char* when = nullptr;  // a condition for the parameter to apply: "solver=gd|sgd"
  uint32_t jobs = 0;  // the task types that it applies to, such as MELON_REGRESSION; 0 means all
};

// Like scikit-learn's max_features: 1 is a count and 1.0 is a fraction.
struct Amount {
  enum class Kind { count, fraction, choice };
  Kind kind = Kind::count;
  double number = 0;  // for a choice, its index in `choices`
};

// The argument of validate_parameters.
class ParameterErrors {
 public:
  ParameterErrors(melon_parameter_error_receiver reject, void* user)
      : reject_(reject), user_(user) {}

  // Rejects the experiment, with `message` at the position of that parameter in the YAML file.
  void add(const char* parameter_name, const std::string& message) const {
    detail::call_checked(reject_, user_, parameter_name, message.c_str());
  }

 private:
  melon_parameter_error_receiver reject_;
  void* user_;
};

class Parameters {
 public:
  // Appends each declared parameter to `declarations`.
  explicit Parameters(std::vector<melon_parameter>& declarations) : declarations_(&declarations) {}
  // Assigns `values` to the declared members, in order.
  explicit Parameters(const melon_value* const* values) : next_value_(values) {}

  template <class T>
  void operator()(T& member, const Parameter& parameter) {
    if (declarations_ == nullptr) {
      read_value(detail::copy_versioned_struct(**next_value_++), member);
      return;
    }
    const uint32_t open_ends =
        (parameter.min ? 0 : MELON_ABOVE_MIN) | (parameter.max ? 0 : MELON_BELOW_MAX);
    declarations_->push_back({sizeof(melon_parameter), get_type_flags(member), parameter.name,
                              parameter.default_value, parameter.help, parameter.choices,
                              parameter.min.value_or(parameter.above.value_or(-unbounded)),
                              parameter.max.value_or(parameter.below.value_or(unbounded)),
                              open_ends, parameter.jobs, parameter.when});
  }

 private:
  template <class T>
  static uint32_t get_type_flags(const T& /*member*/) {
    if constexpr (std::is_same_v<T, bool>) return MELON_BOOLEAN;
    if constexpr (std::is_integral_v<T>) return MELON_INTEGER;
    if constexpr (std::is_enum_v<T>) return MELON_CHOICE;
    return MELON_REAL;
  }
  template <class T>
  static uint32_t get_type_flags(const std::optional<T>& /*member*/) {
    return get_type_flags(T{}) | MELON_CHOICE;
  }
  template <std::integral T>
  static uint32_t get_type_flags(const std::vector<T>& /*member*/) {
    return MELON_INTEGER_LIST;
  }
  static uint32_t get_type_flags(const Amount& /*member*/) {
    return MELON_INTEGER | MELON_REAL | MELON_CHOICE;
  }
  static uint32_t get_type_flags(const Child& /*member*/) { return MELON_ESTIMATOR; }

  template <class T>
  static void read_value(const melon_value& value, T& member) {
    if constexpr (std::is_floating_point_v<T>) {
      member = static_cast<T>(value.number);
    } else if constexpr (std::is_enum_v<T>) {
      member = static_cast<T>(static_cast<int64_t>(value.number));
    } else {
      using Limits = std::numeric_limits<T>;
      member = static_cast<T>(std::clamp(value.number, static_cast<double>(Limits::min()),
                                         static_cast<double>(Limits::max())));
    }
  }
  template <class T>
  static void read_value(const melon_value& value, std::optional<T>& member) {
    member.reset();
    if (value.type != MELON_CHOICE) read_value(value, member.emplace());
  }
  template <std::integral T>
  static void read_value(const melon_value& value, std::vector<T>& member) {
    member.assign(value.list, value.list + value.list_size);
  }
  static void read_value(const melon_value& value, Amount& member) {
    member = {Amount::Kind::choice, value.number};
    if (value.type == MELON_INTEGER) member.kind = Amount::Kind::count;
    if (value.type == MELON_REAL) member.kind = Amount::Kind::fraction;
  }
  static void read_value(const melon_value& value, Child& member) { member = Child(*value.child); }

  std::vector<melon_parameter>* declarations_ = nullptr;
  const melon_value* const* next_value_ = nullptr;
};

}  // namespace melon
