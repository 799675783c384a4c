#pragma once

#include <functional>

#include "report/json_writer.h"

namespace waitscope::report {

// A JSON object with the given members, deflated and in Base64. No name in it can then be taken for
// markup.
void write_packed(const Sink& sink, const std::function<void(JsonWriter&)>& write_members);

}  // namespace waitscope::report
