# make            builds build/prob; add V=1 to see the commands
# make demo       fits an example
# make install    installs under PREFIX, by default /usr/local, and `make uninstall` removes it; see docs/install.md
# make dist       packs the sources as a tarball; `make deb` packs the program for Debian or Ubuntu
# make test       runs every suite; `make test-base` runs the one in tests/base
# make test-calibration   checks the methods on simulated data; it is slow, so `make test` leaves it out
# make test-editors       tries editors/ in the real editors; `make editor-words` updates their lists of words
# make test-install       tries the installation, the tarball, the package and the completions
# make test-portable      runs the suites with the kernels for any CPU; `make test-clang` runs them built by clang
# make mpi        adds what runs under mpirun; `make test-cluster` tests it, and needs MPI as `make test` does not
# make sanitize   runs every suite under AddressSanitizer and UndefinedBehaviorSanitizer
# make sanitize-threads   runs each path that has threads under ThreadSanitizer
# make fuzz       fuzzes each reader of input for ten minutes; ONLY=parser picks some, FUZZ_SECONDS=60 is shorter
# make bench      measures speed and cost against their targets; TOPICS=store picks some, OPTIONS=--help lists more
# make lint       checks format, layering, scripts, Python and clang-tidy; `make format` mends the format
# Only demo and test install missing system packages. The others name them.

BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo bench clean FORCE

# Starts a recipe: makes the target's folder, and prints a short line in place of the command.
step = $(if $(V),,@printf '%-8s %s\n' $(1) $(or $(2),$@) && )mkdir -p $(@D) &&

# A second make starts afresh once packages are in. This one keeps each target's output in one piece.
MAKE_ALL_OF := --output-sync=target --keep-going

# All that `make install` needs, so that it builds nothing as root.
all: $(BUILD)/prob $(BUILD)/describe

# packages-lint fails, with their names, if packages that scripts/packages lists for lint are missing.
packages-%: FORCE
	@scripts/packages check $*

# One job to a file. The others use what these two define.
FIRST := make/build.mk make/test.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard make/*.mk)))

demo:
	@scripts/packages install build
	@$(MAKE) $(BUILD)/prob
	$(BUILD)/prob run examples/coin.prob

bench: $(BUILD)/prob packages-bench
	@python3 -B -m bench --prob $< $(OPTIONS) $(TOPICS)

clean:
	rm -rf $(BUILD)
