# One image for every role. It needs no network to run, and writes only to /tmp.
FROM python:3.11-slim-trixie AS base
ENV PATH=/opt/sayso/venv/bin:$PATH SAYSO_ENCODER_DIR=/opt/sayso/encoder

FROM base AS build
WORKDIR /src
RUN python -m pip install --no-cache-dir uv==0.14.0 \
    && python -m venv --without-pip /opt/sayso/venv
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON=/opt/sayso/venv

# As constraints, the lock file pins what Sayso needs without adding the test tools.
COPY pyproject.toml requirements.lock ./
RUN uv pip install --requirements pyproject.toml --constraints requirements.lock

COPY README.md ./
COPY cli cli
COPY core core
COPY gateway gateway
COPY services services
RUN uv pip install --no-deps .

COPY deploy/image/fetch_encoders.py ./
RUN python fetch_encoders.py "$SAYSO_ENCODER_DIR"

# A rehearsal on the local stack compiles Numba's kernels, and tests the install.
COPY deploy/image/entrypoint.sh /opt/sayso/
COPY deploy/image/rehearse.py demo/calls.csv ./
RUN chmod 755 /opt/sayso/entrypoint.sh \
    && mkdir /opt/sayso/kernels \
    && SAYSO_HOME=/tmp/home /opt/sayso/entrypoint.sh python rehearse.py calls.csv \
    && cp -R /tmp/kernels/. /opt/sayso/kernels \
    && chmod -R a+rX /opt/sayso

FROM base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp sayso
COPY --from=build /opt/sayso /opt/sayso
USER 10001:10001
EXPOSE 8000 9100 50051
# As process 1, Python would ignore a SIGTERM that came before it had set its handler.
ENTRYPOINT ["tini", "--", "/opt/sayso/entrypoint.sh"]
CMD ["sayso", "--help"]
