# Makes bin/ and lib/ of the build tree independent of this machine. They are installed as they are,
# so the tests run what the tarball holds.

# conda-forge's compiler adds its own folder to every RPATH. GCC's built-in rules do not.
set(specs "${PROJECT_BINARY_DIR}/built-in.specs")
execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpspecs OUTPUT_FILE "${specs}" COMMAND_ERROR_IS_FATAL ANY)
foreach(target waitscope waitscope_http_module ${modules})
  target_link_options(${target} PRIVATE "-specs=${specs}" LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
endforeach()
foreach(mpi IN LISTS WAITSCOPE_MPIS)
  set_target_properties(waitscope_exchange_${mpi} PROPERTIES INSTALL_RPATH "$ORIGIN/bundled")
endforeach()

# The toolchain has GNU libiconv, whose header hides that of the C library.
target_link_libraries(waitscope_filter PUBLIC iconv)

set(stamp "${PROJECT_BINARY_DIR}/bundled.stamp")
add_custom_command(OUTPUT "${stamp}"
  COMMAND "${PROJECT_SOURCE_DIR}/packaging/portable/bundle" "${WAITSCOPE_TOOLCHAIN}" "${PROJECT_BINARY_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
  DEPENDS waitscope waitscope_http_module ${modules} packaging/portable/bundle
  VERBATIM)
add_custom_target(bundled_libraries ALL DEPENDS "${stamp}")
add_dependencies(man_page bundled_libraries)

install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope/bundled" DESTINATION lib/waitscope)
install(DIRECTORY "${PROJECT_BINARY_DIR}/licences/" DESTINATION share/doc/waitscope/bundled)
