#include <limits>
#include <utility>

#include "tests/cpu-backend/generator/oracle/parser.h"

namespace kl::test::oracle {

std::size_t Parser::new_label() {
  machine_.labels.push_back(std::numeric_limits<std::size_t>::max());
  return machine_.labels.size() - 1;
}

void Parser::place(std::size_t label) {
  machine_.labels[label] = machine_.instructions.size();
}

std::size_t Parser::named_label(const std::string& name) {
  if (!named_labels_.contains(name)) named_labels_[name] = new_label();
  return named_labels_[name];
}

void Parser::emit(Instruction::Kind kind, Code code, std::size_t label) {
  machine_.instructions.push_back({kind, std::move(code), label, tokens_.line()});
}

void Parser::jump(std::optional<std::size_t> label) {
  require(label.has_value(), "break or continue is outside a loop");
  emit(Instruction::jump, {}, *label);
}

void Parser::parse_statement() {
  if (tokens_.accept("{")) return parse_block();
  if (tokens_.accept("if")) return parse_if();
  if (tokens_.accept("while")) return parse_while();
  if (tokens_.accept("do")) return parse_do();
  if (tokens_.accept("for")) return parse_for();
  if (tokens_.accept("switch")) return parse_switch();
  if (tokens_.accept("case")) return parse_case(false);
  if (tokens_.accept("default")) return parse_case(true);
  if (tokens_.peek(1) == ":") {
    place(named_label(tokens_.take()));
    tokens_.take();
    return parse_statement();
  }
  parse_simple_statement();
}

/// One that holds no other.
void Parser::parse_simple_statement() {
  if (starts_type()) {
    const Specifiers specifiers = parse_specifiers();
    return emit(Instruction::evaluate, parse_variables(specifiers, parse_declarator(specifiers.type)).value);
  }
  const auto callee = functions_.find(tokens_.peek());
  if (tokens_.accept("goto")) {
    jump(named_label(tokens_.take()));
  } else if (tokens_.accept("break")) {
    jump(on_break_);
  } else if (tokens_.accept("continue")) {
    jump(on_continue_);
  } else if (tokens_.accept("return")) {
    if (function_.result.type->kind != Type::nothing)
      emit(Instruction::evaluate, assignment(function_.result, parse_expression()).value);
    emit(Instruction::leave);
  } else if (tokens_.accept("barrier")) {
    parse_arguments();
    emit(Instruction::barrier);
  } else if (callee != functions_.end() && callee->second.result.type->kind == Type::nothing) {
    tokens_.take();
    emit(Instruction::evaluate, parse_passing(callee->second).value);
    emit(Instruction::call, {}, callee->second.entry);
  } else if (tokens_.peek() != ";") {
    emit(Instruction::evaluate, parse_expression().value);
  }
  tokens_.expect(";");
}

void Parser::parse_block() {
  scopes_.emplace_back();
  while (!tokens_.accept("}")) parse_statement();
  scopes_.pop_back();
}

Code Parser::parse_condition() {
  tokens_.expect("(");
  Code condition = truth_of(parse_expression());
  tokens_.expect(")");
  return condition;
}

void Parser::parse_if() {
  const std::size_t otherwise = new_label(), end = new_label();
  emit(Instruction::jump_unless, parse_condition(), otherwise);
  parse_statement();
  const bool has_else = tokens_.accept("else");
  if (has_else) jump(end);
  place(otherwise);
  if (has_else) parse_statement();
  place(end);
}

void Parser::parse_loop_body(std::size_t on_break, std::size_t on_continue) {
  const auto outer_break = std::exchange(on_break_, on_break);
  const auto outer_continue = std::exchange(on_continue_, on_continue);
  parse_statement();
  on_break_ = outer_break;
  on_continue_ = outer_continue;
}

void Parser::parse_while() {
  const std::size_t start = new_label(), end = new_label();
  place(start);
  emit(Instruction::jump_unless, parse_condition(), end);
  parse_loop_body(end, start);
  jump(start);
  place(end);
}

void Parser::parse_do() {
  const std::size_t start = new_label(), test = new_label(), end = new_label();
  place(start);
  parse_loop_body(end, test);
  place(test);
  tokens_.expect("while");
  emit(Instruction::jump_if, parse_condition(), start);
  tokens_.expect(";");
  place(end);
}

void Parser::parse_for() {
  const std::size_t start = new_label(), next = new_label(), end = new_label();
  scopes_.emplace_back();
  tokens_.expect("(");
  parse_simple_statement();
  place(start);
  if (tokens_.peek() != ";") emit(Instruction::jump_unless, truth_of(parse_expression()), end);
  tokens_.expect(";");
  Expression step = tokens_.peek() == ")" ? sequence({}) : parse_expression();
  tokens_.expect(")");
  parse_loop_body(end, next);
  place(next);
  emit(Instruction::evaluate, std::move(step.value));
  jump(start);
  place(end);
  scopes_.pop_back();
}

/// The tests follow the body, where all the cases are known.
void Parser::parse_switch() {
  const std::size_t tests = new_label(), end = new_label();
  tokens_.expect("(");
  const Expression value = parse_expression();
  tokens_.expect(")");
  switches_.push_back({.selector = temporary(value.type), .fallback = end});
  emit(Instruction::evaluate, assignment(switches_.back().selector, value).value);
  jump(tests);
  const auto outer_break = std::exchange(on_break_, end);
  parse_statement();
  on_break_ = outer_break;
  jump(end);
  place(tests);
  for (const auto& [matches, label] : switches_.back().cases) emit(Instruction::jump_if, matches, label);
  jump(switches_.back().fallback);
  switches_.pop_back();
  place(end);
}

void Parser::parse_case(bool is_default) {
  require(!switches_.empty(), "a case is outside a switch");
  Switch& open = switches_.back();
  const std::size_t label = new_label();
  if (is_default)
    open.fallback = label;
  else
    open.cases.emplace_back(binary(Operator::equal, open.selector, parse_assignment()).value, label);
  tokens_.expect(":");
  place(label);
  parse_statement();
}

}  // namespace kl::test::oracle
