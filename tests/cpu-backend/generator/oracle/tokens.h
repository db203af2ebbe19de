#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kl::test::oracle {

/// A source's tokens, read in order. Macros without parameters are expanded. Comments that start with `//`,
/// and other directives, are dropped.
class Tokens {
public:
  explicit Tokens(const std::string& source);

  bool at_end() const { return next_ >= tokens_.size(); }
  /// Empty past the end.
  const std::string& peek(std::size_t ahead = 0) const;
  const std::string& take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  int line() const;

private:
  struct Token {
    std::string text;
    int line;
  };
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace kl::test::oracle
