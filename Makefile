# `make` builds build/tbench; `make help` lists the other targets.

VERSION := 1.1.0
BUILD ?= build
CFLAGS ?= -O3 -g
PREFIX ?= /usr/local
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))

# Every core builds, unless -j says otherwise.
MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
GOALS ?= $(MAKECMDGOALS)

# Several goals are made one after another: `make deps run` must install before it builds, and no
# benchmark may run beside another. The rest of this file is for one goal.
ifneq ($(and $(filter 0,$(MAKELEVEL)),$(word 2,$(MAKECMDGOALS))),)
.PHONY: $(MAKECMDGOALS) in-turn
$(MAKECMDGOALS): in-turn
	@:
in-turn:
	@for goal in $(GOALS); do $(MAKE) $$goal GOALS='$(GOALS)' || exit; done
else

# $(call brief,TEXT) goes before a command, to be shown in its place unless V=1.
brief = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $(1)';))

# -std=c11 alone would forbid fused multiply-adds.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=fast -fopenmp -pthread -I. -I$(BUILD)/embedded
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(if $(WERROR),-Werror)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBRARIES := -lcjson -lhwloc $(if $(filter x86_64,$(ARCH)),-lcpuid) -ldl -lm
EXPORTS := -Wl,--dynamic-list=harness/load/exports.list
LINK = $(CC) -fopenmp -pthread $(CFLAGS) $(LDFLAGS) $(EXPORTS)

# The binary is built for the baseline CPU, but for SIMD_SOURCES: those are compiled once for
# each instruction set, with SIMD_ISA naming it, and chosen among at run time.
ISAS_x86_64 := avx2 avx512
ISAS_aarch64 := neon
ISAS := portable $(ISAS_$(ARCH))
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl \
                    -mprefer-vector-width=512
isa_flags = -DSIMD_ISA=$(1) -DSIMD_ISA_$(1) $(ISA_FLAGS_$(1))

SIMD_SOURCES := $(wildcard variants/*/vector/*.c) harness/machine/probes.c
CORE_SOURCES := $(filter-out $(SIMD_SOURCES),$(sort $(shell find harness variants -name '*.c')))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/%.o) \
                $(foreach isa,$(ISAS),$(SIMD_SOURCES:%.c=$(BUILD)/%.$(isa).o))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/*.c))
EMBEDDED := $(addprefix $(BUILD)/embedded/,header.inc suites.inc gpu_kernels.inc steps.inc templates.inc)
VERSION_HEADER := $(BUILD)/embedded/version.inc

.DELETE_ON_ERROR:
.PHONY: all run deps install uninstall dist clean help always

all: $(BUILD)/tbench ## build build/tbench

run: $(BUILD)/tbench ## build, then run the matmul ladder
	$(BUILD)/tbench matmul

$(BUILD)/tbench: $(CLI_OBJECTS) $(CORE_OBJECTS)
	$(call brief,LINK $@)$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c | $(EMBEDDED) $(VERSION_HEADER)
	@mkdir -p $(@D)
	$(call brief,CC   $<)$(COMPILE) -c -o $@ $<

# This step of the ladder shows unrolling alone.
$(BUILD)/variants/matmul/unroll.o: COMPILE += -fno-tree-vectorize -fno-tree-slp-vectorize

define isa_rule
$(BUILD)/%.$(1).o: %.c
	@mkdir -p $$(@D)
	$$(call brief,CC   $$< for $(1))$$(COMPILE) $$(call isa_flags,$(1)) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

# Files that travel inside the binary, as rows of {"name", text} for an array's initialiser.
EMBEDDED_NAME = $${file\#\#*/}
$(BUILD)/embedded/steps.inc: EMBEDDED_NAME = $$file
$(BUILD)/embedded/header.inc: variants/tbench.h
$(BUILD)/embedded/suites.inc: $(wildcard configs/*.json)
$(BUILD)/embedded/gpu_kernels.inc: $(wildcard variants/gpu/kernels/*)
$(BUILD)/embedded/steps.inc: $(filter-out variants/gpu/% variants/peers/%,$(shell grep -rl --include='*.c' TB_REGISTER variants))
$(BUILD)/embedded/templates.inc: $(wildcard examples/templates/*.c)
$(EMBEDDED):
	@mkdir -p $(@D)
	@for file in $(sort $^); do \
	    echo "{\"$(EMBEDDED_NAME)\", (const char[]){"; \
	    od -An -v -to1 "$$file" | sed "s/ \([0-7]*\)/'\\\\\1',/g"; \
	    echo '0}},'; \
	done >$@

# Rewritten only when it would differ, so that it causes no needless build.
$(VERSION_HEADER): always
	@mkdir -p $(@D)
	@printf '#define BUILD_%s "%s"\n' VERSION '$(VERSION)' CFLAGS '$(subst ",,$(CFLAGS))' \
	    COMMIT "$$(git describe --always --dirty --exclude '*' 2>/dev/null)" \
	    COMPILER "$$($(CC) --version | head -n 1)" >$@.$$$$; \
	cmp -s $@.$$$$ $@ && rm $@.$$$$ || mv $@.$$$$ $@

# Packages of Debian and Ubuntu. The peers are optional, and `make deps run` leaves out the tests'.
BUILD_PACKAGES := gcc libc6-dev libcjson-dev libhwloc-dev libdlpack-dev \
                  $(if $(filter x86_64,$(ARCH)),libcpuid-dev)
PEER_PACKAGES := libopenblas-dev libblis-dev libdnnl-dev
ONLY_BUILDS := $(if $(filter-out deps all run install dist,$(GOALS)),,$(word 2,$(GOALS)))
PACKAGES = $(BUILD_PACKAGES) $(PEER_PACKAGES) $(if $(ONLY_BUILDS),,$(CHECK_PACKAGES))
AVAILABLE = $(if $(ONLY_BUILDS),,$$(apt-cache show $(SCARCE_PACKAGES) 2>/dev/null | sed -n 's/^Package: //p'))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

deps: ## install the packages that the other targets need
	@if ! command -v apt-get >/dev/null; then \
	    echo "There is no apt-get here. Install what your system calls these, then leave out 'deps':"; \
	    echo "  to build: $(strip $(BUILD_PACKAGES)) (and OpenMP)"; \
	    echo "  to race against (optional): $(PEER_PACKAGES)"; \
	    echo "  to test and lint: $(CHECK_PACKAGES) $(SCARCE_PACKAGES)"; \
	    exit 1; \
	fi
	@if [ "$$(dpkg-query -Wf '$${Status}\n' $(PACKAGES) $(AVAILABLE) 2>&1 | sort -u)" != 'install ok installed' ]; then \
	    echo "Installing $(strip $(PACKAGES))"; \
	    $(APT) update && $(APT) install -y --no-install-recommends $(PACKAGES) $(AVAILABLE); \
	fi

INSTALLED := bin/tbench include/tbench.h share/man/man1/tbench.1 \
             share/bash-completion/completions/tbench

# $(call install_into,ROOT,BINARY)
define install_into
	for file in $(INSTALLED); do install -d "$(1)/$${file%/*}" || exit; done
	install -m 755 $(2) "$(1)/bin/tbench"
	install -m 644 variants/tbench.h "$(1)/include/tbench.h"
	umask 022 && $(2) manual >"$(1)/share/man/man1/tbench.1"
	umask 022 && $(2) completion >"$(1)/share/bash-completion/completions/tbench"
endef

install: $(BUILD)/tbench ## install under DESTDIR and PREFIX
	$(call install_into,$(DESTDIR)$(PREFIX),$<)

uninstall: ## undo install
	for file in $(INSTALLED); do rm -f "$(DESTDIR)$(PREFIX)/$$file"; done

# The C library stays the target machine's own, since its BLAS and GPU drivers are built on that.
DIST := tbench-$(VERSION)-$(ARCH)
dist: $(CLI_OBJECTS) $(CORE_OBJECTS) ## pack the binary with the libraries that it needs
	rm -rf $(BUILD)/$(DIST)
	mkdir -p $(BUILD)/$(DIST)/lib
	$(LINK) -s -Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN/../lib' -o $(BUILD)/portable $^ $(LIBRARIES)
	$(call install_into,$(BUILD)/$(DIST),$(BUILD)/portable)
	ldd $(BUILD)/portable | sed -En '/lib(c|m|dl|rt|pthread)\.so/d; s/.* => (.*) \(.*/\1/p' | \
	    xargs cp -L -t $(BUILD)/$(DIST)/lib
	cp -r README.md docs examples $(BUILD)/$(DIST)
	tar -czf $(BUILD)/$(DIST).tar.gz --owner=0 --group=0 -C $(BUILD) $(DIST)

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16

include tests/checks.mk
include results/bench.mk
-include $(CORE_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)

endif
