# `make bench` runs everything; BENCH='--repeat 5 trees startup' chooses. See docs/performance.md.
.PHONY: bench
bench:
	@$(PACKAGES) install $(BUILD_PACKAGES) bench
	@$(MAKE) $(PARALLEL) all $(NODE_MODULES)
	@python3 -B -m bench.driver --build $(BUILD) $(BENCH)

# `make soak` takes five million samples; SOAK='--samples 50000 trees' chooses. See docs/testing.md.
.PHONY: soak
soak: all
	@python3 -B -m bench.driver.soak --sonde $(BUILD)/sonde $(SOAK)
