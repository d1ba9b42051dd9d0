# The Python package's wheel. Its tests install that, so they run what users get.

PYTHON_TOOLS := build/python/tools

$(PYTHON_TOOLS)/bin/pytest:
	python3 -m venv $(PYTHON_TOOLS) && $(PYTHON_TOOLS)/bin/pip install -q --disable-pip-version-check \
	    hatchling patchelf numpy scipy pandas pytest

# The build hook runs make, which with PREBUILT only checks that the program is there.
build/python/wheel.stamp: build/gputune build/lib/libgputune_python.so pyproject.toml harness/make/bundle.sh \
                          $(wildcard python/*.py python/gputune/*) | $(PYTHON_TOOLS)/bin/pytest
	$(call quietly,WHEEL) rm -f build/python/*.whl && PREBUILT=1 MAKEFLAGS= PATH="$(abspath $(PYTHON_TOOLS))/bin:$$PATH" \
	    hatchling build -t wheel -d build/python >/dev/null && touch $@

.PHONY: wheel
wheel: build/python/wheel.stamp

# Python cannot load a sanitized library, and with DEPS nothing is installed.
tests: $(if $(SANITIZE)$(DEPS),,wheel)
