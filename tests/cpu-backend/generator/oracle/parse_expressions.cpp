#include <cctype>
#include <ranges>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"
#include "tests/cpu-backend/generator/oracle/parser.h"

namespace kl::test::oracle {
namespace {

struct Infix {
  int precedence;
  Operator op;  ///< unused for `&&` and `||`
};
const std::map<std::string, Infix> infixes = {
    {"*", {10, Operator::multiply}},
    {"/", {10, Operator::divide}},
    {"%", {10, Operator::remainder}},
    {"+", {9, Operator::add}},
    {"-", {9, Operator::subtract}},
    {"<<", {8, Operator::shift_left}},
    {">>", {8, Operator::shift_right}},
    {"<", {7, Operator::less}},
    {">", {7, Operator::greater}},
    {"<=", {7, Operator::at_most}},
    {">=", {7, Operator::at_least}},
    {"==", {6, Operator::equal}},
    {"!=", {6, Operator::unequal}},
    {"&", {5, Operator::bit_and}},
    {"^", {4, Operator::bit_xor}},
    {"|", {3, Operator::bit_or}},
    {"&&", {2, {}}},
    {"||", {1, {}}},
};

Expression integer(int value) {
  return literal(int_scalar, value);
}

Expression as_truth(Expression operand) {
  return {numeric_type(int_scalar), truth_of(std::move(operand))};
}

Expression number(const std::string& text) {
  if (text.find('.') != std::string::npos) {
    if (text.ends_with('f')) return literal(float_scalar, float_scalar.round(std::stof(text)));
    return literal(double_scalar, double_scalar.round(std::stod(text)));
  }
  std::size_t digits = 0;
  const Word value = std::stoull(text, &digits, 0);
  const bool is_unsigned = text.find_first_of("uU", digits) != std::string::npos;
  const bool is_long = text.find_first_of("lL", digits) != std::string::npos;
  const bool is_decimal = text[0] != '0';
  // The first type that the spelling allows and that holds the value.
  for (const Scalar type : {int_scalar, uint_scalar, long_scalar}) {
    const bool sign_allowed = type.kind == Scalar::signed_integer ? !is_unsigned : is_unsigned || !is_decimal;
    if (sign_allowed && (!is_long || type == long_scalar) && type.exact(type.wrap(value)) == Exact{value})
      return literal(type, value);
  }
  return literal(ulong_scalar, value);
}

}  // namespace

Expression Parser::temporary(const TypeRef& type) {
  return new_variable(machine_, Object::private_memory, type);
}

/// `target op= operand`, which finds its target once.
Expression Parser::update(Operator op, const Expression& target, Expression operand) {
  const Expression pointer = temporary(pointer_to(target.type));
  const Expression place = dereferenced(pointer);
  return sequence(
      {assignment(pointer, address_of(target)), assignment(place, binary(op, place, std::move(operand)))});
}

Expression Parser::parse_expression() {
  Operands steps;
  do steps.push_back(parse_assignment());
  while (tokens_.accept(","));
  return sequence(std::move(steps));
}

Expression Parser::parse_assignment() {
  Expression left = parse_binary(1);
  if (tokens_.accept("?")) {
    Expression if_true = parse_expression();
    tokens_.expect(":");
    return conditional(std::move(left), std::move(if_true), parse_assignment());
  }
  if (tokens_.accept("=")) return assignment(left, parse_assignment());
  const std::string& token = tokens_.peek();
  if (!token.ends_with('=')) return left;
  const Operator op = infixes.at(tokens_.take().substr(0, token.size() - 1)).op;
  return update(op, left, parse_assignment());
}

Expression Parser::parse_binary(int lowest_precedence) {
  Expression left = parse_unary();
  while (true) {
    const auto found = infixes.find(tokens_.peek());
    if (found == infixes.end() || found->second.precedence < lowest_precedence) return left;
    const std::string& symbol = tokens_.take();
    Expression right = parse_binary(found->second.precedence + 1);
    if (symbol == "&&")
      left = conditional(std::move(left), as_truth(std::move(right)), integer(0));
    else if (symbol == "||")
      left = conditional(std::move(left), integer(1), as_truth(std::move(right)));
    else
      left = binary(found->second.op, std::move(left), std::move(right));
  }
}

Expression Parser::parse_unary() {
  if (tokens_.accept("-")) return negated(parse_unary());
  if (tokens_.accept("~")) return binary(Operator::bit_xor, parse_unary(), integer(-1));
  if (tokens_.accept("!")) return binary(Operator::equal, parse_unary(), integer(0));
  if (tokens_.accept("&")) return address_of(parse_unary());
  if (tokens_.accept("*")) return dereferenced(parse_unary());
  if (tokens_.accept("++")) return update(Operator::add, parse_unary(), integer(1));
  if (tokens_.accept("--")) return update(Operator::subtract, parse_unary(), integer(1));
  if (tokens_.peek() != "(" || !starts_type(1)) return parse_postfix(parse_primary());

  tokens_.take();
  const TypeRef type = parse_declarator(parse_specifiers().type).type;
  tokens_.expect(")");
  const bool lists_components = type->kind == Type::vector && tokens_.peek() == "(" && !starts_type(1);
  return lists_components ? parse_postfix(vector_of(type, parse_arguments()))
                          : converted(parse_unary(), type);
}

Expression Parser::parse_postfix(Expression operand) {
  while (true) {
    if (tokens_.accept("[")) {
      operand = dereferenced(binary(Operator::add, std::move(operand), parse_expression()));
      tokens_.expect("]");
    } else if (tokens_.accept(".")) {
      operand = member(std::move(operand), tokens_.take());
    } else if (tokens_.accept("->")) {
      operand = member(dereferenced(std::move(operand)), tokens_.take());
    } else if (tokens_.peek() == "++" || tokens_.peek() == "--") {
      const Operator op = tokens_.take() == "++" ? Operator::add : Operator::subtract;
      const Expression pointer = temporary(pointer_to(operand.type)), old = temporary(operand.type);
      const Expression place = dereferenced(pointer);
      operand = sequence({assignment(pointer, address_of(operand)), assignment(old, place),
                          assignment(place, binary(op, old, integer(1))), old});
    } else {
      return operand;
    }
  }
}

Expression Parser::parse_primary() {
  const std::string& token = tokens_.take();
  if (token == "(") {
    Expression inner = parse_expression();
    tokens_.expect(")");
    return inner;
  }
  if (std::isdigit(token[0])) return number(token);
  if (functions_.contains(token)) return parse_call(functions_.at(token));
  if (tokens_.peek() == "(") return builtin_call(token, parse_arguments());
  for (const auto& scope : std::views::reverse(scopes_))
    if (const auto found = scope.find(token); found != scope.end()) return found->second;
  throw InvalidKernel(token + " is not declared");
}

Operands Parser::parse_arguments() {
  Operands arguments;
  tokens_.expect("(");
  do arguments.push_back(parse_assignment());
  while (tokens_.accept(","));
  tokens_.expect(")");
  return arguments;
}

/// Sets a function's parameters. All arguments are computed first, since one may call the same function.
Expression Parser::parse_passing(const UserFunction& function) {
  const Operands arguments = parse_arguments();
  require(arguments.size() == function.parameters.size(), "a call has the wrong number of arguments");
  Operands steps, copies;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Expression held = temporary(function.parameters[i].type);
    steps.push_back(assignment(held, arguments[i]));
    copies.push_back(assignment(function.parameters[i], held));
  }
  steps.push_back(sequence(std::move(copies)));
  return sequence(std::move(steps));
}

Expression Parser::parse_call(const UserFunction& function) {
  const Expression call = {void_type(), [entry = function.entry](WorkItem& item) {
                             item.call(entry);
                             return Word{0};
                           }};
  const Expression result = temporary(function.result.type);
  return sequence({parse_passing(function), call, assignment(result, function.result), result});
}

}  // namespace kl::test::oracle
