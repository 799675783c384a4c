#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace waitscope::launch {

using Command = std::vector<std::string>;

// Finds the file to run as a shell would. Throws an Error that says why there is none.
Path find_executable(const std::string& name);

// True if the command is itself a launcher, and so no rank of some other job.
bool starts_a_job(const Command& command);

// The file of the program that a command is about.
Path program_file(const Command& command);

// Its name, fit for a folder: "lmp" for `mpirun -n 2 lmp -in x`.
std::string program_name(const Command& command);

}  // namespace waitscope::launch
