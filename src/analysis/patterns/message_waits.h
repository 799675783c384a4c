#pragma once

#include "analysis/patterns/request_waits.h"
#include "analysis/tables/messages.h"

namespace waitscope::analysis {

struct MessageWaits {
    WaitTables late_senders;       // In order of their calls.
    Table<ReadyRequest> requests;  // Of late receivers, probes and tests.
};

// Also charges the counts of messages, and notes those without a partner or with impossible times.
MessageWaits find_message_waits(const MessageReader& messages, Ledgers& ledgers,
                                ProblemTable& problems);

}  // namespace waitscope::analysis
