#include "core/run/inspect/registers.h"

#include <charconv>
#include <random>

#include "core/formats/gpu_catalogue.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/run/launch/watch.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/process.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::optional<std::uint64_t> number_before(std::string_view text, std::string_view label) {
  const std::size_t end = text.find(label);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  const std::size_t start = text.find_last_not_of("0123456789", end - 1) + 1;
  std::uint64_t number = 0;
  if (std::from_chars(text.data() + start, text.data() + end, number).ec != std::errc()) return std::nullopt;
  return number;
}

/// Empty if no such GPU is installed, or its build fails.
std::string driver_log(const Session& session, const Experiment& experiment, const Cell& cell, const Gpu& gpu,
                       DriverLogs& logs) {
  for (const Device& device : session.fleet.inventory().devices) {
    if (gpu_of(device) != &gpu || !device.has_extension("cl_nv_compiler_options")) continue;
    protocol::BuildRequest request = build_request(experiment, *find_named(experiment.variants, cell.variant),
                                                   portable_flags(cell.flags) + " -cl-nv-verbose",
                                                   full_scope(experiment, cell.problem, cell.tuning));
    const auto [known, is_new] = logs.try_emplace({request.file, request.options});
    std::string& log = known->second;
    if (!is_new) return log;
    // A build that the driver's cache serves has no log.
    request.salt = std::to_string(std::random_device()());
    try {
      offer_headers(session, experiment, request);
      WorkerCell worker(session, *session.fleet.route(device.id));
      log = build_with_headers(session, experiment, worker, request).build.log;
      worker.release();
      return log;
    } catch (const protocol::Failed&) {
      logs.erase(known);
    }
  }
  return "";
}

void ask_ptxas(const Session& session, const Gpu& gpu, const GpuCode& code, KernelProfile& kernel) {
  if (find_program("ptxas").empty()) {
    kernel.figures_from = "neither this GPU nor ptxas is installed";
    return;
  }
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "kernel.ptx", code.text);
  const ProcessResult result =
      run_process({.arguments = {"ptxas", "-v", "-arch=" + gpu.name, "kernel.ptx", "-o", "kernel.cubin"},
                   .folder = folder.path().string()},
                  session.stop);
  kernel.figures_from = read_ptxas_log(result.output, kernel)
                            ? "ptxas"
                            : "ptxas failed: " + result.output.substr(0, result.output.find('\n'));
}

}  // namespace

bool read_ptxas_log(std::string_view log, KernelProfile& kernel) {
  const std::size_t start = log.find("entry function '" + kernel.name + "'");
  if (start == std::string_view::npos) return false;
  log = log.substr(start, log.find("entry function '", start + 1) - start);
  kernel.registers = number_before(log, " registers");
  kernel.spill_bytes = number_before(log, " bytes spill stores");
  return kernel.registers.has_value();
}

void find_registers(const Session& session, const Experiment& experiment, const Cell& cell, const Gpu& gpu,
                    const std::vector<KernelCounts>& counts, std::vector<KernelProfile>& kernels,
                    DriverLogs& logs) {
  const bool is_nvidia = gpu.name.starts_with("sm_");
  const std::string log = is_nvidia ? driver_log(session, experiment, cell, gpu, logs) : "";
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    KernelProfile& kernel = kernels[i];
    const GpuCode& code = counts[i].code;
    kernel.assembly = code.text;
    if (read_ptxas_log(log, kernel)) {
      kernel.figures_from = "the driver";
    } else if (code.text.empty()) {
      kernel.figures_from = trim(code.error);
    } else if (is_nvidia) {
      ask_ptxas(session, gpu, code, kernel);
    } else {
      std::tie(kernel.registers, kernel.scalar_registers, kernel.spill_bytes) =
          std::tie(code.registers, code.scalar_registers, code.spill_bytes);
      kernel.figures_from = "LLVM";
    }
  }
}

}  // namespace kl
