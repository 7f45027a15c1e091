# `make install`, `make uninstall`, `make dist` and `make deb`. See docs/install.md.
.PHONY: install uninstall installables dist deb test-install

VERSION := $(shell sed -n 's/^.define SONDE_VERSION "\(.*\)"/\1/p' vm/base/version.h)

PREFIX ?= /usr/local
# Only some shells expand the tilde of PREFIX=~/.local, and a folder named ~ is a trap.
ifneq ($(filter ~ ~/%,$(firstword $(PREFIX))),)
  override PREFIX := $(HOME)$(patsubst ~%,%,$(PREFIX))
endif
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/sonde

# Any .mk file that the Makefile includes before this one adds to what is installed with
#   INSTALLED += HOW:SOURCE:FOLDER:NAME
# HOW is a mode, or `link` for a symbolic link to SOURCE. FOLDER is the name of a variable, so that
# its value may contain spaces. NAME is a path within that folder.
INSTALLED += 755:$(BUILD)/sonde:BINDIR:sonde
INSTALLED += 644:$(BUILD)/sonde.1:MANDIR:man1/sonde.1
INSTALLED += 644:packaging/sonde.bash:DATADIR:bash-completion/completions/sonde
INSTALLED += 644:editors/geiser-sonde.el:DATADIR:emacs/site-lisp/geiser-sonde.el
DOCUMENTS := README.md CHANGELOG.md COPYING $(wildcard docs/*.* docs/internals/*.* examples/*.*)
INSTALLED += $(foreach file,$(DOCUMENTS),644:$(file):DOCDIR:$(file))

# The manual is made by running Sonde, so a cross build names one that runs here.
NATIVE_SONDE ?= $(BUILD)/sonde
$(BUILD)/sonde.1: packaging/manual.sh $(NATIVE_SONDE)
	@echo 'write $@'
	@packaging/manual.sh $(NATIVE_SONDE) >$@

field = $(word $1,$(subst :, ,$2))
quoted = '$(subst ','\'',$1)'
destination = $(call quoted,$(DESTDIR)$($(call field,3,$1))/$(call field,4,$1))
is_link = $(filter link:%,$1)

define install_one
@$(if $(call is_link,$1),ln -sfn,install -D -m $(call field,1,$1)) $(call field,2,$1) $(call destination,$1)

endef

installables: $(foreach entry,$(filter-out link:%,$(INSTALLED)),$(call field,2,$(entry)))

install: installables
	@echo install in $(call quoted,$(DESTDIR)$(PREFIX))
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))

# Of the folders, only Sonde's own go, and only if they are empty.
uninstall:
	@echo uninstall from $(call quoted,$(DESTDIR)$(PREFIX))
	@rm -f $(foreach entry,$(INSTALLED),$(call destination,$(entry)))
	@for folder in docs/internals docs examples ''; do \
	  rmdir $(call quoted,$(DESTDIR)$(DOCDIR))/$$folder 2>/dev/null || true; \
	done

# The files that git tracks, as they are now. The same files and commit give the same bytes.
TARBALL := $(BUILD)/sonde-$(VERSION).tar.gz
dist:
	@test -e .git || { echo 'make dist needs a git clone, to know which files belong' >&2; exit 1; }
	@mkdir -p $(BUILD)
	@git ls-files -z >$(BUILD)/dist-files
	@tar --create --file $(TARBALL) --use-compress-program 'gzip -9n' \
	  --transform 's|^|sonde-$(VERSION)/|S' --owner=0 --group=0 --numeric-owner --mode=go=u,go-w \
	  --mtime=@$$(git log -1 --format=%ct) --null --files-from $(BUILD)/dist-files
	@echo 'wrote $(TARBALL)'

deb:
	@$(PACKAGES) install $(BUILD_PACKAGES) deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) $(PARALLEL) install DESTDIR=$(BUILD)/deb/debian/sonde PREFIX=/usr \
	  LIBDIR=/usr/lib/$$(dpkg-architecture --query DEB_HOST_MULTIARCH)
	@packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

# It builds a copy of the sources, and so is no part of `make test`.
test-install:
	@$(PACKAGES) install $(BUILD_PACKAGES) deb install
	@python3 -B -m unittest tests.install.installing
