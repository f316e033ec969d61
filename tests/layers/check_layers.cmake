# Checks the structure of the source tree at ROOT, and fails with one line per violation:
# - every source directory of framework/ and plugins/common/ is a listed layer;
# - a layer includes only itself and earlier layers, and the SDK includes no layer;
# - a plugin includes only its own files, plugins/common/ and the SDK;
# - evaluation/ does not include the model file or the model summaries of the report;
# - no directory has more than max_module_count modules. X.hpp and X.cpp are one module.
cmake_minimum_required(VERSION 4.4)
set(max_module_count 16)

list(TRANSFORM FRAMEWORK_LAYERS PREPEND framework/)
list(PREPEND FRAMEWORK_LAYERS framework/include/melon/extensions framework/include/melon)
list(TRANSFORM COMMON_LAYERS PREPEND plugins/common/)

# Sets `allowed` to the directories that files in `directory` may include.
function(get_allowed_directories directory)
  set(allowed ${directory})
  if(directory STREQUAL framework/authoring/scaffold)
    # The template of a user's plugin, which is not part of the framework.
  elseif(directory MATCHES "^(framework|plugins/common)(/|$)")
    set(layers ${COMMON_LAYERS})
    if(directory MATCHES "^framework")
      set(layers ${FRAMEWORK_LAYERS})
    endif()
    list(FIND layers ${directory} index)
    list(SUBLIST layers 0 ${index} lower_layers)
    list(APPEND allowed ${lower_layers})
    if(index EQUAL -1)
      message(SEND_ERROR "[unlisted-directory] ${directory}")
    endif()
  elseif(directory MATCHES "^plugins/")
    list(APPEND allowed ${COMMON_LAYERS})
  else()
    list(APPEND allowed host ${FRAMEWORK_LAYERS})
  endif()
  return(PROPAGATE allowed)
endfunction()

# Reports each include of `file` that resolves to a project file outside `allowed`.
function(check_includes file directory allowed)
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
  list(TRANSFORM lines REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1")
  foreach(name IN LISTS lines)
    foreach(base IN ITEMS ${directory} framework plugins host tests)
      cmake_path(SET header NORMALIZE ${base}/${name})
      if(NOT EXISTS ${ROOT}/${header} OR IS_DIRECTORY ${ROOT}/${header})
        continue()
      endif()
      cmake_path(GET header PARENT_PATH header_directory)
      if(NOT header_directory IN_LIST allowed OR
         "${file} ${header}" MATCHES "^framework/evaluation/.* framework/(inspection/|estimator/model_file)")
        message(SEND_ERROR "[forbidden-include] ${file} ${header}")
      endif()
      break()
    endforeach()
  endforeach()
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/framework/* ${ROOT}/host/* ${ROOT}/plugins/* ${ROOT}/tests/*)
list(FILTER files INCLUDE REGEX "\\.(cpp|hpp|c|h)$")
list(TRANSFORM files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE directories)
list(REMOVE_DUPLICATES directories)

foreach(directory IN LISTS directories)
  set(own_files ${files})
  list(FILTER own_files INCLUDE REGEX "^${directory}/[^/]*$")
  list(TRANSFORM own_files REPLACE "\\.[a-z]*$" "" OUTPUT_VARIABLE modules)
  list(REMOVE_DUPLICATES modules)
  list(LENGTH modules module_count)
  if(module_count GREATER max_module_count)
    message(SEND_ERROR "[too-many-modules] ${directory} has ${module_count}")
  endif()
  if(NOT directory MATCHES "^tests")
    get_allowed_directories(${directory})
    foreach(file IN LISTS own_files)
      check_includes(${file} ${directory} "${allowed}")
    endforeach()
  endif()
endforeach()
