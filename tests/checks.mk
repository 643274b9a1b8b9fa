# Tests, linters and measurements of the method. Included by the Makefile.

.PHONY: test test-unit test-cli test-tests sanitize sanitize-threads lint format fuzz noise \
        precision tuner false-blame compare-gate compare-scale history-power

CHECK_PACKAGES := libcmocka-dev bats parallel git jq procps locales groff-base \
                  python3-numpy python3-scipy python3-matplotlib python3-jsonschema \
                  libbenchmark-tools openmpi-bin pocl-opencl-icd libclblast-dev \
                  g++ gfortran clang libomp-dev libclang-rt-dev clang-format clang-tidy shellcheck mypy \
                  $(if $(filter x86_64,$(ARCH)),qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
# Installed where the system has them. Debian 13 has no oclgrind, so its tests are skipped there.
SCARCE_PACKAGES := oclgrind

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

TEST_JOBS ?= 2
SANITIZED_TAGS ?= !large

test: test-cli ## run the unit tests and the command-line tests

test-unit: $(UNIT_TESTS) $(BUILD)/tbench
	@set -e; for test in $(UNIT_TESTS); do $$test; done

test-cli: test-unit
	TBENCH=$(abspath $(BUILD)/tbench) bats --timing --print-output-on-failure tests/cli \
	    $(if $(SANITIZED),--filter-tags '$(SANITIZED_TAGS)') \
	    $(if $(filter-out 1,$(TEST_JOBS)),--jobs $(TEST_JOBS) --no-parallelize-within-files)

test-tests: ## check that every command-line test fails when tbench does nothing
	tests/can_fail.sh

$(UNIT_TESTS): %: %.o $(CORE_OBJECTS)
	$(call brief,LINK $@)$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

# Instrumented loops cannot be vectorised, whatever their pragmas ask. Generated code has no
# signature for the check of function types to read.
SANITIZERS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all -Wno-pass-failed \
              -DTBENCH_COMPACT

# Before clang 17, ASan misreads a library's thread-local block that starts 16 bytes into a page, and
# the leak check then crashes (google/sanitizers, issue 1322). Leaks are found without that hook too.
sanitize fuzz: export ASAN_OPTIONS := malloc_fill_byte=255:intercept_tls_get_addr=0

sanitize: ## run the same tests, built by clang with ASan and UBSan
	SANITIZED=1 LSAN_OPTIONS=suppressions=$(abspath tests/leaks.txt):print_suppressions=0 \
	    $(MAKE) test CC=clang BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)'

THREADED_TESTS := $(addprefix $(BUILD)/threads/tests/unit/,gemm gemm_epilogue gemm_reading strassen qmatmul rows machine)

# gcc, because clang's ThreadSanitizer overlooks vectors of more than 16 bytes.
sanitize-threads: ## run the threaded unit tests, built by gcc with ThreadSanitizer
	$(MAKE) $(THREADED_TESTS) CC=gcc BUILD=$(BUILD)/threads \
	    CFLAGS='-O1 -g1 -fsanitize=thread -DTBENCH_COMPACT'
	@set -e; for test in $(THREADED_TESTS); do TSAN_OPTIONS=halt_on_error=1 $$test; done

FUZZ_SECONDS ?= 120

fuzz: $(BUILD)/tbench ## fuzz each parser, or those in PARSERS, for FUZZ_SECONDS
	$(MAKE) $(BUILD)/fuzz/parsers CC=clang BUILD=$(BUILD)/fuzz \
	    CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'
	tests/fuzz/run.sh $(BUILD)/fuzz/parsers $< $(FUZZ_SECONDS) $(PARSERS)

$(BUILD)/parsers: $(BUILD)/tests/fuzz/parsers.o \
                  $(filter $(addprefix $(BUILD)/harness/,base/% problem/% ops/% report/% check/judge.o),$(CORE_OBJECTS))
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

noise: $(BUILD)/tbench ## measure how small a difference shows on this machine
	tests/measure/noise.sh $<

precision: $(BUILD)/tbench ## measure what --precision 1% gives, on short calls and on long ones
	tests/measure/precision.sh $< 20 --size 256 --threads 1 --budget 6s
	tests/measure/precision.sh $< 10 --size 640x640x12800 --budget 50s

tuner: $(BUILD)/tbench ## measure the tuner against an exhaustive search and a random one
	tests/measure/tuner.sh $<

false-blame: $(BUILD)/tbench ## count the right kernels that are blamed on a busy machine
	tests/measure/false_blame.sh $<

compare-gate: $(BUILD)/tbench ## measure how often compare --fail-slower trips, rightly and wrongly
	tests/measure/compare_gate.sh $(abspath $<)

compare-scale: $(BUILD)/tbench ## measure compare on 100 reports of 1,000 results
	tests/measure/compare_scale.sh $(abspath $<)

history-power: $(BUILD)/tbench ## measure how often history finds a step, and invents one
	python3 tests/measure/history_power.py $<

C_FILES = $(shell find cli harness variants tests examples -name '*.[ch]' -not -path 'tests/frozen/*')
TIDY_FILES = $(filter %.c,$(C_FILES))
# At its default of 225,000 nodes a function, the analyser alone takes ten minutes on a slow machine.
ANALYSER_EFFORT := -Xclang -analyzer-config -Xclang max-nodes=20000
TIDY_ISA = $(word 2,$(ISAS) portable)

lint: $(TIDY_FILES:%=$(BUILD)/tidy/%.ok) ## check the layers, and run clang-format, clang-tidy, shellcheck and mypy
	tests/layers.sh
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -s bash .ci/* $(shell find tests results -name '*.sh' -o -name '*.bats' -o -name '*.bash')
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy \
	    $(wildcard examples/*.py tests/measure/*.py)

$(BUILD)/tidy/%.ok: % $(filter %.h,$(C_FILES)) .clang-tidy | $(EMBEDDED) $(VERSION_HEADER)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) -Ivariants $(ANALYSER_EFFORT) \
	    $(if $(filter $(SIMD_SOURCES),$<),$(call isa_flags,$(TIDY_ISA))) >$@ 2>&1 || { cat $@; false; }

format: ## apply clang-format
	clang-format -i $(C_FILES)

-include $(UNIT_TESTS:=.d)
