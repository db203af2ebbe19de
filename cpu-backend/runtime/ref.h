#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace kl::cpu {

/// An object that deletes itself after its last owner. It may be of any derived class.
class RefCounted : public llvm::ThreadSafeRefCountedBase<RefCounted> {
public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  virtual ~RefCounted() = default;
};

template <class T>
using Ref = llvm::IntrusiveRefCntPtr<T>;

using llvm::makeIntrusiveRefCnt;

}  // namespace kl::cpu
