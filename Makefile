# Short names for the usual jobs. Each installs the Debian packages that it lacks, then runs plain CMake.
#
#   make demo      build, and run the main job on a small sample
#   make test      build and run all tests
#   make bench     measure beside the peers; ROWS=text selects rows by name
#   make lint      formatters and linters
#   make install   into PREFIX
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: all configure demo test bench lint install clean
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) -j $(JOBS)

configure:
	@scripts/setup.sh build
	cmake -S . -B $(BUILD) --log-level=WARNING $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja) $(CMAKE_FLAGS)

demo: configure
	cmake --build $(BUILD) -j $(JOBS) --target tierfold_product
	@scripts/demo.sh $(BUILD)/bin/tierfold

test:
	@scripts/setup.sh build test
	@scripts/mpi.sh
	@$(MAKE) --no-print-directory all
	@scripts/python.sh $(BUILD) --install
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

bench:
	@scripts/setup.sh bench
	@bench/gpu/fetch_cub.sh $(BUILD)
	@scripts/mpi.sh
	@$(MAKE) --no-print-directory configure
	@scripts/python.sh $(BUILD) --install
	cmake --build $(BUILD) -j $(JOBS) --target tierfold_product bench_programs
	@bench/run.sh $(BUILD) "$(ROWS)"

lint:
	@scripts/setup.sh build lint
	scripts/lint.sh $(BUILD)-lint

install: configure
	cmake --build $(BUILD) -j $(JOBS) --target tierfold_product
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD) $(BUILD)-lint
