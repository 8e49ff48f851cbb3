# Runs the suites with another compiler, and as on a CPU without AVX2.

.PHONY: test-clang test-portable

test-clang: packages-clang
	@$(MAKE) $(MAKE_ALL_OF) suites BUILD=$(BUILD)/clang CC=$(CLANG)

# The C library picks its own mathematical functions by the CPU too.
test-portable:
	@PROB_KERNELS=portable GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F $(MAKE) $(MAKE_ALL_OF) suites
