#pragma once

#include "otf2/anchor.h"

// How an archive gets into a folder that may hold other files.
namespace waitscope::otf2 {

// The anchor comes last: with it, the archive exists.
void move_archive(const ArchivePaths& staged, const ArchivePaths& archive);

// Removes only the files that an archive has.
void remove_archive(const ArchivePaths& archive);

// A file that has one of an archive's names. With `may_be_ours`, only a symbolic link counts.
std::optional<Path> file_in_the_way(const ArchivePaths& archive, bool may_be_ours);

}  // namespace waitscope::otf2
