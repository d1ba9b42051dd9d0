#!/bin/sh
# Usage: dist.sh FOLDER/NAME.tar.gz
# Packs the sources under NAME/. It needs no git, so it also works in an unpacked tarball.
set -eu
name=$(basename "$1" .tar.gz)
mkdir -p "$(dirname "$1")"
tar -czf "$1" --sort=name --owner=0 --group=0 --numeric-owner --transform "s|^|$name/|" \
    --no-wildcards-match-slash --exclude='*.db' --exclude='*.db-*' --exclude='*.so' --exclude=__pycache__ --exclude='*.nsys-rep' \
    --exclude=results/tuning.json --exclude='reports/*.html' \
    Makefile README.md CHANGELOG.md CONTRIBUTING.md LICENSE environment.yml pyproject.toml .ci .clang-format .clang-tidy .gitignore \
    configs docs harness kernels python reports results tests variants
echo "Source tarball: $1"
