# Builds the modules and style sheets of the page into the binary, as bundle.sh joins them.
PAGE_FILES := $(sort $(wildcard profiler/viewer/page/*))

# The folder is a prerequisite so that a file that goes is noticed.
$(BUILD)/page_head.html: profiler/viewer/bundle.sh profiler/viewer/page/. $(PAGE_FILES)
	@echo 'bundle the page'
	@mkdir -p $(@D)
	@profiler/viewer/bundle.sh >$@

$(BUILD)/page_head.o: profiler/viewer/page_head.S $(BUILD)/page_head.html $(BUILD)/flags
	@$(COMPILE) -DPAGE_HEAD='"$(BUILD)/page_head.html"' -c -o $@ $<

OBJECTS += $(BUILD)/page_head.o
