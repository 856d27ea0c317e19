"""The local text models, in ONNX Runtime: the embedder, the reranker, the reader and entailment."""
