#include "cpu-backend/compiler/spirv/module.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include <spirv-tools/libspirv.hpp>

namespace kl::cpu::spirv {
namespace {

constexpr std::size_t header_words = 5;
constexpr std::size_t max_bytes = std::size_t{256} << 20;

spv_result_t take_instruction(void* list, const spv_parsed_instruction_t* parsed) {
  const auto operands = std::span(parsed->words, parsed->num_words)
                            .subspan(1 + (parsed->type_id != 0) + (parsed->result_id != 0));
  static_cast<std::vector<Instruction>*>(list)->push_back({static_cast<spv::Op>(parsed->opcode),
                                                           parsed->type_id,
                                                           parsed->result_id,
                                                           {operands.begin(), operands.end()}});
  return SPV_SUCCESS;
}

std::vector<Instruction> parse(const std::string& bytes) {
  constexpr std::size_t word = sizeof(std::uint32_t);
  if (bytes.size() % word != 0 || bytes.size() < header_words * word)
    throw ModuleError("its length is not that of a module");
  if (bytes.size() > max_bytes) throw ModuleError("the module is larger than 256 MiB");
  std::vector<std::uint32_t> words(bytes.size() / word);
  std::memcpy(words.data(), bytes.data(), bytes.size());

  std::string complaint;
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  context.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                 const char* message) { complaint = message; });
  std::vector<Instruction> instructions;
  if (spvBinaryParse(context.CContext(), &instructions, words.data(), words.size(), nullptr, take_instruction,
                     nullptr) != SPV_SUCCESS)
    throw ModuleError(complaint);
  if (std::ranges::count(instructions, spv::OpMemoryModel, &Instruction::op) != 1)
    throw ModuleError("the module has no memory model");
  return instructions;
}

}  // namespace

std::uint32_t Instruction::operator[](std::size_t index) const {
  if (index >= operands.size())
    throw ModuleError("an instruction with opcode " + std::to_string(op) + " lacks an operand");
  return operands[index];
}

std::span<const std::uint32_t> Instruction::from(std::size_t index) const {
  return std::span(operands).subspan(std::min(index, operands.size()));
}

std::string Instruction::text(std::size_t index) const {
  const auto words = from(index);
  const auto* start = reinterpret_cast<const char*>(words.data());
  return {start, strnlen(start, words.size_bytes())};
}

Module::Module(std::string bytes) : bytes_(std::move(bytes)), instructions_(parse(bytes_)) {
  for (std::size_t index = 0; index < instructions_.size(); ++index) {
    const Instruction& instruction = instructions_[index];
    if (instruction.result != 0) definitions_[instruction.result] = index;
    if (instruction.op == spv::OpName) names_[instruction[0]] = index;
    if (instruction.op == spv::OpDecorate || instruction.op == spv::OpDecorateId)
      decorations_[instruction[0]].push_back(index);
    if (instruction.op != spv::OpGroupDecorate) continue;
    const std::vector<std::size_t> group = decorations_[instruction[0]];
    for (const Id target : instruction.from(1))
      std::ranges::copy(group, std::back_inserter(decorations_[target]));
  }
}

const Instruction& Module::operator[](Id id) const {
  const auto found = definitions_.find(id);
  if (found == definitions_.end()) throw ModuleError("nothing defines %" + std::to_string(id));
  return instructions_[found->second];
}

std::string Module::name_of(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? "" : instructions_[found->second].text(1);
}

std::vector<const Instruction*> Module::decorations(Id id, spv::Decoration kind) const {
  std::vector<const Instruction*> matching;
  if (const auto found = decorations_.find(id); found != decorations_.end()) {
    for (const std::size_t index : found->second)
      if (instructions_[index][1] == kind) matching.push_back(&instructions_[index]);
  }
  return matching;
}

const Instruction* Module::decoration(Id id, spv::Decoration kind) const {
  const auto all = decorations(id, kind);
  return all.empty() ? nullptr : all.front();
}

std::size_t Module::constant_size(std::uint32_t spec_id) const {
  for (const Id id : std::views::keys(decorations_)) {
    const Instruction* number = decoration(id, spv::DecorationSpecId);
    if (!number || (*number)[2] != spec_id || (*this)[id].type == 0) continue;
    const Instruction& type = type_of(id);
    return type.op == spv::OpTypeInt || type.op == spv::OpTypeFloat ? type[0] / 8 : 1;
  }
  return 0;
}

std::span<const spv::Capability> capabilities() {
  static constexpr std::array all{spv::CapabilityAddresses,
                                  spv::CapabilityFloat16Buffer,
                                  spv::CapabilityFloat16,
                                  spv::CapabilityFloat64,
                                  spv::CapabilityInt8,
                                  spv::CapabilityInt16,
                                  spv::CapabilityInt64,
                                  spv::CapabilityInt64Atomics,
                                  spv::CapabilityKernel,
                                  spv::CapabilityLinkage,
                                  spv::CapabilityVector16,
                                  spv::CapabilityGenericPointer,
                                  spv::CapabilityGroups,
                                  spv::CapabilitySubgroupDispatch,
                                  spv::CapabilityImageBasic,
                                  spv::CapabilityImageReadWrite,
                                  spv::CapabilityLiteralSampler,
                                  spv::CapabilitySampled1D,
                                  spv::CapabilityImage1D,
                                  spv::CapabilitySampledBuffer,
                                  spv::CapabilityImageBuffer,
                                  spv::CapabilityStorageImageReadWithoutFormat,
                                  spv::CapabilityStorageImageWriteWithoutFormat,
                                  spv::CapabilityGroupNonUniform,
                                  spv::CapabilityGroupNonUniformVote,
                                  spv::CapabilityGroupNonUniformBallot,
                                  spv::CapabilityGroupNonUniformArithmetic,
                                  spv::CapabilityGroupNonUniformShuffle,
                                  spv::CapabilityGroupNonUniformShuffleRelative,
                                  spv::CapabilityGroupNonUniformClustered,
                                  spv::CapabilityGroupNonUniformRotateKHR,
                                  spv::CapabilityBitInstructions,
                                  spv::CapabilityDotProduct,
                                  spv::CapabilityDotProductInput4x8Bit,
                                  spv::CapabilityDotProductInput4x8BitPacked,
                                  spv::CapabilityExpectAssumeKHR,
                                  spv::CapabilityAtomicFloat16AddEXT,
                                  spv::CapabilityAtomicFloat32AddEXT,
                                  spv::CapabilityAtomicFloat64AddEXT,
                                  spv::CapabilityAtomicFloat16MinMaxEXT,
                                  spv::CapabilityAtomicFloat32MinMaxEXT,
                                  spv::CapabilityAtomicFloat64MinMaxEXT,
                                  spv::CapabilitySubgroupShuffleINTEL,
                                  spv::CapabilitySubgroupBufferBlockIOINTEL,
                                  spv::CapabilitySubgroupImageBlockIOINTEL};
  return all;
}

std::span<const char* const> extensions() {
  static constexpr std::array all{"SPV_KHR_bit_instructions",
                                  "SPV_KHR_expect_assume",
                                  "SPV_KHR_integer_dot_product",
                                  "SPV_KHR_linkonce_odr",
                                  "SPV_KHR_no_integer_wrap_decoration",
                                  "SPV_KHR_subgroup_rotate",
                                  "SPV_EXT_shader_atomic_float_add",
                                  "SPV_EXT_shader_atomic_float16_add",
                                  "SPV_EXT_shader_atomic_float_min_max",
                                  "SPV_INTEL_subgroups"};
  return all;
}

}  // namespace kl::cpu::spirv
