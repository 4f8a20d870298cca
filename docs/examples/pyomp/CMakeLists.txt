# Davit in the place of PyOMP's own pass. docs/pyomp.md says how to build and use it.
cmake_minimum_required(VERSION 3.25)
project(DavitPyOMP C CXX)

if(NOT TARGET Davit::Lower)
  find_package(Davit 0.1 REQUIRED)
  find_package(LLVM REQUIRED CONFIG) # the one that Davit found
endif()
find_program(DAVIT_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# LLVM is linked statically and hidden, since the process also holds Numba's.
add_library(davit-pyomp MODULE Object.cpp Offload.cpp Pass.cpp Region.cpp Variables.cpp)
target_compile_definitions(davit-pyomp PRIVATE DAVIT_LLD="${DAVIT_LLD}")
target_link_libraries(davit-pyomp PRIVATE Davit::Lower Davit::Link)
target_link_options(davit-pyomp PRIVATE LINKER:--gc-sections,--as-needed,--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
