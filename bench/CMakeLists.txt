# The library's microbenchmarks. bench/run.py builds the other programs itself, with each compiler.

find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(davit-bench EXCLUDE_FROM_ALL ${sources})
davit_configure(davit-bench)
target_link_libraries(davit-bench PRIVATE Davit benchmark::benchmark -Wl,--gc-sections)

# Only so that the linter knows how this file compiles.
find_path(DAVIT_MPICH_INCLUDE mpi.h PATH_SUFFIXES mpich NO_CACHE REQUIRED)
add_library(davit-bench-mpi OBJECT EXCLUDE_FROM_ALL mpi/messages.c)
target_include_directories(davit-bench-mpi SYSTEM PRIVATE ${DAVIT_MPICH_INCLUDE})
