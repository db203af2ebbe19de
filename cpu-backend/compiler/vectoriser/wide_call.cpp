#include "cpu-backend/compiler/vectoriser/wide_call.h"

#include <llvm/ADT/StringExtras.h>

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/vectoriser/linearise.h"

using namespace llvm;

namespace kl::cpu {
namespace {

// A wide form is named `SUBROUTINE.PATTERN`, where the pattern has a letter for each parameter. Its own first
// parameter has a bit for each lane that is on, and is as wide as its vectors.
constexpr char uniform = 'u';  ///< or, for a work-item's own memory, a word further in each lane
constexpr char varying = 'v';
constexpr char unused = '_';

char letter_for(const WideBuilder& b, const Argument& parameter, const Value* operand) {
  if (parameter.use_empty()) return unused;
  if (is_own_memory(parameter)) return b.shapes.stride(operand).is(shared_word) ? uniform : varying;
  return !is_piece(parameter) && b.shapes.is_uniform(operand) ? uniform : varying;
}

/// Masks have no place of their own in every instruction set's calling convention.
bool is_mask(const Type* type) {
  return type->isVectorTy() && type->isIntOrIntVectorTy(1);
}

void define(Function& wide, const LaunchContext& context) {
  const auto [name, pattern] = wide.getName().rsplit('.');
  Function& subroutine = *wide.getParent()->getFunction(name);
  const StringRef letters = pattern.take_front(subroutine.arg_size());
  const unsigned width = wide.getArg(0)->getType()->getIntegerBitWidth();
  const auto varies = [&](const Argument& parameter) { return letters[parameter.getArgNo()] == varying; };
  const Shapes shapes(subroutine, subroutine_axis(subroutine, width, varies), context.facts.small_memory);

  WideBuilder b(context, *BasicBlock::Create(wide.getContext(), "entry", &wide), shapes, {width});
  const Mask mask{{b.CreateBitCast(wide.getArg(0), b.full_mask()->getType())}};
  Argument* next = wide.arg_begin() + 1;
  for (const auto [parameter, letter] : zip(subroutine.args(), letters)) {
    if (letter == unused) continue;
    const bool is_widened = letter == varying && parameter.getType()->isIntegerTy(1);
    b.define(&parameter, 0, is_widened ? b.CreateIsNeg(next) : next);
    ++next;
  }
  Value* results = emit_wide_subroutine(b, mask);
  if (results)
    b.CreateRet(results);
  else
    b.CreateRetVoid();
  // Only one function can have the lines of the source's.
  wide.setSubprogram(subroutine.getSubprogram());
  subroutine.setSubprogram(nullptr);
}

}  // namespace

Value* emit_wide_call(WideBuilder& b, CallInst& call, Value* mask) {
  Function& subroutine = *call.getCalledFunction();
  SmallVector<Value*> operands{b.mask_bits(mask ? mask : b.full_mask())};
  std::string name = (subroutine.getName() + ".").str();
  for (const auto [parameter, operand] : zip(subroutine.args(), call.args())) {
    name += letter_for(b, parameter, operand);
    if (name.back() == unused) continue;
    Value* value = name.back() == uniform ? b.form(operand, 0) : b.wide(operand, 0);
    if (name.back() == varying && is_mask(value->getType()))
      value = b.CreateSExt(value, b.wide_type(b.getInt32Ty()));
    operands.push_back(value);
  }
  name += utostr(b.lanes.width);

  Function* wide = subroutine.getParent()->getFunction(name);
  if (!wide) {
    const auto types = to_vector(map_range(operands, std::mem_fn(&Value::getType)));
    Type* results = call.getType()->isVoidTy() ? call.getType() : b.wide_type(call.getType());
    wide = create_subroutine(FunctionType::get(results, types, false), name, *subroutine.getParent());
    wide->addFnAttrs(AttrBuilder(b.getContext(), subroutine.getAttributes().getFnAttrs()));
    // The checks write messages.
    if (b.context.options.check) wide->removeFnAttr(Attribute::Memory);
  }
  CallInst* results = b.CreateCall(wide, operands);
  results->setCallingConv(wide->getCallingConv());
  return results;
}

void define_wide_subroutines(Module& module, const LaunchContext& context) {
  // Those that are declared meanwhile come at the end of the list.
  for (Function& function : module)
    if (is_subroutine(function) && function.empty()) define(function, context);
}

}  // namespace kl::cpu
