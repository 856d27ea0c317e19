"""The OpenSearch domain. It holds nothing that `vidcite reindex` can't rebuild."""

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk.aws_opensearchservice import CfnDomain
from constructs import Construct

from infra.config import Config
from infra.constructs.functions import Function, allow
from infra.constructs.waivers import waive

_ENGINE = "OpenSearch_3.5"  # The version that the index's contract is tested on.
_ZONES = 3


class Search(Construct):
    """The CDK's higher-level domain sets its policy through a custom resource, so this is the plain one."""

    def __init__(self, scope: Construct, config: Config) -> None:
        super().__init__(scope, "Search")
        nodes, self.name = config.search, config.stack_name
        self._arn = f"arn:{Aws.PARTITION}:es:{Aws.REGION}:{Aws.ACCOUNT_ID}:domain/{self.name}"
        zoned = nodes.count > 1
        # Naming the account leaves the decision to each caller's IAM policy, be it a function's or an operator's.
        account = iam.PolicyStatement(
            principals=[iam.AccountRootPrincipal()], actions=["es:ESHttp*"], resources=[f"{self._arn}/*"]
        )
        domain = CfnDomain(
            self,
            "Domain",
            domain_name=self.name,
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
        self.endpoint = domain.attr_domain_endpoint

        waive(domain, "OS1", "A function URL does not stream from inside a VPC. Every request needs a signature.")
        waive(domain, "OS3", "Lambda has no fixed addresses outside a VPC. Every request needs a signature.")
        waive(domain, "OS4", "The cluster is small, and its data can be rebuilt from the table and the bucket.")
        for log in "SEARCH_SLOW_LOGS", "INDEX_SLOW_LOGS":
            waive(domain, f"OS9[LogExport::{log}]", "Slow logs would copy users' questions and sources' words.")
        if not zoned:
            waive(domain, "OS7", "This environment has one node, to keep its cost down.")

    def grant(self, function: Function, *methods: str) -> None:
        """POST searches, adds and removes. PUT makes an index."""
        function.set(VIDCITE_SEARCH_ENDPOINT=self.endpoint)
        self.allow(function.role, *methods)

    def allow(self, holder: iam.Role | iam.ManagedPolicy, *methods: str) -> None:
        actions = [f"es:ESHttp{method.title()}" for method in methods]
        allow(holder, actions, f"{self._arn}/vidcite-*", why="Indexes are named at run time, after their library.")
