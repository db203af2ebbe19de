#include "core/experiment/validate.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

using Names = std::vector<std::string>;

/// An experiment may tune a compiler but not make it run, load or write anything else.
bool is_harmless_native_flag(const std::string& flag) {
  for (const char* prefix : {"-fplugin", "-fpass-plugin", "-fuse-ld", "-fmodule", "-fdump", "-fprofile",
                             "-fopt-info-", "-ftime-trace", "-fsave", "-fcompare-debug", "-Wl,", "-Wa,",
                             "-Wp,", "-mllvm", "-gcc", "-gen", "-fcrash", "-fproc-stat"}) {
    if (flag.starts_with(prefix)) return false;
  }
  if (flag.starts_with("-D") || flag.starts_with("-U")) return flag.size() > 2;
  if (contains(flag, "/")) return false;
  return std::ranges::any_of(std::array{"-O", "-f", "-m", "-W", "-g", "-std="},
                             [&](const char* prefix) { return flag.starts_with(prefix); });
}

class Validator {
public:
  explicit Validator(const Experiment& experiment) : experiment_(experiment) {}

  void run() {
    add_parameters(experiment_.problem);
    problem_ = scope_;
    add_parameters(experiment_.tuning);
    for (const Buffer& buffer : experiment_.buffers) check_buffer(buffer);
    check(experiment_.constraints);
    check(experiment_.defines);
    check(experiment_.work);
    for (const Variant& variant : experiment_.variants) check_variant(variant);
    for (const Baseline& baseline : experiment_.baselines) check_baseline(baseline);
    if (experiment_.variants.empty() && experiment_.baselines.empty()) {
      throw Error({experiment_.path.string()}, "",
                  "there is nothing to run; add a [[variants]] table with a kernel");
    }
    scope_ = problem_;
    check_steps(experiment_.prepare);
  }

private:
  void check(const Expression& expression) const {
    for (const std::string& name : names_in(expression)) {
      if (has(scope_, name)) continue;
      if (find_named(experiment_.tuning, name) != nullptr) {
        throw Error(expression.location, expression.key,
                    "the tuning parameter '" + name +
                        "' cannot be used here, where it would change the inputs or outputs; move it to "
                        "[problem], or mark the buffer as scratch");
      }
      Names known = scope_;
      for (const Buffer& buffer : experiment_.buffers) {
        if (buffer.name == name)
          throw Error(expression.location, expression.key, "'" + name + "' is a buffer, not a number");
        known.push_back(buffer.name);
      }
      throw Error(expression.location, expression.key,
                  "unknown name '" + name + "'" + suggestion(name, known));
    }
  }
  void check(const NamedExpression& define) const { check(define.value); }
  void check(const Work& work) const {
    check(work.flops);
    check(work.bytes);
  }
  void check(const Argument& argument) const {
    if (!argument.type.empty())
      resolve_type(experiment_.structs, argument.type, argument.location, argument.values[0].key);
    const std::string name =
        argument.kind == Argument::Kind::value && argument.values.size() == 1 ? argument.values[0].text : "";
    const Buffer* buffer = experiment_.find_buffer(name);
    if (buffer == nullptr && name != null_pointer) check(argument.values);
    check(argument.byte_offset);
    if (!argument.byte_offset.empty() && (buffer == nullptr || buffer->image))
      throw Error(argument.location, argument.byte_offset.key, "only a buffer has an offset");
  }
  template <class Item>
  void check(const std::vector<Item>& items) const {
    for (const Item& item : items) check(item);
  }

  void add_parameters(const std::vector<Parameter>& parameters) {
    for (const Parameter& parameter : parameters) {
      const Expression& first = parameter.values.front();
      if (has(scope_, parameter.name))
        throw Error(first.location, first.key,
                    "'" + parameter.name + "' is both a problem and a tuning parameter");
      if (parameter.name == "compute_units")
        throw Error(first.location, first.key, "this name is reserved; set compute_units under [measure]");
      check(parameter.values);
      scope_.push_back(parameter.name);
    }
  }

  void check_fill(const Fill& fill) {
    const std::size_t outer = scope_.size();
    if (fill.kind == Fill::Kind::expression) scope_.insert(scope_.end(), {"i", "x", "y", "z", "c"});
    check(fill.values);
    scope_.resize(outer);
  }

  void check_buffer(const Buffer& buffer) {
    if (has(scope_, buffer.name) || !buffers_.insert(buffer.name).second) {
      throw Error(buffer.location, "buffers." + buffer.name,
                  "a parameter or another buffer has the same name");
    }
    const Names all = std::exchange(scope_, Names(buffer.scratch ? scope_ : problem_));
    check(buffer.shape);
    check_fill(buffer.fill);
    if (buffer.expected) check_fill(*buffer.expected);
    if (buffer.expected) check(buffer.expected->when);
    scope_ = all;
  }

  /// Returns whether any of them does work on the device.
  bool check_steps(const std::vector<Step>& steps) {
    bool works = false;
    for (const Step& step : steps) {
      check(step.repeat);
      if (!step.counter.empty()) scope_.push_back(step.counter);
      for (const auto& [extents, key] : {std::pair{&step.local, "local"}, {&step.offset, "offset"}}) {
        check(*extents);
        const bool automatic = extents->size() == 1 && extents->front().text == "0";
        if (!extents->empty() && !automatic && extents->size() != step.global.size()) {
          throw Error(extents->front().location, key,
                      "has " + std::to_string(extents->size()) + " extents, but global has " +
                          std::to_string(step.global.size()));
        }
      }
      check(step.global);
      check(step.args);
      for (const std::string& name : step.buffers) {
        if (!buffers_.contains(name)) {
          throw Error(step.location, step.kind == Step::Kind::swap ? "swap" : "copy",
                      "unknown buffer '" + name + "'" + suggestion(name, names_of(experiment_.buffers)));
        }
      }
      works = check_steps(step.steps) || works || step.kind == Step::Kind::launch ||
              step.kind == Step::Kind::copy;
      if (!step.counter.empty()) scope_.pop_back();
    }
    return works;
  }

  void claim_name(const std::string& name, const Location& where) {
    if (name.empty()) throw Error(where, "name", "the name is empty");
    if (!variants_.insert(name).second)
      throw Error(where, "name", "another variant or baseline is called '" + name + "'");
  }

  void check_variant(const Variant& variant) {
    claim_name(variant.name, variant.location);
    if (variant.source.empty() && experiment_.source.empty()) {
      throw Error({experiment_.path.string()}, "",
                  "the key 'source' is missing; it goes above the first table");
    }
    if (!check_steps(variant.steps)) throw Error(variant.location, "steps", "no step launches a kernel");
    check(variant.defines);
    check(variant.constraints);
    check(variant.work);
  }

  void check_baseline(const Baseline& baseline) {
    claim_name(baseline.name, baseline.location);
    if (language_of(baseline) != Language::cpp && baseline.threading == Threading::tbb) {
      throw Error(baseline.location, "threading", "oneTBB needs a C++ source");
    }
    check(baseline.args);
    check(baseline.defines);
    check(baseline.constraints);
    check(baseline.chunk);
    for (const Argument& argument : baseline.args) {
      const auto type = builtin_type(argument.type.empty() ? "long" : argument.type);
      if (argument.kind != Argument::Kind::value || argument.values.size() != 1 || !type ||
          type->components.size() != 1 || type->name == "half" || !argument.byte_offset.empty()) {
        throw Error(argument.location, "args",
                    "a baseline takes only whole buffers and scalars other than half");
      }
    }
    for (const FlagSet& set : baseline.flags) {
      for (const std::string& flag : split_words(set.options)) {
        if (is_harmless_native_flag(flag)) continue;
        throw Error(baseline.location, "flags." + set.name,
                    "'" + flag +
                        "' is not allowed: a baseline takes only -O, -f, -m, -D, -U, -W, -g and -std= "
                        "options that name no program or file");
      }
    }
    if (baseline.reference && reference_baseline(experiment_) != &baseline) {
      throw Error(baseline.location, "reference", "only one baseline can be the reference");
    }
  }

  const Experiment& experiment_;
  Names problem_;
  Names scope_;
  std::set<std::string> buffers_;
  std::set<std::string> variants_;
};

}  // namespace

void validate(const Experiment& experiment) {
  Validator(experiment).run();
}

std::vector<Expression> range_values(const Expression& from, const Expression& to, const Expression& stride,
                                     bool multiply) {
  const Exact first = evaluate(from, {});
  const Exact last = evaluate(to, {});
  const Exact step = evaluate(stride, {});
  if (!(first <= last)) throw Error(to.location, to.key, "the range ends before it starts");
  if (!(multiply ? step > 1 && first > 0 : step > 0) || std::isinf(step)) {
    throw Error(
        stride.location, stride.key,
        multiply ? "a factor must be above 1, and its range must start above 0" : "a step must be above 0");
  }
  // The slack keeps the last value of a range such as 0.1 to 0.3 in steps of 0.1.
  const Exact steps = (multiply ? std::log(last / first) / std::log(step) : (last - first) / step) + 1e-9;
  if (!(steps < limits::cells)) {
    throw Error(to.location, to.key,
                "the range has more values than the limit of " + std::to_string(limits::cells) + " cells");
  }
  std::vector<Expression> values;
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    const Expression value{multiply ? "first * step ^ i" : "first + i * step"};
    values.push_back({format_exact(evaluate(value, {{"first", first}, {"step", step}, {"i", i}})),
                      from.location, from.key});
  }
  return values;
}

Language language_of(const Baseline& baseline) {
  const std::string extension = std::filesystem::path(baseline.source).extension().string();
  if (extension == ".c") return Language::c;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::cpp;
  if (lower_case(extension) == ".f90") return Language::fortran;
  throw Error(baseline.location, "source",
              "cannot tell the language of '" + baseline.source + "'; expected .c, .cpp or .f90");
}

const Baseline* reference_baseline(const Experiment& experiment) {
  const auto marked = std::ranges::find_if(experiment.baselines, &Baseline::reference);
  if (marked != experiment.baselines.end()) return &*marked;
  return experiment.baselines.empty() ? nullptr : &experiment.baselines.front();
}

}  // namespace kl
