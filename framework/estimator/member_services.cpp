#include "estimator/member_services.hpp"

#include <melon/archive.hpp>
#include <melon/random.hpp>

#include "estimator/fitted_member.hpp"
#include "estimator/plugin_arguments.hpp"
#include "table/table_cache.hpp"

struct melon_member {
  melon::core::FittedMember fitted;
  bool is_described = true;
};

namespace melon::core {
namespace {

using detail::catch_as_status;

CallContext make_member_call_context(const melon_context* context) {
  CallContext call = to_plugin_context(context).call;
  call.is_outermost = false;
  return call;
}

CallContext make_fit_call_context(const melon_context* context, const Problem& problem,
                                  uint64_t stream) {
  const PluginContext& wrapper = to_plugin_context(context);
  CallContext call = make_member_call_context(context);
  // Derive the member's seed from a stream position that the wrapper itself never reaches.
  call.seed = context->host->random(context, stream, UINT64_MAX - 1);
  // The host inserts one_vs_rest itself, so its members' logs are recorded as those of the user's
  // model.
  if (wrapper.plugin->name == one_vs_rest_plugin_name) {
    call.is_outermost = wrapper.call.is_outermost;
    if (problem.classes == 2) call.class_index = stream;
  }
  return call;
}

void write_to_plugin_sink(melon_sink* sink, std::string_view bytes) {
  const auto write = read_plugin_struct(sink, &melon_sink::write, "melon_sink.write").write;
  detail::call_checked(write, sink, bytes.data(), bytes.size());
}

}  // namespace

melon_status fit_member(const melon_context* context, const melon_child* child,
                        const melon_training* training, uint64_t stream, melon_member** member,
                        melon_error* error) {
  return catch_as_status(error, [&] {
    melon_training abi_training =
        read_plugin_struct(training, &melon_training::problem, "melon_training.problem");
    PluginRows rows(abi_training.rows);
    abi_training.rows = &rows.get_abi();
    std::optional<PluginRows> validation;
    if (abi_training.validation != nullptr)
      abi_training.validation = &validation.emplace(abi_training.validation).get_abi();

    // The wrapper's other members are likely to reuse this table.
    melon_cache cache;
    if (melon_table& table = rows.get_table().get_abi(); table.cache == nullptr) {
      table.cache = &cache;
    } else {
      table.reused = 1;
    }
    Training member_training = Training::from(abi_training);
    const CallContext call = make_fit_call_context(context, member_training.problem, stream);
    const bool is_described = stream < call.max_described_member_count;
    if (!is_described) member_training.will_describe = false;
    *member = new melon_member{
        FittedMember::fit(*static_cast<const ChildPipeline*>(child), member_training, call),
        is_described};
  });
}

melon_status predict_member(const melon_context* context, const melon_member* member,
                            const melon_table* table, const melon_prediction* prediction,
                            melon_error* error) {
  return catch_as_status(error, [&] {
    const PluginTable input(table);
    if (input.get_view().rows() == 0) return;
    const melon_prediction output =
        read_plugin_struct(prediction, &melon_prediction::values, "melon_prediction.values");
    member->fitted.predict(
        input.get_view(),
        Prediction::from(output, input.get_view().rows(), member->fitted.get_problem().classes),
        make_member_call_context(context));
  });
}

melon_status save_member(const melon_context* context, const melon_member* member, melon_sink* sink,
                         melon_error* error) {
  return catch_as_status(error, [&] {
    write_to_plugin_sink(sink, member->fitted.save(make_member_call_context(context)));
  });
}

melon_status load_member(const melon_context* context, const melon_problem* problem,
                         const void* bytes, uint64_t count, melon_member** member,
                         melon_error* error) {
  return catch_as_status(error, [&] {
    FittedMember fitted = FittedMember::load({static_cast<const char*>(bytes), count},
                                             make_member_call_context(context));
    const Problem expected = Problem::from(*problem);
    require_intact(fitted.get_problem() == expected && expected.job != MELON_TRANSFORM);
    *member = new melon_member{std::move(fitted)};
  });
}

melon_status describe_member(const melon_context* context, const melon_member* member,
                             melon_sink* sink, melon_error* error) {
  return catch_as_status(error, [&] {
    const FittedMember& fitted = member->fitted;
    write_to_plugin_sink(sink, member->is_described
                                   ? fitted.describe(make_member_call_context(context))
                                   : R"({"type":")" + fitted.get_plugin().name + "\"}");
  });
}

void destroy_member(melon_member* member) { delete member; }

}  // namespace melon::core
