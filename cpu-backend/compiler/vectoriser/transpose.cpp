#include "cpu-backend/compiler/vectoriser/transpose.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace kl::cpu {
namespace {

unsigned length(const Value* vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// Takes `pattern` in every block of `a` and `b`, whose elements are numbered one after the other.
Value* shuffle_blocks(IRBuilderBase& builder, Value* a, Value* b, ArrayRef<int> pattern) {
  const int block = pattern.size();
  const int lanes = length(a);
  SmallVector<int, 64> mask;
  for (int start = 0; start < lanes; start += block)
    for (const int index : pattern) mask.push_back(start + (index < block ? index : lanes + index - block));
  return builder.CreateShuffleVector(a, b, mask);
}

/// Transposes each square that is formed by the same block of all the vectors.
SmallVector<Value*, 4> transpose_blocks(IRBuilderBase& b, ArrayRef<Value*> v) {
  if (v.size() == 2) return {shuffle_blocks(b, v[0], v[1], {0, 2}), shuffle_blocks(b, v[0], v[1], {1, 3})};
  Value* low01 = shuffle_blocks(b, v[0], v[1], {0, 4, 1, 5});
  Value* low23 = shuffle_blocks(b, v[2], v[3], {0, 4, 1, 5});
  Value* high01 = shuffle_blocks(b, v[0], v[1], {2, 6, 3, 7});
  Value* high23 = shuffle_blocks(b, v[2], v[3], {2, 6, 3, 7});
  return {shuffle_blocks(b, low01, low23, {0, 1, 4, 5}), shuffle_blocks(b, low01, low23, {2, 3, 6, 7}),
          shuffle_blocks(b, high01, high23, {0, 1, 4, 5}), shuffle_blocks(b, high01, high23, {2, 3, 6, 7})};
}

}  // namespace

SmallVector<Value*, 4> records_to_words(IRBuilderBase& b, ArrayRef<Value*> records) {
  const unsigned words = length(records.front());
  if (words == 3) {
    const auto padded = [&](Value* record) {
      return b.CreateShuffleVector(record, createSequentialMask(0, 3, 1));
    };
    SmallVector<Value*, 4> four = records_to_words(b, map_to_vector<16>(records, padded));
    four.pop_back();
    return four;
  }
  SmallVector<Value*, 4> vectors;
  for (unsigned first = 0; first < words; ++first) {
    SmallVector<Value*> blocks;
    for (unsigned lane = first; lane < records.size(); lane += words) blocks.push_back(records[lane]);
    vectors.push_back(blocks.size() == 1 ? blocks.front() : concatenateVectors(b, blocks));
  }
  return transpose_blocks(b, vectors);
}

SmallVector<Value*, 16> words_to_records(IRBuilderBase& b, ArrayRef<Value*> words) {
  SmallVector<Value*, 4> padded(words);
  const unsigned count = PowerOf2Ceil(words.size());
  padded.resize(count, words.back());
  const auto vectors = transpose_blocks(b, padded);
  SmallVector<Value*, 16> records;
  for (unsigned lane = 0; lane < length(words.front()); ++lane)
    records.push_back(b.CreateShuffleVector(vectors[lane % count],
                                            createSequentialMask(lane / count * count, words.size(), 0)));
  return records;
}

}  // namespace kl::cpu
