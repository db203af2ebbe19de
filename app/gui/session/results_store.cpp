#include "app/gui/session/results_store.h"

#include "core/presentation/wording.h"

namespace kl::gui {

Outcome::Outcome(Results source)
    : results(std::move(source)), analysis(results), overall(conclude_overall(analysis)) {
  for (const std::string& name : analysis.experiments()) {
    const Cells& cells = analysis.cells_of(name);
    const auto failure =
        std::ranges::find_if(cells, [this](size_t i) { return is_failure(results.cells[i].status); });
    summaries[name] = {conclude(analysis, name), analysis.varying(cells),
                       analysis.fastest(analysis.main_problem(name))
                           .value_or(failure == cells.end() ? cells.front() : *failure)};
  }
  for (size_t i = 0; i < results.cells.size(); ++i) by_key.emplace(results.cells[i].key(), i);
}

std::string Outcome::label(size_t cell) const {
  return cell_label(analysis, cell, summaries.at(results.cells[cell].experiment).varying | facet::device);
}

std::vector<std::string> Outcome::sources(size_t cell) const {
  const Experiment* experiment = results.find_experiment(results.cells[cell].experiment);
  if (!experiment) return {""};
  std::vector<std::string> names = {experiment->source};
  const auto use_own_source = [&](const auto& ways) {
    for (const auto& way : ways) {
      if (way.name == results.cells[cell].variant && !way.source.empty()) names.front() = way.source;
    }
  };
  use_own_source(experiment->variants);
  use_own_source(experiment->baselines);
  for (const auto& file : experiment->files) {
    if (file.first != names.front()) names.push_back(file.first);
  }
  return names;
}

std::optional<size_t> Outcome::find(const std::string& key) const {
  const auto found = by_key.find(key);
  return found == by_key.end() ? std::nullopt : std::optional(found->second);
}

void ResultsStore::load(const std::function<Results()>& source, const QString& origin, bool running) {
  loader_.start([source](const std::stop_token&) { return std::make_shared<const Outcome>(source()); },
                [this, origin, running](std::shared_ptr<const Outcome> outcome) {
                  origin_ = origin;
                  running_ = running;
                  adopt(outcome->results.cells.empty() ? nullptr : std::move(outcome));
                },
                [this](const QString& message) { emit failed(message); });
}

void ResultsStore::clear() {
  loader_.abandon();
  chosen_keys_.clear();
  pinned_.reset();
  running_ = false;
  adopt(nullptr);
}

void ResultsStore::adopt(std::shared_ptr<const Outcome> outcome) {
  outcome_ = std::move(outcome);
  selection_.clear();
  if (outcome_) {
    if (!outcome_->summaries.contains(experiment_)) experiment_ = outcome_->analysis.experiments().front();
    for (const std::string& key : chosen_keys_) {
      if (const auto cell = outcome_->find(key)) selection_.push_back(*cell);
    }
    if (selection_.empty()) selection_ = {outcome_->summaries.at(experiment_).first_cell};
  }
  emit changed();
  emit selection_changed();
}

void ResultsStore::show_experiment(const std::string& name) {
  experiment_ = name;
  chosen_keys_.clear();
  adopt(outcome_);
}

void ResultsStore::select(Cells cells) {
  if (!outcome_ || cells.empty()) return;
  selection_ = std::move(cells);
  chosen_keys_.clear();
  for (const size_t cell : selection_) chosen_keys_.push_back(outcome_->results.cells[cell].key());
  emit selection_changed();
}

const Cell* ResultsStore::current() const {
  return selection_.empty() ? nullptr : &outcome_->results.cells[selection_.back()];
}

void ResultsStore::set_pinned(std::shared_ptr<const Outcome> pinned) {
  pinned_ = std::move(pinned);
  adopt(outcome_);
}

}  // namespace kl::gui
