#pragma once

#include <map>
#include <optional>

#include "tests/cpu-backend/generator/oracle/expressions.h"
#include "tests/cpu-backend/generator/oracle/tokens.h"

namespace kl::test::oracle {

struct UserFunction {
  std::size_t entry = 0;  ///< a label
  Operands parameters;
  Expression result;  ///< the variable that `return` sets
};

/// Translates a source into a machine's instructions, in one pass. It trusts that the source is valid OpenCL
/// C wherever that saves work, and throws `InvalidKernel` for what it does not understand.
class Parser {
public:
  Parser(const std::string& source, Machine& machine);
  /// Returns the last function, which is the kernel.
  UserFunction parse_program();

private:
  // parse_declarations.cpp
  struct Specifiers {
    TypeRef type;
    Object::Space space = Object::private_memory;
  };
  struct Declarator {
    TypeRef type;
    std::string name;  ///< empty in a cast
  };
  bool starts_type(std::size_t ahead = 0) const;
  void skip_qualifiers(Object::Space& space);
  Specifiers parse_specifiers();
  TypeRef parse_record();
  Declarator parse_declarator(TypeRef type);
  void parse_function(const Declarator& declarator);
  /// Returns the code that initialises the variables, of which the first has been read.
  Expression parse_variables(const Specifiers& specifiers, Declarator declarator);
  Expression parse_initialiser(const Expression& target);
  Word evaluate_now(const Expression& constant);

  // parse_statements.cpp
  std::size_t new_label();
  void place(std::size_t label);
  std::size_t named_label(const std::string& name);
  void emit(Instruction::Kind kind, Code code = {}, std::size_t label = 0);
  void jump(std::optional<std::size_t> label);
  void parse_statement();
  void parse_simple_statement();
  void parse_block();
  Code parse_condition();
  void parse_if();
  void parse_loop_body(std::size_t on_break, std::size_t on_continue);
  void parse_while();
  void parse_do();
  void parse_for();
  void parse_switch();
  void parse_case(bool is_default);

  // parse_expressions.cpp
  Expression parse_expression();
  Expression parse_assignment();
  Expression parse_binary(int lowest_precedence);
  Expression parse_unary();
  Expression parse_postfix(Expression operand);
  Expression parse_primary();
  Operands parse_arguments();
  Expression parse_passing(const UserFunction& function);
  Expression parse_call(const UserFunction& function);
  Expression update(Operator op, const Expression& target, Expression operand);
  Expression temporary(const TypeRef& type);

  struct Switch {
    Expression selector;
    std::vector<std::pair<Code, std::size_t>> cases;
    std::size_t fallback;
  };

  Tokens tokens_;
  Machine& machine_;
  std::map<std::string, TypeRef> typedefs_;
  std::map<std::string, UserFunction> functions_;
  std::vector<std::map<std::string, Expression>> scopes_;
  UserFunction function_;
  std::map<std::string, std::size_t> named_labels_;
  std::optional<std::size_t> on_break_, on_continue_;
  std::vector<Switch> switches_;
};

}  // namespace kl::test::oracle
