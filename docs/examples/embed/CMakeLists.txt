# Three hosts that embed Davit. docs/tutorial.md says how to build them.
cmake_minimum_required(VERSION 3.25)
project(DavitExamples C CXX)

find_package(Davit 0.1 REQUIRED)
find_package(LLVM REQUIRED CONFIG) # the one that Davit found
enable_testing()

# Code under a JIT finds its runtimes in the process, which itself does not call them.
find_library(OMP omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(OMPTARGET omptarget HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
set(openmp -Wl,--push-state,--no-as-needed ${OMP} atomic -Wl,--pop-state)
set(offload -Wl,--push-state,--no-as-needed,${OMPTARGET},--pop-state)

# LLVM is linked statically unless a target asks otherwise.
add_executable(minimal minimal.cpp)
target_link_libraries(minimal PRIVATE Davit::Lower)
target_link_options(minimal PRIVATE LINKER:--gc-sections,--as-needed)

add_executable(primes primes.c)
target_link_libraries(primes PRIVATE Davit::C ${openmp})
set_target_properties(primes PROPERTIES DAVIT_LINK_LLVM_DYLIB ON)

add_executable(arrays arrays/CodeGen.cpp arrays/Loops.cpp arrays/Main.cpp arrays/Parser.cpp)
target_link_libraries(arrays PRIVATE Davit::Lower Davit::Link ${openmp} ${offload}
                      $<LINK_LIBRARY:WHOLE_ARCHIVE,Davit::Simt>)
set_target_properties(arrays PROPERTIES DAVIT_LINK_LLVM_DYLIB ON ENABLE_EXPORTS ON)

function(example_test name expected)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
                       ENVIRONMENT "OMP_NUM_THREADS=4;OMP_TARGET_OFFLOAD=mandatory")
endfunction()

example_test(minimal "define i64 @sumOfSquares.*__kmpc_fork_call" minimal)
example_test(primes "^9592 primes below 100000\n$" primes)
foreach(mode serial threads cpu simt)
  example_test(arrays-${mode} "^3.141592654\n2.000002\n4\n$" arrays ${mode} arrays/pi.arr)
endforeach()
example_test(arrays-error "^arrays/wrong.arr:3: error: 'z' is not defined\n$"
             arrays threads arrays/wrong.arr)
