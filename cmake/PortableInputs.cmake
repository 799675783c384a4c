# What the portable build takes from the system, because conda-forge lacks it: OTF2 and some headers.
# The headers are copied, since /usr/include would bring the system's C library into the build.
function(borrow_headers variable header)
  find_path(folder ${header} NO_CACHE)
  if(folder)
    cmake_path(GET header PARENT_PATH subfolder)
    file(COPY "${folder}/${subfolder}" DESTINATION "${PROJECT_BINARY_DIR}/borrowed")
    set(${variable} "${PROJECT_BINARY_DIR}/borrowed" CACHE PATH "")
  endif()
endfunction()

borrow_headers(OTF2_INCLUDE_DIR otf2/otf2.h)
borrow_headers(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
borrow_headers(OPENCL_INCLUDE_DIR CL/cl_version.h)

# A static library is tied to no version of the C library until it is linked.
find_library(OTF2_LIBRARY libotf2.a PATH_SUFFIXES x86_64-linux-gnu REQUIRED)

# Arrow is larger than all the rest, so the tarball has no Parquet writer.
set(PARQUET_INCLUDE_DIR "" CACHE PATH "")

# An assertion's message would name the folder of the sources.
add_compile_options("-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")

# GCC 12.4 sees overflows in its own std::copy that are not there. The ordinary build keeps these warnings.
add_compile_options(-Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
