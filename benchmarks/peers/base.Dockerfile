# The host's certificates and pip index, which rolecast lends to its steps. It is built before the clock starts.
ARG BASE
FROM $BASE
COPY ca.pem pip.conf uv.toml /etc/
RUN echo 'Acquire::https::CAInfo "/etc/ca.pem";' > /etc/apt/apt.conf.d/certificates
ENV PIP_CERT=/etc/ca.pem PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 DEBIAN_FRONTEND=noninteractive
