"""What Lambda's runtime does: import the handler once, then call it for each event, here one a line."""

import json
import os
import sys
import traceback
from importlib import import_module
from types import SimpleNamespace
from uuid import uuid4

replies = os.fdopen(int(sys.argv[1]), "w")
module, _, name = os.environ["_HANDLER"].rpartition(".")
handler = getattr(import_module(module), name)

for line in sys.stdin:
    event, os.environ["_X_AMZN_TRACE_ID"] = json.loads(line)
    context = SimpleNamespace(
        function_name=os.environ["AWS_LAMBDA_FUNCTION_NAME"],
        memory_limit_in_mb=os.environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"],
        invoked_function_arn="",
        aws_request_id=str(uuid4()),
    )
    try:
        reply = json.dumps([False, handler(event, context)])
    except Exception as error:
        traceback.print_exc()
        reply = json.dumps([True, {"errorMessage": str(error), "errorType": type(error).__name__}])
    print(reply, file=replies, flush=True)
