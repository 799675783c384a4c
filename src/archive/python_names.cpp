#include "archive/python_names.h"

#include <fstream>

#include "base/text.h"

namespace waitscope::archive {
namespace {

bool is_comprehension(std::string_view name) {
    return name.ends_with("<genexpr>") || name.ends_with("<listcomp>") ||
           name.ends_with("<setcomp>") || name.ends_with("<dictcomp>");
}

// Follows a source's strings and brackets, within which indentation means nothing.
class Statements {
public:
    bool is_between() const { return quote_.empty() && brackets_ == 0; }

    void read(std::string_view line) {
        while (!line.empty() && (line.front() != '#' || !quote_.empty())) {
            line.remove_prefix(std::min(read_token(line), line.size()));
        }
    }

private:
    // Returns its length.
    size_t read_token(std::string_view rest) {
        if (rest.front() == '\\') {
            return 2;
        }
        if (!quote_.empty()) {
            return rest.starts_with(quote_) ? std::exchange(quote_, "").size() : 1;
        }
        if (rest.front() == '"' || rest.front() == '\'') {
            quote_ = rest.substr(0, starts_with_any(rest, {R"(""")", "'''"}) ? 3 : 1);
            return quote_.size();
        }
        brackets_ += starts_with_any(rest, {"(", "[", "{"}) ? 1 : 0;
        brackets_ -= starts_with_any(rest, {")", "]", "}"}) && brackets_ > 0 ? 1 : 0;
        return 1;
    }

    std::string quote_;
    int brackets_ = 0;
};

struct Scope {
    size_t indentation;
    std::string prefix;  // Of the names within it.
};

// The name after `keyword`, if the statement begins with that.
std::string_view name_after(std::string_view keyword, std::string_view statement) {
    if (!statement.starts_with(keyword)) {
        return {};
    }
    statement.remove_prefix(keyword.size());
    return statement.substr(0, statement.find_first_of("(: "));
}

std::map<uint32_t, std::string> scan_source(const std::string& file) {
    std::map<uint32_t, std::string> names;
    std::error_code ignored;
    std::ifstream source(std::filesystem::is_regular_file(file, ignored) ? file : "");
    std::vector<Scope> scopes;
    Statements statements;
    uint32_t number = 1;
    for (std::string line; std::getline(source, line); statements.read(line), ++number) {
        const size_t indentation = line.find_first_not_of(" \t\r\f");
        if (!statements.is_between() || indentation == std::string::npos ||
            line[indentation] == '#') {
            continue;
        }
        std::erase_if(scopes, [&](const Scope& scope) { return scope.indentation >= indentation; });
        const std::string prefix = scopes.empty() ? "" : scopes.back().prefix;
        const std::string_view statement = std::string_view(line).substr(indentation);
        const std::string_view function =
            name_after(statement.starts_with("async") ? "async def " : "def ", statement);
        if (!function.empty()) {
            names[number] = prefix + std::string(function);
            scopes.push_back({indentation, names[number] + ".<locals>."});
        } else if (const std::string_view type = name_after("class ", statement); !type.empty()) {
            scopes.push_back({indentation, prefix + std::string(type) + "."});
        }
    }
    return names;
}

}  // namespace

// Code from a string, like "<frozen os>" or "<string>", is a library's unless it is typed in.
bool is_in_python_library(std::string_view file) {
    return (file.starts_with('<') && file != "<stdin>") || contains(file, "/site-packages/") ||
           contains(file, "/dist-packages/") || contains(file, "/lib/python3") ||
           contains(file, "/lib64/python3");
}

// Up to 3.10, code knows only its own name, so its classes are taken from the source. Its line is
// that of its first decorator.
std::string PythonNames::qualified_name(const PythonFunction& function) {
    if (contains(function.name, ".") || function.name.starts_with('<')) {
        return function.name;
    }
    const auto [entry, is_new] = files_.try_emplace(function.file);
    if (is_new) {
        entry->second = scan_source(function.file);
    }
    const auto found = entry->second.lower_bound(function.line);
    return found != entry->second.end() && found->second.ends_with("." + function.name)
               ? found->second
               : function.name;
}

trace::Region PythonNames::region_of(const PythonFunction& function) {
    const bool helps = is_in_python_library(function.file) || is_comprehension(function.name);
    return {qualified_name(function), function.file, function.line,
            helps ? trace::RegionRole::Wrapper : trace::RegionRole::Function,
            trace::Paradigm::Sampling};
}

}  // namespace waitscope::archive
