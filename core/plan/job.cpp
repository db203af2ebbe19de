#include "core/plan/job.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/plan/arguments.h"
#include "core/plan/sweep.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::vector<std::uint64_t> sizes_of(const std::vector<Expression>& expressions, const Values& scope,
                                    std::uint64_t minimum) {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(expressions.size());
  for (const Expression& expression : expressions) sizes.push_back(evaluate_size(expression, scope, minimum));
  return sizes;
}

Job empty_job(const Experiment& experiment, const Values& scope) {
  Job job{.buffers = buffer_specs(experiment, scope)};
  job.final_places.resize(job.buffers.size());
  std::iota(job.final_places.begin(), job.final_places.end(), 0);
  return job;
}

void note_offsets(const Step& step, const LaunchSpec& launch, std::vector<BufferSpec>& buffers) {
  for (const ArgumentSpec& argument : launch.args) {
    if (argument.kind != ArgumentSpec::Kind::buffer) continue;
    BufferSpec& buffer = buffers[argument.number];
    if (argument.offset >= buffer.bytes) {
      throw Error(
          step.location, "args." + argument.name,
          "the offset lies past the " + std::to_string(buffer.bytes) + " bytes of '" + buffer.name + "'");
    }
    if (!has(buffer.offsets, argument.offset)) buffer.offsets.push_back(argument.offset);
  }
}

std::string macro_text(const NamedExpression& define, Exact value) {
  if (define.texts.empty()) {
    const std::string text = format_exact(value);
    const bool is_whole = text.find_first_of(".e") == std::string::npos;
    if (define.is_double) return is_whole ? text + ".0" : text;
    return text + (!is_whole ? "f" : value > INT64_MAX ? "UL" : "");
  }
  if (value < 0 || value >= define.texts.size() || value != std::floor(value)) {
    throw Error(define.value.location, define.value.key,
                "'" + define.value.text + "' is " + format_exact(value) + ", but the texts of " +
                    define.name + " count from 0 to " + std::to_string(define.texts.size() - 1));
  }
  const std::string& text = define.texts[static_cast<std::size_t>(value)];
  return text.find_first_of(" \t") == std::string::npos ? text : '"' + text + '"';
}

std::string with_defines(std::string options, const std::vector<NamedExpression>& defines,
                         const Values& scope) {
  for (const NamedExpression& define : defines) {
    const Exact value = define.value.empty() ? 0 : evaluate(define.value, scope);
    if (!std::isfinite(value))
      throw Error(define.value.location, define.value.key,
                  "'" + define.value.text + "' is not a finite number");
    if (define.is_switch && value == 0) continue;
    options += (options.empty() ? "-D" : " -D") + define.name + "=" + macro_text(define, value);
  }
  return options;
}

}  // namespace

std::optional<Pattern> pattern_of(const Experiment& experiment, const Buffer& buffer, const Fill& fill,
                                  const Values& scope) {
  if (fill.kind == Fill::Kind::expression || fill.kind == Fill::Kind::file) return std::nullopt;
  Pattern pattern{.kind = fill.kind == Fill::Kind::random     ? Pattern::Kind::random
                          : fill.kind == Fill::Kind::counting ? Pattern::Kind::counting
                                                              : Pattern::Kind::constant};
  if (!fill.values.empty()) pattern.first = evaluate(fill.values[0], scope);
  if (fill.values.size() > 1) pattern.second = evaluate(fill.values[1], scope);
  if (pattern.kind != Pattern::Kind::random) return pattern;
  if (!(pattern.first <= pattern.second) || std::isinf(pattern.second - pattern.first)) {
    throw Error(fill.location, "buffers." + buffer.name + ".random",
                "expected finite bounds, the lower first");
  }
  // By name, so that adding a buffer leaves the others' contents alone.
  pattern.seed =
      std::stoull(content_hash(buffer.seed ? std::to_string(*buffer.seed) : buffer.name), nullptr, 16) ^
      experiment.seed;
  return pattern;
}

std::vector<BufferSpec> buffer_specs(const Experiment& experiment, const Values& scope) {
  std::vector<BufferSpec> specs;
  for (const Buffer& buffer : experiment.buffers) {
    BufferSpec spec{.name = buffer.name,
                    .type = resolve_type(experiment.structs, buffer.type),
                    .shape = sizes_of(buffer.shape, scope, 1),
                    .pattern = pattern_of(experiment, buffer, buffer.fill, scope).value_or(Pattern{}),
                    .scratch = buffer.scratch,
                    .address = buffer.address};
    spec.bytes = spec.type.size;
    for (const std::uint64_t extent : spec.shape) {
      if (__builtin_mul_overflow(spec.bytes, extent, &spec.bytes) || spec.bytes > limits::buffer_bytes) {
        throw Error(buffer.location, "buffers." + buffer.name,
                    "the buffer is larger than the limit of " + format_bytes(limits::buffer_bytes));
      }
    }
    if (buffer.image) {
      spec.image_order = find_named(image_orders(), buffer.image->order)->value;
      spec.image_channel = find_named(image_channels(), buffer.image->channel)->value;
      const ImageType* type = image_type_of(buffer);
      if (type == nullptr)
        throw Error(buffer.location, "images." + buffer.name, "its kind cannot have this number of extents");
      spec.image_type = type->value;
    }
    specs.push_back(std::move(spec));
  }
  return specs;
}

PictureSize input_picture_size(const Experiment& experiment, const Values& problem) {
  for (const Buffer& buffer : experiment.buffers) {
    if (!is_picture_name(buffer.fill.file) || buffer.shape.size() < 2) continue;
    const std::vector<std::uint64_t> shape = sizes_of(buffer.shape, full_scope(experiment, problem, {}), 1);
    return {shape[shape.size() - 2], shape.back()};
  }
  return {};
}

Schedule::Schedule(const Experiment& experiment, const std::vector<Step>& steps, const Values& scope)
    : experiment_(experiment), scope_(scope), job_(empty_job(experiment, scope)) {
  unroll(steps);
  if (job_.sequence.empty() && !steps.empty())
    throw Error(steps[0].location, "repeat", "nothing is launched for " + to_string(scope));
}

void Schedule::unroll(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    const std::uint64_t count = step.repeat.empty() ? 1 : evaluate_size(step.repeat, scope_, 0);
    if (!step.counter.empty()) scope_.emplace_back(step.counter, 0);
    for (std::uint64_t i = 0; i < count; ++i) {
      // Swaps and groups count as well, with room to spare, so that a loop of nothing else ends too.
      if (count > limits::launches ||
          job_.sequence.size() >= limits::launches + (step.kind == Step::Kind::swap) ||
          ++steps_taken_ > 4 * limits::launches) {
        throw Error(step.location, "repeat",
                    "a sample has more launches than the limit of " + std::to_string(limits::launches));
      }
      if (!step.counter.empty()) scope_.back().second = static_cast<double>(i);
      if (step.kind == Step::Kind::group) {
        unroll(step.steps);
      } else if (step.kind == Step::Kind::swap) {
        const auto [a, b] = two_alike(step);
        std::swap(job_.final_places[a], job_.final_places[b]);
      } else {
        add_launch(step);
      }
    }
    if (!step.counter.empty()) scope_.pop_back();
  }
}

std::pair<std::uint32_t, std::uint32_t> Schedule::two_alike(const Step& step) const {
  const BufferSpec& a = *find_named(job_.buffers, step.buffers[0]);
  const BufferSpec& b = *find_named(job_.buffers, step.buffers[1]);
  if (a.bytes != b.bytes || a.image_order != b.image_order || a.image_channel != b.image_channel ||
      a.image_type != b.image_type || (a.image_order != 0 && a.shape != b.shape)) {
    throw Error(step.location, step.kind == Step::Kind::swap ? "swap" : "copy",
                "'" + a.name + "' and '" + b.name + "' differ in size or kind");
  }
  return {&a - job_.buffers.data(), &b - job_.buffers.data()};
}

void Schedule::add_launch(const Step& step) {
  const auto [entry, is_new] = known_.try_emplace({&step, scope_, job_.final_places}, job_.launches.size());
  job_.sequence.push_back(entry->second);
  if (!is_new) return;
  origins_.push_back({&step, scope_, job_.final_places});
  LaunchSpec& launch = job_.launches.emplace_back(LaunchSpec{step.kernel,
                                                             sizes_of(step.global, scope_, 1),
                                                             sizes_of(step.local, scope_, 0),
                                                             sizes_of(step.offset, scope_, 0),
                                                             {}});
  if (has(launch.local, 0U)) launch.local.clear();
  if (!launch.offset.empty()) launch.offset.resize(launch.global.size());
  std::uint64_t items = 1;
  for (const std::uint64_t extent : launch.global) {
    if (__builtin_mul_overflow(items, extent, &items))
      throw Error(step.location, "global", "the launch has more than 2^64 work-items");
  }
  if (step.kind != Step::Kind::copy) return;
  const auto [from, to] = two_alike(step);
  launch.args = {{.number = job_.final_places[from]}, {.number = job_.final_places[to]}};
}

Job Schedule::bind(const std::vector<KernelSignature>& kernels) const {
  Job job = job_;
  for (std::size_t i = 0; i < origins_.size(); ++i) {
    const Step& step = *origins_[i].step;
    if (step.kind != Step::Kind::launch) continue;
    const KernelSignature* kernel = find_named(kernels, step.kernel);
    if (kernel == nullptr)
      throw Error(
          step.location, "kernel",
          "the source has no kernel '" + step.kernel + "'" + suggestion(step.kernel, names_of(kernels)));
    LaunchSpec& launch = job.launches[i];
    launch.args = bind_arguments(step, *kernel, {experiment_, origins_[i].scope, origins_[i].places});
    note_offsets(step, launch, job.buffers);
    if (launch.local.empty() && kernel->required_local.size() >= launch.global.size()) {
      launch.local.assign(kernel->required_local.begin(),
                          kernel->required_local.begin() + std::ssize(launch.global));
    }
  }
  // Cells with equal buffers share them, whichever of them they pass.
  for (BufferSpec& buffer : job.buffers) {
    if (buffer.offsets == std::vector<std::uint64_t>{0}) buffer.offsets.clear();
  }
  return job;
}

Job baseline_job(const Experiment& experiment, const Baseline& baseline, const Values& scope, int threads) {
  Job job = empty_job(experiment, scope);
  job.launches = {
      {.kernel = baseline.function, .args = bind_arguments(baseline, {experiment, scope, job.final_places})}};
  job.sequence = {0};
  const std::string count = std::to_string(threads);
  job.environment = {
      {"OMP_NUM_THREADS", count}, {"KL_THREADS", count}, {"GFORTRAN_UNBUFFERED_PRECONNECTED", "y"}};
  if (baseline.threading == Threading::openmp) {
    const std::uint64_t chunk = baseline.chunk.empty() ? 0 : evaluate_size(baseline.chunk, scope, 0);
    // Left free, threads that wake together can land on one core, and wait there for each other's time
    // slices.
    job.environment["OMP_PROC_BIND"] = "spread";
    job.environment["OMP_SCHEDULE"] = (baseline.schedule.empty() ? "static" : baseline.schedule) +
                                      (chunk > 0 ? "," + std::to_string(chunk) : "");
  }
  return job;
}

std::string build_options(const Experiment& experiment, const Variant& variant, const std::string& flags,
                          const Values& scope) {
  const std::string_view between = experiment.options.empty() || flags.empty() ? "" : " ";
  std::string options = experiment.options + std::string(between) + flags;
  // Features exist from OpenCL C 3.0 on, and drivers default to 1.2.
  const auto is_feature = [](const std::string& name) { return name.starts_with("__opencl_c_"); };
  if (std::ranges::any_of(variant.only.extensions, is_feature) && !contains(options, "-cl-std="))
    options += options.empty() ? "-cl-std=CL3.0" : " -cl-std=CL3.0";
  return with_defines(options, defines_of(experiment, variant), scope);
}

std::string build_options(const Experiment& experiment, const Baseline& baseline, const std::string& flags,
                          const Values& scope) {
  std::string options = flags;
  if (baseline.threading == Threading::openmp) options += " -fopenmp";
  if (baseline.threading == Threading::tbb) {
    const std::uint64_t grain =
        baseline.chunk.empty() ? 1 : std::max<std::uint64_t>(1, evaluate_size(baseline.chunk, scope, 0));
    options += " -DKL_PARTITIONER=tbb::" + (baseline.schedule.empty() ? "auto" : baseline.schedule) +
               "_partitioner -DKL_GRAIN=" + std::to_string(grain);
  }
  return with_defines(std::string(trim(options)), defines_of(experiment, baseline), scope);
}

}  // namespace kl
