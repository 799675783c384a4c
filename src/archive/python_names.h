#pragma once

#include "archive/journal.h"

namespace waitscope::archive {

// Whether a file, of Python or native, is part of the standard library or of an installed package.
bool is_in_python_library(std::string_view file);

// Makes regions of Python's functions. Only one thread may use it.
class PythonNames {
public:
    // A library's function gets the role Wrapper, so that its time counts as its caller's.
    trace::Region region_of(const PythonFunction& function);

private:
    // By the line of their `def`.
    using QualifiedNames = std::map<uint32_t, std::string>;

    std::string qualified_name(const PythonFunction& function);

    std::map<std::string, QualifiedNames> files_;
};

}  // namespace waitscope::archive
