# Every target needs Go, and test, lint, generate and those for TypeScript also Node 20. jepsen, k8s-test and
# test-browser say what else they need, and test-race needs a C compiler.
export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
LINT := bin/golangci-lint

INSTALL_DIR = $(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin)

SDK := sdk/typescript
SDK_INSTALLED := $(SDK)/node_modules/.package-lock.json
SDK_TOOLS := $(SDK)/node_modules/.bin
CONSOLE := internal/console

.PHONY: test-typescript test-browser lint-typescript pack-typescript bench-client-typescript example-todo example-game
.PHONY: console example-go test-client-module bench-client-go
.PHONY: dist test-manual vet-platforms
.PHONY: build run install test test-large test-race jepsen lint generate bench image k8s-test

build:
	go build -o bin/synod ./cmd/node

run: build
	bin/synod dev

# `go install` would name the binary after its folder, and so shadow Node.js.
install:
	go build -o "$(INSTALL_DIR)/synod$(shell go env GOEXE)" ./cmd/node

# PLATFORMS narrows it, as in PLATFORMS=linux/amd64,darwin/arm64.
dist:
	rm -rf dist
	go -C deploy run ./archives -o ../dist $(if $(PLATFORMS),-platforms $(PLATFORMS))

test:
	go test ./...
	$(MAKE) test-typescript

# It runs the README's and the tutorial's commands in a copy of the checkout. It needs Node 20, git,
# bash and curl, and npm's registry for what is not in npm's cache.
test-manual:
	go test -tags manual -count 1 ./tests/manual

vet-platforms:
	GOOS=darwin GOARCH=arm64 go vet -trimpath ./...
	GOOS=windows GOARCH=amd64 go vet -trimpath ./...

# It takes minutes and about 15 GB in the temporary folder, and needs Linux.
test-large:
	go test -tags large -count 1 -v -timeout 1h ./tests/large

test-race:
	CGO_ENABLED=1 go test -race ./client/... ./internal/... ./protocol/...

# It needs Linux, root, iproute2 and nftables. JEPSEN holds more flags; -h lists them.
jepsen: build
	go run ./jepsen-lite -mode processes -time 3m $(JEPSEN)

lint: $(LINT) lint-typescript
	$(LINT) run ./...
	cd bench && ../$(LINT) run --config ../.golangci.yml ./...
	cd deploy && ../$(LINT) run --config ../.golangci.yml ./...

$(LINT):
	CGO_ENABLED= GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

generate: console
	go generate ./...

# The bundle is committed, so that a build needs only Go.
console: $(SDK_INSTALLED)
	$(SDK_TOOLS)/esbuild $(CONSOLE)/web/main.tsx $(CONSOLE)/web/style/main.css --bundle --minify --format=esm \
		--line-limit=200 --log-level=warning --entry-names=console_gen --outdir=$(CONSOLE)/static

# BENCH holds the benchmark's own flags; `make bench BENCH=-h` lists them.
bench: build
	cd bench && go run . -synod ../bin/synod $(BENCH)

ARCH = amd64,arm64

# An OCI archive, which skopeo can push. It needs no Docker engine.
image:
	go -C deploy run ./image -arch $(ARCH) -o ../bin/synod-image.tar

# It needs Linux, root, iproute2, curl and micromamba. K8S_TEST holds flags for go test.
k8s-test:
	deploy/rehearsal/run $(K8S_TEST)

example-go: build
	@examples/go/run.sh

# It builds a module elsewhere against the last commit, fetched by git.
test-client-module:
	go test -tags outside -count 1 -run AnotherModule ./client

bench-client-go:
	go test -run '^$$' -bench 'Drain|FirstSync' -benchtime 3x ./client
	go test -run '^$$' -bench Cost -benchtime 1000x ./client

$(SDK_INSTALLED): $(SDK)/package-lock.json
	cd $(SDK) && npm ci --ignore-scripts --no-audit --no-fund

test-typescript: build $(SDK_INSTALLED)
	cd $(SDK) && npm test

# It needs Chromium on PATH, or its path in CHROMIUM.
test-browser: build $(SDK_INSTALLED)
	cd $(SDK) && npm run test:browser

lint-typescript: $(SDK_INSTALLED)
	$(SDK_TOOLS)/biome check --error-on-warnings
	$(SDK_TOOLS)/tsc -p $(SDK) --noEmit
	$(SDK_TOOLS)/tsc -p examples
	$(SDK_TOOLS)/tsc -p $(CONSOLE)/web

pack-typescript: $(SDK_INSTALLED)
	mkdir -p bin
	cd $(SDK) && npm pack --silent --pack-destination ../../bin

bench-client-typescript: build $(SDK_INSTALLED)
	cd $(SDK) && npm run --silent build && node bench/main.mjs

# PORT moves the page. The nodes take the three ports after it.
example-todo example-game: example-%: build $(SDK_INSTALLED)
	@exec node examples/backend/run.mjs $* $(PORT)
