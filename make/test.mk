# Runs the suites in tests/.

.PHONY: test suites sanitize sanitize-threads

# Each folder under tests/ that holds C files is one Criterion program, but for these two.
TEST_SOURCES := $(wildcard tests/*/*.c)
SUITES := $(filter-out support fuzz,$(sort $(notdir $(patsubst %/,%,$(dir $(TEST_SOURCES))))))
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

$(filter $(addprefix $(BUILD)/tests/,lsp/% syntax/% words/%),$(TEST_SOURCES:%.c=$(BUILD)/%.o)): $(BUILD)/generated/parser.h

test:
	@scripts/packages install build test
	@$(MAKE) $(MAKE_ALL_OF) suites

suites: $(filter-out test-calibration test-cluster,$(SUITES:%=test-%))

# Without abort_on_error and no-sanitize-recover, Criterion passes a test that has findings.
# Its runner sometimes leaks a block of its own. Stacks of two frames keep that suppression to what it allocates itself.
sanitize:
	@LSAN_OPTIONS=suppressions=$(abspath tests/leaks.supp):print_suppressions=0 \
	    ASAN_OPTIONS=abort_on_error=1:malloc_context_size=2 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 $(MAKE) $(MAKE_ALL_OF) suites \
	    BUILD=$(BUILD)/asan CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

sanitize-threads:
	@$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1 -fsanitize=thread' $(BUILD)/tsan/prob
	scripts/check-threads $(BUILD)/tsan/prob
