from ipaddress import ip_address

import pytest

from chat.tools.exposure import Exposure
from chat.tools.tool import ToolError
from chat.web.addresses import Forbidden, Rule, allowances, is_public, web_url
from chat.web.fetching import download
from chat.web.offering import strange_address, strange_text
from tests.web.site import rule_for

# These are only classified. No test connects to them.
NOT_PUBLIC = """0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.7.7 100.64.0.1
    192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1
    ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1"""
PUBLIC = "11.0.0.1 172.32.0.1 100.128.0.1 2600::1 64:ff9b::b00:1"


def answering(*addresses):
    async def resolve(name):
        return addresses

    return resolve


def test_only_global_unicast_addresses_are_public():
    every = [*NOT_PUBLIC.split(), *PUBLIC.split()]
    assert [each for each in every if is_public(ip_address(each))] == PUBLIC.split()


async def test_a_name_is_refused_if_any_of_its_addresses_is_private():
    rule = Rule(resolve=answering("11.0.0.1"))
    assert await rule.addresses("a.test", 80) == [ip_address("11.0.0.1")]
    assert not rule.went_inside
    with pytest.raises(Forbidden):
        await Rule(resolve=answering("11.0.0.1", "10.0.0.1")).addresses("a.test", 80)


@pytest.mark.parametrize(
    ("allowed", "yes", "no"),
    [
        ("Wiki.Corp", "WIKI.corp.:81", "a.wiki.corp:80 evilwiki.corp:80 wiki.corp.test:80"),
        ("*.corp:8080", "a.corp:8080 a.b.corp:8080", "a.corp:80 acorp:8080"),
        ("10.0.0.5:81, [fd00::1]", "10.0.0.5:81 fd00::1:9", "10.0.0.5:82 10.0.0.50:81"),
        ("10.0.0.0/24", "a.test:1 10.0.0.9:1", "10.0.1.9:1"),
        ("内网.test", "xn--v6q792i.test:80", "other.test:80"),
    ],
)
async def test_an_admin_allows_just_what_is_listed(allowed, yes, no):
    rule = rule_for(allowed, resolve=answering("10.0.0.7"))
    for host, _, port in (each.rpartition(":") for each in yes.split()):
        assert await rule.addresses(host, int(port))
    assert rule.went_inside
    for host, _, port in (each.rpartition(":") for each in no.split()):
        with pytest.raises(Forbidden):
            await rule.addresses(host, int(port))


@pytest.mark.parametrize("entry", ["*", "http://a.test", "a.test/b", "a.test:99999", "10.0.0.0/40"])
def test_an_entry_that_names_no_host_is_refused(entry):
    with pytest.raises(ValueError, match=entry.replace("*", "[*]")):
        allowances(f"fine.test {entry}")


async def test_without_public_sites_an_unlisted_name_is_not_even_looked_up():
    with pytest.raises(Forbidden, match="not among the hosts"):
        await Rule(allowances("a.test"), public=False, resolve=None).addresses("b.test", 80)


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "inside.test",
        "2130706433",
        "127.1",
        "0x7f.1",
        "[::ffff:127.0.0.1]",
        "a@127.0.0.1",
    ],
)
async def test_a_private_address_is_refused_directly_and_after_redirects(site, inside, host):
    rule, target = rule_for(f"site.test:{site.port}"), f"http://{host}:{inside.port}/"
    site.redirect("/a", "/b")
    site.redirect("/b", target)
    for url in (target, f"http://site.test:{site.port}/a"):
        with pytest.raises(Forbidden, match="private or local"):
            await download(rule, web_url(url))
    assert site.requests("/b") and not inside.connections


async def test_the_connection_goes_to_the_address_that_was_checked(site):
    answers = iter([["127.0.0.1"]])

    async def only_once(name):
        return next(answers)

    site.put("/", "hello")
    rule = rule_for("127.0.0.1/32", resolve=only_once)
    assert (await download(rule, web_url(f"http://a.test:{site.port}/"))).content == b"hello"
    assert site.seen[0].headers["Host"] == f"a.test:{site.port}"


@pytest.mark.parametrize(
    "text",
    ["", "file:///a", "ftp://a.test", "javascript:a", "http://", "two words", "http://a.test:x"],
)
def test_only_web_addresses_are_taken(text):
    with pytest.raises(ToolError, match="http or https"):
        web_url(text)


def test_the_scheme_may_be_left_out():
    assert str(web_url(" a.test:8080/天 ")) == "https://a.test:8080/%E5%A4%A9"


@pytest.mark.parametrize(
    ("said", "url", "supplied"),
    [
        ("Read https://a.test/b.", "https://a.test/b", True),
        ("Read (a.test/b), please", "https://a.test/b/", True),
        ("请看https://a.test/b的内容", "https://a.test/b", True),
        ("https://a.test/%E5%A4%A9\nText", "https://a.test/天", True),
        ("https://a.test/a%20b", "https://a.test/a%20b", True),
        ("[It](https://a.test/b?c=1)", "http://A.test/b?c=1", True),
        ("https://a.test/b_(c)", "https://a.test/b_(c)", True),
        ("https://a.test/b", "https://salary@a.test/b", False),
        ("https://a.test/b#part", "https://a.test/b", True),
        ("https://a.test/b", "https://a.test/b?salary=9", False),
        ("https://a.test/b", "https://a.test/b#salary", False),
        ("https://a.test.example/b", "https://a.test", False),
        ("https://data.test/", "https://a.test/", False),
        ("https://a.test/abcdef", "https://a.test/abc", False),
        ("https://a.test/天气", "https://a.test/天", False),
        ("Write to bo@a.test", "https://a.test", False),
        ("https://a.test/b", "https://a.test%2Fb", False),
    ],
)
async def test_an_address_counts_as_supplied_only_whole(said, url, supplied):
    assert await strange_address({"url": url}, Exposure(trusted=[said])) is not supplied


@pytest.mark.parametrize(
    ("arguments", "asks"),
    [
        ({"query": "rent in Lyon, v1.2/v1.3, and/or notes.txt", "path": "src/a.py"}, False),
        ({"query": "reviews of (https://a.test/b)."}, False),
        ({"query": "tea site:a.test/b"}, False),
        ({"uri": "file:///notes", "link": ""}, False),
        ({"query": "https://a.test/b?pay=9"}, True),
        ({"query": "tea site:c.test/pay-9"}, True),
        ({"text": "https://a.test/b pay 9"}, True),
        ({"text": "https://a.test/b\\@c.test"}, True),
        ({"text": "https://a.te"}, True),
        ({"arguments": {"jobs": [{"get": "c.test?pay=9"}]}}, True),
        ({"arguments": {"hostNames": ["pay-9.c.test"]}}, True),
    ],
)
async def test_an_address_is_found_in_any_argument(arguments, asks):
    exposure = Exposure(trusted=["See https://a.test/b and file:///notes."])
    assert await strange_address(arguments, exposure) is asks


async def test_only_whole_words_of_the_users_are_typed_unasked():
    exposure = Exposure(trusted=["Type Ada Lee, 42 or 在上海找"])
    texts = ("Ada Lee", "42", "上海", "d", "4", "Ada 42")
    assert [text for text in texts if await strange_text({"text": text}, exposure)] == [
        "d",
        "4",
        "Ada 42",
    ]
