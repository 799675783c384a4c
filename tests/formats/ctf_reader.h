#pragma once

#include <fmt/core.h>

#include "base/text.h"
#include "formats/ctf/ctf.h"
#include "formats/exported.h"

// An export to CTF, as babeltrace2 decodes it.
namespace waitscope::test {

inline bool has_babeltrace() {
    return std::system("command -v babeltrace2 >/dev/null") == 0;
}

struct CtfEvent {
    uint64_t time;
    std::string name;
    std::string fields;

    uint64_t operator[](const std::string& field) const {
        const size_t start = fields.find(" " + field + " = ");
        EXPECT_NE(start, std::string::npos) << name << " has no " << field;
        return std::stoull(fields.substr(start + field.size() + 4));
    }

    bool is_send() const { return is_any(name, {"Event_MpiSend", "Event_MpiIsend"}); }
    bool is_receive() const { return is_any(name, {"Event_MpiRecv", "Event_MpiIrecv"}); }
};

struct CtfTrace {
    explicit CtfTrace(const Path& anchor, const formats::Cut& cut = {}) {
        const Scratch scratch;
        std::filesystem::create_directory(scratch / "ctf");
        dropped = formats::write_ctf(Staged(anchor, cut).scene, scratch / "ctf");
        const std::string command = fmt::format(
            "cd {} && babeltrace2 --clock-cycles --no-delta ctf >text", scratch.path().string());
        EXPECT_EQ(std::system(command.c_str()), 0) << anchor;
        for (const std::string& line : lines_of(read_file(scratch / "text"))) {
            const size_t name = line.find("] ") + 2;
            const size_t colon = line.find(": ", name);
            events.push_back({std::stoull(line.substr(1)), line.substr(name, colon - name),
                              line.substr(colon + 2)});
        }
        for (const CtfEvent& event : named("GlobalDef_GroupMember")) {
            EXPECT_EQ(event["rank"], groups[event["group"]].size());
            groups[event["group"]].push_back(event["location"]);
        }
        for (const CtfEvent& event : named("GlobalDef_Comm")) {
            comms[event["self"]] = groups.at(event["group"]);
        }
        for (const CtfEvent& event : named("GlobalDef_String")) {
            strings[event["self"]] = event.fields.substr(event.fields.find("stringValue = ") + 14);
        }
    }

    std::vector<CtfEvent> named(const std::string& name) const {
        std::vector<CtfEvent> found;
        std::copy_if(events.begin(), events.end(), std::back_inserter(found),
                     [&](const CtfEvent& event) { return event.name == name; });
        return found;
    }

    // Communicator, sender's location, receiver's location and tag.
    std::array<uint64_t, 4> channel_of(const CtfEvent& event) const {
        const uint64_t peer =
            comms.at(event["communicator"]).at(event[event.is_send() ? "receiver" : "sender"]);
        return {event["communicator"], event.is_send() ? event["locationID"] : peer,
                event.is_send() ? peer : event["locationID"], event["msgTag"]};
    }

    std::vector<CtfEvent> events;
    std::map<uint64_t, std::vector<uint64_t>> groups;
    std::map<uint64_t, std::vector<uint64_t>> comms;
    std::map<uint64_t, std::string> strings;
    uint64_t dropped = 0;
};

}  // namespace waitscope::test
