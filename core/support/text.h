#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kl {

/// A text file as UTF-8 with "\n" line ends: drops a byte-order mark, and reads bytes that are not UTF-8
/// as Latin-1. Throws Error, naming `file`, for UTF-16 and binary data.
std::string clean_text(std::string_view bytes, const std::string& file);

/// The same text with any bytes that are not UTF-8 read as Latin-1.
std::string valid_utf8(std::string_view bytes);

std::string_view trim(std::string_view text);
/// What a C function wrote into `text`.
inline std::string before_nul(const std::string& text) {
  return text.substr(0, text.find('\0'));
}
std::string lower_case(std::string_view text);
/// Keeps empty pieces; the empty text has no pieces.
std::vector<std::string> split(std::string_view text, char separator);

struct Word {
  std::string value;  ///< Without its quotes.
  std::string spelling;
};
/// Splits at white space outside double quotes.
std::vector<Word> shell_words(std::string_view text);
/// Their values.
std::vector<std::string> split_words(std::string_view text);
/// As one word for a POSIX shell, in quotes only if it needs them.
std::string quote_for_shell(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
bool contains(std::string_view text, std::string_view piece);
/// Where `word` stands as a whole identifier, from `start` on; npos if nowhere.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t start = 0);
bool contains_word(std::string_view text, std::string_view word);
bool is_word_character(char c);
bool is_identifier(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, or "" when none is near.
std::string nearest_spelling(std::string_view word, const std::vector<std::string>& candidates);
/// "; did you mean 'x'?" when a candidate is near, else "; expected one of a, b, c", else "".
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// 16 hexadecimal digits that identify the bytes. Stable between versions; not cryptographic.
std::string content_hash(std::string_view bytes);

}  // namespace kl
