#include "cpu-backend/compiler/frontend/build_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <array>
#include <bit>

namespace kl::cpu {
namespace {

constexpr unsigned max_vector_width = 64;
constexpr unsigned max_strands = 8;

constexpr auto standards = std::to_array<std::string_view>(
    {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"});

/// An option without a value.
struct Flag {
  llvm::StringRef name;
  bool when_compiling = false;
  bool when_linking = false;
  bool for_clang = false;
  void (*apply)(BuildOptions&) = nullptr;
};

void relax_maths(BuildOptions& options) {
  options.code.fast_math = options.code.mad_enable = true;
}

/// Clang's compiler proper takes the option itself only as a reason to define a macro.
void assume_finite(BuildOptions& options) {
  options.clang.insert(options.clang.end(), {"-menable-no-nans", "-menable-no-infs"});
}

constexpr auto flags = std::to_array<Flag>({
    {"-cl-single-precision-constant", true, false, true},
    {"-cl-fp32-correctly-rounded-divide-sqrt", true, false, true},
    {"-cl-denorms-are-zero", true, true, false, [](BuildOptions& o) { o.code.flush_denormals = true; }},
    {"-cl-opt-disable", true, false, false, [](BuildOptions& o) { o.code.optimise = false; }},
    {"-cl-mad-enable", true, false, true, [](BuildOptions& o) { o.code.mad_enable = true; }},
    {"-cl-no-signed-zeros", true, true, true},
    // The spelling of the link option up to OpenCL 2.1.
    {"-cl-no-signed-zeroes", false, true},
    {"-cl-finite-math-only", true, true, true, assume_finite},
    {"-cl-unsafe-math-optimizations", true, true, true, relax_maths},
    {"-cl-fast-relaxed-math", true, true, true, relax_maths},
    {"-cl-kernel-arg-info", true, false, false, [](BuildOptions& o) { o.code.arg_info = true; }},
    {"-cl-uniform-work-group-size", true, false, true},
    {"-w", true, false, true},
    {"-Werror", true, false, true, [](BuildOptions& o) { o.warnings_are_errors = true; }},
    {"-create-library", false, true, false, [](BuildOptions& o) { o.create_library = true; }},
    {"-enable-link-options", false, true, false, [](BuildOptions& o) { o.enable_link_options = true; }},
    // These ask for what always holds here.
    {"-cl-strict-aliasing", true},
    {"-cl-no-subgroup-ifp", true, true},
    {"-g", true},
    {"-kl-no-specialise", true, true, false, [](BuildOptions& o) { o.code.specialise = false; }},
    {"-kl-check", true, true, false, [](BuildOptions& o) { o.code.check = true; }},
    {"-kl-watch", true, false, false,
     [](BuildOptions& o) { o.clang.emplace_back("-debug-info-kind=limited"); }},
    {"-kl-no-cache", true, true, false, [](BuildOptions& o) { o.code.use_cache = false; }},
});

struct InstructionSet {
  llvm::StringRef name;
  llvm::StringRef cpu;
  bool present;
};

std::array<InstructionSet, 5> instruction_sets() {
  return {{{"native", "", true},
           {"sse2", "x86-64", true},
           {"sse4.2", "x86-64-v2", __builtin_cpu_supports("x86-64-v2") != 0},
           {"avx2", "x86-64-v3", __builtin_cpu_supports("x86-64-v3") != 0},
           {"avx512", "x86-64-v4", __builtin_cpu_supports("x86-64-v4") != 0}}};
}

[[noreturn]] void reject(llvm::StringRef word, const std::string& cause) {
  throw OptionError("error: option '" + word.str() + "' " + cause + "\n");
}

std::string cpu_for(llvm::StringRef word, llvm::StringRef name) {
  for (const InstructionSet& set : instruction_sets()) {
    if (set.name != name) continue;
    if (!set.present) reject(word, "names an instruction set that this processor lacks");
    return set.cpu.str();
  }
  reject(word, "takes native, sse2, sse4.2, avx2 or avx512");
}

Tactic tactic_for(llvm::StringRef word, std::string_view wanted) {
  for (const auto& [name, tactic] : named_tactics)
    if (name == wanted) return tactic;
  reject(word, "takes one of " + llvm::join(llvm::make_first_range(named_tactics), ", "));
}

/// Reads an option of the form `-name=value`. False if `word` is none of them.
bool read_setting(llvm::StringRef word, Stage stage, BuildOptions& options) {
  const auto [name, value] = word.split('=');
  unsigned number = 0;
  llvm::to_integer(value, number, 10);
  if (name == "-cl-std" && stage == Stage::compile) {
    const auto known = std::ranges::find(standards, value.upper());
    if (known == standards.end())
      reject(word, "takes CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CL3.1, CLC++, CLC++1.0 or CLC++2021");
    options.standard = *known == "CLC++" ? "CLC++1.0" : *known;
  } else if (name == "-kl-sub-group-size") {
    if (!llvm::is_contained(sub_group_sizes, number)) reject(word, "takes 8, 16, 32 or 64");
    options.code.sub_group_size = number;
  } else if (name == "-kl-threads") {
    if (number == 0) reject(word, "takes a whole number from 1");
    options.code.threads = number;
  } else if (name == "-kl-vector-width") {
    if (!std::has_single_bit(number) || number > max_vector_width) {
      reject(word, "takes a power of two from 1 to " + std::to_string(max_vector_width));
    }
    options.code.vectorise = number > 1;
    options.code.vector_width = number;
    options.code.strands = 0;
  } else if (name == "-kl-strands") {
    if (number < 2 || number > max_strands)
      reject(word, "takes a whole number from 2 to " + std::to_string(max_strands));
    options.code.vectorise = false;
    options.code.vector_width = 1;
    options.code.strands = number;
  } else if (name == "-kl-tactic") {
    options.code.tactic = tactic_for(word, value);
  } else if (name == "-kl-isa") {
    options.code.cpu = cpu_for(word, value);
  } else {
    return false;
  }
  return true;
}

void read_flag(llvm::StringRef word, Stage stage, BuildOptions& options) {
  const auto flag = std::ranges::find(flags, word, &Flag::name);
  if (flag == flags.end()) reject(word, stage == Stage::link ? "is not a link option" : "is unknown");
  if (stage == Stage::compile && !flag->when_compiling) reject(word, "is only for clLinkProgram");
  if (stage == Stage::link && !flag->when_linking) reject(word, "is not a link option");
  if (flag->for_clang) options.clang.push_back(word.str());
  if (flag->apply) flag->apply(options);
}

}  // namespace

BuildOptions parse_options(std::string_view text, Stage stage) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);

  BuildOptions options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    if (word.empty()) continue;
    if (stage == Stage::compile && (word.starts_with("-D") || word.starts_with("-I"))) {
      llvm::StringRef value = word.drop_front(2);
      if (value.empty() && i + 1 < words.size()) value = words[++i];
      if (value.empty()) reject(word, word == "-D" ? "needs a macro name" : "needs a folder");
      options.clang.push_back(word.take_front(2).str());
      options.clang.push_back(value.str());
    } else if (!read_setting(word, stage, options)) {
      read_flag(word, stage, options);
    }
  }
  if (options.enable_link_options && !options.create_library) {
    reject("-enable-link-options", "needs -create-library");
  }
  return options;
}

std::string spell(const CodeOptions& code) {
  std::vector<std::string> words;
  if (!code.optimise) words.emplace_back("-cl-opt-disable");
  if (code.fast_math) words.emplace_back("-cl-unsafe-math-optimizations");
  if (code.mad_enable) words.emplace_back("-cl-mad-enable");
  if (code.flush_denormals) words.emplace_back("-cl-denorms-are-zero");
  if (code.arg_info) words.emplace_back("-cl-kernel-arg-info");
  if (!code.specialise) words.emplace_back("-kl-no-specialise");
  for (const auto& [name, tactic] : named_tactics)
    if (code.tactic == tactic) words.push_back("-kl-tactic=" + std::string(name));
  if (code.check) words.emplace_back("-kl-check");
  if (!code.use_cache) words.emplace_back("-kl-no-cache");
  if (code.threads != 0) words.push_back("-kl-threads=" + std::to_string(code.threads));
  if (code.vector_width != 0) words.push_back("-kl-vector-width=" + std::to_string(code.vector_width));
  if (code.strands != 0) words.push_back("-kl-strands=" + std::to_string(code.strands));
  if (code.sub_group_size != default_sub_group_size)
    words.push_back("-kl-sub-group-size=" + std::to_string(code.sub_group_size));
  for (const InstructionSet& set : instruction_sets()) {
    if (!code.cpu.empty() && set.cpu == code.cpu) words.push_back("-kl-isa=" + set.name.str());
  }
  return llvm::join(words, " ");
}

}  // namespace kl::cpu
