#pragma once

#include <string>

#include "check/verdict.h"

namespace waitscope::report {

std::string describe(const check::Verdict& verdict, const std::string& trace, bool coloured);

}  // namespace waitscope::report
