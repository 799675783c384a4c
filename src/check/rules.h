#pragma once

#include "check/verdict.h"
#include "otf2/archive_reader.h"

namespace waitscope::check {

void check_definitions(const otf2::RawDefinitions& definitions, Verdict& verdict);
void check_devices(const otf2::RawDefinitions& definitions, Verdict& verdict);

struct EventSummary {
    uint64_t events = 0;
    bool is_complete = true;  // No location ends early or has a gap.
};

EventSummary check_events(const otf2::ArchiveReader& archive, Verdict& verdict);

}  // namespace waitscope::check
