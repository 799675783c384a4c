#include <fmt/format.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/cleanup.h"
#include "base/error.h"
#include "cli/common.h"

namespace waitscope::cli {
namespace {

class Cli11Arguments final : public Arguments {
public:
    explicit Cli11Arguments(CLI::App& app) : app_(app) {}

    void operand(const char* name, std::string& value, const char* help) override {
        app_.add_option(name, value, help)->required()->type_name("")->check(not_empty());
    }

    void optional_operand(const char* name, std::optional<std::string>& value,
                          const char* help) override {
        app_.add_option_function<std::string>(
                name, [&value](const std::string& text) { value = text; }, help)
            ->type_name("");
    }

    void operands(const char* name, std::vector<std::string>& values, int at_least,
                  const char* help) override {
        app_.add_option(name, values, help)
            ->required()
            ->expected(at_least, -1)
            ->type_name("")
            ->check(not_empty());
    }

    // CLI11 would read "[a,b]" as a list, so the words are taken from its raw input instead.
    void command(std::vector<std::string>& words) override {
        command_ = &words;
        app_.prefix_command();
        app_.footer("Put the command last: waitscope " + app_.get_name() +
                    " [OPTIONS] -- mpirun -n 2 ./app");
    }

    void flag(const char* names, bool& value, const char* help) override {
        named(app_.add_flag(names, value, help));
    }

    void flag(const char* names, uint64_t& value, const char* help) override {
        named(app_.add_flag_function(
            names, [&value](int64_t count) { value = count > 0 ? 1 : 0; }, help));
    }

    void path(const char* names, const char* kind, std::string& value, const char* help) override {
        named(app_.add_option(names, value, help))->type_name(kind)->check(not_empty());
    }

    void required_path(const char* names, const char* kind, std::string& value,
                       const char* help) override {
        app_.add_option(names, value, help)->required()->type_name(kind)->check(not_empty());
    }

    void repeated(const char* names, const char* kind, std::vector<std::string>& values,
                  const char* help) override {
        app_.add_option(names, values, help)
            ->allow_extra_args(false)
            ->type_name(kind)
            ->check(not_empty());
    }

    void count(const char* names, uint32_t& value, uint32_t largest, const char* help) override {
        app_.add_option(names, value, help)
            ->type_name("N")
            ->check(CLI::Range(1U, largest).description(""));
    }

    void parsed(const char* names, const char* kind, const char* help,
                std::function<std::string(const std::string&)> take) override {
        const auto validate = [take, name = std::string(names)](const std::string& text) {
            if (const std::string fault = take(text); !fault.empty()) {
                throw CLI::ValidationError(name, fmt::format("\"{}\" {}", text, fault));
            }
        };
        named(app_.add_option_function<std::string>(names, validate, help))->type_name(kind);
    }

    void add_variables() override { has_variables_ = true; }

    // `after_dashes` are the words that followed "--".
    void complete(const std::vector<std::string>& after_dashes, bool has_dashes) const {
        if (command_ == nullptr) {
            return;
        }
        *command_ = app_.remaining();
        if (!command_->empty() && command_->front().starts_with('-')) {
            throw CLI::ExtrasError({command_->front()});
        }
        if (has_dashes && !command_->empty()) {
            command_->push_back("--");
        }
        command_->insert(command_->end(), after_dashes.begin(), after_dashes.end());
        if (command_->empty()) {
            throw CLI::RequiredError("a command to run, after --,");
        }
    }

    bool takes_command() const { return command_ != nullptr; }
    CLI::App& app() const { return app_; }

private:
    CLI::Option* named(CLI::Option* option) const {
        std::string variable = "WAITSCOPE_" + option->get_lnames().front();
        for (char& letter : variable) {
            letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
        }
        return has_variables_ ? option->envname(variable) : option;
    }

    static CLI::Validator not_empty() {
        return {[](const std::string& text) { return text.empty() ? "must not be empty" : ""; },
                ""};
    }

    void one_of(const char* names, const std::vector<std::string>& words, const char* help,
                std::function<void(size_t)> choose) override {
        const auto take = [words, choose](const std::string& word) {
            choose(std::find(words.begin(), words.end(), word) - words.begin());
        };
        named(app_.add_option_function<std::string>(names, take, help))
            ->type_name(fmt::format("{}", fmt::join(words, "|")))
            ->check(CLI::IsMember(words).description(""));
    }

    CLI::App& app_;
    std::vector<std::string>* command_ = nullptr;
    bool has_variables_ = false;
};

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "waitscope " WAITSCOPE_VERSION);
        app_.require_subcommand(1);
        for (const auto make :
             {make_run, make_record, make_status, make_analyze, make_view, make_whatif, make_query,
              make_scale, make_check, make_score, make_import, make_export, make_diff, make_merge,
              make_mean, make_cut, make_doctor}) {
            Subcommand& subcommand = *subcommands_.emplace_back(make());
            arguments_.emplace_back(*app_.add_subcommand(subcommand.name, subcommand.summary));
            subcommand.declare(arguments_.back());
        }
    }

    int run(std::vector<std::string> words) {
        const auto named = std::find_if(subcommands_.begin(), subcommands_.end(), [&](auto& each) {
            return !words.empty() && words.front() == each->name;
        });
        try {
            if (named == subcommands_.end()) {
                return answer_without_subcommand(words);
            }
            parse(std::move(words), arguments_[named - subcommands_.begin()]);
        } catch (const CLI::Success& help) {
            return app_.exit(help);
        } catch (const CLI::ParseError& error) {
            if (named == subcommands_.end()) {
                throw WrongCall(fmt::format("{} (see waitscope --help)", error.what()));
            }
            return (*named)->refuse(
                fmt::format("{} (see waitscope {} --help)", error.what(), (*named)->name));
        }
        return (*named)->run();
    }

private:
    int answer_without_subcommand(const std::vector<std::string>& words) {
        if (words.empty()) {
            std::fputs(app_.help().c_str(), stderr);
            return wrong_call;
        }
        app_.require_subcommand(0);
        if (words.front().starts_with('-')) {
            app_.parse(std::vector{words.front()});
        }
        throw CLI::ParseError(fmt::format("{} is not a command", words.front()), wrong_call);
    }

    void parse(std::vector<std::string> words, const Cli11Arguments& arguments) {
        const auto dashes =
            arguments.takes_command() ? std::find(words.begin(), words.end(), "--") : words.end();
        const bool has_dashes = dashes != words.end();
        const std::vector<std::string> command(has_dashes ? dashes + 1 : dashes, words.end());
        app_.parse(std::vector(std::make_reverse_iterator(dashes), words.rend()));
        arguments.complete(command, has_dashes);
    }

    CLI::App app_{"Shows where a parallel program waits, why, and what to change.", "waitscope"};
    std::vector<std::unique_ptr<Subcommand>> subcommands_;
    std::vector<Cli11Arguments> arguments_;
};

}  // namespace
}  // namespace waitscope::cli

int main(int argc, char** argv) {
    using namespace waitscope::cli;
    // Growing a thread's heap page by page costs a system call each time, and stalls the others.
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    waitscope::clean_up_on_signals();
    try {
        return CommandLine().run({argv + 1, argv + argc});
    } catch (const waitscope::WrongCall& error) {
        tell(error.what());
        return wrong_call;
    } catch (const std::exception& error) {
        tell(waitscope::message_of(error));
    }
    return unusable;
}
