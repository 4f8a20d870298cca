cmake_minimum_required(VERSION 3.25)
project(Davit VERSION 0.1.0 LANGUAGES C CXX)

option(DAVIT_BUILD_DEVICE_LINK "Build the device link, the runtime shims and the command" ON)
option(DAVIT_BUILD_SHARED_LIBRARY "Build libdavit.so, which hides its LLVM" ${PROJECT_IS_TOP_LEVEL})
option(DAVIT_BUILD_PLUGIN "Build the pass plugin for opt and clang" ${PROJECT_IS_TOP_LEVEL})
option(DAVIT_INSTALL "Give Davit install rules" ${PROJECT_IS_TOP_LEVEL})
option(DAVIT_BUILD_TESTS "Build Davit's tests" ${PROJECT_IS_TOP_LEVEL})
option(DAVIT_BUILD_BENCHMARKS "Offer the target davit-bench" OFF)
option(DAVIT_WERROR "Treat warnings in Davit's own code as errors" OFF)
set(DAVIT_SANITIZE "" CACHE STRING "Sanitizers for Davit's own code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT DAVIT_BUILD_DEVICE_LINK AND (DAVIT_BUILD_TESTS OR DAVIT_BUILD_BENCHMARKS))
  message(FATAL_ERROR "Davit's tests and benchmarks need DAVIT_BUILD_DEVICE_LINK.")
endif()
# Inside another project, only what that project links is built.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DAVIT_INSTALL AND NOT DAVIT_BUILD_TESTS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

include(GNUInstallDirs)
include(lower/package/DavitLLVM.cmake)
if(DAVIT_LLVM_PROBLEM)
  message(FATAL_ERROR "${DAVIT_LLVM_PROBLEM}")
endif()

# Gives `target` the language level, warnings and include paths of Davit's own code.
function(davit_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${DAVIT_WERROR}>:-Werror>
                         -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
  # When it optimizes, g++ 12 raises these falsely inside std::string and std::vector.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-array-bounds>")
  target_include_directories(${target} PRIVATE ${Davit_SOURCE_DIR} ${Davit_BINARY_DIR})
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>")
  if(DAVIT_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${DAVIT_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${DAVIT_SANITIZE})
  endif()
endfunction()

# Links `target` with LLVM components. The final executable decides how: it gets libLLVM if its
# property DAVIT_LINK_LLVM_DYLIB is set, and the static libraries otherwise.
function(davit_link_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  set(shared "$<BOOL:$<TARGET_PROPERTY:DAVIT_LINK_LLVM_DYLIB>>")
  foreach(library IN LISTS libraries)
    target_link_libraries(${target} PUBLIC "$<IF:${shared},LLVM,${library}>")
  endforeach()
endfunction()

# Lets other projects use `target` as Davit::<name>, whether Davit is installed or a subdirectory.
function(davit_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Davit::${name} ALIAS ${target})
  else()
    add_library(Davit::${name} ALIAS ${target})
  endif()
  # What needs no LLVM at link time is exported apart, for projects that have none or another one.
  if(DAVIT_INSTALL AND type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
    install(TARGETS ${target} EXPORT DavitStandalone LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  elseif(DAVIT_INSTALL)
    install(TARGETS ${target} EXPORT DavitLibraries INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endfunction()

# davit_library(Davit<name> FOLDERS <folder>... [USES <target>...] [LLVM <component>...])
# A static library of every source file that sits directly in the given folders.
function(davit_library target)
  cmake_parse_arguments(ARG "" "" "FOLDERS;USES;LLVM" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  add_library(${target} STATIC ${sources})
  davit_configure(${target})
  target_link_libraries(${target} PUBLIC ${ARG_USES})
  davit_link_llvm(${target} ${ARG_LLVM})
  target_link_libraries(Davit INTERFACE ${target})
  set_property(TARGET Davit APPEND PROPERTY DAVIT_LLVM_COMPONENTS ${ARG_LLVM})
  string(REGEX REPLACE "^Davit" "" name ${target})
  davit_export(${target} ${name})
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${Davit_BINARY_DIR}/bin)
# The command finds the runtime shims by this path, in the build folder as in an installation.
file(RELATIVE_PATH DAVIT_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# All of the static libraries.
add_library(Davit INTERFACE)
davit_export(Davit Davit)

# Every generated header, which is all that the linter needs built.
add_custom_target(davit-generated)

# The libraries, each after those that it uses.
add_subdirectory(ir)
add_subdirectory(ir/import)
add_subdirectory(analysis)
add_subdirectory(lower)
add_subdirectory(lower/api/c)
if(DAVIT_BUILD_DEVICE_LINK)
  add_subdirectory(runtime-shims)
  add_subdirectory(lower/codegen)
  add_subdirectory(lower/link)
  add_subdirectory(lower/api/c/object)
  add_subdirectory(lower/plugin)
  add_subdirectory(lower/cli)
endif()
if(DAVIT_INSTALL)
  add_subdirectory(lower/package)
endif()

if(DAVIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DAVIT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
