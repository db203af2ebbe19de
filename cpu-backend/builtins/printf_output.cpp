#include "cpu-backend/builtins/printf_output.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <atomic>
#include <bit>
#include <clocale>
#include <cstdio>
#include <optional>
#include <string>

namespace kl::cpu {
namespace {

using llvm::StringRef;

std::atomic<bool> unflushed = false;

/// %[flags][width][.precision][vN][length]letter
struct Conversion {
  std::string prefix = "%";  ///< up to the precision, as C spells it
  unsigned lanes = 1;
  unsigned integer_bits = 32;
  char letter = 0;
};

/// Takes the conversion that follows a percent sign.
std::optional<Conversion> take_conversion(StringRef& format) {
  Conversion conversion;
  const StringRef start = format;
  format = format.ltrim("-+ #0").ltrim("0123456789");
  if (format.consume_front(".")) format = format.ltrim("0123456789");
  conversion.prefix += start.drop_back(format.size());
  if (format.consume_front("v") && format.consumeInteger(10, conversion.lanes)) return std::nullopt;

  // `ll` is not OpenCL C, nor are `z` and `t` before 3.1, but programs use them and other drivers accept
  // them.
  constexpr std::pair<const char*, unsigned> lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64},
                                                          {"l", 64}, {"z", 64},  {"t", 64}};
  for (const auto& [modifier, bits] : lengths) {
    if (!format.consume_front(modifier)) continue;
    conversion.integer_bits = bits;
    break;
  }
  if (format.empty()) return std::nullopt;
  conversion.letter = format.front();
  format = format.drop_front();
  return conversion;
}

template <class T>
bool append(std::string& text, const std::string& format, T value) {
  const int size = std::snprintf(nullptr, 0, format.c_str(), value);
  if (size < 0) return false;
  const std::size_t end = text.size();
  text.resize(end + size);
  std::snprintf(text.data() + end, size + 1, format.c_str(), value);
  return true;
}

bool append_value(std::string& text, const Conversion& conversion, char kind, std::uint64_t word) {
  const auto is = [&](StringRef letters) { return letters.contains(conversion.letter); };
  const std::string plain = conversion.prefix + conversion.letter,
                    wide = conversion.prefix + "l" + conversion.letter;
  if (is("fFeEgGaA")) return kind == 'f' && append(text, plain, std::bit_cast<double>(word));
  if (is("s")) return kind == 'p' && append(text, plain, std::bit_cast<const char*>(word));
  if (kind == 'f') return false;
  if (is("p")) return append(text, plain, std::bit_cast<const void*>(word));
  if (is("c")) return append(text, plain, static_cast<int>(word));
  if (is("di")) return append(text, wide, llvm::SignExtend64(word, conversion.integer_bits));
  return is("ouxX") && append(text, wide, word & llvm::maxUIntN(conversion.integer_bits));
}

std::optional<std::string> format_text(StringRef format, const char* kinds, const std::uint64_t* words) {
  std::string text;
  while (!format.empty()) {
    const StringRef literal = format.substr(0, format.find('%'));
    text += literal;
    format = format.drop_front(literal.size());
    if (!format.consume_front("%")) break;
    if (format.consume_front("%")) {
      text += '%';
      continue;
    }
    const auto conversion = take_conversion(format);
    if (!conversion) return std::nullopt;
    for (unsigned lane = 0; lane < conversion->lanes; ++lane, ++kinds, ++words) {
      if (lane > 0) text += ',';
      if (!*kinds || !append_value(text, *conversion, *kinds, *words)) return std::nullopt;
    }
  }
  return text;
}

/// Keeps the host program's decimal comma out of a kernel's numbers.
class PlainLocale {
public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(plain);
  }
  ~PlainLocale() { uselocale(previous_); }

private:
  locale_t previous_;
};

}  // namespace

int print_formatted(const char* format, const char* kinds, const std::uint64_t* words) noexcept try {
  const PlainLocale locale;
  const auto text = format_text(format, kinds, words);
  if (!text) return -1;
  const bool written = std::fwrite(text->data(), 1, text->size(), stdout) == text->size();
  unflushed = true;
  return written ? 0 : -1;
} catch (const std::bad_alloc&) {
  return -1;
}

void flush_printf() {
  if (!unflushed) return;
  // Under the stream's lock, a launch that sees the flag cleared knows that its text is out.
  flockfile(stdout);
  std::fflush(stdout);
  unflushed = false;
  funlockfile(stdout);
}

}  // namespace kl::cpu
