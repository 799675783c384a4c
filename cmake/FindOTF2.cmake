# Defines OTF2::OTF2. Debian's otf2-config prints no libraries, so it only hints at the prefix.
find_program(OTF2_CONFIG otf2-config)
if(OTF2_CONFIG)
  get_filename_component(otf2_bin "${OTF2_CONFIG}" DIRECTORY)
  get_filename_component(otf2_prefix "${otf2_bin}" DIRECTORY)
endif()

find_path(OTF2_INCLUDE_DIR otf2/otf2.h HINTS "${otf2_prefix}/include")
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2
             HINTS "${otf2_prefix}/lib" "${otf2_prefix}/lib64")

if(OTF2_INCLUDE_DIR)
  file(STRINGS "${OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h" otf2_version_line
       REGEX "^#define OTF2_VERSION +\"")
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" OTF2_VERSION "${otf2_version_line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OTF2
  REQUIRED_VARS OTF2_LIBRARY OTF2_INCLUDE_DIR
  VERSION_VAR OTF2_VERSION)

if(OTF2_FOUND AND NOT TARGET OTF2::OTF2)
  add_library(OTF2::OTF2 UNKNOWN IMPORTED)
  set_target_properties(OTF2::OTF2 PROPERTIES
    IMPORTED_LOCATION "${OTF2_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${OTF2_INCLUDE_DIR}")
endif()
