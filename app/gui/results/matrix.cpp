#include "app/gui/results/matrix.h"

#include <cmath>

#include "app/gui/support/text.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

using Tone = MatrixEntry::Tone;

// Beyond this ratio of slowest to fastest, bars are logarithmic.
constexpr double widest_linear_range = 40;

QString verdict_text(const Comparison& comparison) {
  const double speed = comparison.speed.value;
  QString ratio = qs(format_ratio(speed >= 1 ? speed : 1 / speed)) + (speed >= 1 ? " faster" : " slower");
  switch (comparison.verdict) {
    case Verdict::same:
      return "the same";
    case Verdict::identical:
      return "identical code";
    case Verdict::inconclusive:
      return ratio + "?";
    default:
      return ratio;
  }
}

// A spreadsheet would take a pasted "-cl-mad-enable" for a formula.
QString text_field(const QString& text) {
  const QString line = text.simplified();
  return !line.isEmpty() && QString("=+-@").contains(line.front()) ? "'" + line : line;
}

}  // namespace

Matrix::Matrix(const ResultsStore::View& view, const MatrixOptions& options)
    : view_(view), baseline_kind_(options.baseline.kind) {
  if (!view.outcome) return;
  const Cells& cells = view.outcome->analysis.cells_of(view.experiment);
  extras_.resize(view.outcome->results.cells.size());
  lay_out(cells, options);
  find_baselines(cells, options.baseline);
  scale_bars(cells);
}

void Matrix::lay_out(const Cells& cells, const MatrixOptions& options) {
  const Analysis& analysis = outcome()->analysis;
  for (const Cells& of_device : analysis.group(cells, facet::device)) {
    for (const size_t cell : of_device) extras_[cell].column = columns();
    devices_.push_back(of_device.front());
  }
  for (const Cells& of_set : analysis.group(cells, facet::flags)) {
    if (!analysis.cell(of_set.front()).is_baseline()) flag_sets_.push_back(of_set.front());
  }

  const Facets varying = outcome()->summaries.at(view_.experiment).varying;
  const Facets names = varying & (facet::variant | facet::flags);
  const QStringList words = options.filter.split(' ', Qt::SkipEmptyParts);
  for (const Cells& group : analysis.group(cells, facet::all & ~facet::device)) {
    const QString first = qs(cell_label(analysis, group.front(), names ? names : facet::variant));
    const QString second =
        qs(cell_label(analysis, group.front(), varying & (facet::problem | facet::tuning | facet::units)));
    Row row{second.isEmpty() ? first : first + "\n" + second,
            std::vector<std::optional<size_t>>(devices_.size())};
    QString searched = row.label + " " + QString(row.label).remove(',');
    for (const size_t cell : group) {
      row.cells[extras_[cell].column] = cell;
      searched += " " + qs(correctness(analysis, cell));
    }
    if (std::ranges::all_of(
            words, [&](const QString& word) { return searched.contains(word, Qt::CaseInsensitive); })) {
      rows_.push_back(std::move(row));
    }
  }
  if (options.sort_column >= 0 && options.sort_column < columns()) {
    // Cells that cannot win come last in either direction.
    std::ranges::stable_sort(rows_, {}, [&](const Row& row) {
      const std::optional<size_t> cell = row.cells[options.sort_column];
      return cell && analysis.sound(*cell) ? analysis.time(*cell).median * (options.descending ? -1 : 1)
                                           : HUGE_VAL;
    });
  }
  for (int row = 0; row < rows(); ++row) {
    for (const std::optional<size_t>& cell : rows_[row].cells) {
      if (cell) extras_[*cell].row = row;
    }
  }
}

void Matrix::find_baselines(const Cells& cells, const MatrixBaseline& baseline) {
  using Kind = MatrixBaseline::Kind;
  const Analysis& analysis = outcome()->analysis;
  if (baseline.kind == Kind::fastest || baseline.kind == Kind::pinned) {
    for (const size_t cell : cells) {
      extras_[cell].baseline = baseline.kind == Kind::fastest ? analysis.winner(cell)
                               : view_.pinned                 ? view_.pinned->find(analysis.cell(cell).key())
                                                              : std::nullopt;
    }
    return;
  }
  // A cell's baseline agrees with the model in the fixed facets, and with the cell in all others.
  const auto model = std::ranges::find_if(cells, [&](size_t index) {
    const Cell& cell = analysis.cell(index);
    return baseline.name == (baseline.kind == Kind::device  ? cell.device
                             : baseline.kind == Kind::flags ? cell.flag_set
                                                            : cell.key());
  });
  if (model == cells.end()) return;
  const Facets fixed = baseline.kind == Kind::device  ? facet::device
                       : baseline.kind == Kind::flags ? facet::flags
                                                      : facet::all & ~facet::problem;
  for (const Cells& group : analysis.group(cells, facet::all & ~fixed)) {
    const Cells matches = analysis.matching(group, *model, fixed);
    for (const size_t cell : group) {
      if (!matches.empty()) extras_[cell].baseline = matches.front();
    }
  }
}

void Matrix::scale_bars(const Cells& cells) {
  const Analysis& analysis = outcome()->analysis;
  for (Cells problem : analysis.group(cells, facet::problem)) {
    std::erase_if(problem, [&](size_t cell) { return !analysis.timed(cell); });
    if (problem.empty()) continue;
    const auto time = [&](size_t cell) { return analysis.time(cell).median; };
    const auto [fastest, slowest] = std::ranges::minmax(problem, {}, time);
    const double range = time(slowest) / time(fastest);
    for (const size_t cell : problem) {
      extras_[cell].bar = range <= widest_linear_range
                              ? time(cell) / time(slowest)
                              : std::log(2 * time(cell) / time(fastest)) / std::log(2 * range);
    }
  }
}

std::optional<std::pair<int, int>> Matrix::place(size_t cell) const {
  if (cell >= extras_.size() || extras_[cell].row < 0) return std::nullopt;
  return std::pair(extras_[cell].row, extras_[cell].column);
}

bool Matrix::same_places(const Matrix& other) const {
  return devices_ == other.devices_ && rows_ == other.rows_;
}

std::optional<Comparison> Matrix::comparison(size_t cell) const {
  const Analysis& analysis = outcome()->analysis;
  const std::optional<size_t> baseline = extras_[cell].baseline;
  if (!baseline || !analysis.timed(cell)) return std::nullopt;
  if (baseline_kind_ != MatrixBaseline::Kind::pinned) {
    return *baseline != cell && analysis.timed(*baseline) ? std::optional(analysis.compare(cell, *baseline))
                                                          : std::nullopt;
  }
  const Analysis& before = view_.pinned->analysis;
  if (!before.timed(*baseline)) return std::nullopt;
  const Build *now = analysis.cell(cell).build.get(), *then = before.cell(*baseline).build.get();
  return compare_times(analysis.time(cell), before.time(*baseline),
                       now && then && !now->code_hash.empty() && now->code_hash == then->code_hash);
}

MatrixEntry Matrix::entry(size_t index) const {
  const Analysis& analysis = outcome()->analysis;
  const Cell& cell = analysis.cell(index);
  if (!analysis.timed(index)) {
    if (unfinished(cell)) return {.time = "waiting", .time_tone = Tone::muted};
    return {.time = qs(to_string(cell.status)).replace('-', ' '),
            .verdict = qs(cell.message).section('\n', 0, 0),
            .time_tone = is_failure(cell.status) ? Tone::bad : Tone::muted};
  }
  const Estimate& time = analysis.time(index);
  MatrixEntry entry{
      .time = qs(format_time(time.median)),
      .spread = time.observations > 1 ? "±" + qs(format_percent(time.precision())) : QString(),
      .correctness = unfinished(cell) ? "measuring" : qs(correctness(analysis, index)).replace('-', ' '),
      .bar = extras_[index].bar,
      .winner = analysis.winner(index) == index};
  if (is_failure(cell.status)) {
    entry.correctness_tone = cell.status == Status::disputed ? Tone::warning : Tone::bad;
  } else if (cell.status == Status::ok && cell.check.against != Reference::none) {
    entry.correctness_tone = Tone::good;
  }
  if (const std::optional<Comparison> compared = comparison(index)) {
    entry.verdict = verdict_text(*compared);
    const bool against_best = baseline_kind_ == MatrixBaseline::Kind::fastest;
    if (analysis.sound(index) && compared->verdict == Verdict::faster) entry.verdict_tone = Tone::good;
    if (!against_best && compared->verdict == Verdict::slower) entry.verdict_tone = Tone::warning;
  } else if (extras_[index].baseline == index && baseline_kind_ != MatrixBaseline::Kind::pinned) {
    entry.verdict = baseline_kind_ == MatrixBaseline::Kind::fastest ? "fastest" : "baseline";
    entry.verdict_tone = baseline_kind_ == MatrixBaseline::Kind::fastest ? Tone::good : Tone::plain;
  }
  return entry;
}

QString Matrix::tooltip(size_t index) const {
  const Analysis& analysis = outcome()->analysis;
  const Cell& cell = analysis.cell(index);
  QStringList lines = {qs(cell_label(analysis, index, facet::all))};
  if (analysis.timed(index)) {
    lines.push_back(qs(describe(analysis.time(index))) + ", the median of " +
                    counted(cell.samples_ns.size(), "sample"));
    lines.push_back(qs(describe_rate(cell, analysis.time(index).median)));
  }
  if (const std::optional<Comparison> compared = comparison(index)) {
    const bool pinned = baseline_kind_ == MatrixBaseline::Kind::pinned;
    lines.push_back("It " +
                    qs(describe_against(*compared, pinned ? "in the pinned run"
                                                          : outcome()->label(*extras_[index].baseline))));
  }
  if (cell.check.against != Reference::none) lines.push_back("Checked against " + qs(cell.check.reference));
  lines.push_back(qs(cell.message));
  for (const std::string& warning : cell.warnings) lines.push_back(qs(warning));
  lines.removeAll(QString());
  return lines.join('\n');
}

QString Matrix::as_text() const {
  QString text = text_field(qs(view_.experiment));
  for (int column = 0; column < columns(); ++column)
    text += "\t" + text_field(qs(device(column).id)) + "\tverdict\toutput";
  for (const Row& row : rows_) {
    text += "\n" + text_field(row.label);
    for (const std::optional<size_t>& cell : row.cells) {
      const MatrixEntry shown = cell ? entry(*cell) : MatrixEntry();
      text += "\t" + text_field(shown.time + " " + shown.spread) + "\t" + text_field(shown.verdict) + "\t" +
              shown.correctness;
    }
  }
  return text + "\n";
}

}  // namespace kl::gui
