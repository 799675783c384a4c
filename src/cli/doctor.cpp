#include "doctor/doctor.h"

#include <unistd.h>

#include "cli/common.h"
#include "report/page.h"

namespace waitscope::cli {
namespace {

using doctor::State;
using report::Style;

void add_section(report::Page& page, const char* title, const doctor::Items& items) {
    page.paragraph(title, Style::Strong);
    for (const auto& [state, text] : items) {
        if (state == State::Works) {
            page.paragraph(text, Style::Plain, "  yes  ", Style::Good);
        } else if (state == State::Lacking) {
            page.paragraph(text, Style::Plain, "  NO   ", Style::Bad);
        } else {
            page.paragraph(text, Style::Faint, "  -    ", Style::Faint);
        }
    }
}

class Doctor final : public Subcommand {
public:
    Doctor() : Subcommand("doctor", "Say what will work here, and what to do about the rest") {}

    void declare(Arguments& /*arguments*/) override {}

    int run() override {
        report::Page page(report::wants_colour(STDOUT_FILENO));
        add_section(page, "Recorder", doctor::examine_recorder());
        add_section(page, "MPI", doctor::examine_mpi());
        add_section(page, "OpenMP", doctor::examine_openmp());
        add_section(page, "Python", doctor::examine_python());
        add_section(page, "GPUs", doctor::examine_devices());
        add_section(page, "Counters", doctor::examine_counters());
        add_section(page, "Clock", doctor::examine_clock());
        add_section(page, "Memory", doctor::examine_memory());
        print(page.text());
        return done;
    }
};

}  // namespace

std::unique_ptr<Subcommand> make_doctor() {
    return std::make_unique<Doctor>();
}

}  // namespace waitscope::cli
