#pragma once

#include <stdexcept>
#include <string>

namespace waitscope {

// An unusable input or a failed write. The message is one line that names the file and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A command line that makes no sense, which may show only once the input has been read.
class WrongCall : public Error {
public:
    using Error::Error;
};

// One line for the user, also of the standard library's exceptions.
std::string message_of(const std::exception& error);

}  // namespace waitscope
