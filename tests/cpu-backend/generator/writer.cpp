#include "tests/cpu-backend/generator/writer.h"

#include <sstream>

namespace kl::test {
namespace {

using std::string;

constexpr IntegerType integer_types[] = {
    {"uint", "uint", "v0"},  {"uint", "uint", "v1"},   {"int", "uint", "i0"},   {"int", "uint", "i1"},
    {"uchar", "uint", "c0"}, {"char", "uint", "c1"},   {"short", "uint", "s0"}, {"ushort", "uint", "s1"},
    {"long", "ulong", "l0"}, {"ulong", "ulong", "l1"},
};
constexpr unsigned uint_types = 2;

}  // namespace

string Writer::expand(std::string_view pattern, const Place& place) {
  const string name = "t" + std::to_string(names_++);
  string text;
  for (std::size_t i = 0; i < pattern.size(); ++i)
    text += pattern[i] == '$' ? substitute(pattern[++i], place, name) : string(1, pattern[i]);
  return text;
}

/// An omitted part is still generated, so that the parts after it draw the same numbers.
template <class Generate>
string Writer::part(const string& stand_in, Generate generate) {
  const bool omitted = omitted_.contains(parts_++);
  const string text = generate();
  return omitted ? stand_in : text;
}

string Writer::statements(const Place& place, unsigned usual) {
  string text = "\n";
  for (unsigned count = (usual + 2) / 3 + below(usual); count > 0; --count)
    text += part("", [&] { return statement(place) + "\n"; });
  return text;
}

string Writer::any_of(const grammar::Patterns& patterns, const Place& place) {
  return expand(patterns[below(patterns.size())], place);
}

string Writer::substitute(char letter, Place place, const string& name) {
  switch (letter) {
    case 'T':
      return place.type.name;
    case 'U':
      return place.type.arithmetic;
    case 'v':
      return place.type.variable;
    case 'n':
      return name;
    case 'k':
      return std::to_string(1 + below(7));
    case 'K': {
      const std::uint64_t power_of_two = 1ULL << below(33);
      return std::to_string(static_cast<std::uint32_t>(one_in(2) ? random_() : power_of_two - below(2))) +
             "u";
    }
    case 'j':
      return counter(place.counters);
    case 'J':
      return counter(place.uniform_counters);
    case 'b':
    case 'B':
    case 'l':
    case 'L':
      return body(letter, std::move(place), name);
    case 'g':
    case 'G':
      return goto_graph(letter == 'G', std::move(place), name);
    default:
      return expression(letter, std::move(place));
  }
}

string Writer::counter(const std::vector<string>& counters) {
  return counters.empty() || one_in(4) ? std::to_string(below(8)) : counters[below(counters.size())];
}

string Writer::body(char letter, Place place, const string& name) {
  --place.nesting;
  place.together = letter == 'B' || letter == 'L';
  if (letter == 'b' && place.loop == Place::collective_loop) place.loop = Place::no_loop;
  if (letter == 'l' || letter == 'L') {
    place.loop = letter == 'l' ? Place::free_loop : Place::collective_loop;
    place.counters.push_back("(int)" + name);
    if (letter == 'L') place.uniform_counters.push_back(place.counters.back());
  }
  return statements(place, 2);
}

/// Each block stirs a state, on whose bits most branches turn, and uses up fuel, so that the walk ends.
string Writer::goto_graph(bool together, Place place, const string& name) {
  const unsigned blocks = 3 + below(5);
  const auto label = [&](unsigned block) { return name + "_" + std::to_string(block); };
  const string state = name + "_state", fuel = name + "_fuel", value = together ? "$u" : "$i";
  const auto branch = [&] {
    const string bit = "(" + state + " & " + std::to_string(1 << below(8)) + ")";
    const string test = !one_in(4) ? bit : together ? "($C)" : "($c)";
    return "if " + test + " goto " + label(below(blocks)) + "; ";
  };
  std::ostringstream graph;
  graph << "{ uint " << state << " = " << value << (together ? "" : " + id") << ", " << fuel << " = 8 + "
        << state << " % 13;\n";
  if (one_in(2)) graph << branch() << '\n';
  for (unsigned block = 0; block < blocks; ++block) {
    graph << label(block) << ": if (" << fuel << "-- == 0) goto " << label(blocks) << ";\n"
          << state << " = mixed(" << state << " + " << block << "); ";
    if (one_in(3)) graph << (together ? "{$B} " : "{$b} ");
    if (together && one_in(3)) graph << "SYNC; ";
    if (!one_in(5)) graph << branch();
    if (!one_in(4)) graph << "goto " << label(below(blocks)) << ';';
    graph << '\n';
  }
  graph << label(blocks) << ": v0 = v0 * 3 + " << state << "; }";
  // The blocks run many times, so what they hold stays shallow.
  --place.nesting;
  return expand(graph.str(), place);
}

string Writer::expression(char letter, Place place) {
  const bool leaf = place.depth-- <= 0 || one_in(style_.is_rich ? 4 : 2);
  place.uniform |= letter == 'u' || letter == 'C';
  if (letter == 'f')
    return part("1.0f",
                [&] { return any_of(leaf ? grammar::float_leaves : grammar::float_arithmetic, place); });
  if (letter == 'q')
    return part("q",
                [&] { return any_of(leaf ? grammar::vector_leaves : grammar::vector_arithmetic, place); });
  if (letter != 'e')
    place.type = integer_types[below(letter == 'i' || letter == 'u' ? uint_types : std::size(integer_types))];
  if (letter == 'c' || letter == 'C') return part("(a != 0)", [&] { return condition(place); });
  const string cast = "(" + string(place.type.name) + ")";
  return part(cast + "1",
              [&] { return leaf ? cast + "(" + integer_leaf(place) + ")" : integer_operation(place); });
}

string Writer::integer_leaf(const Place& place) {
  if (place.in_function) return any_of({"p", "r", "a", "$k", "$K", "in[p & 255]"}, place);
  const bool of_group = style_.uses_groups && one_in(4);
  if (place.uniform || one_in(5))
    return any_of(of_group ? grammar::uniform_group_leaves : grammar::uniform_leaves, place);
  if (one_in(3)) return integer_types[below(std::size(integer_types))].variable;
  if (of_group) return any_of(grammar::group_leaves, place);
  return any_of(richly(5) ? grammar::rich_leaves : grammar::leaves, place);
}

string Writer::integer_operation(const Place& place) {
  const bool reads_private = !place.uniform && !place.in_function && richly(6);
  return any_of(reads_private ? grammar::rich_arithmetic : grammar::arithmetic, place);
}

string Writer::condition(const Place& place) {
  if (place.depth < -1) return expand("($e < $e)", place);
  if (place.uniform && one_in(2)) return any_of(grammar::uniform_conditions, place);
  if (place.uniform || place.in_function || one_in(2)) return any_of(grammar::conditions, place);
  if (style_.uses_groups && one_in(2)) return any_of(grammar::group_conditions, place);
  return any_of(richly(4) ? grammar::rich_conditions : grammar::varying_conditions, place);
}

string Writer::statement(Place place) {
  place.type = integer_types[below(std::size(integer_types))];
  if (place.loop != Place::no_loop && one_in(6))
    return any_of(place.loop == Place::free_loop ? grammar::loop_exits : grammar::uniform_loop_exits, place);
  if (place.may_return && one_in(20)) return any_of(grammar::kernel_exits, place);

  const grammar::Theme& theme = *style_.themes[below(style_.themes.size())];
  if (place.nesting > 0 && place.together && !one_in(3))
    return any_of(theme.collective.empty() || one_in(2) ? grammar::collective : theme.collective, place);
  // A theme's statements may hold others, but no deeper than one level past the limit.
  if (place.nesting >= 0 && one_in(place.nesting > 0 ? 2 : 5)) return any_of(theme.statements, place);
  if (static_cast<int>(below(5)) < place.nesting)
    return any_of(richly(3) ? grammar::rich_control : grammar::control, place);
  return any_of(richly(2) ? grammar::rich_assignments : grammar::assignments, place);
}

}  // namespace kl::test
