#pragma once

#include <QStringList>
#include <filesystem>
#include <functional>
#include <vector>

class QWidget;

// File dialogs that return at once, and start in the folder that was used last.
namespace kl::gui {

// Each filter reads "Name (*.extension)". A name typed without an extension gets the chosen filter's.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QStringList& filters,
                       const std::function<void(const std::filesystem::path& file, int filter)>& chosen);

void ask_what_to_open(QWidget* parent, const QString& title, const QStringList& filters,
                      const std::function<void(const std::vector<std::filesystem::path>& files)>& chosen);

// For a folder that is to be made, with a name proposed.
void ask_for_new_folder(QWidget* parent, const QString& title, const QString& name,
                        const std::function<void(const std::filesystem::path& folder)>& chosen);

void ask_for_folder(QWidget* parent, const QString& title,
                    const std::function<void(const std::filesystem::path& folder)>& chosen);

}  // namespace kl::gui
