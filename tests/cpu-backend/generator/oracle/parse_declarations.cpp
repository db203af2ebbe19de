#include <set>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"
#include "tests/cpu-backend/generator/oracle/parser.h"

namespace kl::test::oracle {
namespace {

const std::set<std::string> qualifiers = {"const",    "volatile", "restrict", "global", "local",
                                          "constant", "private",  "kernel",   "static", "__attribute__"};

}  // namespace

Parser::Parser(const std::string& source, Machine& machine) : tokens_(source), machine_(machine) {
  // Fences order nothing here, so their flags need no values.
  scopes_.push_back({{"true", literal(int_scalar, 1)},
                     {"false", literal(int_scalar, 0)},
                     {"CLK_LOCAL_MEM_FENCE", literal(int_scalar, 0)},
                     {"CLK_GLOBAL_MEM_FENCE", literal(int_scalar, 0)}});
}

UserFunction Parser::parse_program() try {
  while (!tokens_.at_end()) {
    const bool is_typedef = tokens_.accept("typedef");
    const Specifiers specifiers = parse_specifiers();
    const Declarator declarator = parse_declarator(specifiers.type);
    if (is_typedef) {
      typedefs_[declarator.name] = declarator.type;
      tokens_.expect(";");
    } else if (tokens_.accept("(")) {
      parse_function(declarator);
    } else {
      evaluate_now(parse_variables({specifiers.type, Object::global_memory}, declarator));
    }
  }
  require(!functions_.empty(), "there is no kernel");
  return function_;
} catch (const InvalidKernel& error) {
  throw InvalidKernel("line " + std::to_string(tokens_.line()) + ": " + error.what());
}

bool Parser::starts_type(std::size_t ahead) const {
  const std::string& token = tokens_.peek(ahead);
  return qualifiers.contains(token) || typedefs_.contains(token) || builtin_type(token);
}

void Parser::skip_qualifiers(Object::Space& space) {
  while (qualifiers.contains(tokens_.peek())) {
    const std::string& qualifier = tokens_.take();
    if (qualifier == "local") space = Object::local_memory;
    if (qualifier != "__attribute__") continue;
    int depth = 0;
    do {
      const std::string& token = tokens_.take();
      depth += (token == "(") - (token == ")");
    } while (depth > 0);
  }
}

Parser::Specifiers Parser::parse_specifiers() {
  Specifiers specifiers;
  skip_qualifiers(specifiers.space);
  const std::string& name = tokens_.take();
  if (name == "struct")
    specifiers.type = parse_record();
  else
    specifiers.type = typedefs_.contains(name) ? typedefs_.at(name) : builtin_type(name);
  require(specifiers.type != nullptr, name + " is not a type");
  skip_qualifiers(specifiers.space);
  return specifiers;
}

TypeRef Parser::parse_record() {
  std::vector<Field> fields;
  tokens_.expect("{");
  while (!tokens_.accept("}")) {
    const TypeRef type = parse_specifiers().type;
    do {
      const Declarator field = parse_declarator(type);
      fields.push_back({field.name, field.type});
    } while (tokens_.accept(","));
    tokens_.expect(";");
  }
  return record_of(std::move(fields));
}

Parser::Declarator Parser::parse_declarator(TypeRef type) {
  Object::Space unused{};
  for (; tokens_.accept("*"); skip_qualifiers(unused)) type = pointer_to(type);
  if (tokens_.peek() == ")") return {type};
  const std::string name = tokens_.take();
  std::vector<std::size_t> extents;
  for (; tokens_.accept("["); tokens_.expect("]")) extents.push_back(evaluate_now(parse_assignment()));
  for (; !extents.empty(); extents.pop_back()) type = array_of(type, extents.back());
  skip_qualifiers(unused);
  return {type, name};
}

void Parser::parse_function(const Declarator& declarator) {
  function_ = {.entry = new_label(), .result = temporary(declarator.type)};
  place(function_.entry);
  scopes_.emplace_back();
  do {
    const Declarator parameter = parse_declarator(parse_specifiers().type);
    function_.parameters.push_back(scopes_.back()[parameter.name] = temporary(parameter.type));
  } while (tokens_.accept(","));
  tokens_.expect(")");
  tokens_.expect("{");
  parse_block();
  if (declarator.type->kind != Type::nothing)
    emit(Instruction::evaluate, [](WorkItem&) -> Word { throw InvalidKernel("a function returns nothing"); });
  emit(Instruction::leave);
  for (const auto& [name, label] : named_labels_)
    require(machine_.labels[label] < machine_.instructions.size(), "there is no label " + name);
  named_labels_.clear();
  scopes_.pop_back();
  functions_[declarator.name] = function_;
}

Expression Parser::parse_variables(const Specifiers& specifiers, Declarator declarator) {
  Operands initialisers;
  while (true) {
    // In `local int* p` it is the `int` that is local.
    const Object::Space space =
        declarator.type->kind == Type::pointer ? Object::private_memory : specifiers.space;
    const Expression variable = new_variable(machine_, space, declarator.type);
    scopes_.back()[declarator.name] = variable;
    if (tokens_.accept("=")) initialisers.push_back(parse_initialiser(variable));
    if (tokens_.accept(";")) return sequence(std::move(initialisers));
    tokens_.expect(",");
    declarator = parse_declarator(specifiers.type);
  }
}

Expression Parser::parse_initialiser(const Expression& target) {
  if (!tokens_.accept("{")) return assignment(target, parse_assignment());
  const Type& type = *target.type;
  Operands steps = {zeroing(target)};
  std::size_t index = 0;
  do {
    require(index < (type.kind == Type::array ? type.count : type.fields.size()), "too many initialisers");
    steps.push_back(parse_initialiser(
        type.kind == Type::array ? dereferenced(binary(Operator::add, target, literal(int_scalar, index)))
                                 : member(target, type.fields[index].name)));
    ++index;
  } while (tokens_.accept(","));
  tokens_.expect("}");
  return sequence(std::move(steps));
}

Word Parser::evaluate_now(const Expression& constant) {
  WorkItem item{.machine = &machine_, .frame = std::vector<std::byte>(machine_.frame_size)};
  return constant.value(item);
}

}  // namespace kl::test::oracle
