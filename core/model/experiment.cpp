#include "core/model/experiment.h"

#include <array>

#include "core/support/names.h"

namespace kl {

std::string_view to_string(Question question) {
  static constexpr std::array names{"devices",   "native",   "flags",       "scaling", "launch-cost",
                                    "crossover", "roofline", "portability", "tuning",  "regression"};
  return names.at(static_cast<std::size_t>(question));
}

const Buffer* Experiment::find_buffer(std::string_view buffer_name) const {
  return find_named(buffers, buffer_name);
}

std::vector<Fill*> Experiment::file_fills() {
  std::vector<Fill*> fills;
  for (Buffer& buffer : buffers) {
    if (buffer.fill.kind == Fill::Kind::file) fills.push_back(&buffer.fill);
    if (buffer.expected && buffer.expected->kind == Fill::Kind::file) fills.push_back(&*buffer.expected);
  }
  return fills;
}

std::vector<const Fill*> Experiment::file_fills() const {
  const std::vector<Fill*> fills = const_cast<Experiment*>(this)->file_fills();
  return {fills.begin(), fills.end()};
}

}  // namespace kl
