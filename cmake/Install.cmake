# Every path in an installed tree is relative, so that it can be moved. The program looks for its
# modules in ../lib/waitscope, whatever the system calls its library folder.
include(CMakePackageConfigHelpers)

set(modules waitscope_record waitscope_filter_module)
foreach(mpi IN LISTS WAITSCOPE_MPIS)
  list(APPEND modules waitscope_exchange_${mpi})
endforeach()

# The tarball brings its libraries. An RPATH, unlike a RUNPATH, also finds those that they need.
set_target_properties(waitscope PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/waitscope/bundled")
set_target_properties(waitscope_filter_module waitscope_http_module PROPERTIES
  INSTALL_RPATH "$ORIGIN/bundled")
foreach(target waitscope waitscope_filter_module waitscope_http_module)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(TARGETS waitscope waitscope_http_module RUNTIME_DEPENDENCY_SET libraries
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib/waitscope)
install(TARGETS ${modules} LIBRARY DESTINATION lib/waitscope)
if(NOT WAITSCOPE_TOOLCHAIN)
  install(RUNTIME_DEPENDENCY_SET libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so"
    LIBRARY DESTINATION lib/waitscope/bundled COMPONENT libraries EXCLUDE_FROM_ALL)
  install(SCRIPT cmake/BundledLicences.cmake COMPONENT libraries EXCLUDE_FROM_ALL)
endif()

# It needs the Arrow that it was built with. The one that ./dev fetches for the tests will not stay.
if(TARGET waitscope_parquet AND NOT PARQUET_INCLUDE_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/arrow/include")
  install(TARGETS waitscope_parquet RUNTIME DESTINATION lib/waitscope COMPONENT parquet)
endif()
install(DIRECTORY patterns DESTINATION share/waitscope)

install(DIRECTORY include/waitscope DESTINATION include)
write_basic_package_version_file(waitscope-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES packaging/waitscope-config.cmake "${PROJECT_BINARY_DIR}/waitscope-config-version.cmake"
  DESTINATION share/cmake/waitscope)
configure_file(packaging/waitscope.pc.in waitscope.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/waitscope.pc" DESTINATION share/pkgconfig)

configure_file(packaging/modulefile.in modulefile @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/modulefile"
  DESTINATION share/modulefiles/waitscope RENAME ${PROJECT_VERSION})

install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME waitscope)
install(FILES README.md LICENSE DESTINATION share/doc/waitscope)
install(DIRECTORY docs examples DESTINATION share/doc/waitscope PATTERN CMakeLists.txt EXCLUDE)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT waitscope.1
    COMMAND sh "${PROJECT_SOURCE_DIR}/packaging/man_page.sh" $<TARGET_FILE:waitscope> waitscope.1
    DEPENDS waitscope packaging/man_page.sh
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS waitscope.1)
  install(FILES "${PROJECT_BINARY_DIR}/waitscope.1" DESTINATION share/man/man1)
endif()
