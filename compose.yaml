# Settings go in a file named .env beside this one. docs/operations.md lists them.
name: voiceproof

x-voiceproof: &voiceproof
  build: .
  image: voiceproof
  pull_policy: build
  init: true
  restart: unless-stopped
  stop_grace_period: 2m
  env_file: .env
  environment: &settings
    DATABASE_URL: postgres://voiceproof:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}@postgres/voiceproof
    REDIS_URL: redis://valkey
    VOICEPROOF_SECRET_KEY: ${VOICEPROOF_SECRET_KEY:?Put VOICEPROOF_SECRET_KEY in .env}
  volumes: [data:/data]
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_started}

services:
  web:
    <<: *voiceproof
    command: [serve, --host, 0.0.0.0, --no-worker]
    # For a proxy on this host, which adds TLS. Its requests come from Docker's own network.
    environment:
      <<: *settings
      VOICEPROOF_PROXIES: ${VOICEPROOF_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 1m

  worker:
    <<: *voiceproof
    command: [worker]
    environment:
      <<: *settings
      VOICEPROOF_WORKER_HOST: auto
    deploy: {replicas: 2}

  scheduler:
    <<: *voiceproof
    command: [scheduler]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: voiceproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, voiceproof]
      interval: 2s
      retries: 30

  # It only delivers jobs, so it keeps nothing on disk.
  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, ""]

volumes:
  data:
  postgres:
