#include "core/experiment/arithmetic.h"

#include <muParser.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <numbers>

#include "core/data/pattern.h"
#include "core/model/scalar_types.h"

namespace kl {
namespace {

/// A quiet NaN with a bit that arithmetic never sets.
constexpr std::uint64_t wide_tag = 0x7FFC'0000'0000'0000;
constexpr std::uint64_t index_mask = 0xFFFF'FFFF'FFFF;
thread_local std::vector<Exact> wide_integers;

bool is_safe(double value) {
  return std::abs(value) < largest_safe_integer;
}

bool is_64_bit_integer(Exact value) {
  return value == std::trunc(value) && std::abs(value) <= 0x1p64L;
}

/// Fractions are computed in doubles, so that they are the same on every machine.
template <auto Operation>
double binary(double a, double b) {
  if (is_safe(a) && is_safe(b)) {
    if (const auto result = static_cast<double>(Operation(a, b)); is_safe(result)) return result;
  }
  const Exact left = from_operand(a);
  const Exact right = from_operand(b);
  if (is_64_bit_integer(left) && is_64_bit_integer(right)) return to_operand(Operation(left, right));
  return static_cast<double>(Operation(static_cast<double>(left), static_cast<double>(right)));
}

template <double (*Function)(double)>
double real(double a) {
  return Function(static_cast<double>(from_operand(a)));
}

template <Exact (*Function)(Exact)>
double whole(double a) {
  return to_operand(Function(from_operand(a)));
}

template <auto Operation>
double bitwise(double a, double b) {
  const Exact left = from_operand(a);
  const Exact right = from_operand(b);
  const std::uint64_t bits = Operation(convert<std::uint64_t>(left), convert<std::uint64_t>(right));
  return left < 0 || right < 0 ? to_operand(static_cast<std::int64_t>(bits)) : to_operand(bits);
}

template <class Order>
double first_of(const double* operands, int count) {
  return *std::ranges::min_element(operands, operands + count, Order{}, from_operand);
}

// "n % wg == 0" must hold, and round_up() do nothing, for a local size of "auto", which is 0.
constexpr auto modulo = [](auto a, auto b) { return b == 0 ? 0 : std::fmod(a, b); };
constexpr auto round_up = [](auto a, auto b) { return b == 0 ? a : std::ceil(a / b) * b; };
constexpr auto floor_div = [](auto a, auto b) { return std::floor(a / b); };
constexpr auto ceil_div = [](auto a, auto b) { return std::ceil(a / b); };
constexpr auto power = [](auto a, auto b) { return std::pow(a, b); };
constexpr auto arc_tangent = [](auto a, auto b) { return std::atan2(a, b); };

int read_integer(const char* text, int* position, double* value) {
  const bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text + (hexadecimal ? 2 : 0), text + std::strlen(text), number, hexadecimal ? 16 : 10);
  if (error != std::errc{} || *end == '.' || *end == 'e' || *end == 'E') return 0;
  *position += static_cast<int>(end - text);
  *value = to_operand(number);
  return 1;
}

void define_operators(mu::Parser& parser) {
  parser.EnableBuiltInOprt(false);
  parser.DefineOprt("||", binary<std::logical_or{}>, mu::prLOR);
  parser.DefineOprt("&&", binary<std::logical_and{}>, mu::prLAND);
  parser.DefineOprt("==", binary<std::equal_to{}>, mu::prCMP);
  parser.DefineOprt("!=", binary<std::not_equal_to{}>, mu::prCMP);
  parser.DefineOprt("<", binary<std::less{}>, mu::prCMP);
  parser.DefineOprt("<=", binary<std::less_equal{}>, mu::prCMP);
  parser.DefineOprt(">", binary<std::greater{}>, mu::prCMP);
  parser.DefineOprt(">=", binary<std::greater_equal{}>, mu::prCMP);
  parser.DefineOprt("+", binary<std::plus{}>, mu::prADD_SUB);
  parser.DefineOprt("-", binary<std::minus{}>, mu::prADD_SUB);
  parser.DefineOprt("*", binary<std::multiplies{}>, mu::prMUL_DIV);
  parser.DefineOprt("/", binary<std::divides{}>, mu::prMUL_DIV);
  parser.DefineOprt("%", binary<modulo>, mu::prMUL_DIV);
  parser.DefineOprt("^", binary<power>, mu::prPOW, mu::oaRIGHT);
  parser.DefineInfixOprt("-", +[](double a) { return to_operand(-from_operand(a)); });
  parser.DefineInfixOprt("!", +[](double a) { return a == 0 ? 1.0 : 0.0; });
}

void define_functions(mu::Parser& parser) {
  parser.ClearFun();
  const std::initializer_list<std::pair<const char*, double (*)(double)>> unary{
      {"abs", whole<std::fabs>},
      {"floor", whole<std::floor>},
      {"ceil", whole<std::ceil>},
      {"round", whole<std::round>},
      {"sqrt", real<std::sqrt>},
      {"exp", real<std::exp>},
      {"log", real<std::log>},
      {"log2", real<std::log2>},
      {"log10", real<std::log10>},
      {"sin", real<std::sin>},
      {"cos", real<std::cos>},
      {"tan", real<std::tan>},
      {"hash", [](double i) { return random_fraction(0, convert<std::uint64_t>(from_operand(i))); }}};
  const std::initializer_list<std::pair<const char*, double (*)(double, double)>> of_two{
      {"atan2", binary<arc_tangent>},     {"pow", binary<power>},
      {"div", binary<floor_div>},         {"ceil_div", binary<ceil_div>},
      {"round_up", binary<round_up>},     {"bit_and", bitwise<std::bit_and{}>},
      {"bit_or", bitwise<std::bit_or{}>}, {"bit_xor", bitwise<std::bit_xor{}>}};
  for (const auto& [name, function] : unary) parser.DefineFun(name, function);
  for (const auto& [name, function] : of_two) parser.DefineFun(name, function);
  parser.DefineFun("min", first_of<std::less<>>);
  parser.DefineFun("max", first_of<std::greater<>>);
}

}  // namespace

void define_arithmetic(mu::Parser& parser) {
  // The optimiser would fold constants into operands that end too soon.
  parser.EnableOptimizer(false);
  parser.AddValIdent(read_integer);
  parser.DefineConst("_pi", std::numbers::pi);
  define_operators(parser);
  define_functions(parser);
}

double to_operand(Exact value) {
  const auto rounded = static_cast<double>(value);
  if (rounded == value || !is_64_bit_integer(value)) return rounded;
  wide_integers.push_back(value);
  return std::bit_cast<double>(wide_tag | (wide_integers.size() - 1));
}

Exact from_operand(double operand) {
  const auto bits = std::bit_cast<std::uint64_t>(operand);
  return (bits & ~index_mask) == wide_tag ? wide_integers.at(bits & index_mask) : operand;
}

OperandScope::OperandScope() : size_(wide_integers.size()) {}

OperandScope::~OperandScope() {
  wide_integers.resize(size_);
}

}  // namespace kl
