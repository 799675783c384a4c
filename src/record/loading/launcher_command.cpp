// A launcher starts ranks on other hosts with the variables that its command line names. It may be
// called from a script, where `waitscope record` cannot reach its arguments. So the recorder, which
// is loaded into the launcher too, starts it again with a command line that passes the recorder on.

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <span>

#include "record/launchers.h"
#include "record/loading/open_mpi_launcher.h"
#include "record/loading/preload.h"
#include "record/settings.h"
#include "record/system/scratch.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

// Holds the id of the launcher whose command line has been changed. An exec keeps the id.
constexpr const char* done_variable = "WAITSCOPE_INTERNAL_LAUNCHER";

using Words = std::span<char* const>;

// The process is about to be replaced, so nothing is freed.
char* lasting_copy(std::string_view text) {
    return ::strndup(text.data(), text.size());
}

class CommandLine {
public:
    explicit CommandLine(size_t most_words) : words_(static_cast<int>(most_words) + 1) {}

    void add(std::string_view word) {
        if (count_ + 1 < words_.size()) {
            words_[count_++] = lasting_copy(word);
        }
    }

    bool differs_from(Words original) const {
        const auto are_equal = [](const char* a, const char* b) { return std::strcmp(a, b) == 0; };
        return count_ > 0 && !std::equal(original.begin(), original.end(), words_.data(),
                                         words_.data() + count_, are_equal);
    }

    // Returns only if it fails.
    void run_instead() {
        words_[count_] = nullptr;
        ::execv(pointer_in<char>(::getauxval(AT_EXECFN)), words_.data());
    }

private:
    Scratch<char*> words_;
    int count_ = 0;
};

// Calls visit(name) for each variable that the recorder needs and this process has.
template <class Visit>
void for_each_recording_variable(Visit&& visit) {
    for (const char* name : recording_variables) {
        const bool is_needed = std::strcmp(name, "LD_LIBRARY_PATH") != 0 ||
                               !recorders_preload_entry().starts_with('/');
        if (is_needed && std::getenv(name) != nullptr) {
            visit(name);
        }
    }
}

bool has_word(Words words, std::string_view wanted) {
    return std::find(words.begin(), words.end(), wanted) != words.end();
}

// Other words that look like an assignment may be the program's own arguments.
bool sets_variables(std::string_view option) {
    return option == "-x" || option == "-e" || option == "-E" || option == "mca_base_env_list" ||
           (option.starts_with('-') && (option.ends_with("env") || option.ends_with("export")));
}

// Where the libraries begin in a word that sets LD_PRELOAD, or npos. Launchers take it as
// `-x LD_PRELOAD=a.so`, `--export=ALL,LD_PRELOAD=a.so` or `-genv LD_PRELOAD a.so`.
size_t start_of_libraries(Words words, size_t index) {
    constexpr std::string_view assignment = "LD_PRELOAD=";
    const std::string_view word = words[index];
    if (index >= 2 && words[index - 1] == std::string_view("LD_PRELOAD") &&
        std::string_view(words[index - 2]).starts_with('-') &&
        std::string_view(words[index - 2]).ends_with("env")) {
        return 0;
    }
    if (index > 0 && !sets_variables(words[index - 1]) && !sets_variables(before(word, '='))) {
        return std::string_view::npos;
    }
    const size_t found = word.find(assignment);
    const bool is_whole_name = found == 0 || (found != std::string_view::npos &&
                                              std::strchr("=,;", word[found - 1]) != nullptr);
    return is_whole_name ? found + assignment.size() : std::string_view::npos;
}

void append_with_recorder(Words words, size_t index, Text& result) {
    const std::string_view word = words[index];
    const size_t start = start_of_libraries(words, index);
    if (start == std::string_view::npos || !lacks_recorder(word)) {
        result << word;
    } else {
        result << std::string_view(word.data(), start) << recorders_preload_entry() << ":"
               << word.data() + start;
    }
}

bool is_set_in(std::string_view list, std::string_view name) {
    Text entry;
    entry << ";" << name << "=";
    Text whole;
    whole << ";" << list;
    return whole.view().find(entry.view()) != std::string_view::npos;
}

void extend_open_mpi_list(Text& list) {
    for_each_recording_variable([&](const char* name) {
        if (!is_set_in(list.view(), name)) {
            list << ";" << name;
        }
    });
}

void extend_open_mpi_list_variable(char* list) {
    Text extended;
    append_with_recorder({&list, 1}, 0, extended);
    extend_open_mpi_list(extended);
    ::setenv(open_mpi_list_variable, extended.c_str(), 1);
}

// An -x holds for one of the programs that colons separate. The user's own value takes priority.
void add_open_mpi_exports(Words from_here, CommandLine& command) {
    const Words program(from_here.begin(),
                        std::find(from_here.begin(), from_here.end(), std::string_view(":")));
    for_each_recording_variable([&](const char* name) {
        const auto sets_it = [&](std::string_view option, std::string_view value) {
            return option == "-x" && is_set_in(value, name);
        };
        if (std::adjacent_find(program.begin(), program.end(), sets_it) == program.end()) {
            command.add("-x");
            command.add(name);
        }
    });
}

// MPICH's launcher passes on all variables, unless it is told not to. The user's own come later.
void add_mpich_exports(Words words, CommandLine& command) {
    if (has_word(words, "-genvnone") || has_word(words, "-envnone") ||
        has_word(words, "-genvlist") || has_word(words, "-envlist")) {
        for_each_recording_variable([&](const char* name) {
            if (!has_word(words, name)) {
                command.add("-genv");
                command.add(name);
                command.add(std::getenv(name));
            }
        });
    }
}

// Open MPI refuses a launch that uses both -x and its list of variables.
void rewrite(Words words, CommandLine& command) {
    const bool is_open_mpi = is_open_mpis_launcher();
    char* list = is_open_mpi ? open_mpis_variable_list() : nullptr;
    const bool uses_exports =
        is_open_mpi && list == nullptr && !has_word(words, "mca_base_env_list");
    if (list != nullptr) {
        extend_open_mpi_list_variable(list);
    }
    for (size_t index = 0; index < words.size(); ++index) {
        Text word;
        append_with_recorder(words, index, word);
        if (is_open_mpi && index > 0 && words[index - 1] == std::string_view("mca_base_env_list")) {
            extend_open_mpi_list(word);
        }
        command.add(word.view());
        if (uses_exports && (index == 0 || word.view() == ":")) {
            add_open_mpi_exports(words.subspan(index + 1), command);
        } else if (!is_open_mpi && index == 0) {
            add_mpich_exports(words, command);
        }
    }
}

// The C library passes the program's arguments to constructors.
[[gnu::constructor]] void restart_launcher(int count, char** arguments) {
    if (count < 2 || !starts_jobs(program_invocation_short_name) ||
        std::getenv(folder_variable) == nullptr) {
        return;
    }
    const Unnoticed unnoticed;
    Text own_id;
    own_id << static_cast<uint64_t>(::getpid());
    if (const char* done = std::getenv(done_variable); done != nullptr && own_id.view() == done) {
        return;
    }
    ::setenv(done_variable, own_id.c_str(), 1);
    const Words words(arguments, count);
    CommandLine command(words.size() * (1 + 3 * std::size(recording_variables)));
    rewrite(words, command);
    if (command.differs_from(words)) {
        command.run_instead();
    }
}

}  // namespace
}  // namespace waitscope::record
