#include "app/gui/compare/details_panel.h"

#include "app/gui/support/fact_table.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/presentation/findings.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

// Collects facts, leaving out those without a value.
struct Facts {
  void add(const std::string& name, const std::string& value) {
    if (!value.empty()) column.facts.emplace_back(qs(name), qs(value));
  }
  void add_time(const std::string& name, double nanoseconds) { add(name, describe_time(nanoseconds)); }
  void add_transfer(const std::string& name, const Transfer& transfer) {
    if (transfer.bytes > 0) add(name, format_bytes(transfer.bytes) + " in " + format_time(transfer.time_ns));
  }

  FactColumn column;
};

std::string extents(const std::vector<uint64_t>& sizes) {
  std::vector<std::string> parts;
  std::ranges::transform(sizes, std::back_inserter(parts),
                         [](uint64_t size) { return format_count(static_cast<double>(size)); });
  return join(parts, " × ");
}

void add_speed(Facts& facts, const Outcome& outcome, size_t index) {
  const Cell& cell = outcome.results.cells[index];
  if (!outcome.analysis.timed(index)) return;
  const Estimate& time = outcome.analysis.time(index);
  facts.add("Kernel time", describe(time));
  facts.add_time("Without constant arguments", cell.unspecialised_ns);
  facts.add("Samples", std::to_string(cell.samples_ns.size()) +
                           (cell.shares_samples ? ", shared with a try that has the same code"
                            : cell.dropped      ? ", stopped early as no contender"
                                                : ""));
  facts.add_time("By the host's clock", cell.wall_ns);
  if (!outcome.analysis.sound(index)) return;
  Work work;
  if (const Experiment* experiment = outcome.results.find_experiment(cell.experiment)) {
    work = experiment->work;
    const auto variant = std::ranges::find(experiment->variants, cell.variant, &Variant::name);
    if (variant != experiment->variants.end() && !variant->work.flops.empty())
      work.flops = variant->work.flops;
    if (variant != experiment->variants.end() && !variant->work.bytes.empty())
      work.bytes = variant->work.bytes;
  }
  if (cell.flops)
    facts.add("Arithmetic", format_flops(*cell.flops / time.median * 1e9) + ", counting " + work.flops.text);
  if (cell.bytes)
    facts.add("Bandwidth",
              format_bandwidth(*cell.bytes / time.median * 1e9) + ", counting " + work.bytes.text);
}

void add_check(Facts& facts, const Check& check) {
  facts.add(check.against == Reference::vote ? "Compared with" : "Checked against", check.reference);
  for (const Difference& difference : check.buffers) {
    const std::string errors = format_number(difference.max_absolute) + " absolute, " +
                               format_number(difference.max_relative) + " relative, " +
                               format_number(difference.max_ulp) + " ulp";
    facts.add("Worst error in " + difference.buffer, difference.max_absolute == 0 ? "none" : errors);
    const auto share = [&](uint64_t count) {
      return count == 0 ? "" : format_count(count) + " of " + format_count(difference.compared);
    };
    facts.add("Mismatches in " + difference.buffer, share(difference.mismatches));
    facts.add("Too rounded to judge in " + difference.buffer, share(difference.unresolved));
  }
  facts.add("Wrote outside", join(check.stray_writes, ", "));
  facts.add("Changes between launches", join(check.unstable, ", "));
}

void add_build(Facts& facts, const Build& build) {
  facts.add("Options", build.options.empty() ? "none" : build.options);
  facts.add("Build", describe_build_time(build));
  facts.add("Specialised for", build.specialised);
  for (const KernelResources& kernel : build.resources) {
    const std::string of = build.resources.size() > 1 ? " (" + kernel.kernel + ")" : "";
    facts.add("Local memory" + of, format_bytes(kernel.local_bytes));
    facts.add("Private memory" + of, format_bytes(kernel.private_bytes));
    facts.add("Largest work-group" + of, std::to_string(kernel.max_work_group_size) +
                                             ", best a multiple of " +
                                             std::to_string(kernel.preferred_multiple));
  }
}

FactColumn facts_of(const Outcome& outcome, size_t index) {
  const Cell& cell = outcome.results.cells[index];
  Facts facts{{qs(outcome.label(index)), device_colour(outcome.analysis, index)}};
  facts.add("Status", mark_entry(outcome.analysis, index).text +
                          (cell.stage == Stage::none ? "" : ", at " + std::string(to_string(cell.stage))));
  facts.add("Why", cell.message.empty() ? explain_mark(outcome.analysis, index) : cell.message);
  facts.add("OpenCL error", cell.cl_error);
  facts.add("Doubts", join(cell_warnings(outcome.analysis, index), "\n"));
  add_speed(facts, outcome, index);
  add_check(facts, cell.check);
  facts.add("Watched run", describe_inspection(cell));
  facts.add("Device", outcome.analysis.device(index).name);
  facts.add("Parameters", to_string(cell.params()));
  facts.add("Global size", extents(cell.global));
  if (!cell.global.empty())
    facts.add("Local size", cell.local.empty() ? "the driver's choice" : extents(cell.local));
  if (cell.launches > 1) facts.add("Launches in a sample", std::to_string(cell.launches));
  if (cell.threads > 0) facts.add("Compute units", std::to_string(cell.threads));
  if (cell.build) add_build(facts, *cell.build);
  facts.add_time("First launch", cell.first_launch_ns);
  facts.add_transfer("Upload", cell.upload);
  facts.add_transfer("Download", cell.download);
  if (const std::optional<LaunchCosts>& costs = cell.launch_costs) {
    facts.add_time("Round trip", costs->round_trip_ns);
    facts.add_time("Enqueue call", costs->enqueue_ns);
    facts.add_time("Queued to submitted", costs->queued_to_submitted_ns);
    facts.add_time("Submitted to started", costs->submitted_to_started_ns);
    facts.add_time("Started to ended", costs->started_to_ended_ns);
  }
  return facts.column;
}

}  // namespace

DetailsPanel::DetailsPanel(ResultsStore& results)
    : SelectionPanel(results), table_(new FactTable(false)), state_(new EmptyState(table_, {})) {
  table_->setObjectName("details");
  column_in(this)->addWidget(state_);
  setFocusProxy(table_);
}

void DetailsPanel::refresh() {
  std::vector<FactColumn> columns;
  for (const size_t cell : side_by_side()) columns.push_back(facts_of(*results_.outcome(), cell));
  if (columns.empty()) {
    state_->show_hint("Run, then select cells to see their times, errors and resource use side by side.");
    return;
  }
  state_->show_content();
  table_->set_columns(columns);
}

}  // namespace kl::gui
