// A program may declare a function weak, and call it only if its address is not null. The loader
// binds such a reference to our wrapper even where no library has the function, so this unbinds it
// before the object's own code runs.

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "record/loading/wrappers.h"
#include "record/stack/modules.h"
#include "record/system/loaded_object.h"
#include "record/system/next.h"
#include "record/system/scope.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

constexpr uintptr_t every_object = 0;

const ElfW(Phdr) * segment_at(const dl_phdr_info& object, uint32_t type, uintptr_t address) {
    for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
        if (segment.p_type == type &&
            address - (object.dlpi_addr + segment.p_vaddr) < segment.p_memsz) {
            return &segment;
        }
    }
    return nullptr;
}

const ElfW(Dyn) * dynamic_section_of(const dl_phdr_info& object) {
    for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
        if (segment.p_type == PT_DYNAMIC) {
            return pointer_in<ElfW(Dyn)>(object.dlpi_addr + segment.p_vaddr);
        }
    }
    return nullptr;
}

// After relocating, the loader makes the whole pages of the RELRO segment read-only.
void clear_slot(const dl_phdr_info& object, uintptr_t slot) {
    const auto page_size = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));
    const uintptr_t page = slot / page_size * page_size;
    const ElfW(Phdr)* loaded = segment_at(object, PT_LOAD, slot);
    const bool is_protected = segment_at(object, PT_GNU_RELRO, page + page_size - 1) != nullptr;
    if (loaded == nullptr || (loaded->p_flags & PF_W) == 0 ||
        (is_protected &&
         ::mprotect(pointer_in<void>(page), page_size, PROT_READ | PROT_WRITE) != 0)) {
        return;
    }
    *pointer_in<void*>(slot) = nullptr;
    if (is_protected) {
        ::mprotect(pointer_in<void>(page), page_size, PROT_READ);
    }
}

// At the start all libraries are global, and the loader is not asked while its list is locked.
bool has_real_function(uintptr_t opened, const char* name) {
    return opened == every_object ? next_definition(name) != nullptr
                                  : is_visible_from(opened, name);
}

void unbind_in(const dl_phdr_info& object, uintptr_t opened) {
    const LoadedObject symbols(object.dlpi_addr, dynamic_section_of(object));
    symbols.for_each_weak_reference([&](const char* name, uintptr_t slot) {
        const void* wrapper = wrapper_named(name);
        if (wrapper != nullptr && *pointer_in<void*>(slot) == wrapper &&
            !has_real_function(opened, name)) {
            clear_slot(object, slot);
        }
    });
}

void unbind_in_object_at(uintptr_t address) {
    const auto examine = [](dl_phdr_info* object, size_t /*size*/, void* data) {
        const uintptr_t wanted = *static_cast<uintptr_t*>(data);
        if (wanted == every_object || segment_at(*object, PT_LOAD, wanted) != nullptr) {
            unbind_in(*object, wanted);
        }
        return 0;
    };
    const Unnoticed unnoticed;
    ::dl_iterate_phdr(examine, &address);
}

// A program that is built for gprof has its own __gmon_start__.
[[gnu::constructor]] void unbind_in_objects_loaded_at_start() {
    unbind_in_object_at(every_object);
}

}  // namespace

// The C library's start-up code in every executable and library calls this function, if there is
// one, after the object is relocated and before its constructors. dlopen offers no other such hook.
WAITSCOPE_EXPORTED void __gmon_start__() {
    notice_loaded_modules();
    unbind_in_object_at(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

}  // namespace waitscope::record
