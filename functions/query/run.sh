#!/bin/sh
# The query function's handler. The Web Adapter runs it once, then passes it each request over loopback.
export PYTHONPATH="$LAMBDA_TASK_ROOT:/opt/python:$LAMBDA_RUNTIME_DIR${PYTHONPATH:+:$PYTHONPATH}"
export PYTHONUNBUFFERED=1

# --proxy-headers: links must start with https, which only X-Forwarded-Proto tells.
# --timeout-keep-alive: a thawed process must not close the connection that the adapter is just reusing.
exec python -m uvicorn functions.query.app:app --host 127.0.0.1 --port "$AWS_LWA_PORT" \
  --proxy-headers --forwarded-allow-ips 127.0.0.1 --timeout-keep-alive 86400 \
  --lifespan off --ws none --log-level warning --no-access-log --no-server-header
