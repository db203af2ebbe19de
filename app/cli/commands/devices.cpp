#include "app/cli/lab_options.h"
#include "core/formats/json_fields.h"
#include "core/support/units.h"

namespace kl::cli::devices_command {
namespace {

void print_inventory(const Inventory& inventory) {
  Table devices{{{"ID"}, {"Type"}, {"Name"}, {"Platform"}, {"Driver"}, {"Units", true}, {"Memory", true}}};
  for (const Device& device : inventory.devices) {
    devices.add_plain_row({device.id, std::string(to_string(device.type)), device.name, device.platform,
                           device.driver_version, std::to_string(device.compute_units),
                           format_bytes(device.global_memory_bytes)});
  }
  print_line(table_text(devices));
  Table compilers{.columns = {Column{"ID"}, Column{"Compiler for native baselines"}}};
  for (const Device& compiler : inventory.compilers)
    compilers.add_plain_row(
        {compiler.id, compiler.unavailable.empty() ? compiler.driver_version : compiler.unavailable});
  print_line();
  print_line(table_text(compilers));
  if (!inventory.problems.empty()) print_line("\nThese gave no device:");
  for (const DriverProblem& problem : inventory.problems)
    print_line(problem.source + ": " + problem.reason, "  ");
}

struct Arguments {
  LabOptions lab;
  bool json = false;
};

int list(const Arguments& arguments) {
  const LabSession session(arguments.lab);
  if (!arguments.json) {
    print_inventory(session.inventory);
    return exit_ok;
  }
  std::puts(dump_json(json_of(session.inventory.devices), 2).c_str());
  for (const DriverProblem& problem : session.inventory.problems)
    print_error(problem.source + " gave no device: " + problem.reason);
  return exit_ok;
}

Action declare(Options& options) {
  auto arguments = std::make_shared<Arguments>();
  options.flag("--json", arguments->json, "Print the OpenCL devices, with all their properties, as JSON");
  arguments->lab.declare_machines(options);
  return [arguments] { return list(*arguments); };
}

const Command command{"devices", 10, "List the devices and compilers", declare};

}  // namespace
}  // namespace kl::cli::devices_command
