FROM python:3.11-slim

# For users' text in PDFs, in scripts that the bundled font lacks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /src/
RUN pip install --no-cache-dir --only-binary :all: -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home uxo \
    && install -d -o uxo -m 700 /data

USER uxo
WORKDIR /home/uxo
ENV UXO_DSS_DATA_DIR=/data XDG_CACHE_HOME=/data/compiled
VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=20s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8050/healthz', timeout=5)"]
ENTRYPOINT ["uxo-dss"]
CMD ["serve", "--host", "0.0.0.0"]
