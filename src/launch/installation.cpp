#include "launch/installation.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"

namespace waitscope::launch {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

Path module_folder() {
    const Path program = std::filesystem::read_symlink("/proc/self/exe");
    return program.parent_path().parent_path() / "lib/waitscope";
}

Path find_recorder() {
    Path recorder = module_folder() / "libwaitscope-record.so";
    if (!std::filesystem::exists(recorder)) {
        throw Error(fmt::format("cannot record: {} is missing", recorder.string()));
    }
    if (recorder.string().find(':') != std::string::npos) {
        throw Error(fmt::format("cannot record: {} cannot be preloaded from a path with a colon",
                                recorder.string()));
    }
    return recorder;
}

}  // namespace waitscope::launch
