kl_sources(sources .)
kl_add_test(pass-tests SOURCES ${sources} LIBRARIES kl-cpu-compiler
            PRECOMPILE <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
# Some of LLVM's objects have no type information for UBSan to check.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_options(pass-tests PRIVATE -fno-sanitize=vptr)
endif()
