# A compiler that is installed outside the system directories has a newer C++ runtime than the
# system. melon then ships that runtime in lib/melon/runtime, so that it starts without the compiler.
# Static linking would not do: plugins need the new runtime too, and oneTBB and yaml-cpp would
# already have loaded the system's under the same name.
set(melon_runtime_directory lib/melon/runtime)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${melon_runtime_directory})

foreach(library IN ITEMS libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${path} path)
  if(NOT path MATCHES "^(/usr)?/lib(64)?/")
    install(FILES ${path} DESTINATION ${melon_runtime_directory} RENAME ${library})
    file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/${melon_runtime_directory}/${library} SYMBOLIC)
  endif()
endforeach()

# For the programs in bin/. A plugin uses the runtime that melon has loaded.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${melon_runtime_directory}")
# The build tree has the installed layout. Without this, CMake would pad the build's RUNPATH with an
# empty entry, which makes the loader search the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
