#include "cpu-backend/compiler/passes/make_subroutine.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/builtins/linking/link.h"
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

/// Whether `instruction` needs to know which work-item runs it, or what the others do.
bool needs_work_item(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || isa<IntrinsicInst>(call) || is_inverse_root(*call) || called_subroutine(*call)) return false;
  return !host_symbol(call->getCalledOperand()->getName()) || !is_number(call->getType()) ||
         !all_of(call->getFunctionType()->params(), is_number);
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

Function* declare(const Function& body, Footprint& footprint, Module& module) {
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
      if (place.object == other.object) return false;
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
  const auto is_plain = [](const Type* type) { return is_number(type) || type->isPointerTy(); };
  if (!(body.getReturnType()->isVoidTy() || is_number(body.getReturnType())) ||
      !all_of(body.getFunctionType()->params(), is_plain) || any_of(instructions(body), needs_work_item))
    return std::nullopt;

  pin_arithmetic(body, context);
  guard_division(body);
  expand_block_operations(body);
  // InstCombine would merge accesses, and with them the pointers whose offsets must stay constant.
  context.optimiser.run(body, "lower-expect,early-cse,simplifycfg,loop(loop-rotate),loop-simplify");
  unroll_short_loops(body, context.optimiser);
  context.optimiser.run(body, "mergereturn");
  std::optional<Footprint> footprint = footprint_of(body);
  if (!footprint) return std::nullopt;
  footprint->is_certain &= !assumed.are_in_bounds;
  footprint->reads_before_writing &= !assumed.are_apart;

  Function* function = declare(body, *footprint, *body.getParent());
  move_body(body, *function, *footprint);
  context.optimiser.run(*function, "sroa,adce");
  if (any_of(instructions(function), has_private_pointer)) {
    function->eraseFromParent();
    return std::nullopt;
  }
  if (context.options.flush_denormals) function->addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
  if (none_of(instructions(function), std::mem_fn(&Instruction::mayWriteToMemory)))
    function->setOnlyReadsMemory();
  if (none_of(instructions(function), std::mem_fn(&Instruction::mayReadOrWriteMemory)))
    function->setDoesNotAccessMemory();
  return Subroutine{function, std::move(*footprint)};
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
