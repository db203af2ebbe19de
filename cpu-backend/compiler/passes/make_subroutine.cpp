#include "cpu-backend/compiler/passes/make_subroutine.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/builtins/mangled_name.h"
#include "cpu-backend/compiler/ir/inverse_root.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/guard_division.h"
#include "cpu-backend/compiler/passes/pin_arithmetic.h"
#include "cpu-backend/compiler/passes/scalarise.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// The alignment of the widest type, which accesses in the body may claim.
constexpr Align copy_alignment = Align::Constant<128>();

bool is_number(const Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

std::optional<Question> question_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const auto name = call ? parse_mangled_name(call->getCalledOperand()->getName()) : std::nullopt;
  if (!name || !call->getCalledFunction()->isDeclaration() || !StringRef(name->name).starts_with("get_") ||
      !all_of(call->args(), IsaPred<ConstantInt>))
    return std::nullopt;
  return Question{call->getCalledFunction(), SmallVector<Value*, 1>(call->args())};
}

/// Whether `instruction` is a call that only the kernel's own function can make.
bool needs_kernel(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || isa<IntrinsicInst>(call) || is_inverse_root(*call) || called_subroutine(*call)) return false;
  return !host_symbol(call->getCalledOperand()->getName()) || !is_number(call->getType()) ||
         !all_of(call->getFunctionType()->params(), is_number);
}

bool needs_references(const Instruction& instruction) {
  const Function* callee = called_subroutine(instruction);
  return instruction.isAtomic() || instruction.isVolatile() || needs_kernel(instruction) ||
         (callee && takes_references(*callee));
}

bool has_plain_type(const Function& body) {
  const auto is_plain = [](const Type* type) { return is_number(type) || type->isPointerTy(); };
  return (body.getReturnType()->isVoidTy() || is_plain(body.getReturnType())) &&
         all_of(body.getFunctionType()->params(), is_plain);
}

/// Does what the kernel gets only once its calls are bound.
void prepare(Function& body, const ProgramContext& context) {
  pin_arithmetic(body, context);
  guard_division(body);
  expand_block_operations(body);
}

void note_denormals(Function& function, const ProgramContext& context) {
  if (context.options.flush_denormals) function.addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
}

void copy_structs_passed_by_value(Function& body) {
  IRBuilder<> b(&body.front().front());
  for (Argument& parameter : body.args()) {
    if (!parameter.hasByValAttr()) continue;
    AllocaInst* copy = b.CreateAlloca(parameter.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(copy);
    b.CreateMemCpy(copy, copy->getAlign(), &parameter, parameter.getParamAlign(),
                   *copy->getAllocationSize(body.getDataLayout()));
  }
}

bool has_private_pointer(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return may_be_private(*instruction.getType()) ||
         any_of(call ? call->args() : instruction.operands(),
                [](const Value* operand) { return may_be_private(*operand->getType()); });
}

/// Whether the caller gets the piece back. What is written to a struct that was passed by value is lost.
bool is_returned(const Piece& piece, const Argument& parameter) {
  return piece.is_written && !parameter.hasByValAttr();
}

Value* address_of(IRBuilder<>& b, Value* pointer, const Piece& piece) {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), pointer, piece.offset);
}

Function* declare(const Function& body, Footprint& footprint, ArrayRef<Type*> further, Module& module) {
  SmallVector<Type*> parameters;
  SmallVector<Type*> results;
  if (!body.getReturnType()->isVoidTy()) results.push_back(body.getReturnType());
  for (auto [parameter, pieces] : zip(body.args(), footprint.pieces)) {
    if (!pieces) {
      parameters.push_back(parameter.getType());
      continue;
    }
    for (Piece& piece : *pieces) {
      parameters.push_back(piece.type);
      piece.is_written = is_returned(piece, parameter);
      if (piece.is_written) results.push_back(piece.type);
    }
  }
  append_range(parameters, further);
  LLVMContext& context = module.getContext();
  Type* result = results.empty() ? Type::getVoidTy(context) : StructType::get(context, results);
  return create_subroutine(FunctionType::get(result, parameters, false), body.getName(), module);
}

/// Moves the body to `function`, where each pointer parameter leads to a copy of its pieces.
void move_body(Function& body, Function& function, const Footprint& footprint) {
  function.splice(function.end(), &body);
  function.setSubprogram(body.getSubprogram());
  IRBuilder<> b(&function.front().front());
  SmallVector<std::pair<Value*, Type*>> returned;
  Argument* next = function.arg_begin();
  for (auto [parameter, pieces] : zip(body.args(), footprint.pieces)) {
    if (!pieces) {
      parameter.replaceAllUsesWith(next++);
      continue;
    }
    AllocaInst* copy =
        b.CreateAlloca(ArrayType::get(b.getInt8Ty(), pieces->empty() ? 1 : pieces->back().end()));
    copy->setAlignment(copy_alignment);
    parameter.replaceAllUsesWith(b.CreateAddrSpaceCast(copy, parameter.getType()));
    for (const Piece& piece : *pieces) {
      Value* address = address_of(b, copy, piece);
      if (!piece.type->isPointerTy()) mark_piece(*next);
      b.CreateAlignedStore(next++, address, Align(1));
      if (piece.is_written) returned.emplace_back(address, piece.type);
    }
  }
  if (function.getReturnType()->isVoidTy()) return;
  for (BasicBlock& block : function) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    if (!end) continue;
    b.SetInsertPoint(end);
    SmallVector<Value*> values(end->operands());
    for (const auto [address, type] : returned)
      values.push_back(b.CreateAlignedLoad(type, address, Align(1)));
    b.CreateAggregateRet(values.data(), values.size());
    end->eraseFromParent();
  }
}

/// A pointer that a call passes.
struct Place {
  const Value* object = nullptr;
  std::optional<std::int64_t> offset;
  ArrayRef<Piece> pieces;
};

Place locate(const Value* pointer, ArrayRef<Piece> pieces, const DataLayout& layout) {
  APInt offset(64, 0);
  const Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  Place place{.object = getUnderlyingObject(pointer, 0), .pieces = pieces};
  if (base == place.object) place.offset = offset.getSExtValue();
  return place;
}

bool is_accessible(const Place& place, const Footprint& footprint, const DataLayout& layout,
                   Assumptions* assumed) {
  std::uint64_t size = 0;
  if (const auto* array = dyn_cast<AllocaInst>(place.object)) {
    size = array->getAllocationSize(layout).value_or(TypeSize::getZero());
  } else if (const auto* parameter = dyn_cast<Argument>(place.object);
             !parameter || !may_be_private(*parameter->getType())) {
    return false;
  } else if (assumed && !assumed->are_allowed) {
    // A generic pointer could lead to memory that the function also reaches in another way.
    return footprint.is_certain && parameter->getType()->getPointerAddressSpace() ==
                                       static_cast<unsigned>(AddressSpace::private_memory);
  } else if (assumed) {
    assumed->are_in_bounds |= !footprint.is_certain;
    return true;
  } else if (parameter->hasByValAttr()) {
    size = layout.getTypeAllocSize(parameter->getParamByValType());
  }
  if (!place.offset) return footprint.is_certain;
  return *place.offset >= 0 && std::cmp_less_equal(*place.offset + place.pieces.back().end(), size);
}

/// Whether copies would behave otherwise than the memory itself, if both places lay in one object.
bool may_clash(const Place& a, const Place& b, const Footprint& footprint) {
  return any_of(a.pieces, [&](const Piece& x) {
    return any_of(b.pieces, [&](const Piece& y) {
      if (!x.is_written && !y.is_written) return false;
      if (!a.offset || !b.offset) return true;
      if (*a.offset + x.end() <= *b.offset + y.offset || *b.offset + y.end() <= *a.offset + x.offset)
        return false;
      return a.offset != b.offset || !footprint.reads_before_writing || (x.is_written && y.is_written);
    });
  });
}

bool can_copy(const CallInst& call, const Footprint& footprint, Assumptions* assumed) {
  const DataLayout& layout = call.getDataLayout();
  SmallVector<Place> places;
  for (const auto [operand, pieces] : zip(call.args(), footprint.pieces)) {
    if (!pieces || pieces->empty()) continue;
    const Place place = locate(operand, *pieces, layout);
    if (!is_accessible(place, footprint, layout, assumed)) return false;
    for (const Place& other : places) {
      const bool may_meet = assumed && isa<Argument>(place.object) && isa<Argument>(other.object);
      if ((place.object != other.object && !may_meet) || !may_clash(place, other, footprint)) continue;
      if (place.object == other.object || !assumed->are_allowed) return false;
      assumed->are_apart = true;
    }
    places.push_back(place);
  }
  return true;
}

}  // namespace

std::optional<Subroutine> make_subroutine(Function& body, const Assumptions& assumed,
                                          const ProgramContext& context) {
  const scope_exit use_up([&] { body.eraseFromParent(); });
  if (!has_plain_type(body) || body.getReturnType()->isPointerTy() ||
      any_of(instructions(body), needs_references))
    return std::nullopt;

  prepare(body, context);
  // InstCombine would merge accesses, and with them the pointers whose offsets must stay constant.
  context.optimiser.run(body, "lower-expect,early-cse,simplifycfg,loop(loop-rotate),loop-simplify");
  unroll_short_loops(body, context.optimiser);
  context.optimiser.run(body, "mergereturn");
  std::optional<Footprint> footprint = footprint_of(body);
  if (!footprint) return std::nullopt;
  footprint->is_certain &= !assumed.are_in_bounds;
  footprint->reads_before_writing &= !assumed.are_apart;

  Function* function = declare(body, *footprint, {}, *body.getParent());
  move_body(body, *function, *footprint);
  context.optimiser.run(*function, "sroa,adce");
  if (any_of(instructions(function), has_private_pointer)) {
    function->eraseFromParent();
    return std::nullopt;
  }
  note_denormals(*function, context);
  if (none_of(instructions(function), std::mem_fn(&Instruction::mayWriteToMemory)))
    function->setOnlyReadsMemory();
  if (none_of(instructions(function), std::mem_fn(&Instruction::mayReadOrWriteMemory)))
    function->setDoesNotAccessMemory();
  return Subroutine{function, std::move(*footprint)};
}

std::optional<Subroutine> make_referring_subroutine(Function& body, const ProgramContext& context) {
  const scope_exit use_up([&] { body.eraseFromParent(); });
  const auto is_barred = [](const Instruction& i) { return needs_kernel(i) && !question_of(i); };
  if (!has_plain_type(body) || any_of(instructions(body), is_barred)) return std::nullopt;
  copy_structs_passed_by_value(body);
  prepare(body, context);
  context.optimiser.run(body, "sroa,mergereturn");

  Subroutine subroutine;
  subroutine.footprint.pieces.resize(body.arg_size());
  SmallVector<Type*> further;
  for (const Instruction& instruction : instructions(body)) {
    const auto question = question_of(instruction);
    if (!question || is_contained(subroutine.questions, *question)) continue;
    subroutine.questions.push_back(*question);
    further.push_back(instruction.getType());
  }
  further.append({PointerType::getUnqual(body.getContext()), Type::getInt32Ty(body.getContext())});
  Function& function =
      *(subroutine.function = declare(body, subroutine.footprint, further, *body.getParent()));
  move_body(body, function, subroutine.footprint);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const bool sees_others = (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
    if (sees_others || calls_waiting(instruction)) mark_waiting(function);
    if (const auto question = question_of(instruction)) {
      instruction.replaceAllUsesWith(function.getArg(
          body.arg_size() + (find(subroutine.questions, *question) - subroutine.questions.begin())));
      instruction.eraseFromParent();
    }
  }
  mark_references(function);
  note_denormals(function, context);
  return subroutine;
}

bool bind_call(CallInst& call, const Subroutine& subroutine, Assumptions* assumed) {
  if (!can_copy(call, subroutine.footprint, assumed)) return false;
  Function& function = *subroutine.function;
  IRBuilder<> b(&call);
  SmallVector<Value*> operands;
  SmallVector<Value*> written;
  for (const auto [operand, pieces] : zip(call.args(), subroutine.footprint.pieces)) {
    if (!pieces) {
      operands.push_back(operand);
      continue;
    }
    for (const Piece& piece : *pieces) {
      Value* address = address_of(b, operand, piece);
      if (function.getArg(operands.size())->use_empty())
        operands.push_back(PoisonValue::get(piece.type));
      else
        operands.push_back(b.CreateAlignedLoad(piece.type, address, Align(1)));
      if (piece.is_written) written.push_back(address);
    }
  }
  for (const auto& [asked, arguments] : subroutine.questions)
    operands.push_back(b.CreateCall(asked, arguments));
  for (const Argument& rest : drop_begin(function.args(), operands.size()))
    operands.push_back(PoisonValue::get(rest.getType()));
  CallInst* results = b.CreateCall(&function, operands);
  results->setCallingConv(function.getCallingConv());
  unsigned field = 0;
  if (!call.getType()->isVoidTy()) call.replaceAllUsesWith(b.CreateExtractValue(results, field++));
  for (Value* address : written)
    b.CreateAlignedStore(b.CreateExtractValue(results, field++), address, Align(1));
  call.eraseFromParent();
  return true;
}

}  // namespace kl::cpu
