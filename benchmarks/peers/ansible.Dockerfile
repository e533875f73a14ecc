ARG BASE
FROM $BASE AS ansible
ARG ANSIBLE
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && rm -r /var/lib/apt/lists/* \
    && python3 -m venv /opt/ansible && /opt/ansible/bin/pip install "ansible-core==$ANSIBLE"

FROM ansible
COPY site.yml /workload/
COPY roles /workload/roles
ARG VARIABLES
RUN LANG=C.UTF-8 ANSIBLE_PIPELINING=1 /opt/ansible/bin/ansible-playbook --connection local --inventory localhost, \
    -e "$VARIABLES" -e ca_bundle=/etc/ca.pem -e ansible_python_interpreter=/usr/bin/python3 /workload/site.yml \
    && rm -r /var/lib/apt/lists/*
