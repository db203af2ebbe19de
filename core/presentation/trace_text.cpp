#include "core/presentation/trace_text.h"

#include <fmt/format.h>

#include "core/run/inspect/finding_text.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// Values by name, in the order in which they first came.
class Memory {
public:
  void set(const TraceValue& value, const std::string& name, bool is_now) {
    const auto [entry, is_new] = places_.try_emplace(name, values.size());
    if (is_new) values.emplace_back();
    values[entry->second] = {name, value.text, is_now && value.written, value.space};
  }

  std::vector<TraceValue> values;

private:
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

std::string trace_title(const Trace& trace) {
  return fmt::format(
      "{}: work-item {}{}{}", trace.cell.variant, describe(trace.item),
      trace.kernel == trace.cell.variant ? "" : " of " + trace.kernel,
      trace.launches > 1 ? fmt::format(", in launch {} (0 to {})", trace.launch, trace.launches - 1) : "");
}

std::string step_place(const Trace& trace, const TraceStep& step) {
  const bool is_elsewhere = step.location.file != trace.steps.front().location.file;
  return fmt::format("{}{}", is_elsewhere ? step.location.file + ":" : "", step.location.line);
}

std::string describe_step(const TraceStep& step) {
  std::vector<std::string> parts;
  for (const bool written : {true, false}) {
    for (const TraceValue& value : step.values) {
      if (value.written == written)
        parts.push_back(fmt::format("{} {} {}", value.name, written ? "←" : "=", value.text));
    }
  }
  if (step.barrier) parts.emplace_back("waits for its group");
  return join(parts, ", ");
}

std::vector<TraceValue> variables_at(const Trace& trace, std::size_t step) {
  const std::string scope = trace.steps.at(step).function + "::";
  Memory memory;
  for (std::size_t index = 0; index <= step; ++index) {
    const TraceStep& past = trace.steps[index];
    for (const TraceValue& value : past.values) {
      const std::string name = contains(value.name, "::") ? value.name : past.function + "::" + value.name;
      if (value.space == Space::private_memory && name.starts_with(scope))
        memory.set(value, name.substr(scope.size()), index == step);
    }
  }
  return std::move(memory.values);
}

std::vector<TraceValue> local_memory_at(const Trace& trace, std::size_t step) {
  Memory memory;
  // The first barrier lists every element, and so gives them their order.
  const auto first = std::ranges::find_if(trace.steps, &TraceStep::barrier);
  for (const TraceValue& value : first == trace.steps.end() ? std::vector<TraceValue>{} : first->local)
    memory.set({.text = "not yet known", .space = Space::local}, value.name, false);
  for (std::size_t index = 0; index <= step; ++index) {
    for (const TraceValue& value : trace.steps[index].values) {
      if (value.space == Space::local) memory.set(value, value.name, index == step);
    }
    for (const TraceValue& value : trace.steps[index].local) memory.set(value, value.name, false);
  }
  return std::move(memory.values);
}

}  // namespace kl
