# `make test-races` runs the sampler under ThreadSanitizer. See docs/testing.md.
.PHONY: test-races

# Only these are compiled again: they hold the ticks, and all that VMs on two threads share.
WATCHED_SOURCES := tests/races/ticks.c profiler/sampler/ticker.c profiler/sampler/ticks.c profiler/sampler/recorder.c \
  embed/host_resources.c
WATCHED_OBJECTS := $(WATCHED_SOURCES:%.c=$(BUILD)/races/%.o)
WRAPPED := ticks_record ticker_start ticker_stop __tsan_atomic_signal_fence

$(WATCHED_OBJECTS): $(BUILD)/races/%.o: %.c $(BUILD)/flags | $(PROTO_HEADERS)
	@echo 'compile $< for ThreadSanitizer'
	@mkdir -p $(@D)
	@$(COMPILE) -fsanitize=thread -MMD -MP -c -o $@ $<

$(BUILD)/races/ticks: $(WATCHED_OBJECTS) \
  $(filter-out $(WATCHED_SOURCES:%.c=$(BUILD)/%.o),$(LIBRARY_OBJECTS))
	@echo 'link $@'
	@$(LINK) -fsanitize=thread $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBRARIES)

# The sanitizer cannot start where the kernel spreads addresses widely.
test-races: $(BUILD)/races/ticks
	@TSAN_OPTIONS=halt_on_error=1 setarch --addr-no-randomize $<

-include $(WATCHED_OBJECTS:.o=.d)
