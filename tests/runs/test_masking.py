import pytest

from scheduler.base import masking
from scheduler.base.masking import Mask
from scheduler.model.outcome import Outcome

SECRET = "dummy-secret-0123456789"


def masked(text, **variables):
    mask = Mask()
    mask.add_named(variables)
    return mask(text)


@pytest.mark.parametrize("value", [SECRET, f"{SECRET}\n", f" {SECRET} ", f"Bearer {SECRET}"])
@pytest.mark.parametrize("printed", [SECRET, SECRET.encode("utf-16-le").decode()])
def test_a_secret_is_masked_however_it_was_saved_or_printed(value, printed):
    assert masked(f"key={printed}.", MY_TOKEN=value) == "key=[secret]."


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://me@example.com:dummy-password@host/", "https://[secret]host/"),
        ("postgresql://u:dummy/password+123@host/db", "postgresql://[secret]host/db"),
        ("postgresql://u:p@ssword@host/db", "postgresql://[secret]host/db"),
        ("redis://:pw123@host", "redis://[secret]host"),
        (f"https://{SECRET}@host/r.git", "https://[secret]host/r.git"),
        ("postgresql://host/db?password=abc&user=u", "postgresql://host/db?[secret]&user=u"),
        *((same, same) for same in ("https://host:8080/npm/@scope/x", "ssh://git@host:22/r.git", "http://[::1]:80/@x")),
    ],
)
def test_an_address_loses_its_login_and_nothing_else(address, shown):
    assert masked(address, SOME_URL=address) == shown


@pytest.mark.parametrize(
    "address",
    [
        f"postgresql://u:2024#{SECRET}@host/db",
        f"https://ci:{SECRET}@host/npm/@scope/x",
        f"redis://:other@a,redis://:{SECRET}@b",
        f"smtp://u:{SECRET}@host?from=a@b",
    ],
)
def test_a_password_is_masked_in_other_addresses_too(address):
    assert SECRET not in masked(address.replace("@host", "@elsewhere").replace("@b", "@c"), SOME_URL=address)


@pytest.mark.parametrize("name", ["STRIPE_KEY_LIVE", "DB_PASS", "PGPASSWORD", "MYSQL_PWD", "X-Api-Key", "apiKey"])
def test_a_variable_with_a_secrets_name_is_masked(name):
    assert masked(f"It is {SECRET}.", **{name: SECRET}) == "It is [secret]."


@pytest.mark.parametrize(
    "name", ["PWD", "KEYBOARD", "SSH_KEY_PATH", "TOKEN_URL", "COMPASS", "KEY_PREFIX", "COOKIE_DOMAIN"]
)
def test_another_variable_is_not(name):
    assert masked("In /home/alice.", **{name: "/home/alice"}) == "In /home/alice."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("https://monitor:secret@host/?api_key=abc&page=2", "https://…@host/?api_key=…&page=2"),
        ("read (https://a.example/?token=t1), then stop", "read (https://a.example/?token=…), then stop"),
        (f"https://a.example/?key={SECRET}#access_token=x", "https://a.example/?key=…#access_token=…"),
        ("PGPASSWORD=x psql && A_TOKEN='a b' c", "PGPASSWORD=… psql && A_TOKEN=… c"),
        ("export DB=a; backup --password b --token=c", "export DB=…; backup --password … --token=…"),
        ("curl -H 'Authorization: Bearer a' -H 'X-Api-Key: b'", "curl -H 'Authorization: Bearer …' -H 'X-Api-Key: …'"),
        ("curl -u admin:hunter2pass a; curl --user 'k3y:' b", "curl -u … a; curl --user … b"),
        ("curl -H 'Authorization: ApiKey abcdef' a", "curl -H 'Authorization: ApiKey …' a"),
        ("send Authorization: ApiKey abcdef with it", "send Authorization: ApiKey … with it"),
        (
            'curl -H "apikey: x" -H "DD-API-KEY: y" -H "Token: z"',
            'curl -H "apikey: …" -H "DD-API-KEY: …" -H "Token: …"',
        ),
        ("curl -H 'Cookie: a=1; b=2' c", "curl -H 'Cookie: …' c"),
        ('search {"api_key": "a\\"b", "q": "c"}', 'search {"api_key": "…", "q": "c"}'),
    ],
)
def test_written_secrets_become_gaps_that_can_be_filled_again(written, shown):
    assert masking.masked(written) == shown
    assert masking.unmasked(f"{shown} too", written) == f"{written} too"


@pytest.mark.parametrize(
    "text",
    [
        "https://jira.example/?q=token&key=PROJ-12&sort_key=name and https://medium.example/@bob",
        "docker run -u app:app x; curl -u me:$MINE -H 'Authorization: Key $MINE' host/$(date -u +%H:%M)",
        "https://host:8080?mail=bob@example.com",
        '{"url":"https://host:80","to":"bob@example.com"}',
        "The token is here. Password: ask Bob. PASS=41 max_tokens=5 MONKEY=1 TOKEN=$MINE",
    ],
)
def test_ordinary_text_and_links_stay(text):
    assert masking.masked(text) == text


def test_a_schedules_secrets_are_masked_in_its_own_results_alone():
    shared = Mask()
    own = shared.knowing(f"https://me:secret@host/?token={SECRET}")
    shared.add(["added-later"])

    assert own(f"No secret: me:secret@host, {SECRET}, added-later") == "No secret: …@host, [secret], [secret]"
    assert shared(SECRET) == SECRET


def test_a_result_keeps_a_link_that_a_source_gave():
    link = "https://files.example/a?token=abc&X-Amz-Signature=def"
    assert Mask().result(f"DB_PASS=pw {link}") == f"DB_PASS=[secret] {link}"


@pytest.mark.parametrize("unit", ["a", "://a:", "TOKEN='", '"token": "', "?token=", ":@", "a-", "TOKEN=$"])
def test_text_that_almost_fits_takes_linear_time(unit):
    """A quadratic pattern would take many minutes here."""
    assert masking.masked(f"https://{unit * (200_000 // len(unit))}\nDB_PASS=x").endswith("\nDB_PASS=…")


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("DATABASE_URL=postgres://app:hunter2pass@db/app", "DATABASE_URL=postgres://[secret]@db/app"),
        ("DB_PASS: other2pass", "DB_PASS: [secret]"),
        ("DB_PASS=123456", "DB_PASS=[secret]"),
        ('{"STRIPE_KEY_LIVE": "sk_live_abc"}', '{"STRIPE_KEY_LIVE": "[secret]"}'),
        ("{'DB_PASS': 'pw'}", "{'DB_PASS': [secret]}"),
        ("+ curl -u admin:hunter2pass host", "+ curl -u [secret] host"),
        ("**JWT_SECRET=abc**, and", "**JWT_SECRET=[secret]**, and"),
    ],
)
def test_a_result_loses_the_secrets_that_nobody_declared(printed, shown):
    assert Mask().result(printed) == shown
    assert Mask().result(shown) == shown


@pytest.mark.parametrize(
    "printed",
    [
        "TOTAL_TOKENS=15234 TESTS_PASS=41 TOKEN_TTL=3600",
        "SESSION_COOKIE_SECURE=true USE_TOKEN=false JIRA_KEY=OPS-1",
        "**JWT_EXPIRY=15m**,",
        "--- PASS: TestThatHasALongName",
        "https://…@host/ is failing",
    ],
)
def test_a_result_keeps_its_counts_and_settings(printed):
    assert Mask().result(printed) == printed


def test_a_reports_data_is_masked_like_its_text():
    outcome = Outcome("ok", data={"lines": ["DB_PASS=pw"], "DB_PASS": "pw", "count": 1}).masked(Mask().result)

    assert outcome.data == {"lines": ["DB_PASS=[secret]"], "DB_PASS": "[secret]", "count": 1}
