# `make run` and `make test` are all that a fresh machine needs: see docs/contributing.md.

BIN := $(or $(CARGO_TARGET_DIR),target)
SETUP := sh scripts/setup.sh
TOOLS := sh scripts/with-tools.sh
# Belay's terminals inherit its environment, and a make inside one must not take itself for part of this one.
CLEAN := env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u MAKE_TERMOUT -u MAKE_TERMERR
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname -s))
UI := ui/dist/index.html

.PHONY: run test test-agents lint types bench fuzz warnings release
.NOTPARALLEL:

ifneq ($(HAS_DISPLAY),)
run: release
	$(CLEAN) "$(BIN)/release/belay-desktop"
else
run:
	@echo "There is no display, so this builds the command line alone and plays the demo here."
	@$(SETUP) engine
	$(TOOLS) cargo build --locked --release --package belay
	$(CLEAN) "$(BIN)/release/belay" demo
endif

# Each cargo command here selects the whole workspace, so that dependencies are built with one set of features.
test:
	@$(SETUP) engine window lint test
	@$(MAKE) --no-print-directory lint
	$(TOOLS) npm test
	$(TOOLS) cargo build --locked --workspace --all-targets
	$(TOOLS) cargo test --locked --workspace --no-fail-fast
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) npm run test:window

# Downloads the real agents, so it is no part of `test`. ONLY="claude codex" chooses some.
test-agents:
	@$(SETUP) engine window test agents
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) cargo build --locked --workspace
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) node tests/agents/main.js $(ONLY)

lint:
	@$(SETUP) engine window lint
	$(TOOLS) cargo fmt --all --check
	$(TOOLS) npm run lint
	$(TOOLS) npm run typecheck
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) cargo clippy --locked --workspace --all-targets -- -D warnings

types:
	@$(SETUP) engine
	UPDATE_TYPES=1 $(TOOLS) cargo test --locked --package belay-protocol --test typescript

# With BELAY_BIN_DIR, it measures the programs in that folder and builds nothing.
bench: $(if $(BELAY_BIN_DIR),,release)
	@$(SETUP) window test bench
	BELAY_BIN_DIR="$(or $(BELAY_BIN_DIR),$(BIN)/release)" $(TOOLS) node tests/bench/main.js $(ONLY)

# ONLY="json csv" chooses some formats.
fuzz:
	@$(SETUP) engine
	$(TOOLS) sh scripts/fuzz.sh $(ONLY)

# Downloads published packages, and scores the damage warnings on them.
warnings:
	@$(SETUP) engine window warnings
	$(TOOLS) cargo build --locked --workspace
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) node tests/warnings/main.js $(ONLY)

release:
	@$(SETUP) engine window
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) cargo build --locked --release --workspace

# The window embeds the page, so rebuilding the page needlessly would rebuild the window too.
$(UI): package-lock.json $(shell find ui/* assets/icon assets/fonts \( -name dist -o -name node_modules \) -prune -o -print)
	$(TOOLS) npm run build
