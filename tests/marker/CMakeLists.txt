# docs/testing.md says how the tests run programs as marks.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dvt-to-marks ${sources})
davit_configure(dvt-to-marks)
set_target_properties(dvt-to-marks PROPERTIES DAVIT_LINK_LLVM_DYLIB ON)
target_link_libraries(dvt-to-marks PRIVATE Davit)
target_compile_options(dvt-to-marks PRIVATE -O0)
