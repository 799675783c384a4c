#include "record/loading/open_mpi_launcher.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "record/system/system.h"

namespace waitscope::record {
namespace {

class OwnExecutable {
public:
    OwnExecutable()
        : path_(buffer_, std::max<ssize_t>(0, ::readlink("/proc/self/exe", buffer_, PATH_MAX))) {}

    std::string_view name() const { return file_name_of(path_); }
    // With the slash at its end.
    std::string_view folder() const { return {buffer_, path_.size() - name().size()}; }

private:
    char buffer_[PATH_MAX];
    std::string_view path_;
};

// Such a file has lines like `name = value`, and the last one for a name counts.
char* list_in_file(std::string_view folder, std::string_view file_name) {
    Text path;
    path << folder << file_name;
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) {
        return nullptr;
    }
    char* list = nullptr;
    char line[4096];
    while (std::fgets(line, sizeof(line), file) != nullptr) {
        if (char* value = nullptr; std::sscanf(line, " mca_base_env_list = %m[^\n]", &value) == 1) {
            std::free(list);
            list = value;
        }
    }
    std::fclose(file);
    return list;
}

}  // namespace

bool is_open_mpis_launcher() {
    const OwnExecutable executable;
    const std::string_view name = executable.name();
    Text neighbour;
    neighbour << executable.folder() << "ompi_info";
    return name == "orterun" || name == "prterun" || name == "prte" || name == "prun" ||
           (name == "mpirun" && ::access(neighbour.c_str(), X_OK) == 0);
}

char* open_mpis_variable_list() {
    char* list = std::getenv(open_mpi_list_variable);
    if (const char* home = std::getenv("HOME"); list == nullptr && home != nullptr) {
        list = list_in_file(home, "/.openmpi/mca-params.conf");
    }
    const OwnExecutable executable;
    // Distributions install into /usr, and have their settings in /etc.
    const char* settings = executable.folder() == "/usr/bin/" ? "../../etc/openmpi/" : "../etc/";
    Text folder;
    folder << executable.folder() << settings;
    return list != nullptr ? list : list_in_file(folder.view(), "openmpi-mca-params.conf");
}

}  // namespace waitscope::record
