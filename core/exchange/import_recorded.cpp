#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/data/hidden_floats.h"
#include "core/exchange/recorded_source.h"
#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/formats/spirv_text.h"
#include "core/model/scalar_types.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

using Recorded = RecordedArgument::Kind;
using Declared = KernelParameter::Kind;

std::vector<Expression> expressions(const std::vector<std::uint64_t>& numbers) {
  std::vector<Expression> list;
  list.reserve(numbers.size());
  for (const std::uint64_t number : numbers) list.push_back({std::to_string(number)});
  return list;
}

std::string name_of(const std::vector<NamedConstant>& names, std::uint32_t value, const char* what) {
  const auto found = std::ranges::find(names, value, &NamedConstant::value);
  if (found == names.end()) throw Error(fmt::format("experiments do not have the {} {:#x}", what, value));
  return found->name;
}

/// Nothing for a type that an experiment cannot hold.
std::optional<ElementType> type_of(const KernelParameter& parameter) try {
  return resolve_type(parameter.structs, parameter.type);
} catch (const Error&) {
  return std::nullopt;
}

/// Nothing unless the text gives the same bits again, which a NaN's may not.
std::optional<Expression> spell(Scalar scalar, const std::uint8_t* bytes) {
  const Expression text{with_type(scalar, [&](auto zero) {
    const auto value = load<decltype(zero)>(bytes);
    if constexpr (std::is_same_v<decltype(zero), float> || std::is_same_v<decltype(zero), double>)
      return fmt::format("{}", value);
    else if constexpr (std::is_integral_v<decltype(zero)>)
      return std::to_string(value);
    else
      return fmt::format("{}", static_cast<double>(value));
  })};
  std::array<std::uint8_t, sizeof(double)> again{};
  store_scalar(scalar, evaluate(text, {}), again.data());
  return std::memcmp(again.data(), bytes, size_of(scalar)) == 0 ? std::optional(text) : std::nullopt;
}

class LaunchImporter {
public:
  LaunchImporter(const RecordedLaunch& launch, const SourceReader& reader)
      : launch_(launch), experiment_(experiment_of_sources(launch, reader)), names_(launch.memories.size()) {
    const std::vector<KernelSignature> kernels = reader.signatures(experiment_);
    const KernelSignature* signature = find_named(kernels, launch.kernel);
    is_declared_ = signature != nullptr;
    if (is_declared_) {
      parameters_ = signature->parameters;
      const std::vector<ParameterUse>& uses = signature->outline.parameters;
      handles_only_integers_ = !uses.empty() && !is_spirv_source(experiment_.source) &&
                               std::ranges::all_of(uses, &std::string::empty, &ParameterUse::accessed_as) &&
                               !has(signature->outline.builtins, "read_imagef") &&
                               std::ranges::none_of(parameters_, [](const KernelParameter& p) {
                                 return contains(p.type, "float") || contains(p.type, "double");
                               });
    } else {
      experiment_.assumptions.emplace_back(
          "No device here built the kernel, so its arguments are plain bytes, which must match exactly.");
      parameters_.resize(launch.args.size());
    }
    // Not every driver knows the names of a module's parameters.
    has_names_ = !is_spirv_source(experiment_.source);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      has_names_ = has_names_ && !parameters_[i].name.empty();
      if (parameters_[i].name.empty()) parameters_[i].name = "argument" + std::to_string(i);
    }
    if (parameters_.size() < launch.args.size())
      throw Error(fmt::format("the kernel takes {} arguments here, and took {} in the program",
                              parameters_.size(), launch.args.size()));
  }

  Imported import() && {
    Step step{
        .kernel = launch_.kernel, .global = expressions(launch_.global), .local = expressions(launch_.local)};
    if (std::ranges::count(launch_.offset, 0U) < std::ssize(launch_.offset))
      step.offset = expressions(launch_.offset);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      step.args.push_back(
          import_argument(i < launch_.args.size() ? launch_.args[i] : RecordedArgument{}, parameters_[i]));
      if (has_names_) step.args.back().name = parameters_[i].name;
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (names_[i].empty()) add_memory(i, {.name = "pointed_to_" + std::to_string(i)});
    }
    if (!launch_.finished)
      experiment_.assumptions.emplace_back(
          "The launch did not finish in the program, so it has no expected outputs.");
    experiment_.title = launch_.kernel + ", as captured";
    experiment_.variants = {{.name = launch_.kernel, .steps = {step}}};
    return {std::move(experiment_), std::move(data_),
            is_declared_ ? parameters_ : std::vector<KernelParameter>{}};
  }

private:
  Argument import_argument(const RecordedArgument& given, const KernelParameter& parameter) {
    if (given.kind == Recorded::memory) {
      if (names_.at(given.number).empty()) add_memory(given.number, parameter);
      return {.values = {{names_[given.number]}},
              .byte_offset = {given.offset > 0 ? std::to_string(given.offset) : ""}};
    }
    if (given.kind == Recorded::sampler) {
      return {
          .kind = Argument::Kind::sampler,
          .sampler = {given.normalized, name_of(sampler_addressings(), given.addressing, "addressing mode"),
                      name_of(sampler_filters(), given.filter, "filter")}};
    }
    const bool is_pointer = parameter.kind == Declared::global || parameter.kind == Declared::constant;
    if (is_pointer && std::ranges::count(given.bytes, 0) == std::ssize(given.bytes))
      return {.values = {{std::string(null_pointer)}}};
    if (given.kind == Recorded::local)
      return {.kind = Argument::Kind::local, .values = expressions({given.number})};
    if (given.kind == Recorded::missing || parameter.kind != Declared::value)
      throw Error("the capture lacks the contents of the argument '" + parameter.name + "'");
    return import_value(given.bytes, parameter);
  }

  /// False where another struct has taken one of their names.
  bool add_structs(const KernelParameter& parameter) {
    for (const StructType& type : parameter.structs) {
      const StructType* known = find_named(experiment_.structs, type.name);
      if (known != nullptr && known->fields != type.fields) return false;
      if (known == nullptr) experiment_.structs.push_back(type);
    }
    return true;
  }

  Argument import_value(const std::vector<std::uint8_t>& bytes, const KernelParameter& parameter) {
    if (const auto type = type_of(parameter); type && type->size == bytes.size() && add_structs(parameter)) {
      // With its type, a struct needs no driver that can describe it.
      Argument argument{.type = parameter.structs.empty() ? "" : type->name};
      for (const Component& part : type->components) {
        if (const auto text = spell(part.scalar, &bytes[part.offset])) argument.values.push_back(*text);
      }
      if (argument.values.size() == type->components.size()) return argument;
    }
    Argument argument{.type = parameter.name + "_bytes"};
    for (const std::uint8_t byte : bytes) argument.values.push_back({std::to_string(byte)});
    experiment_.structs.push_back({argument.type, {"uchar bytes[" + std::to_string(bytes.size()) + "]"}});
    return argument;
  }

  Fill fill_from(const std::string& file, const std::string& name) {
    if (file.empty()) return {.values = {{"0"}}};
    data_[name] = file;
    return {.kind = Fill::Kind::file, .file = name};
  }

  void add_memory(std::size_t index, const KernelParameter& parameter) {
    const RecordedMemory& memory = launch_.memories[index];
    Buffer buffer{.name = names_[index] = parameter.name,
                  .fill = fill_from(memory.before, parameter.name + ".bin"),
                  .address = memory.address};
    if (memory.changed) buffer.expected = fill_from(memory.after, parameter.name + "-expected.bin");
    if (memory.image_type != 0) {
      describe_image(memory, parameter, buffer);
    } else {
      const ElementType type = element_of(index, parameter);
      buffer.type = type.name;
      buffer.shape = expressions({memory.bytes / type.size});
    }
    experiment_.buffers.push_back(std::move(buffer));
  }

  /// The declaration comes first: the Intercept Layer calls a 1D image 2D.
  static void describe_image(const RecordedMemory& memory, const KernelParameter& parameter, Buffer& buffer) {
    auto type = std::ranges::find(image_types(), parameter.type,
                                  [](const ImageType& each) { return lower_case(each.name) + "_t"; });
    if (type == image_types().end())
      type = std::ranges::find(image_types(), memory.image_type, &ImageType::value);
    if (type == image_types().end())
      throw Error(fmt::format("experiments do not have the image type {:#x}", memory.image_type));
    buffer.image = {name_of(image_orders(), memory.image_order, "channel order"),
                    name_of(image_channels(), memory.image_channel, "channel type"), type->kind};
    buffer.type = pixel_type(*buffer.image);
    buffer.shape = expressions(memory.region);
    buffer.shape.resize(type->extents);
  }

  /// The type that the memory is compared in.
  ElementType element_of(std::size_t index, const KernelParameter& parameter) {
    const RecordedMemory& memory = launch_.memories[index];
    std::optional<ElementType> type = type_of(parameter);
    for (std::size_t i = 0; type && i < launch_.args.size(); ++i) {
      const RecordedArgument& other = launch_.args[i];
      if (other.kind == Recorded::memory && other.number == index &&
          (parameters_[i].type != parameter.type || other.offset % type->size != 0))
        type.reset();
    }
    if (type && parameter.structs.empty() && memory.bytes % type->size != 0)
      type = builtin_type(to_string(type->components[0].scalar));
    if (type && (memory.bytes % type->size != 0 || !add_structs(parameter))) type.reset();
    const bool is_bytes = !type || std::ranges::all_of(type->components, [](const Component& part) {
      return size_of(part.scalar) == 1;
    });
    if (!is_bytes) return *type;

    if (const std::optional<Scalar> scalar =
            is_declared_ && memory.address == 0 ? floats_in(memory) : std::nullopt) {
      experiment_.assumptions.push_back(
          fmt::format("The bytes of {} look like numbers of type {}, and are treated as such.",
                      parameter.name, to_string(*scalar)));
      return *builtin_type(to_string(*scalar));
    }
    if (!type && is_declared_ && memory.changed) {
      experiment_.assumptions.push_back(
          parameter.name + " is compared as plain bytes; describe it under [structs] to allow for rounding.");
    }
    return type.value_or(*builtin_type("uchar"));
  }

  std::optional<Scalar> floats_in(const RecordedMemory& memory) const {
    if (handles_only_integers_) return std::nullopt;
    const auto mentions = [&](std::string_view word) {
      return contains(experiment_.flags[0].options, word) ||
             std::ranges::any_of(experiment_.files,
                                 [&](const auto& file) { return contains(file.second, word); });
    };
    const auto contents = [](const std::string& file) { return file.empty() ? "" : read_file(file); };
    const std::optional<Scalar> scalar = memory.changed
                                             ? hidden_floats(contents(memory.after), contents(memory.before))
                                             : hidden_floats(contents(memory.before));
    if (!scalar) return std::nullopt;
    return mentions(to_string(*scalar)) || mentions(fmt::format("OpTypeFloat {}", 8 * size_of(*scalar)))
               ? scalar
               : std::nullopt;
  }

  const RecordedLaunch& launch_;
  Experiment experiment_;
  std::vector<KernelParameter> parameters_;
  bool is_declared_ = false;
  bool handles_only_integers_ = false;
  bool has_names_ = true;
  std::vector<std::string> names_;  ///< Of the memories' buffers.
  std::map<std::string, std::filesystem::path> data_;
};

}  // namespace

Imported import_recorded(const RecordedLaunch& launch, const SourceReader& reader) {
  return LaunchImporter(launch, reader).import();
}

}  // namespace kl
