#pragma once

#include "analysis/match/dependencies.h"

namespace waitscope::analysis {

// Charges the messages' counts and late senders, and posts what else their calls depended on.
void match_messages(Partition& partition, Dependencies& dependencies);

}  // namespace waitscope::analysis
