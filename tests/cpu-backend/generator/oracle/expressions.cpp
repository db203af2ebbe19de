#include "tests/cpu-backend/generator/oracle/expressions.h"

#include <algorithm>
#include <cstring>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"

namespace kl::test::oracle {
namespace {

/// The value of `type` whose bytes `locate` finds.
template <class Locate>
Code reading(const TypeRef& type, Locate locate) {
  if (!type->fits_a_word())
    return [locate = std::move(locate)](WorkItem& item) { return std::bit_cast<Word>(locate(item)); };
  return [scalar = type->scalar, locate = std::move(locate)](WorkItem& item) {
    return load(locate(item), scalar);
  };
}

Expression lvalue(const TypeRef& type, Code address) {
  const auto locate = [address, size = type->size, alignment = type->alignment](WorkItem& item) {
    return item.access(address(item), size, alignment);
  };
  return {type, reading(type, locate), std::move(address)};
}

Expression part_at(Expression whole, std::size_t offset, const TypeRef& type) {
  if (whole.address)
    return lvalue(
        type, [offset, start = std::move(whole.address)](WorkItem& item) { return start(item) + offset; });
  return {type, reading(type, [offset, value = std::move(whole.value)](WorkItem& item) {
            return bytes_of(value(item)) + offset;
          })};
}

std::vector<std::size_t> swizzle_indices(const std::string& name, std::size_t count) {
  std::vector<std::size_t> indices;
  const std::size_t half = count / 2;
  if (name == "lo" || name == "hi") {
    for (std::size_t i = 0; i < half; ++i) indices.push_back(name == "lo" ? i : half + i);
  } else if (name == "even" || name == "odd") {
    for (std::size_t i = 0; i < half; ++i) indices.push_back(2 * i + (name == "odd"));
  } else {
    for (const char letter : name) indices.push_back(std::string_view("xyzw").find(letter));
  }
  require(std::ranges::max(indices) < count, "a vector has no component " + name);
  return indices;
}

Expression swizzle(Expression vector, const std::string& name) {
  const Scalar scalar = vector.type->scalar;
  const std::vector<std::size_t> indices = swizzle_indices(name, vector.type->count);
  if (indices.size() == 1) return part_at(std::move(vector), indices[0] * scalar.size, numeric_type(scalar));
  return computed(numeric_type(scalar, indices.size()),
                  [=, value = std::move(vector.value)](WorkItem& item, std::byte* result) {
                    const std::byte* source = bytes_of(value(item));
                    for (std::size_t i = 0; i < indices.size(); ++i)
                      std::memcpy(result + i * scalar.size, source + indices[i] * scalar.size, scalar.size);
                  });
}

Expression pointer_sum(Expression pointer, Expression index) {
  Code steps = converted(std::move(index), numeric_type(long_scalar)).value;
  return {pointer.type,
          [size = pointer.type->element->size, start = std::move(pointer.value),
           steps = std::move(steps)](WorkItem& item) { return advance(start(item), steps(item), size); }};
}

/// The type to which both sides of an operator are brought.
TypeRef balanced_type(const TypeRef& a, const TypeRef& b) {
  if (a->kind != Type::number) return a;
  if (b->kind != Type::number) return b;
  return numeric_type(common_type(a->scalar, b->scalar));
}

}  // namespace

void require(bool condition, const std::string& complaint) {
  if (!condition) throw InvalidKernel(complaint);
}

Expression literal(Scalar type, Word value) {
  return {numeric_type(type), [value](WorkItem&) { return value; }};
}

Expression new_variable(Machine& machine, Object::Space space, const TypeRef& type) {
  const Word pointer = machine.allocate(space, type->size);
  Expression variable = lvalue(type, [pointer](WorkItem&) { return pointer; });
  if (space == Object::private_memory) {
    const std::size_t offset = machine.object(pointer).frame_offset;
    variable.value = reading(type, [offset](WorkItem& item) { return item.frame.data() + offset; });
  }
  return variable;
}

Expression computed(const TypeRef& type, std::function<void(WorkItem&, std::byte*)> fill) {
  // One place serves all work-items, since none stops in the middle of an expression.
  const auto result = std::make_shared<std::vector<std::byte>>(type->size);
  return {type, reading(type, [result, fill = std::move(fill)](WorkItem& item) {
            fill(item, result->data());
            return result->data();
          })};
}

Expression decayed(Expression operand) {
  if (operand.type->kind != Type::array) return operand;
  require(operand.address != nullptr, "an array is not an lvalue");
  return {pointer_to(operand.type->element), std::move(operand.address)};
}

Expression converted(Expression operand, const TypeRef& type) {
  operand = decayed(std::move(operand));
  const Type& given = *operand.type;
  const Scalar from = given.scalar, to = type->scalar;
  if (given.kind == Type::number && type->kind == Type::vector) {
    Code component = converted(std::move(operand), numeric_type(to)).value;
    return computed(type, [=, component = std::move(component)](WorkItem& item, std::byte* result) {
      const Word value = component(item);
      for (std::size_t i = 0; i < type->count; ++i) store(result + i * to.size, to, value);
    });
  }
  require(given.kind == type->kind, "a value cannot be converted");
  if (given.kind == Type::number && from != to)
    return {type,
            [=, value = std::move(operand.value)](WorkItem& item) { return convert(value(item), from, to); }};
  require(from == to && given.size == type->size, "a value cannot be converted");
  return {type, std::move(operand.value)};
}

Code truth_of(Expression operand) {
  return converted(std::move(operand), numeric_type(bool_scalar)).value;
}

Expression vector_of(const TypeRef& type, Operands parts) {
  if (parts.size() == 1) return converted(std::move(parts[0]), type);
  const Scalar scalar = type->scalar;
  std::size_t count = 0;
  for (Expression& part : parts) {
    part = converted(part, numeric_type(scalar, part.type->count));
    count += part.type->count;
  }
  require(count == type->count, "a vector is given the wrong number of components");
  return computed(type, [scalar, parts = std::move(parts)](WorkItem& item, std::byte* result) {
    for (const Expression& part : parts) {
      const std::size_t size = part.type->count * scalar.size;
      if (part.type->fits_a_word())
        store(result, scalar, part.value(item));
      else
        std::memcpy(result, bytes_of(part.value(item)), size);
      result += size;
    }
  });
}

Expression componentwise(const TypeRef& result, Operands operands, Function function) {
  for (const Expression& operand : operands) {
    const bool is_numeric = operand.type->kind == Type::number || operand.type->kind == Type::vector;
    require(is_numeric && operand.type->count == result->count, "an operand has the wrong type");
  }
  const auto evaluate = [](const Operands& operands, WorkItem& item) {
    std::array<Word, 3> values{};
    for (std::size_t i = 0; i < operands.size(); ++i) values.at(i) = operands[i].value(item);
    return values;
  };
  if (result->kind == Type::number)
    return {result, [=, operands = std::move(operands), function = std::move(function)](WorkItem& item) {
              return std::apply(function, evaluate(operands, item));
            }};
  return computed(result, [=, operands = std::move(operands)](WorkItem& item, std::byte* bytes) {
    const std::array<Word, 3> vectors = evaluate(operands, item);
    for (std::size_t component = 0; component < result->count; ++component) {
      std::array<Word, 3> values{};
      for (std::size_t i = 0; i < operands.size(); ++i) {
        const Scalar scalar = operands[i].type->scalar;
        values[i] = load(bytes_of(vectors[i]) + component * scalar.size, scalar);
      }
      store(bytes + component * result->scalar.size, result->scalar, std::apply(function, values));
    }
  });
}

Expression binary(Operator op, Expression left, Expression right) {
  left = decayed(std::move(left));
  if (left.type->kind == Type::pointer) {
    require(op == Operator::add || op == Operator::subtract, "a pointer can only be moved");
    if (op == Operator::subtract) right = negated(converted(std::move(right), numeric_type(long_scalar)));
    return pointer_sum(std::move(left), std::move(right));
  }
  const bool shifts = op == Operator::shift_left || op == Operator::shift_right;
  const TypeRef type = balanced_type(left.type, shifts ? left.type : right.type);
  const Scalar scalar = type->scalar;
  left = converted(std::move(left), type);
  right = converted(std::move(right), type);
  if (type->kind == Type::number)
    return {is_comparison(op) ? numeric_type(int_scalar) : type,
            [=, a = std::move(left.value), b = std::move(right.value)](WorkItem& item) {
              return apply(op, scalar, a(item), b(item));
            }};
  // Where a comparison of vectors holds, all of the component's bits are set.
  const bool compares = is_comparison(op);
  const TypeRef result = compares ? numeric_type({Scalar::signed_integer, scalar.size}, type->count) : type;
  return componentwise(result, {std::move(left), std::move(right)}, [=](Word a, Word b, Word) {
    const Word value = apply(op, scalar, a, b);
    return compares ? -value : value;
  });
}

Expression negated(Expression operand) {
  // A product keeps the sign of a real's zero, where a difference would not.
  if (operand.type->scalar.kind == Scalar::real)
    return binary(Operator::multiply, literal(int_scalar, -1), std::move(operand));
  return binary(Operator::subtract, literal(int_scalar, 0), std::move(operand));
}

Expression conditional(Expression condition, Expression if_true, Expression if_false) {
  if_true = decayed(std::move(if_true));
  const TypeRef type = balanced_type(if_true.type, if_false.type);
  return {type, [holds = truth_of(std::move(condition)), a = converted(std::move(if_true), type).value,
                 b = converted(std::move(if_false), type).value](WorkItem& item) {
            return holds(item) ? a(item) : b(item);
          }};
}

Expression address_of(Expression operand) {
  require(operand.address != nullptr, "only an lvalue has an address");
  return {pointer_to(operand.type), std::move(operand.address)};
}

Expression dereferenced(Expression pointer) {
  pointer = decayed(std::move(pointer));
  require(pointer.type->kind == Type::pointer, "a pointer is needed");
  return lvalue(pointer.type->element, std::move(pointer.value));
}

Expression member(Expression whole, const std::string& name) {
  const TypeRef type = whole.type;
  if (type->kind == Type::vector) return swizzle(std::move(whole), name);
  const auto field = std::ranges::find(type->fields, name, &Field::name);
  require(field != type->fields.end(), "there is no field " + name);
  return part_at(std::move(whole), field->offset, field->type);
}

Expression assignment(const Expression& target, Expression source) {
  require(target.address != nullptr, "only an lvalue can be assigned to");
  const TypeRef type = target.type;
  return {type,
          [type, address = target.address, value = converted(std::move(source), type).value](WorkItem& item) {
            const Word result = value(item);
            std::byte* place = item.access(address(item), type->size, type->alignment);
            if (type->fits_a_word())
              store(place, type->scalar, result);
            else
              std::memmove(place, bytes_of(result), type->size);
            return result;
          }};
}

Expression zeroing(const Expression& target) {
  return {void_type(), [size = target.type->size, address = target.address](WorkItem& item) {
            std::memset(item.access(address(item), size, 1), 0, size);
            return Word{0};
          }};
}

Expression sequence(Operands steps) {
  if (steps.empty()) return literal(int_scalar, 0);
  if (steps.size() == 1) return std::move(steps[0]);
  const TypeRef type = steps.back().type;
  return {type, [steps = std::move(steps)](WorkItem& item) {
            Word last = 0;
            for (const Expression& step : steps) last = step.value(item);
            return last;
          }};
}

}  // namespace kl::test::oracle
