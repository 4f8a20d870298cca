davit_library(DavitLower FOLDERS . api gpu mpi openmp prepare scalar target USES DavitAnalysis
              LLVM Core Analysis TransformUtils FrontendOpenMP FrontendOffloading BitWriter Object)
target_include_directories(DavitLower PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
