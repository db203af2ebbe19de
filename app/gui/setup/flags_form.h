#pragma once

#include "app/gui/setup/toml_form.h"

namespace kl::gui {

// The experiment's flag sets, typed or picked from the catalogue.
class FlagsForm : public TomlForm {
public:
  using TomlForm::TomlForm;

private:
  struct Explanation {
    TomlPath options;
    QLabel* meaning;
    QLabel* advice;
  };

  void build() override;
  void document_edited() override;
  void add_flag_set(const std::string& name);
  void add_new_set(const std::string& name, const std::string& options);

  std::vector<Explanation> explanations_;
};

}  // namespace kl::gui
