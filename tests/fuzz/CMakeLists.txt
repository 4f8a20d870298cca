# docs/limits.md says how to run the fuzzers.

add_library(fuzz-parts STATIC Exercise.cpp Marks.cpp Ops.cpp Tokens.cpp)
davit_configure(fuzz-parts)
target_link_libraries(fuzz-parts PUBLIC Davit)
davit_link_llvm(fuzz-parts BitReader Object)
# Only the library's coverage should guide the search.
target_compile_options(fuzz-parts PRIVATE -O0 -fno-sanitize=all)

function(davit_fuzzer target source)
  add_executable(${target} ${source})
  davit_configure(${target})
  target_link_libraries(${target} PRIVATE fuzz-parts)
  set_target_properties(${target} PROPERTIES DAVIT_LINK_LLVM_DYLIB ON)
endfunction()

davit_fuzzer(fuzz-grow Grow.cpp)
davit_test(fuzz/grow fuzz-grow 0 100)

# scripts/fuzz_marks.py runs this one, since its inputs must be compiled first.
davit_fuzzer(fuzz-marks Lifter.cpp)

foreach(language Dvt Mlir)
  string(TOLOWER fuzz-${language} target)
  davit_fuzzer(${target} Main.cpp)
  target_compile_definitions(${target} PRIVATE DAVIT_FUZZ_LANGUAGE=${language})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
