#pragma once

#include <set>
#include <tuple>

#include "archive/ranks.h"
#include "base/flat_map.h"
#include "base/id.h"
#include "symbols/module_symbols.h"

namespace waitscope::archive {

enum class CodeId : uint32_t {};

// What a module's symbols and DWARF say about the address of a call tree's node. Only what such a
// node needs is looked up.
struct Code {
    std::string module_name;  // Empty if the address is in no file.
    std::optional<symbols::Function> function;
    bool is_wrapper =
        false;  // It is in the PLT, in a language's own library or in a Python package.
    symbols::SourceLine line;
    std::vector<symbols::Function> inlined;
};

// Names all addresses in the threads' call trees. Modules are read in parallel, each by one thread,
// since a session of libdw must not be shared. After construction, all threads may read it.
class CodeNames {
public:
    explicit CodeNames(const Ranks& ranks);

    // The node must be from a call tree of this rank.
    CodeId find(uint32_t rank, const record::layout::Node& node) const;
    const Code& operator[](CodeId id) const { return codes_[id]; }

    // The modules that are no longer as they were in the run, and so have no names.
    std::set<std::string> changed_modules() const;
    // Those with functions that have no symbols, as the property `stripped_files` lists them.
    std::set<std::string> stripped_modules() const;

private:
    enum class ModuleId : uint32_t {};
    enum class Use : uint32_t { StackFrame, InstrumentedFunction, Construct, NoCode };

    struct Address {
        ModuleId module;
        Use use;
        uint64_t offset;

        bool operator==(const Address&) const = default;
        bool operator<(const Address& other) const {
            return std::tie(module, use, offset) < std::tie(other.module, other.use, other.offset);
        }
    };

    struct Module {
        JournalModule file;
        std::vector<Address> addresses{};  // Ascending.
        bool has_changed = false;
        bool lacks_symbols = false;
        std::string build_id{};
    };

    void merge_modules(const Ranks& ranks);
    void collect_addresses(const Ranks& ranks);
    void number_addresses();
    void look_up(Module& module);
    Address address_of(uint32_t rank, const record::layout::Node& node) const;
    static Code describe(const Address& address, const std::string& module_path,
                         const symbols::ModuleSymbols& symbols);

    IdVector<ModuleId, Module> modules_;  // The first stands for code that is in no file.
    std::vector<std::map<uint32_t, ModuleId>> modules_of_rank_;
    FlatMap<Address, CodeId> ids_;
    IdVector<CodeId, Code> codes_;
};

}  // namespace waitscope::archive
