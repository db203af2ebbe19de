#pragma once

#include <string>

#include "app/report/document.h"

namespace kl::report {

/// The bytes of an A4 PDF, with vector charts and selectable text.
std::string to_pdf(const Document& document);

}  // namespace kl::report
