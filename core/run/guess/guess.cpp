#include "core/run/guess/guess.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/data/picture.h"
#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/run/guess/integers.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Kind = KernelParameter::Kind;
using Words = std::initializer_list<std::string_view>;

/// Up to this extent a one-dimensional kernel is given square matrices, and beyond it short rows.
constexpr std::uint64_t largest_square = 4096;
/// All the constant memory that a device must have.
constexpr std::size_t constant_bytes = 65536;

bool is_buffer(const KernelParameter& parameter) {
  return parameter.kind == Kind::global || parameter.kind == Kind::constant;
}

Expression within_range(const std::string& value, std::size_t bytes) {
  if (bytes >= 4 || names_in({value}).empty()) return {value};
  return {"min(" + value + ", " + (bytes == 1 ? "127" : "32767") + ")"};
}

class Guesser {
public:
  Guesser(const Experiment& source, const KernelSignature& kernel, const Overrides& overrides)
      : kernel_(kernel), rest_(overrides), guess_{source, kernel}, experiment_(guess_.experiment) {
    experiment_.flags = {{"default", "", {}}, {"unoptimised", "-cl-opt-disable", {}}};
    step_.kernel = kernel.name;
    rest_.kernel.clear();
    rest_.options.clear();
    for (const auto* assignments : {&rest_.args, &rest_.sets}) {
      for (const std::string& text : *assignments) guess_.given.insert(split_assignment(text).first);
    }
  }

  Guess run() {
    choose_global();
    choose_local();
    for (const KernelParameter& parameter : kernel_.parameters) add_argument(parameter);
    experiment_.variants = {{.name = kernel_.name, .steps = {step_}}};
    rest_.args.insert(rest_.args.end(), interleaved_.begin(), interleaved_.end());
    // Overrides treat a guessed launch differently, and know it by its assumptions.
    experiment_.assumptions.emplace_back();
    apply_overrides(experiment_, rest_);
    experiment_.assumptions.pop_back();
    relate_data_files();
    return std::move(guess_);
  }

private:
  /// Data that lies with the kernel moves with it, once the guess is saved as an experiment.
  void relate_data_files() {
    const std::filesystem::path folder =
        std::filesystem::absolute(experiment_.path).parent_path().lexically_normal();
    for (Fill* fill : experiment_.file_fills()) {
      const std::string inside =
          std::filesystem::path(fill->file).lexically_normal().lexically_relative(folder);
      if (!inside.empty() && !inside.starts_with("..")) fill->file = inside;
    }
  }

  std::optional<std::string> assigned(const std::string& name) const {
    for (const std::string& text : rest_.args) {
      if (const auto [key, value] = split_assignment(text); key == name) return value;
    }
    return std::nullopt;
  }

  bool is(const KernelParameter& parameter, std::string_view role) const {
    return has_role(kernel_, parameter.name, role);
  }

  /// Whether it calls a built-in function with one of these in its name.
  bool calls(Words pieces) const {
    const std::string names = join(kernel_.outline.builtins, " ");
    return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(names, piece); });
  }

  /// A pointer to bytes that the kernel reads as floats is given floats.
  ElementType element_type(const KernelParameter& parameter) const {
    if (parameter.kind == Kind::image) return *builtin_type(pixel_type(image_format(parameter)));
    const ParameterUse* use = find_named(kernel_.outline.parameters, parameter.name);
    const std::optional<ElementType> real =
        use != nullptr && is_buffer(parameter) ? builtin_type(use->accessed_as) : std::nullopt;
    if (real && parameter.structs.empty() && parameter.size <= 1) return *real;
    const bool is_known = builtin_type(parameter.type) || !parameter.structs.empty();
    return resolve_type(parameter.structs, is_known ? parameter.type : "float");
  }

  /// As the 3 of `rgb[3 * i + 2]`.
  std::uint64_t elements_per_item(const KernelParameter& parameter) const {
    const ParameterUse* use = find_named(kernel_.outline.parameters, parameter.name);
    return use == nullptr || !is_buffer(parameter)
               ? 1
               : std::max<std::uint64_t>(
                     1, use->step / element_type(parameter).size /
                            (guess_.global_is_given
                                 ? 1
                                 : std::max<std::uint64_t>(1, elements_in_bound(kernel_, 0).value)));
  }

  bool is_given_picture(const KernelParameter& parameter) const {
    const std::optional<std::string> value =
        parameter.kind == Kind::image || is_buffer(parameter) ? assigned(parameter.name) : std::nullopt;
    const std::optional<Fill> fill = value ? parse_buffer_override(*value).fill : std::nullopt;
    return fill && is_picture_name(fill->file);
  }

  ImageFormat image_format(const KernelParameter& parameter) const {
    const bool as_bytes = is_given_picture(parameter);
    if (calls({"_imagef", "_imageh"}) &&
        !(parameter.read_only ? calls({"read_imageui"}) && !calls({"read_imagef"})
                              : calls({"write_imageui"}) && !calls({"write_imagef"})))
      return {"RGBA", as_bytes ? "unorm_int8" : "float"};
    if (calls({"_imageui"})) return {"RGBA", as_bytes ? "unsigned_int8" : "unsigned_int32"};
    return {"RGBA", calls({"_imagei"}) ? "signed_int32" : "float"};
  }

  /// The launch that a given buffer asks for: its shape, in work-items.
  std::vector<Expression> items_in(const KernelParameter& parameter) const {
    const std::optional<std::string> value = assigned(parameter.name);
    if (!value || (parameter.kind != Kind::global && parameter.kind != Kind::image)) return {};
    const BufferOverride change = parse_buffer_override(*value);
    std::vector<Expression> shape = shape_given(change, element_type(parameter));
    if (shape.empty() || !names_in({product(shape)}).empty()) return {};
    if (guess_.dimensions == 1 && change.shape.empty()) shape = {{product(shape)}};
    if (!is_given_picture(parameter))
      shape[0] = {std::to_string(
          std::max<std::uint64_t>(1, evaluate_size(shape[0], {}) / elements_per_item(parameter)))};
    return shape;
  }

  /// Without a global size, a bound or a buffer that was given says how large the launch is meant to be.
  std::optional<Expression> implied_extent(std::size_t dimension) const {
    std::optional<Expression> from_buffer;
    for (const KernelParameter& parameter : kernel_.parameters) {
      const std::optional<std::string> value = assigned(parameter.name);
      if (value && is_integer(parameter) && integer(parameter).dimension == dimension &&
          names_in(parse_extents(*value)[0]).empty())
        return parse_extents(*value)[0];
      const std::vector<Expression> items =
          from_buffer || square_ ? std::vector<Expression>{} : items_in(parameter);
      if (items.size() == guess_.dimensions) from_buffer = items[dimension];
    }
    return from_buffer;
  }

  IntegerGuess integer(const KernelParameter& parameter) const {
    const bool has_short_rows = !sizes_.empty() && sizes_[0] > largest_square;
    return guess_integer(kernel_, parameter.name, extents_, has_short_rows ? "16" : extents_[0].text);
  }

  std::ptrdiff_t count_sizes_used_as(std::string_view role) const {
    return std::ranges::count_if(kernel_.parameters, [&](const KernelParameter& parameter) {
      return is_integer(parameter) && is(parameter, role) && !names_in({integer(parameter).value}).empty();
    });
  }

  /// Each loop over a size multiplies the work by that size.
  std::uint64_t usual_extent() const {
    if (!kernel_.outline.name.empty() && !calls({"_id"})) return 1;
    const std::ptrdiff_t long_loops = count_sizes_used_as("loop_bound");
    const bool loops = kernel_.outline.loops;
    if (guess_.dimensions == 3) return long_loops > 0 ? 32 : 64;
    if (guess_.dimensions == 2) return long_loops > 1 ? 64 : long_loops == 1 ? 256 : loops ? 512 : 1024;
    if (long_loops > 1) return 256;
    if (square_) return 1024;
    const bool walks_constants =
        std::ranges::any_of(kernel_.parameters, [&](const KernelParameter& parameter) {
          const ParameterUse* use = find_named(kernel_.outline.parameters, parameter.name);
          return parameter.kind == Kind::constant && (use == nullptr || use->step > 0);
        });
    return long_loops == 1 || walks_constants ? 4096 : loops ? 1 << 16 : 1 << 20;
  }

  void choose_global() {
    const std::vector<Expression> given =
        rest_.global.empty() ? std::vector<Expression>{} : parse_extents(std::exchange(rest_.global, ""));
    guess_.global_is_given = !given.empty();
    guess_.dimensions = given.empty() ? kernel_.outline.dimensions : given.size();
    for (std::size_t d = 0; d < guess_.dimensions; ++d) {
      std::string name = guess_.dimensions == 1 ? "n" : std::array{"width", "height", "depth"}.at(d);
      for (const KernelParameter* clash = nullptr;
           ((clash = find_named(kernel_.parameters, name)) != nullptr && !is_integer(*clash)) ||
           find_named(experiment_.tuning, name) != nullptr;)
        name += "_";
      extents_.push_back({name});
    }
    square_ = guess_.dimensions == 1 && count_sizes_used_as("pitch") > 0;
    std::vector<std::uint64_t> sizes;
    for (std::size_t d = 0; d < guess_.dimensions; ++d) {
      const std::optional<Expression> fixed = given.empty() ? implied_extent(d) : given[d];
      guess_.size_is_given |= fixed || guess_.given.contains(extents_[d].text);
      sizes.push_back(fixed ? evaluate_size({fixed->text, {}, "the global size"}, {}) : usual_extent());
      if (const std::uint64_t group = d < kernel_.required_local.size() ? kernel_.required_local[d] : 1;
          !fixed)
        sizes.back() = (sizes.back() + group - 1) / group * group;
      experiment_.problem.push_back({extents_[d].text, {{std::to_string(sizes.back())}}});
    }
    sizes_ = sizes;
    square_ = square_ && sizes_[0] <= largest_square;
    step_.global = extents_;
  }

  Factor group_size(std::size_t dimension) const {
    const std::vector<Factor>& sizes = kernel_.outline.group_sizes;
    return dimension < sizes.size() ? sizes[dimension] : Factor{};
  }

  std::vector<std::uint64_t> usual_local() const {
    const std::size_t dimensions = sizes_.size();
    if (!kernel_.required_local.empty())
      return {kernel_.required_local.begin(), kernel_.required_local.begin() + std::ssize(sizes_)};
    // A local array is usually sized for the work-group, perhaps with a halo.
    const auto& variables = kernel_.outline.local_variables;
    const auto array =
        std::ranges::find(variables, dimensions, [](const auto& extents) { return extents.size(); });
    const std::uint64_t largest = dimensions == 1 ? 1024 : dimensions == 2 ? 32 : 8;
    std::vector<std::uint64_t> local(dimensions, dimensions == 1 ? 64 : dimensions == 2 ? 8 : 4);
    for (std::size_t d = 0; d < dimensions; ++d) {
      if (array != variables.end() && !has(*array, 0U))
        local[d] = std::min(std::bit_floor(std::ranges::min(*array)), largest);
      if (const std::uint64_t stated = group_size(d).value;
          array != variables.end() && stated > 1 && stated <= std::min(largest, std::ranges::max(*array)))
        local[d] = stated;
      local[d] = std::gcd(sizes_[d], local[d]);
    }
    return local;
  }

  /// A local size that comes from the source follows the tuned macro that spells it there, or else any that
  /// has its value.
  std::string spelled_local(std::size_t dimension, std::uint64_t extent) const {
    const std::string stated = group_size(dimension).macro;
    const bool is_in_source = !kernel_.required_local.empty() || !kernel_.outline.local_variables.empty();
    for (const Parameter& macro : experiment_.tuning) {
      if (is_in_source && (stated.empty() ? extent > 1 : stated == macro.name) &&
          macro.values.front().text == std::to_string(extent))
        return macro.name;
    }
    return std::to_string(extent);
  }

  void choose_local() {
    std::vector<std::vector<Expression>> sizes;
    for (const std::string& text : std::exchange(rest_.local, {})) sizes.push_back(parse_extents(text));
    if (!sizes.empty()) {
      guess_.local_is_given = true;
      step_.local = sizes.size() == 1 ? sizes[0] : sweep_local_sizes(experiment_, sizes);
      return;
    }
    if (kernel_.required_local.empty() && kernel_.outline.local_variables.empty() &&
        !calls({"get_local_", "get_group_id", "get_num_groups", "barrier", "work_group_", "sub_group_"}) &&
        std::ranges::count(kernel_.parameters, Kind::local, &KernelParameter::kind) == 0)
      return;
    for (const std::uint64_t extent : usual_local())
      step_.local.push_back({spelled_local(step_.local.size(), extent)});
  }

  ElementType declare_type(const KernelParameter& parameter) {
    for (const StructType& type : parameter.structs) {
      if (find_named(experiment_.structs, type.name) == nullptr) experiment_.structs.push_back(type);
    }
    ElementType type = element_type(parameter);
    if (parameter.kind != Kind::image && parameter.structs.empty() && !builtin_type(parameter.type))
      experiment_.assumptions.push_back("The type '" + parameter.type + "' of " + parameter.name + " is " +
                                        type.name + ".");
    return type;
  }

  /// An index must be valid in every buffer, those that were given a smaller count included.
  std::string index_limit() const {
    std::string limit = product(extents_);
    for (const KernelParameter& parameter : kernel_.parameters) {
      const std::optional<std::string> value = assigned(parameter.name);
      if (!value || !is_buffer(parameter)) continue;
      if (const auto shape = shape_given(parse_buffer_override(*value), element_type(parameter));
          !shape.empty())
        limit += ", " + product(shape);
    }
    return limit;
  }

  Fill fill_for(const KernelParameter& parameter, const ElementType& type) const {
    const Scalar scalar = type.components[0].scalar;
    if (std::ranges::all_of(type.components, is_float, &Component::scalar))
      return {Fill::Kind::random, {{"0.1"}, {"1"}}};
    // A struct's integers may be flags, counts or indices, and small ones that are not 0 serve as any.
    if (!builtin_type(type.name)) return {Fill::Kind::random, {{"1"}, {"5"}}};
    if (is(parameter, "loop_starts")) return {Fill::Kind::counting, {{"0"}, {"4"}}};
    if (is(parameter, "loop_ends")) return {Fill::Kind::counting, {{"4"}, {"4"}}};
    if (is(parameter, "loop_lengths")) return {Fill::Kind::random, {{"1"}, {"5"}}};
    const std::string range =
        "2^" + std::to_string(std::min<std::size_t>(31, 8 * size_of(scalar) - is_signed(scalar)));
    // An output starts with numbers that the kernel is unlikely to write, so that its work shows.
    const bool is_data =
        (is(parameter, "written") && !is(parameter, "read")) ||
        (size_of(scalar) == 1 && !kernel_.outline.parameters.empty() && guess_.given.empty());
    return {Fill::Kind::random, {{"0"}, {is_data ? range : "min(" + index_limit() + ", " + range + ")"}}};
  }

  std::vector<Expression> shape_for(const KernelParameter& parameter, const ElementType& type) {
    std::vector<Expression> shape = extents_;
    if (parameter.kind == Kind::image) {
      shape.resize(contains(parameter.type, "3d") ? 3 : contains(parameter.type, "2d") ? 2 : 1, {"1"});
      return shape;
    }
    if (parameter.kind == Kind::constant)
      return {{"min(" + product(extents_) + ", " +
               std::to_string(std::max<std::size_t>(1, constant_bytes / type.size)) + ")"}};
    if (square_ && is(parameter, "rows")) shape.push_back(shape[0]);
    if (const std::uint64_t each = elements_per_item(parameter); each > 1) {
      shape[0].text = std::to_string(each) + " * " + shape[0].text;
      guess_.reasons[parameter.name] = "each work-item takes " + std::to_string(each);
    }
    return shape;
  }

  /// A kernel that takes three or four numbers for each pixel is given the colours side by side, not grey.
  void interleave_picture(const KernelParameter& parameter, const ElementType& type) {
    const std::uint64_t channels = elements_per_item(parameter);
    if (!is_given_picture(parameter) || type.components.size() != 1 || channels < 3 || channels > 4) return;
    const BufferOverride change = parse_buffer_override(*assigned(parameter.name));
    if (!change.shape.empty()) return;
    const std::vector<Expression> shape = shape_given(change, type);
    interleaved_.push_back(parameter.name + "=" + std::to_string(channels) + "x" + shape[0].text + "x" +
                           shape[1].text);
  }

  void add_buffer(const KernelParameter& parameter) {
    const ElementType type = declare_type(parameter);
    Buffer buffer{.name = parameter.name,
                  .type = type.name,
                  .shape = shape_for(parameter, type),
                  .fill = fill_for(parameter, type)};
    if (parameter.kind == Kind::image) buffer.image = image_format(parameter);
    // By position, so that renaming a parameter leaves the answer alone.
    buffer.seed = experiment_.buffers.size() + 1;
    experiment_.buffers.push_back(std::move(buffer));
    interleave_picture(parameter, type);
  }

  std::string local_bytes(const KernelParameter& parameter) {
    // A driver that chooses the local size may take its largest.
    const std::string items = product(step_.local);
    const bool may_be_automatic = items.starts_with("0") || items.starts_with("local");
    guess_.reasons[parameter.name] = "that is one element for each work-item";
    return std::to_string(declare_type(parameter).size) + " * " +
           (may_be_automatic ? "(" + items + " > 0 ? " + items + " : 4096)" : items);
  }

  /// A struct of settings. Only their names speak for its integers.
  std::vector<Expression> members_of(const ElementType& type) const {
    // Any more are a table.
    constexpr std::size_t most_members = 64;
    if (type.components.size() > most_members) return {{"1"}};
    std::vector<Expression> values;
    values.reserve(type.components.size());
    for (const Component& member : type.components) {
      values.push_back(is_float(member.scalar)
                           ? Expression{"0.5"}
                           : within_range(guess_integer({}, member.name, extents_, extents_[0].text).value,
                                          size_of(member.scalar)));
    }
    return values;
  }

  void add_argument(const KernelParameter& parameter) {
    if (parameter.name.empty())
      throw Error("the driver does not describe the arguments of " + kernel_.name +
                  "; write an experiment file");
    Argument argument{.name = parameter.name, .values = {{parameter.name}}};
    if (is_buffer(parameter) || parameter.kind == Kind::image) {
      add_buffer(parameter);
    } else if (parameter.kind == Kind::sampler) {
      argument = {.name = parameter.name, .kind = Argument::Kind::sampler};
    } else if (parameter.kind == Kind::local) {
      argument = {parameter.name, Argument::Kind::local, {{local_bytes(parameter)}}};
    } else if (is_integer(parameter)) {
      const IntegerGuess choice = integer(parameter);
      argument.values = {within_range(choice.value, parameter.size)};
      guess_.reasons[parameter.name] = choice.reason;
    } else {
      const ElementType type = declare_type(parameter);
      argument.values = builtin_type(type.name)
                            ? std::vector<Expression>{{is_float(type.components[0].scalar) ? "0.5" : "1"}}
                            : members_of(type);
      if (!builtin_type(parameter.type)) argument.type = type.name;
    }
    step_.args.push_back(std::move(argument));
  }

  const KernelSignature& kernel_;
  Overrides rest_;  ///< Those that the guesses have not used up.
  Guess guess_;
  Experiment& experiment_;
  Step step_;
  std::vector<Expression> extents_;       ///< The parameters that hold the global size.
  std::vector<std::uint64_t> sizes_;      ///< Their values.
  std::vector<std::string> interleaved_;  ///< Pictures' shapes, as overrides that follow the user's.
  bool square_ = false;
};

}  // namespace

bool has_role(const KernelSignature& kernel, const std::string& parameter, std::string_view role) {
  const ParameterUse* use = find_named(kernel.outline.parameters, parameter);
  return use != nullptr && has(use->roles, role);
}

Factor elements_in_bound(const KernelSignature& kernel, std::size_t dimension) {
  for (const ParameterUse& use : kernel.outline.parameters) {
    if (use.per_item.value > 0 && use.bounds == std::vector{static_cast<int>(dimension)}) return use.per_item;
  }
  return {};
}

std::string product(const std::vector<Expression>& factors) {
  std::vector<std::string> texts;
  texts.reserve(factors.size());
  for (const Expression& factor : factors) texts.push_back(factor.text);
  return join(texts, " * ");
}

Guess guess_launch(const Experiment& source, const KernelSignature& kernel, const Overrides& overrides) {
  return Guesser(source, kernel, overrides).run();
}

}  // namespace kl
