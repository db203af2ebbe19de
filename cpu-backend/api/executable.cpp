#include "cpu-backend/api/executable.h"

#include <algorithm>

namespace kl::cpu {

KernelFunction::KernelFunction(const std::shared_ptr<const ProgramIr>& program, std::size_t index,
                               std::shared_ptr<VariableStorage> variables)
    : profile{.flush_denormals = program->options.flush_denormals, .max_threads = program->options.threads},
      info(program->kernels[index]),
      options(program->options),
      watched(*program, info, variables),
      code_(program, index, std::move(variables)) {}

unsigned KernelFunction::threads_of(unsigned device_threads) const {
  return profile.max_threads == 0 ? device_threads : std::min(profile.max_threads, device_threads);
}

Extent KernelFunction::local_size_for(const NdRange& range, unsigned device_threads) const {
  return code_.choose_local_size(range, threads_of(device_threads));
}

PreparedLaunch KernelFunction::prepare(LaunchRequest request, unsigned device_threads) {
  const unsigned threads = threads_of(device_threads);
  try {
    if (request.range.local[0] == 0) request.range.local = code_.choose_local_size(request.range, threads);
    PreparedLaunch launch = code_.prepare(request, threads);
    if (launch.entry != latest_) latest_ = launch.entry;
    return launch;
  } catch (const std::runtime_error& error) {
    const std::scoped_lock lock(mutex_);
    failure_ = error.what();
    if (!failure_.ends_with('\n')) failure_ += '\n';
    throw;
  }
}

std::shared_ptr<const Explanation> KernelFunction::explanation() {
  const std::scoped_lock lock(mutex_);
  if (!explanation_ || explained_ != latest_) {
    const PreparedLaunch::Entry entry = latest_;
    explanation_ = std::make_shared<Explanation>(code_.explain());
    explained_ = entry;
  }
  return explanation_;
}

std::string KernelFunction::log() {
  std::string log;
  for (const Remark& remark : code_.remarks()) {
    if (remark.kind != "scalar") continue;
    const std::string line = remark.file + ":" + std::to_string(remark.line) + ": remark: kernel '" +
                             info.name + "': " + remark.text + "\n";
    if (log.find(line) == std::string::npos) log += line;
  }
  const std::scoped_lock lock(mutex_);
  return log + failure_;
}

Executable::Executable(ProgramIr program)
    : variable_bytes(program.variable_bytes), has_constructors(!program.constructors.empty()) {
  const auto shared = std::make_shared<const ProgramIr>(std::move(program));
  const auto variables = std::make_shared<VariableStorage>(shared);
  for (std::size_t index = 0; index < shared->kernels.size(); ++index)
    functions.emplace_back(shared, index, variables);
}

KernelFunction* Executable::find(std::string_view name) {
  const auto function = std::ranges::find_if(functions, [&](const auto& f) { return f.info.name == name; });
  return function != functions.end() ? &*function : nullptr;
}

}  // namespace kl::cpu
