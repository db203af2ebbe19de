#include <fmt/format.h>

#include <charconv>

#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/presentation/profile_text.h"
#include "core/presentation/trace_text.h"
#include "core/support/json.h"
#include "core/support/text.h"

namespace kl::cli::trace_command {
namespace {

struct Arguments {
  LabOptions lab;
  std::string target;
  std::string item;
  std::string element;
  std::string launch;
  bool json = false;
};

std::uint64_t whole_number(std::string_view text, const std::string& complaint) {
  text = trim(text);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) throw Error(complaint);
  return number;
}

TraceRequest request_of(const Arguments& arguments) {
  if (arguments.item.empty() == arguments.element.empty()) throw Error("give either --item or --element");
  TraceRequest request;
  const std::string bad_item = "--item takes one to three whole numbers, such as 17 or 3,5";
  for (const std::string& id : split(arguments.item, ',')) request.item.push_back(whole_number(id, bad_item));
  if (request.item.size() > 3) throw Error(bad_item);
  if (!arguments.launch.empty())
    request.launch = whole_number(arguments.launch, "--launch takes a whole number, from 0");
  if (const std::string_view text = arguments.element; !text.empty()) {
    const std::string bad_element = "--element takes a buffer and an index, such as out[17]";
    const std::size_t open = text.find('[');
    if (open == std::string_view::npos || !text.ends_with(']')) throw Error(bad_element);
    request.writer_of = {std::string(text.substr(0, open)),
                         whole_number(text.substr(open + 1, text.size() - open - 2), bad_element)};
  }
  return request;
}

/// Numbers and vectors of them are JSON's own, and all else is text.
Json json_values(const std::vector<TraceValue>& values) {
  Json object = Json::object();
  for (const TraceValue& value : values) {
    Json number = Json::parse(value.text, nullptr, false);
    object.get_ref<Json::object_t&>().push_back(
        {value.name, number.is_discarded() ? Json(value.text) : std::move(number)});
  }
  return object;
}

Json json_trace(const Experiment& experiment, const Trace& trace) {
  Json steps = Json::array();
  for (const TraceStep& step : trace.steps) {
    Json written = Json::array();
    for (const TraceValue& value : step.values) {
      if (value.written) written.push_back(value.name);
    }
    steps.push_back({{"file", step.location.file},
                     {"line", step.location.line},
                     {"function", step.function},
                     {"values", json_values(step.values)},
                     {"written", written},
                     {"barrier", step.barrier}});
    if (step.barrier) steps.back()["local"] = json_values(step.local);
  }
  return {{"format", 1},
          {"experiment", experiment.name},
          {"variant", trace.cell.variant},
          {"params", json_of(trace.cell.params())},
          {"kernel", trace.kernel},
          {"launch", trace.launch},
          {"item", trace.item},
          {"complete", !trace.cut},
          {"steps", steps}};
}

void print_trace(const Experiment& experiment, const Trace& trace) {
  print_line(experiment.name + ", " + trace_title(trace));
  Table table{{{"Line", true}, {"Source"}, {"Values"}}};
  for (const TraceStep& step : trace.steps)
    table.add_plain_row(
        {step_place(trace, step), source_line(experiment, step.location), describe_step(step)});
  if (trace.cut) table.notes = {trace_cut_note};
  print_line(table_text(std::move(table)), "  ");
}

int trace(const Arguments& arguments) {
  const TraceRequest request = request_of(arguments);
  LabSession session(arguments.lab);
  const std::vector<Experiment> experiments = session.open({arguments.target});
  if (experiments.size() != 1) throw Error("the target has several kernels; choose one with --kernel");
  if (!arguments.json) print_assumptions(experiments[0]);
  session.progress.show({"Tracing " + experiments[0].name});
  const Trace path =
      session.lab.trace(experiments[0], nullptr, request, arguments.lab.run, session.interrupts.token());
  session.progress.clear();
  if (arguments.json) {
    std::puts(dump_json(json_trace(experiments[0], path), 2).c_str());
  } else {
    print_trace(experiments[0], path);
  }
  return session.exit_status(false);
}

const Command command{
    "trace", 54, "Show one work-item's path, with its values", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.text("TARGET", arguments->target, "", "A .cl file, an experiment or a library name");
      options.text("--item", arguments->item, "X[,Y,Z]", "The work-item's global id");
      options.text("--element", arguments->element, "BUFFER[INDEX]",
                   "In place of that: the work-item that last wrote this element");
      options.text("--launch", arguments->launch, "N",
                   "Which launch of the steps, from 0 (default: the first that has the work-item)");
      arguments->lab.declare_launch(options);
      arguments->lab.declare_matrix(options);
      options.flag("--json", arguments->json, "Print JSON");
      arguments->lab.declare_machines(options);
      options.footer("It traces the first variant, with the first parameter values and the first flag set.");
      return [arguments] { return trace(*arguments); };
    }};

}  // namespace
}  // namespace kl::cli::trace_command
