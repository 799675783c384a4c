#pragma once

#include <string>

namespace waitscope {

std::string host_name();

}  // namespace waitscope
