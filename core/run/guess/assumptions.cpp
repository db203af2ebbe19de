#include "core/run/guess/assumptions.h"

#include <fmt/format.h>

#include "core/experiment/types.h"
#include "core/formats/experiment_file.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::string describe_contents(const Guess& guess, const Buffer& buffer) {
  const std::vector<Expression>& range = buffer.fill.values;
  const bool is_output =
      has_role(guess.kernel, buffer.name, "written") && !has_role(guess.kernel, buffer.name, "read");
  if (buffer.image)
    return (is_output ? "RGBA " : "random RGBA ") + buffer.image->channel +
           (is_output ? " outputs" : " pixels");
  if (buffer.fill.kind == Fill::Kind::counting) return buffer.type + " offsets that rise by " + range[1].text;
  if (buffer.fill.kind != Fill::Kind::random) return "zeros";
  if (is_output) return buffer.type + " outputs";
  if (range[0].text != "0")
    return fmt::format("random {} values from {} to {}", buffer.type, range[0].text, range[1].text);
  return "random " + buffer.type + (has_role(guess.kernel, buffer.name, "indices") ? " indices" : " values");
}

std::string describe(const Guess& guess, const Argument& argument) {
  if (argument.kind == Argument::Kind::sampler)
    return "takes the nearest pixel, by unnormalised coordinates clamped to the edge";
  const std::string& value = argument.values[0].text;
  if (argument.kind == Argument::Kind::local) return "has " + value + " bytes of local memory";
  if (const Buffer* buffer = guess.experiment.find_buffer(argument.name))
    return "holds " + product(buffer->shape) + " " + describe_contents(guess, *buffer);
  if (argument.values.size() > 1) {
    const ElementType type = resolve_type(guess.experiment.structs, argument.type);
    std::vector<std::string> members;
    members.reserve(type.components.size());
    for (std::size_t i = 0; i < type.components.size(); ++i)
      members.push_back(fmt::format("{} = {}", type.components[i].name, argument.values[i].text));
    return "has " + join(members, ", ");
  }
  return "is " + (value == argument.name ? "the launch's extent" : value);
}

void describe_sizes(const Guess& guess, std::vector<std::string>& sentences) {
  const Step& launch = guess.launch();
  std::vector<Expression> sizes;
  sizes.reserve(guess.dimensions);
  for (std::size_t d = 0; d < guess.dimensions; ++d)
    sizes.push_back(guess.experiment.problem[d].values.front());
  if (!guess.size_is_given)
    sentences.push_back("The global size, " + join(split(product(launch.global), '*'), "by") + ", is " +
                        spell_extents(sizes) + ".");
  if (!launch.offset.empty())
    sentences.push_back("The ids start at " + launch.offset[0].text +
                        ", since the kernel reaches back from its own element.");
  if (!guess.local_is_given && !launch.local.empty()) {
    sentences.push_back("The local size is " + spell_extents(launch.local) +
                        " on every device, since the kernel " +
                        (guess.kernel.required_local.empty() ? "uses work-groups." : "requires it."));
  }
}

/// Where a file gave the launch its size, another file chosen for the saved experiment does so too.
void name_extents_of_files(Guess& guess) {
  const auto sizes = std::span(guess.experiment.problem).first(guess.dimensions);
  const auto is_its_size = [](const Expression& extent, const Parameter& size) {
    return size.values.size() == 1 && size.values[0].text == extent.text;
  };
  for (Buffer& buffer : guess.experiment.buffers) {
    if (buffer.fill.kind != Fill::Kind::file || buffer.shape.size() < sizes.size()) continue;
    const auto extents = std::span(buffer.shape).last(sizes.size());
    if (!std::ranges::equal(extents, sizes, is_its_size)) continue;
    for (std::size_t d = 0; d < sizes.size(); ++d) extents[d].text = sizes[d].name;
  }
}

}  // namespace

std::string spell_extents(const std::vector<Expression>& extents) {
  const bool are_numbers = std::ranges::all_of(extents, [](const Expression& extent) {
    return std::isdigit(static_cast<unsigned char>(extent.text[0])) != 0;
  });
  return fmt::format(
      "{}", fmt::join(extents | std::views::transform(&Expression::text), are_numbers ? "x" : " by "));
}

Experiment to_experiment(Guess guess) {
  std::vector<std::string>& sentences = guess.experiment.assumptions;
  describe_sizes(guess, sentences);
  for (const Argument& argument : guess.launch().args) {
    if (guess.given.contains(argument.name)) continue;
    const std::string& reason = guess.reasons[argument.name];
    sentences.push_back(fmt::format("{} {}{}{}.", argument.name, describe(guess, argument),
                                    reason.empty() ? "" : ": ", reason));
  }
  sentences.insert(sentences.end(), guess.findings.begin(), guess.findings.end());
  // Also marks the experiment as guessed, for a kernel whose every value was given.
  if (sentences.empty()) sentences.emplace_back("The launch is as it was given.");
  name_extents_of_files(guess);
  for (Variant& variant : guess.experiment.variants) {
    const auto fewer = guess.busy_items.find(variant.steps.front().kernel);
    if (fewer == guess.busy_items.end()) continue;
    variant.steps.front().global = fewer->second;
    sentences.push_back(fmt::format("{} is launched over {}, since each work-item takes several elements.",
                                    variant.name, spell_extents(fewer->second)));
  }
  guess.experiment.text = to_toml(guess.experiment);
  return std::move(guess.experiment);
}

}  // namespace kl
