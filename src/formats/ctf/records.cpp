#include "formats/ctf/records.h"

#include <fmt/core.h>

#include <bit>

namespace waitscope::formats::ctf {
namespace {

constexpr const char* preamble = R"(/* CTF 1.8 */

typealias integer {{ size = 8; align = 8; signed = false; }} := u8;
typealias integer {{ size = 32; align = 8; signed = false; }} := u32;
typealias integer {{ size = 64; align = 8; signed = false; }} := u64;
typealias integer {{ size = 64; align = 8; signed = true; }} := s64;
typealias floating_point {{ exp_dig = 11; mant_dig = 53; align = 8; }} := f64;

trace {{
    major = 1;
    minor = 8;
    byte_order = {};
    packet.header := struct {{ u32 magic; u64 stream_id; }};
}};

env {{
    tracer_name = "otf2";
    producer = "waitscope";
}};

clock {{
    name = default;
    freq = 1000000000;
    offset_s = 0;
    offset = 0;
}};

typealias integer {{ size = 64; align = 8; signed = false; map = clock.default.value; }} := time64;

stream {{
    id = 0;
    packet.context := struct {{
        u64 packet_size;
        u64 content_size;
        time64 timestamp_begin;
        time64 timestamp_end;
        u64 events_discarded;
    }};
    event.header := struct {{ u64 id; time64 timestamp; }};
}};
)";

}  // namespace

std::string metadata() {
    std::string text =
        fmt::format(preamble, std::endian::native == std::endian::little ? "le" : "be");
    const auto declare = [&](const char* name, Record id, const char* fields) {
        text += fmt::format(
            "\nevent {{\n    name = \"{}\";\n    id = {};\n    stream_id = 0;\n"
            "    fields := struct {{ {} }};\n}};\n",
            name, static_cast<uint64_t>(id), fields);
    };
#define WAITSCOPE_DECLARE(name, fields) declare(#name, Record::name, fields);
    WAITSCOPE_CTF_RECORDS(WAITSCOPE_DECLARE)
#undef WAITSCOPE_DECLARE
    return text;
}

}  // namespace waitscope::formats::ctf
