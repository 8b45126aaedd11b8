"""Who can reach a server."""

from ipaddress import ip_address


def is_loopback(address: str | None) -> bool:
    """Whether only this machine can reach the address."""
    try:
        return address == "localhost" or ip_address(address or "").is_loopback
    except ValueError:
        return False
