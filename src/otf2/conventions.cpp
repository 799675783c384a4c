#include "otf2/conventions.h"

#include "base/text.h"

namespace waitscope::otf2 {

void define_conventions(ArchiveWriter& writer) {
    using namespace trace;
    writer.set_property(property::format, property::format_version);
    writer.add_parameter(parameter_ref::pending, pending::parameter);
    writer.add_parameter(parameter_ref::awaits, parameter::awaits);
    writer.add_parameter(parameter_ref::awaited_by, parameter::awaited_by);
    writer.add_parameter(parameter_ref::unknown_request, parameter::unknown_request);
    writer.add_parameter(parameter_ref::cpu_wait, parameter::cpu_wait);
    writer.add_parameter(parameter_ref::wakes, parameter::wakes);
    writer.add_parameter(parameter_ref::woken_by, parameter::woken_by);
    writer.add_parameter(parameter_ref::starts_collective, parameter::starts_collective);
    writer.add_parameter(parameter_ref::completes_collective, parameter::completes_collective);
    writer.add_parameter(parameter_ref::stopped, stopped::parameter);
    writer.add_attribute(attribute_ref::comm, pending::comm, ValueType::Comm);
    writer.add_attribute(attribute_ref::peer, pending::peer, ValueType::Uint32);
    writer.add_attribute(attribute_ref::tag, pending::tag, ValueType::Uint32);
    writer.add_attribute(attribute_ref::calls, attribute::calls, ValueType::Uint64);
    writer.add_attribute(attribute_ref::sequence, attribute::sequence, ValueType::Uint32);
    writer.add_attribute(attribute_ref::stack_id, attribute::stack_id, ValueType::Uint64);
    writer.add_attribute(attribute_ref::bytes, attribute::bytes, ValueType::Uint64);
    writer.add_attribute(attribute_ref::group, attribute::group, ValueType::Uint64);
    writer.add_attribute(attribute_ref::with_neighbours, attribute::with_neighbours,
                         ValueType::Uint32);
    writer.add_attribute(attribute_ref::in_place, stopped::in_place, ValueType::Uint64);
    writer.add_attribute(attribute_ref::without_progress, stopped::without_progress,
                         ValueType::Uint64);
    writer.add_attribute(attribute_ref::habit, stopped::habit, ValueType::Uint32);
}

void set_import_problems(ArchiveWriter& writer, const trace::Problems& problems) {
    std::vector<std::string> lines;
    for (const trace::Problem& problem : problems.list()) {
        lines.push_back(fmt::format("{} {} {}", trace::name_of(problem.kind), problem.count,
                                    printable(problem.example)));
    }
    set_lines(writer, trace::property::import_problems, lines);
}

}  // namespace waitscope::otf2
