#include "launch/installation.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "base/error.h"

namespace waitscope::launch {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::vector<Path> library_folders() {
    std::vector<Path> folders;
    std::istringstream list(variable("LD_LIBRARY_PATH"));
    for (std::string folder; std::getline(list, folder, ':');) {
        folders.emplace_back(folder);
    }
    return folders;
}

Path module_folder() {
    const Path program = std::filesystem::read_symlink("/proc/self/exe");
    return program.parent_path().parent_path() / "lib/waitscope";
}

Path pattern_folder() {
    return module_folder().parent_path().parent_path() / "share/waitscope/patterns";
}

void* function_of_module(const Path& module, const char* name) {
    void* loaded = ::dlopen(module.c_str(), RTLD_NOW);
    void* function = loaded != nullptr ? ::dlsym(loaded, name) : nullptr;
    if (function == nullptr) {
        throw Error(fmt::format("cannot load a part of waitscope: {}", ::dlerror()));
    }
    return function;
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
