kl_sources(sources .)
kl_add_test(kl-builtins-tests SOURCES ${sources} DEPENDS kernel-lab-cpu
            LIBRARIES kl-test-direct kl-cpu-builtins mpfr gmp PRECOMPILE <random> <cmath>)
