#include "launch/reach.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace waitscope::launch {
namespace {

bool is_static(const Path& file) {
    std::ifstream in(file, std::ios::binary);
    Elf64_Ehdr header{};
    in.read(reinterpret_cast<char*>(&header), sizeof(header));
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64) {
        return false;
    }
    in.seekg(static_cast<std::streamoff>(header.e_phoff));
    Elf64_Phdr segment{};
    for (int index = 0; index < header.e_phnum && segment.p_type != PT_INTERP; ++index) {
        in.read(reinterpret_cast<char*>(&segment), sizeof(segment));
    }
    return segment.p_type != PT_INTERP;
}

bool changes_identity(const Path& file) {
    struct stat status {};
    return ::stat(file.c_str(), &status) == 0 &&
           (((status.st_mode & S_ISUID) != 0 && status.st_uid != ::getuid()) ||
            ((status.st_mode & S_ISGID) != 0 && status.st_gid != ::getgid()));
}

}  // namespace

std::optional<std::string> why_out_of_reach(const Command& command) {
    const Path program = program_file(command);
    if (is_static(program)) {
        return program.string() +
               " is statically linked, so nothing can be preloaded into it; link it dynamically";
    }
    if (changes_identity(program)) {
        return program.string() + " is setuid or setgid, so nothing can be preloaded into it";
    }
    return std::nullopt;
}

}  // namespace waitscope::launch
