#include "core/worker/native/native_backend.h"

#include <array>
#include "core/formats/build_log.h"
#include "core/formats/source_tree.h"
#include "core/support/files.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"
#include "core/worker/backend/build_folder.h"
#include "core/worker/backend/listings.h"
#include "core/worker/native/harness.h"

namespace kl::worker {
namespace {

using Words = std::vector<std::string>;

/// Runs compilers in a private folder, each command once.
class Workshop {
public:
  struct Product {
    ProcessResult result;
    double time_ns = 0;
    std::string path;
  };

  /// Writes a file named by its contents, and returns that name.
  std::string file(const std::string& text, const std::string& extension) const {
    const std::string name = content_hash(text) + extension;
    if (!std::filesystem::exists(folder_.path() / name)) write_file_atomically(folder_.path() / name, text);
    return name;
  }

  /// In `folder`, if the command reads files of that.
  Product make(Words command, const std::string& extension, const std::filesystem::path& folder = {}) {
    const std::string name = content_hash(join(command, "\n")) + extension;
    const auto [entry, is_new] = products_.try_emplace(name);
    Product& product = entry->second;
    if (!is_new) return product;
    enter_stage(Stage::build);
    product.path = folder_.path() / name;
    command.insert(command.end(), {"-o", product.path});
    const Stopwatch watch;
    product.result = run_process({.arguments = command,
                                  .environment = {{"LC_ALL", "C"}},
                                  .folder = folder.empty() ? folder_.path() : folder});
    product.time_ns = watch.nanoseconds();
    return product;
  }

private:
  TemporaryFolder folder_;
  std::map<std::string, Product> products_;
};

/// What to install when the log shows that a threading library is missing; else "".
std::string missing_library(const std::string& log) {
  const bool not_found = contains(log, "not found") || contains(log, "No such file");
  if (contains(log, "-lomp") || contains(log, "libomp") || (not_found && contains(log, "omp.h"))) {
    return "this compiler's OpenMP runtime is not installed; on Debian: apt install libomp-dev";
  }
  if (contains(log, "cannot find -ltbb") || (not_found && contains(log, "tbb/")))
    return "oneTBB is not installed; on Debian: apt install libtbb-dev";
  return "";
}

struct Spelling {
  const char* extension;
  const char* option;  ///< For -x.
};
/// By Language.
constexpr std::array<Spelling, 3> spellings{{{".c", "c"}, {".cpp", "c++"}, {".F90", "f95-cpp-input"}}};

class NativeProgram : public Program {
public:
  NativeProgram(Workshop& workshop, const protocol::BuildRequest& request)
      : workshop_(workshop),
        uses_tbb_(request.threading == Threading::tbb),
        command_(split_words(request.options)) {
    command_.insert(command_.begin(), request.compiler);
    const BuildFolder folder(request);
    // The salt stands for the headers too.
    const Spelling& language = spellings.at(static_cast<std::size_t>(request.language));
    const std::string source = request.salt + language.extension;
    write_file_atomically(folder.path() / source, request.source);
    Words compile = command_;
    for (const std::string& key : request.folders) compile.push_back("-I" + name_in_tree(key));
    compile.insert(compile.end(), {"-g1", "-S", "-x", language.option, source});
    const Workshop::Product assembly = workshop.make(compile, ".s", folder.path());
    reply_.headers_read = folder.headers_read(request.compiler);
    Build& build = reply_.build;
    build = {.options = request.options,
             .log = bounded_log(trim(assembly.result.output)),
             .time_ns = assembly.time_ns,
             .cached = false};
    build.diagnostics = parse_diagnostics(build.log, request.file);
    reply_.built = assembly.result.succeeded;
    if (!reply_.built) {
      skip_if_library_is_missing(build.log);
      return;
    }
    assembly_ = assembly.path;
    const std::string text = read_file(assembly_);
    append_listing(build, CodeLanguage::assembly, without_debug_sections(text));
    build.code_hash = instructions_hash(text);
  }

  protocol::BuildReply report() override { return reply_; }
  std::string domain() const override { return ""; }

  std::unique_ptr<Storage> allocate(const std::vector<BufferSpec>& buffers,
                                    std::uint64_t guard_bytes) override {
    return std::make_unique<SharedMemory>(buffers, guard_bytes);
  }

  std::unique_ptr<Launcher> bind(const Job& job, Storage& storage) override {
    const LaunchSpec& call = job.launches.at(0);
    const std::string main = workshop_.file(harness_source(call, uses_tbb_), ".c");
    const std::string object =
        require(workshop_.make({command_[0], "-c", "-w", "-x", uses_tbb_ ? "c++" : "c", main}, ".o"), call);
    // With the baseline's own flags, since some of them choose start-up code and libraries.
    Words link = command_;
    link.insert(link.end(), {"-w", assembly_, object, "-lm"});
    if (uses_tbb_) link.emplace_back("-ltbb");
    return std::make_unique<Harness>(require(workshop_.make(link, ".exe"), call), job,
                                     static_cast<SharedMemory&>(storage));
  }

private:
  static void skip_if_library_is_missing(const std::string& log) {
    const std::string advice = missing_library(log);
    if (!advice.empty()) throw protocol::Failed({.status = Status::skipped, .message = advice});
  }

  static std::string require(const Workshop::Product& product, const LaunchSpec& call) {
    if (product.result.succeeded) return product.path;
    const std::string log = bounded_log(trim(product.result.output));
    skip_if_library_is_missing(log);
    const bool undefined = contains(log, "undefined") && contains(log, call.kernel);
    throw protocol::Failed(
        {.status = Status::build_failed,
         .message = undefined ? "the source has no function '" + call.kernel +
                                    "' with C linkage; declare it extern \"C\", or bind(c) in Fortran"
                              : "cannot link the baseline:\n" + log});
  }

  Workshop& workshop_;
  bool uses_tbb_;
  Words command_;
  std::string assembly_;
  protocol::BuildReply reply_;
};

class NativeBackend : public Backend {
public:
  std::vector<Device> describe() override { return {}; }
  std::unique_ptr<Program> build(const protocol::BuildRequest& request) override {
    return std::make_unique<NativeProgram>(workshop_, request);
  }

private:
  Workshop workshop_;
};

}  // namespace

std::unique_ptr<Backend> make_native_backend() {
  return std::make_unique<NativeBackend>();
}

}  // namespace kl::worker
