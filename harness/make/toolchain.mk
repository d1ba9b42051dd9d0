# Finds the CUDA Toolkit, the GPUs to build for, and the libraries under DEPS.

ifeq ($(CUDA_HOME),)
CUDA_HOME := $(patsubst %/bin/nvcc,%,$(firstword $(realpath $(shell command -v nvcc) /usr/local/cuda/bin/nvcc)))
endif
NVCC := $(CUDA_HOME)/bin/nvcc
ifeq ($(wildcard $(NVCC)),)
$(error The CUDA Toolkit was not found: put its nvcc on PATH, or set CUDA_HOME to the folder that holds bin/nvcc)
endif

# The GPUs present, or else two common ones. The last also gets PTX, which later cards can run.
ifeq ($(CUDA_ARCH),)
CUDA_ARCH := $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null \
                          | grep -E '^[0-9]+\.[0-9]+$$' | tr -d . | sort -nu),80 90)
endif
comma := ,
ARCHS := $(patsubst sm_%,%,$(subst $(comma), ,$(CUDA_ARCH)))
GENCODE := $(foreach arch,$(ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
           -gencode=arch=compute_$(lastword $(ARCHS)),code=compute_$(lastword $(ARCHS))

PREFIXES := $(if $(DEPS),$(abspath $(DEPS) $(DEPS)/usr))
under = $(wildcard $(foreach prefix,$(PREFIXES),$(addprefix $(prefix)/,$(1))))
INCLUDE_DIRS := $(filter-out /usr/include,$(CUDA_HOME)/include) \
                $(call under,include include/*-linux-gnu include/*-linux-gnu/openblas-*)
LIBRARY_DIRS := $(firstword $(wildcard $(CUDA_HOME)/lib64 $(CUDA_HOME)/lib)) \
                $(call under,lib lib64 lib/*-linux-gnu lib/*-linux-gnu/openblas-*)
SHARE := $(patsubst %/javascript/chart.js/chart.min.js,%,\
           $(firstword $(call under,share/javascript/chart.js/chart.min.js) /usr/share/javascript/chart.js/chart.min.js))
