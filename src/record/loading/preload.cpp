#include "record/loading/preload.h"

#include "record/system/loader.h"

namespace waitscope::record {

// A space would end the name, so a recorder with one in its path is found by LD_LIBRARY_PATH.
std::string_view recorders_preload_entry() {
    const std::string_view path = own_file();
    return path.find(' ') == std::string_view::npos ? path : file_name_of(path);
}

bool lacks_recorder(std::string_view libraries) {
    return libraries.find(file_name_of(own_file())) == std::string_view::npos;
}

}  // namespace waitscope::record
