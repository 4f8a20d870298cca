# The library's microbenchmarks. bench/run.py builds the other programs itself, with each compiler.

find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(davit-bench EXCLUDE_FROM_ALL ${sources})
davit_configure(davit-bench)
target_link_libraries(davit-bench PRIVATE Davit benchmark::benchmark -Wl,--gc-sections)

# A host of its own, so that the peak memory of its process is that of one `lowerInPlace`.
add_executable(davit-bench-uses EXCLUDE_FROM_ALL host/ManyUses.cpp)
davit_configure(davit-bench-uses)
target_link_libraries(davit-bench-uses PRIVATE Davit -Wl,--gc-sections)
add_dependencies(davit-bench davit-bench-uses)

add_executable(davit-bench-marks EXCLUDE_FROM_ALL host/Marks.cpp)
davit_configure(davit-bench-marks)
target_link_libraries(davit-bench-marks PRIVATE Davit -Wl,--gc-sections)
add_dependencies(davit-bench davit-bench-marks)

# Only so that the linter knows how this file compiles.
find_path(DAVIT_MPICH_INCLUDE mpi.h PATH_SUFFIXES mpich NO_CACHE REQUIRED)
add_library(davit-bench-mpi OBJECT EXCLUDE_FROM_ALL mpi/messages.c)
target_include_directories(davit-bench-mpi SYSTEM PRIVATE ${DAVIT_MPICH_INCLUDE})
