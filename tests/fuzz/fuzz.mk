# Fuzzing; see docs/testing.md. The targets link with the program's own objects: under libFuzzer's
# main for `make fuzz`, and under a plain one that replays the corpus in every build.

FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
  -fsanitize-coverage-ignorelist=tests/fuzz/unwatched.txt

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
MUTATOR_SOURCES := $(wildcard tests/fuzz/mutators/*.c)
FUZZ_OBJECTS = $(filter-out %/replay.o $(BUILD)/repl/cli/main.o,$(FUZZ_SOURCES:%.c=$(BUILD)/%.o) $(OBJECTS))
FUZZ_WRAPPED = $(shell sed -n 's/^WRAP(\(.*\));/\1/p' $(FUZZ_SOURCES) tests/fuzz/*.h)
FUZZ_LINK = $(LINK) $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBRARIES)

FUZZ_RUNS := $(FUZZ_TARGETS:%=fuzz/%)
.PHONY: fuzz $(FUZZ_RUNS)

fuzz:
	@CC=clang tools/packages.sh install $(BUILD_PACKAGES) fuzz
	@$(MAKE) $(PARALLEL) --keep-going BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' $(FUZZ_RUNS)

$(FUZZ_RUNS): fuzz/%: $(BUILD)/sonde $(BUILD)/tests/fuzz/fuzzer
	@python3 -B -m tests.fuzz $(BUILD) $* $(FUZZ_SECONDS)

programs: $(BUILD)/tests/fuzz/replay

$(BUILD)/tests/fuzz/replay: $(BUILD)/tests/fuzz/replay.o $(FUZZ_OBJECTS)
	@echo 'link $@'
	@$(FUZZ_LINK)

$(BUILD)/tests/fuzz/fuzzer: $(MUTATOR_SOURCES:%.c=$(BUILD)/%.o) $(FUZZ_OBJECTS)
	@echo 'link $@'
	@$(FUZZ_LINK) -fsanitize=fuzzer

-include $(patsubst %.c,$(BUILD)/%.d,$(FUZZ_SOURCES) $(MUTATOR_SOURCES))
