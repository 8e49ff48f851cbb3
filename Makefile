# make            builds build/prob; add V=1 to see the commands
# make demo       fits an example
# make test       runs every suite; `make test-base` runs the one in tests/base
# make test-calibration   checks the methods on simulated data; it is slow, so `make test` leaves it out
# make test-editors       tries editors/ in the real editors; `make editor-words` updates their lists of words
# make sanitize   runs every suite under AddressSanitizer and UndefinedBehaviorSanitizer
# make bench      measures speed and cost against their targets; TOPICS=store picks some, OPTIONS=--help lists more
# make lint       checks format, layering, scripts, Python and clang-tidy; `make format` mends the format
# Only demo and test install missing system packages. The others name them.

BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: test-editors editor-words
.PHONY: demo test suites sanitize lint lint-format lint-layers lint-scripts lint-python lint-prob bench format clean

# Contraction would make the bits of a result depend on the instruction set.
LANGUAGE := -std=c11 -D_GNU_SOURCE -Isrc -I$(BUILD)/generated -pthread -ffp-contract=off -fno-math-errno
WARNINGS := -Wall -Wextra -Werror
# Loading these as shared libraries would slow the start of every command. SLEEF comes only as one.
LIBEDIT ?= -Wl,-Bstatic -ledit -ltinfo -lbsd -lmd -Wl,-Bdynamic
ARCHIVES ?= -Wl,-Bstatic -lgsl -lgslcblas -lsqlite3 -ljansson -lcsv -Wl,-Bdynamic
LIBRARIES := $(ARCHIVES) $(LIBEDIT) -lsleef -lm -pthread

# Starts a recipe: makes the target's folder, and prints a short line in place of the command.
step = $(if $(V),,@printf '%-8s %s\n' $(1) $(or $(2),$@) && )mkdir -p $(@D) &&
COMPILE = $(call step,compile) $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(call step,link) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# A *.lanes.c file is compiled once for each instruction set; see src/math/lanes.h.
INSTRUCTION_SETS := portable $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_portable := -DLANES_PORTABLE
FLAGS_avx2 := -DLANES_AVX2 -mavx2 -mfma
FLAGS_avx512 := -DLANES_AVX512 -mavx512f -mavx512dq -mavx512vl -mfma

C_FILES := $(sort $(shell find src tests -name '*.[ch]'))
SOURCES := $(filter src/%.c,$(C_FILES))
LANE_SOURCES := $(filter %.lanes.c,$(SOURCES))
GENERATED := lexer parser modules
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(LANE_SOURCES) src/cli/main.c,$(SOURCES))) \
    $(foreach set,$(INSTRUCTION_SETS),$(LANE_SOURCES:%.lanes.c=$(BUILD)/%.$(set).o)) \
    $(GENERATED:%=$(BUILD)/generated/%.o)

$(BUILD)/prob: $(BUILD)/src/cli/main.o $(BUILD)/libprob.a
	$(LINK)

$(BUILD)/libprob.a: $(OBJECTS)
	$(call step,archive) rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/%.o: %.c | packages-build
	$(COMPILE) $(WARNINGS)

define lane_rule
$(BUILD)/%.$(1).o: %.lanes.c | packages-build
	$$(COMPILE) $(WARNINGS) $(FLAGS_$(1))
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call lane_rule,$(set))))

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE)

$(BUILD)/generated/lexer.c: grammar/lexer.re | packages-build
	$(call step,re2c) re2c -W -Werror -8 --input-encoding utf8 --encoding-policy fail --no-generation-date -i $< -o $@

# Lemon leaves an unchanged header's time as it was.
$(BUILD)/generated/parser.c $(BUILD)/generated/parser.h &: grammar/parser.y | packages-build
	$(call step,lemon) lemon -q -d$(@D) $< && touch $(@D)/parser.h

$(BUILD)/generated/modules.c: scripts/embed-modules stdlib $(wildcard stdlib/*.prob) | packages-build
	$(call step,embed) $< $(sort $(filter %.prob,$^)) >$@

PACKAGE_CHECKS := $(addprefix packages-,build test lint sanitize bench editors)
.PHONY: $(PACKAGE_CHECKS)
$(PACKAGE_CHECKS): packages-%:
	@scripts/packages check $*

# Each folder under tests/ that holds C files is one Criterion program.
TEST_SOURCES := $(wildcard tests/*/*.c)
SUITES := $(filter-out support,$(sort $(notdir $(patsubst %/,%,$(dir $(TEST_SOURCES))))))
define suite_rule
$(BUILD)/tests/$(1)/suite: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/$(1)/*.c tests/support/*.c)) $(BUILD)/libprob.a
	$$(LINK) -lcriterion
.PHONY: test-$(1)
test-$(1): $(BUILD)/tests/$(1)/suite
	$$(call step,test,tests/$(1)) PROB=$(abspath $(BUILD)/prob) $$< 2>&1
endef
$(foreach suite,$(SUITES),$(eval $(call suite_rule,$(suite))))
$(TEST_SOURCES:%.c=$(BUILD)/%.o): | packages-test

# These suites run the program itself, through $PROB.
$(filter test-calibration test-cli test-plot test-repl test-lsp test-smc test-docs test-language,$(SUITES:%=test-%)): $(BUILD)/prob

# What includes syntax/token.h needs the token numbers before its first compilation.
$(filter $(BUILD)/src/syntax/% $(BUILD)/src/repl/% $(BUILD)/src/lsp/% $(BUILD)/src/workflow/review.o $(BUILD)/src/cli/% $(BUILD)/tests/lsp/% $(BUILD)/generated/% $(BUILD)/tests/syntax/% $(BUILD)/tests/words/%,$(OBJECTS) $(TEST_SOURCES:%.c=$(BUILD)/%.o)): \
    $(BUILD)/generated/parser.h

# A second make starts afresh once packages are in. This one keeps each target's output in one piece.
MAKE_ALL_OF := --output-sync=target --keep-going

demo:
	@scripts/packages install build
	@$(MAKE) $(BUILD)/prob
	$(BUILD)/prob run examples/coin.prob

test:
	@scripts/packages install build test
	@$(MAKE) $(MAKE_ALL_OF) suites

suites: $(filter-out test-calibration,$(SUITES:%=test-%))

# Without abort_on_error and no-sanitize-recover, Criterion passes a test that has findings.
# Its runner sometimes leaks a block of its own. Stacks of two frames keep that suppression to what it allocates itself.
sanitize: packages-sanitize
	@LSAN_OPTIONS=suppressions=$(abspath tests/leaks.supp):print_suppressions=0 \
	    ASAN_OPTIONS=abort_on_error=1:malloc_context_size=2 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 $(MAKE) $(MAKE_ALL_OF) suites \
	    BUILD=$(BUILD)/asan CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

# What Debian lacks, or has only in an old version, comes from conda-forge.
EDITOR_TOOLS ?= $(BUILD)/editor-tools
$(EDITOR_TOOLS)/bin/tree-sitter:
	@command -v micromamba >/dev/null || { echo "The editors' tests need micromamba, which is missing." >&2; exit 1; }
	micromamba create -y -p $(abspath $(EDITOR_TOOLS)) --override-channels -c conda-forge \
	    tree-sitter-cli=0.26.7 nvim=0.12.2 code-server=4.114.0

# ONLY=Emacs picks tests by name.
test-editors: $(BUILD)/prob $(EDITOR_TOOLS)/bin/tree-sitter packages-editors
	$(call step,test,tests/editors) PROB=$(abspath $<) EDITOR_TOOLS=$(abspath $(EDITOR_TOOLS)) \
	    python3 -B -m unittest discover -s tests/editors $(ONLY:%=-k %)

editor-words: $(BUILD)/tests/words/suite
	@PROB_REWRITE=1 $<

bench: $(BUILD)/prob packages-bench
	@python3 -B -m bench --prob $< $(OPTIONS) $(TOPICS)

TIDY_STAMPS := $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

lint: packages-build packages-test packages-lint
	@$(MAKE) $(MAKE_ALL_OF) -s lint-format lint-layers lint-scripts lint-python lint-prob $(TIDY_STAMPS)

lint-format:
	clang-format --dry-run --Werror $(C_FILES) editors/tree-sitter/src/scanner.c

lint-layers:
	scripts/check-layers

lint-scripts:
	shellcheck .ci/run $(shell grep -rlE '^#!/.*\<(ba)?sh$$' scripts)

lint-python:
	ruff check --quiet bench tests/editors
	ruff format --quiet --diff bench tests/editors
	mypy --no-error-summary bench

lint-prob: $(BUILD)/prob
	$< fmt --check examples stdlib

$(BUILD)/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES)) $(BUILD)/generated/parser.h
	$(call step,tidy,$<) clang-tidy --quiet $< -- $(LANGUAGE) $(CPPFLAGS) -fno-caret-diagnostics \
	    $(if $(filter %.lanes.c,$<),$(FLAGS_portable)) && touch $@

format: packages-lint $(BUILD)/prob
	@$(BUILD)/prob fmt examples stdlib
	@clang-format -i $(C_FILES) editors/tree-sitter/src/scanner.c
	@ruff format --quiet bench tests/editors

clean:
	rm -rf $(BUILD)

-include $(shell find $(addprefix $(BUILD)/,src tests generated) -name '*.d' 2>/dev/null)
