# Finds LLVM, for Davit's own build and for projects that use its package. If there is none that
# suits, DAVIT_LLVM_PROBLEM says why.

set(DAVIT_LLVM_VERSION 22.1)
set(DAVIT_LLVM_PROBLEM "")

# Asked for a version, CMake would pass over the project's own choice of LLVM without a word.
if(LLVM_DIR)
  find_package(LLVM QUIET CONFIG)
else()
  find_package(LLVM ${DAVIT_LLVM_VERSION} QUIET CONFIG HINTS ${DAVIT_LLVM_HINT} /usr/lib/llvm-22)
endif()

if(NOT LLVM_FOUND)
  set(DAVIT_LLVM_PROBLEM "found none")
elseif(NOT "${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}" STREQUAL DAVIT_LLVM_VERSION)
  set(DAVIT_LLVM_PROBLEM "this project has LLVM ${LLVM_PACKAGE_VERSION}, from ${LLVM_DIR}")
endif()
if(DAVIT_LLVM_PROBLEM)
  string(CONCAT DAVIT_LLVM_PROBLEM
    "Davit needs LLVM ${DAVIT_LLVM_VERSION}, but ${DAVIT_LLVM_PROBLEM}. Set LLVM_DIR to the folder "
    "that holds its LLVMConfig.cmake (on Debian, install llvm-22-dev). A host that must keep "
    "another LLVM can use Davit's shared library: find_package(Davit COMPONENTS Shared).")
endif()

# Whether an executable gets libLLVM through Davit's targets, and not LLVM's static libraries.
define_property(TARGET PROPERTY DAVIT_LINK_LLVM_DYLIB INITIALIZE_FROM_VARIABLE DAVIT_LINK_LLVM_DYLIB)
