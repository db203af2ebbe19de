#include "app/gui/buffers/buffers_panel.h"

#include <QtWidgets>

#include "app/gui/buffers/colour_view.h"
#include "app/gui/buffers/picture_view.h"
#include "app/gui/session/session.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/data/compare.h"
#include "core/data/npy.h"
#include "core/formats/flag_catalogue.h"
#include "core/formats/replacing.h"
#include "core/plan/job.h"

namespace kl::gui {
namespace {

const char* const differences_mode = "Differences";
const char* const colour_mode = "Colour";

// Without expected data, a cell is compared with a correct one, or else with another device's.
std::optional<size_t> stand_in(const Analysis& analysis, size_t index) {
  Cells others = analysis.matching(analysis.cells_of(analysis.cell(index).experiment), index, facet::problem);
  std::erase_if(others, [&](size_t other) { return other == index || !analysis.timed(other); });
  if (others.empty()) return std::nullopt;
  return std::ranges::min(others, {}, [&](size_t other) {
    return std::tuple(!analysis.sound(other), analysis.cell(other).device == analysis.cell(index).device,
                      analysis.cell(other).flags.size());
  });
}

Tolerance tolerance_of(const Experiment& experiment, const Cell& cell, const std::string& name) {
  const Buffer* buffer = experiment.find_buffer(name);
  return {buffer ? buffer->rtol : std::nullopt, buffer ? buffer->atol : std::nullopt,
          buffer && buffer->any_order,
          flag_traits((cell.is_baseline() ? "" : experiment.options + " ") + cell.flags, cell.is_baseline())
              .fast_maths};
}

}  // namespace

BuffersPanel::BuffersPanel(Session& session)
    : SelectionPanel(session.results),
      session_(session),
      load_(new QPushButton("Load outputs")),
      buffer_(make_combo_box("buffer_name", "The output on view")),
      component_(make_combo_box("buffer_component", "The component that the picture shows")),
      mode_(make_combo_box("buffer_mode", "What the picture shows")),
      element_(new QLineEdit),
      controls_(new QWidget),
      description_(new ElidedLabel("muted")),
      model_(new BufferModel(this)),
      table_(new QTableView),
      picture_(new PictureView),
      colours_(new ColourView) {
  load_->setToolTip("Launch the selected cell once more and read its outputs (Ctrl+B)");
  buffer_->setMaximumWidth(220);
  component_->setMaximumWidth(220);
  colours_->setObjectName("buffer_colours");
  element_->setObjectName("buffer_element");
  element_->setPlaceholderText("Go to element");
  element_->setToolTip("An element's index, or x, y");
  element_->setFixedWidth(105);
  table_->setObjectName("buffer_table");
  picture_->setObjectName("buffer_picture");
  description_->setObjectName("buffer_description");
  description_->setContentsMargins(8, 0, 8, 3);
  description_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  table_->setModel(model_);
  set_up_table(table_);
  table_->verticalHeader()->show();
  table_->verticalHeader()->setHighlightSections(false);
  table_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-1.2345678e-10") + 12);

  const auto tool = [this](const ActionSpec& spec, const std::function<void()>& act) {
    return make_tool_button(make_action(this, spec, act));
  };
  controls_->setLayout(row_of(
      {buffer_, mode_, component_, nullptr, element_,
       tool({"previous_page", "Previous", "Alt+PgUp", "The 10,000 elements before these", "up"},
            [this] { turn_page(-1); }),
       tool({"next_page", "Next", "Alt+PgDown", "The 10,000 elements after these", "down"},
            [this] { turn_page(1); }),
       tool({"worst_mismatch", "Worst", {}, "Go to the worst mismatch (Ctrl+B)", "target"},
            [this] { show_worst(); }),
       tool({"trace_writer", "Trace", "Ctrl+Alt+W", "Trace the work-item that wrote this element", "run"},
            [this] { trace_writer(false); }),
       tool({"save_buffer", "Save", "Ctrl+Alt+S", "Save this output as a .npy file or a picture", "export"},
            [this] { ask_to_save(); })},
      0));
  QSplitter* split = make_splitter(Qt::Horizontal, "buffer_split");
  split->addWidget(table_);
  split->addWidget(picture_);
  split->addWidget(colours_);
  split->setSizes({550, 450, 1000});
  state_ = new EmptyState(split, {});
  QHBoxLayout* top = row_of({load_, controls_, nullptr}, 6);
  top->setStretchFactor(controls_, 1);
  QVBoxLayout* column = column_in(this);
  column->addLayout(top);
  column->addWidget(description_);
  column->addWidget(state_, 1);
  setFocusProxy(load_);

  connect(load_, &QPushButton::clicked, this,
          [this] { load_job_.busy() ? unload("Loading was cancelled.") : load(); });
  connect(buffer_, &QComboBox::activated, this, &BuffersPanel::choose_buffer);
  for (QComboBox* box : {mode_, component_}) connect(box, &QComboBox::activated, this, &BuffersPanel::draw);
  connect(element_, &QLineEdit::returnPressed, this, &BuffersPanel::go_to_typed);
  connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex& index) { picture_->mark(model_->element_at(index.row())); });
  connect(table_, &QTableView::clicked, this, [this] { trace_writer(true); });
  picture_->on_click = [this](uint64_t element) {
    go_to(element, component_->currentIndex());
    trace_writer(true);
  };
  colours_->on_click = [this](QPointF place) {
    go_to(element_shown_at(*pair(), place), 0);
    trace_writer(true);
  };
}

void BuffersPanel::refresh() {
  if (loaded_for_ && loaded_for_ == results_.outcome() && loaded_cells_ == results_.selection()) return;
  unload(results_.current() ? "Load the outputs to see them as numbers and as a picture. That launches the "
                              "selected cell once more.\n"
                              "With two cells selected, the second is compared with the first."
                            : "Run, then select a cell to look at its outputs.");
}

void BuffersPanel::unload(const QString& hint) {
  load_job_.abandon();
  draw_job_.abandon();
  model_->show(nullptr);
  // Giving back hundreds of megabytes takes long enough to be felt.
  QThreadPool::globalInstance()->start([old = std::exchange(loaded_, nullptr)] {});
  loaded_for_.reset();
  load_->setEnabled(results_.current() != nullptr);
  load_->setText("Load outputs");
  load_->show();
  setFocusProxy(load_);
  controls_->hide();
  description_->hide();
  state_->show_hint(hint);
}

void BuffersPanel::load() {
  if (!results_.current()) return;
  unload("Launching the kernel…");
  load_->setText("Cancel");
  mark_fresh();
  loaded_for_ = results_.outcome();
  loaded_cells_ = results_.selection();
  load_job_.start(
      [lab = session_.engine.access().lab, outcome = loaded_for_,
       cells = loaded_cells_](const std::stop_token& stop) {
        const Cell& cell = outcome->results.cells[cells.back()];
        const Experiment* experiment = outcome->results.find_experiment(cell.experiment);
        if (!experiment) throw Error("These results do not hold the cell's experiment.");
        std::vector<BufferData> outputs = lab->outputs(*experiment, cell, stop), references;
        if (outputs.empty()) throw Error("This cell's kernel writes no buffer.");
        if (cells.size() == 1) references = lab->expected_outputs(*experiment, cell, stop);
        std::string against = references.empty() ? "" : "the reference";
        const std::optional<size_t> other =
            cells.size() > 1 ? cells.front() : stand_in(outcome->analysis, cells.back());
        const bool is_other_cell = references.empty() && other;
        if (is_other_cell) {
          references = lab->outputs(*experiment, outcome->results.cells[*other], stop);
          against = outcome->label(*other);
        }
        auto loaded = std::make_shared<Loaded>();
        loaded->description =
            qs(outcome->label(cells.back()) + (against.empty() ? "" : " against " + against));
        const PictureSize input = input_picture_size(*experiment, cell.problem);
        loaded->has_input_picture = input.width > 0;
        for (BufferData& output : outputs) {
          const auto reference = std::ranges::find(references, output.name, &BufferData::name);
          const Tolerance tolerance = tolerance_of(*experiment, cell, output.name);
          loaded->buffers.push_back(
              pair_up(std::move(output),
                      reference == references.end() ? std::nullopt : std::optional(std::move(*reference)),
                      tolerance, cell.global.size() > 1 ? cell.global.front() : 0));
          BufferPair& pair = loaded->buffers.back();
          pair.is_other_cell = is_other_cell;
          pair.layout = picture_layout(pair.actual, input);
        }
        return loaded;
      },
      [this](std::shared_ptr<Loaded> loaded) {
        loaded_ = std::move(loaded);
        buffer_->clear();
        for (const BufferPair& each : loaded_->buffers) {
          buffer_->addItem(QString("%1: %2 × %L3")
                               .arg(qs(each.actual.name), qs(each.actual.type.name))
                               .arg(each.actual.count()));
        }
        state_->show_content();
        controls_->show();
        description_->show();
        const auto worst = std::ranges::max_element(
            loaded_->buffers, {}, [](const BufferPair& each) { return each.difference.mismatches; });
        buffer_->setCurrentIndex(static_cast<int>(worst - loaded_->buffers.begin()));
        choose_buffer();
        setFocusProxy(table_);
        if (load_->hasFocus()) table_->setFocus();
        load_->hide();
      },
      [this](const QString& message) { unload(message); });
}

std::shared_ptr<const BufferPair> BuffersPanel::pair() const {
  return {loaded_, &loaded_->buffers[buffer_->currentIndex()]};
}

void BuffersPanel::choose_buffer() {
  const Difference& difference = pair()->difference;
  const bool wrong = difference.mismatches > 0;
  component_->clear();
  for (const Component& component : pair()->actual.type.components) component_->addItem(qs(component.name));
  component_->setCurrentIndex(wrong ? static_cast<int>(difference.worst_component) : 0);
  mode_->clear();
  mode_->addItem("Values");
  if (pair()->reference) mode_->addItem(differences_mode);
  if (pair()->layout) mode_->addItem(colour_mode);
  mode_->setEnabled(mode_->count() > 1);
  mode_->setCurrentText(pair()->layout && loaded_->has_input_picture ? colour_mode
                        : wrong                                      ? differences_mode
                                                                     : "Values");
  // A narrow label loses its middle.
  const QString verdict = !pair()->reference ? "Nothing to compare with"
                          : wrong            ? QString("%L1 of %L2 numbers differ beyond the tolerance")
                                                   .arg(difference.mismatches)
                                                   .arg(difference.compared)
                                             : "All within the tolerance";
  description_->set_text(verdict + ": " + loaded_->description);
  draw();
  go_to(wrong ? difference.worst_element : 0, component_->currentIndex());
}

void BuffersPanel::draw() {
  const bool in_colour = mode_->currentText() == colour_mode;
  colours_->setVisible(in_colour);
  table_->setHidden(in_colour);
  picture_->setHidden(in_colour);
  component_->setVisible(!in_colour && component_->count() > 1);
  if (in_colour) {
    colours_->set_pictures({});
    draw_job_.start(
        [pair = pair()](const std::stop_token&) { return draw_in_colour(*pair); },
        [this](std::vector<CaptionedPicture> pictures) { colours_->set_pictures(std::move(pictures)); },
        [this](const QString& message) { unload(message); });
    return;
  }
  const bool errors = mode_->currentText() == differences_mode;
  picture_->set_picture({}, 1, errors);
  draw_job_.start([pair = pair(), component = component_->currentIndex(), errors](
                      const std::stop_token& stop) { return draw_buffer(*pair, component, errors, stop); },
                  [this, errors](BufferPicture picture) {
                    picture_->set_picture(std::move(picture), pair()->width, errors);
                  },
                  [this](const QString& message) { unload(message); });
}

void BuffersPanel::show_worst() {
  if (!loaded_ || loaded_for_ != results_.outcome() || loaded_cells_ != results_.selection()) {
    load();
  } else if (pair()->reference) {
    go_to(pair()->difference.worst_element, pair()->difference.worst_component);
  }
}

void BuffersPanel::go_to(uint64_t element, size_t component) {
  const QModelIndex index =
      model_->show(pair(), std::min(element, std::max<uint64_t>(pair()->actual.count(), 1) - 1), component);
  table_->setCurrentIndex(index);
  // The view must lay out its new page before it can scroll in it.
  QTimer::singleShot(
      0, table_, [this] { table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter); });
}

void BuffersPanel::trace_writer(bool only_if_wrong) {
  if (!loaded_) return;
  const uint64_t element = model_->element_at(table_->currentIndex().row());
  bool is_wrong = false;
  for (size_t component = 0; component < pair()->actual.type.components.size(); ++component)
    is_wrong |= pair()->mismatch(element, component);
  const Cell& cell = loaded_for_->results.cells[loaded_cells_.back()];
  if (!cell.is_baseline() && (is_wrong || !only_if_wrong))
    session_.runner.trace({.writer_of = OutputElement{pair()->actual.name, element}}, cell);
}

void BuffersPanel::go_to_typed() {
  static const QRegularExpression place(R"(^\s*(\d{1,15})(?:\s*,\s*(\d{1,9}))?\s*$)");
  const QRegularExpressionMatch match = place.match(element_->text());
  restyle(element_, "invalid", !match.hasMatch());
  if (match.hasMatch())
    go_to(match.captured(1).toULongLong() + match.captured(2).toULongLong() * pair()->width,
          component_->currentIndex());
}

void BuffersPanel::turn_page(int direction) {
  if (!loaded_) return;
  const uint64_t first = model_->element_at(0);
  go_to(direction > 0 ? first + BufferModel::page_size : first - std::min(first, BufferModel::page_size),
        component_->currentIndex());
}

void BuffersPanel::ask_to_save() {
  if (!loaded_) return;
  QStringList filters = {"NumPy array (*.npy)"};
  if (pair()->layout) filters.push_back("PNG picture (*.png)");
  ask_where_to_save(
      this, "Save the output", qs(pair()->actual.name), filters,
      [this, pair = pair()](const std::filesystem::path& file, int) {
        Paths inputs;
        if (const auto& outcome = results_.outcome()) inputs = files_read_by(outcome->results.experiments);
        save_job_.start(
            [pair, file, inputs](const std::stop_token&) {
              const bool as_picture = pair->layout && file.extension() == ".png";
              write_own_file(file, as_picture ? FileKind::picture : FileKind::array,
                             as_picture ? to_png(pair->actual, *pair->layout) : to_npy(pair->actual), inputs);
              return true;
            },
            [](bool) {}, [this](const QString& message) { emit results_.failed(message); });
      });
}

}  // namespace kl::gui
