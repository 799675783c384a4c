#include "record/system/loader.h"

#include <dlfcn.h>

#include <cstring>

#include "record/system/loaded_object.h"
#include "record/system/next.h"

namespace waitscope::record {
namespace {

// The recorder wraps these two.
constinit Next<void*(void*, const char*)> loaders_dlsym{"dlsym"};
constinit Next<char*()> loaders_dlerror{"dlerror"};

constexpr const char* kept_error_mark = "(kept by waitscope) ";

const link_map* own_map() {
    const link_map* map = _r_debug.r_map;
    while (map != nullptr && map->l_ld != _DYNAMIC) {
        map = map->l_next;
    }
    return map;
}

// Before glibc 2.34, threads and the loader's interface are in files of their own.
bool is_part_of_c_library(const LoadedObject& object) {
    return object.has_soname("libc.so.6") || object.has_soname("libpthread.so.0") ||
           object.has_soname("libdl.so.2");
}

}  // namespace

const link_map* map_at(const void* address) {
    Dl_info info{};
    void* map = nullptr;
    return ::dladdr1(address, &info, &map, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(map)
                                                                 : nullptr;
}

const char* own_file() {
    const link_map* own = own_map();
    return own == nullptr ? "" : own->l_name;
}

void append_path_beside_recorder(std::string_view file, Text& path) {
    if (!file.starts_with('/')) {
        const std::string_view own = own_file();
        path << std::string_view(own.data(), own.rfind('/') + 1);
    }
    path << file;
}

void* own_definition(const char* name) {
    const link_map* own = own_map();
    return own == nullptr ? nullptr : LoadedObject(*own).definition_of(name);
}

void* programs_definition(const char* name) {
    return LoadedObject(*_r_debug.r_map).definition_of(name);
}

void* c_librarys_definition(const char* name) {
    for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
        const LoadedObject object(*map);
        if (void* found = is_part_of_c_library(object) ? object.definition_of(name) : nullptr) {
            return found;
        }
    }
    return nullptr;
}

void* next_definition(const char* name) {
    for (const link_map* map = own_map(); map != nullptr && (map = map->l_next) != nullptr;) {
        if (void* found = LoadedObject(*map).definition_of(name)) {
            return found;
        }
    }
    return nullptr;
}

void* loaded_definition(const char* name) {
    void* found = nullptr;
    with_stable_list([&] { found = next_definition(name); });
    return found;
}

// Before glibc 2.36, RTLD_NEXT gives a symbol's oldest version, so it only serves to find the
// library. Most symbols have one definition, and then that is not needed either.
void* global_definition(const char* name) {
    void* first = loaded_definition(name);
    if (first == nullptr) {
        return nullptr;
    }
    const LoaderCall call;
    void* found = loaders_dlsym(RTLD_NEXT, name);
    const link_map* library = found == nullptr || found == first ? nullptr : map_at(found);
    void* default_version =
        library == nullptr ? nullptr : LoadedObject(*library).definition_of(name);
    return default_version != nullptr ? default_version : found;
}

void* runtime_definition(const char* name) {
    void* global = global_definition(name);
    return global != nullptr ? global : loaded_definition(name);
}

void* definition_in(void* handle, const char* name) {
    const LoaderCall call;
    return loaders_dlsym(handle, name);
}

LibraryNames library_at(const void* address) {
    const Unnoticed unnoticed;
    const link_map* map = map_at(address);
    return map == nullptr ? LibraryNames{} : LibraryNames{map->l_name, LoadedObject(*map).soname()};
}

void keep_loaded(const void* address) {
    const LoaderCall call;
    if (const char* file = library_at(address).file) {
        ::dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    }
}

LoaderCall::LoaderCall() {
    if (const char* error = loaders_dlerror()) {
        pending_error_ << kept_error_mark << without_mark(error);
    }
}

// An error can be put back only by causing one, so it becomes the name of a symbol that is not
// found. The program's next call of the loader then discards it as usual.
LoaderCall::~LoaderCall() {
    loaders_dlerror();
    if (!pending_error_.view().empty()) {
        loaders_dlsym(RTLD_DEFAULT, pending_error_.c_str());
    }
}

const char* LoaderCall::without_mark(const char* message) {
    const char* mark = std::strstr(message, kept_error_mark);
    return mark == nullptr ? message : mark + std::strlen(kept_error_mark);
}

}  // namespace waitscope::record
