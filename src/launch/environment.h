#pragma once

#include <map>
#include <string>
#include <vector>

#include "launch/installation.h"
#include "launch/job.h"
#include "launch/record.h"

namespace waitscope::launch {

using Variables = std::map<std::string, std::string>;

// What makes a program load the recorder and write into `folder`.
Variables recording_variables(const Path& recorder, const Path& folder,
                              const RecordOptions& options);

// This process's, with these changes.
std::vector<std::string> environment_with(const Variables& changed);

}  // namespace waitscope::launch
