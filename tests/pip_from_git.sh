#!/bin/sh
# Installs the committed sources with pip from a git URL into a new environment, deletes them, and
# runs the Python package's tests there. It builds everything again, so it takes some minutes.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone -q . "$scratch/source"
cp -R python/tests "$scratch/tests"
"${PYTHON:-python3}" -m venv "$scratch/environment"
export PATH="$scratch/environment/bin:$PATH" GPUTUNE_CACHE="$scratch/cache"
cd "$scratch"
pip install -q "git+file://$scratch/source" pytest scipy pandas
rm -rf source
gputune --version
pytest -q tests
