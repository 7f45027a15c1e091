# `make install` and `make uninstall`. See docs/install.md.
.PHONY: install uninstall installables

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

# Any .mk file that the Makefile includes before this one adds to what is installed with
#   INSTALLED += HOW:SOURCE:FOLDER:NAME
# HOW is a mode, or `link` for a symbolic link to SOURCE. FOLDER is the name of a variable, so that
# its value may contain spaces. NAME is a path within that folder.
INSTALLED += 755:$(BUILD)/sonde:BINDIR:sonde

field = $(word $1,$(subst :, ,$2))
quoted = '$(subst ','\'',$1)'
destination = $(call quoted,$(DESTDIR)$($(call field,3,$1))/$(call field,4,$1))
is_link = $(filter link:%,$1)

define install_one
$(if $(call is_link,$1),ln -sfn,install -D -m $(call field,1,$1)) $(call field,2,$1) $(call destination,$1)

endef

installables: $(foreach entry,$(filter-out link:%,$(INSTALLED)),$(call field,2,$(entry)))

install: installables
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))

uninstall:
	rm -f $(foreach entry,$(INSTALLED),$(call destination,$(entry)))
