#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace waitscope::record {

// The dynamic symbols of the executable or of a library, read from memory. Unlike dlsym, this
// takes no lock, allocates nothing and leaves dlerror alone, so it may run in a signal handler, in
// a forked child, or inside the program's own malloc.
class LoadedObject {
public:
    LoadedObject(uintptr_t bias, const ElfW(Dyn) * dynamic_section);
    explicit LoadedObject(const link_map& map) : LoadedObject(map.l_addr, map.l_ld) {}

    // The default version of a symbol that this object defines, or null.
    void* definition_of(const char* name) const;
    // The name that it was built with, whatever name it was opened by. Empty if it has none.
    std::string_view soname() const { return soname_ == 0 ? "" : strings_ + soname_; }
    // Unlike a comparison of that name, this calls nothing that a sanitizer intercepts.
    bool has_soname(const char* name) const;

    // Whether it was linked with a library of this name.
    bool needs(std::string_view library) const;

    // Calls visit(name, slot) for each place where the loader has stored the address of a weak
    // symbol that this object does not define.
    template <class Visit>
    void for_each_weak_reference(Visit&& visit) const {
        for (const ElfW(Rela) & relocation : relocations_) {
            const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
            if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_WEAK) {
                visit(strings_ + symbol.st_name, bias_ + relocation.r_offset);
            }
        }
    }

private:
    bool defines(uint32_t index, const char* name) const;
    uint32_t search_gnu_table(const char* name) const;
    uint32_t search_system_v_table(const char* name) const;

    uintptr_t bias_;
    const ElfW(Dyn) * dynamic_section_;
    const ElfW(Sym) * symbols_ = nullptr;
    const char* strings_ = nullptr;
    const ElfW(Versym) * versions_ = nullptr;
    const uint32_t* gnu_table_ = nullptr;
    const uint32_t* system_v_table_ = nullptr;
    size_t soname_ = 0;
    std::span<const ElfW(Rela)> relocations_;
};

}  // namespace waitscope::record
