# Tests are found by their place in the tree; docs/testing.md describes each kind.

find_package(doctest REQUIRED)
find_program(DAVIT_PYTHON python3 HINTS /usr/bin REQUIRED)
find_library(DAVIT_LIBOMP omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)

# Idle threads sleep, so that tests with more threads than cores stay quick.
set(environment
    DAVIT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/davit DAVIT_LLVM_TOOLS=${LLVM_TOOLS_BINARY_DIR}
    DAVIT_PLUGIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${DAVIT_BIN_TO_LIB}/DavitPlugin.so
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/pycache
    KMP_BLOCKTIME=0 OMP_WAIT_POLICY=passive)
if(DAVIT_SANITIZE)
  # LLVM's libraries are not instrumented, so they do not keep their allocators' poison up to date.
  list(APPEND environment ASAN_OPTIONS=allow_user_poisoning=0 UBSAN_OPTIONS=print_stacktrace=1)
  # MPICH's transport would patch mmap, which ASan has replaced.
  list(APPEND environment UCX_MEM_EVENTS=no UCX_MEM_MMAP_HOOK_MODE=none)
endif()

function(davit_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                       TIMEOUT 600)
endfunction()

# Lists the files that match the patterns, except those in folders named Inputs.
function(davit_find_tests result)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  list(FILTER files EXCLUDE REGEX "/Inputs/|\\.expected$|/defaults\\.txt$")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

davit_find_tests(files programs/* diagnostics/*)
foreach(file IN LISTS files)
  davit_test(${file} ${DAVIT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/run.py
             ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

davit_find_tests(files scripts/*.py)
foreach(file IN LISTS files)
  davit_test(${file} ${DAVIT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

set_tests_properties(scripts/install.py PROPERTIES LABELS packaging PROCESSORS 2)
set_tests_properties(scripts/plugin.py PROPERTIES LABELS packaging)
set_tests_properties(scripts/shared_library.py PROPERTIES LABELS packaging ENVIRONMENT_MODIFICATION
  DAVIT_SHARED=set:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${DAVIT_BIN_TO_LIB}/libdavit.so)

# Never built: scripts/install.py does that. It tells the linter how the examples are compiled.
file(GLOB_RECURSE examples CONFIGURE_DEPENDS ../docs/examples/embed/*.c ../docs/examples/embed/*.cpp)
add_library(embed-examples OBJECT EXCLUDE_FROM_ALL ${examples})
davit_configure(embed-examples)
target_link_libraries(embed-examples PRIVATE Davit)

# A sanitized library would need its sanitizer's runtime in every process that loads it.
if(NOT DAVIT_SANITIZE)
  add_subdirectory(../docs/examples/pyomp pyomp)
  davit_configure(davit-pyomp)
  set_tests_properties(scripts/pyomp.py PROPERTIES ENVIRONMENT_MODIFICATION
                       DAVIT_PYOMP=set:$<TARGET_FILE:davit-pyomp>)
endif()

add_subdirectory(unit)
add_subdirectory(fuzz)
add_subdirectory(marker)
add_subdirectory(mock)
