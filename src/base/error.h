#pragma once

#include <stdexcept>

namespace waitscope {

// An unusable input or a failed write. The message is one line that names the file and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace waitscope
