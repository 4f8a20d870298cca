# Each folder here becomes one executable, unit-<folder>, which is one CTest test.

# Built with exceptions, so that a failed REQUIRE ends its test case.
add_library(unit-main OBJECT Main.cpp)
target_link_libraries(unit-main PUBLIC doctest::doctest)
target_compile_options(unit-main PRIVATE -O0)

# Folders that need less than the whole library, and so build sooner.
set(uses_analysis DavitAnalysis)
set(uses_ir DavitIR)
set(uses_text DavitIR)
set(uses_verify DavitIR)
set(uses_import DavitImport)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  set(target unit-${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  davit_configure(${target})
  if(NOT DEFINED uses_${folder})
    set(uses_${folder} Davit)
  endif()
  # libLLVM links in a fraction of the static libraries' time. Code under the JIT finds libomp,
  # and the test's own extern "C" functions, in the process.
  set_target_properties(${target} PROPERTIES DAVIT_LINK_LLVM_DYLIB ON ENABLE_EXPORTS ON)
  target_link_libraries(${target} PRIVATE unit-main ${uses_${folder}} LLVM -Wl,--no-as-needed
                        ${DAVIT_LIBOMP})
  target_compile_options(${target} PRIVATE -O0 -fPIC)
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS
                             DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                             DAVIT_SOURCE_DIR="${Davit_SOURCE_DIR}")
  davit_test(unit/${folder} ${target})
endforeach()

# What a JIT host needs for the devices `cpu` and `simt`.
find_library(DAVIT_LIBOMPTARGET omptarget HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_program(DAVIT_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
target_sources(unit-marks PRIVATE inplace/Host.cpp)
foreach(target unit-inplace unit-marks)
  target_link_libraries(${target} PRIVATE ${DAVIT_LIBOMPTARGET}
                        $<LINK_LIBRARY:WHOLE_ARCHIVE,DavitSimt>)
  target_compile_definitions(${target} PRIVATE DAVIT_LLD="${DAVIT_LLD}")
endforeach()
