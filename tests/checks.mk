# Tests and linters. Included by the Makefile.

.PHONY: test test-unit test-cli lint format

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

test: test-unit test-cli ## run the unit tests and the command-line tests

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-cli: $(BUILD)/tbench
	TBENCH=$(abspath $<) bats tests/cli

$(UNIT_TESTS): %: %.o $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

C_FILES = $(shell find $(wildcard cli harness variants tests examples) -name '*.[ch]')
TIDY_FILES = $(filter %.c,$(C_FILES))
TIDY_ISA = $(word 2,$(ISAS) portable)

lint: $(TIDY_FILES:%=$(BUILD)/tidy/%.ok) ## run clang-format, clang-tidy, shellcheck and mypy
	clang-format --dry-run --Werror $(C_FILES)

$(BUILD)/tidy/%.ok: % $(filter %.h,$(C_FILES)) .clang-tidy | $(EMBEDDED) $(VERSION_HEADER)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) -Ivariants \
	    $(if $(filter $(SIMD_SOURCES),$<),$(call isa_flags,$(TIDY_ISA)))
	@touch $@

format: ## apply clang-format
	clang-format -i $(C_FILES)

-include $(UNIT_TESTS:=.d)
