#include "core/worker/opencl/program.h"

#include <fcntl.h>

#include "core/formats/build_log.h"
#include "core/support/descriptor.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"
#include "core/worker/backend/build_folder.h"
#include "core/worker/backend/listings.h"
#include "core/worker/opencl/compile.h"
#include "core/worker/opencl/disk_cache.h"
#include "core/worker/opencl/errors.h"
#include "core/worker/opencl/explain.h"
#include "core/worker/opencl/launcher.h"
#include "core/worker/opencl/loaded_code.h"

namespace kl::worker {
namespace {

bool is_pocl(const Target& target) {
  return target.description.platform == "Portable Computing Language";
}

/// PoCL's headers rename whatever shares a built-in function's name: "step" becomes "_cl_step".
std::string as_written(const std::string& name) {
  constexpr std::string_view prefix = "_cl_";
  return name.c_str() + (name.starts_with(prefix) ? prefix.size() : 0);
}

KernelParameter read_parameter(const Target& target, const cl::Kernel& kernel, cl_uint index) {
  using Kind = KernelParameter::Kind;
  KernelParameter parameter;
  cl_kernel_arg_address_qualifier space = 0;
  if (clGetKernelArgInfo(kernel(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) !=
      CL_SUCCESS)
    return parameter;
  parameter.name = as_written(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  const std::string type = before_nul(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
  parameter.type = trim(type.substr(0, type.find('*')));
  const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
  if (access != CL_KERNEL_ARG_ACCESS_NONE && !contains(type, "*") && contains(type, "image")) {
    parameter.kind = Kind::image;
    parameter.type = type.substr(type.find("image"));
    parameter.read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return parameter;
  }
  parameter.kind = type == "sampler_t"                       ? Kind::sampler
                   : space == CL_KERNEL_ARG_ADDRESS_GLOBAL   ? Kind::global
                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Kind::constant
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? Kind::local
                                                             : Kind::value;
  parameter.read_only =
      parameter.kind == Kind::constant ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  if (const auto builtin = builtin_type(parameter.type)) {
    parameter.type = builtin->name;
    parameter.size = builtin->size;
  } else if (target.explains() && parameter.kind != Kind::sampler) {
    explain_parameter(kernel, index, parameter);
  }
  return parameter;
}

/// A driver is told of the headers by relative paths, so that its cache and its log do not depend on where
/// they lie.
class WorkingFolder {
public:
  explicit WorkingFolder(const std::filesystem::path& folder) { std::filesystem::current_path(folder); }
  ~WorkingFolder() { std::ignore = ::fchdir(before_.get()); }

private:
  Descriptor before_{::open(".", O_PATH | O_CLOEXEC)};
};

class OpenClProgram : public Program {
public:
  OpenClProgram(const Target& target, const protocol::BuildRequest& request)
      : target_(target), cache_(target.description), file_(request.file) {
    enter_stage(Stage::build);
    const BuildFolder folder(request);
    const WorkingFolder inside(folder.path());

    const Stopwatch watch;
    Compiled compiled = compile(target, request);
    program_ = std::move(compiled.program);
    const cl::Program& main = request.linked.empty() ? program_ : compiled.object;
    Build& build = reply_.build;
    build.time_ns = watch.nanoseconds();
    build.options = request.options;
    reply_.headers_read = folder.headers_read(target.description.name + target.description.driver_version);
    if (request.outline && target.explains() && main() != nullptr)
      reply_.outline = explain_build(main, target.device);
    build.log = bounded_log(compiled.log);
    build.diagnostics = parse_diagnostics(build.log, file_);
    reply_.built = compiled.code == CL_SUCCESS;
    if (!reply_.built) {
      reply_.cl_error = error_name(compiled.code);
      return;
    }
    identity_ = target.domain + driver_options(target, request, request.options);
    build.cached = target.explains() ? explained_as_cached(main, target.device) : cache_.served_the_build();
    read_kernels();
    if (!target.explains() && !is_pocl(target)) read_binary();
    for (const std::string& name : request.listed) {
      if (target.explains() && kernels_.contains(name)) explain_kernel(kernels_.at(name), file_, build);
    }
  }

  protocol::BuildReply report() override {
    protocol::BuildReply reply = reply_;
    if (!launched_) return reply;
    Build& build = reply.build;
    std::erase_if(build.resources,
                  [&](const KernelResources& kernel) { return !used_.contains(kernel.kernel); });
    for (KernelResources& kernel : build.resources) kernel.local_bytes += local_arguments_[kernel.kernel];
    if (target_.explains()) {
      for (const std::string& name : used_) explain_kernel(kernels_.at(name), file_, build);
      if (!build.listings.empty()) build.code_hash = instructions_hash(build.listings[0].text);
    } else if (is_pocl(target_)) {
      build.time_ns += std::max(0.0, first_launch_compile_ns_);
      describe_loaded_code(libraries_of()[identity_], build);
    }
    return reply;
  }

  std::string domain() const override { return target_.domain; }

  std::unique_ptr<Storage> allocate(const std::vector<BufferSpec>& buffers,
                                    std::uint64_t guard_bytes) override {
    return std::make_unique<DeviceStorage>(target_, buffers, guard_bytes);
  }

  std::unique_ptr<Launcher> bind(const Job& job, Storage& storage) override {
    std::function<void(const Timing&)> launched;
    if (!launched_) {
      for (const LaunchSpec& spec : job.launches) {
        if (!spec.kernel.empty()) used_.insert(spec.kernel);
        std::uint64_t bytes = 0;
        for (const ArgumentSpec& argument : spec.args)
          bytes += argument.kind == ArgumentSpec::Kind::local ? argument.number : 0;
        local_arguments_[spec.kernel] = std::max(local_arguments_[spec.kernel], bytes);
        identity_ += spec.kernel;
        for (const auto* extents : {&spec.global, &spec.local, &spec.offset}) {
          for (const std::uint64_t extent : *extents) identity_ += " " + std::to_string(extent);
        }
      }
      launched = [this, before = loaded_libraries()](const Timing& timing) {
        note_first_launch(before, timing);
      };
    }
    return std::make_unique<KernelLauncher>(target_, kernels_, job, static_cast<DeviceStorage&>(storage),
                                            launched);
  }

  double compile_ns() override {
    double total = 0;
    if (!target_.explains()) return total;
    for (const std::string& name : used_) total += explained_compile_ns(kernels_.at(name));
    return total;
  }

  bool is_choosing_code() override {
    return target_.explains() && std::ranges::any_of(used_, [&](const std::string& name) {
             return explained_as_contested(kernels_.at(name));
           });
  }

  void add_build_time(double ns) override {
    reply_.build.time_ns += ns;
    if (!target_.explains()) return;
    for (const std::string& name : used_)
      if (!explained_as_cached(kernels_.at(name))) reply_.build.cached = false;
  }

  std::string release() override {
    kernels_.clear();
    if (program_() == nullptr) return "";
    const cl_int code = clReleaseProgram(std::exchange(program_(), nullptr));
    return code == CL_SUCCESS ? "" : error_name(code);
  }

private:
  /// PoCL keeps a kernel's library loaded after its program is released, and a second cell loads nothing new.
  static std::map<std::string, std::set<std::string>>& libraries_of() {
    static std::map<std::string, std::set<std::string>> by_identity;
    return by_identity;
  }

  void note_first_launch(const std::set<std::string>& before, const Timing& timing) {
    launched_ = true;
    if (!is_pocl(target_)) return;
    // PoCL generates its machine code inside the first launch, before the kernel's own clock starts.
    first_launch_compile_ns_ = timing.wall_ns - timing.kernel_ns;
    std::set<std::string> fresh;
    std::set<std::string> kernels;
    for (const std::string& path : loaded_libraries()) {
      const std::string kernel = std::filesystem::path(path).stem().string();
      if (before.contains(path) || !used_.contains(kernel)) continue;
      fresh.insert(path);
      if (!cache_.was_there_before(path)) reply_.build.cached = false;
      kernels.insert(kernel);
    }
    // Some of the code would give a hash that calls different code identical.
    if (kernels == used_) libraries_of()[identity_] = fresh;
  }

  void read_kernels() {
    const std::string names = before_nul(program_.getInfo<CL_PROGRAM_KERNEL_NAMES>());
    for (const std::string& symbol : split(names, ';')) {
      const std::string name = as_written(symbol);
      const cl::Kernel& kernel = kernels_[name] = cl::Kernel(program_, symbol.c_str());
      const cl::Device& device = target_.device;
      KernelSignature& signature = reply_.kernels.emplace_back(KernelSignature{.name = name});
      const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
      for (cl_uint i = 0; i < count; ++i) signature.parameters.push_back(read_parameter(target_, kernel, i));
      const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
      if (required[0] != 0) signature.required_local.assign(required.begin(), required.end());
      reply_.build.resources.push_back(
          {name, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
           kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device),
           kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device),
           kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device)});
    }
  }

  /// NVIDIA's "binary" is PTX. One that is not text also holds the build's options, so its hash would say
  /// nothing.
  void read_binary() {
    std::vector<std::vector<unsigned char>> binaries;
    try {
      binaries = program_.getInfo<CL_PROGRAM_BINARIES>();
    } catch (const cl::Error&) {
      return;
    }
    if (binaries.empty()) return;
    std::string text(binaries[0].begin(), binaries[0].end());
    text.erase(text.find_last_not_of('\0') + 1);
    if (text.empty() || text.find('\0') != std::string::npos) return;
    append_listing(reply_.build, contains(text, ".target") ? CodeLanguage::ptx : CodeLanguage::text, text);
    // Some of NVIDIA's own options act only after the PTX.
    std::string late_options;
    for (const std::string& option : split_words(reply_.build.options)) {
      if (option.starts_with("-cl-nv-") && option != "-cl-nv-verbose") late_options += "\n" + option;
    }
    reply_.build.code_hash = instructions_hash(text + late_options);
  }

  const Target& target_;
  DiskCacheWatch cache_;
  std::string file_;
  std::string identity_;
  cl::Program program_;
  Kernels kernels_;
  std::set<std::string> used_;
  /// Their bytes, by kernel. The resources were read before any argument was set.
  std::map<std::string, std::uint64_t> local_arguments_;
  protocol::BuildReply reply_;
  bool launched_ = false;
  double first_launch_compile_ns_ = 0;
};

}  // namespace

std::unique_ptr<Program> build_program(const Target& target, const protocol::BuildRequest& request) {
  return std::make_unique<OpenClProgram>(target, request);
}

}  // namespace kl::worker
