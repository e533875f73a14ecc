# The stage `dev` has the packages of that image but for Bazel. The stage `jax` serves the other rows.
ARG BASE
FROM $BASE AS dev
RUN apt-get update && apt-get install --yes --no-install-recommends \
    bash-completion ca-certificates ccache cmake curl g++ gcc gdb git less make nano ninja-build openssh-client patch \
    pkg-config unzip xz-utils zip python3-dev python3-venv && rm -r /var/lib/apt/lists/*
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install setuptools wheel
RUN apt-get update && apt-get install --yes --no-install-recommends \
    clang-17 lld-17 llvm-17 libclang-rt-17-dev libomp-17-dev libc++-17-dev libc++abi-17-dev clang-format-17 \
    clang-tidy-17 clangd-17 && rm -r /var/lib/apt/lists/*

FROM $BASE AS jax
ARG APT_PACKAGES
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv $APT_PACKAGES && rm -r /var/lib/apt/lists/*
ARG PIP_PACKAGES
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install $PIP_PACKAGES
