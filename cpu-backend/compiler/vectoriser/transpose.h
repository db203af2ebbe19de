#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kl::cpu {

// A record is a 16-byte vector of two or four words. Both directions shuffle only within 16-byte blocks,
// which every vector instruction set does cheaply.

/// From one record for each lane to one vector for each word.
llvm::SmallVector<llvm::Value*, 4> records_to_words(llvm::IRBuilderBase& b,
                                                    llvm::ArrayRef<llvm::Value*> records);

llvm::SmallVector<llvm::Value*, 16> words_to_records(llvm::IRBuilderBase& b,
                                                     llvm::ArrayRef<llvm::Value*> words);

}  // namespace kl::cpu
