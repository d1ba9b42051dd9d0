# For find_package(gputune). Paths are found from this file's own, so the prefix can be moved.
get_filename_component(_gputune_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)

if(NOT TARGET gputune::gputune)
  add_library(gputune::gputune SHARED IMPORTED)
  set_target_properties(gputune::gputune PROPERTIES
    IMPORTED_LOCATION "${_gputune_prefix}/lib/libgputune.so.1"
    IMPORTED_SONAME libgputune.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_gputune_prefix}/include")

  add_executable(gputune::program IMPORTED)
  set_target_properties(gputune::program PROPERTIES
    IMPORTED_LOCATION "${_gputune_prefix}/bin/gputune")
endif()

unset(_gputune_prefix)
