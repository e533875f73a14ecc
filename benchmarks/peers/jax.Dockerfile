ARG BASE
FROM $BASE AS venv
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && rm -r /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv

FROM venv AS pip
ARG PIP_PACKAGES
RUN --mount=type=cache,target=/root/.cache/pip env -u PIP_NO_CACHE_DIR /opt/venv/bin/pip install $PIP_PACKAGES

# As uv does by default, it compiles no bytecode.
FROM venv AS uv
COPY uv /usr/local/bin/
ARG PIP_PACKAGES
RUN --mount=type=cache,target=/root/.cache/uv uv pip install --config-file /etc/uv.toml --cert /etc/ca.pem \
    --link-mode copy --python /opt/venv $PIP_PACKAGES
