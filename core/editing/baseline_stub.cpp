#include "core/editing/baseline_stub.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/editing/toml_document.h"
#include "core/model/element_type.h"
#include "core/support/text.h"

namespace kl {
namespace {

// A vector buffer is an array of its components; anything without a C type is left as bytes.
std::string c_type(const std::string& opencl_type) {
  const std::optional<ElementType> type = builtin_type(opencl_type);
  if (!type || type->components.front().scalar == Scalar::f16) return "void";
  const Scalar scalar = type->components.front().scalar;
  if (is_float(scalar)) return std::string(to_string(scalar));
  return fmt::format("std::{}int{}_t", is_signed(scalar) ? "" : "u", size_of(scalar) * 8);
}

}  // namespace

BaselineStub baseline_stub(const Experiment& experiment) {
  std::string name = "native";
  const auto taken = [&] {
    return std::ranges::count(experiment.baselines, name, &Baseline::name) > 0 ||
           std::filesystem::exists(experiment.path.parent_path() / (name + ".cpp"));
  };
  for (int number = 2; taken(); ++number) name = fmt::format("native{}", number);

  std::vector<std::string> parameters, arguments;
  for (const Buffer& buffer : experiment.buffers) {
    if (buffer.scratch) continue;
    parameters.push_back(c_type(buffer.type) + "* " + buffer.name);
    arguments.push_back(toml_string(buffer.name));
  }
  for (const Parameter& parameter : experiment.problem) {
    const bool whole = std::ranges::none_of(
        parameter.values, [](const Expression& value) { return contains(value.text, "."); });
    parameters.push_back((whole ? "long " : "double ") + parameter.name);
    arguments.push_back(
        whole ? toml_string(parameter.name)
              : fmt::format("{{ type = \"double\", value = {} }}", toml_string(parameter.name)));
  }
  return {
      .file = name + ".cpp",
      .source = fmt::format("#include <cstdint>\n\nextern \"C\" void {}({}) {{\n"
                            "  // Compute here what the kernels compute. They are checked against it.\n}}\n",
                            name, join(parameters, ", ")),
      .toml = fmt::format(
          "\n[[baselines]]\nname = \"{0}\"\nsource = \"{0}.cpp\"\nfunction = \"{0}\"\nargs = [{1}]\n", name,
          join(arguments, ", "))};
}

}  // namespace kl
