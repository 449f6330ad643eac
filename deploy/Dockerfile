# From the project's root: docker build -f deploy/Dockerfile -t mazeway-server:0.1.0 .
# The server will not start until it is told who may call:
#   docker run -p 50051:50051 -v "$PWD/token:/token:ro" -e MAZEWAY_TOKEN_FILE=/token mazeway-server:0.1.0
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --no-default-features --features server --root /usr/local

FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/mazeway-server /usr/local/bin/
# The drain and its last second end before `docker stop` kills, at 10 s.
ENV MAZEWAY_LISTEN=0.0.0.0:50051 \
    MAZEWAY_LOG_FORMAT=json \
    MAZEWAY_DRAIN_DELAY=2s \
    MAZEWAY_DRAIN_TIME=6s
USER 65534:65534
EXPOSE 50051
ENTRYPOINT ["mazeway-server"]
