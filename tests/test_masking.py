import pytest

from scheduler.masking import Mask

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
