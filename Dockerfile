FROM python:3.12.11-slim-bookworm AS build
RUN python -m venv /opt/rca
COPY . /src
RUN /opt/rca/bin/pip install --no-cache-dir /src

FROM python:3.12.11-slim-bookworm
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
