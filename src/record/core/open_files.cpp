#include "record/core/open_files.h"

#include <algorithm>

#include "record/core/process.h"

namespace waitscope::record {

constinit OpenFiles open_files;

// The header goes last, since it says how much of the rest is valid.
int OpenFile::save(const layout::LiveHeader& as) {
    Text path;
    this_process.append_path(path, thread, layout::live_suffix);
    const uint64_t chunk_start = as.committed - as.committed % layout::chunk_size;
    const uint64_t from = std::max(saved_until, chunk_start);
    const uint64_t offset = from - chunk_start;
    if (as.committed > from) {
        if (const int error = write_file_at(path.c_str(), layout::live_header_size + offset,
                                            chunk() + offset, as.committed - from)) {
            return error;
        }
        saved_until = as.committed;
    }
    return write_file_at(path.c_str(), 0, &as, sizeof(as));
}

void OpenFiles::add(OpenFile& file) {
    file.previous = nullptr;
    file.next = first_;
    if (first_ != nullptr) {
        first_->previous = &file;
    }
    first_ = &file;
}

void OpenFiles::remove(OpenFile& file) {
    (file.previous != nullptr ? file.previous->next : first_) = file.next;
    if (file.next != nullptr) {
        file.next->previous = file.previous;
    }
    if (next_to_visit_ == &file) {
        next_to_visit_ = file.next;
    }
}

void OpenFiles::save_for_good() {
    is_final_ = true;
    for (OpenFile* file = first_; file != nullptr; file = file->next) {
        if (file->header->is_mapped == 0) {
            layout::LiveHeader header = *file->header;
            header.is_closed = 1;
            file->save(header);
        }
    }
}

void OpenFiles::forget() {
    first_ = next_to_visit_ = nullptr;
    is_final_ = false;
    lock.unlock();
}

}  // namespace waitscope::record
