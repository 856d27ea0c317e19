"""The index's store: an OpenSearch domain or a vector bucket. It holds nothing that `vidcite reindex` can't rebuild."""

from abc import ABC, abstractmethod

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk.aws_opensearchservice import CfnDomain
from aws_cdk.aws_s3vectors import CfnVectorBucket
from constructs import Construct
from pydantic.alias_generators import to_snake

from infra.config import Config, SearchNodes
from infra.constructs.functions import Function, allow
from infra.constructs.waivers import waive

_ENGINE = "OpenSearch_3.5"  # The version that the index's contract is tested on.
_ZONES = 3
_WHY_ANY_INDEX = "Indexes are named at run time, after their library."


class Search(ABC):
    """`output` is the name and value by which the functions and `vidcite --stack` find it."""

    output: tuple[str, str]

    @abstractmethod
    def allow(self, holder: iam.Role | iam.ManagedPolicy, *, write: bool) -> None:
        """Searching and removing, and with `write` also making indexes and adding to them."""

    def grant(self, function: Function, *, write: bool = False) -> None:
        name, value = self.output
        function.set(**{f"VIDCITE_{to_snake(name).upper()}": value})
        self.allow(function.role, write=write)


def new_search(stack: Construct, config: Config) -> Search:
    scope = Construct(stack, "Search")
    return _Domain(scope, config, config.search) if isinstance(config.search, SearchNodes) else _Bucket(scope, config)


class _Bucket(Search):
    """The CDK can't give an index its text search, so the functions make the indexes."""

    def __init__(self, scope: Construct, config: Config) -> None:
        bucket = CfnVectorBucket(scope, "Vectors")
        bucket.apply_removal_policy(config.removal)
        self.output = "VectorBucket", bucket.attr_vector_bucket_arn

    def allow(self, holder: iam.Role | iam.ManagedPolicy, *, write: bool) -> None:
        names = ["QueryVectors", "GetVectors", "ListVectors", "DeleteVectors"]
        names += ["PutVectors", "CreateIndex", "DeleteIndex"] * write
        allow(holder, [f"s3vectors:{name}" for name in names], f"{self.output[1]}/index/*", why=_WHY_ANY_INDEX)


class _Domain(Search):
    """The CDK's higher-level domain sets its policy through a custom resource, so this is the plain one."""

    def __init__(self, scope: Construct, config: Config, nodes: SearchNodes) -> None:
        self._arn = f"arn:{Aws.PARTITION}:es:{Aws.REGION}:{Aws.ACCOUNT_ID}:domain/{config.stack_name}"
        zoned = nodes.count > 1
        # Naming the account leaves the decision to each caller's IAM policy, be it a function's or an operator's.
        account = iam.PolicyStatement(
            principals=[iam.AccountRootPrincipal()], actions=["es:ESHttp*"], resources=[f"{self._arn}/*"]
        )
        domain = CfnDomain(
            scope,
            "Domain",
            domain_name=config.stack_name,
            engine_version=_ENGINE,
            cluster_config=CfnDomain.ClusterConfigProperty(
                instance_type=nodes.instance_type,
                instance_count=nodes.count,
                dedicated_master_enabled=False,
                multi_az_with_standby_enabled=False,
                zone_awareness_enabled=zoned,
                zone_awareness_config=CfnDomain.ZoneAwarenessConfigProperty(availability_zone_count=_ZONES)
                if zoned
                else None,
            ),
            ebs_options=CfnDomain.EBSOptionsProperty(ebs_enabled=True, volume_type="gp3", volume_size=nodes.gibibytes),
            encryption_at_rest_options=CfnDomain.EncryptionAtRestOptionsProperty(enabled=True),
            node_to_node_encryption_options=CfnDomain.NodeToNodeEncryptionOptionsProperty(enabled=True),
            domain_endpoint_options=CfnDomain.DomainEndpointOptionsProperty(
                enforce_https=True, tls_security_policy="Policy-Min-TLS-1-2-PFS-2023-10"
            ),
            access_policies=iam.PolicyDocument(statements=[account]).to_json(),
        )
        domain.apply_removal_policy(config.removal)
        domain.add_override("UpdatePolicy.EnableVersionUpgrade", True)
        self.output = "SearchEndpoint", domain.attr_domain_endpoint

        waive(domain, "OS1", "A function URL does not stream from inside a VPC. Every request needs a signature.")
        waive(domain, "OS3", "Lambda has no fixed addresses outside a VPC. Every request needs a signature.")
        waive(domain, "OS4", "The cluster is small, and its data can be rebuilt from the table and the bucket.")
        for log in "SEARCH_SLOW_LOGS", "INDEX_SLOW_LOGS":
            waive(domain, f"OS9[LogExport::{log}]", "Slow logs would copy users' questions and sources' words.")
        if not zoned:
            waive(domain, "OS7", "This environment has one node, to keep its cost down.")

    def allow(self, holder: iam.Role | iam.ManagedPolicy, *, write: bool) -> None:
        """POST searches, adds and removes. PUT makes an index."""
        allow(holder, ["es:ESHttpPost", *["es:ESHttpPut"] * write], f"{self._arn}/vidcite-*", why=_WHY_ANY_INDEX)
