#include "core/run/launch/problem_data.h"

#include <array>
#include <cmath>

#include "core/data/data_file.h"
#include "core/data/pattern.h"
#include "core/data/picture.h"
#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::filesystem::path data_path(const Experiment& experiment, const Fill& fill) {
  return experiment.path.parent_path() / with_home(fill.file);
}

std::string from_expression(const Expression& expression, const BufferSpec& spec, Values scope,
                            const std::stop_token& stop) {
  Formula formula(expression);
  std::array<double*, 5> variables{};
  double unused = 0;
  for (std::size_t v = 0; v < variables.size(); ++v) {
    const std::string name{"ixyzc"[v]};
    scope.emplace_back(name, 0);
    variables[v] = formula.variable(name) != nullptr ? formula.variable(name) : &unused;
  }
  formula.assign(expression, scope);
  const auto [i, x, y, z, c] = variables;
  const std::uint64_t width = spec.shape[0];
  const std::uint64_t height = spec.shape.size() > 1 ? spec.shape[1] : 1;
  std::string bytes(spec.bytes, '\0');
  char* element = bytes.data();
  const Component* const parts = spec.type.components.data();
  const std::size_t part_count = spec.type.components.size();
  for (std::uint64_t index = 0, count = spec.bytes / spec.type.size; index < count;
       ++index, element += spec.type.size) {
    if (index % 1024 == 0 && stop.stop_requested()) throw Cancelled();
    const std::uint64_t row = index / width;
    const std::uint64_t layer = row / height;
    *i = static_cast<double>(index);
    *x = static_cast<double>(index % width);
    *y = static_cast<double>(row % height);
    *z = static_cast<double>(layer);
    for (std::size_t part = 0; part < part_count; ++part) {
      *c = static_cast<double>(part);
      store_scalar(parts[part].scalar, formula(), element + parts[part].offset);
    }
  }
  return bytes;
}

std::string from_file(const Experiment& experiment, const Fill& fill, const BufferSpec& spec) {
  const auto embedded = experiment.data.find(fill.file);
  BufferData data = parse_data_file(embedded != experiment.data.end()
                                        ? embedded->second
                                        : read_file(data_path(experiment, fill), limits::data_bytes),
                                    data_path(experiment, fill).string(), spec.type, spec.bytes);
  if (is_picture_name(fill.file) && spec.image_order == find_named(image_orders(), "BGRA")->value) {
    const std::size_t channel = spec.type.size / 4;
    for (char* pixel = data.bytes.data(); pixel != data.bytes.data() + data.bytes.size();
         pixel += spec.type.size)
      std::swap_ranges(pixel, pixel + channel, pixel + 2 * channel);
  }
  if (data.bytes.size() == spec.bytes) return std::move(data.bytes);
  const std::string held = is_picture_name(fill.file)
                               ? fmt::format("{} by {} pixels", data.shape[0], data.shape[1])
                               : fmt::format("{} elements of {}", data.count(), spec.type.name);
  throw Error(
      fill.location, "buffers." + spec.name,
      fmt::format("{} holds {}, but the buffer has {}{}", fill.file, held, spec.bytes / spec.type.size,
                  is_picture_name(fill.file) ? " elements of " + spec.type.name : ""));
}

}  // namespace

ProblemData::ProblemData(const Experiment& experiment, Values problem, std::stop_token stop)
    : experiment_(experiment),
      problem_(std::move(problem)),
      scope_(full_scope(experiment, problem_, {})),
      stop_(std::move(stop)),
      buffers_(buffer_specs(experiment, scope_)) {}

std::string ProblemData::contents(std::size_t buffer, const Fill& fill, const BufferSpec& spec,
                                  const Values& scope) const {
  if (fill.kind == Fill::Kind::file) return from_file(experiment_, fill, spec);
  if (fill.kind == Fill::Kind::expression) return from_expression(fill.values[0], spec, scope, stop_);
  std::string bytes(spec.bytes, '\0');
  fill_pattern(*pattern_of(experiment_, experiment_.buffers[buffer], fill, scope), spec.type, bytes);
  return bytes;
}

std::string ProblemData::keep(std::string bytes) {
  std::string name = content_hash(bytes);
  if (!blobs_.contains(name)) blobs_[name] = std::move(bytes);
  return name;
}

std::string ProblemData::blob_name(std::size_t buffer, const BufferSpec& spec, const Values& scope) {
  if (const auto found = prepared_.find(buffer);
      found != prepared_.end() && spec.bytes == buffers_[buffer].bytes)
    return found->second;
  const Fill& fill = experiment_.buffers[buffer].fill;
  if (fill.kind != Fill::Kind::expression && fill.kind != Fill::Kind::file) return "";
  std::string& name = made_[{buffer, spec.scratch ? scope : Values{}}];
  if (name.empty()) name = keep(contents(buffer, fill, spec, scope));
  return name;
}

void ProblemData::attach_blobs(Job& job, const Values& scope) {
  for (std::size_t i = 0; i < job.buffers.size(); ++i)
    job.buffers[i].blob = blob_name(i, job.buffers[i], scope);
}

void ProblemData::set_input(std::size_t buffer, std::string bytes) {
  prepared_[buffer] = keep(std::move(bytes));
}

BufferData ProblemData::input(std::size_t buffer) {
  const BufferSpec& spec = buffers_[buffer];
  const std::string name = blob_name(buffer, spec, scope_);
  return {spec.name, spec.type, spec.shape,
          name.empty() ? contents(buffer, experiment_.buffers[buffer].fill, spec, scope_) : blob(name)};
}

BufferData ProblemData::expected(std::size_t buffer) const {
  const BufferSpec& spec = buffers_[buffer];
  return {spec.name, spec.type, spec.shape,
          contents(buffer, *experiment_.buffers[buffer].expected, spec, scope_)};
}

}  // namespace kl
