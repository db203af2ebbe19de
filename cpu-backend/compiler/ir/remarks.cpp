#include "cpu-backend/compiler/ir/remarks.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <array>

using namespace llvm;

namespace kl::cpu {

void Remarks::add(const DebugLoc& where, RemarkKind kind, const Twine& text) {
  constexpr std::array names{"vectorised", "scalar", "gather", "scatter", "schedule"};
  Remark remark{.kind = names.at(static_cast<std::size_t>(kind)), .text = text.str()};
  if (where && where.getLine()) {
    remark.file = where->getFilename();
    remark.line = where.getLine();
  } else if (kernel_) {
    remark.file = kernel_->getFilename();
    remark.line = kernel_->getLine();
  }
  if (!is_contained(remarks_, remark)) remarks_.push_back(std::move(remark));
}

}  // namespace kl::cpu
