#include "otf2/archive_writer.h"

#include <fcntl.h>

#include <algorithm>
#include <bit>

#include "codec/definition_records.h"
#include "otf2/library.h"

namespace waitscope::otf2 {
namespace {

using namespace trace;

OTF2_FlushType always_flush(void* /*data*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/,
                            void* /*caller*/, bool /*final*/) {
    return OTF2_FLUSH;
}

constexpr OTF2_FlushCallbacks flush_callbacks{always_flush, nullptr};

size_t definition_chunk_size(size_t longest_list) {
    const size_t needed = longest_list * codec::max_number_size + codec::smallest_chunk_size / 2;
    return std::clamp(std::bit_ceil(needed), codec::smallest_chunk_size, codec::largest_chunk_size);
}

}  // namespace

ArchiveWriter::ArchiveWriter(const Path& directory, size_t longest_list)
    : paths_(archive_in(directory)),
      archive_(nullptr, [](OTF2_Archive* archive) { OTF2_Archive_Close(archive); }) {
    silence_library();
    archive_.reset(OTF2_Archive_Open(
        directory.c_str(), paths_.anchor.stem().c_str(), OTF2_FILEMODE_WRITE, event_chunk_size,
        definition_chunk_size(longest_list), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    check_written(archive_ ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
    check_written(OTF2_Archive_SetFlushCallbacks(archive_.get(), &flush_callbacks, nullptr));
    check_written(OTF2_Archive_SetSerialCollectiveCallbacks(archive_.get()));
    check_written(OTF2_Archive_SetCreator(archive_.get(), "waitscope"));
    writer_ = OTF2_Archive_GetGlobalDefWriter(archive_.get());
    check_written(writer_ != nullptr ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
}

void ArchiveWriter::check_written(int status) const {
    check(static_cast<OTF2_ErrorCode>(status), "write", paths_.anchor);
}

void ArchiveWriter::set_property(const std::string& name, const std::string& value) {
    check_written(OTF2_Archive_SetProperty(archive_.get(), name.c_str(), value.c_str(), true));
}

void ArchiveWriter::set_clock(const ClockProperties& clock) {
    check_written(OTF2_GlobalDefWriter_WriteClockProperties(writer_, clock.ticks_per_second,
                                                            clock.global_offset, clock.length,
                                                            clock.unix_nanoseconds));
}

void ArchiveWriter::add_paradigm(Paradigm paradigm) {
    const auto write = [&](const char* name, OTF2_ParadigmClass its_class) {
        check_written(OTF2_GlobalDefWriter_WriteParadigm(writer_, raw(paradigm), raw(string(name)),
                                                         its_class));
    };
    if (paradigm == Paradigm::Mpi) {
        write("MPI", OTF2_PARADIGM_CLASS_PROCESS);
    } else if (paradigm == Paradigm::OpenMp) {
        write("OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    } else {
        write("Pthread", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT);
    }
}

StringRef ArchiveWriter::string(const std::string& text) {
    constexpr size_t longest_string = codec::smallest_chunk_size / 4;
    const auto [entry, is_new] = strings_.try_emplace(text, id_at<StringRef>(strings_.size()));
    if (is_new) {
        check_written(OTF2_GlobalDefWriter_WriteString(writer_, raw(entry->second),
                                                       text.substr(0, longest_string).c_str()));
    }
    return entry->second;
}

NodeRef ArchiveWriter::add_node(const std::string& class_name, const std::string& name,
                                Domain domain, NodeRef parent) {
    const StringRef name_ref = string(name);
    const StringRef class_ref = string(class_name);
    check_written(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, nodes_, raw(name_ref),
                                                           raw(class_ref), raw(parent)));
    check_written(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer_, nodes_, raw(domain)));
    return NodeRef{nodes_++};
}

LocationGroupRef ArchiveWriter::add_process(const std::string& name, NodeRef host) {
    check_written(OTF2_GlobalDefWriter_WriteLocationGroup(
        writer_, location_groups_, raw(string(name)), OTF2_LOCATION_GROUP_TYPE_PROCESS, raw(host),
        OTF2_UNDEFINED_LOCATION_GROUP));
    return LocationGroupRef{location_groups_++};
}

LocationGroupRef ArchiveWriter::add_device_context(const std::string& name, NodeRef device,
                                                   LocationGroupRef process) {
    check_written(OTF2_GlobalDefWriter_WriteLocationGroup(
        writer_, location_groups_, raw(string(name)), OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
        raw(device), raw(process)));
    return LocationGroupRef{location_groups_++};
}

void ArchiveWriter::add_location(LocationRef ref, const std::string& name, LocationType type,
                                 uint64_t events, LocationGroupRef group) {
    check_written(OTF2_GlobalDefWriter_WriteLocation(writer_, raw(ref), raw(string(name)),
                                                     raw(type), events, raw(group)));
}

RegionRef ArchiveWriter::add_region(const Region& region, const std::string& canonical_name) {
    const StringRef name = string(region.name);
    const StringRef canonical = string(canonical_name);
    const StringRef description = string("");
    const StringRef file = string(region.file);
    check_written(OTF2_GlobalDefWriter_WriteRegion(
        writer_, regions_, raw(name), raw(canonical), raw(description), raw(region.role),
        raw(region.paradigm), OTF2_REGION_FLAG_NONE, raw(file), region.line, 0));
    return RegionRef{regions_++};
}

GroupRef ArchiveWriter::add_group(GroupType type, Paradigm paradigm,
                                  std::span<const uint64_t> members) {
    check_written(OTF2_GlobalDefWriter_WriteGroup(
        writer_, groups_, raw(string("")), raw(type), raw(paradigm), OTF2_GROUP_FLAG_NONE,
        static_cast<uint32_t>(members.size()), members.data()));
    return GroupRef{groups_++};
}

CommRef ArchiveWriter::add_comm(const std::string& name, GroupRef group, GroupRef second_group,
                                CommRef parent, bool has_life_events) {
    const OTF2_CommFlag flags =
        has_life_events ? OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS : OTF2_COMM_FLAG_NONE;
    if (second_group == none<GroupRef>) {
        check_written(OTF2_GlobalDefWriter_WriteComm(writer_, comms_, raw(string(name)), raw(group),
                                                     raw(parent), flags));
    } else {
        check_written(OTF2_GlobalDefWriter_WriteInterComm(
            writer_, comms_, raw(string(name)), raw(group), raw(second_group), raw(parent), flags));
    }
    return CommRef{comms_++};
}

void ArchiveWriter::add_attribute(AttributeRef ref, const std::string& name, ValueType type) {
    const StringRef name_ref = string(name);
    check_written(OTF2_GlobalDefWriter_WriteAttribute(writer_, raw(ref), raw(name_ref),
                                                      raw(string("")), raw(type)));
}

void ArchiveWriter::add_parameter(ParameterRef ref, const std::string& name) {
    check_written(OTF2_GlobalDefWriter_WriteParameter(writer_, raw(ref), raw(string(name)),
                                                      OTF2_PARAMETER_TYPE_UINT64));
}

void ArchiveWriter::write_translation(LocationRef location,
                                      const codec::Translation& translation) const {
    otf2::write_translation(paths_, location, translation);
}

void ArchiveWriter::close() {
    check_written(OTF2_Archive_CloseGlobalDefWriter(archive_.get(), writer_));
    check_written(OTF2_Archive_Close(archive_.release()));
}

void write_translation(const ArchivePaths& paths, LocationRef location,
                       const codec::Translation& translation) {
    File file(paths.local_definitions(location), O_WRONLY | O_CREAT | O_TRUNC);
    file.write(codec::encode_translation(translation));
    file.close();
}

}  // namespace waitscope::otf2
