#include "core/exchange/host_program.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/data/pattern.h"
#include "core/data/tolerance.h"
#include "core/exchange/new_folder.h"
#include "core/experiment/types.h"
#include "core/formats/source_tree.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/problem_data.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

// All text from the results reaches the program inside one of these, so none of it can become code.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c < ' ' || c > '~' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return out + '"';
}

// Buffers' names are identifiers, and the suffix keeps them clear of C++'s words and the program's own.
std::string variable(const BufferSpec& buffer) {
  return buffer.name + "_mem";
}

std::string constant(std::string_view prefix, const std::vector<NamedConstant>& names, std::uint32_t value) {
  std::string name = std::ranges::find(names, value, &NamedConstant::value)->name;
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return std::string(prefix) + name;
}

template <class Number>
Number element_in(const ArgumentSpec& argument) {
  Number number{};
  std::memcpy(&number, argument.bytes.data(), std::min(sizeof number, argument.bytes.size()));
  return number;
}

std::string value_text(const ArgumentSpec& argument) {
  if (argument.type == "int") return fmt::format("cl_int{{{}}}", element_in<std::int32_t>(argument));
  if (argument.type == "uint") return fmt::format("cl_uint{{{}}}", element_in<std::uint32_t>(argument));
  if (const auto value = element_in<float>(argument); argument.type == "float" && std::isnormal(value)) {
    return fmt::format("cl_float({:.9g})", value);
  }
  if (const auto value = element_in<double>(argument); argument.type == "double" && std::isnormal(value)) {
    return fmt::format("cl_double({:.17g})", value);
  }
  return fmt::format("Bytes{{{:#04x}}}", fmt::join(argument.bytes, ", "));
}

std::string argument_text(const Job& job, const ArgumentSpec& argument) {
  switch (argument.kind) {
    case ArgumentSpec::Kind::buffer:
      if (argument.offset == 0) return variable(job.buffers[argument.number]);
      return fmt::format("host.part({}, {})", variable(job.buffers[argument.number]), argument.offset);
    case ArgumentSpec::Kind::null:
      return "cl_mem{}";
    case ArgumentSpec::Kind::local:
      return fmt::format("Local{{{}}}", argument.number);
    case ArgumentSpec::Kind::sampler:
      return fmt::format("host.sampler({}, {}, {})", argument.normalized ? "CL_TRUE" : "CL_FALSE",
                         constant("CL_ADDRESS_", sampler_addressings(), argument.addressing),
                         constant("CL_FILTER_", sampler_filters(), argument.filter));
    case ArgumentSpec::Kind::value:
      break;
  }
  return value_text(argument);
}

// Declares the job's kernels, and a function `name` that enqueues its launches.
std::string define_launches(const Job& job, const std::string& name) {
  std::string kernels;
  std::vector<std::string> calls;
  for (const LaunchSpec& launch : job.launches) {
    std::vector<std::string> arguments;
    arguments.reserve(launch.args.size() + 1);
    for (const ArgumentSpec& argument : launch.args) arguments.push_back(argument_text(job, argument));
    if (launch.kernel.empty()) {
      calls.push_back(fmt::format("host.copy({});", join(arguments, ", ")));
      continue;
    }
    const std::string kernel = fmt::format("{}_kernel_{}", name, calls.size());
    arguments.insert(arguments.begin(), literal(launch.kernel));
    kernels += fmt::format("  cl_kernel {} = host.kernel({});\n", kernel, join(arguments, ", "));
    calls.push_back(fmt::format("host.launch({}, {{{}}}, {{{}}}, {{{}}});", kernel,
                                fmt::join(launch.global, ", "), fmt::join(launch.local, ", "),
                                fmt::join(launch.offset, ", ")));
  }
  std::string body;
  for (const std::uint32_t index : job.sequence) body += "    " + calls[index] + "\n";
  return fmt::format("\n{}  const auto {} = [&] {{  // Global size, local size and offset.\n{}  }};\n",
                     kernels, name, body);
}

std::string define_buffer(const BufferSpec& buffer) {
  const std::string contents = fmt::format("read_file({})", literal(buffer.name + ".bin"));
  if (buffer.image_order == 0)
    return fmt::format("  Memory {} = host.buffer({});\n", variable(buffer), contents);
  return fmt::format("  Memory {} = host.image({}, CL_MEM_OBJECT_{}, {{{}, {}}}, {{{}}});\n",
                     variable(buffer), contents,
                     std::ranges::find(image_types(), buffer.image_type, &ImageType::value)->name,
                     constant("CL_", image_orders(), buffer.image_order),
                     constant("CL_", image_channels(), buffer.image_channel), fmt::join(buffer.shape, ", "));
}

std::string run_preparation(const Job& job) {
  std::string text = define_launches(job, "prepare") + "  prepare();\n  host.finish_ns();\n";
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    text += fmt::format("  {}.initial = host.download({});\n", variable(job.buffers[i]),
                        variable(job.buffers[job.final_places[i]]));
  }
  return text;
}

// With the tolerances that the lab applied to the cell, where it got as far as checking.
std::string check_output(const Job& job, std::size_t index, const Buffer& buffer, const Cell& cell) {
  const auto applied = std::ranges::find(cell.check.buffers, buffer.name, &Difference::buffer);
  const bool known = applied != cell.check.buffers.end() && std::isfinite(applied->rtol + applied->atol);
  const double rtol =
      buffer.rtol.value_or(known ? applied->rtol : default_rtol(Scalar::f32, /*relaxed=*/false));
  const double atol = buffer.atol.value_or(known ? applied->atol : 1e-6);

  const ElementType& type = job.buffers[index].type;
  std::vector<std::string> parts;
  for (const Component& component : type.components) {
    const std::size_t size = size_of(component.scalar);
    parts.push_back(is_float(component.scalar) ? fmt::format("{{{}, '{}', {}, {}}}", component.offset,
                                                             to_string(component.scalar)[0], rtol, atol)
                                               : fmt::format("{{{}, '{}', 0, 0}}", component.offset, size));
  }
  return fmt::format(
      "  right &= verify({}, host.download({}), read_file({}), {},\n                  {{{}}}, {});\n",
      literal(buffer.name), variable(job.buffers[job.final_places[index]]),
      literal(buffer.name + "-expected.bin"), type.size, join(parts, ", "), buffer.any_order);
}

// Writes the data files, and returns the part of main() that follows the build.
std::string write_launches(const Experiment& experiment, const Cell& cell,
                           const std::vector<KernelSignature>& kernels, std::vector<BufferData> expected,
                           const std::filesystem::path& folder) {
  const Values scope = full_scope(experiment, cell.problem, cell.tuning);
  Job job = Schedule(experiment, experiment.variants.front().steps, scope).bind(kernels);
  ProblemData data(experiment, cell.problem, {});
  data.attach_blobs(job, scope);

  std::string text = "\n";
  std::string restore;
  std::string checks;
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    const BufferSpec& spec = job.buffers[i];
    std::string bytes = spec.blob.empty() ? std::string(spec.bytes, '\0') : data.blob(spec.blob);
    if (spec.blob.empty()) fill_pattern(spec.pattern, spec.type, bytes);
    write_file_atomically(folder / (spec.name + ".bin"), bytes);
    text += define_buffer(spec);
    restore += fmt::format("    host.restore({});\n", variable(spec));

    if (experiment.buffers[i].expected && !find_named(expected, spec.name))
      expected.push_back(data.expected(i));
    if (const BufferData* wanted = find_named(expected, spec.name); wanted && !spec.scratch) {
      write_file_atomically(folder / (spec.name + "-expected.bin"), wanted->bytes);
      checks += check_output(job, i, experiment.buffers[i], cell);
    }
  }
  if (!experiment.prepare.empty())
    text += run_preparation(Schedule(experiment, experiment.prepare, scope).bind(kernels));

  return text + define_launches(job, "run") +
         fmt::format(R"(
  std::vector<double> times;
  for (int sample = 0; sample <= 21; ++sample) {{
{}    run();
    times.push_back(host.finish_ns());
  }}
  std::sort(times.begin() + 1, times.end());  // The first launch may compile.
  std::printf("median kernel time: %.0f ns\n", times[11]);

  bool right = true;
{}  return right ? 0 : 1;
)",
                     restore, checks.empty() ? "  std::puts(\"The outputs are not checked.\");\n" : checks);
}

}  // namespace

Experiment experiment_of_launch(const Results& results, const Cell& cell) {
  if (cell.is_baseline())
    throw Error("this cell is a native baseline; choose one that ran on an OpenCL device");
  const Experiment* experiment = results.find_experiment(cell.experiment);
  const Variant* variant = experiment ? find_named(experiment->variants, cell.variant) : nullptr;
  if (!variant)
    throw Error("the results do not hold the experiment '" + cell.experiment + "' with the variant '" +
                cell.variant + "'");
  Experiment launch = *experiment;
  launch.variants = {*variant};
  if (!variant->source.empty()) launch.source = variant->source;
  return launch;
}

void write_host_program(const Results& results, const Cell& cell, const std::vector<KernelSignature>& kernels,
                        std::vector<BufferData> expected, const std::filesystem::path& folder) {
  const Experiment experiment = experiment_of_launch(results, cell);
  const std::string options = build_options(experiment, experiment.variants.front(), cell.flags,
                                            full_scope(experiment, cell.problem, cell.tuning));
  const Device* device = results.find_device(cell.device);
  const std::string seen =
      fmt::format("{}, {} {}, on driver {}: {}{}", cell.experiment, cell.variant, to_string(cell.params()),
                  device ? device->driver_version : cell.device, to_string(cell.status),
                  cell.message.empty() ? "" : ", " + cell.message);

  for (const Buffer& buffer : experiment.buffers) {
    if (buffer.address != 0)
      throw Error("'" + buffer.name +
                  "' is shared virtual memory, which a program for OpenCL 1.2 cannot have");
  }
  make_new_folder(folder);
  for (const char* name : {"CMakeLists.txt", "host.h"})
    write_file_atomically(folder / name, read_file(resources_folder() / "host_program" / name));
  protocol::BuildRequest request = source_request(experiment, experiment.source, options);
  offer_stored_headers(experiment, request);
  write_file_atomically(folder / "kernel.cl", request.source);
  std::string sources =
      fmt::format("{{read_file(\"kernel.cl\"), {}}}", literal(options_in_tree(options, request.folders)));
  for (std::size_t i = 0; i < request.linked.size(); ++i) {
    const std::string name = fmt::format("linked-{}.cl", i + 1);
    write_file_atomically(folder / name, request.linked[i].source);
    sources +=
        fmt::format(",\n              {{read_file({}), {}}}", literal(name),
                    literal(options_in_tree(request.linked[i].options.value_or(options), request.folders)));
  }
  const std::filesystem::path headers =
      write_tree(folder / "headers", request.headers, request.folders).lexically_relative(folder);
  write_file_atomically(
      folder / "main.cpp",
      fmt::format(
          R"(// Repeats one launch from Kernel Lab, and needs only OpenCL.
//   cmake -B build && cmake --build build && build/repeat [PART OF THE DEVICE'S NAME]
#include "host.h"

int main(int argc, char** argv) {{
  std::printf("Kernel Lab saw: %s\n", {});
  Host host(find_device(argc > 1 ? argv[1] : {}), {});
  host.build({{{}}}, {});
{}}}
)",
          literal(seen), literal(device ? device->platform + ": " + device->name : ""),
          cell.compute_units.value_or(0), sources, literal((headers / "").lexically_normal().string()),
          kernels.empty() ? "" : write_launches(experiment, cell, kernels, std::move(expected), folder)));
}

}  // namespace kl
