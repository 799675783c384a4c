#include "codec/libotf2_peer.h"

#include <fmt/format.h>

#include <cstring>
#include <tuple>

#include "codec/record_ids.h"
#include "otf2/library.h"

namespace waitscope::test {
namespace {

constexpr uint8_t flush_id = 10;

void check(OTF2_ErrorCode status) {
    otf2::check(status, "use libotf2 on", "the test archive");
}

size_t size_of_value(uint64_t type) {
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return 1;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return 2;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return 8;
    default:
        return 4;
    }
}

uint64_t low_bytes(uint64_t value, size_t bytes) {
    return bytes >= 8 ? value : value & ((uint64_t{1} << (8 * bytes)) - 1);
}

uint64_t random_number(Random& random, size_t bytes) {
    switch (random() % 4) {
    case 0:
        return random() % 8;
    case 1:
        return low_bytes(~uint64_t{0} - random() % 2, bytes);
    default:
        return low_bytes(random(), 1 + random() % bytes);
    }
}

template <class... Fields>
using Writer = OTF2_ErrorCode (*)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp, Fields...);

template <class... Fields>
std::vector<uint64_t> random_fields([[maybe_unused]] Random& random, Writer<Fields...> /*writer*/) {
    if constexpr ((std::is_pointer_v<Fields> || ...)) {
        constexpr size_t words_per_element = sizeof...(Fields) - 2;
        const uint64_t count = random() % 8 == 0 ? random() % 256 : random() % 4;
        std::vector<uint64_t> fields{random_number(random, 4), count};
        for (uint64_t index = 0; index < count; ++index) {
            fields.push_back(random_number(random, words_per_element == 2 ? 1 : 4));
            if (words_per_element == 2) {
                fields.push_back(random_number(random, 8));
            }
        }
        return fields;
    } else {
        return {random_number(random, sizeof(Fields))...};
    }
}

struct Destination {
    OTF2_EvtWriter* writer;
    OTF2_AttributeList* attributes;
};

template <class... Fields>
void write(Destination to, const Logged& event, Writer<Fields...> writer) {
    const auto ref = static_cast<uint32_t>(event.fields.empty() ? 0 : event.fields[0]);
    if constexpr (!(std::is_pointer_v<Fields> || ...)) {
        [[maybe_unused]] auto next_field = [&, next = 0]() mutable { return event.fields[next++]; };
        const std::tuple<Fields...> fields{static_cast<Fields>(next_field())...};
        check(std::apply(
            [&](auto... field) { return writer(to.writer, to.attributes, event.time, field...); },
            fields));
    } else if constexpr (sizeof...(Fields) == 3) {
        const std::vector<OTF2_StringRef> strings(event.fields.begin() + 2, event.fields.end());
        check(writer(to.writer, to.attributes, event.time, ref,
                     static_cast<uint32_t>(strings.size()), strings.data()));
    } else {
        std::vector<OTF2_Type> types;
        std::vector<OTF2_MetricValue> values;
        for (size_t index = 2; index < event.fields.size(); index += 2) {
            types.push_back(static_cast<OTF2_Type>(event.fields[index]));
            values.emplace_back().unsigned_int = event.fields[index + 1];
        }
        check(writer(to.writer, to.attributes, event.time, ref, static_cast<uint8_t>(types.size()),
                     types.data(), values.data()));
    }
}

template <class... Fields>
std::vector<uint64_t> flatten(Fields... fields) {
    return {static_cast<uint64_t>(fields)...};
}

std::vector<uint64_t> flatten(uint32_t name, uint32_t count, const OTF2_StringRef* strings) {
    std::vector<uint64_t> fields{name, count};
    fields.insert(fields.end(), strings, strings + count);
    return fields;
}

std::vector<uint64_t> flatten(uint32_t metric, uint8_t count, const OTF2_Type* types,
                              const OTF2_MetricValue* values) {
    std::vector<uint64_t> fields{metric, count};
    for (size_t index = 0; index < count; ++index) {
        fields.insert(fields.end(), {types[index], values[index].unsigned_int});
    }
    return fields;
}

std::vector<uint64_t> flatten_attributes(const OTF2_AttributeList* list) {
    std::vector<uint64_t> words;
    for (uint32_t index = 0; index < OTF2_AttributeList_GetNumberOfElements(list); ++index) {
        OTF2_AttributeRef key = 0;
        OTF2_Type type = 0;
        OTF2_AttributeValue value{};
        check(OTF2_AttributeList_GetAttributeByIndex(list, index, &key, &type, &value));
        words.insert(words.end(), {key, type, low_bytes(value.uint64, size_of_value(type))});
    }
    return words;
}

template <uint8_t Id, class... Fields>
OTF2_CallbackCode append(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, uint64_t /*position*/,
                         void* log, OTF2_AttributeList* attributes, Fields... fields) {
    static_cast<Log*>(log)->push_back(
        {Id, time, flatten(fields...), flatten_attributes(attributes)});
    return OTF2_CALLBACK_SUCCESS;
}

// OTF2 has deprecated its Omp records, and old traces hold them all the same.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

template <class Visit>
void with_writer(uint8_t record_id, Visit&& visit) {
    switch (record_id) {
#define VISIT_WRITER(name, id) \
    case id:                   \
        return visit(OTF2_EvtWriter_##name);
        WAITSCOPE_EVENT_RECORDS(VISIT_WRITER)
    default:
        throw std::logic_error("no such record");
    }
}

void write_translation(OTF2_Archive* archive, const codec::Translation& translation) {
    check(OTF2_Archive_OpenDefFiles(archive));
    OTF2_DefWriter* writer = OTF2_Archive_GetDefWriter(archive, 0);
    for (uint8_t type = 0; type < codec::mapping_count; ++type) {
        const codec::MappingTable& table = translation.tables[type];
        OTF2_IdMap* map =
            OTF2_IdMap_Create(table.sparse.empty() ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, 8);
        for (size_t local = 0; local < table.dense.size(); ++local) {
            check(OTF2_IdMap_AddIdPair(map, local, table.dense[local]));
        }
        for (const auto& [local, global] : table.sparse) {
            check(OTF2_IdMap_AddIdPair(map, local, global));
        }
        if (!table.dense.empty() || !table.sparse.empty()) {
            check(OTF2_DefWriter_WriteMappingTable(writer, type, map));
        }
        OTF2_IdMap_Free(map);
    }
    for (const codec::ClockOffset& offset : translation.clock_offsets) {
        check(OTF2_DefWriter_WriteClockOffset(writer, offset.time, offset.offset, 0.5));
    }
    check(OTF2_Archive_CloseDefWriter(archive, writer));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Logged& event) {
    return out << fmt::format("record {} at {}: [{}], attributes [{}]", event.id, event.time,
                              fmt::join(event.fields, " "), fmt::join(event.attributes, " "));
}

Log random_log(Random& random, size_t events) {
    Log log;
    uint64_t time = uint64_t{1} << 40;
    for (size_t index = 0; index < events; ++index) {
        time += random() % 3 == 0 ? 0 : random() % 100000;
        Logged& event = log.emplace_back(Logged{static_cast<uint8_t>(10 + random() % 79), time});
        with_writer(event.id, [&](auto writer) { event.fields = random_fields(random, writer); });
        if (event.id == flush_id) {
            event.fields = {time + random() % 10000000};
        }
        const uint64_t attributes = random() % 4 != 0 ? 0 : random() % (index % 16 == 0 ? 40 : 4);
        for (uint64_t key = 0; key < attributes; ++key) {
            const uint64_t type = 1 + random() % OTF2_TYPE_LOCATION_GROUP;
            event.attributes.insert(event.attributes.end(),
                                    {key, type, random_number(random, size_of_value(type))});
        }
    }
    return log;
}

void write_with_libotf2(const Path& directory, const Log& log,
                        const codec::Translation& translation) {
    static constexpr OTF2_FlushCallbacks flush{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                  bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                               nullptr};
    OTF2_Archive* archive =
        OTF2_Archive_Open(directory.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    const Destination to{OTF2_Archive_GetEvtWriter(archive, 0), OTF2_AttributeList_New()};
    for (const Logged& event : log) {
        for (size_t index = 0; index < event.attributes.size(); index += 3) {
            OTF2_AttributeValue value{};
            value.uint64 = event.attributes[index + 2];
            check(OTF2_AttributeList_AddAttribute(
                to.attributes, static_cast<OTF2_AttributeRef>(event.attributes[index]),
                static_cast<OTF2_Type>(event.attributes[index + 1]), value));
        }
        with_writer(event.id, [&](auto writer) { write(to, event, writer); });
    }
    OTF2_AttributeList_Delete(to.attributes);
    check(OTF2_Archive_CloseEvtWriter(archive, to.writer));
    write_translation(archive, translation);
    OTF2_GlobalDefWriter* definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    check(OTF2_GlobalDefWriter_WriteLocation(definitions, 0, 0, 1, log.size(), 0));
    check(OTF2_Archive_Close(archive));
}

Log read_with_libotf2(const Path& anchor, uint64_t location) {
    otf2::silence_library();
    OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    check(OTF2_Reader_SelectLocation(reader, location));
    check(OTF2_Reader_OpenDefFiles(reader));
    check(OTF2_Reader_OpenEvtFiles(reader));
    uint64_t count = 0;
    const Path definitions = Path(anchor).replace_extension() / fmt::format("{}.def", location);
    if (std::filesystem::exists(definitions)) {
        check(OTF2_Reader_ReadAllLocalDefinitions(
            reader, OTF2_Reader_GetDefReader(reader, location), &count));
    }
    OTF2_EvtReaderCallbacks* callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, append<0>);
#define SUBSCRIBE(name, id) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, append<id>);
    WAITSCOPE_EVENT_RECORDS(SUBSCRIBE)
    Log log;
    OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader, location);
    check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &log));
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count));
    check(OTF2_Reader_Close(reader));
    return log;
}

}  // namespace waitscope::test
