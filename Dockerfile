FROM python:3.12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/parley && /opt/parley/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 parley
COPY --from=build /opt/parley /opt/parley
ENV PATH=/opt/parley/bin:$PATH
USER parley
WORKDIR /home/parley
CMD ["parley", "--help"]
