# Embeds the files under `folder` that match `patterns` in the library, where the function
# `tilewright::support::<name>()` of lib/support/embedded.hpp returns them. Appends the generated source
# to the list named by `sources_variable`.
function(tilewright_embed name folder patterns sources_variable)
  set(root "${PROJECT_SOURCE_DIR}/${folder}")
  list(TRANSFORM patterns PREPEND "${root}/")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dname=${name}" "-Droot=${root}" "-Dfiles=${files}"
            "-Doutput=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding ${folder}"
    VERBATIM)
  set(${sources_variable} ${${sources_variable}} "${output}" PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH path "${root}" "${file}")
    file(READ "${file}" text)
    string(APPEND rows "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE "${output}"
       "#include \"support/embedded.hpp\"\n\n"
       "std::vector<tilewright::support::EmbeddedFile> tilewright::support::${name}() {\n"
       "  return {\n${rows}  };\n}\n")
endif()
