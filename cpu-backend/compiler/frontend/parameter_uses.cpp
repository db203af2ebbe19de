#include "cpu-backend/compiler/frontend/parameter_uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <clang/Lex/Lexer.h>

#include <map>
#include <set>
#include <vector>

namespace kl::cpu {
namespace {

namespace json = llvm::json;
using Parameters = std::set<unsigned>;

/// Bits 0 to 2 stand for the work-item's place in each dimension.
using Axes = unsigned;
constexpr Axes item_axes = 7;
constexpr Axes loop_counter = 8;

/// Enough for a value to reach its uses through a few calls and loop edges.
constexpr int passes = 5;
/// No record that one work-item owns is larger; `x *= 2` in a loop would otherwise grow with every pass.
constexpr std::uint64_t largest_step = 512;

/// A parameter as the factor of a position.
struct Scale {
  Axes axes = 0;
  std::uint64_t unit = 0;  ///< The bytes that it counts, once it has been added to a pointer.
};

/// A constant that multiplies an id, and the macro that is all of its text, if one is.
struct Factor {
  std::uint64_t value = 0;
  std::string macro;

  json::Object describe() const { return json::Object{{"value", value}, {"macro", macro}}; }
};

/// What a value was computed from.
struct Origin {
  Axes axes = 0;
  Parameters scalars;
  Parameters loaded;    ///< Read from these buffers.
  Parameters pointers;  ///< Points into these.
  std::map<unsigned, Scale> scales;
  /// How much it grows from one work-item to the next in dimension 0: in bytes, for a pointer.
  std::uint64_t step = 0;
  bool counts_groups = false;
  Factor per_item;  ///< Of a global id.

  Origin& operator|=(const Origin& other) {
    axes |= other.axes;
    scalars.insert(other.scalars.begin(), other.scalars.end());
    loaded.insert(other.loaded.begin(), other.loaded.end());
    pointers.insert(other.pointers.begin(), other.pointers.end());
    for (const auto& [parameter, scale] : other.scales) {
      scales[parameter].axes |= scale.axes;
      scales[parameter].unit = std::max(scales[parameter].unit, scale.unit);
    }
    step = std::max(step, other.step);
    counts_groups |= other.counts_groups;
    if (per_item.value == 0) per_item = other.per_item;
    return *this;
  }
};

struct Use {
  std::set<std::string> roles;
  Axes bounds = 0;
  Axes scales = 0;
  std::uint64_t step = 0;
  std::string accessed_as;
  Factor per_item;
};

json::Array dimensions_in(Axes axes) {
  json::Array dimensions;
  for (int dimension = 0; dimension < 3; ++dimension) {
    if (axes & (1U << dimension)) dimensions.push_back(dimension);
  }
  return dimensions;
}

class Flow {
public:
  explicit Flow(const clang::FunctionDecl& kernel)
      : kernel_(kernel), ast_(kernel.getASTContext()), uses_(kernel.getNumParams()), functions_{&kernel} {
    for (unsigned i = 0; i < kernel.getNumParams(); ++i) {
      const clang::ParmVarDecl* parameter = kernel.getParamDecl(i);
      const clang::QualType type = parameter->getType();
      if (type->isPointerType() || type->isImageType()) variables_[parameter].pointers = {i};
      if (type->isIntegerType()) variables_[parameter].scalars = {i};
    }
    for (int pass = 0; pass < passes; ++pass) {
      // Calls add to the list.
      for (std::size_t next = 0; next < functions_.size();) {
        function_ = functions_[next++];
        follow(function_->getBody());
      }
    }
  }

  json::Array describe() const {
    json::Array all;
    for (unsigned i = 0; i < uses_.size(); ++i) {
      const Use& use = uses_[i];
      all.push_back(json::Object{{"name", kernel_.getParamDecl(i)->getNameAsString()},
                                 {"roles", json::Array(use.roles)},
                                 {"bounds", dimensions_in(use.bounds)},
                                 {"scales", dimensions_in(use.scales)},
                                 {"step", use.step},
                                 {"accessed_as", use.accessed_as},
                                 {"per_item", use.per_item.describe()}});
    }
    return all;
  }

  json::Array describe_groups() {
    if (const auto* required = kernel_.getAttr<clang::ReqdWorkGroupSizeAttr>())
      groups_ = {factor_in(*required->getXDim()), factor_in(*required->getYDim()),
                 factor_in(*required->getZDim())};
    json::Array all;
    for (const Factor& group : groups_) all.push_back(group.describe());
    return all;
  }

private:
  void give_role(const Parameters& parameters, const char* role) {
    for (const unsigned parameter : parameters) uses_[parameter].roles.insert(role);
  }

  std::uint64_t size_of(clang::QualType type) const {
    const bool has_size = !type.isNull() && !type->containsErrors() && !type->isIncompleteType() &&
                          !type->isDependentType() && type->isConstantSizeType() &&
                          !(type->getAsRecordDecl() && type->getAsRecordDecl()->isInvalidDecl());
    return has_size ? std::max<std::int64_t>(1, ast_.getTypeSizeInChars(type).getQuantity()) : 1;
  }

  Origin follow(const clang::Stmt* statement) {
    if (!statement) return {};
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(statement)) return variables_[name->getDecl()];
    if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement)) return {};
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) return follow_call(*call);
    if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(statement))
      return follow_binary(*operation);
    if (const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(statement)) return follow_lane(*lane);
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
      if (const std::optional<Origin> value = follow_memory(*expression)) return *value;
    }
    if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(statement)) {
      follow(choice->getCond());
      return follow(choice->getTrueExpr()) |= follow(choice->getFalseExpr());
    }
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration))
          assign(variable, follow(variable->getInit()));
      }
      return {};
    }
    if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(statement))
      assign(function_, follow(exit->getRetValue()));
    if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(statement)) {
      follow(loop->getInit());
      follow_loop_test(loop->getCond(), llvm::isa_and_nonnull<clang::UnaryOperator>(loop->getInc()));
    }
    if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(statement))
      follow_loop_test(loop->getCond(), false);
    Origin all;
    for (const clang::Stmt* child : statement->children()) all |= follow(child);
    return llvm::isa<clang::Expr>(statement) ? all : Origin{};
  }

  void assign(const clang::Decl* variable, const Origin& value) { variables_[variable] |= value; }

  /// An element of a work-item's own array, which is followed as one variable.
  static const clang::ArraySubscriptExpr* as_private_element(const clang::Expr* expression) {
    const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expression);
    const clang::QualType array =
        element ? element->getBase()->IgnoreParenImpCasts()->getType() : clang::QualType();
    return element && array->isArrayType() && array.getAddressSpace() == clang::LangAS::opencl_private
               ? element
               : nullptr;
  }

  /// The variable of `v`, `v.x`, `v.member` or `v[i]`.
  static const clang::Decl* variable_of(const clang::Expr* target) {
    target = target->IgnoreParenImpCasts();
    if (const auto* element = as_private_element(target)) return variable_of(element->getBase());
    if (const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(target))
      return variable_of(lane->getBase());
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(target))
      return member->isArrow() ? nullptr : variable_of(member->getBase());
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(target);
    return name ? name->getDecl() : nullptr;
  }

  /// Lane k of a vector that was made of the ids is taken to be id k.
  Origin follow_lane(const clang::ExtVectorElementExpr& lane) {
    Origin value = follow(lane.getBase());
    llvm::SmallVector<std::uint32_t> lanes;
    lane.getEncodedElementAccess(lanes);
    if (lanes.size() == 1 && lanes[0] < 3 && (value.axes & (1U << lanes[0]))) {
      value.axes = 1U << lanes[0];
      if (lanes[0] != 0) value.step = 0;
    }
    return value;
  }

  Origin advanced(Origin pointer, Origin index, std::uint64_t element_bytes) {
    if (!pointer.pointers.empty()) {
      give_role(index.loaded, "indices");
      give_role(index.scalars, "in_index");
    }
    index.step = std::min(index.step * element_bytes, largest_step);
    for (auto& [parameter, scale] : index.scales) scale.unit = element_bytes;
    return pointer |= index;
  }

  /// Where an expression lies, if that is behind a pointer.
  std::optional<Origin> address_of(const clang::Expr& whole) {
    const clang::Expr* place = whole.IgnoreParens();
    if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(place))
      return advanced(follow(element->getBase()), follow(element->getIdx()), size_of(element->getType()));
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(place))
      return member->isArrow() ? follow(member->getBase()) : address_of(*member->getBase());
    if (const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(place))
      return address_of(*lane->getBase());
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(place);
    if (unary && unary->getOpcode() == clang::UO_Deref) return follow(unary->getSubExpr());
    return std::nullopt;
  }

  /// A read, an increment or the taking of an address.
  std::optional<Origin> follow_memory(const clang::Expr& expression) {
    if (const auto* element = as_private_element(&expression)) {
      follow(element->getIdx());
      return follow(element->getBase());
    }
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression);
    if (unary && unary->getOpcode() == clang::UO_AddrOf) return address_of(*unary->getSubExpr());
    const bool increments = unary && unary->isIncrementDecrementOp();
    std::optional<Origin> address = address_of(increments ? *unary->getSubExpr() : expression);
    if (!address || expression.getType()->isArrayType()) return address;
    if (increments) access(*address, expression.getType(), "written");
    return access(*address, expression.getType(), "read");
  }

  /// Returns the value that is there.
  Origin access(const Origin& address, clang::QualType type, const char* role) {
    give_role(address.pointers, role);
    if (const auto* vector = type->getAs<clang::VectorType>()) type = vector->getElementType();
    for (const unsigned buffer : address.pointers) {
      Use& use = uses_[buffer];
      use.step = std::max(use.step, address.step);
      if (!address.loaded.empty()) use.roles.insert("gathered");
      if (type->isRealFloatingType())
        use.accessed_as = type->isHalfType() ? "half" : size_of(type) == 4 ? "float" : "double";
      for (const auto& [parameter, scale] : address.scales) {
        if (scale.unit == 0) continue;
        use.roles.insert("rows");
        uses_[parameter].roles.insert("pitch");
        uses_[parameter].scales |= scale.axes;
        uses_[parameter].step = std::max(uses_[parameter].step, (address.step + scale.unit - 1) / scale.unit);
      }
    }
    return {.loaded = address.pointers};
  }

  std::optional<std::uint64_t> constant_in(const clang::Expr& expression) const {
    clang::Expr::EvalResult result;
    if (expression.containsErrors() || !expression.EvaluateAsInt(result, ast_)) return std::nullopt;
    return result.Val.getInt().abs().getLimitedValue(largest_step);
  }

  Factor factor_in(const clang::Expr& expression) const {
    const clang::SourceManager& sources = ast_.getSourceManager();
    const clang::Expr* inner = expression.IgnoreParenCasts();
    const bool is_macro = llvm::isa<clang::IntegerLiteral>(inner) && inner->getBeginLoc().isMacroID();
    return {constant_in(expression).value_or(0),
            is_macro
                ? clang::Lexer::getImmediateMacroName(inner->getBeginLoc(), sources, ast_.getLangOpts()).str()
                : ""};
  }

  Origin product(const clang::Expr& left, const clang::Expr& right) {
    const Origin first = follow(&left);
    const Origin second = follow(&right);
    Origin value = Origin(first) |= second;
    const auto scale = [&](const Origin& position, const Origin& factor, const clang::Expr& spelling) {
      if (position.axes == 0 || factor.axes != 0) return;
      for (const unsigned parameter : factor.scalars) value.scales[parameter].axes |= position.axes;
      if (llvm::has_single_bit(position.axes) && (position.axes & item_axes)) {
        Factor& known =
            position.counts_groups ? groups_.at(llvm::countr_zero(position.axes)) : value.per_item;
        if (known.value == 0) known = factor_in(spelling);
      }
      if (position.step > 0)
        value.step = std::min(position.step * constant_in(spelling).value_or(1), largest_step);
    };
    scale(first, second, right);
    scale(second, first, left);
    return value;
  }

  void compare(const Origin& position, const Origin& limit) {
    const Axes axes = position.axes & item_axes;
    if (axes == 0 || limit.axes != 0 || limit.scalars.empty() || !position.loaded.empty()) return;
    give_role(limit.scalars, limit.scalars.size() == 1 ? "bound" : "part_of_bound");
    // A position that mixes dimensions says less than a comparison of one alone.
    const bool is_one_axis = (axes & (axes - 1)) == 0;
    for (const unsigned parameter : limit.scalars) {
      if (llvm::has_single_bit(axes) && limit.scalars.size() == 1 && uses_[parameter].per_item.value == 0)
        uses_[parameter].per_item = position.per_item;
      Axes& bounds = uses_[parameter].bounds;
      if (bounds == 0 || (is_one_axis && (bounds & (bounds - 1)) != 0)) bounds = axes;
    }
    for (const auto& [parameter, scale] : position.scales) {
      if (is_one_axis && (scale.axes & item_axes) && !limit.scalars.contains(parameter))
        uses_[parameter].roles.insert("per_item");
    }
  }

  void follow_loop_test(const clang::Expr* test, bool counts_by_one) {
    const auto* comparison =
        test ? llvm::dyn_cast<clang::BinaryOperator>(test->IgnoreParenImpCasts()) : nullptr;
    if (!comparison) return;
    if (comparison->isLogicalOp()) {
      follow_loop_test(comparison->getLHS(), counts_by_one);
      follow_loop_test(comparison->getRHS(), counts_by_one);
    }
    const clang::Decl* counter = comparison->isComparisonOp() ? variable_of(comparison->getLHS()) : nullptr;
    if (!counter || llvm::isa<clang::ParmVarDecl>(counter)) return;
    assign(counter, {.axes = loop_counter});
    const Origin start = follow(comparison->getLHS());
    const Origin end = follow(comparison->getRHS());
    // Work-items that stride from their ids to one end share the passes, so the end multiplies no work.
    const bool is_shared = (start.axes & item_axes) != 0 && (end.axes & item_axes) == 0 && !counts_by_one;
    if (!is_shared) give_role(end.scalars, "loop_bound");
    if (end.loaded.empty()) return;
    give_role(start.loaded, "loop_starts");
    const bool adds_to_start =
        std::ranges::any_of(start.loaded, [&](unsigned buffer) { return end.loaded.contains(buffer); });
    give_role(end.loaded, start.loaded.empty() || adds_to_start ? "loop_lengths" : "loop_ends");
  }

  Origin follow_binary(const clang::BinaryOperator& operation) {
    const clang::Expr& left = *operation.getLHS();
    const clang::Expr& right = *operation.getRHS();
    if (operation.getOpcode() == clang::BO_Assign) return store(left, follow(&right));
    const bool updates = operation.isCompoundAssignmentOp();
    const Origin value =
        combine(updates ? clang::BinaryOperator::getOpForCompoundAssignment(operation.getOpcode())
                        : operation.getOpcode(),
                left, right);
    return updates ? store(left, value) : value;
  }

  Origin store(const clang::Expr& target, const Origin& value) {
    if (const auto* element = as_private_element(target.IgnoreParens())) follow(element->getIdx());
    if (const clang::Decl* variable = variable_of(&target)) {
      assign(variable, value);
    } else if (const std::optional<Origin> address = address_of(target)) {
      access(*address, target.getType(), "written");
    }
    return value;
  }

  Origin combine(clang::BinaryOperatorKind kind, const clang::Expr& left, const clang::Expr& right) {
    if (kind == clang::BO_Mul) return product(left, right);
    Origin first = follow(&left);
    const Origin second = follow(&right);
    if (clang::BinaryOperator::isRelationalOp(kind)) {
      compare(first, second);
      compare(second, first);
    }
    if (clang::BinaryOperator::isComparisonOp(kind) || clang::BinaryOperator::isLogicalOp(kind)) return {};
    if (left.getType()->isPointerType() && right.getType()->isIntegerType())
      return advanced(first, second, size_of(left.getType()->getPointeeType()));
    if (kind == clang::BO_Div || kind == clang::BO_Rem) {
      give_role(second.scalars, "divisor");
      first.step = std::min<std::uint64_t>(first.step, 1);
      return first;
    }
    if (kind == clang::BO_Shl || kind == clang::BO_Shr) {
      give_role(second.scalars, "shift");
      const std::uint64_t places = std::min<std::uint64_t>(constant_in(right).value_or(0), 16);
      first.step =
          std::min(kind == clang::BO_Shl ? first.step << places : first.step >> places, largest_step);
      return first;
    }
    return first |= second;
  }

  Origin follow_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    const clang::FunctionDecl* definition = nullptr;
    if (!callee || !callee->getIdentifier()) return {};
    if (!callee->hasBody(definition)) return follow_builtin(callee->getName(), call);
    if (!llvm::is_contained(functions_, definition)) functions_.push_back(definition);
    for (unsigned i = 0; i < std::min(call.getNumArgs(), definition->getNumParams()); ++i)
      assign(definition->getParamDecl(i), follow(call.getArg(i)));
    return variables_[definition];
  }

  Origin follow_builtin(llvm::StringRef name, const clang::CallExpr& call) {
    const unsigned count = call.getNumArgs();
    if (count == 1 && (name == "get_global_id" || name == "get_group_id")) {
      const std::uint64_t dimension = constant_in(*call.getArg(0)).value_or(0) % 3;
      return {.axes = 1U << dimension,
              .step = dimension == 0 && name == "get_global_id" ? 1U : 0U,
              .counts_groups = name == "get_group_id"};
    }
    if (name.starts_with("get_")) return {};
    if ((name == "mul24" && count == 2) || (name == "mad24" && count == 3))
      return product(*call.getArg(0), *call.getArg(1)) |= follow(count == 3 ? call.getArg(2) : nullptr);
    std::vector<Origin> arguments;
    arguments.reserve(count);
    for (const clang::Expr* argument : call.arguments()) arguments.push_back(follow(argument));
    if ((name == "min" && count == 2) || (name == "clamp" && count == 3)) {
      compare(arguments.front(), arguments.back());
      compare(arguments.back(), arguments.front());
    }
    Origin value;
    for (unsigned i = 0; i < count; ++i) {
      const clang::QualType type = call.getArg(i)->getType();
      if (arguments[i].pointers.empty()) continue;
      const clang::QualType element = type->isPointerType() ? type->getPointeeType() : type;
      if (i > 0 && (name.starts_with("vload") || name.starts_with("vstore"))) {
        unsigned lanes = 1;
        name.drop_until(llvm::isDigit).consumeInteger(10, lanes);
        arguments[i] = advanced(arguments[i], arguments[i - 1], lanes * size_of(element));
      }
      const bool writes = name.starts_with("vstore") || name.starts_with("atom") ||
                          name.starts_with("write_image") || (name.starts_with("async") && i == 0);
      value |= access(arguments[i], element, writes ? "written" : "read");
    }
    if (!value.loaded.empty()) return value;
    for (const Origin& argument : arguments) value |= argument;
    return value;
  }

  const clang::FunctionDecl& kernel_;
  const clang::ASTContext& ast_;
  std::vector<Use> uses_;
  std::array<Factor, 3> groups_;
  std::vector<const clang::FunctionDecl*> functions_;
  const clang::FunctionDecl* function_ = nullptr;
  std::map<const clang::Decl*, Origin> variables_;  ///< A function's entry is what it returns.
};

}  // namespace

ParameterUses parameter_uses(const clang::FunctionDecl& kernel) {
  Flow flow(kernel);
  return {flow.describe(), flow.describe_groups()};
}

}  // namespace kl::cpu
