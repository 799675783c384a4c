# The annotation API, which is headers alone:
#
#   waitscope::annotations      <waitscope/waitscope.h>
#   waitscope::compat           the same, and vt_user.h, scorep/SCOREP_User.h and epik_user.h
#   waitscope_FORTRAN_SOURCE    the Fortran module, to be compiled with the program
get_filename_component(_waitscope_include "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
set(waitscope_FORTRAN_SOURCE "${_waitscope_include}/waitscope/waitscope.f90")

if(NOT TARGET waitscope::annotations)
  add_library(waitscope::annotations INTERFACE IMPORTED)
  set_target_properties(waitscope::annotations PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_waitscope_include}"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
  add_library(waitscope::compat INTERFACE IMPORTED)
  set_target_properties(waitscope::compat PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_waitscope_include}/waitscope/compat"
    INTERFACE_LINK_LIBRARIES waitscope::annotations)
endif()
unset(_waitscope_include)
