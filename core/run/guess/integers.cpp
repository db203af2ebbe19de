#include "core/run/guess/integers.h"

#include <algorithm>

#include "core/model/element_type.h"
#include "core/run/guess/guess.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Words = std::initializer_list<std::string_view>;

/// What a name most likely means.
enum class Meaning { x, y, z, side, total, start, radius, repeats, increment, unknown };

Meaning meaning_of(const std::string& name) {
  const std::string word = lower_case(name);
  const auto is = [&](Words words) { return has(words, word); };
  const auto holds = [&](Words pieces) {
    return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(word, piece); });
  };
  if (holds({"offs", "start", "begin", "first", "origin"}) || word.starts_with("off") ||
      word.ends_with("off") || is({"x0", "y0"}))
    return Meaning::start;
  if (holds({"radius", "border", "halo", "margin", "pad"}) || is({"r", "rad"})) return Meaning::radius;
  if (holds({"iter", "steps", "repeat", "rounds"})) return Meaning::repeats;
  if (word.starts_with("inc") || word.ends_with("inc")) return Meaning::increment;
  if (holds({"per_row", "perrow", "per_line", "perline"})) return Meaning::x;
  if (holds({"step", "pass", "block", "group", "tile", "local", "filter", "kernel", "ksize", "mask", "bin",
             "channel", "color", "per"}))
    return Meaning::unknown;
  if (is({"w", "nx", "lda", "ldb", "ldc", "ld"}) || word.ends_with("_ld") || holds({"width", "col", "pitch"}))
    return Meaning::x;
  if (is({"h", "ny"}) || holds({"height", "row"})) return Meaning::y;
  if (is({"nz"}) || holds({"depth"})) return Meaning::z;
  if (is({"n", "m", "k", "size", "dim", "side", "order"})) return Meaning::side;
  return word.starts_with("n_") || holds({"size", "count", "len", "num", "total", "elem"}) ? Meaning::total
                                                                                           : Meaning::unknown;
}

class IntegerGuesser {
public:
  IntegerGuesser(const KernelSignature& kernel, const std::string& name,
                 const std::vector<Expression>& extents, const std::string& row_length)
      : extents_(extents), row_length_(row_length), meaning_(meaning_of(name)) {
    if (const ParameterUse* use = find_named(kernel.outline.parameters, name)) use_ = *use;
  }

  IntegerGuess run() const {
    if (meaning_ == Meaning::start) return {"0"};
    if (meaning_ == Meaning::radius) return {"2"};
    if (meaning_ == Meaning::repeats) return {"16"};
    if (meaning_ == Meaning::increment) return {"1"};
    if (is("per_item") && !is_size()) return {"1", "it is the work of one work-item"};
    if (is("bound") || (is("part_of_bound") && is_size() && extents_.size() > 1 && use_.bounds.size() == 1))
      return bound();
    if (is("pitch")) return pitch();
    if (is("loop_bound")) return {is_size() ? side() : "4", "it ends a loop"};
    if (is_size()) return by_name();
    const bool only_added = is("in_index") && !is("divisor") && !is("shift");
    return only_added ? IntegerGuess{"0", "it is added to an index"} : IntegerGuess{"1"};
  }

private:
  bool is(std::string_view role) const { return has(use_.roles, role); }
  bool is_size() const { return meaning_ <= Meaning::total; }
  std::string side() const { return extents_.size() == 1 ? row_length_ : by_name(Meaning::side).value; }

  IntegerGuess extent(std::size_t dimension, const std::string& reason = "") const {
    return {extents_[dimension].text, reason, dimension};
  }

  IntegerGuess by_name(Meaning in_place_of_total = Meaning::total) const {
    const Meaning meaning = meaning_ == Meaning::total ? in_place_of_total : meaning_;
    if (meaning == Meaning::total && extents_.size() > 1) return {product(extents_)};
    const std::size_t dimension = meaning <= Meaning::z ? static_cast<std::size_t>(meaning) : 0;
    return dimension < extents_.size() ? extent(dimension) : IntegerGuess{"1"};
  }

  IntegerGuess bound() const {
    const std::string reason = "work-items compare their ids with it";
    std::vector<Expression> bounded;
    for (const std::size_t dimension : use_.bounds) {
      if (dimension < extents_.size()) bounded.push_back(extents_[dimension]);
    }
    if (bounded.empty()) return by_name();
    if (bounded.size() == 1)
      return extent(std::min<std::size_t>(use_.bounds[0], extents_.size() - 1), reason);
    return is("pitch") || meaning_ < Meaning::side ? by_name(Meaning::side)
                                                   : IntegerGuess{product(bounded), reason};
  }

  IntegerGuess pitch() const {
    const std::string reason = "it is the distance between rows";
    const auto scales = [&](int dimension) { return has(use_.scales, dimension); };
    if (extents_.size() == 1 || scales(0)) {
      if (is_size()) return {side(), reason};
      if (is("loop_bound")) return {"16", "it is the length of each work-item's record"};
      if (scales(0)) return {"1", "it is the distance between elements"};
    }
    if (meaning_ == Meaning::y && extents_.size() > 1) return extent(1, reason);
    const std::string row = (use_.step > 1 ? std::to_string(use_.step) + " * " : "") + extents_[0].text;
    if (scales(2) && !scales(1) && extents_.size() > 2)
      return {row + " * " + extents_[1].text, "it is the distance between layers"};
    return use_.step > 1 ? IntegerGuess{row, reason} : extent(0, reason);
  }

  const std::vector<Expression>& extents_;
  const std::string& row_length_;
  Meaning meaning_;
  ParameterUse use_;
};

}  // namespace

bool is_integer(const KernelParameter& parameter) {
  const auto type = builtin_type(parameter.type);
  return parameter.kind == KernelParameter::Kind::value && type && type->components.size() == 1 &&
         !is_float(type->components[0].scalar);
}

IntegerGuess guess_integer(const KernelSignature& kernel, const std::string& parameter,
                           const std::vector<Expression>& extents, const std::string& row_length) {
  return IntegerGuesser(kernel, parameter, extents, row_length).run();
}

}  // namespace kl
