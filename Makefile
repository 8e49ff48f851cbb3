BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules -j$(shell nproc)
.DELETE_ON_ERROR:
.SECONDARY:

# Contraction would make the bits of a result depend on the instruction set.
LANGUAGE := -std=c11 -D_GNU_SOURCE -Isrc -I$(BUILD)/generated -pthread -ffp-contract=off -fno-math-errno
WARNINGS := -Wall -Wextra -Werror
LIBRARIES := -lgsl -lgslcblas -lsleef -lsqlite3 -ljansson -lcsv -lm -pthread
COMPILE = $(CC) $(LANGUAGE) $(CFLAGS) -MMD -MP -c $< -o $@

# A *.lanes.c file is compiled once for each instruction set; see src/math/lanes.h.
INSTRUCTION_SETS := portable $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
FLAGS_portable := -DLANES_PORTABLE
FLAGS_avx2 := -DLANES_AVX2 -mavx2 -mfma
FLAGS_avx512 := -DLANES_AVX512 -mavx512f -mavx512dq -mavx512vl -mfma

SOURCES := $(sort $(shell find src -name '*.c'))
LANE_SOURCES := $(filter %.lanes.c,$(SOURCES))
GENERATED := lexer parser modules
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(LANE_SOURCES) src/cli/main.c,$(SOURCES))) \
    $(foreach set,$(INSTRUCTION_SETS),$(LANE_SOURCES:%.lanes.c=$(BUILD)/%.$(set).o)) \
    $(GENERATED:%=$(BUILD)/generated/%.o)

$(BUILD)/prob: $(BUILD)/src/cli/main.o $(BUILD)/libprob.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/libprob.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS)

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE)

$(BUILD)/generated/lexer.c: grammar/lexer.re
	@mkdir -p $(@D)
	re2c -W -Werror -8 --input-encoding utf8 --encoding-policy fail --no-generation-date -i $< -o $@

$(BUILD)/generated/parser.c $(BUILD)/generated/parser.h &: grammar/parser.y
	@mkdir -p $(@D)
	lemon -q -d$(@D) $< && touch $(@D)/parser.h

$(BUILD)/generated/modules.c: scripts/embed-modules stdlib $(wildcard stdlib/*.prob)
	@mkdir -p $(@D)
	$< $(sort $(filter %.prob,$^)) >$@

$(filter $(BUILD)/src/syntax/% $(BUILD)/generated/%,$(OBJECTS)): $(BUILD)/generated/parser.h

define lane_rule
$(BUILD)/%.$(1).o: %.lanes.c
	@mkdir -p $$(@D)
	$$(COMPILE) $(WARNINGS) $(FLAGS_$(1))
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call lane_rule,$(set))))

# Each folder under tests/ that holds C files is one Criterion program: `make test-base` runs one.
SUITES := $(filter-out support,$(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/*.c))))))
define suite_rule
$(BUILD)/tests/$(1)/suite: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/$(1)/*.c tests/support/*.c)) $(BUILD)/libprob.a
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ $(LIBRARIES) -lcriterion -o $$@
.PHONY: test-$(1)
test-$(1): $(BUILD)/tests/$(1)/suite
	PROB=$(abspath $(BUILD)/prob) $$<
endef
$(foreach suite,$(SUITES),$(eval $(call suite_rule,$(suite))))

.PHONY: test clean
test: $(SUITES:%=test-%)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
