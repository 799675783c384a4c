#pragma once

#include <link.h>

#include <string_view>

#include "record/system/system.h"

// How the recorder finds the functions that it wraps. Each look-up gives a symbol's default
// version, or null. None changes what the program's dlerror() says.
namespace waitscope::record {

// The path by which the recorder was loaded.
const char* own_file();

// Appends the path of a file that is given relative to the recorder's folder, or absolutely.
void append_path_beside_recorder(std::string_view file, Text& path);

// The recorder's own.
void* own_definition(const char* name);
// The executable's.
void* programs_definition(const char* name);
// The C library's. Like the two above, it works before that library is initialised.
void* c_librarys_definition(const char* name);
// The first in a library after the recorder. This takes no lock, and so is only for what libraries
// define that are loaded from the start, like the C library.
void* next_definition(const char* name);
// The same for any library, whether it was opened for all or privately.
void* loaded_definition(const char* name);
// The first after the recorder in the global scope. Not in a signal handler.
void* global_definition(const char* name);
// That one, or else a private library's: Python and plug-in hosts load their runtimes so.
void* runtime_definition(const char* name);
// In a library that dlopen has opened, or in one that it needs.
void* definition_in(void* handle, const char* name);

// The list of objects does not change while dl_iterate_phdr runs.
template <class Work>
void with_stable_list(Work work) {
    const auto run_once = [](dl_phdr_info* /*info*/, size_t /*size*/, void* data) {
        (*static_cast<Work*>(data))();
        return 1;
    };
    const Unnoticed unnoticed;
    ::dl_iterate_phdr(run_once, &work);
}

// Null if there is no object at the address.
const link_map* map_at(const void* address);

struct LibraryNames {
    const char* file = nullptr;  // Null if there is no library at the address.
    std::string_view soname;
};

LibraryNames library_at(const void* address);
// For a library whose functions' addresses the recorder has kept.
void keep_loaded(const void* address);

// Surrounds the recorder's calls of dlopen, dlsym and their kin, each of which discards the error
// that the program may be about to ask dlerror() for.
class LoaderCall {
public:
    LoaderCall();
    LoaderCall(const LoaderCall&) = delete;
    LoaderCall& operator=(const LoaderCall&) = delete;
    ~LoaderCall();

    // The program's part of a message that the loader gives.
    static const char* without_mark(const char* message);

private:
    Unnoticed unnoticed_;
    Text pending_error_;
};

}  // namespace waitscope::record
