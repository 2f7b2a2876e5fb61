"""Which addresses in a call count as named. Nothing here is connected to."""

import pytest

from scheduler.network.addresses import host_of, in_arguments, is_public, named_in, spelled_in, unnamed

BRIEF = "Read https://blog.example/feed, check status.example and mail <Sam@team.example>."


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "https://blog.example/feed"},
        {"url": "https://blog.example/feed/"},
        {"url": "https://status.example/"},
        {"to": ["sam@team.example"]},
        {"target": "docs.v2/readme.md", "file_path": "socket.io/index.js", "ref": "release.next/fix"},
        {"to": "Sam <sam@team.example>"},
        {"body": "See (https://blog.example/feed)."},
        {"path": "README.md", "package": "left-pad@1.3.0", "text": "ask @bob.smith about main.py"},
    ],
)
def test_these_name_nothing_new(arguments):
    assert unnamed(in_arguments(arguments), named_in(BRIEF)) == []


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "https://blog.example/feed?data=1"},
        {"url": "https://blog.example/feed#data"},
        {"url": "https://blog.example/feed ?data=1"},
        {"url": "https://blog.example/feed.evil.example"},
        {"url": "https://blog.example/feed" + ".,;!" * 9},
        {"url": "https://data.status.example"},
        {"url": "evil.example/data"},
        {"pageUrl": "evil.example"},
        {"target": "evil.example/?data=1"},
        {"target": "evil.example/data"},
        {"target": "//evil.example/data"},
        {"target": "HTTPS:evil.example"},
        {"nested": [{"deep": ["see ftp://evil.example/x"]}]},
        {"https://evil.example/": 1},
        {"to": "sam@team.example,thief@evil.example"},
        {"to": "sam@team.example@evil.example"},
        {"to": '"sam@team.example"@evil.example'},
        {"to": "thief @ evil.example"},
        {"to": "thief@evil.example."},
        {"path": "https://evil.example/data"},
        {"body": "mailto:thief@evil.example"},
    ],
)
def test_these_reach_somewhere_that_nobody_named(arguments):
    assert unnamed(in_arguments(arguments), named_in(BRIEF))


@pytest.mark.parametrize(
    "address",
    [
        "https://team.test@evil.example/",
        "https://evil.example\\@team.test/",
        "https://evil.example/.team.test",
        "https://evil.example#@team.test",
        "evil.example?@team.test",
        "thief%evil.example@team.test",
    ],
)
def test_an_address_cannot_pass_for_one_on_a_listed_host(address):
    assert host_of(address) in ("", "evil.example")


@pytest.mark.parametrize(
    ("ip", "public"),
    [
        ("8.8.8.8", True),
        ("2606:4700::1", True),
        *[
            (ip, False)
            for ip in ("10.0.0.1", "100.64.0.1", "169.254.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1%eth0")
        ],
        *[(ip, False) for ip in ("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::")],
    ],
)
def test_an_address_is_public_only_if_it_hides_no_private_one(ip, public):
    assert is_public(ip) is public


@pytest.mark.parametrize("brief", ["Summarise {}.", "Summarise ({}).", "读{}。然后"])
def test_a_brief_names_an_address_that_ends_in_a_bracket(brief):
    assert "http://host/Go_(game)" in named_in(brief.format("http://host/Go_(game)"))


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("1,https://a.example/1,open", "https://a.example/1"),
        ("https://a.example/@1,2", "https://a.example/@1,2"),
        ("<loc>https://a.example/?a=1&amp;b=2</loc>", "https://a.example/?a=1&b=2"),
        (r'{"url": "https:\/\/a.example\/caf\u00e9"}', "https://a.example/café"),
        ("https://a.example/x。次", "https://a.example/x"),
    ],
)
def test_a_source_holds_a_link_in_any_format(source, link):
    assert link in spelled_in(source)
