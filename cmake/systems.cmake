# Removes from a list of sources those that are for another system: the files in a folder named
# posix or windows, and those with names like heap_posix.cpp or fork_posix_test.cpp.
function(tilewright_keep_own_system sources_variable)
  if(WIN32)
    set(other posix)
  else()
    set(other windows)
  endif()
  list(FILTER ${sources_variable} EXCLUDE REGEX "/${other}/[^/]*$|_${other}(_test)?\\.cpp$")
  set(${sources_variable} ${${sources_variable}} PARENT_SCOPE)
endfunction()
