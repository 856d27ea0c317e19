"""Which addresses a server may fetch from for its callers, against server-side request forgery."""

from ipaddress import IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Azure serves a machine's configuration from this address, which lies in public space.
_AZURE_PLATFORM = ip_address("168.63.129.16")


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if embedded := ip.ipv4_mapped or ip.sixtofour or (ip in _NAT64 and ip_address(ip.packed[-4:])):
            return is_public(str(embedded))
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip != _AZURE_PLATFORM
