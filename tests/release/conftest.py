from tests.support.opensearch import opensearch

__all__ = ["opensearch"]
