# Any Debian-based image with Python 3.11 or later will do.
ARG BASE=python:3.12.11-slim-bookworm

FROM $BASE AS build
RUN python3 -m venv /opt/rca
COPY . /src
RUN /opt/rca/bin/pip install --no-cache-dir /src

FROM $BASE AS runtime
COPY --from=build /opt/rca /opt/rca
RUN groupadd --gid 10001 rca \
    && useradd --uid 10001 --gid rca --no-create-home --home-dir /var/lib/rca rca \
    && install -d -o rca -g rca /var/lib/rca /var/cache/rca
ENV PATH=/opt/rca/bin:$PATH \
    RCA_DATA_DIR=/var/lib/rca \
    RCA_CACHE_DIR=/var/cache/rca \
    XDG_CACHE_HOME=/var/cache/rca
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/rca
EXPOSE 8080
ENTRYPOINT ["rca"]
CMD ["worker"]

# `--target trial` adds Temporal's own program, 600 MB, for running with no Temporal cluster.
FROM runtime AS trial
USER 0
RUN mv "$(XDG_CACHE_HOME=/fetched python -c \
        'from rca.runs.embedded import find_program; print(find_program())')" /usr/local/bin/ \
    && rm -r /fetched
USER 10001:10001

FROM runtime
