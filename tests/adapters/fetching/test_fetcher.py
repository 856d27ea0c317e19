import gzip
import socket
import ssl
import time
from contextlib import suppress

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_ssl_devcert
from werkzeug.utils import redirect

from tests.support.loopback import served
from tests.support.podcast import hosted
from vidcite.adapters.fetching.addresses import is_public
from vidcite.adapters.fetching.fetcher import HttpFetcher
from vidcite.domain.errors import InvalidInputError, LimitExceededError, TransientError


@pytest.fixture
def site():
    with hosted() as site:
        site.files["/a"] = b"content"
        yield site


def get(url, fetcher=None, public_only=False, seconds=60, max_bytes=1000):
    with (fetcher or HttpFetcher()).open(url, public_only=public_only, seconds=seconds, max_bytes=max_bytes) as reply:
        return b"".join(reply.blocks)


def test_addresses_are_classified_also_inside_ipv6():
    private = (
        "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 "
        "168.63.129.16 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 "
        "2002:7f00:1:: 2001::1"
    )
    assert [each for each in private.split() if is_public(each)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:4700::1111", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "user@127.0.0.1"])
def test_a_private_address_is_refused_however_it_is_written(site, host):
    with pytest.raises(InvalidInputError, match="not a public address"):
        get(f"{site.url.replace('127.0.0.1', host)}/a", public_only=True)
    assert site.requested == []


def test_the_address_is_checked_again_at_each_redirect(site):
    site.files["/moved"] = redirect("/a")
    assert get(f"{site.url}/moved") == b"content"
    site.requested.clear()
    verdicts = iter([True, False])
    with pytest.raises(InvalidInputError, match="not a public address"):
        get(f"{site.url}/moved", HttpFetcher(lambda _: next(verdicts)), public_only=True)
    assert site.requested == ["/moved"]


def test_a_name_is_resolved_once_and_no_proxy_resolves_it_again(site, monkeypatch):
    resolve, names = socket.getaddrinfo, []

    def resolving(host, *arguments, **options):
        names.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    with hosted() as proxy:
        monkeypatch.setattr(socket, "getaddrinfo", resolving)
        monkeypatch.setenv("http_proxy", proxy.url)
        url = f"{site.url.replace('127.0.0.1', 'show.test')}/a"
        assert get(url, HttpFetcher(lambda _: True), public_only=True) == b"content"
        assert (names.count("show.test"), proxy.requested) == (1, [])
        proxy.files["/a"] = b"by proxy"
        assert get(url) == b"by proxy"


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (redirect("/bad"), InvalidInputError, "redirects over"),
        (redirect("file:///notes.txt"), InvalidInputError, "http://"),
        (Response(status=403), InvalidInputError, "login"),
        (Response(status=503), TransientError, "503"),
        (Response(bytes(1001)), LimitExceededError, "over the limit"),
        (Response([bytes(600)] * 2, direct_passthrough=True), LimitExceededError, "over the limit"),
        (Response(gzip.compress(bytes(10**5)), headers={"Content-Encoding": "gzip"}), LimitExceededError, "over the"),
    ],
)
def test_a_refusal_names_its_cause_and_not_the_secret_in_the_link(site, reply, error, message):
    site.files["/bad"] = reply
    with pytest.raises(error, match=message) as raised:
        get(f"{site.url}/bad?token=secret")
    assert "secret" not in str(raised.value)


def test_a_file_that_ends_early_is_not_taken_as_whole(site):
    def short(_, start_response):
        start_response("200 OK", [("Content-Length", "100")])
        return [b"only this"]

    site.files["/short"] = short
    with pytest.raises(TransientError, match="broke off"):
        get(f"{site.url}/short")


def test_a_server_that_trickles_is_cut_off(site):
    def trickle():
        with suppress(GeneratorExit):
            while True:
                yield b"."
                time.sleep(0.02)

    site.files["/slow"] = Response(trickle())
    with pytest.raises(LimitExceededError, match="took over"):
        get(f"{site.url}/slow", seconds=0.3)


def test_the_certificate_is_checked_against_the_name_though_its_address_is_dialled(site, tmp_path, monkeypatch):
    certificate, key = make_ssl_devcert(str(tmp_path / "site"), host="localhost")
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    site.files["/host"] = Request.application(lambda request: Response(request.host.partition(":")[0]))
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *more, **options: resolve("127.0.0.1", *more, **options))
    with served(site, context) as url:
        named = f"{url.replace('127.0.0.1', 'localhost')}/host"
        with pytest.raises(InvalidInputError, match="no valid certificate"):
            get(named)
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        assert get(named) == b"localhost"
        with pytest.raises(InvalidInputError, match="no valid certificate"):
            get(f"{url}/host")


def test_a_login_in_the_link_is_sent_but_not_to_the_site_that_it_redirects_to(site):
    site.files["/who"] = Request.application(lambda request: Response(getattr(request.authorization, "password", "")))
    site.files["/away"] = redirect(f"{site.url}/who")
    with_login = site.url.replace("//", "//ann:p%40ss@")
    assert (get(f"{with_login}/who"), get(f"{with_login}/away")) == (b"p@ss", b"")
