#pragma once

#include "app/gui/setup/toml_form.h"
#include "core/experiment/overrides.h"

namespace kl::gui {

// Sizes, sweeps, variants, arguments, buffers and baselines.
class LaunchForm : public TomlForm {
public:
  LaunchForm(Project& project, std::function<void()> try_launch)
      : TomlForm(project), try_launch_(std::move(try_launch)) {}

  // Makes the arguments of every launch agree with their kernels' signatures.
  void match_kernels();

private:
  void build() override;
  void build_without_document() override {
    add_missing_headers();
    add_macros();
  }
  void add_guess_note();
  void add_macros();
  void add_macro(const MacroUse& macro);
  void add_bare_macro(const MacroUse& macro);
  void add_options();
  void add_missing_headers();
  void ask_for_header(const std::string& name);
  QToolButton* tune_button(const MacroUse& macro, const std::string& value);
  void choose(std::vector<std::string> Overrides::* list, const std::string& name,
              const std::optional<std::string>& value);
  void copy_variant(TomlDocument& edited);
  void ask_for_data(const TomlPath& buffer);
  void add_parameters(const char* table, const QString& title, const QString& help, const char* first_name,
                      const char* first_value);
  void add_variant();
  void add_launch(const TomlPath& launch);
  void add_mismatch_note(const TomlPath& launch);
  void add_argument(const TomlPath& path, const QString& name, const KernelParameter* parameter);
  void add_buffers();
  void add_buffer(const TomlPath& buffer, bool image);
  void add_fill(const TomlPath& table, const QString& label, bool optional);
  void add_baselines();
  void add_measuring();
  const KernelSignature* kernel_of(const TomlDocument& document, const TomlPath& launch) const;

  std::function<void()> try_launch_;
  bool shows_all_macros_ = false;
  bool shows_guesses_ = false;
  int variant_ = 0;
  int buffer_ = 0;
  int baseline_ = 0;
};

}  // namespace kl::gui
