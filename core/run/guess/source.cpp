#include "core/run/guess/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/experiment/macros.h"
#include "core/experiment/overrides.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/run/build/build_only.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// Each takes some tens of milliseconds.
constexpr int most_parses = 80;
/// Where projects keep their headers, from the kernel's folder.
constexpr std::array header_folders{"include",    "inc",    "common",    "..",
                                    "../include", "../inc", "../common", "../../include"};

/// A source with some proposals, and what Clang makes of it.
struct Attempt {
  Experiment source;
  protocol::BuildReply reply;
  std::vector<MacroUse> proposed;
  std::string wanted;  ///< A kernel's name; empty for any.

  bool has_kernel() const {
    return wanted.empty() ? !reply.outline.kernels.empty()
                          : find_named(reply.outline.kernels, wanted) != nullptr;
  }

  /// The `#error` that it reaches, or null.
  const Diagnostic* refusal() const {
    for (const Diagnostic& error : reply.build.diagnostics) {
      const auto file = source.files.find(error.location.file);
      if (file == source.files.end()) continue;
      const std::vector<std::string> lines = split(file->second, '\n');
      if (error.location.line < 1 || error.location.line > std::ssize(lines)) continue;
      const std::string& line = lines[error.location.line - 1];
      if (trim(line).starts_with('#') && contains_word(line, "error")) return &error;
    }
    return nullptr;
  }

  /// 0 for a program that builds and has a kernel.
  int faults() const {
    constexpr int no_kernel = 100'000;
    return std::max(reply.outline.errors, reply.built ? 0 : 1) + (has_kernel() ? 0 : no_kernel);
  }
};

bool has_capital(const std::string& name) {
  return lower_case(name) != name;
}

class Completion {
public:
  explicit Completion(const Session& session) : session_(session) {}

  std::vector<MacroUse> seen;

  void parse(Attempt& attempt) {
    ++parses_;
    const Experiment& source = attempt.source;
    protocol::BuildRequest request =
        build_request(source, {}, source.flags.front().options, full_scope(source, {}, {}));
    offer_headers(session_, source, request);
    attempt.reply = ask_clang(session_, source, request);
  }

  void remember(const Attempt& attempt) {
    for (const std::vector<MacroUse>* macros : {&attempt.proposed, &attempt.reply.outline.macros}) {
      for (const MacroUse& macro : *macros) {
        if (find_named(seen, macro.name) == nullptr && (!macro.lacking || is_meant(macro, attempt)))
          seen.push_back(macro);
      }
    }
  }

  /// `attempt` has been parsed.
  Attempt complete(Attempt attempt) {
    find_headers(attempt);
    choose_declarations(attempt);
    supply(attempt);
    choose_branches(attempt);
    try_other_values(attempt);
    for (const char* version : {"-cl-std=CL3.0", "-cl-std=CL2.0", "-cl-std=CLC++2021"}) {
      if (attempt.reply.built || mentions_option(attempt.source, "-cl-std")) break;
      Attempt newer = attempt;
      add_host_options(newer.source, version);
      parse(newer);
      if (!newer.reply.built) continue;
      newer.source.assumptions.push_back(fmt::format("The source builds only with {}.", version));
      attempt = std::move(newer);
    }
    return attempt;
  }

private:
  static bool mentions_option(const Experiment& source, const std::string& text) {
    return contains(source.options, text) ||
           std::ranges::any_of(source.flags, [&](const FlagSet& set) { return contains(set.options, text); });
  }

  /// Whether an undeclared name is likelier a macro than a slip, which must stay an error.
  static bool is_meant(const MacroUse& macro, const Attempt& attempt) {
    if (macro.tested) return true;
    // A keyword to NVIDIA's compiler, whose build a value would break.
    if (macro.name == "asm") return false;
    // `real3` beside `real4` is another vector of that type.
    const auto stem = [](const std::string& name) {
      return name.substr(0, name.find_last_not_of("0123456789") + 1);
    };
    const auto is_its_family = [&](const MacroUse& other) {
      return other.use == MacroKind::type && stem(other.name) == stem(macro.name);
    };
    if (macro.use == MacroKind::type && std::ranges::any_of(attempt.proposed, is_its_family)) return true;
    if (macro.misspelt && macro.count < 2) return false;
    if (has_capital(macro.name)) return true;
    if (macro.use == MacroKind::function) return !proposed_values(macro).empty();
    if (macro.use == MacroKind::type) return macro.count > 1 && !macro.misspelt;
    // A file that leaves other names to its host program is a template.
    return !attempt.proposed.empty() && !macro.misspelt;
  }

  void find_headers(Attempt& attempt) {
    const std::filesystem::path own = attempt.source.path.parent_path();
    for (const std::string folder : header_folders) {
      const auto lies_there = [&](const Include& header) {
        std::error_code error;
        return std::filesystem::is_regular_file(own / folder / header.name, error);
      };
      if (attempt.reply.built || std::ranges::none_of(attempt.reply.outline.missing, lies_there)) continue;
      attempt.source.include_dirs.push_back(folder);
      attempt.source.assumptions.push_back("Headers are taken from the folder " + folder + ".");
      parse(attempt);
    }
  }

  static void propose(Attempt& attempt, const MacroUse& macro, const std::string& value) {
    NamedExpression define = macro_from_text(macro.name, value);
    define.is_switch = macro.use == MacroKind::toggle;
    define_macro(attempt.source, std::move(define));
    if (find_named(attempt.proposed, macro.name) == nullptr) attempt.proposed.push_back(macro);
  }

  /// A name that the source lacks may be one that it declares itself, under an `#if` for some value of a
  /// macro.
  void choose_declarations(Attempt& attempt) {
    const auto count_lacking = [](const Attempt& each) {
      return std::ranges::count_if(each.reply.outline.macros, [](const MacroUse& macro) {
        return macro.lacking && macro.use == MacroKind::type;
      });
    };
    for (const MacroUse& macro : std::vector(attempt.reply.outline.macros)) {
      if (macro.lacking || macro.compared.empty() || count_lacking(attempt) == 0 ||
          parses_ >= most_parses / 4)
        continue;
      Attempt other = attempt;
      propose(other, macro, macro.compared.front());
      parse(other);
      if (count_lacking(other) < count_lacking(attempt) && other.faults() < attempt.faults())
        attempt = std::move(other);
    }
  }

  /// Gives each lacking macro its likeliest value. Types and code go first, since their errors hide and cause
  /// others.
  void supply(Attempt& attempt) {
    while (parses_ < most_parses) {
      std::vector<MacroUse> lacking;
      std::ranges::copy_if(
          attempt.reply.outline.macros, std::back_inserter(lacking), [&](const MacroUse& macro) {
            return macro.lacking && is_meant(macro, attempt) && !proposed_values(macro).empty() &&
                   find_named(attempt.source.defines, macro.name) == nullptr &&
                   !mentions_option(attempt.source, "-D" + macro.name + "=");
          });
      const auto shapes_syntax = [](const MacroUse& macro) {
        return macro.use == MacroKind::type || macro.use == MacroKind::code;
      };
      if (std::ranges::any_of(lacking, shapes_syntax)) std::erase_if(lacking, std::not_fn(shapes_syntax));
      if (lacking.empty()) return;
      for (const MacroUse& macro : lacking) propose(attempt, macro, proposed_values(macro).front());
      parse(attempt);
    }
  }

  bool improve(Attempt& attempt, const MacroUse& macro, const std::string& value) {
    if (parses_ >= most_parses || attempt.faults() == 0) return false;
    Attempt other = attempt;
    propose(other, macro, value);
    parse(other);
    supply(other);
    if (other.faults() >= attempt.faults()) return false;
    attempt = std::move(other);
    return true;
  }

  /// A file may hold no kernel, or stop at an #error, until one of its switches is set. A switch is never
  /// used to hide a mistake in an ordinary file.
  void choose_branches(Attempt& attempt) {
    const Attempt start = attempt;
    if (start.proposed.empty() && start.has_kernel() && start.refusal() == nullptr) return;
    for (const MacroUse& macro : start.reply.outline.macros) {
      if (macro.lacking || !macro.tested) continue;
      for (const std::string& value : proposed_values(macro)) {
        Attempt alone = start;
        if (attempt.faults() > 0 && improve(alone, macro, value) && alone.faults() < attempt.faults())
          attempt = std::move(alone);
      }
    }
    // Some need several choices at once.
    if (attempt.faults() < start.faults()) choose_branches(attempt);
  }

  void try_other_values(Attempt& attempt) {
    for (const MacroUse& macro : std::vector(attempt.proposed)) {
      const std::vector<std::string> values = proposed_values(macro);
      for (std::size_t next = 1; next < values.size(); ++next) improve(attempt, macro, values[next]);
    }
  }

  const Session& session_;
  int parses_ = 0;
};

/// A name in capitals may be a macro in a branch that Clang skipped, or a parameter that a macro would break.
bool names_macro(const std::string& name, const Attempt& attempt) {
  const auto takes_it = [&](const KernelOutline& kernel) {
    return find_named(kernel.parameters, name) != nullptr;
  };
  const Outline& outline = attempt.reply.outline;
  if (find_named(outline.macros, name) != nullptr || find_named(attempt.source.defines, name) != nullptr)
    return true;
  if (std::ranges::any_of(outline.kernels, takes_it)) return false;
  const auto holds_it = [&](const auto& file) { return contains_word(file.second, name); };
  const bool is_extent = has(std::array{"n", "width", "height", "depth", "compute_units"}, name);
  return could_be_macro(attempt.source, name) || (attempt.faults() > 0 && !is_extent && is_identifier(name) &&
                                                  std::ranges::any_of(attempt.source.files, holds_it));
}

/// Every cell of an experiment gets the same buffers and numbers.
void refuse_tuned_types(Completion& completion, const Attempt& attempt) {
  for (const Parameter& macro : attempt.source.tuning) {
    if (macro.values.size() < 2 || !attempt.reply.built) continue;
    Attempt other = attempt;
    std::ranges::reverse(find_named(other.source.tuning, macro.name)->values);
    completion.parse(other);
    for (const KernelSignature& kernel : attempt.reply.kernels) {
      const KernelSignature* changed = find_named(other.reply.kernels, kernel.name);
      if (changed == nullptr || (!attempt.wanted.empty() && kernel.name != attempt.wanted)) continue;
      // A vector of another length reads the same data.
      const auto data_of = [](const KernelParameter& parameter) {
        const bool is_buffer = parameter.kind == KernelParameter::Kind::global ||
                               parameter.kind == KernelParameter::Kind::constant;
        if (parameter.kind == KernelParameter::Kind::local) return std::string();
        return is_buffer ? parameter.type.substr(0, parameter.type.find_last_not_of("0123456789") + 1)
                         : parameter.type;
      };
      const auto [own, its] =
          std::ranges::mismatch(kernel.parameters, changed->parameters, {}, data_of, data_of);
      if (own == kernel.parameters.end() || its == changed->parameters.end()) continue;
      throw Error(fmt::format(
          "{} changes the argument {} from {} to {}, and so its data; give it one value at a time",
          macro.name, own->name, own->type, its->type));
    }
  }
}

void describe_proposals(Attempt& attempt) {
  for (const MacroUse& macro : attempt.proposed) {
    const NamedExpression& define = *find_named(attempt.source.defines, macro.name);
    const std::string value = define.texts.empty() ? define.value.text : define.texts[0];
    attempt.source.assumptions.push_back(
        fmt::format("The macro {} is {}: the source lacks it, and uses it as {}.", macro.name,
                    value.empty() ? "empty" : value, describe_use(macro)));
  }
}

void build_elsewhere(const Session& session, SourceReading& reading, std::vector<Device> devices,
                     const Outline& outline) {
  // The built-in driver has only seen the first flag set.
  if (reading.source.flags.size() == 1)
    std::erase_if(devices, [](const Device& device) { return device.id == builtin_device; });
  const std::vector<BuildResult> builds = build_experiment(session, reading.source, devices, true);
  if (session.stop.stop_requested()) throw Cancelled();
  if (builds.empty() || builds.back().status != Status::ok) return;
  reading.built_by = builds.back().device;
  reading.kernels = builds.back().kernels;
  if (builds.back().outline.kernels.empty()) add_outlines(reading.kernels, outline);
}

}  // namespace

SourceReading read_source(const Session& session, Experiment source, Overrides& overrides,
                          const std::vector<Device>& others) {
  Completion completion(session);
  Attempt attempt{.source = std::move(source), .wanted = overrides.kernel};
  if (!attempt.source.defines.empty()) {
    // Only without their values does Clang say how the given macros are used.
    Attempt plain = attempt;
    plain.source.defines.clear();
    completion.parse(plain);
    completion.remember(plain);
  }
  completion.parse(attempt);
  completion.remember(attempt);
  const auto applied = std::erase_if(overrides.sets, [&](const std::string& text) {
    const auto [name, values] = split_assignment(text);
    if (!names_macro(name, attempt)) return false;
    set_macro(attempt.source, name, values);
    NamedExpression& define = *find_named(attempt.source.defines, name);
    const MacroUse* use = find_named(completion.seen, name);
    define.is_switch = use != nullptr && use->use == MacroKind::toggle && define.texts.empty();
    return true;
  });
  if (applied > 0) completion.parse(attempt);
  attempt = completion.complete(std::move(attempt));
  refuse_tuned_types(completion, attempt);
  completion.remember(attempt);
  describe_proposals(attempt);
  if (const Diagnostic* refusal = attempt.refusal()) {
    attempt.source.assumptions.push_back(fmt::format(
        "It needs other options, or another device than the built-in one, to pass the #error at {}.",
        to_string(refusal->location)));
  }
  SourceReading reading{.source = std::move(attempt.source),
                        .macros = std::move(completion.seen),
                        .proposed = names_of(attempt.proposed),
                        .diagnostics = attempt.reply.build.diagnostics,
                        .missing_headers = missed_by(attempt.reply.build)};
  if (attempt.reply.built) {
    reading.built_by = builtin_device;
    reading.kernels = std::move(attempt.reply.kernels);
    add_outlines(reading.kernels, attempt.reply.outline);
    return reading;
  }
  for (const KernelOutline& kernel : attempt.reply.outline.kernels) reading.kernels.push_back({kernel.name});
  build_elsewhere(session, reading, others, attempt.reply.outline);
  return reading;
}

}  // namespace kl
