FROM python:3.11-slim AS build
ENV VIRTUAL_ENV=/opt/gcb UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir uv==0.14.0 \
    && python -m venv "$VIRTUAL_ENV" \
    && uv pip install --torch-backend cpu --requirement requirements.txt
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim AS installed
COPY --from=build /opt/gcb /opt/gcb
ENV PATH=/opt/gcb/bin:$PATH GCB_HOME=/data
RUN useradd --create-home --uid 1000 gcb && install -d -o gcb -m 700 /data
USER 1000
WORKDIR /home/gcb
# This also puts the text encoder in the image. A new named volume starts as a copy of /data.
RUN mkdir /data/models && gcb train demo -o /data/models/demo.gcb
VOLUME /data

# The endpoint: docker build --target serve. It starts only with GCB_TOKEN set.
FROM installed AS serve
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
ENTRYPOINT ["gcb", "serve", "--address", "0.0.0.0", "--port", "8000"]
CMD ["demo"]

FROM installed AS app
EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
ENTRYPOINT ["gcb", "app", "--address", "0.0.0.0", "--port", "8501"]
