#include "record/system/loaded_object.h"

#include <sys/auxv.h>

#include <algorithm>

#include "record/system/system.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

// The sanitizers intercept strcmp, and look up symbols before their interceptors work.
bool are_equal(const char* first, const char* second) {
    while (*first != '\0' && *first == *second) {
        ++first;
        ++second;
    }
    return *first == *second;
}

uint32_t gnu_hash(const char* name) {
    uint32_t hash = 5381;
    for (; *name != '\0'; ++name) {
        hash = hash * 33 + static_cast<unsigned char>(*name);
    }
    return hash;
}

uint32_t system_v_hash(const char* name) {
    uint32_t hash = 0;
    for (; *name != '\0'; ++name) {
        hash = (hash << 4) + static_cast<unsigned char>(*name);
        hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
    }
    return hash;
}

}  // namespace

LoadedObject::LoadedObject(uintptr_t bias, const ElfW(Dyn) * dynamic_section)
    : bias_(bias), dynamic_section_(dynamic_section) {
    const ElfW(Rela)* relocations = nullptr;
    size_t count = 0;
    size_t relative_count = 0;
    for (const ElfW(Dyn)* entry = dynamic_section; entry != nullptr && entry->d_tag != DT_NULL;
         ++entry) {
        const uintptr_t value = entry->d_un.d_val;
        // The loader has added the bias already, unless the section is read-only.
        const uintptr_t address = value < bias ? value + bias : value;
        switch (entry->d_tag) {
        case DT_SYMTAB:
            symbols_ = pointer_in<ElfW(Sym)>(address);
            break;
        case DT_STRTAB:
            strings_ = pointer_in<char>(address);
            break;
        case DT_VERSYM:
            versions_ = pointer_in<ElfW(Versym)>(address);
            break;
        case DT_GNU_HASH:
            gnu_table_ = pointer_in<uint32_t>(address);
            break;
        case DT_HASH:
            system_v_table_ = pointer_in<uint32_t>(address);
            break;
        case DT_SONAME:
            soname_ = value;
            break;
        case DT_RELA:
            relocations = pointer_in<ElfW(Rela)>(address);
            break;
        case DT_RELASZ:
            count = value / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative_count = value;
            break;
        default:
            break;
        }
    }
    if (relocations != nullptr && symbols_ != nullptr) {
        relocations_ = std::span(relocations, count).subspan(std::min(relative_count, count));
    }
}

bool LoadedObject::has_soname(const char* name) const {
    return soname_ != 0 && are_equal(strings_ + soname_, name);
}

bool LoadedObject::needs(std::string_view library) const {
    for (const ElfW(Dyn)* entry = dynamic_section_; entry != nullptr && entry->d_tag != DT_NULL;
         ++entry) {
        if (entry->d_tag == DT_NEEDED && file_name_of(strings_ + entry->d_un.d_val) == library) {
            return true;
        }
    }
    return false;
}

bool LoadedObject::defines(uint32_t index, const char* name) const {
    constexpr ElfW(Versym) not_the_default = 0x8000;
    const ElfW(Sym)& symbol = symbols_[index];
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
           (versions_ == nullptr || (versions_[index] & not_the_default) == 0) &&
           are_equal(strings_ + symbol.st_name, name);
}

// The table is four words, a Bloom filter, the buckets, and a hash for each symbol. The lowest bit
// of such a hash marks the end of a bucket.
uint32_t LoadedObject::search_gnu_table(const char* name) const {
    const uint32_t bucket_count = gnu_table_[0];
    const uint32_t first_symbol = gnu_table_[1];
    const uint32_t* buckets = gnu_table_ + 4 + gnu_table_[2] * (sizeof(uintptr_t) / 4);
    const uint32_t hash = gnu_hash(name);
    uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count];
    while (index != 0) {
        const uint32_t its_hash = buckets[bucket_count + index - first_symbol];
        if ((its_hash | 1) == (hash | 1) && defines(index, name)) {
            return index;
        }
        index = (its_hash & 1) != 0 ? 0 : index + 1;
    }
    return 0;
}

uint32_t LoadedObject::search_system_v_table(const char* name) const {
    const uint32_t bucket_count = system_v_table_[0];
    const uint32_t* buckets = system_v_table_ + 2;
    uint32_t index = bucket_count == 0 ? 0 : buckets[system_v_hash(name) % bucket_count];
    while (index != 0 && !defines(index, name)) {
        index = buckets[bucket_count + index];
    }
    return index;
}

void* LoadedObject::definition_of(const char* name) const {
    uint32_t index = 0;
    if (gnu_table_ != nullptr) {
        index = search_gnu_table(name);
    } else if (system_v_table_ != nullptr) {
        index = search_system_v_table(name);
    }
    if (index == 0) {
        return nullptr;
    }
    const uintptr_t address = bias_ + symbols_[index].st_value;
    if (ELF64_ST_TYPE(symbols_[index].st_info) == STT_GNU_IFUNC) {
        return pointer_in<void*(unsigned long)>(address)(::getauxval(AT_HWCAP));
    }
    return pointer_in<void>(address);
}

}  // namespace waitscope::record
