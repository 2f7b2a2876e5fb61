FROM python:3.13-slim AS build
COPY pyproject.toml README.md manifest.yml /src/
COPY bot /src/bot
COPY scheduler /src/scheduler
COPY storage /src/storage
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir /src

FROM python:3.13-slim
# tini collects what commands and tool servers leave behind. The others are for coding agents.
RUN apt-get update && apt-get install -y --no-install-recommends tini git bubblewrap ripgrep && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 duly && install -d -o duly -m 700 /data
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH DULY_HOME=/data
USER duly
VOLUME /data
ENTRYPOINT ["tini", "--", "duly"]
CMD ["serve"]
