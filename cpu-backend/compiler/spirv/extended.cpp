// The extended instruction set OpenCL.std, whose instructions are the built-in functions of the same names.

#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

const std::map<std::uint32_t, llvm::StringRef> names{
#include "opencl_std_names.inc"
};

Value* print(Reader& reader, llvm::SmallVector<Value*> args) {
  const auto is_printable = [](const Value* arg) {
    return arg->getType()->isSingleValueType() && !arg->getType()->isTargetExtTy();
  };
  require(!args.empty() && args.front()->getType()->isPointerTy() && llvm::all_of(args, is_printable),
          "printf lacks a format, or is given a composite");
  Type* text = reader.b.getPtrTy(static_cast<unsigned>(AddressSpace::constant));
  args.front() = reader.b.CreateAddrSpaceCast(args.front(), text);
  return reader.b.CreateCall(
      reader.target.getOrInsertFunction("printf", llvm::FunctionType::get(reader.b.getInt32Ty(), text, true)),
      args);
}

void check_vector_access(llvm::StringRef name, Type* result, llvm::ArrayRef<Value*> args) {
  const bool stores = name.starts_with("vstore");
  require(args.size() == (stores ? 3 : 2) && stores == result->isVoidTy(),
          "a vector access has the wrong operands");
  const Type* data = (stores ? args.front()->getType() : result)->getScalarType();
  const bool is_number =
      data->isFloatingPointTy() || (data->isIntegerTy() && !data->isIntegerTy(1) && !name.contains("half"));
  require(
      is_number && args.back()->getType()->isPointerTy() && args[stores ? 1 : 0]->getType()->isIntegerTy(),
      "a vector access has the wrong operands");
}

void check_operands(llvm::StringRef name, Type* result, llvm::ArrayRef<Value*> args) {
  if (name.starts_with("vload") || name.starts_with("vstore")) return check_vector_access(name, result, args);
  require(!args.empty() && (name == "prefetch" ? result->isVoidTy() : is_numeric(result)),
          "a built-in function has the wrong result");
  if (name == "prefetch") return;
  for (const Value* arg : args) {
    const bool takes_result =
        arg == args.back() && args.size() > 1 && arg->getType()->isPointerTy() && !name.contains("select");
    require(name.starts_with("shuffle") ? arg->getType()->isVectorTy() && result->isVectorTy()
                                        : is_numeric(arg->getType()) || takes_result,
            "a built-in function has the wrong operands");
  }
}

}  // namespace

Value* translate_extended(Reader& reader, const Instruction& it) {
  if (it.op != OpExtInst) return nullptr;
  require(names.contains(it[1]), "an extended instruction is unknown");
  llvm::StringRef name = names.at(it[1]);
  std::span<const Id> operands = it.from(2);
  if (name == "printf") return print(reader, reader.values_of(operands));

  // The last operand of these is a literal: a rounding mode, or the number of lanes, which the type gives
  // too.
  const bool rounds = name.consume_back("_r") && name.starts_with("vstore");
  require(!operands.empty(), "a built-in function has no operand");
  const char* suffix = rounds ? rounding_suffix(operands.back()) : "";
  if (rounds || (name.starts_with("vload") && name.ends_with("n")))
    operands = operands.first(operands.size() - 1);
  if (!rounds) name = names.at(it[1]);

  const bool is_unsigned = name.consume_front("u_") || name == "nan";
  name.consume_front("s_");
  if (name.consume_back("_common") || name == "fclamp") name = name.drop_front();
  const auto args = reader.values_of(operands);
  check_operands(name, reader.type(it.type), args);
  return reader.call(name + suffix, reader.type(it.type), args,
                     mangled(args.front()->getType(), is_unsigned));
}

}  // namespace kl::cpu::spirv
