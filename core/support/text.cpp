#include "core/support/text.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <boost/token_functions.hpp>
#include <iterator>
#include <numeric>

#include "core/support/error.h"

namespace kl {
namespace {

constexpr std::string_view white_space = " \t\r\n\f\v";

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string text;
  text.reserve(bytes.size());
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) {
    const char* next = at;
    while (next != end && static_cast<unsigned char>(*next) < 0x80) ++next;
    if (next != at || boost::locale::utf::is_valid_codepoint(Utf8::decode(next, end))) {
      text.append(at, next);
      at = next;
    } else {
      Utf8::encode(static_cast<unsigned char>(*at++), std::back_inserter(text));
    }
  }
  return text;
}

std::string clean_text(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw Error({file}, "", "the file is saved as UTF-16; save it as UTF-8");
  }
  if (contains(bytes, std::string_view("\0", 1))) {
    throw Error({file}, "", "the file has zero bytes, so it is UTF-16 or not text; save it as UTF-8");
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0; (at = bytes.find('\r')) != std::string_view::npos; bytes.remove_prefix(at + 1)) {
    text += bytes.substr(0, at);
    if (!bytes.substr(at + 1).starts_with('\n')) text += '\n';
  }
  return valid_utf8(text += bytes);
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(white_space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (text.empty()) return pieces;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    pieces.emplace_back(text.substr(0, at));
  }
  pieces.emplace_back(text);
  return pieces;
}

std::vector<Word> shell_words(std::string_view text) {
  boost::escaped_list_separator<char> next_word("", std::string(white_space), "\"");
  std::vector<Word> words;
  for (const char* at = text.data(); at != text.data() + text.size();) {
    const char* const start = at;
    std::string value;
    next_word(at, text.data() + text.size(), value);
    if (const std::string_view spelling = trim({start, at}); !spelling.empty())
      words.push_back({value, std::string(spelling)});
  }
  return words;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> values;
  for (Word& word : shell_words(text)) values.push_back(std::move(word.value));
  return values;
}

std::string quote_for_shell(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + boost::replace_all_copy(std::string(text), "'", "'\\''") + "'";
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

bool contains(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t start) {
  if (word.empty()) return std::string_view::npos;
  for (std::size_t at = start; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end])))
      return at;
  }
  return std::string_view::npos;
}

bool contains_word(std::string_view text, std::string_view word) {
  return find_word(text, word) != std::string_view::npos;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && (text[0] < '0' || text[0] > '9') && std::ranges::all_of(text, is_word_character);
}

std::string nearest_spelling(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) return "";
  std::string nearest;
  std::size_t least = word.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > longest_word) continue;
    const std::size_t distance = edit_distance(lower_case(word), lower_case(candidate));
    if (distance < least && distance < std::max(word.size(), candidate.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string nearest = nearest_spelling(word, candidates);
  if (!nearest.empty()) return "; did you mean '" + nearest + "'?";
  constexpr std::size_t longest_list = 40;
  if (candidates.empty() || candidates.size() > longest_list) return "";
  return "; expected one of " + join(candidates, ", ");
}

}  // namespace kl
