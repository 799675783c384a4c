#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "doctor/doctor.h"
#include "doctor/probe.h"
#include "record/python_versions.h"

namespace waitscope::doctor {
namespace {

// It prints like "cpython 3 11 gil torch".
constexpr const char* question = R"(python3 -c '
import importlib.util, sys, sysconfig
print(sys.implementation.name, *sys.version_info[:2],
      "nogil" if sysconfig.get_config_var("Py_GIL_DISABLED") else "gil",
      "torch" if importlib.util.find_spec("torch") else "-")')";

// Python would import modules from the current folder.
std::string ask_python() {
    FILE* answer = ::chdir("/") == 0 ? ::popen(question, "r") : nullptr;
    std::array<char, 256> line{};
    return answer != nullptr && std::fgets(line.data(), line.size(), answer) != nullptr
               ? line.data()
               : "";
}

}  // namespace

Items examine_python() {
    std::string implementation;
    int major = 0;
    int minor = 0;
    std::string gil;
    std::string torch;
    if (!(std::istringstream(probe(ask_python).value_or("")) >> implementation >> major >> minor >>
          gil >> torch)) {
        return {{State::Absent, "No working python3 is on the PATH."}};
    }
    const std::string name = fmt::format("python3 is {} {}.{}{}",
                                         implementation == "cpython" ? "CPython" : implementation,
                                         major, minor, gil == "gil" ? "" : " without the GIL");
    if (implementation != "cpython" || gil != "gil" || minor < record::oldest_python ||
        minor > record::newest_python) {
        return {
            {State::Lacking,
             fmt::format(
                 "{}. Its waits are recorded, but stacks show the interpreter and not the script. "
                 "For those, use CPython 3.{} to 3.{} with the GIL.",
                 name, record::oldest_python, record::newest_python)}};
    }
    Items items{
        {State::Works, name + ". Its functions and lines, its GIL and its pools are recorded."}};
    if (torch == "torch") {
        items.push_back({State::Works,
                         "It has PyTorch. From version 2.1 on, gloo's collectives are recorded; "
                         "NCCL's are not."});
    }
    return items;
}

}  // namespace waitscope::doctor
