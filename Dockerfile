# Not the slim image: on Arm, the language detector has no wheel and needs a compiler.
FROM python:3.13-trixie AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
# Build with --build-arg EXTRAS="--extra livekit --extra s3 --extra topics" to leave out speech, and with it Piper, which is GPL.
ARG EXTRAS="--extra livekit --extra s3 --extra sip --extra speech --extra topics --extra webrtc"
RUN UV_PROJECT_ENVIRONMENT=/opt/voiceproof uv sync --frozen --no-dev --no-editable --compile-bytecode $EXTRAS

FROM python:3.13-slim-trixie
# For `voiceproof backup`. Debian 13 has the client for PostgreSQL 17.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /data --create-home voiceproof
COPY --from=build /opt/voiceproof /opt/voiceproof
ENV PATH=/opt/voiceproof/bin:$PATH VOICEPROOF_HOME=/data VOICEPROOF_LOG_FORMAT=json VOICEPROOF_LOG_LEVEL=INFO
USER voiceproof
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["voiceproof"]
CMD ["serve", "--host", "0.0.0.0"]
