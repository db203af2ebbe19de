#include "cpu-backend/watch/code/line_table.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>

#include "cpu-backend/compiler/launch_layout.h"

using namespace llvm;

namespace kl::cpu::watch {

std::vector<LineRow> line_table(KernelCode& code) {
  const auto [entry, bytes] = code.latest_with_lines();
  if (!entry) return {};
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "kernel"));
  if (!file) throw CompileError(toString(file.takeError()));
  const auto symbols = cast<object::ELFObjectFileBase>(**file).symbols();
  const auto symbol =
      find_if(symbols, [](const object::SymbolRef& s) { return cantFail(s.getName()) == entry_name; });
  if (symbol == symbols.end()) return {};
  const std::uint64_t start = cantFail(symbol->getValue());
  const std::uint64_t loaded = reinterpret_cast<std::uintptr_t>(entry);
  const DILineInfoSpecifier names(DILineInfoSpecifier::FileLineInfoKind::RawValue);
  std::vector<LineRow> rows;
  // Code of no line, such as the loops over work-items, counts with the line before it.
  for (const auto& [address, info] : DWARFContext::create(**file)->getLineInfoForAddressRange(
           {start, cantFail(symbol->getSection())->getIndex()}, symbol->getSize(), names))
    if (info.Line != 0) rows.push_back({loaded + address - start, info.FileName, info.Line});
  rows.push_back({loaded + symbol->getSize()});
  return rows;
}

}  // namespace kl::cpu::watch
