/* Runs the main function of a library that it loads privately, as Python loads its modules. */
#include <dlfcn.h>

int main(int argc, char** argv) {
    void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*plugin_main)(int, char**) = 0;
    *(void**)&plugin_main = dlsym(plugin, "main");
    return plugin_main(argc - 1, argv + 1);
}
