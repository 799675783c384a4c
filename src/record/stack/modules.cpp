#include "record/stack/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>

#include "record/stack/module_table.h"
#include "record/system/descriptor.h"
#include "record/system/loader.h"

namespace waitscope::record {
namespace {

constinit const uint8_t* interpreters_frame_index = nullptr;

// What _dl_find_object fills in on 64-bit processors. Headers before glibc 2.35 do not declare it.
struct FoundObject {
    uint64_t flags;
    const void* start;
    const void* end;
    const link_map* map;
    const uint8_t* frame_index;
    uint64_t reserved[7];
};

#ifdef DLFO_STRUCT_HAS_EH_DBASE
static_assert(sizeof(FoundObject) == sizeof(dl_find_object) &&
              offsetof(FoundObject, map) == offsetof(dl_find_object, dlfo_link_map) &&
              offsetof(FoundObject, frame_index) == offsetof(dl_find_object, dlfo_eh_frame));
#endif

using FindObject = int(uintptr_t address, FoundObject* found);

// The C library's _dl_find_object, or null if our own table has to stand in for it. One recorder
// runs on old and new systems, so this is settled by the first call, while the program starts.
FindObject* loaders_search() {
    static constinit std::atomic<FindObject*> search = nullptr;
    static constinit std::atomic<bool> is_settled = false;
    if (!is_settled) [[unlikely]] {
        search = reinterpret_cast<FindObject*>(c_librarys_definition("_dl_find_object"));
        if (search == nullptr) {
            module_table::update();
        }
        is_settled = true;
    }
    return search;
}

[[gnu::constructor]] void settle_search() {
    loaders_search();
}

// A name matches up to a character that is no letter, so "libmpi" is not "libmpifileutils".
template <size_t Count>
bool is_one_of(std::string_view file, const std::string_view (&names)[Count]) {
    return std::any_of(names, names + Count, [&](std::string_view name) {
        const char next = file.size() > name.size() ? file[name.size()] : '.';
        return file.starts_with(name) && (next < 'a' || next > 'z');
    });
}

// Whether a line of /proc/self/maps covers the address.
bool covers(std::string_view line, uintptr_t address) {
    uintptr_t start = 0;
    uintptr_t end = 0;
    const char* dash = std::from_chars(line.begin(), line.end(), start, 16).ptr;
    if (dash != line.end()) {
        std::from_chars(dash + 1, line.end(), end, 16);
    }
    return start <= address && address < end;
}

}  // namespace

void mark_as_interpreter(const Module& module) {
    interpreters_frame_index = module.frame_index;
}

ModuleKind Module::kind() const {
    constexpr std::string_view runtimes[] = {
        "libmpi",      "libmpich",    "libmpichfort", "libmpichcxx", "libmpifort", "libmpicxx",
        "libopen-pal", "libopen-rte", "libmca",       "mca",         "libpmix",    "libpmi",
        "libucp",      "libuct",      "libucs",       "libucm",      "libucc",     "libfabric",
        "libpsm",      "libibverbs",  "librdmacm",    "libgomp",     "libomp",     "libiomp",
        "libcuda",     "libcudart",   "libcupti",     "libnvidia",   "libOpenCL",  "libpocl",
        "libamdhip",   "libhsa",      "libpapi",      "libamdocl",   "libigdrcl",  "libintelocl"};
    constexpr std::string_view pools[] = {
        "libopenblas", "libopenblasp", "libscipy_openblas", "libblas",     "libblis", "libmkl",
        "libnccl",     "librccl",      "libjemalloc",       "libtcmalloc", "libasan", "libtsan",
        "libgfortran", "libgcc_s",     "libhwloc",          "libevent"};
    constexpr std::string_view system[] = {"libc.so", "libc-2",   "libpthread", "libdl",
                                           "librt",   "ld-linux", "ld-2"};
    const std::string_view file = file_name_of(name);
    if (file.starts_with("libwaitscope")) {
        return ModuleKind::Recorder;
    }
    if (frame_index != nullptr && frame_index == interpreters_frame_index) {
        return ModuleKind::Interpreter;
    }
    if (is_one_of(file, runtimes)) {
        return ModuleKind::Runtime;
    }
    if (is_one_of(file, system)) {
        return ModuleKind::Libc;
    }
    return is_one_of(file, pools) || is_torch() ? ModuleKind::Pool : ModuleKind::User;
}

bool Module::is_torch() const {
    constexpr std::string_view names[] = {"libtorch", "libc10", "libgloo"};
    return is_one_of(file_name_of(name), names);
}

bool Module::is_nccl() const {
    constexpr std::string_view names[] = {"libnccl", "librccl"};
    return is_one_of(file_name_of(name), names);
}

std::optional<Module> module_at(uintptr_t address) {
    FindObject* search = loaders_search();
    if (search == nullptr) {
        return module_table::find(address);
    }
    FoundObject found{};
    if (search(address, &found) != 0) {
        return std::nullopt;
    }
    return Module{found.map->l_addr, found.frame_index, found.map->l_name};
}

void notice_loaded_modules() {
    if (loaders_search() == nullptr) {
        module_table::update();
    }
}

void append_program_path(Text& path) {
    const Unnoticed unnoticed;
    char target[1024];
    const ssize_t length = ::readlink("/proc/self/exe", target, sizeof(target));
    path << std::string_view(target, std::max<ssize_t>(0, length));
}

void append_mapped_path(uintptr_t address, Text& path) {
    constexpr size_t capacity = 16384;
    auto* buffer = static_cast<char*>(PageMemory::allocate(capacity));
    if (buffer == nullptr) {
        return;
    }
    const Unnoticed unnoticed;
    const Descriptor maps("/proc/self/maps", O_RDONLY);
    std::string_view rest;
    for (bool found = false; maps.error() == 0 && !found;) {
        const std::string_view line = before(rest, '\n');
        if (line.size() < rest.size()) {
            found = covers(line, address);
            if (const size_t slash = line.find('/'); found && slash != std::string_view::npos) {
                path << std::string_view(line.data() + slash, line.size() - slash);
            }
            rest.remove_prefix(line.size() + 1);
            continue;
        }
        std::copy(rest.begin(), rest.end(), buffer);
        const ssize_t length = ::read(maps.number(), buffer + rest.size(), capacity - rest.size());
        if (length <= 0) {
            break;
        }
        rest = {buffer, rest.size() + length};
    }
    PageMemory::release(buffer, capacity);
}

}  // namespace waitscope::record
