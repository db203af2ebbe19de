#include "core/run/guess/guess.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/formats/experiment_file.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Kind = KernelParameter::Kind;
using Words = std::initializer_list<std::string_view>;

/// Up to this extent a one-dimensional kernel may index a square matrix, so its buffers are made that large.
constexpr std::uint64_t largest_square = 4096;

/// What a size-like name most likely measures.
enum class Extent { none, x, y, z, side, total };

Extent extent_named(const std::string& name) {
  const std::string word = lower_case(name);
  const auto is = [&](Words words) { return has(words, word); };
  const auto holds = [&](Words pieces) {
    return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(word, piece); });
  };
  if (holds({"iter", "step", "pass", "repeat", "block", "group", "tile", "local", "filter", "kernel", "mask",
             "radius", "bin"}))
    return Extent::none;
  if (is({"w", "nx", "lda", "ldb", "ldc", "ld"}) || holds({"width", "col", "pitch"})) return Extent::x;
  if (is({"h", "ny"}) || holds({"height", "row"})) return Extent::y;
  if (is({"nz"}) || holds({"depth"})) return Extent::z;
  if (is({"n", "m", "k", "size", "dim", "side", "order", "stride"})) return Extent::side;
  return word.starts_with("n_") || holds({"size", "count", "len", "num", "total", "elem"}) ? Extent::total
                                                                                           : Extent::none;
}

bool is_integer(const KernelParameter& parameter) {
  const auto type = builtin_type(parameter.type);
  return parameter.kind == Kind::value && type && type->components.size() == 1 &&
         !is_float(type->components[0].scalar);
}

std::string product(const std::vector<Expression>& factors) {
  std::vector<std::string> texts;
  texts.reserve(factors.size());
  for (const Expression& factor : factors) texts.push_back(factor.text);
  return join(texts, " * ");
}

ElementType element_type(const KernelParameter& parameter) {
  const bool is_known = builtin_type(parameter.type) || !parameter.structs.empty();
  return resolve_type(parameter.structs, is_known ? parameter.type : "float");
}

class Guesser {
public:
  Guesser(const Experiment& source, const KernelSignature& kernel, const Overrides& overrides)
      : kernel_(kernel), rest_(overrides), experiment_(source) {
    experiment_.flags = {{"default", "", {}}, {"unoptimised", "-cl-opt-disable", {}}};
    step_.kernel = kernel.name;
    rest_.kernel.clear();
  }

  Experiment run() {
    choose_global();
    choose_local();
    for (const KernelParameter& parameter : kernel_.parameters) add_argument(parameter);
    experiment_.variants = {{.name = kernel_.name, .steps = {step_}}};
    // Also marks the experiment as guessed, for a kernel whose every value was given.
    if (experiment_.assumptions.empty())
      experiment_.assumptions.emplace_back("The launch is as given on the command line.");
    apply_overrides(experiment_, rest_);
    experiment_.text = to_toml(experiment_);
    return std::move(experiment_);
  }

private:
  static std::optional<std::string> assigned(const std::vector<std::string>& assignments,
                                             const std::string& name) {
    for (const std::string& text : assignments) {
      if (const auto [key, value] = split_assignment(text); key == name) return value;
    }
    return std::nullopt;
  }

  void assume(const std::string& name, const std::string& sentence) {
    if (!assigned(rest_.args, name) && !assigned(rest_.sets, name))
      experiment_.assumptions.push_back(sentence);
  }

  /// Whether it calls a built-in function with one of these in its name.
  bool calls(Words pieces) const {
    const std::string names = join(kernel_.outline.builtins, " ");
    return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(names, piece); });
  }

  bool is_matrix_width(const KernelParameter& parameter) const {
    return is_integer(parameter) && extent_named(parameter.name) != Extent::none &&
           has(kernel_.outline.factors, parameter.name);
  }

  /// Without --global, a size or a buffer's count that was given says how large the launch is meant to be.
  std::optional<Expression> implied_extent(std::size_t dimension, std::size_t dimensions) const {
    std::optional<Expression> from_buffer;
    for (const KernelParameter& parameter : kernel_.parameters) {
      const std::optional<std::string> value = assigned(rest_.args, parameter.name);
      const Extent extent = extent_named(parameter.name);
      const bool fits = dimensions == 1
                            ? extent == Extent::side || extent == Extent::total
                            : extent == Extent::side || static_cast<std::size_t>(extent) == dimension + 1;
      if (value && is_integer(parameter) && fits && names_in(parse_extents(*value)[0]).empty())
        return parse_extents(*value)[0];
      if (!value || parameter.kind != Kind::global || from_buffer || square_) continue;
      const BufferOverride change = parse_buffer_override(*value);
      std::vector<Expression> shape = shape_given(change, element_type(parameter));
      if (dimensions == 1 && change.shape.empty() && !shape.empty()) shape = {{product(shape)}};
      if (shape.size() == dimensions && names_in(shape[dimension]).empty()) from_buffer = shape[dimension];
    }
    return from_buffer;
  }

  void choose_global() {
    std::vector<Expression> extents =
        rest_.global.empty() ? std::vector<Expression>{} : parse_extents(std::exchange(rest_.global, ""));
    const bool given = !extents.empty();
    const std::size_t dimensions = given ? extents.size() : kernel_.outline.dimensions;
    square_ = dimensions == 1 && std::ranges::any_of(kernel_.parameters, [&](const KernelParameter& p) {
                return is_matrix_width(p);
              });
    const bool has_constant =
        std::ranges::count(kernel_.parameters, Kind::constant, &KernelParameter::kind) > 0;
    // A loop may run over the whole size, which would make the work quadratic.
    const int usual = dimensions == 3                         ? 64
                      : dimensions == 2                       ? (kernel_.outline.loops ? 256 : 1024)
                      : square_                               ? 1024
                      : kernel_.outline.loops || has_constant ? 4096
                                                              : 1 << 20;
    std::vector<std::string> spelled;
    for (std::size_t d = 0; d < dimensions; ++d) {
      if (!given)
        extents.push_back(implied_extent(d, dimensions).value_or(Expression{std::to_string(usual)}));
      std::string name = dimensions == 1 ? "n" : std::array{"width", "height", "depth"}.at(d);
      for (const KernelParameter* clash = nullptr;
           (clash = find_named(kernel_.parameters, name)) != nullptr && !is_integer(*clash);)
        name += "_";
      sizes_.push_back(evaluate_size({extents[d].text, {}, "--global"}, {}));
      spelled.push_back(std::to_string(sizes_.back()));
      experiment_.problem.push_back({name, {{spelled.back()}}});
      extents_.push_back({name});
    }
    step_.global = extents_;
    if (!given) assume(extents_[0].text, "The global size is " + join(spelled, "x") + " (--global).");
  }

  std::vector<std::uint64_t> usual_local() const {
    const std::size_t dimensions = sizes_.size();
    if (!kernel_.required_local.empty())
      return {kernel_.required_local.begin(), kernel_.required_local.begin() + std::ssize(sizes_)};
    // A local array is usually sized for the work-group, perhaps with a halo.
    const auto& variables = kernel_.outline.local_variables;
    const auto array =
        std::ranges::find(variables, dimensions, [](const auto& extents) { return extents.size(); });
    std::uint64_t side = dimensions == 1 ? 64 : dimensions == 2 ? 8 : 4;
    if (array != variables.end() && !has(*array, 0U))
      side = std::min<std::uint64_t>(std::bit_floor(std::ranges::min(*array)), dimensions == 1   ? 1024
                                                                               : dimensions == 2 ? 32
                                                                                                 : 8);
    std::vector<std::uint64_t> local;
    local.reserve(dimensions);
    for (const std::uint64_t size : sizes_) local.push_back(std::gcd(size, side));
    return local;
  }

  void choose_local() {
    std::vector<std::vector<Expression>> sizes;
    for (const std::string& text : std::exchange(rest_.local, {})) sizes.push_back(parse_extents(text));
    if (!sizes.empty()) {
      step_.local = sizes.size() == 1 ? sizes[0] : sweep_local_sizes(experiment_, sizes);
      return;
    }
    if (kernel_.required_local.empty() && kernel_.outline.local_variables.empty() &&
        !calls({"get_local_", "get_group_id", "get_num_groups", "barrier", "work_group_", "sub_group_"}) &&
        std::ranges::count(kernel_.parameters, Kind::local, &KernelParameter::kind) == 0)
      return;
    std::vector<std::string> spelled;
    for (const std::uint64_t extent : usual_local())
      step_.local.push_back({spelled.emplace_back(std::to_string(extent))});
    assume("", "The local size is " + join(spelled, "x") + " on every device, since the kernel " +
                   (kernel_.required_local.empty() ? "uses work-groups (--local)." : "requires it."));
  }

  ElementType type_of(const KernelParameter& parameter) {
    for (const StructType& type : parameter.structs) {
      if (find_named(experiment_.structs, type.name) == nullptr) experiment_.structs.push_back(type);
    }
    if (builtin_type(parameter.type) || !parameter.structs.empty())
      return resolve_type(experiment_.structs, parameter.type);
    experiment_.assumptions.push_back("The type '" + parameter.type + "' of " + parameter.name +
                                      " is float.");
    return *builtin_type("float");
  }

  std::string if_square(const std::string& yes, const std::string& no) const {
    return extents_[0].text + " <= " + std::to_string(largest_square) + " ? " + yes + " : " + no;
  }

  Buffer random_buffer(const std::string& name, const ElementType& type,
                       std::vector<Expression> shape) const {
    Buffer buffer{.name = name,
                  .type = type.name,
                  .shape = std::move(shape),
                  .fill = {Fill::Kind::random, {{"0.1"}, {"1"}}}};
    const Scalar scalar = type.components[0].scalar;
    if (builtin_type(type.name) && !is_float(scalar)) {
      const std::size_t bits = std::min<std::size_t>(31, 8 * size_of(scalar) - is_signed(scalar));
      buffer.fill.values = {{"0"}, {"min(" + index_limit() + ", 2^" + std::to_string(bits) + ")"}};
    }
    return buffer;
  }

  /// An index must be valid in every buffer, those that were given a smaller count included.
  std::string index_limit() const {
    std::string limit = product(extents_);
    for (const KernelParameter& parameter : kernel_.parameters) {
      const std::optional<std::string> value = assigned(rest_.args, parameter.name);
      if (!value || (parameter.kind != Kind::global && parameter.kind != Kind::constant)) continue;
      if (const auto shape = shape_given(parse_buffer_override(*value), element_type(parameter));
          !shape.empty())
        limit += ", " + product(shape);
    }
    return limit;
  }

  void add_buffer(const KernelParameter& parameter) {
    const ElementType type = type_of(parameter);
    const std::string& n = extents_[0].text;
    std::vector<Expression> shape =
        square_ ? std::vector<Expression>{{if_square(n + " * " + n, n)}} : extents_;
    // 64 KiB is all the constant memory that a device must have.
    if (parameter.kind == Kind::constant)
      shape = {{"min(" + product(extents_) + ", " +
                std::to_string(std::max<std::size_t>(1, 65536 / type.size)) + ")"}};
    const Buffer& buffer = experiment_.buffers.emplace_back(random_buffer(parameter.name, type, shape));
    const std::string count = square_ && sizes_[0] <= largest_square && parameter.kind != Kind::constant
                                  ? n + " * " + n
                              : square_ ? n
                                        : product(shape);
    assume(parameter.name,
           parameter.name + " holds " + count + " random " + type.name + " values " +
               (buffer.fill.values[0].text == "0" ? "that are valid indices" : "from 0.1 to 1") + " (--arg " +
               parameter.name + "=COUNT:FILL).");
  }

  void add_image(const KernelParameter& parameter) {
    const ImageFormat format{"RGBA", calls({"_imageui"})  ? "unsigned_int32"
                                     : calls({"_imagei"}) ? "signed_int32"
                                                          : "float"};
    std::vector<Expression> shape = extents_;
    shape.resize(contains(parameter.type, "3d") ? 3 : contains(parameter.type, "2d") ? 2 : 1, {"1"});
    experiment_.buffers.push_back(random_buffer(parameter.name, *builtin_type(pixel_type(format)), shape));
    experiment_.buffers.back().image = format;
    assume(parameter.name, parameter.name + " is a random RGBA " + format.channel + " image of " +
                               product(shape) + " pixels.");
  }

  std::string scalar_value(const KernelParameter& parameter, const ElementType& type) const {
    if (!is_integer(parameter))
      return is_float(type.components[0].scalar) && builtin_type(type.name) ? "0.5" : "1";
    const std::string word = lower_case(parameter.name);
    const Extent extent = extent_named(parameter.name);
    if (extent == Extent::none)
      return contains(word, "iter") || contains(word, "steps")     ? "16"
             : contains(word, "offset") || contains(word, "start") ? "0"
                                                                   : "1";
    if (extent == Extent::total) return product(extents_);
    if (extents_.size() == 1 && word == "stride") return "1";
    const std::size_t dimension = extent == Extent::y ? 1 : extent == Extent::z ? 2 : 0;
    if (dimension < extents_.size()) return extents_[dimension].text;
    return square_ && dimension == 1 ? if_square(extents_[0].text, "1") : "1";
  }

  void add_argument(const KernelParameter& parameter) {
    if (parameter.name.empty())
      throw Error("the driver does not describe the arguments of " + kernel_.name +
                  "; write an experiment file");
    Argument argument{.name = parameter.name, .values = {{parameter.name}}};
    if (parameter.kind == Kind::global || parameter.kind == Kind::constant) {
      add_buffer(parameter);
    } else if (parameter.kind == Kind::image) {
      add_image(parameter);
    } else if (parameter.kind == Kind::sampler) {
      argument = {.name = parameter.name, .kind = Argument::Kind::sampler};
      assume(parameter.name,
             parameter.name + " takes the nearest pixel, by unnormalised coordinates clamped to the edge.");
    } else if (parameter.kind == Kind::local) {
      // A driver that chooses the local size may take its largest.
      const std::string items = product(step_.local);
      argument.kind = Argument::Kind::local;
      const bool may_be_automatic = items.starts_with("0") || items.starts_with("local");
      argument.values = {{std::to_string(type_of(parameter).size) + " * " +
                          (may_be_automatic ? "(" + items + " > 0 ? " + items + " : 4096)" : items)}};
      assume(parameter.name, parameter.name + " is local memory of one element for each work-item (--arg " +
                                 parameter.name + "=BYTES).");
    } else {
      const ElementType type = type_of(parameter);
      argument.values = {{scalar_value(parameter, type)}};
      if (!builtin_type(parameter.type)) argument.type = type.name;
      const std::string& value = argument.values[0].text;
      assume(parameter.name, parameter.name + " is " +
                                 (value == parameter.name ? "the launch's extent" : value) + " (--arg " +
                                 parameter.name + "=VALUE).");
    }
    step_.args.push_back(std::move(argument));
  }

  const KernelSignature& kernel_;
  Overrides rest_;  ///< Those that the guesses have not used up.
  Experiment experiment_;
  Step step_;
  std::vector<Expression> extents_;   ///< The parameters that hold the global size.
  std::vector<std::uint64_t> sizes_;  ///< Their values.
  bool square_ = false;
};

}  // namespace

Experiment guess_experiment(const Experiment& source, const KernelSignature& kernel,
                            const Overrides& overrides) {
  return Guesser(source, kernel, overrides).run();
}

}  // namespace kl
