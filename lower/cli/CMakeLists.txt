list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
add_custom_command(OUTPUT Options.inc DEPENDS Options.td
                   COMMAND llvm-tblgen -gen-opt-parser-defs ${includes}
                           ${CMAKE_CURRENT_SOURCE_DIR}/Options.td -o Options.inc)
add_custom_target(davit-options DEPENDS Options.inc)
add_dependencies(davit-generated davit-options)

# The mends of HLFIR need flang to be run again, so only the command has them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${Davit_SOURCE_DIR}/ir/import/flang/hlfir/*.cpp)
add_executable(davit ${sources})
davit_configure(davit)
add_dependencies(davit davit-options DavitSimt)
target_link_libraries(davit PRIVATE Davit -Wl,--gc-sections)
davit_export(davit Command)
set_target_properties(davit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
davit_link_llvm(davit Option AsmParser BitReader BitWriter Object)
set_source_files_properties(Options.cpp PROPERTIES COMPILE_DEFINITIONS
                            DAVIT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(Offload.cpp PROPERTIES COMPILE_DEFINITIONS
                            DAVIT_BOOST_CONTEXT="${DAVIT_BOOST_CONTEXT}")
set_source_files_properties(Toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "DAVIT_LLVM_PREFIX=\"${LLVM_INSTALL_PREFIX}\";DAVIT_BIN_TO_LIB=\"${DAVIT_BIN_TO_LIB}\"")

# With static LLVM the command starts sooner and takes less memory; with libLLVM it links sooner.
if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
  set_target_properties(davit PROPERTIES DAVIT_LINK_LLVM_DYLIB ON)
endif()

# Boost's header for Graphviz also holds a reader, which needs both.
set_source_files_properties(Explain.cpp PROPERTIES COMPILE_OPTIONS "-frtti;-fexceptions")
