#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/presentation/colour.h"

/// A table before it is drawn. Every text in it is plain: whoever draws it escapes what the medium needs.
namespace kl {

enum class Tone { plain, muted, good, warning, bad };

struct Entry {
  std::string text;
  Tone tone = Tone::plain;
  std::optional<Colour> colour;  ///< Of the bar if there is one, else of a dot before the text.
  double bar = 0;  ///< The part of the column's width, up to 1, that a bar behind the text fills.
};

struct Column {
  std::string title;
  bool numeric = false;  ///< Aligned right, and never wrapped.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Entry>> rows;
  std::vector<std::string> notes;  ///< Small print, to stand under it.

  void add_plain_row(const std::vector<std::string>& texts);
};

Table without_empty_columns(Table table);

}  // namespace kl
