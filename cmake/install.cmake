# The installed tree and the Debian package. Nothing in them names the prefix, so a tree may be
# moved. The program and the plugins have their install() beside their targets.

# Installs a file or directory, and links it at the same path in the build tree, so that a melon that
# was only built makes and serves plugins just as an installed one does.
function(melon_install_and_link source destination)
  set(path ${PROJECT_SOURCE_DIR}/${source})
  cmake_path(GET path FILENAME name)
  if(IS_DIRECTORY ${path})
    install(DIRECTORY ${path} DESTINATION ${destination} PATTERN runs EXCLUDE)
  else()
    install(FILES ${path} DESTINATION ${destination})
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/${destination}/${name} SYMBOLIC)
endfunction()

melon_install_and_link(framework/include/melon include)
foreach(directory IN ITEMS data experiments framework/authoring/scaffold)
  melon_install_and_link(${directory} share/melon)
endforeach()
foreach(file IN ITEMS melonConfig.cmake melon_add_plugin.cmake plugin_exports.map)
  melon_install_and_link(cmake/${file} lib/cmake/melon)
endforeach()
install(DIRECTORY docs/ DESTINATION share/doc/melon)
install(FILES CHANGELOG.md DESTINATION share/doc/melon)

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/melon/melonConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/melon)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The melon developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs machine-learning experiments written in YAML")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "melon fits, tunes and compares models, and writes tables and a report.
Every algorithm is a plugin; the package holds the SDK for writing more.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
# dpkg-shlibdeps finds the libraries. The other dependencies draw the figures and build plugins.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS usr/${melon_runtime_directory})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "gnuplot-nox | gnuplot, graphviz, make, libarmadillo-dev, libcereal-dev, libopenblas-dev")
# Only recommended, because these versions may come from outside the distribution.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-wqy-microhei | fonts-noto-cjk, g++-16, cmake (>= 4.4)")
include(CPack)
