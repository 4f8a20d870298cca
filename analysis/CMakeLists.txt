davit_library(DavitAnalysis FOLDERS . USES DavitIR)

# Boost.Graph is headers only, and none of Davit's headers includes it.
find_package(Boost 1.74 REQUIRED CONFIG)
target_include_directories(DavitAnalysis SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
