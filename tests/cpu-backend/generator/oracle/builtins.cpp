// The built-in functions that generated kernels use, written from the specification's definitions.

#include <cmath>
#include <cstring>
#include <map>

#include "tests/cpu-backend/generator/oracle/expressions.h"

namespace kl::test::oracle {
namespace {

using Query = std::size_t (*)(const WorkItem&, Word dimension);
const std::map<std::string, Query> work_item_queries = {
    {"get_global_size", [](const WorkItem& item, Word d) { return item.global_size[d]; }},
    {"get_local_size", [](const WorkItem& item, Word d) { return item.local_size[d]; }},
    {"get_num_groups", [](const WorkItem& item, Word d) { return item.global_size[d] / item.local_size[d]; }},
    {"get_global_offset", [](const WorkItem& item, Word d) { return item.offset[d]; }},
    {"get_group_id", [](const WorkItem& item, Word d) { return item.group_id[d]; }},
    {"get_local_id", [](const WorkItem& item, Word d) { return item.local_id[d]; }},
    {"get_global_id",
     [](const WorkItem& item, Word d) {
       return item.offset[d] + item.group_id[d] * item.local_size[d] + item.local_id[d];
     }},
};

Word least(Scalar type, Word a, Word b) {
  return apply(Operator::less, type, b, a) ? b : a;
}
Word greatest(Scalar type, Word a, Word b) {
  return apply(Operator::less, type, a, b) ? b : a;
}
Word unsigned_bits(Scalar type, Word a) {
  return Scalar{Scalar::unsigned_integer, type.size}.wrap(a);
}
Word high_product(Scalar type, Word a, Word b, Word) {
  Exact product = 0;
  // Two `ulong`s may overflow into the sign, which leaves the bits right.
  __builtin_mul_overflow(type.exact(a), type.exact(b), &product);
  return type.wrap(product >> type.bits());
}
Word rotation(Scalar type, Word a, Word b, Word) {
  const unsigned count = b % type.bits();
  return count == 0 ? a : type.wrap(a << count | unsigned_bits(type, a) >> (type.bits() - count));
}
Word fused(Scalar type, Word a, Word b, Word c) {
  if (type == double_scalar) return type.round(std::fma(as_real(a), as_real(b), as_real(c)));
  return type.round(std::fma(float(as_real(a)), float(as_real(b)), float(as_real(c))));
}

/// Its arguments and its result all have one type.
struct Arithmetic {
  std::size_t arity;
  Word (*compute)(Scalar, Word, Word, Word);
};
const std::map<std::string, Arithmetic> arithmetic = {
    {"min", {2, [](Scalar t, Word a, Word b, Word) { return least(t, a, b); }}},
    {"max", {2, [](Scalar t, Word a, Word b, Word) { return greatest(t, a, b); }}},
    {"fmin", {2, [](Scalar t, Word a, Word b, Word) { return least(t, a, b); }}},
    {"clamp", {3, [](Scalar t, Word a, Word low, Word high) { return least(t, greatest(t, a, low), high); }}},
    {"add_sat", {2, [](Scalar t, Word a, Word b, Word) { return t.saturate(t.exact(a) + t.exact(b)); }}},
    {"sub_sat", {2, [](Scalar t, Word a, Word b, Word) { return t.saturate(t.exact(a) - t.exact(b)); }}},
    {"hadd", {2, [](Scalar t, Word a, Word b, Word) -> Word { return (t.exact(a) + t.exact(b)) >> 1; }}},
    {"mul_hi", {2, high_product}},
    {"rotate", {2, rotation}},
    {"popcount",
     {1, [](Scalar t, Word a, Word, Word) -> Word { return std::popcount(unsigned_bits(t, a)); }}},
    {"clz",
     {1,
      [](Scalar t, Word a, Word, Word) -> Word { return t.bits() - std::bit_width(unsigned_bits(t, a)); }}},
    {"fabs", {1, [](Scalar t, Word a, Word, Word) { return t.round(std::fabs(as_real(a))); }}},
    {"floor", {1, [](Scalar t, Word a, Word, Word) { return t.round(std::floor(as_real(a))); }}},
    {"fma", {3, fused}},
};

/// Gives the new value from the old one and the operands, of which there are `arity`.
const std::map<std::string, Arithmetic> atomics = {
    {"add", {1, [](Scalar, Word old, Word a, Word) { return old + a; }}},
    {"sub", {1, [](Scalar, Word old, Word a, Word) { return old - a; }}},
    {"inc", {0, [](Scalar, Word old, Word, Word) { return old + 1; }}},
    {"dec", {0, [](Scalar, Word old, Word, Word) { return old - 1; }}},
    {"and", {1, [](Scalar, Word old, Word a, Word) { return old & a; }}},
    {"or", {1, [](Scalar, Word old, Word a, Word) { return old | a; }}},
    {"xor", {1, [](Scalar, Word old, Word a, Word) { return old ^ a; }}},
    {"min", {1, [](Scalar t, Word old, Word a, Word) { return least(t, old, a); }}},
    {"max", {1, [](Scalar t, Word old, Word a, Word) { return greatest(t, old, a); }}},
    {"xchg", {1, [](Scalar, Word, Word a, Word) { return a; }}},
    {"cmpxchg", {2, [](Scalar, Word old, Word expected, Word a) { return old == expected ? a : old; }}},
};

void require_count(const Operands& arguments, std::size_t count) {
  require(arguments.size() == count, "a built-in function is given the wrong number of arguments");
}

Expression work_item_call(Query query, Operands arguments) {
  require_count(arguments, 1);
  const TypeRef type = numeric_type(ulong_scalar);
  return {type, [query, dimension = converted(arguments[0], type).value](WorkItem& item) {
            const Word d = dimension(item);
            if (d >= item.global_size.size()) require(false, "there is no such dimension");
            return query(item, d);
          }};
}

Expression arithmetic_call(Arithmetic function, Operands arguments) {
  require_count(arguments, function.arity);
  const TypeRef type = arguments[0].type;
  for (Expression& argument : arguments) {
    // The oracle does not resolve overloads.
    require(argument.type->scalar == type->scalar, "a built-in function's arguments differ in type");
    argument = converted(argument, type);
  }
  return componentwise(type, std::move(arguments), [function, scalar = type->scalar](Word a, Word b, Word c) {
    return function.compute(scalar, a, b, c);
  });
}

Expression atomic_call(Arithmetic function, Operands arguments) {
  require_count(arguments, 1 + function.arity);
  const Expression target = dereferenced(arguments[0]);
  const Scalar scalar = target.type->scalar;
  arguments.resize(3, literal(int_scalar, 0));
  return {target.type, [=, first = converted(arguments[1], target.type).value,
                        second = converted(arguments[2], target.type).value](WorkItem& item) {
            const Word a = first(item), b = second(item);
            std::byte* place = item.access(target.address(item), scalar.size, scalar.size);
            const Word old = load(place, scalar);
            store(place, scalar, function.compute(scalar, old, a, b));
            return old;
          }};
}

Expression conversion(std::string type_name, Operands arguments) {
  require_count(arguments, 1);
  constexpr std::string_view suffix = "_sat";
  const bool saturates = type_name.ends_with(suffix);
  if (saturates) type_name.resize(type_name.size() - suffix.size());
  const TypeRef type = builtin_type(type_name);
  const Scalar from = arguments[0].type->scalar;
  require(type && !(saturates && from.kind == Scalar::real), "there is no conversion to " + type_name);
  return componentwise(type, std::move(arguments), [=, to = type->scalar](Word a, Word, Word) {
    return saturates ? to.saturate(from.exact(a)) : convert(a, from, to);
  });
}

/// Writes the first `size` bytes of a value.
void write_bytes(const Expression& source, WorkItem& item, std::byte* to, std::size_t size) {
  if (source.type->fits_a_word())
    store(to, source.type->scalar, source.value(item));
  else
    std::memmove(to, bytes_of(source.value(item)), size);
}

Expression reinterpretation(const TypeRef& type, Operands arguments) {
  require_count(arguments, 1);
  require(type && type->size == arguments[0].type->size, "as_type changes a value's size");
  return computed(type, [source = arguments[0]](WorkItem& item, std::byte* result) {
    write_bytes(source, item, result, source.type->size);
  });
}

/// The first element that `vloadn` or `vstoren` touches.
Expression vector_start(const Expression& index, const Expression& pointer, std::size_t count) {
  const Expression offset = binary(Operator::multiply, index, literal(ulong_scalar, count));
  return dereferenced(binary(Operator::add, pointer, offset));
}

Expression vector_load(std::size_t count, Operands arguments) {
  require_count(arguments, 2);
  const Expression start = vector_start(arguments[0], arguments[1], count);
  const std::size_t size = start.type->size;
  return computed(numeric_type(start.type->scalar, count), [=](WorkItem& item, std::byte* result) {
    std::memcpy(result, item.access(start.address(item), count * size, size), count * size);
  });
}

Expression vector_store(std::size_t count, Operands arguments) {
  require_count(arguments, 3);
  const Expression start = vector_start(arguments[1], arguments[2], count);
  const Expression source = converted(arguments[0], numeric_type(start.type->scalar, count));
  const std::size_t size = start.type->size;
  return {void_type(), [=](WorkItem& item) {
            write_bytes(source, item, item.access(start.address(item), count * size, size), count * size);
            return Word{0};
          }};
}

Expression vector_select(Operands arguments) {
  require_count(arguments, 3);
  const TypeRef type = arguments[0].type;
  require(type->kind == Type::vector, "select needs vectors");
  const unsigned top = type->scalar.bits() - 1;
  return componentwise(type, std::move(arguments),
                       [top](Word a, Word b, Word mask) { return mask >> top & 1 ? b : a; });
}

Expression any_component(Operands arguments) {
  require_count(arguments, 1);
  const Expression& vector = arguments[0];
  require(vector.type->kind == Type::vector, "any needs a vector");
  return {numeric_type(int_scalar), [vector, scalar = vector.type->scalar](WorkItem& item) {
            const std::byte* bytes = bytes_of(vector.value(item));
            Word all = 0;
            for (std::size_t i = 0; i < vector.type->count; ++i) all |= load(bytes + i * scalar.size, scalar);
            return all >> (scalar.bits() - 1) & 1;
          }};
}

Expression shuffle(Operands arguments) {
  require_count(arguments, 2);
  const TypeRef type = arguments[0].type;
  require(type->kind == Type::vector, "shuffle needs vectors");
  arguments[1] = converted(arguments[1], type);
  return computed(type, [=, scalar = type->scalar](WorkItem& item, std::byte* result) {
    const std::byte* source = bytes_of(arguments[0].value(item));
    const std::byte* mask = bytes_of(arguments[1].value(item));
    for (std::size_t at = 0; at < type->size; at += scalar.size)
      std::memcpy(result + at, source + load(mask + at, scalar) % type->count * scalar.size, scalar.size);
  });
}

/// Every work-item makes the whole copy at once, which is right for a copy between two barriers.
Expression group_copy(Operands arguments) {
  require_count(arguments, 4);
  const TypeRef event = numeric_type(ulong_scalar);
  const Expression to = dereferenced(arguments[0]), from = dereferenced(arguments[1]);
  return {event, [=, count = converted(arguments[2], event).value](WorkItem& item) {
            const std::size_t size = count(item) * to.type->size;
            std::memmove(item.access(to.address(item), size, 1), item.access(from.address(item), size, 1),
                         size);
            return Word{0};
          }};
}

}  // namespace

Expression builtin_call(const std::string& name, Operands arguments) {
  std::string rest;
  const auto has_prefix = [&](std::string_view prefix) {
    if (!name.starts_with(prefix)) return false;
    rest = name.substr(prefix.size());
    return true;
  };
  if (work_item_queries.contains(name))
    return work_item_call(work_item_queries.at(name), std::move(arguments));
  if (arithmetic.contains(name)) return arithmetic_call(arithmetic.at(name), std::move(arguments));
  if ((has_prefix("atomic_") || has_prefix("atom_")) && atomics.contains(rest))
    return atomic_call(atomics.at(rest), std::move(arguments));
  if (has_prefix("convert_")) return conversion(rest, std::move(arguments));
  if (has_prefix("as_")) return reinterpretation(builtin_type(rest), std::move(arguments));
  if (has_prefix("vload")) return vector_load(std::stoul(rest), std::move(arguments));
  if (has_prefix("vstore")) return vector_store(std::stoul(rest), std::move(arguments));
  if (name == "select") return vector_select(std::move(arguments));
  if (name == "any") return any_component(std::move(arguments));
  if (name == "shuffle") return shuffle(std::move(arguments));
  if (name == "async_work_group_copy") return group_copy(std::move(arguments));
  // Work-items take turns, so there is nothing to order or to wait for.
  require(name == "mem_fence" || name == "wait_group_events", "the oracle has no function " + name);
  return sequence(std::move(arguments));
}

}  // namespace kl::test::oracle
