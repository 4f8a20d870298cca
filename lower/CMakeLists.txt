davit_library(DavitLower FOLDERS prepare core device scalar runtime openmp mpi gpu offload marks marks/directives api
              USES DavitAnalysis
              LLVM Core Analysis TransformUtils FrontendOpenMP FrontendOffloading BitReader
                   BitWriter Object)
target_include_directories(DavitLower PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
