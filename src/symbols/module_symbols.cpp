#include "symbols/module_symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <tuple>

#include "symbols/demangle.h"

namespace waitscope::symbols {

// A range of addresses, and the compilation unit that has them.
struct ModuleSymbols::Unit {
    uint64_t start;
    uint64_t end;
    uint64_t bias;
    mutable Dwarf_Die die;
    // By the start of their symbols, since finding one means going through the whole unit.
    mutable std::map<uint64_t, std::optional<Dwarf_Die>> functions{};

    // The function at the address, and then the scopes within it.
    std::vector<Dwarf_Die> scopes_at(uint64_t address, uint64_t symbol_start) const;
};

namespace {

// Of aliases, "read" is better known than "__libc_read".
auto obscurity(const char* name) {
    return std::tuple(std::strspn(name, "_"), std::strlen(name), std::string_view(name));
}

template <class Range>
const Range* covering(const std::vector<Range>& ranges, uint64_t address) {
    const auto after = std::partition_point(
        ranges.begin(), ranges.end(), [&](const Range& range) { return range.start <= address; });
    return after != ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

const char* text_of(Dwarf_Die* die, unsigned attribute) {
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

std::string whole_path(Dwarf_Die* unit, const char* file) {
    const char* folder = text_of(unit, DW_AT_comp_dir);
    if (file == nullptr) {
        return "";
    }
    const bool is_whole = folder == nullptr || std::string_view(file).starts_with(folder);
    return (is_whole ? std::filesystem::path(file) : std::filesystem::path(folder) / file)
        .lexically_normal();
}

// Finds the scopes within `parent` that hold the address, the outermost first. Namespaces and
// modules have no addresses of their own, and an outlined function lies outside its parent's.
bool find_scopes(Dwarf_Die* parent, uint64_t address, std::vector<Dwarf_Die>& scopes) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
                             tag == DW_TAG_lexical_block;
        if (is_code && dwarf_haspc(&child, address) == 1) {
            scopes.push_back(child);
            find_scopes(&child, address, scopes);
            return true;
        }
        const bool may_hold_it =
            scopes.empty() &&
            (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram);
        if (may_hold_it && find_scopes(&child, address, scopes)) {
            return true;
        }
    }
    return false;
}

}  // namespace

std::vector<Dwarf_Die> ModuleSymbols::Unit::scopes_at(uint64_t address,
                                                      uint64_t symbol_start) const {
    std::vector<Dwarf_Die> scopes;
    const auto [entry, is_new] = functions.try_emplace(symbol_start);
    if (is_new && find_scopes(&die, address - bias, scopes)) {
        entry->second = scopes.front();
    } else if (entry->second) {
        scopes.push_back(*entry->second);
        find_scopes(&*entry->second, address - bias, scopes);
    }
    return scopes;
}

std::string build_id_of(const std::string& path) {
    std::error_code ignored;
    const int descriptor = std::filesystem::is_regular_file(path, ignored)
                               ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC)
                               : -1;
    if (descriptor < 0) {
        return "";
    }
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> file(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr),
                                                   elf_end);
    const void* bytes = nullptr;
    const ssize_t length = file ? dwelf_elf_gnu_build_id(file.get(), &bytes) : 0;
    std::string hex;
    for (ssize_t index = 0; index < length; ++index) {
        const uint8_t byte = static_cast<const uint8_t*>(bytes)[index];
        hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    ::close(descriptor);
    return hex;
}

ModuleSymbols::ModuleSymbols(const std::string& path) : session_(nullptr, dwfl_end) {
    static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                              dwfl_offline_section_address, nullptr};
    std::error_code ignored;
    session_.reset(std::filesystem::is_regular_file(path, ignored) ? dwfl_begin(&callbacks)
                                                                   : nullptr);
    if (session_) {
        module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
        dwfl_report_end(session_.get(), nullptr, nullptr);
    }
    if (module_ != nullptr) {
        list_symbols();
        list_units();
    }
}

ModuleSymbols::ModuleSymbols(ModuleSymbols&&) noexcept = default;
ModuleSymbols::~ModuleSymbols() = default;

// libdw would go through all of them for each address.
void ModuleSymbols::list_symbols() {
    for (int index = dwfl_module_getsymtab(module_); index-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char* name =
            dwfl_module_getsym_info(module_, index, &symbol, &start, nullptr, nullptr, nullptr);
        if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
            symbols_.push_back({start, start + symbol.st_size, name});
        }
    }
    std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
        return a.start != b.start ? a.start < b.start : obscurity(a.name) > obscurity(b.name);
    });
}

// Clang writes no .debug_aranges, without which libdw finds no unit.
void ModuleSymbols::list_units() {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
            if (start != 0) {
                units_.push_back({start + bias, end + bias, bias, *unit});
            }
        }
    }
    std::stable_sort(units_.begin(), units_.end(),
                     [](const Unit& a, const Unit& b) { return a.start < b.start; });
}

const ModuleSymbols::Unit* ModuleSymbols::unit_at(uint64_t address) const {
    return covering(units_, address);
}

bool ModuleSymbols::is_stub(uint64_t address) const {
    Dwarf_Addr bias = 0;
    Elf_Scn* section =
        module_ == nullptr ? nullptr : dwfl_module_address_section(module_, &address, &bias);
    Elf* file = section == nullptr ? nullptr : dwfl_module_getelf(module_, &bias);
    GElf_Shdr header;
    size_t names = 0;
    if (file == nullptr || gelf_getshdr(section, &header) == nullptr ||
        elf_getshdrstrndx(file, &names) != 0) {
        return false;
    }
    const char* name = elf_strptr(file, names, header.sh_name);
    return name != nullptr && std::string_view(name).starts_with(".plt");
}

SourceLine ModuleSymbols::line_at(uint64_t address) const {
    const Unit* unit = unit_at(address);
    Dwarf_Line* row =
        unit == nullptr ? nullptr : dwarf_getsrc_die(&unit->die, address - unit->bias);
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) {
        return {};
    }
    return {whole_path(&unit->die, dwarf_linesrc(row, nullptr, nullptr)),
            static_cast<uint32_t>(line)};
}

namespace {

// Inlined helpers of the system's libraries, and our annotations, would only split the user's time
// up.
bool is_users(std::string_view symbol, std::string_view file) {
    const bool is_reserved =
        symbol.starts_with("__") && symbol.find("_MOD_") == std::string_view::npos;
    const bool is_ours =
        symbol.starts_with("waitscope_") || symbol.starts_with("_ZN9waitscope5Scope");
    return !is_reserved && !is_ours && !file.starts_with("/usr/") &&
           file.find("/include/c++/") == std::string_view::npos;
}

SourceLine declaration_of(Dwarf_Die* unit, Dwarf_Die* function) {
    int line = 0;
    dwarf_decl_line(function, &line);
    return {whole_path(unit, dwarf_decl_file(function)), static_cast<uint32_t>(line)};
}

}  // namespace

std::optional<Function> ModuleSymbols::function_at(uint64_t address) const {
    const Symbol* symbol = covering(symbols_, address);
    if (symbol == nullptr) {
        return std::nullopt;
    }
    SourceLine source;
    if (const Unit* unit = unit_at(address)) {
        std::vector<Dwarf_Die> scopes = unit->scopes_at(address, symbol->start);
        source = scopes.empty() ? source : declaration_of(&unit->die, &scopes.front());
    }
    source = source.file.empty() ? line_at(symbol->start) : source;
    return Function{demangle(symbol->name, source.file),
                    std::string(without_clone_suffix(symbol->name)), source};
}

std::vector<Function> ModuleSymbols::inlined_at(uint64_t address) const {
    std::vector<Function> functions;
    const Unit* unit = unit_at(address);
    const Symbol* outer = covering(symbols_, address);
    if (unit == nullptr || outer == nullptr) {
        return functions;
    }
    for (Dwarf_Die& scope : unit->scopes_at(address, outer->start)) {
        const char* linkage_name = text_of(&scope, DW_AT_linkage_name);
        const char* symbol = linkage_name != nullptr ? linkage_name : text_of(&scope, DW_AT_name);
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || symbol == nullptr) {
            continue;
        }
        const SourceLine source = declaration_of(&unit->die, &scope);
        if (is_users(symbol, source.file)) {
            functions.push_back({demangle(symbol, source.file), symbol, source});
        }
    }
    return functions;
}

}  // namespace waitscope::symbols
