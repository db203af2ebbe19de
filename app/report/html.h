#pragma once

#include <string>

#include "app/report/document.h"

namespace kl::report {

/// One page that needs no other file and runs no script.
std::string to_html(const Document& document, const DrawChart& draw);

}  // namespace kl::report
