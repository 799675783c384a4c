#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace waitscope::symbols {

struct SourceLine {
    std::string file;  // Empty if unknown.
    uint32_t line = 0;
};

struct Function {
    std::string name;
    std::string symbol;
    SourceLine source;
};

// In hex. It is empty if the file has none, or is no ELF file.
std::string build_id_of(const std::string& path);

// Names the addresses of one executable or library: from its DWARF, a separate debug file, or
// failing those its dynamic symbols. A file that cannot be read has no names.
class ModuleSymbols {
public:
    explicit ModuleSymbols(const std::string& path);
    ModuleSymbols(ModuleSymbols&&) noexcept;
    ~ModuleSymbols();

    std::optional<Function> function_at(uint64_t address) const;
    SourceLine line_at(uint64_t address) const;
    // In the PLT, through which it calls other modules.
    bool is_stub(uint64_t address) const;
    // The outermost first, and without those of system headers.
    std::vector<Function> inlined_at(uint64_t address) const;

private:
    struct Symbol {
        uint64_t start;
        uint64_t end;
        const char* name;
    };
    struct Unit;

    void list_symbols();
    void list_units();
    const Unit* unit_at(uint64_t address) const;

    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
    Dwfl_Module* module_ = nullptr;
    std::vector<Symbol> symbols_;
    std::vector<Unit> units_;
};

}  // namespace waitscope::symbols
