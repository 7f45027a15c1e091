# make         builds build/sonde and libsonde; it installs nothing, and names missing packages
# make demo    traces and profiles two examples
# make test    runs the tests, or those whose names contain a word of TESTS
# make install installs under PREFIX; docs/install.md has uninstall, dist and deb
# make lint    checks formatting and runs the linters
# make bench   times Sonde beside Guile and Chez
# make format  formats the C sources
#
# demo, test, lint and bench first install the packages that they miss, and say so.
# BUILD=DIR builds elsewhere. JIT=no builds the interpreter alone, as on CPUs other than x86-64.
# ASSERT=yes checks the VM's invariants as it runs.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all programs demo test test-coverage lint format clean FORCE
MAKEFLAGS += --no-print-directory

BUILD ?= build
CFLAGS ?= -O2 -g
JIT ?= $(if $(filter x86_64,$(shell uname -m)),yes,no)

LAYERS := $(wildcard vm hooks profiler repl)
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
PKG_CONFIG_NAMES := readline gmp libffi libprotobuf-c zlib jansson
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD) -Wall -Wextra -fno-strict-aliasing \
  -fPIC -fvisibility=hidden \
  $(shell pkg-config --cflags $(PKG_CONFIG_NAMES) 2>/dev/null)
LIBRARIES := $(shell pkg-config --libs $(PKG_CONFIG_NAMES) 2>/dev/null) -lunistring -lm
BUILD_PACKAGES := build

ifeq ($(ASSERT),yes)
  PROJECT_FLAGS += -DSONDE_ASSERT
endif

ifeq ($(JIT),yes)
  PROJECT_FLAGS += -DSONDE_JIT
  LIBRARIES += -lZydis
  BUILD_PACKAGES += jit
else
  SOURCES := $(filter-out vm/jit/%,$(SOURCES))
endif

PROTOS := $(sort $(shell find $(LAYERS) -name '*.proto'))
PROTO_HEADERS := $(PROTOS:%.proto=$(BUILD)/%.pb-c.h)
PROTO_OBJECTS := $(PROTO_HEADERS:.h=.o)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(PROTO_OBJECTS)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
PACKAGES = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' tools/packages.sh
# A make that starts after installation sees the new packages. It uses every core unless told.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

-include vm/scheme/embed.mk
-include profiler/viewer/embed.mk
-include bench/bench.mk
-include embed/library.mk
-include tests/races/races.mk
-include packaging/aarch64.mk
-include tests/fuzz/fuzz.mk
# Last, since the others add to what it installs.
-include packaging/install.mk

# Building.

all: $(BUILD)/sonde
programs: all $(UNIT_TESTS)

# Built-ins register through a linker section, so objects are linked directly: an archive would
# drop those that nothing names.
$(BUILD)/sonde: $(OBJECTS)
	@echo 'link $@'
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(UNIT_TESTS): %: %.o $(LIBRARY_OBJECTS)
	@echo 'link $@'
	@$(LINK) -o $@ $^ $(LIBRARIES) $(shell pkg-config --libs cmocka 2>/dev/null)

$(BUILD)/%.o: %.c $(BUILD)/flags | $(PROTO_HEADERS)
	@echo 'compile $<'
	@mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/%.pb-c.c $(BUILD)/%.pb-c.h: %.proto | $(BUILD)/flags
	@echo 'generate from $<'
	@protoc-c --c_out=$(BUILD) $<

$(PROTO_OBJECTS): %.o: %.c $(BUILD)/flags
	@$(COMPILE) -c -o $@ $<

# This file changes when the flags do, so that objects of two configurations are never mixed.
$(BUILD)/flags: FORCE
	@$(PACKAGES) check $(BUILD_PACKAGES)
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS)' >$@

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)

clean:
	rm -rf $(BUILD)

# Running.

# Only tests and linters need these; see tests/package.json.
NODE_MODULES := tests/node_modules/.package-lock.json
$(NODE_MODULES): tests/package-lock.json
	cd tests && npm ci --no-audit --no-fund --ignore-scripts

demo:
	@$(PACKAGES) install $(BUILD_PACKAGES) run
	@$(MAKE) $(PARALLEL) all
	@tools/demo.sh $(BUILD)/sonde

test:
	@$(PACKAGES) install $(BUILD_PACKAGES) run test
	@$(MAKE) $(PARALLEL) programs $(NODE_MODULES)
	@python3 -B -m tests.runner --build $(BUILD) --jit $(JIT) $(TESTS)

COUNTED := $(BUILD)/counted
test-coverage:
	@$(PACKAGES) install $(BUILD_PACKAGES) run test
	@mkdir -p $(COUNTED)
	@gcc -fPIC -c -o $(COUNTED)/counting.o tests/runner/counting.c
	@find $(COUNTED) -name '*.gcda' -delete
	@$(MAKE) test BUILD=$(COUNTED) CC=gcc CFLAGS='-Og --coverage' LDFLAGS=$(COUNTED)/counting.o; \
	  status=$$?; tools/lines_run.sh $(COUNTED) $(LAYERS) embed && exit $$status

# Checking the sources.

C_FILES = $(shell find $(LAYERS) embed examples tests -not -path '*/node_modules/*' -name '*.[ch]')
PYTHON_FILES = $(shell find $(wildcard bench tests tools) -not -path '*/node_modules/*' \
  -name '*.py')
TYPED_PYTHON_FILES = $(filter-out tests/%,$(PYTHON_FILES)) $(wildcard tests/runner/*.py)
TIDY_TARGETS := $(addprefix tidy/,$(SOURCES) $(LIBRARY_SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES) \
  $(MUTATOR_SOURCES))
.PHONY: $(TIDY_TARGETS) tidy lint-headers lint-javascript lint-lisp

lint:
	@$(PACKAGES) install $(BUILD_PACKAGES) run test lint
	@echo 'clang-format'
	@clang-format --dry-run --Werror $(C_FILES)
	python3 tools/layers.py
	flake8 --max-line-length 100 $(PYTHON_FILES)
	mypy --strict --explicit-package-bases --cache-dir $(BUILD)/mypy $(TYPED_PYTHON_FILES)
	shellcheck .ci/run $(wildcard bench/*.sh packaging/*sh profiler/viewer/*.sh tools/*.sh)
	@$(MAKE) lint-headers lint-javascript lint-lisp
	@$(MAKE) $(PARALLEL) --keep-going --output-sync tidy

# No name may mean two things, so all the headers must compile together.
lint-headers: $(PROTO_HEADERS)
	@echo 'all headers together'
	@printf '#include "%s"\n' $(filter-out tests/% examples/%,$(filter %.h,$(C_FILES))) | \
	  $(COMPILE) -Werror -fsyntax-only -x c -

lint-javascript: $(NODE_MODULES)
	tests/node_modules/.bin/eslint --config tests/eslint.config.js --max-warnings 0 .
	tests/node_modules/.bin/tsc --project profiler/viewer

lint-lisp:
	emacs --batch -l tools/lint.el $(wildcard editors/*.el)

# `make tidy/repl/cli/main.c` checks one file.
tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%: $(PROTO_HEADERS)
	@echo 'clang-tidy $*'
	@clang-tidy --quiet $* -- $(PROJECT_FLAGS) $(CPPFLAGS) -fno-caret-diagnostics

format:
	@clang-format -i $(C_FILES)
