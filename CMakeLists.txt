cmake_minimum_required(VERSION 3.25)
project(Davit VERSION 0.1.0 LANGUAGES C CXX)

option(DAVIT_BUILD_TESTS "Build Davit's tests" ${PROJECT_IS_TOP_LEVEL})
option(DAVIT_BUILD_BENCHMARKS "Offer the target davit-bench" OFF)
option(DAVIT_WERROR "Treat warnings in Davit's own code as errors" OFF)
set(DAVIT_SANITIZE "" CACHE STRING "Sanitizers for Davit's own code, such as address,undefined")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Gives `target` the language level, warnings and include paths of Davit's own code.
function(davit_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${DAVIT_WERROR}>:-Werror>
                         -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
  target_include_directories(${target} PRIVATE ${Davit_SOURCE_DIR} ${Davit_BINARY_DIR})
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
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

# davit_library(<target> FOLDERS <folder>... [USES <target>...] [LLVM <component>...])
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
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${Davit_BINARY_DIR}/bin)

# All of the static libraries.
add_library(Davit INTERFACE)
add_library(Davit::Davit ALIAS Davit)

# Every generated header, which is all that the linter needs built.
add_custom_target(davit-generated)

# The libraries, each after those that it uses.

add_subdirectory(runtime-shims)
add_subdirectory(ir)
add_subdirectory(ir/import)
add_subdirectory(analysis)
add_subdirectory(lower)
add_subdirectory(lower/codegen)
add_subdirectory(lower/link)
add_subdirectory(lower/cli)

if(DAVIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DAVIT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
