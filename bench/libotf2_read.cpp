#include "otf2/library.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

OTF2_CallbackCode collect(void* locations, OTF2_LocationRef self, OTF2_StringRef /*name*/,
                          OTF2_LocationType /*type*/, uint64_t /*events*/,
                          OTF2_LocationGroupRef /*group*/) {
    static_cast<std::vector<OTF2_LocationRef>*>(locations)->push_back(self);
    return OTF2_CALLBACK_SUCCESS;
}

}  // namespace

// Location by location, which is libotf2's fastest way. Local definitions are not even read.
uint64_t read_with_libotf2(const Path& anchor) {
    const auto check = [&](OTF2_ErrorCode status) { otf2::check(status, "read", anchor); };
    OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    std::vector<OTF2_LocationRef> locations;
    OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks* callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, collect);
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, &locations));
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count));
    check(OTF2_Reader_OpenEvtFiles(reader));

    uint64_t total = 0;
    for (const OTF2_LocationRef location : locations) {
        OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader, location);
        check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count));
        check(OTF2_Reader_CloseEvtReader(reader, events));
        total += count;
    }
    check(OTF2_Reader_Close(reader));
    return total;
}

}  // namespace waitscope::bench
