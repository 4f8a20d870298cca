# The mock CUDA driver, which docs/testing.md describes. Test programs load it, so it is never
# sanitized.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mock-cuda SHARED ${sources})
set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${Davit_BINARY_DIR}/mock)
target_compile_features(mock-cuda PRIVATE cxx_std_20)
target_compile_options(mock-cuda PRIVATE -O0 -Wall -Wextra $<$<BOOL:${DAVIT_WERROR}>:-Werror>)
target_include_directories(mock-cuda PRIVATE ${Davit_SOURCE_DIR})
