# The common tasks, each with its own set-up. Meson does the building: see docs/install.md.
BUILD ?= build
OPTIONS ?=
PREFIX ?= /usr/local
FULL_OPTIONS = -Drust=true $$(scripts/toolchains options)
CONFIGURE = scripts/configure $(BUILD) -Dnative=false
PYTEST = VMAFX_BUILD=$(BUILD) .venv/bin/pytest -q -n auto --dist worksteal

ifeq ($(shell uname),Darwin)
PYTEST += tests/golden # the others examine Linux's libraries, signals and limits too
endif

# Paths go through the environment, so that any character in them is safe.
export REF DIS

.PHONY: all run test full test-full lint installable install package portable windows \
  test-windows macos clean

all:
	@scripts/setup build
	@$(CONFIGURE) $(OPTIONS)
	@ninja -C $(BUILD) programs

# A first build has only the kernels that this machine can run; any other target adds the rest.
run:
	@scripts/setup run
	@if [ -e $(BUILD)/build.ninja ] && [ "$$(grep -so 'native=[a-z]*' $(BUILD)/configured | tail -1)" != native=true ]; \
	then native=false; else native=true; fi; scripts/configure $(BUILD) -Dnative=$$native $(OPTIONS)
	@ninja -C $(BUILD) programs
ifeq ($(REF)$(DIS),)
	@scripts/sample-pair $(BUILD)/sample
	$(BUILD)/vmaf -r $(BUILD)/sample/ref.y4m -d $(BUILD)/sample/dis.mp4 $(ARGS)
else
	@test -n "$$REF" -a -n "$$DIS" || { echo "give both REF=... and DIS=..., or neither" >&2; exit 1; }
	@$(BUILD)/vmaf -r "$$REF" -d "$$DIS" $(ARGS)
endif

test:
	@scripts/setup test
	@$(CONFIGURE) $(OPTIONS)
	@ninja -C $(BUILD)
	meson test -C $(BUILD) --print-errorlogs --no-suite full
	$(PYTEST) -m 'not full'

full:
	@scripts/setup full
	@$(CONFIGURE) $(FULL_OPTIONS) $(OPTIONS)
	@ninja -C $(BUILD)

test-full: full
	meson test -C $(BUILD) --print-errorlogs $(ARGS)
	$(PYTEST)

lint: full
	@scripts/setup lint
	scripts/lint $(BUILD)

installable:
	@scripts/setup run
	@$(CONFIGURE) $(OPTIONS) --prefix="$(PREFIX)"
	@ninja -C $(BUILD)

install: installable
	meson install -C $(BUILD) --no-rebuild

package: installable
	packaging/make-package $(BUILD) dist
	@if [ "$$(uname -m)" = x86_64 ] && (command -v micromamba || command -v mamba || command -v conda) >/dev/null; \
	then $(MAKE) --no-print-directory portable; \
	else echo "no tarball for any Linux: it needs x86-64, and micromamba or conda" >&2; fi

portable:
	@scripts/setup portable
	packaging/make-portable linux dist $(OPTIONS)

windows:
	@scripts/setup portable windows
	packaging/make-portable windows dist $(OPTIONS)

# These two leave FFmpeg's libraries unbuilt.
test-windows:
	@scripts/setup windows wine
	@scripts/cross-build windows $(OPTIONS)
	meson test -C build-windows-tests --no-rebuild --print-errorlogs --no-suite full $(ARGS)

macos:
	@scripts/setup macos
	@scripts/cross-build macos $(OPTIONS)

clean:
	rm -rf $(BUILD) build-linux build-windows build-windows-tests build-macos-tests dist
