#include "cpu-backend/watch/code/line_table.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>

#include "cpu-backend/compiler/jit/emit_objects.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

void add_rows(const std::string& bytes, const std::string& anchor, std::uint64_t anchor_address,
              std::vector<LineRow>& rows) {
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "kernel"));
  if (!file) throw CompileError(toString(file.takeError()));
  const auto symbols = (*file)->symbols();
  const auto symbol =
      find_if(symbols, [&](const object::SymbolRef& s) { return cantFail(s.getName()) == anchor; });
  if (symbol == symbols.end()) return;
  const object::SectionRef text = *cantFail(symbol->getSection());
  const std::uint64_t loaded = anchor_address - cantFail(symbol->getValue());
  const DILineInfoSpecifier names(DILineInfoSpecifier::FileLineInfoKind::RawValue);
  const auto lines = DWARFContext::create(**file);
  for (const object::ELFSymbolRef function : symbols) {
    if (function.getELFType() != ELF::STT_FUNC || *cantFail(function.getSection()) != text) continue;
    const std::uint64_t start = cantFail(function.getValue());
    // Code of no line, such as the loops over work-items, counts with the line before it.
    for (const auto& [address, info] :
         lines->getLineInfoForAddressRange({start, text.getIndex()}, function.getSize(), names))
      if (info.Line != 0) rows.push_back({loaded + address, info.FileName, info.Line});
    rows.push_back({loaded + start + function.getSize()});
  }
}

}  // namespace

std::vector<LineRow> line_table(KernelCode& code) {
  const auto [anchors, objects] = code.latest_with_lines();
  std::vector<LineRow> rows;
  for (std::size_t i = 0; i < std::min(anchors.size(), objects.size()); ++i)
    add_rows(objects[i], anchor_name(i), anchors[i], rows);
  // One function may start where another ends.
  std::ranges::stable_sort(rows, {},
                           [](const LineRow& row) { return std::pair(row.address, row.line != 0); });
  return rows;
}

}  // namespace kl::cpu::watch
