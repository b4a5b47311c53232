"""Judging where a delivery may go. Nothing here connects anywhere."""

from ipaddress import ip_network

import pytest

from quatro.webhooks.addresses import ONLY_PUBLIC_MESSAGE, find_url_fault, is_allowed

OUR_OWN = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1"),
    *("169.254.169.254", "192.0.0.192", "168.63.129.16", "224.0.0.1", "255.255.255.255"),
    *("::", "::1", "fe80::1", "fd00:ec2::254", "fec0::1", "ff02::1"),
    *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001:0:a00:1::"),
]


@pytest.mark.parametrize("address", OUR_OWN)
def test_by_default_nothing_private_is_allowed(address):
    assert not is_allowed("https", address, ())
    assert (
        find_url_fault(f"https://{f'[{address}]' if ':' in address else address}/", ())
        == ONLY_PUBLIC_MESSAGE
    )


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14"])
def test_a_public_address_needs_https(address):
    assert is_allowed("https", address, ()) and not is_allowed("http", address, ())


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "a.localhost", "127.1", "0x7f.1", "2130706433", "0"]
)
def test_another_spelling_is_refused_at_once(host):
    assert find_url_fault(f"https://{host}/", ()) == ONLY_PUBLIC_MESSAGE


def test_the_setting_allows_its_networks_alone_and_plain_http_in_them():
    networks = [ip_network("10.0.0.0/8")]
    assert find_url_fault("http://10.0.0.1:5000/", networks) is None
    assert (
        find_url_fault("http://bot.internal/", networks) is None
    )  # it is judged when it is looked up
    assert find_url_fault("http://bot.internal/", ()) == ONLY_PUBLIC_MESSAGE
    for url in ("http://127.0.0.1/", "http://93.184.215.14/"):
        assert find_url_fault(url, networks) == ONLY_PUBLIC_MESSAGE


@pytest.mark.parametrize(
    "url",
    [
        "s3cret",
        "ftp://s3cret/",
        "https:///s3cret",
        "https://a:s3cret@b.org",
        "https://a:0x/s3cret",
        "https://a.org:99999/s3cret",
        "https://a.org/s3cret\r\nHost: b",
    ],
)
def test_a_malformed_url_is_refused_and_not_quoted(url):
    assert "s3cret" not in find_url_fault(url, ())
