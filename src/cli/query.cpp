#include <unistd.h>

#include <iostream>

#include "cli/analysed_input.h"
#include "cli/query_shell.h"
#include "filter/filter.h"

namespace waitscope::cli {
namespace {

using query::Format;

class Query final : public Subcommand {
public:
    Query() : Subcommand("query", "Run SQL on a trace's calls, messages and waits") {}

    void declare(Arguments& arguments) override {
        arguments.operand("TRACE", trace_,
                          "An OTF2 anchor file or its folder, a .cubex file, or what import takes");
        arguments.optional_operand("SQL", sql_,
                                   "Without it: a shell on a terminal, or else standard input");
        arguments.choice("--format", format_,
                         {{"table", Format::Table}, {"csv", Format::Csv}, {"json", Format::Json}},
                         "How to write the rows");
        declare_debug_folders(arguments, debug_folders_);
        memory_.declare(arguments);
    }

    int run() override {
        const bool is_shell = !sql_ && ::isatty(STDIN_FILENO) != 0;
        query::Script script{"the query", sql_.value_or("")};
        if (!sql_ && !is_shell) {
            script = {"standard input", filter::as_plain_text(standard_input(), "standard input")};
        }
        // A mistake should not cost an analysis.
        const query::Outline outline = query::Database().check(script);
        if (outline.statements.empty() && !is_shell) {
            throw WrongCall(script.origin + " has no SQL");
        }
        memory_.start();
        AnalysedInput input({trace_}, {.keeps_timeline = is_shell || outline.needs_timeline()},
                            memory_, debug_folders_);
        const query::Source source(input.result(), input.analysis());
        warn_of_problems(input.result());
        warn_of_empty_tables(source, is_shell ? all_tables() : outline.tables);
        query::Database database(memory_.budget());
        database.fill_from(source);
        if (is_shell) {
            run_shell(database, format_);
        } else {
            query::print_rows(database, script, format_, print);
        }
        return done;
    }

private:
    static std::string standard_input() {
        return {std::istreambuf_iterator<char>(std::cin), std::istreambuf_iterator<char>()};
    }

    std::string trace_;
    std::optional<std::string> sql_;
    Format format_ = Format::Table;
    std::vector<std::string> debug_folders_;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_query() {
    return std::make_unique<Query>();
}

}  // namespace waitscope::cli
