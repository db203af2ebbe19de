#include "cpu-backend/runtime/tallies.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace kl::cpu {
namespace {

constexpr std::uint64_t slice_bytes = 8 << 10;

/// An operation on elements of type `T`, and the element that it leaves alone.
template <class T, class Combine>
struct Rule {
  using Element = T;
  T idle;
  Combine combine;
};

template <class Unsigned, class Signed, class Float>
void with_rule(TallyOperation operation, auto use) {
  using enum TallyOperation;
  constexpr auto least = [](auto a, auto b) { return std::min(a, b); };
  constexpr auto greatest = [](auto a, auto b) { return std::max(a, b); };
  switch (operation) {
    case add:
      return use(Rule{Unsigned{0}, std::plus{}});
    case float_add:
      return use(Rule{-Float{0}, std::plus{}});
    case bit_and:
      return use(Rule{~Unsigned{0}, std::bit_and{}});
    case bit_or:
      return use(Rule{Unsigned{0}, std::bit_or{}});
    case bit_xor:
      return use(Rule{Unsigned{0}, std::bit_xor{}});
    case signed_min:
      return use(Rule{std::numeric_limits<Signed>::max(), least});
    case signed_max:
      return use(Rule{std::numeric_limits<Signed>::min(), greatest});
    case unsigned_min:
      return use(Rule{~Unsigned{0}, least});
    case unsigned_max:
      return use(Rule{Unsigned{0}, greatest});
  }
}

void with_rule(const TallyKind& kind, auto use) {
  if (kind.element_bytes == sizeof(float))
    with_rule<std::uint32_t, std::int32_t, float>(kind.operation, use);
  else
    with_rule<std::uint64_t, std::int64_t, double>(kind.operation, use);
}

/// Combines a word of neighbouring elements with one exchange, which costs the same for up to 16 bytes.
template <class Word, class T>
void merge_word(T* place, const T* totals, const auto& rule) {
  constexpr std::size_t word_bytes = sizeof(Word);
  using Elements = std::array<T, word_bytes / sizeof(T)>;
  Elements idle;
  idle.fill(rule.idle);
  Word added = 0;
  std::memcpy(&added, totals, sizeof added);
  if (added == std::bit_cast<Word>(idle)) return;
  // A torn or stale value only fails the first exchange.
  Word seen = *reinterpret_cast<volatile Word*>(place);
  for (Word expected = ~seen; seen != expected;) {
    expected = seen;
    auto elements = std::bit_cast<Elements>(seen);
    for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = rule.combine(elements[i], totals[i]);
    seen =
        __sync_val_compare_and_swap(reinterpret_cast<Word*>(place), expected, std::bit_cast<Word>(elements));
  }
}

template <class T>
void merge(T* buffer, std::span<const T> totals, const auto& rule) {
  __extension__ using Quad = unsigned __int128;
  using Single = std::conditional_t<sizeof(T) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>;
  constexpr std::size_t in_quad = sizeof(Quad) / sizeof(T);
  for (std::size_t i = 0; i < totals.size();) {
    if (i + in_quad <= totals.size() && std::bit_cast<std::uintptr_t>(buffer + i) % sizeof(Quad) == 0) {
      merge_word<Quad>(buffer + i, &totals[i], rule);
      i += in_quad;
    } else {
      merge_word<Single>(buffer + i, &totals[i], rule);
      ++i;
    }
  }
}

template <class T>
std::span<const T> slice_of(const TallyPlace& tally, const std::byte* scratch, std::uint64_t slice) {
  const std::uint64_t start = std::min(slice * slice_bytes, tally.bytes);
  return {reinterpret_cast<const T*>(scratch + tally.offset + start),
          std::min(slice_bytes, tally.bytes - start) / sizeof(T)};
}

/// Compares the first element with `idle`, and each with the next.
bool has_counts(std::span<const std::byte> slice, std::span<const std::byte> idle) {
  return !slice.empty() &&
         (std::memcmp(slice.data(), idle.data(), idle.size()) != 0 ||
          std::memcmp(slice.data(), slice.data() + idle.size(), slice.size() - idle.size()) != 0);
}

void add_up_slice(const TallyPlace& tally, std::span<const ThreadTallies> threads, std::uint64_t slice) {
  with_rule(tally.kind, [&]<class R>(const R& rule) {
    using T = R::Element;
    std::array<T, slice_bytes / sizeof(T)> totals;
    std::size_t count = 0;
    for (const ThreadTallies& thread : threads) {
      if (!thread.has_counts[slice]) continue;
      const std::span own = slice_of<T>(tally, thread.scratch, slice);
      if (std::exchange(count, own.size()) == 0)
        std::ranges::copy(own, totals.begin());
      else
        std::ranges::transform(own, totals, totals.begin(), rule.combine);
    }
    merge<T>(reinterpret_cast<T*>(tally.buffer + slice * slice_bytes), {totals.data(), count}, rule);
  });
}

}  // namespace

void clear_tallies(const PreparedLaunch& launch, std::byte* scratch) {
  for (const TallyPlace& tally : launch.geometry.tallies)
    with_rule(tally.kind, [&]<class R>(const R& rule) {
      using T = R::Element;
      std::fill_n(reinterpret_cast<T*>(scratch + tally.offset), tally.bytes / sizeof(T), rule.idle);
    });
}

ThreadTallies close_tallies(const PreparedLaunch& launch, const std::byte* scratch) {
  ThreadTallies closed{scratch, std::vector<bool>(tally_slices(launch))};
  for (const TallyPlace& tally : launch.geometry.tallies) {
    with_rule(tally.kind, [&]<class R>(const R& rule) {
      for (std::uint64_t slice = 0; slice * slice_bytes < tally.bytes; ++slice) {
        if (has_counts(std::as_bytes(slice_of<typename R::Element>(tally, scratch, slice)),
                       std::as_bytes(std::span(&rule.idle, 1))))
          closed.has_counts[slice] = true;
      }
    });
  }
  return closed;
}

std::uint64_t tally_slices(const PreparedLaunch& launch) {
  return llvm::divideCeil(std::ranges::max(launch.geometry.tallies, {}, &TallyPlace::bytes).bytes,
                          slice_bytes);
}

void add_up_tallies(const PreparedLaunch& launch, std::span<const ThreadTallies> threads,
                    std::uint64_t slice) {
  for (const TallyPlace& tally : launch.geometry.tallies)
    if (slice * slice_bytes < tally.bytes) add_up_slice(tally, threads, slice);
}

}  // namespace kl::cpu
