# The driver as applications see it, through the ICD loader.
kl_sources(sources .)
kl_add_test(kl-api-tests SOURCES ${sources} LIBRARIES OpenCL kl-test-direct ${KL_SPIRV_TOOLS} DEPENDS kernel-lab-cpu)
