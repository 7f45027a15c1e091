# libsonde: the objects of the program, with embed/ in place of its command line. The rest of repl/
# serves clients that attach. See docs/embedding.md.
.PHONY: library

# The number changes only if a host that was built against an earlier library would stop working.
SONAME := libsonde.so.1
LIBRARY_SOURCES := $(sort $(wildcard embed/*.c))
LIBRARY_OBJECTS = $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) \
  $(filter-out $(addsuffix /%,$(addprefix $(BUILD)/repl/,cli editor share)),$(OBJECTS))

all: library
library: $(BUILD)/libsonde.so

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) embed/exports.map
	@echo 'link $@'
	@$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=embed/exports.map -o $@ \
	  $(filter %.o,$^) $(filter-out $(shell pkg-config --libs-only-l readline),$(LIBRARIES))

$(BUILD)/libsonde.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# pkg-config takes a backslash before a space or a quote.
pkg_config_path = $(shell printf %s $(call quoted,$1) | sed 's/[ "'\''\\]/\\&/g')

PKG_CONFIG_FILE ?= $(BUILD)/sonde.pc
$(PKG_CONFIG_FILE): FORCE
	@mkdir -p $(@D)
	@printf '%s\n' >$@.$$$$ \
	  $(call quoted,libdir=$(call pkg_config_path,$(LIBDIR))) \
	  $(call quoted,includedir=$(call pkg_config_path,$(INCLUDEDIR))) '' \
	  'Name: Sonde' \
	  'Description: A Scheme virtual machine with hooks and a profiler' \
	  'Version: $(VERSION)' \
	  'Cflags: -I$${includedir}' \
	  'Libs: -L$${libdir} -lsonde' && mv -f $@.$$$$ $@

INSTALLED += 644:$(BUILD)/$(SONAME):LIBDIR:$(SONAME) link:$(SONAME):LIBDIR:libsonde.so \
  644:embed/sonde.h:INCLUDEDIR:sonde.h 644:$(PKG_CONFIG_FILE):LIBDIR:pkgconfig/sonde.pc

-include $(LIBRARY_SOURCES:%.c=$(BUILD)/%.d)
