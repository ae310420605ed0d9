# `make run` and `make test` are all that a fresh machine needs: see docs/development/contributing.md.

BIN := $(or $(CARGO_TARGET_DIR),target)
SETUP := sh scripts/setup.sh
TOOLS := sh scripts/with-tools.sh
# Belay's terminals inherit its environment, and a make inside one must not take itself for part of this one.
CLEAN := env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u MAKE_TERMOUT -u MAKE_TERMERR
IS_MAC := $(filter Darwin,$(shell uname -s))
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(IS_MAC)
# Most tests spend their time waiting for a process.
TEST_THREADS ?= $(shell expr 2 \* $$(getconf _NPROCESSORS_ONLN))
UI := ui/dist/index.html
TREE := $(BIN)/package/tree
PREFIX ?= $(HOME)/.local

.PHONY: run check test test-portable test-agents test-installed lint types bench soak fuzz warnings overview scores pictures
.PHONY: release bare-window tree package install uninstall deny check-macos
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
check:
	@$(SETUP) engine window lint test
	@$(MAKE) --no-print-directory lint
	$(TOOLS) npm test
	$(TOOLS) cargo test --locked --workspace --no-fail-fast -- --test-threads=$(TEST_THREADS)

test: check
	$(TOOLS) cargo build --locked --workspace
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) npm run test:window

# For macOS, which has no WebDriver for the window, nor the GNU tools that the command line's tests use.
test-portable: lint
	$(TOOLS) npm test
	$(TOOLS) cargo test --locked --workspace --exclude belay --no-fail-fast

# Tries the installed .deb, as a user who is not root.
test-installed:
	@$(SETUP) window test keychain
	BELAY_BIN_DIR=/usr/bin $(TOOLS) node --test --test-reporter=spec tests/installed/*.test.js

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
	$(TOOLS) cargo clippy --locked --workspace --all-targets --all-features -- -D warnings

types:
	@$(SETUP) engine
	UPDATE_TYPES=1 $(TOOLS) cargo test --locked --package belay-protocol --test typescript

# With BELAY_BIN_DIR, it measures the programs in that folder and builds nothing.
bench: $(if $(BELAY_BIN_DIR),,bare-window)
	@$(SETUP) window test bench readers $(if $(filter linux,$(or $(ONLY),linux)),linux)
	BELAY_BIN_DIR="$(or $(BELAY_BIN_DIR),$(BIN)/release)" $(TOOLS) node tests/bench/main.js $(ONLY)

# MINUTES=3 shortens it, and SEED=2 gives the agents other work.
soak: $(if $(BELAY_BIN_DIR),,release)
	@$(SETUP) window test bench
	BELAY_BIN_DIR="$(or $(BELAY_BIN_DIR),$(BIN)/release)" $(TOOLS) node tests/soak/main.js

# ONLY="json csv" chooses some formats.
fuzz:
	@$(SETUP) engine
	$(TOOLS) sh scripts/fuzz.sh $(ONLY)

# Downloads published packages, and scores the damage warnings on them.
warnings:
	@$(SETUP) engine window warnings
	$(TOOLS) cargo build --locked --workspace
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) node tests/warnings/main.js $(ONLY)

# Downloads published packages, and scores the overview's groups and flags on them. PLANTS=500 shortens it.
overview:
	@$(SETUP) engine window overview
	$(TOOLS) node tests/overview/changes.js
	$(TOOLS) node tests/overview/flags.js
	$(TOOLS) cargo test --locked --release --package belay-code --no-fail-fast -- --ignored --nocapture

# Holds what Belay reads against other programs, on the public suites in BELAY_CORPUS. ONLY="xlsx pdf" chooses some.
scores:
	@$(SETUP) engine window readers scores
	$(TOOLS) cargo build --locked --workspace
	.tools/readers/bin/python tests/formats/score.py "$(BIN)/debug/belay" "$(BELAY_CORPUS)" $(ONLY)

# Remakes the manual's pictures from the real window.
pictures:
	@$(SETUP) engine window test
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) cargo build --locked --workspace
	BELAY_BIN_DIR="$(BIN)/debug" $(TOOLS) node scripts/pictures.js

release:
	@$(SETUP) engine window
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) cargo build --locked --release --workspace

# What `bench` measures the window against.
bare-window: release
	$(TOOLS) cargo build --locked --release --workspace --features belay-desktop/bare-window --bin bare-window

tree: release
	$(TOOLS) sh packaging/lay-out.sh "$(BIN)/release" "$(TREE)"

package:
	@$(SETUP) package
	@$(MAKE) --no-print-directory tree
	sh packaging/$(if $(IS_MAC),app,deb).sh "$(TREE)" "$(BIN)/package"

install: tree
	@sh packaging/install.sh "$(PREFIX)" "$(TREE)"

uninstall:
	@sh packaging/install.sh "$(PREFIX)"

deny:
	@$(SETUP) engine
	$(TOOLS) cargo deny --version > /dev/null 2>&1 || $(TOOLS) cargo install --locked --root .tools/cargo cargo-deny
	$(TOOLS) cargo deny --locked --workspace check licenses sources

check-macos:
	@$(SETUP) engine window lint
	@$(MAKE) --no-print-directory --silent $(UI)
	$(TOOLS) sh scripts/check-macos.sh

# The window embeds the page, so rebuilding the page needlessly would rebuild the window too.
$(UI): package-lock.json $(shell find ui/* assets/icon assets/fonts \( -name dist -o -name node_modules \) -prune -o -print)
	$(TOOLS) npm run build
