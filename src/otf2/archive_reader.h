#pragma once

#include <functional>
#include <span>

#include "codec/decoder.h"
#include "otf2/anchor.h"
#include "otf2/chunk_file.h"
#include "otf2/raw_definitions.h"
#include "trace/definitions.h"
#include "trace/problems.h"

namespace waitscope::otf2 {

// An OTF2 archive. Its events may be read from several threads at once, each of which has one file
// open at a time.
class ArchiveReader {
public:
    // Takes an anchor file or its folder. Throws an Error if the definitions are unusable.
    explicit ArchiveReader(const Path& trace);
    // For one of many readers, which must not all ask a file system for every file's size.
    ArchiveReader(const Path& trace, const std::vector<uint64_t>& event_bytes);

    const ArchivePaths& paths() const { return paths_; }
    const RawDefinitions& raw_definitions() const { return raw_; }
    const trace::Definitions& definitions() const { return definitions_; }
    // For names that are found later. It must not be used once events are being read.
    trace::Definitions& definitions() { return definitions_; }
    // What is wrong with the definitions and the set of files.
    const trace::Problems& problems() const { return problems_; }

    uint64_t event_bytes(trace::LocationId location) const { return event_bytes_[raw(location)]; }
    const std::vector<uint64_t>& event_bytes() const { return event_bytes_; }

    // Differs between two runs of one program.
    uint64_t fingerprint() const;

    // Shows a location's events to a visitor of codec::EventDecoder, and returns their number.
    // A missing or damaged file is added to `problems`, and the events before the damage are still
    // shown. The visitor may also have
    //
    //     void on_translation(const codec::Translation&)   called first
    //     void on_start(const uint64_t& events)            the count, to look at during any event
    //     void on_chunk(size_t bytes)                      called after each chunk
    //     void on_end()                                    called last, while the count is valid
    template <class Visitor>
    uint64_t read_events(trace::LocationId location, Visitor& visitor, ChunkBuffer& buffer,
                         trace::Problems& problems) const {
        const codec::Translation translation = read_translation(location, buffer, problems);
        if constexpr (requires { visitor.on_translation(translation); }) {
            visitor.on_translation(translation);
        }
        codec::EventDecoder decoder(translation);
        if constexpr (requires { visitor.on_start(decoder.events()); }) {
            visitor.on_start(decoder.events());
        }
        const auto decode = [&](std::span<const uint8_t> chunk) {
            const codec::ChunkEnd end = decoder.decode(chunk, visitor);
            if constexpr (requires { visitor.on_chunk(chunk.size()); }) {
                visitor.on_chunk(chunk.size());
            }
            return end;
        };
        read_event_chunks(location, decoder, decode, buffer, problems);
        if constexpr (requires { visitor.on_end(); }) {
            visitor.on_end();
        }
        return decoder.events();
    }

    codec::Translation read_translation(trace::LocationId location, ChunkBuffer& buffer,
                                        trace::Problems& problems) const;

private:
    void read_event_chunks(trace::LocationId location, const codec::EventDecoder& decoder,
                           const std::function<codec::ChunkEnd(std::span<const uint8_t>)>& decode,
                           ChunkBuffer& buffer, trace::Problems& problems) const;
    void list_event_files();
    void note_recorded_losses();

    ArchivePaths paths_;
    RawDefinitions raw_;
    trace::Problems problems_;
    trace::Definitions definitions_;
    std::vector<uint64_t> event_bytes_;
};

}  // namespace waitscope::otf2
