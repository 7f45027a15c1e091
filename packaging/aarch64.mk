# `make test-aarch64` cross-builds the interpreter and runs its tests under qemu-user.
.PHONY: test-aarch64

CROSS := $(abspath $(BUILD))/aarch64
SYSROOT := $(CROSS)/sysroot
CROSS_CC := aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)
# The sweep of the built-ins forks a thousand times, which takes the emulator minutes.
CROSS_RUNNER := python3 -B -m tests.runner --build $(CROSS)/emulated --jit no --timeout 3600

$(SYSROOT)/unpacked: packaging/sysroot.sh packages.txt
	@echo 'unpack the arm64 libraries into $(SYSROOT)'
	@packaging/sysroot.sh arm64 $(SYSROOT)
	@touch $@

# The runner sees a build folder of scripts, each of which starts a program in the emulator.
EMULATED := $(addprefix $(CROSS)/emulated/,sonde $(UNIT_SOURCES:.c=))
$(EMULATED): $(CROSS)/emulated/%:
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nexec qemu-aarch64 -L %s -0 "$$0" %s "$$@"\n' $(SYSROOT) $(CROSS)/$* >$@
	@chmod +x $@

test-aarch64: $(EMULATED)
	@$(PACKAGES) install build aarch64
	@$(MAKE) $(SYSROOT)/unpacked
	@PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
	  $(MAKE) $(PARALLEL) programs BUILD=$(BUILD)/aarch64 CC='$(CROSS_CC)' JIT=no
ifdef TESTS
	@$(CROSS_RUNNER) $(TESTS)
else
	@$(CROSS_RUNNER) --kinds scm,repl --modes default
	@$(CROSS_RUNNER) --kinds py tests/hooks/ tests/trace/ tests/profile/
	@$(CROSS_RUNNER) --kinds c
endif
