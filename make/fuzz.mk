# Fuzzes what reads input. Each tests/fuzz/NAME.fuzz.c is one harness.

.PHONY: fuzz fuzzers test-fuzz

FUZZERS := $(patsubst tests/fuzz/%.fuzz.c,%,$(wildcard tests/fuzz/*.fuzz.c))
ONLY_FUZZERS := $(or $(ONLY),$(FUZZERS))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(abspath $(BUILD)/fuzz)
HARNESS := $(BUILD)/tests/fuzz/%.fuzz.o $(BUILD)/tests/fuzz/harness.o $(BUILD)/tests/fuzz/damage.o
CONFINED := -Wl,--wrap=buffer_read_file,--wrap=fts_open

$(filter $(BUILD)/tests/fuzz/%,$(TEST_SOURCES:%.c=$(BUILD)/%.o)): $(BUILD)/generated/parser.h

$(BUILD)/%.fuzzer: $(HARNESS) $(BUILD)/libprob.a
	$(call step,link) $(CC) $(CFLAGS) -fsanitize=fuzzer $(CONFINED) $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -o $@
$(patsubst %,$(BUILD)/%.fuzzer,parser walker server): $(BUILD)/tests/fuzz/mutate.o

FUZZ_CHECKS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

fuzzers: packages-fuzz
	@$(MAKE) $(ONLY_FUZZERS:%=$(BUILD)/fuzz/%.fuzzer) BUILD=$(BUILD)/fuzz CC=$(CLANG) \
	    CFLAGS='-O1 -g1 -fno-omit-frame-pointer -DLIMIT_DIVISOR=4000 $(FUZZ_CHECKS)'

# One at a time, up to the first finding. A harness works in a scratch folder, where it writes words.dict.
fuzz: fuzzers
	@set -e; for name in $(ONLY_FUZZERS); do \
	    scripts/fuzz-seeds $$name $(FUZZ_BUILD)/seeds/$$name; \
	    mkdir -p $(FUZZ_BUILD)/corpus/$$name; \
	    UBSAN_OPTIONS=print_stacktrace=1 $(FUZZ_BUILD)/$$name.fuzzer -dict=words.dict -max_len=4096 -timeout=20 \
	        -max_total_time=$(FUZZ_SECONDS) -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$$name- $(OPTIONS) \
	        $(FUZZ_BUILD)/corpus/$$name $(FUZZ_BUILD)/seeds/$$name; \
	done

# Among the suites, each harness runs on its seeds alone. That needs no libFuzzer.
$(BUILD)/tests/fuzz/%.replay: $(HARNESS) $(BUILD)/tests/fuzz/replay.o $(BUILD)/libprob.a
	$(LINK) $(CONFINED)

test-fuzz-%: $(BUILD)/tests/fuzz/%.replay FORCE
	$(call step,test,tests/fuzz/$*) scripts/fuzz-seeds $* $<.seeds && $< $(abspath $<.seeds)/*

test-fuzz: $(FUZZERS:%=test-fuzz-%) $(BUILD)/tests/fuzz/mutate.o
suites: test-fuzz
