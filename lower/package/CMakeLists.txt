# Installs the headers, the CMake package and the pkg-config file. None of them names the prefix, so
# an installation can be moved.

install(DIRECTORY ${Davit_SOURCE_DIR}/ir/include/ ${Davit_SOURCE_DIR}/lower/include/
                  ${Davit_BINARY_DIR}/include/ TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Davit)
configure_file(DavitConfig.cmake.in DavitConfig.cmake @ONLY)
write_basic_package_version_file(DavitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES DavitLLVM.cmake ${CMAKE_CURRENT_BINARY_DIR}/DavitConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/DavitConfigVersion.cmake DESTINATION ${package})
install(EXPORT DavitLibraries NAMESPACE Davit:: DESTINATION ${package})
if(DAVIT_BUILD_DEVICE_LINK)
  install(EXPORT DavitStandalone NAMESPACE Davit:: DESTINATION ${package})
endif()

get_target_property(libraries Davit INTERFACE_LINK_LIBRARIES)
list(FILTER libraries INCLUDE REGEX "^Davit")
list(REVERSE libraries)
list(TRANSFORM libraries PREPEND -l)
list(JOIN libraries " " libraries)
get_target_property(components Davit DAVIT_LLVM_COMPONENTS)
list(REMOVE_DUPLICATES components)
list(JOIN components " " components)
list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE llvm_includes)
list(JOIN llvm_includes " " llvm_includes)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(davit.pc.in davit.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/davit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
