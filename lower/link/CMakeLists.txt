davit_library(DavitLink FOLDERS . gpu memory USES DavitLower DavitCodegen
              LLVM BitReader FrontendOffloading ipo Linker Object TransformUtils)
target_include_directories(DavitLink PUBLIC $<BUILD_INTERFACE:${Davit_SOURCE_DIR}/lower/include>)
add_dependencies(DavitLink davit-device-runtime)
