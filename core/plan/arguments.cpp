#include "core/plan/arguments.h"

#include <cmath>

#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

using Kind = KernelParameter::Kind;
using Spec = ArgumentSpec;

[[noreturn]] void fail(const Argument& argument, const std::string& name, const std::string& message) {
  throw Error(argument.location, "args." + name, message);
}

const Buffer* buffer_of(const Argument& argument, const Experiment& experiment) {
  return argument.kind == Argument::Kind::value && argument.values.size() == 1
             ? experiment.find_buffer(argument.values[0].text)
             : nullptr;
}

bool is_null(const Argument& argument, const ArgumentScope& scope) {
  return argument.kind == Argument::Kind::value && argument.values.size() == 1 &&
         argument.values[0].text == null_pointer && !find_exact(scope.values, null_pointer);
}

Spec value_spec(const Argument& argument, const std::string& name, const ElementType& type,
                const Values& values) {
  const std::size_t given = argument.values.size();
  if (given != 1 && given != type.components.size()) {
    fail(argument, name,
         "a " + type.name + " has " + std::to_string(type.components.size()) +
             (type.components.size() == 1 ? " number" : " numbers") + ", not " + std::to_string(given) +
             (given == 2 ? "; write a fraction with a decimal point" : ""));
  }
  Spec spec{.kind = Spec::Kind::value,
            .name = name,
            .type = type.name,
            .bytes = std::vector<std::uint8_t>(type.size)};
  for (std::size_t i = 0; i < type.components.size(); ++i) {
    const Component& part = type.components[i];
    const Expression& expression = argument.values[given == 1 ? 0 : i];
    const Exact value = evaluate(expression, values);
    if (!fits(part.scalar, value))
      fail(argument, name,
           format_exact(value) + " does not fit the type " + std::string(to_string(part.scalar)));
    store_scalar(part.scalar, value, &spec.bytes[part.offset]);
  }
  return spec;
}

Spec buffer_spec(const Buffer& buffer, const std::string& name, const ArgumentScope& scope) {
  return {.kind = Spec::Kind::buffer,
          .name = name,
          .number = scope.places[&buffer - scope.experiment.buffers.data()]};
}

std::string describe(Kind kind) {
  switch (kind) {
    case Kind::global:
    case Kind::constant:
      return "a buffer";
    case Kind::local:
      return "local memory, { local_bytes = ... }";
    case Kind::image:
      return "an image";
    case Kind::sampler:
      return "a sampler, { sampler = {} }";
    case Kind::value:
      break;
  }
  return "a number";
}

ElementType value_type(const Argument& argument, const KernelParameter& parameter, const std::string& name,
                       const Experiment& experiment) {
  if (!argument.type.empty()) {
    ElementType type = resolve_type(experiment.structs, argument.type);
    if (parameter.size != 0 && parameter.size != type.size) {
      fail(argument, name,
           "'" + type.name + "' has " + std::to_string(type.size) + " bytes, but the kernel's '" +
               parameter.type + "' has " + std::to_string(parameter.size));
    }
    return type;
  }
  if (builtin_type(parameter.type) || !parameter.structs.empty())
    return resolve_type(parameter.structs, parameter.type);
  if (find_named(experiment.structs, parameter.type) != nullptr)
    return resolve_type(experiment.structs, parameter.type);
  fail(argument, name,
       "the driver does not say what the type '" + parameter.type +
           "' is; write { type = \"float\", value = ... }");
}

Spec bind_one(const Argument& argument, const KernelParameter& parameter, const std::string& name,
              const ArgumentScope& scope) {
  const Buffer* buffer = buffer_of(argument, scope.experiment);
  if (buffer == nullptr && is_null(argument, scope)) {
    if (!parameter.name.empty() && describe(parameter.kind) != describe(Kind::global))
      fail(argument, name, "the kernel takes " + describe(parameter.kind) + " here");
    return {.kind = Spec::Kind::null, .name = name};
  }
  const Kind given = argument.kind == Argument::Kind::local     ? Kind::local
                     : argument.kind == Argument::Kind::sampler ? Kind::sampler
                     : buffer == nullptr                        ? Kind::value
                     : buffer->image                            ? Kind::image
                                                                : Kind::global;
  // A parameter without a name is one that the driver cannot describe.
  if (!parameter.name.empty() && describe(given) != describe(parameter.kind))
    fail(argument, name, "the kernel takes " + describe(parameter.kind) + " here");
  if (buffer != nullptr) {
    Spec spec = buffer_spec(*buffer, name, scope);
    if (!argument.byte_offset.empty()) spec.offset = evaluate_size(argument.byte_offset, scope.values, 0);
    return spec;
  }
  if (given == Kind::local)
    return {
        .kind = Spec::Kind::local, .name = name, .number = evaluate_size(argument.values[0], scope.values)};
  if (given == Kind::value)
    return value_spec(argument, name, value_type(argument, parameter, name, scope.experiment), scope.values);
  return {.kind = Spec::Kind::sampler,
          .name = name,
          .normalized = argument.sampler.normalized,
          .addressing = find_named(sampler_addressings(), argument.sampler.addressing)->value,
          .filter = find_named(sampler_filters(), argument.sampler.filter)->value};
}

Argument implicit_argument(const Step& step, const KernelSignature& kernel, const std::string& name,
                           const Experiment& experiment) {
  // Which tuning parameters a variant uses is settled before any signature is known.
  if (experiment.find_buffer(name) == nullptr && find_named(experiment.problem, name) == nullptr) {
    throw Error(step.location, "args",
                "the parameter '" + name + "' of " + kernel.name + " has no argument; add " + name +
                    " = ... to args");
  }
  return {.name = name, .values = {{name, step.location, "args." + name}}, .location = step.location};
}

}  // namespace

std::vector<Spec> bind_arguments(const Step& step, const KernelSignature& kernel,
                                 const ArgumentScope& scope) {
  const bool in_order = !step.args.empty() && step.args[0].name.empty();
  const std::vector<std::string> names = names_of(kernel.parameters);
  if (in_order && step.args.size() != names.size()) {
    throw Error(step.location, "args",
                kernel.name + " takes " + std::to_string(names.size()) + " arguments (" + join(names, ", ") +
                    "), not " + std::to_string(step.args.size()));
  }
  for (const Argument& argument : step.args) {
    if (!in_order && !has(names, argument.name))
      fail(argument, argument.name,
           kernel.name + " has no parameter '" + argument.name + "'" + suggestion(argument.name, names));
  }
  std::vector<Spec> specs;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Argument* argument = in_order ? &step.args[i] : find_named(step.args, names[i]);
    specs.push_back(bind_one(
        argument != nullptr ? *argument : implicit_argument(step, kernel, names[i], scope.experiment),
        kernel.parameters[i], names[i].empty() ? std::to_string(i) : names[i], scope));
  }
  return specs;
}

std::vector<Spec> bind_arguments(const Baseline& baseline, const ArgumentScope& scope) {
  std::vector<Spec> specs;
  for (const Argument& argument : baseline.args) {
    const std::string name = std::to_string(specs.size());
    const Buffer* buffer = buffer_of(argument, scope.experiment);
    specs.push_back(buffer != nullptr
                        ? buffer_spec(*buffer, name, scope)
                        : value_spec(argument, name,
                                     *builtin_type(argument.type.empty() ? "long" : argument.type),
                                     scope.values));
  }
  return specs;
}

}  // namespace kl
