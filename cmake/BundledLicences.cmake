# Runs when the tarball is made. Where dpkg knows the bundled libraries, their licences go with them.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB libraries RELATIVE "${root}/lib/waitscope/bundled" "${root}/lib/waitscope/bundled/*")
foreach(library IN LISTS libraries)
  execute_process(COMMAND dpkg-query --search "*/${library}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  if(EXISTS "/usr/share/doc/${package}/copyright")
    file(INSTALL "/usr/share/doc/${package}/copyright"
      DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/waitscope/bundled" RENAME "${package}")
    set(has_licences TRUE)
  endif()
endforeach()

# Those files refer to these for the longer texts.
if(has_licences AND EXISTS /usr/share/common-licenses)
  file(INSTALL /usr/share/common-licenses
    DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/waitscope/bundled")
endif()
