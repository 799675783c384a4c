#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace waitscope::cli {

enum ExitStatus { done = 0, unusable = 1, wrong_call = 2, check_failed = 3 };

// Where a subcommand declares its arguments. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
public:
    virtual ~Arguments() = default;

    virtual void operand(const char* name, std::string& value, const char* help) = 0;
    virtual void optional_operand(const char* name, std::optional<std::string>& value,
                                  const char* help) = 0;
    virtual void operands(const char* name, std::vector<std::string>& values, int at_least,
                          const char* help) = 0;
    // Everything from "--" or from the first operand on.
    virtual void command(std::vector<std::string>& words) = 0;
    virtual void flag(const char* names, bool& value, const char* help) = 0;
    virtual void flag(const char* names, uint64_t& value, const char* help) = 0;
    virtual void path(const char* names, const char* kind, std::string& value,
                      const char* help) = 0;
    virtual void required_path(const char* names, const char* kind, std::string& value,
                               const char* help) = 0;
    virtual void repeated(const char* names, const char* kind, std::vector<std::string>& values,
                          const char* help) = 0;
    virtual void count(const char* names, uint32_t& value, uint32_t largest, const char* help) = 0;

    // `take` returns what is wrong with the text, or nothing.
    virtual void parsed(const char* names, const char* kind, const char* help,
                        std::function<std::string(const std::string&)> take) = 0;
    // From here on, --some-option is also set by the variable WAITSCOPE_SOME_OPTION.
    virtual void add_variables() = 0;

    // The first choice is the default.
    template <class T>
    void choice(const char* names, T& value, std::vector<std::pair<std::string, T>> choices,
                const char* help) {
        std::vector<std::string> words;
        words.reserve(choices.size());
        for (const auto& entry : choices) {
            words.push_back(entry.first);
        }
        one_of(names, words, help,
               [&value, choices](size_t chosen) { value = choices[chosen].second; });
    }

private:
    virtual void one_of(const char* names, const std::vector<std::string>& words, const char* help,
                        std::function<void(size_t)> choose) = 0;
};

class Subcommand {
public:
    Subcommand(const char* its_name, const char* its_summary)
        : name(its_name), summary(its_summary) {}
    virtual ~Subcommand() = default;

    virtual void declare(Arguments& arguments) = 0;
    // Returns the exit status, or throws an Error.
    virtual int run() = 0;
    // What it does in place of run(), if its arguments are wrong.
    virtual int refuse(const std::string& message) { throw WrongCall(message); }

    const char* const name;
    const char* const summary;
};

std::unique_ptr<Subcommand> make_run();
std::unique_ptr<Subcommand> make_record();
std::unique_ptr<Subcommand> make_status();
std::unique_ptr<Subcommand> make_analyze();
std::unique_ptr<Subcommand> make_view();
std::unique_ptr<Subcommand> make_whatif();
std::unique_ptr<Subcommand> make_query();
std::unique_ptr<Subcommand> make_scale();
std::unique_ptr<Subcommand> make_check();
std::unique_ptr<Subcommand> make_score();
std::unique_ptr<Subcommand> make_import();
std::unique_ptr<Subcommand> make_export();
std::unique_ptr<Subcommand> make_diff();
std::unique_ptr<Subcommand> make_merge();
std::unique_ptr<Subcommand> make_mean();
std::unique_ptr<Subcommand> make_cut();
std::unique_ptr<Subcommand> make_doctor();

}  // namespace waitscope::cli
