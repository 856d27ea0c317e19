"""S3 Vectors on loopback. moto stores the vectors; this adds its missing queries and the limits that AWS documents."""

import json
import math
import re
import threading
from collections import Counter
from functools import cache

import numpy as np
from botocore.session import Session
from botocore.validate import validate_parameters
from moto.s3vectors.models import s3vectors_backends

from tests.support.aws_models import Refusal

_PAGE = 100
_K1, _B = 1.2, 0.75


class S3Vectors:
    def __init__(self):
        self._metadata = {}
        self._lock = threading.Lock()

    def answer(self, call, forward):
        """A reply's JSON, or moto's own response from `forward()`."""
        operation, request = call.path.strip("/"), call.json
        shape = _service().operation_model(operation).input_shape
        validate_parameters(request, shape)
        _check_bounds(request, shape)
        with self._lock:
            if operation == "CreateIndex":
                arn = f"{request['vectorBucketArn']}/index/{request['indexName']}"
                _require(re.fullmatch(r"[a-z0-9][a-z0-9-.]+[a-z0-9]", request["indexName"]))
                if arn in _indexes():
                    raise Refusal(409, "ConflictException")
                self._metadata[arn] = request["metadataConfiguration"]
            elif "indexArn" in request and request["indexArn"] not in _indexes():
                raise Refusal(404, "NotFoundException")
            elif operation == "PutVectors":
                _require(len(call.body) <= 20 * 2**20)
                for vector in request["vectors"]:
                    _require(any(vector["data"]["float32"]) and len(json.dumps(vector["metadata"])) <= 40_000)
                    _require(len(json.dumps(self._filterable(request, vector["metadata"]))) <= 2000)
            elif operation == "QueryVectors":
                return self._query(request)
            return forward()

    def _filterable(self, request, metadata):
        hidden = self._metadata[request["indexArn"]]["nonFilterableMetadataKeys"]
        return {key: value for key, value in metadata.items() if key not in hidden}

    def _query(self, request):
        index, wanted = _indexes()[request["indexArn"]], request.get("filter", {})
        _require(_constraints(wanted) <= 100)
        if "queryTexts" in request:
            (query,) = request["queryTexts"]
            key = query["metadataKey"]
            _require({"metadataKey": key} in self._metadata[request["indexArn"]]["textSearchConfigurations"])
            scores = _bm25({name: each.metadata.get(key, "") for name, each in index.vectors.items()}, query["text"])
            ranked = [
                {"key": name}
                | (
                    {"scores": {"bm25Scores": [{"metadataKey": key, "score": score}]}}
                    if request["returnScores"]
                    else {}
                )
                for name, score in scores.most_common()
            ]
        else:
            asked = np.array(request["queryVector"]["float32"])
            _require(len(asked) == index.dimension and asked.any())
            distances = {name: 1 - _cosine(each.data["float32"], asked) for name, each in index.vectors.items()}
            ranked = [
                {"key": name} | ({"distance": distances[name]} if request.get("returnDistance") else {})
                for name in sorted(distances, key=distances.get)
            ]
        kept = [e for e in ranked if _matches(self._filterable(request, index.vectors[e["key"]].metadata), wanted)]
        kept, start = kept[: request["topK"]], int(request.get("nextToken", 0))
        more = {"nextToken": str(start + _PAGE)} if len(kept) > start + _PAGE else {}
        return {"vectors": kept[start : start + _PAGE], "distanceMetric": index.distance_metric, **more}


@cache
def _service():
    return Session().get_service_model("s3vectors")


def _indexes():
    buckets = s3vectors_backends["123456789012"]["aws"].vector_buckets.values()
    return {arn: index for bucket in buckets for arn, index in bucket.indexes.items()}


def _require(rule):
    if not rule:
        raise Refusal(400, "ValidationException")


def _check_bounds(value, shape):
    """The parts of botocore's model that its own validation leaves to the service."""
    rules = shape.metadata
    if "max" in rules:
        _require((value if isinstance(value, int) else len(value)) <= rules["max"])
    _require(value in rules.get("enum", [value]))
    _require("pattern" not in rules or re.fullmatch(rules["pattern"], value))
    if shape.type_name == "structure" and not shape.is_document_type:
        for name, each in value.items():
            _check_bounds(each, shape.members[name])
    elif shape.type_name == "list" and shape.member.type_name != "float":
        for each in value:
            _check_bounds(each, shape.member)


def _constraints(wanted):
    if isinstance(wanted, dict | list):
        _require(wanted != [])
        return sum(map(_constraints, wanted.values() if isinstance(wanted, dict) else wanted))
    return 1


def _matches(metadata, wanted):
    _require(len(wanted) <= 1)
    for key, rule in wanted.items():
        if key == "$and":
            return all(_matches(metadata, each) for each in rule)
        ((operator, given),) = rule.items()
        return {"$eq": metadata[key] == given, "$in": metadata[key] in given, "$nin": metadata[key] not in given}[
            operator
        ]
    return True


def _cosine(a, b):
    return float(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))


def _bm25(texts, query):
    """After a standard analyser, which lowers the case and splits at whatever is no letter or digit."""
    tokens = {name: Counter(re.findall(r"[^\W_]+", text.lower())) for name, text in texts.items()}
    mean, scores = sum(each.total() for each in tokens.values()) / (len(tokens) or 1), Counter()
    for term in re.findall(r"[^\W_]+", query.lower()):
        having = {name: each for name, each in tokens.items() if term in each}
        rarity = math.log(1 + (len(tokens) - len(having) + 0.5) / (len(having) + 0.5))
        for name, each in having.items():
            scores[name] += rarity * each[term] * (_K1 + 1) / (each[term] + _K1 * (1 - _B + _B * each.total() / mean))
    return scores
