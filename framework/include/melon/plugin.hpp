// MELON_EXPORT(Class) makes a plugin of a default-constructible class with these members:
//
//   static constexpr auto summary = "One line";
//   melon_capabilities capabilities() const;              may depend on the parameters
//   void fit(melon::Context, const melon::Training&);
//   template <class Archive> void serialize(Archive&);    the state that predict and describe use
//   void predict(melon::Context, melon::Table, melon::Prediction) const;          for a model
//   void transform(melon::Context, melon::Table, double* output) const;           for a step
//
// and these optional members:
//
//   void parameters(melon::Parameters&);
//   void validate_parameters(melon::ParameterErrors) const;     rejects invalid combinations
//   std::vector<melon::Column> output_columns(melon::Table) const;    if a step changes the columns
//   void check_loaded(const melon::Problem&) const;       require_intact() on sizes and indices
//   static constexpr uint32_t state_version = 2;          default 1; increment if serialize changes
//   void describe(melon::Context, melon::Description&) const;
//   void stages(melon::Context, melon::Table, melon::Prediction, melon::StageDone) const;
//
// An exception from a member function fails the task. An exception from capabilities means that no
// task type is supported. On a loaded object only serialize has been called, not parameters.
#pragma once

#include <melon/archive.hpp>
#include <melon/context.hpp>
#include <melon/description.hpp>
#include <melon/member.hpp>
#include <melon/parameters.hpp>
#include <memory>
#include <string_view>
#include <vector>

namespace melon {

// Call it each time the prediction has been updated with one more ensemble member.
class StageDone {
 public:
  StageDone(melon_stage_receiver receive, void* user) : receive_(receive), user_(user) {}
  void operator()(size_t member_count) const {
    detail::call_checked(receive_, user_, member_count);
  }

 private:
  melon_stage_receiver receive_;
  void* user_;
};

namespace detail {

// Hidden visibility: otherwise two plugins with the same class name, built without
// melon_add_plugin, would share the static variables of this template.
template <class Estimator>
class __attribute__((visibility("hidden"))) PluginAdapter {
 public:
  static const melon_estimator* get_descriptor() {
    static const PluginAdapter instance;
    return &instance.descriptor_;
  }

 private:
  struct Model {
    Estimator estimator;
    Problem problem;
  };

  PluginAdapter() {
    Estimator estimator;
    declare_parameters(estimator, Parameters(parameters_));
    for (const melon_parameter& parameter : parameters_) parameter_pointers_.push_back(&parameter);

    melon_estimator& abi = descriptor_;
    abi.size = sizeof abi;
    abi.abi_major = MELON_ABI_MAJOR;
    abi.abi_minor = MELON_ABI_MINOR;
    abi.summary = Estimator::summary;
    abi.state_version = get_state_version();
    abi.parameter_count = static_cast<uint32_t>(parameter_pointers_.size());
    abi.parameters = parameter_pointers_.data();
    abi.capabilities = capabilities;
    abi.fit = fit;
    abi.save = save;
    abi.load = load;
    abi.destroy = [](melon_model* model) { delete reinterpret_cast<Model*>(model); };
    abi.extension = extension;
    if constexpr (requires { &Estimator::predict; }) abi.predict = predict;
    if constexpr (requires { &Estimator::transform; }) abi.transform = transform;
    if constexpr (requires { &Estimator::output_columns; }) abi.output_columns = output_columns;
  }

  static constexpr uint32_t get_state_version() {
    if constexpr (requires { Estimator::state_version; }) return Estimator::state_version;
    return 1;
  }

  static void declare_parameters([[maybe_unused]] Estimator& estimator,
                                 [[maybe_unused]] Parameters parameters) {
    if constexpr (requires { &Estimator::parameters; }) estimator.parameters(parameters);
  }

  static const Model& unwrap_model(const melon_model* model) {
    return *reinterpret_cast<const Model*>(model);
  }

  static Prediction make_prediction_view(const melon_model* model, const melon_table* table,
                                         const melon_prediction* prediction) {
    return Prediction::from(*prediction, table->row_count, unwrap_model(model).problem.classes);
  }

  static melon_capabilities capabilities(const melon_value* const* values) noexcept {
    try {
      Estimator estimator;
      declare_parameters(estimator, Parameters(values));
      return estimator.capabilities();
    } catch (...) {
      return 0;
    }
  }

  static melon_status validate_parameters(const melon_value* const* values,
                                          melon_parameter_error_receiver reject, void* user,
                                          melon_error* error) {
    return catch_as_status(error, [&] {
      Estimator estimator;
      declare_parameters(estimator, Parameters(values));
      estimator.validate_parameters(ParameterErrors(reject, user));
    });
  }

  static melon_status fit(const melon_context* context, const melon_value* const* values,
                          const melon_training* training, melon_model** result,
                          melon_error* error) {
    return catch_as_status(error, [&] {
      auto model = std::make_unique<Model>();
      model->problem = Problem::from(*training->problem);
      declare_parameters(model->estimator, Parameters(values));
      model->estimator.fit(Context(*context), Training::from(*training));
      *result = reinterpret_cast<melon_model*>(model.release());
    });
  }

  static melon_status predict(const melon_context* context, const melon_model* model,
                              const melon_table* table, const melon_prediction* prediction,
                              melon_error* error) {
    return catch_as_status(error, [&] {
      unwrap_model(model).estimator.predict(Context(*context), Table(*table),
                                            make_prediction_view(model, table, prediction));
    });
  }

  static melon_status output_columns(const melon_model* model, const melon_table* table,
                                     melon_column_receiver receive, void* user,
                                     melon_error* error) {
    return catch_as_status(error, [&] {
      for (const Column& column : unwrap_model(model).estimator.output_columns(Table(*table))) {
        std::vector<const char*> categories;
        const melon_column abi_column = column.abi(categories);
        call_checked(receive, user, &abi_column);
      }
    });
  }

  static melon_status transform(const melon_context* context, const melon_model* model,
                                const melon_table* table, double* output, melon_error* error) {
    return catch_as_status(error, [&] {
      unwrap_model(model).estimator.transform(Context(*context), Table(*table), output);
    });
  }

  static melon_status save(const melon_context* context, const melon_model* model, melon_sink* sink,
                           melon_error* error) {
    return catch_as_status(error, [&] {
      SaveArchive archive(context, get_state_version());
      archive(unwrap_model(model).estimator);
      write_to_sink(sink, archive.bytes());
    });
  }

  static melon_status load(const melon_context* context, const melon_problem* problem,
                           uint32_t version, const void* bytes, uint64_t count,
                           melon_model** result, melon_error* error) {
    return catch_as_status(error, [&] {
      auto model = std::make_unique<Model>();
      model->problem = Problem::from(*problem);
      LoadArchive archive({static_cast<const char*>(bytes), count}, context, version);
      archive(model->estimator);
      require_intact(archive.bytes_left() == 0);
      if constexpr (requires { &Estimator::check_loaded; }) {
        model->estimator.check_loaded(model->problem);
      }
      *result = reinterpret_cast<melon_model*>(model.release());
    });
  }

  static melon_status describe(const melon_context* context, const melon_model* model,
                               melon_sink* sink, melon_error* error) {
    return catch_as_status(error, [&] {
      Description description(copy_versioned_struct(*sink).brief != 0);
      unwrap_model(model).estimator.describe(Context(*context), description);
      write_to_sink(sink, description.json());
    });
  }

  static melon_status stages(const melon_context* context, const melon_model* model,
                             const melon_table* table, const melon_prediction* prediction,
                             melon_stage_receiver receive, void* user, melon_error* error) {
    return catch_as_status(error, [&] {
      unwrap_model(model).estimator.stages(Context(*context), Table(*table),
                                           make_prediction_view(model, table, prediction),
                                           StageDone(receive, user));
    });
  }

  static const void* extension([[maybe_unused]] const char* name) {
    if constexpr (requires { &Estimator::describe; }) {
      static const melon_describe functions{sizeof functions, describe};
      if (std::string_view(name) == MELON_DESCRIBE) return &functions;
    }
    if constexpr (requires { &Estimator::stages; }) {
      static const melon_stages functions{sizeof functions, stages};
      if (std::string_view(name) == MELON_STAGES) return &functions;
    }
    // Detected by its argument type, so that a 1.0 plugin's own member of this name is not called.
    if constexpr (requires(Estimator estimator, ParameterErrors errors) {
                    estimator.validate_parameters(errors);
                  }) {
      static const melon_parameter_validation functions{sizeof functions, validate_parameters};
      if (std::string_view(name) == MELON_PARAMETER_VALIDATION) return &functions;
    }
    return nullptr;
  }

  std::vector<melon_parameter> parameters_;
  std::vector<const melon_parameter*> parameter_pointers_;
  melon_estimator descriptor_{};
};

}  // namespace detail
}  // namespace melon

#define MELON_EXPORT(Class)                                       \
  extern "C" const melon_estimator* melon_entry() {               \
    return melon::detail::PluginAdapter<Class>::get_descriptor(); \
  }
