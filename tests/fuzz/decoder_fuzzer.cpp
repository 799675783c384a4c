// A libFuzzer target: the input is one chunk of an event file, or of a local definition file.

#include <cstdlib>
#include <vector>

#include "codec/decoder.h"
#include "codec/definition_records.h"

namespace {

using namespace waitscope;

// Wants every event, and reads every byte that it is shown.
struct Reader {
    template <class Event>
    void on(uint64_t /*time*/, Event event) {
        codec::for_each_field(event, [&](const auto& field) { touch(field); });
    }
    void on(uint64_t /*time*/, trace::UnknownEvent /*event*/) {}
    void on_attributes(std::span<const trace::Attribute> attributes) { touch(attributes); }

    template <class Field>
    void touch(const Field& field) {
        if constexpr (requires { field.size(); }) {
            for (const std::byte byte : std::as_bytes(field)) {
                sum = sum + std::to_integer<uint64_t>(byte);
            }
        }
    }

    volatile uint64_t sum = 0;
};

struct Skipper {};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    std::vector<uint8_t> padded(size + codec::read_padding);
    std::copy_n(data, size, padded.begin());
    const std::span<const uint8_t> chunk(padded.data(), size);

    codec::Translation translation;
    codec::decode_translation(chunk, translation);
    codec::EventDecoder reading(translation);
    codec::EventDecoder skipping(translation);
    Reader reader;
    Skipper skipper;
    reading.decode(chunk, reader);
    skipping.decode(chunk, skipper);
    // Reading fields can only find more damage than skipping them.
    if (reading.events() > skipping.events() || reading.offset() > size) {
        std::abort();
    }
    return 0;
}
