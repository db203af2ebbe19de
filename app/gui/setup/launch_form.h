#pragma once

#include "app/gui/setup/toml_form.h"

namespace kl::gui {

// Sizes, sweeps, variants, arguments, buffers and baselines.
class LaunchForm : public TomlForm {
public:
  using TomlForm::TomlForm;

  // Makes the arguments of every launch agree with their kernels' signatures.
  void match_kernels();

private:
  void build() override;
  void add_guess_note();
  void add_parameters(const char* table, const QString& title, const QString& help, const char* first_name,
                      const char* first_value, Spelling spelling);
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

  int variant_ = 0;
  int buffer_ = 0;
  int baseline_ = 0;
};

}  // namespace kl::gui
