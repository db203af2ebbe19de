// The types of the source, from the debug information that `-kl-watch` keeps. Without it they are opaque.
#pragma once

#include "cpu-backend/watch/tables.h"

namespace llvm {
class DISubprogram;
class DIType;
}  // namespace llvm

namespace kl::cpu::watch {

ValueType value_type(const llvm::DIType* type);
ValueType pointee_type(const llvm::DIType* pointer);
const llvm::DIType* parameter_type(const llvm::DISubprogram* function, unsigned index);

}  // namespace kl::cpu::watch
