#pragma once

#include "check/verdict.h"
#include "otf2/archive_reader.h"

namespace waitscope::check {

// Validates references, nesting, the order of time and the matching of messages.
Verdict check(const otf2::ArchiveReader& archive);

}  // namespace waitscope::check
